"""Step times as a series: what is usual, which steps stand out, and why."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbprof._analysis.compiles import change_at
from nbprof._analysis.merging.outliers import trace_back
from nbprof._analysis.step_times import exposed_ns, step_times, stretches
from nbprof._model import CAUSES, Kind, Trace
from nbprof._model.table import Column

MIN_STEPS = 3
BLOCK = 100  # A step is judged among about this many, since a run can change its pace.
# An outlier is longer than usual by all of these.
MIN_EXCESS_NS = 2_000_000
MIN_EXCESS_SHARE = 0.3
MIN_DEVIATIONS = 10
MAX_EXPLAINED = 20_000

_ENOUGH_MEASURED = 10  # Steps, to tell their deviation.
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
    suspects: Column  # The rows of slow steps whose excess may be that of their neighbours.


def series(trace: Trace) -> Series:
    return trace.derived(_series)


def _series(trace: Trace) -> Series:
    times = step_times(trace)
    usual_ns = _usual(times.wall_ns)
    excess_ns = times.wall_ns - usual_ns
    # Estimates are more even than the steps that they stand for.
    is_smoothed = times.estimated & (np.count_nonzero(~times.estimated) >= _ENOUGH_MEASURED)
    deviation_ns = _usual(np.where(is_smoothed, np.nan, np.abs(excess_ns)))
    enough_ns = np.maximum(MIN_EXCESS_SHARE * usual_ns, MIN_DEVIATIONS * deviation_ns)
    enough_ns = np.maximum(enough_ns, MIN_EXCESS_NS)
    rows = np.flatnonzero((excess_ns >= enough_ns) & (len(trace.steps) >= MIN_STEPS))
    parts = map(exposed_ns(trace).__getitem__, CAUSES)
    grown = np.array([ns[rows] - _usual(ns)[rows] for ns in parts]).reshape(len(CAUSES), -1)
    # Another tool's trace has no split.
    kinds = np.where(
        np.isnan(grown).any(0) | bool(trace.origin), -1, np.nan_to_num(grown).argmax(0)
    )
    # The host's own time is always measured, but the device's may have been shared out.
    is_sure = ~times.estimated[rows] | ((kinds >= 0) & (kinds != CAUSES.index("wait")))
    is_sure |= (times.least_ns - usual_ns >= enough_ns)[rows]
    rows, kinds, suspects = rows[is_sure], kinds[is_sure], rows[~is_sure]
    explainer = _Explainer(trace)
    explained = [
        explainer.explain(int(rows[at]), float(excess_ns[rows[at]]), int(kinds[at]))
        for at in np.argsort(-excess_ns[rows], kind="stable")[:MAX_EXPLAINED].tolist()
    ]
    return Series(usual_ns, rows, kinds, trace_back(trace, explained, series), suspects)


def plain_cause(kind: int) -> str:
    return _PLAIN[CAUSES[kind]] if kind >= 0 else "unknown"


def _usual(values: Column) -> Column:
    """Return for each step the greatest of the medians of its block and the neighbouring ones."""
    if (is_unknown := np.isnan(values)).all():
        return values
    if is_unknown.any():
        values = np.where(is_unknown, np.median(values[~is_unknown]), values)
    whole = max(len(values) // BLOCK - 1, 0) * BLOCK
    medians = np.median(values[:whole].reshape(-1, BLOCK), axis=1) if whole else np.zeros(0)
    medians = np.pad(np.append(medians, np.median(values[whole:])), 1, mode="edge")
    greatest = np.maximum.reduce([medians[:-2], medians[1:-1], medians[2:]])
    return np.asarray(greatest[np.minimum(np.arange(len(values)) // BLOCK, len(greatest) - 1)])


class _Running(NamedTuple):
    """The stretches in which the work of a site was seen running, in order."""

    site: Column
    starts: Column
    ends: Column
    usual_ns: Column  # By site, in one step.
    step_starts: Column
    step_ends: Column


class _Explainer:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._delays: defaultdict[int, list[int]] = defaultdict(list)
        for row, number in enumerate(trace.delays.step.tolist()):
            self._delays[number].append(row)
        self._compiles = np.argsort(trace.compiles.start_ns, kind="stable")
        self._compile_starts = trace.compiles.start_ns[self._compiles]
        self._usual_calls = _usual(trace.steps.calls)
        self._lag_ns = step_times(trace).lag_ns

    def explain(self, row: int, excess_ns: float, kind: int) -> Outlier:
        trace, delays = self._trace, self._trace.delays
        name, cause, detail = CAUSES[kind] if kind >= 0 else "", plain_cause(kind), ""
        known = sorted(self._delays[int(trace.steps.number[row])], key=lambda at: -delays.ns[at])

        # While work is queued, what the host waits for in one step is the work of others.
        if is_queued := name == "wait" and self._lag_ns[max(row - 1, 0) : row + 1].any():
            known = []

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
        if is_queued:
            stack = self._slow_launch(row, excess_ns)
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

    @cached_property
    def _running(self) -> _Running:
        trace, running = self._trace, self._trace.running
        rows = np.flatnonzero(running.seen)
        rows = rows[np.argsort(running.start_ns[rows], kind="stable")]
        site, starts, ends = running.site[rows], running.start_ns[rows], running.end_ns[rows]
        usual_ns = np.bincount(site, ends - starts, len(trace.sites)) / len(trace.steps)
        return _Running(site, starts, np.maximum.accumulate(ends), usual_ns, *stretches(trace))

    def _slow_launch(self, row: int, excess_ns: float) -> int:
        """Return the stack of the call whose work was seen to run longer than usual, or -1."""
        running = self._running
        begin_ns, end_ns = running.step_starts[row], running.step_ends[row]
        near = slice(
            np.searchsorted(running.ends, begin_ns), np.searchsorted(running.starts, end_ns)
        )
        ns = np.minimum(running.ends[near], end_ns) - np.maximum(running.starts[near], begin_ns)
        sites, at = np.unique(running.site[near], return_inverse=True)
        more_ns = np.bincount(at, ns, len(sites)) - running.usual_ns[sites]
        if more_ns.max(initial=0) < excess_ns / 3:
            return -1
        return int(self._trace.sites.stack[sites[more_ns.argmax()]])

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
        trace = self._trace
        name, change = trace.strings[trace.compiles.name[row]], change_at(trace, row)
        if not change.kind:
            return f"first compile of `{name}`", ""
        what = f"`{change.argument}`" if change.argument else f"a {change.kind}"
        how = (
            f" from `{change.before}` to `{change.after}`" if change.before and change.after else ""
        )
        details = {
            "function": "it was a new function",
            "unknown": "the cause is not known",
            "evicted": "JAX had dropped the program",
            "hash": f"{what if change.argument else 'a static argument'} was a new object",
        }
        return f"recompile of `{name}`", details.get(change.kind, f"{what} changed{how}")
