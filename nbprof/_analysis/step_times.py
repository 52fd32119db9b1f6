"""How long each step took: from when the work of the one before was done until its own was.

A host that runs ahead ends a step long before that. A trace holds bounds on when the work was
done, which are close wherever the host was waiting for it.
"""

import math
from typing import NamedTuple

import numpy as np

from nbprof._analysis.taut_string import taut_string
from nbprof._model import CAUSES, Kind, Trace
from nbprof._model.intervals import covering, overlap_ns, united
from nbprof._model.table import Column

_CLOSE = 0.1  # Of a step's time. Bounds that are closer than this make it a measurement.
_NEGLIGIBLE_NS = 1_000_000  # Half of the least excess that makes an outlier.
_ROUNDING = 1e-6  # Lags are kept in single precision.


class StepTimes(NamedTuple):
    """A row for each step. What is unknown is NaN."""

    wall_ns: Column
    least_ns: Column  # It took at least this long.
    causes_ns: dict[str, Column]  # They add up to `wall_ns`, and over all steps to the host's.
    lag_ns: Column  # From the host's end of it until its work was done.
    estimated: Column


def step_times(trace: Trace) -> StepTimes:
    return trace.derived(_mean_of_parts if trace.parts else _step_times)


def stretches(trace: Trace) -> tuple[Column, Column]:
    """Return where each step's time begins and ends. One of unknown time is where the host was."""
    steps, lag_ns = trace.steps, step_times(trace).lag_ns
    done_ns = steps.end_ns + np.nan_to_num(lag_ns).astype(np.int64)
    if not (lag_ns > 0).any():
        return steps.start_ns, done_ns
    before_ns = np.append(0, np.where(lag_ns > 0, done_ns, 0)[:-1])
    return np.maximum(steps.start_ns, before_ns).clip(max=done_ns), done_ns


def _step_times(trace: Trace) -> StepTimes:
    steps = trace.steps
    host_ns = steps.wall_ns.astype(np.float64)
    low, high = _bounds(trace)
    if not (high > steps.end_ns).any():
        lag_ns = np.zeros(len(steps))
        return StepTimes(host_ns, host_ns, _causes(trace, host_ns), lag_ns, lag_ns > 0)

    # The rest is on a clock that stands still during pauses, as the wall time does.
    pauses = np.stack([trace.pauses.start_ns, trace.pauses.end_ns], axis=1)
    end, low, high = (_unpaused(pauses, ns) for ns in (steps.end_ns, low, high))
    done, is_unknown = _likeliest(trace, end, low, high)

    def between(done_before: Column, done: Column) -> Column:
        return np.asarray((done - np.maximum(_before(done_before), end - host_ns)).clip(0))

    causes_ns = _causes(trace, wall_ns := between(done, done))
    wall_ns, causes_ns["wait"] = np.where(is_unknown, np.nan, [wall_ns, causes_ns["wait"]])
    doubt_ns = np.maximum(high - low, _before(high - low))
    # A pause that begins at an instant comes after it.
    pause_starts = _unpaused(pauses, pauses[:, 0])
    paused_ns = np.append(0, np.cumsum(np.diff(pauses)))[np.searchsorted(pause_starts, done)]
    lag_ns = np.where(done > end, done + paused_ns - steps.end_ns, 0)
    return StepTimes(
        wall_ns=wall_ns,
        least_ns=between(high, low),
        causes_ns=causes_ns,
        lag_ns=np.where(is_unknown, np.nan, lag_ns),
        estimated=doubt_ns > _CLOSE * wall_ns,
    )


def _before(values: Column) -> Column:
    return np.append(0, values[:-1])


def _unpaused(pauses: Column, times: Column) -> Column:
    finite = np.nan_to_num(times, posinf=0)
    return np.asarray(times - overlap_ns(pauses, np.zeros(len(times)), finite), np.float64)


