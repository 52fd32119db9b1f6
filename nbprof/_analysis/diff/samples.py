"""The repetitions inside one profile, which show how steadily its machine ran."""

import math
from typing import NamedTuple

import numpy as np

from nbprof._analysis.pauses import recorded_ns
from nbprof._analysis.step_times import step_times
from nbprof._model import Kind, Trace
from nbprof._model.table import Column

_FEWEST = 8
_COVERED = 0.6  # Of the steady time. Repetitions that cover less do not speak for the run.
_MAX_SITES = 20
_BLOCKS = 8  # Neighbouring samples share the machine's state, so they are taken together.
_UNSAMPLED_ERROR = 0.15
_LARGEST_ERROR = 0.5  # Samples that differ more than this are not of the same work.
_STALL = 3  # Times the median.
_MOST_STALLS = 0.05  # Of the samples. What is more frequent is a part of the program.


class Samples(NamedTuple):
    nouns: str  # What they are.
    ns: Column  # In the order in which they ran.


class Spread(NamedTuple):
    nouns: str = ""
    length: int = 0
    median_ns: float = math.nan
    error: float = _UNSAMPLED_ERROR  # Two standard errors of the total, as a share of it.
    stalls_ns: float = 0  # What a few very long samples have added to the total.


def spread(trace: Trace, steady_ns: float) -> Spread:
    if (found := _samples(trace, steady_ns)) is None:
        return Spread()
    ns, median_ns = found.ns, float(np.median(found.ns))
    is_stall = ns > _STALL * median_ns
    usual = np.where(is_stall, median_ns, ns) if is_stall.sum() <= _most_stalls(len(ns)) else ns
    means = np.array([block.mean() for block in np.array_split(usual, _BLOCKS)])
    error = 2 * float(means.std(ddof=1) / means.mean()) / math.sqrt(_BLOCKS)
    if error > _LARGEST_ERROR:
        return Spread()
    return Spread(found.nouns, len(ns), median_ns, error, float(np.sum(ns - usual)))


def _most_stalls(count: int) -> float:
    return max(_MOST_STALLS * count, 1)


def _samples(trace: Trace, steady_ns: float) -> Samples | None:
    """Return the times of the steps, or else of the passes of a loop, or else of the calls."""
    # The events of a merged profile are those of all its processes.
    for find in [_steps] if trace.parts else [_steps, _passes, _runs]:
        if (found := find(trace, steady_ns)) is not None and len(found.ns) >= _FEWEST:
            return found
    return None


def _steps(trace: Trace, steady_ns: float) -> Samples | None:
    ns = step_times(trace).wall_ns[~(trace.steps.compile_ns > 0)] if len(trace.steps) else None
    if ns is None or np.nansum(ns) < _COVERED * steady_ns:
        return None
    return Samples("steps", ns[ns > 0])


def _passes(trace: Trace, steady_ns: float) -> Samples | None:
    """A pass runs from one call to the next at the same place. The outermost loop has fewest."""
    sites, slices = trace.sites, trace.slices
    if float(np.nansum(sites.wait_ns * (sites.kind == Kind.OP))) > 0.2 * steady_ns:
        return None  # The host ran ahead of the device, so its pace says nothing.
    kinds = sites.kind[slices.site]
    is_call = (slices.track == 0) & (kinds == Kind.OP)
    counts = np.bincount(slices.site[is_call], minlength=len(sites))
    compiles = np.sort(recorded_ns(trace, slices.start_ns[kinds == Kind.COMPILE]))
    repeated = np.flatnonzero(counts > _FEWEST)
    for site in repeated[np.argsort(counts[repeated], kind="stable")][:_MAX_SITES]:
        starts = np.sort(recorded_ns(trace, slices.start_ns[is_call & (slices.site == site)]))
        ns = np.diff(starts)[np.diff(compiles.searchsorted(starts)) == 0]
        if ns.sum() >= _COVERED * steady_ns:
            return Samples("passes", ns[ns > 0].astype(np.float64))
    return None


def _runs(trace: Trace, steady_ns: float) -> Samples | None:
    """Return how long the device took for each traced call of the function that it ran most."""
    sites, slices = trace.sites, trace.slices
    is_launched = (sites.kind == Kind.KERNEL) & (sites.launcher >= 0)
    if not is_launched.any():
        return None
    by_call = np.bincount(sites.launcher[is_launched], np.nan_to_num(sites.device_ns[is_launched]))
    if by_call.max() < _COVERED * steady_ns:
        return None
    is_own = is_launched & (sites.launcher == by_call.argmax())
    rows = np.flatnonzero(is_own[slices.site] & (slices.launch_ns >= 0))
    _, call = np.unique(slices.launch_ns[rows], return_inverse=True)
    ns = np.bincount(call, slices.duration_ns[rows])
    return Samples("calls", ns[ns > 0])
