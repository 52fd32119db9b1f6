"""Upper bounds on what a block of code does, for tests."""

import math
from collections.abc import Callable
from numbers import Real
from types import TracebackType
from typing import Any

from nbprof._errors import ExpectationError, OptionError, UnknownOptionError
from nbprof._interrupts import atomic_entry, run_all
from nbprof._jax.threads import guarded
from nbprof._observe import observers
from nbprof._observe.excesses import Excesses
from nbprof._options import choices
from nbprof._record import collectors
from nbprof._record.memory.tracker import Tracker
from nbprof._record.session import Session

_BOUNDS = ("compiles", "syncs", "ops", "memory_bytes")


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
        self._open: list[tuple[Session, Tracker | None, list[Callable[[], object]]]] = []

    def __enter__(self) -> None:
        session, tracker = collectors.for_counting(memory="memory_bytes" in self._bounds)
        stopping_steps = session.stopping_steps()
        try:
            session.start()
        except BaseException:
            run_all(stopping_steps, session.notes.add_fault)
            raise
        self._open += [(session, tracker, stopping_steps)]

    @atomic_entry
    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        __tracebackhide__ = True
        session, tracker, stopping_steps = self._open[-1]
        del self._open[-1]
        run_all(stopping_steps, session.notes.add_fault)
        if error is not None:
            return  # The user's own error comes first.
        for note in session.notes.gaps:
            observers.warn(f"expect may have counted too little. {note}")
        excesses, failures = Excesses(session.read()), []
        for name, bound in self._bounds.items():
            if name != "memory_bytes":
                failures += excesses.of_events(name, bound)
            elif tracker and (usage := guarded(tracker.usage, takes_stock=False)):
                holders = [(site.id, nbytes) for site, nbytes, _ in usage.largest()]
                failures += excesses.of_memory(bound, usage.rise_bytes, holders)
        if failures:
            raise ExpectationError("\n\n".join(failures))
