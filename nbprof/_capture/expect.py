"""Upper bounds on what a block of code does, for tests."""

import math
from collections import defaultdict
from numbers import Real
from types import TracebackType
from typing import Any

from nbprof._capture import observers, sources
from nbprof._capture.evidence import Compile
from nbprof._capture.excesses import Excesses
from nbprof._capture.memory.tracker import Tracker
from nbprof._errors import ExpectationError, OptionError, UnknownOptionError
from nbprof._events import Hub, Role, Site, Subscriber, ThreadState
from nbprof._options import choices

_BOUNDS = ("compiles", "syncs", "ops", "memory_bytes")
_COUNTED = {Role.COMPILED: "compiles", Role.READ: "syncs", Role.LAUNCH: "ops"}


def expect(
    *,
    compiles: int | None = None,
    syncs: int | None = None,
    ops: int | None = None,
    memory_bytes: float | None = None,
    **unknown: Any,
) -> "Expectation":
    """Fail a `with` block that does more than this, with the guilty lines and the cause.

    The error is an `AssertionError`, raised when the block ends. All threads count. It works
    with or without a running profile, and inside another `expect`.

    Args:
        compiles: Programs compiled, those of eager ops too.
        syncs: Reads of an array's values, and calls of `block_until_ready`.
        ops: Eager ops and calls of compiled functions.
        memory_bytes: The peak of live arrays, above what was alive when the block began.
    """
    for name in unknown:
        raise UnknownOptionError(f"expect has no bound {name!r}. {choices(name, _BOUNDS)}")
    given = zip(_BOUNDS, (compiles, syncs, ops, memory_bytes), strict=True)
    if not (bounds := {name: _checked(name, value) for name, value in given if value is not None}):
        raise OptionError(f"expect needs a bound, such as compiles=0. {choices('', _BOUNDS)}")
    return Expectation(bounds)


def _checked(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise OptionError(f"{name} must be a number that is 0 or more, not {value!r}.")
    return int(float(value))


class Expectation:
    """What `expect` returns. Each `with` on it counts from 0."""

    def __init__(self, bounds: dict[str, int]) -> None:
        self._bounds = bounds
        self._tallies: list[_Tally] = []

    def __enter__(self) -> None:
        self._tallies.append(tally := _Tally(tracks_memory="memory_bytes" in self._bounds))
        sources.add_standing(tally)

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        __tracebackhide__ = True
        tally = self._tallies.pop()
        try:
            usage = tally.tracker and tally.tracker.stop()
        finally:
            sources.remove_standing(tally)
        if error is not None:
            return  # The user's own error comes first.
        for note in tally.gaps:
            observers.warn(f"expect may have counted too little. {note}")
        excesses, failures = Excesses(tally.compiles), []
        for name, bound in self._bounds.items():
            if name == "memory_bytes":
                if usage and usage.rise_bytes > bound:
                    holders = [(site, nbytes) for site, nbytes, _ in usage.largest()]
                    failures.append(excesses.of_memory(bound, usage.rise_bytes, holders))
            elif sum((counts := tally.counts[name]).values()) > bound:
                failures.append(excesses.of_events(name, bound, counts))
        if failures:
            raise ExpectationError("\n\n".join(failures))


class _Tally(Subscriber):
    def __init__(self, *, tracks_memory: bool) -> None:
        self._tracks_memory = tracks_memory
        self.tracker: Tracker | None = None
        self.counts = {name: defaultdict[Site, int](int) for name in _COUNTED.values()}
        self.compiles: list[Compile] = []
        self.gaps: dict[str, None] = {}

    def join(self, hub: Hub) -> None:
        if self.tracker:
            self.tracker.attach(hub)
        elif self._tracks_memory:
            self.tracker = Tracker(hub)
            self.tracker.start()

    def leave(self) -> None:
        if self.tracker:
            self.tracker.detach()

    def on_launch(self, thread: ThreadState, site: Site, *rest: Any, **unused: Any) -> None:
        self.on_event(thread, site, Role.LAUNCH)

    def on_event(
        self, thread: ThreadState, site: Site, role: Role, *rest: Any, **unused: Any
    ) -> None:
        if (name := _COUNTED.get(role)) and not sources.hearing.is_off:
            self.counts[name][site] += 1

    def on_compile(self, record: Compile) -> None:
        if not sources.hearing.is_off:
            self.compiles.append(record)

    def on_gap(self, note: str) -> None:
        self.gaps[note] = None