def _bounds(trace: Trace) -> tuple[Column, Column]:
    """Return the earliest and the latest time at which each step's work can have been done."""
    steps, running = trace.steps, trace.running
    end = steps.end_ns.astype(np.float64)
    if trace.origin:
        last_ns, next_ns = _kernel_times(trace)
        # Steps that overlap already cover their work on the devices.
        if not last_ns.any() or (steps.start_ns[1:] < steps.end_ns[:-1]).any():
            return end, end
        low = np.maximum.accumulate(np.maximum(end, last_ns))
        high = np.where((last_ns == 0) & (steps.calls > 0), np.maximum(next_ns, low), low)
        # Where no earlier work was under way either, the step is as the file gives it.
        high = np.where((last_ns == 0) & (_before(low) <= steps.start_ns), low, high)
        return low, np.minimum.accumulate(high[::-1])[::-1]

    low, high = end + np.nan_to_num(steps.least_lag_ns), end + steps.most_lag_ns
    if (is_open := ~np.isfinite(high)).any():
        # Older files tell only when some work or other was unfinished.
        starts, ends = united(running.start_ns, running.end_ns).T
        at = covering(starts, ends, steps.end_ns)
        until_ns = np.where(at >= 0, np.append(ends, 0)[at], np.where(np.isnan(high), end, high))
        high = np.where(is_open, until_ns, high)
    high = np.minimum.accumulate(high[::-1])[::-1]
    if (low < high).any():
        last_ns, next_ns = _kernel_times(trace)
        low = np.maximum(low, last_ns)
        high = np.minimum(high, np.maximum(next_ns, low))
    high = np.minimum.accumulate(high[::-1])[::-1]
    return np.minimum(np.maximum.accumulate(low), high), high


def _kernel_times(trace: Trace) -> tuple[Column, Column]:
    """Return for each step when its last kernel ended, and when the first of a later step began."""
    slices, steps = trace.slices, trace.steps
    last_ns, first_ns = np.zeros(len(steps) + 1), np.full(len(steps) + 1, np.inf)
    if len(steps):
        rows = np.flatnonzero(slices.launch_ns >= 0)
        rows = rows[trace.sites.kind[slices.site[rows]] == Kind.KERNEL]
        rows = rows[slices.launch_ns[rows] >= steps.start_ns[0]]
        step = np.searchsorted(steps.end_ns, slices.launch_ns[rows], side="right")
        starts = slices.start_ns[rows].astype(np.float64)
        np.maximum.at(last_ns, step, starts + slices.duration_ns[rows])
        np.minimum.at(first_ns, step, starts)
    return last_ns[:-1], np.minimum.accumulate(first_ns[::-1])[::-1][1:]


def _likeliest(trace: Trace, end: Column, low: Column, high: Column) -> tuple[Column, Column]:
    """Return when each step's work was done, and for which steps that is anyone's guess.

    While the device was busy throughout, the steps share its time as evenly as the bounds allow.
    Where it may have run dry unseen, each step's work is taken to last as long as usual.
    """
    steps, rows = trace.steps, np.arange(len(end))
    is_unknown = np.isinf(high)
    high = np.where(is_unknown, low, high)
    work_ns, launches = _usual_work_ns(end, low, high), np.cumsum(steps.calls != 0)

    # Steps that the same look found to be done are judged together.
    is_open = low < high
    is_same_look = high - _before(high) <= _ROUNDING * (high - _before(end))
    is_first = is_open & ~(np.append(False, is_open[:-1]) & is_same_look)
    first = np.maximum.accumulate(rows * is_first)
    is_last = is_open & (np.append(is_first | ~is_open, True)[1:])
    last = np.minimum.accumulate(np.where(is_last, rows, rows[-1])[::-1])[::-1]
    width_ns = high - low[first]
    waits = trace.waits
    is_later = (waits.track == 0) & (waits.start_ns >= steps.end_ns[-1])
    later_ns = np.sum(waits.end_ns - waits.start_ns, where=is_later)
    waited_ns = np.cumsum(np.append(np.nan_to_num(steps.wait_ns), later_ns))
    waited_ns = waited_ns[np.searchsorted(end, high)] - waited_ns[first]
    had_no_more_work = np.append(end, np.inf)[last + 1] >= low[first] + width_ns / 2
    may_have_idled = is_open & had_no_more_work & (waited_ns < width_ns / 2)

    if math.isnan(work_ns):
        work_ns, keeps_up = 0, np.median(high - end) <= 2 * np.median(steps.wall_ns)
        is_unknown |= may_have_idled & (width_ns > _NEGLIGIBLE_NS) & ~keeps_up
    in_turn = _before(low)[first] + (launches - _before(launches)[first]) * work_ns
    early = np.maximum(in_turn, end + work_ns * (steps.calls != 0)).clip(low, high)
    low, high = (np.where(may_have_idled, early, bound) for bound in (low, high))
    low[-1] = high[-1]
    low = np.maximum.accumulate(low)
    start = end[0] - steps.wall_ns[0]
    x = np.append(0, launches + (rows + 1) * 1e-6)  # A step that launched nothing gets no share.
    done = taut_string(x, np.append(start, low), np.append(start, np.maximum(high, low)))[1:]
    return np.maximum.accumulate(done), is_unknown


