"""Follows every array with a weak reference, from the site that made it until it is gone."""

import functools
import sys
import weakref
from collections.abc import Iterable, Iterator, Mapping
from time import perf_counter_ns
from typing import Any, NamedTuple

from nbprof._attribute.recording import Recording
from nbprof._interrupts import Claim, results_of, without_collector
from nbprof._jax import arguments, arrays, buffers, functions, repetition, stacks
from nbprof._jax.buffers import Place
from nbprof._jax.calls import NO_RESULT, Call, Handler, Topic
from nbprof._jax.names import private
from nbprof._jax.threads import local
from nbprof._model import Kind
from nbprof._model.memory import EARLIER, UNSEEN
from nbprof._record.calls import Calls
from nbprof._record.collector import Collector
from nbprof._record.memory import rows
from nbprof._record.memory.ownership import Made, Ownership, Ref, Shards
from nbprof._record.memory.usage import ProgramCall, Usage
from nbprof._record.session import Session
from nbprof._record.sites import Site

LARGE_BYTES = 16_384  # Smaller arrays are freed, as far as the timeline goes, at the last event.
MAX_REMEMBERED = 20_000

_CATCH_UP_AT = 500  # Entries of the log. More would wake Python's garbage collector.
_PATIENCE_S = 2.0
_JOINERS = ("stack", "concatenate", "broadcast_in_dim", "expand_dims")
_MANY_OPERANDS = 4


class _Layout(NamedTuple):
    aval: Any
    sharding: Any
    shards: Shards
    shard_bytes: int


