"""The calls that returned bad values, what became of those values, and which are results.

A bad array is a result if Python reads it, or if no later call deals with it. A call that takes
it and returns floats has dealt with it: either those are clean, or they carry the flaw on.
"""

import functools
import itertools
import weakref
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nbprof._frames import RawFrames
from nbprof._interrupts import atomic_entry
from nbprof._nans.births import Place
from nbprof._nans.callbacks import Answer
from nbprof._nans.values import INF, BadElements, copy_to_host

# A NaN lives on for every later step. This many calls of one sort keep their inputs, and the
# latest of them stands in for the rest.
MAX_ALIKE = 3
_MAX_COMPARED = 32
_INSPECTORS = ("isnan", "isinf", "isfinite", "is_finite", "_isposneginf")
_SLICERS = ("dynamic_slice", "gather", "slice", "_take")


@dataclass(eq=False)
class Call:
    """A call that returned something bad, with all that it takes to run it again."""

    name: str
    place: Place
    number: int  # Among the calls from its stack, from 1.
    is_eager: bool
    in_forward_pass: bool  # Of an eager `grad`, whose outputs are mostly for the backward pass.
    flaws: tuple[int, ...]  # Of each output.
    jaxpr: Any = None
    obstacle: str = ""  # Why there is no `jaxpr`.
    inputs: list[Any] = field(default_factory=list)  # Its constants, then its arguments.
    names: list[str] = field(default_factory=list)  # Empty for a constant.
    parents: dict[int, "Source"] = field(default_factory=dict)
    zeroed_at: dict[int, RawFrames] = field(default_factory=dict)
    answers: list[Answer] = field(default_factory=list)
    x64: bool = False
    roots: frozenset[Hashable] = frozenset()  # The sorts of the calls where its flaws began.
    order: int = 0
    trend: int = 0  # The sign of how many bad elements it added.


class Source(NamedTuple):
    call: Call
    output: int

    @property
    def flaws(self) -> int:
        return self.call.flaws[self.output]


@dataclass(eq=False)
class _Array:
    source: Source
    reference: Callable[[], Any]
    call: int  # Counts the bad calls.
    bad: BadElements  # Known if a jitted function returned it.
    dealt_with: bool = False
    reported: bool = False


@dataclass
class Result:
    """The first of some bad results that are alike."""

    source: Source
    calls: set[int]
    bad: BadElements = field(default_factory=BadElements)  # A stand-in may have had others too.


class Lineage:
    def __init__(self) -> None:
        self.arrays: dict[int, _Array] = {}  # The bad ones that are alive, by `id`.
        self._dropped: deque[_Array] = deque()
        self._results: dict[Hashable, Result] = {}
        self._alike: dict[Hashable, list[weakref.ref[Call]]] = {}
        self._counter = itertools.count()

    def clear(self) -> None:
        for kept in (self.arrays, self._dropped, self._results, self._alike):
            kept.clear()

    def source_of(self, value: Any) -> Source | None:
        array = self.arrays.get(id(value))
        return array.source if array else None

    def count_of(self, value: Any) -> int:
        return array.bad.total if (array := self.arrays.get(id(value))) else 0

    def source_of_copy(self, data: Any) -> Source | None:
        """Find a bad array that equals `data`, which then came by `device_put` or NumPy."""
        for array in itertools.islice(reversed(list(self.arrays.values())), _MAX_COMPARED):
            other = array.reference()
            if other is None or other.is_deleted() or other.shape != data.shape:
                continue
            if other.dtype == data.dtype and copy_to_host(other).tobytes() == data.tobytes():
                array.dealt_with = True
                return array.source
        return None

    def pass_on(self, values: Iterable[Any], name: str, gives_floats: bool, clean: bool) -> None:
        """Note that a call took `values`."""
        for value in values:
            if (array := self.arrays.get(id(value))) is None or name in _INSPECTORS:
                continue
            if array.source.flaws == INF:  # A comparison or an argmax is right about infinities.
                array.dealt_with = True
            elif clean and name in _SLICERS and not array.source.call.is_eager:
                continue  # A look at a part of a function's result leaves it a result.
            array.dealt_with |= gives_floats

    def stand_in(self, call: Call) -> Call | None:
        """Return an earlier call that is like `call`, if enough of those are kept."""
        sort = _sort(call)
        kept = self._alike[sort] = [each for each in self._alike.get(sort, []) if each()]
        if len(kept) >= MAX_ALIKE and (latest := kept[-1]()):
            return latest
        kept.append(weakref.ref(call))
        call.order = next(self._counter)
        return None

    def track(self, call: Call, outputs: list[Any], bad: dict[int, BadElements]) -> None:
        number = next(self._counter)
        for at, (output, flaws) in enumerate(zip(outputs, call.flaws, strict=True)):
            if flaws:
                reference = weakref.ref(output, functools.partial(self._drop, id(output)))
                self.arrays[id(output)] = _Array(
                    Source(call, at), reference, number, bad.get(id(output), BadElements())
                )
        self._settle()

    def forget(self, value: Any) -> None:
        self.arrays.pop(id(value), None)

    def read(self, value: Any) -> Source | None:
        """Note that Python has read `value`."""
        if (array := self.arrays.get(id(value))) and not array.reported:
            array.reported = True
            _add(self._results, array)
        return array.source if array else None

    def final_results(self) -> list[Result]:
        """Return the results that no later call can deal with, as they were read or freed."""
        self._settle()
        return list(self._results.values())

    def results(self) -> list[Result]:
        """Return the results if the profile were to end now, the earliest first."""
        self._settle()
        known = self._results.copy()
        results = {key: Result(r.source, set(r.calls), r.bad) for key, r in known.items()}
        for array in list(self.arrays.values()):
            if not array.dealt_with and not array.reported:
                _add(results, array)
        return sorted(results.values(), key=lambda result: result.source.call.order)

    @atomic_entry
    def _drop(self, key: int, reference: object) -> None:
        # An array can die anywhere, and Python would drop an interrupt here. So this is atomic.
        if key in self.arrays:
            array = self.arrays[key]
            del self.arrays[key]
            if not (array.dealt_with or array.reported or array.source.call.in_forward_pass):
                self._dropped += [array]

    def _settle(self) -> None:
        while self._dropped:
            if self._dropped:  # Atomic up to the pop.
                _add(self._results, self._dropped.popleft())


def set_roots(call: Call) -> None:
    inherited = [source.call.roots for source in call.parents.values()]
    # An eager op that takes a bad value mostly passes it on. A function may add one of its own.
    own = (call.name, call.place.frames, call.flaws, call.trend)
    call.roots = frozenset([] if inherited and call.is_eager else [own]).union(*inherited)


def _sort(call: Call) -> Hashable:
    taken = tuple((at, source.flaws) for at, source in call.parents.items())
    return call.name, call.place.frames, id(call.jaxpr), call.flaws, call.trend, taken, call.roots


def _add(results: dict[Hashable, Result], array: _Array) -> None:
    source = array.source
    result = results.setdefault((source.call, source.output), Result(source, set(), array.bad))
    result.calls.add(array.call)