def _usual_work_ns(end: Column, low: Column, high: Column) -> float:
    """Return how long the device takes for a step, going by those whose times are close."""
    least = low - np.maximum(_before(high), end)
    most = high - np.maximum(_before(low), end)
    is_close = (least > 0) & (most - least <= _CLOSE * least)
    return float(np.median(least[is_close])) if is_close.any() else math.nan


def exposed_ns(trace: Trace) -> dict[str, Column]:
    """Split each step's time into its own work on the host, and as `wait` the rest.

    What the host did while the device worked on earlier steps has cost the step nothing.
    """
    wall_ns, own = step_times(trace).wall_ns, _own_ns(trace)
    own_ns = sum(own.values())
    share = np.fmin(wall_ns / np.maximum(own_ns, 1), 1)
    return {cause: ns * share for cause, ns in own.items()} | {"wait": (wall_ns - own_ns).clip(0)}


def _own_ns(trace: Trace) -> dict[str, Column]:
    return {cause: getattr(trace.steps, f"{cause}_ns") for cause in CAUSES if cause != "wait"}


def _causes(trace: Trace, wall_ns: Column) -> dict[str, Column]:
    """Host work that does not fit into its step goes to the steps during which it was done."""
    own = _own_ns(trace)
    if (sum(own.values()) > wall_ns + 1).any():
        so_far, elapsed = (np.append(0, np.cumsum(ns)) for ns in (sum(own.values()), wall_ns))
        placed = elapsed + np.maximum.accumulate((so_far - elapsed)[::-1])[::-1]
        own = {
            cause: np.diff(np.interp(placed, so_far, np.append(0, np.cumsum(ns)))).clip(0)
            for cause, ns in own.items()
        }
    return own | {"wait": (wall_ns - sum(own.values())).clip(0)}


def _mean_of_parts(trace: Trace) -> StepTimes:
    parts = [part.trace for part in trace.parts if part.is_counted]
    times = list(map(step_times, parts))
    row = np.searchsorted(trace.steps.number, np.concatenate([own.steps.number for own in parts]))

    def mean(columns: list[Column]) -> Column:
        total = np.bincount(row, np.concatenate(columns), len(trace.steps))
        return np.asarray(total / np.bincount(row, minlength=len(trace.steps)))

    return StepTimes(
        wall_ns=mean([own.wall_ns for own in times]),
        least_ns=mean([own.least_ns for own in times]),
        causes_ns={cause: mean([own.causes_ns[cause] for own in times]) for cause in CAUSES},
        lag_ns=mean([own.lag_ns for own in times]),
        estimated=mean([own.estimated for own in times]) > 0,
    )
