"""Step times as a series: what is usual, which steps stand out, and why."""

import weakref
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from nbprof._analysis.merging.outliers import trace_back
from nbprof._model import CAUSES, Kind, Trace
from nbprof._model.table import Column

MIN_STEPS = 3
BLOCK = 100  # A step is judged among about this many, since a run can change its pace.
# An outlier is longer than usual by all of these.
MIN_EXCESS_NS = 2_000_000
MIN_EXCESS_SHARE = 0.3
MIN_DEVIATIONS = 10
MAX_EXPLAINED = 20_000

_PLAIN = {
    "python": "Python",
    "compile": "compile",
    "dispatch": "dispatch",
    "transfer": "transfer between host and device",
    "wait": "wait for the device",
}


class Outlier(NamedTuple):
    row: int
    excess_ns: float
    kind: str  # One of CAUSES.
    cause: str
    detail: str  # What differs between outliers that have the same cause.
    frame: int

    @property
    def text(self) -> str:
        return f"{self.cause}: {self.detail}" if self.detail else self.cause


class Series(NamedTuple):
    usual_ns: Column
    outliers: Column  # Their rows.
    kinds: Column  # For each, the index into CAUSES of what grew most.
    explained: list[Outlier]  # The longest first.


_known: weakref.WeakKeyDictionary[Trace, Series] = weakref.WeakKeyDictionary()


def series(trace: Trace) -> Series:
    if trace not in _known:
        _known[trace] = _series(trace)
    return _known[trace]


def _series(trace: Trace) -> Series:
    steps = trace.steps
    usual_ns = _usual(steps.wall_ns)
    excess_ns = steps.wall_ns - usual_ns
    enough_ns = np.maximum(MIN_EXCESS_SHARE * usual_ns, MIN_DEVIATIONS * _usual(np.abs(excess_ns)))
    rows = np.flatnonzero(
        (excess_ns >= np.maximum(enough_ns, MIN_EXCESS_NS)) & (len(steps) >= MIN_STEPS)
    )
    parts = [getattr(steps, f"{cause}_ns") for cause in CAUSES]
    grown = np.array([ns[rows] - _usual(ns)[rows] for ns in parts]).reshape(len(CAUSES), -1)
    # Another tool's trace has no split.
    kinds = np.where(
        np.isnan(grown).any(0) | bool(trace.origin), -1, np.nan_to_num(grown).argmax(0)
    )
    explainer = _Explainer(trace)
    explained = [
        explainer.explain(int(rows[at]), float(excess_ns[rows[at]]), int(kinds[at]))
        for at in np.argsort(-excess_ns[rows], kind="stable")[:MAX_EXPLAINED].tolist()
    ]
    return Series(usual_ns, rows, kinds, trace_back(trace, explained, series))


def plain_cause(kind: int) -> str:
    return _PLAIN[CAUSES[kind]] if kind >= 0 else "unknown"


def _usual(values: Column) -> Column:
    """Return for each step the greatest of the medians of its block and the neighbouring ones."""
    if not len(values):
        return np.zeros(0)
    whole = max(len(values) // BLOCK - 1, 0) * BLOCK
    medians = np.median(values[:whole].reshape(-1, BLOCK), axis=1) if whole else np.zeros(0)
    medians = np.pad(np.append(medians, np.median(values[whole:])), 1, mode="edge")
    greatest = np.maximum.reduce([medians[:-2], medians[1:-1], medians[2:]])
    return np.asarray(greatest[np.minimum(np.arange(len(values)) // BLOCK, len(greatest) - 1)])


class _Explainer:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._delays: defaultdict[int, list[int]] = defaultdict(list)
        for row, number in enumerate(trace.delays.step.tolist()):
            self._delays[number].append(row)
        self._compiles = np.argsort(trace.compiles.start_ns, kind="stable")
        self._compile_starts = trace.compiles.start_ns[self._compiles]
        self._usual_calls = _usual(trace.steps.calls)

    def explain(self, row: int, excess_ns: float, kind: int) -> Outlier:
        trace, delays = self._trace, self._trace.delays
        name, cause, detail = CAUSES[kind] if kind >= 0 else "", plain_cause(kind), ""
        known = sorted(self._delays[int(trace.steps.number[row])], key=lambda at: -delays.ns[at])

        def longest(*kinds: Kind) -> int | None:
            fitting = (at for at in known if delays.kind[at] in kinds)
            return next((at for at in fitting if delays.ns[at] >= excess_ns / 10), None)

        if name == "python":
            at = longest(Kind.PYTHON, Kind.OTHER)
        elif name == "compile":
            at = longest(Kind.COMPILE, Kind.OTHER)
        else:
            at = longest(Kind.OP, Kind.SYNC, Kind.TRANSFER) if kind >= 0 else None
        at = longest(Kind.PYTHON) if at is None and name == "dispatch" else at
        stack = -1 if at is None else int(delays.stack[at])
        if name == "python" and at is not None and delays.kind[at] == Kind.OTHER:
            cause = trace.strings[delays.name[at]]  # A garbage collection.
        if name == "compile" and (compiled := self._compile_in(row)) is not None:
            cause, detail = self._describe_compile(compiled)
            stack = int(trace.compiles.stack[compiled])
        elif (calls := trace.steps.calls[row]) > 2 * self._usual_calls[row] + 1:
            detail = f"{calls:,.0f} calls instead of {self._usual_calls[row]:,.0f}"
        function = trace.location(frame := trace.line_of(stack)).function.rpartition(".")[2]
        if (span := longest(Kind.SPAN, Kind.CALLBACK)) is not None:
            cause += f" in `{trace.strings[delays.name[span]]}`"
        elif cause == _PLAIN["python"] and function.isidentifier():
            cause += f" in `{function}`"
        return Outlier(row, excess_ns, name, cause, detail, frame)

    def _compile_in(self, row: int) -> int | None:
        steps = self._trace.steps
        first, last = np.searchsorted(
            self._compile_starts, [steps.start_ns[row], steps.end_ns[row]]
        )
        inside = self._compiles[first:last]
        return (
            int(inside[self._trace.compiles.duration_ns[inside].argmax()]) if len(inside) else None
        )

    def _describe_compile(self, row: int) -> tuple[str, str]:
        compiles, strings = self._trace.compiles, self._trace.strings
        name, change, argument, before, after = (
            strings[getattr(compiles, column)[row]]
            for column in ("name", "change", "argument", "before", "after")
        )
        if not change:
            return f"first compile of `{name}`", ""
        if change == "function":
            return f"recompile of `{name}`", "it was a new function"
        what = (
            f"`{argument}`" if argument else "something" if change == "unknown" else f"a {change}"
        )
        how = f" from `{before}` to `{after}`" * bool(before and after)
        return f"recompile of `{name}`", f"{what} changed{how}"