class Tracker(Collector):
    def __init__(self, session: Session, calls: Calls) -> None:
        self._session, self._ownership = session, Ownership()
        self._claim = Claim()  # On working through the log.
        self._is_following = False
        # Neither callback runs Python code, in which an interrupt would be lost.
        self._append = self._ownership.log.append
        self._stamp = functools.partial(next, map(self._append, results_of(perf_counter_ns)))
        self._holders: dict[tuple[Site | str, Place], int] = {}
        self._layouts: dict[tuple[Site | str, int, int], _Layout] = {}
        self._tiny: dict[Site, tuple[Any, Any, Shards]] = {}  # What an eager op last returned.
        self._calls: dict[ProgramCall, int | None] = {}
        self._seen_calls: set[tuple[Site, int, int]] = set()
        self._final: Usage | None = None
        calls.on_result.append(self._on_result)

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.VIEW: self._on_view, Topic.MOVE: self._on_move, Topic.EXECUTE: self._on_run}

    def on_jax(self) -> None:
        self._take_stock(EARLIER)
        self._is_following = True

    def switch(self, is_recording: bool) -> None:
        """Only what happens while recording counts towards the peak and what is allocated."""
        totals = self._ownership.totals
        self._append(functools.partial(totals.count, is_recording, perf_counter_ns()))
        self._catch_up_if_due()

    def reset(self) -> None:
        self._append(self._ownership.totals.restart)
        self._calls, self._seen_calls = {}, set()
        self._tiny.clear()

    def stop(self) -> None:
        self._final = self._final or self.usage(takes_stock=True)
        self._is_following = False

    def read(self, recording: Recording, *, in_background: bool) -> None:
        # Another thread must not touch arrays that the profiled one may be donating just now.
        is_own = local.thread is self._session.logs.profiled.thread
        usage = self._final or self.usage(takes_stock=is_own, in_background=in_background)
        if usage is None:
            recording.notes.append("Memory is missing here: it was being added up just then.")
        else:
            rows.add_memory(recording, usage, self._session.sites, in_background=in_background)
        if self._ownership.was_interrupted:
            recording.notes.append("An interrupt may have upset the memory figures of some lines.")

    def unmatched_calls(self) -> list[ProgramCall]:
        """Return the calls whose executables were not seen, each site and size once."""
        return [call for call, nbytes in self._calls.copy().items() if nbytes is None]

    def usage(self, *, takes_stock: bool, in_background: bool = False) -> Usage | None:
        """Return None if a signal handler asks in the middle of the adding up."""
        totals, found = self._ownership.totals, list[Usage]()

        def read() -> None:
            if not in_background:
                self._ownership.catch_up()
            holders, levels = totals.read()
            peak = max(totals.start_bytes, 0), max(totals.peak_bytes, 0), totals.peak_ns
            found.append(Usage(holders, levels, *peak, self._calls.copy()))

        if self._is_following and takes_stock:
            self._take_stock(UNSEEN)
        if not self._claim.run(read, patience_s=_PATIENCE_S):
            return None
        devices = {level.place.device for level in found[0].levels}
        found[0].allocators = {one: stats for one in devices if (stats := one.memory_stats())}
        return found[0]

    def _on_result(self, site: Site, args: Any, kwargs: Any, result: Any, end_ns: int) -> None:
        is_array = type(result) is private.Array
        if (
            is_array
            and (known := self._tiny.get(site))
            and result.aval is known[0]
            and buffers.sharding_of(result) is known[1]
            and not weakref.getweakrefcount(result)
        ):
            self._append((weakref.ref(result, self._append), known[2], end_ns, None))
            if len(self._ownership.log) > _CATCH_UP_AT:
                self._catch_up_if_due()
            return
        self._on_call(site, (args[1:], kwargs), result, end_ns)
        if site.eager and is_array and not functions.may_donate(args[0]):
            layout = self._layout(result, site)
            if layout.shard_bytes < LARGE_BYTES:
                self._tiny[site] = layout[:3]

    def _on_run(self, call: Call) -> Iterator[None]:
        """A program has run outside JAX's fast path."""
        yield
        if call.result is not NO_RESULT:
            site, executable = self._site_of(call), functions.executable_of(call.args[0])
            self._on_call(site, call.args[1:], call.result, call.end_ns, executable)

    def _on_view(self, call: Call) -> Iterator[None]:
        yield
        if call.result is not NO_RESULT:
            made = buffers.among(call.args[0] if call.route.label == "init" else call.result)
            self._on_arrays(call, made, buffers.among((call.args, call.kwargs)), may_differ=False)

    def _on_move(self, call: Call) -> Iterator[None]:
        yield
        if call.result is NO_RESULT:
            return
        made, given = buffers.among(call.result), buffers.among((call.args, call.kwargs))
        if not isinstance(call.result, list):
            self._on_arrays(call, made, given, may_differ=True)
            return
        for one, source, is_copy in zip(
            made, given, buffers.copies_asked_for(call.args), strict=True
        ):
            self._on_arrays(call, [one], [] if is_copy else [source], may_differ=True)

    def _on_arrays(
        self, call: Call, made: list[Any], given: list[Any], *, may_differ: bool
    ) -> None:
        """`made` came from `given`, and shares their buffers unless it `may_differ`."""
        ownership, now_ns = self._ownership, perf_counter_ns()
        if deleted := self._references(array for array in given if array.is_deleted()):
            self._append(functools.partial(ownership.replace, deleted, [], now_ns))
        for array in made:
            if self._reference(array) is None and not array.is_deleted():
                shared = {
                    place: ref
                    for source in given
                    if not source.is_deleted() and (ref := self._reference(source))
                    for place in buffers.in_common(array, source, may_differ=may_differ)
                }
                # On the CPU, a NumPy array that is sent twice may be used in place both times.
                addresses = buffers.addresses(array) if may_differ and not given else {}
                record = self._follow(array, self._site_of(call), now_ns)
                self._append(functools.partial(ownership.adopt, record, shared, addresses))
        self._catch_up_if_due()

    def _on_call(self, site: Site, args: Any, out: Any, now_ns: int, program: Any = None) -> None:
        ownership, given, results = self._ownership, buffers.among(args), buffers.among(out)
        deleted = self._references(array for array in given if array.is_deleted())
        made = [self._follow(one, site, now_ns) for one in results if not self._reference(one)]
        if deleted:
            self._append(functools.partial(ownership.replace, deleted, made, now_ns))
        else:
            ownership.log.extend(made)
        if made:
            self._note_call(site, given, results, program)
            large = self._references(x for x in given if arrays.size_in_bytes(x) >= LARGE_BYTES)
            if large and not (site.eager and site.name.lstrip("_").startswith(_JOINERS)):
                # A function that takes many arrays at once is likely to be using them as a whole.
                weight = 1 + (len(large) >= _MANY_OPERANDS)
                self._append(functools.partial(ownership.note_reads, large, weight))
            self._append(functools.partial(ownership.forget_reads, made))
        self._catch_up_if_due()

    def _note_call(self, site: Site, given: list[Any], results: list[Any], program: Any) -> None:
        key = site, hash(results[0].aval), hash(given[-1].aval) if given else 0
        is_new = key not in self._seen_calls or program is not None
        if is_new and len(self._seen_calls) < MAX_REMEMBERED:
            self._seen_calls.add(key)
            call = ProgramCall.of(site, given, results)
            if self._calls.get(call) is None:
                stats = program and program.get_compiled_memory_stats()
                self._calls[call] = int(stats.temp_size_in_bytes) if stats else None

    def _take_stock(self, origin: str) -> None:
        """Compare with JAX's own list, and put right what no hook has seen."""
        ownership, now_ns, followed = self._ownership, perf_counter_ns(), list[Ref]()

        def list_followed() -> None:
            ownership.catch_up()
            followed.extend(ownership.references())

        if not self._claim.run(list_followed, patience_s=_PATIENCE_S):
            return
        deleted = [ref for ref in followed if (array := ref()) is not None and array.is_deleted()]
        self._append(functools.partial(ownership.replace, deleted, [], now_ns))
        live = arrays.live_arrays()
        order = {id(ref): at for at, ref in enumerate(followed)}  # An alias follows its source.
        for array in sorted(live, key=lambda one: order.get(id(self._reference(one)), len(order))):
            addresses = buffers.addresses(array)
            if ref := self._reference(array):
                self._append(functools.partial(ownership.locate, ref, addresses, now_ns))
            else:
                record = self._follow(array, origin, now_ns)
                self._append(functools.partial(ownership.adopt, record, {}, addresses))

    def _follow(self, array: Any, maker: Site | str, now_ns: int) -> Made:
        layout = self._layout(array, maker)
        ref = weakref.ref(array, self._append)
        # Callbacks run latest first, so the time comes before the reference in the log.
        stamp = weakref.ref(array, self._stamp) if layout.shard_bytes >= LARGE_BYTES else None
        return ref, layout.shards, now_ns, stamp

    def _layout(self, array: Any, maker: Site | str) -> _Layout:
        aval, sharding = array.aval, buffers.sharding_of(array)
        if layout := self._layouts.get(key := (maker, id(aval), id(sharding))):
            return layout
        totals, shards, nbytes = self._ownership.totals, [], 0
        site, origin = (None, maker) if isinstance(maker, str) else (maker, "")
        for place, nbytes in buffers.sizes(array).items():
            if (holder := self._holders.get((maker, place))) is None:
                repeated = repetition.around_call() if site else repetition.Repetition()
                holder = self._holders.setdefault(
                    (maker, place), totals.holder(site, place, origin, repeated)
                )
            if nbytes > (one := totals.holders[holder]).largest_bytes:
                one.largest_bytes, one.type = nbytes, arguments.short_type(aval.dtype, aval.shape)
            shards.append((holder, nbytes))
        if len(self._layouts) >= MAX_REMEMBERED:
            self._layouts.clear()
        layout = self._layouts[key] = _Layout(aval, sharding, tuple(shards), nbytes)
        return layout

    def _reference(self, array: Any) -> Ref | None:
        for ref in _weak_references(array):
            if type(ref) is weakref.ref and ref.__callback__ is self._append:
                return ref
        return None

    def _references(self, some: Iterable[Any]) -> list[Ref]:
        return [ref for array in some if (ref := self._reference(array)) is not None]

    def _site_of(self, call: Call) -> Site:
        """Return the site of `call` if it is an event, or else of the one that it ran inside."""
        session = self._session
        log = session.logs.of(call.thread)
        if event := log.event_of(call) or log.event_of(call.outer):
            return event.site
        return session.sites.get(Kind.OP, "array", stacks.whole(stacks.read()), session.scope(log))

    def _catch_up_if_due(self) -> None:
        if len(self._ownership.log) > _CATCH_UP_AT:
            self._claim.run(self._ownership.catch_up)


def _weak_references(array: Any) -> list[Any]:
    if sys.version_info < (3, 12):
        return next(without_collector(results_of(weakref.getweakrefs, array)))
    return weakref.getweakrefs(array)
