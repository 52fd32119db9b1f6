"""Turns the log of arrays that were made and freed into changes of buffers.

An array can die on any thread and at any moment, even in the middle of this code. So everything
only appends to the log, and one thread at a time works through it.
"""

import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from nbprof._jax.buffers import Place
from nbprof._record.memory.totals import Totals

Ref = weakref.ref[Any]
Shards = tuple[tuple[int, int], ...]
"""The holder and the bytes of each buffer of an array."""

Made = tuple[Ref, Shards, int, Ref | None]
"""An array with buffers of its own, when it was made, and the reference that times its end."""

_FOLD_AT = 16_000 * Totals.FIELDS


@dataclass(eq=False)
class _Buffer:
    holder: int
    nbytes: int
    users: list[Ref] = field(default_factory=list)
    address: tuple[Place, int, int] | None = None  # With its size: a part can begin there too.
    counted_by: frozenset[int] = frozenset()  # The holders that had it before it was donated.


@dataclass
class _Shared:
    """An array whose buffers need looking after, because others use them or have used them."""

    made: Made
    buffers: list[_Buffer]


class Ownership:
    """Which arrays use which buffers.

    The log holds a `Made`, the reference to an array that died, a time, or a thing to do.
    """

    def __init__(self) -> None:
        self.log: list[Made | Ref | int | Callable[[], None]] = []
        self.totals = Totals()
        self.was_interrupted = False
        self._plain: dict[int, Made] = {}  # By the id of the reference, as is the next.
        self._shared: dict[int, _Shared] = {}
        self._at: dict[tuple[Place, int, int], _Buffer] = {}

    def catch_up(self) -> None:
        """Not thread-safe. An interrupt costs at most the entry at hand."""
        entries: list[Any] = self.log[:]
        taken, rest = slice(len(entries)), iter(entries)
        try:
            self._apply(rest)
        except BaseException:
            self.was_interrupted = True
            self.log[taken] = rest
            raise
        del self.log[taken]
        if len(self.totals.changes) > _FOLD_AT:
            self.totals.fold()

    def _apply(self, entries: Iterator[Any]) -> None:
        plain, changes, ref_type, now_ns = self._plain, self.totals.changes, weakref.ref, 0
        for entry in entries:
            if (kind := type(entry)) is tuple:
                plain[id(entry[0])] = entry
                for holder, nbytes in entry[1]:
                    changes += holder, nbytes, nbytes, entry[2]
            elif kind is ref_type:
                if made := plain.pop(id(entry), None):
                    for holder, nbytes in made[1]:
                        changes += holder, -nbytes, 0, now_ns
                else:
                    self._release(entry, now_ns)
            elif kind is int:
                now_ns = entry
            else:
                entry()

    def references(self) -> list[Ref]:
        arrays = [*self._plain.values(), *(shared.made for shared in self._shared.values())]
        return [made[0] for made in arrays]

    def replace(self, deleted: list[Ref], results: list[Made], now_ns: int) -> None:
        """Let go of arrays that were deleted or donated, and give their buffers to `results`."""
        spare: defaultdict[tuple[Place, int], list[_Buffer]] = defaultdict(list)
        for ref in deleted:
            users = [user for buffer in self._buffers(ref) for user in buffer.users]
            for user in users:
                if user is ref or ((alias := user()) is not None and alias.is_deleted()):
                    for buffer in self._release(user, now_ns):
                        spare[self._place(buffer.holder), buffer.nbytes].append(buffer)
        for made in results:
            buffers = []
            for holder, nbytes in made[1]:
                donated = spare[self._place(holder), nbytes]
                before = donated.pop() if donated else None
                counted_by = before.counted_by | {before.holder} if before else frozenset()
                buffers.append(_Buffer(holder, nbytes, [made[0]], None, counted_by))
                self.totals.changes += holder, nbytes, nbytes * (holder not in counted_by), now_ns
            self._shared[id(made[0])] = _Shared(made, buffers)

    def adopt(self, made: Made, sources: dict[Place, Ref], addresses: dict[Place, int]) -> None:
        """Add an array that uses the buffers of `sources`, or perhaps those at `addresses`."""
        buffers = []
        for holder, nbytes in made[1]:
            place = self._place(holder)
            theirs = self._buffers(sources[place]) if place in sources else []
            buffer = next((one for one in theirs if self._place(one.holder) == place), None)
            buffer = buffer or self._known_at(place, addresses, nbytes)
            if buffer is None:
                buffer = _Buffer(holder, nbytes)
                self.totals.changes += holder, nbytes, nbytes, made[2]
                self._note_address(buffer, addresses)
            buffer.users.append(made[0])
            buffers.append(buffer)
        self._shared[id(made[0])] = _Shared(made, buffers)

    def locate(self, ref: Ref, addresses: dict[Place, int], now_ns: int) -> None:
        """Learn where an array is, and count it once if another one turns out to be there too."""
        for buffer in list(self._buffers(ref)):
            twin = self._known_at(self._place(buffer.holder), addresses, buffer.nbytes)
            if twin is None:
                self._note_address(buffer, addresses)
            elif twin is not buffer:
                self.totals.changes += buffer.holder, -buffer.nbytes, 0, now_ns
                twin.users += buffer.users
                for user in buffer.users:
                    theirs = self._shared[id(user)].buffers
                    theirs[theirs.index(buffer)] = twin

    def note_reads(self, refs: list[Ref], weight: int) -> None:
        for ref in refs:
            shared = self._shared.get(id(ref))
            if made := shared.made if shared else self._plain.get(id(ref)):
                for holder, nbytes in made[1]:
                    self.totals.holders[holder].read_bytes += weight * nbytes

    def forget_reads(self, results: list[Made]) -> None:
        for shards in {made[1] for made in results}:
            for holder, _ in shards:
                self.totals.holders[holder].read_bytes = 0

    def _place(self, holder: int) -> Place:
        return self.totals.holders[holder].place

    def _known_at(self, place: Place, addresses: dict[Place, int], nbytes: int) -> _Buffer | None:
        return self._at.get((place, addresses.get(place, -1), nbytes))

    def _note_address(self, buffer: _Buffer, addresses: dict[Place, int]) -> None:
        place = self._place(buffer.holder)
        if (
            place in addresses
            and (address := (place, addresses[place], buffer.nbytes)) not in self._at
        ):
            buffer.address, self._at[address] = address, buffer

    def _buffers(self, ref: Ref) -> list[_Buffer]:
        if made := self._plain.pop(id(ref), None):
            self._shared[id(ref)] = _Shared(made, [_Buffer(*shard, [ref]) for shard in made[1]])
        return shared.buffers if (shared := self._shared.get(id(ref))) else []

    def _release(self, ref: Ref, now_ns: int) -> list[_Buffer]:
        """Forget an array, and return the buffers that nothing uses any more."""
        freed = []
        for buffer in shared.buffers if (shared := self._shared.pop(id(ref), None)) else []:
            buffer.users = [user for user in buffer.users if user is not ref]
            if not buffer.users:
                freed.append(buffer)
                self.totals.changes += buffer.holder, -buffer.nbytes, 0, now_ns
                if buffer.address:
                    self._at.pop(buffer.address, None)
        return freed
