"""Time by line."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from nbprof._analysis.kernel_lines import split_kernels
from nbprof._model import CAUSES, Kind, Location, Trace
from nbprof._model.table import Column

ESTIMATED_SHARE = 0.1  # A cost counts as estimated when more of it than this was inferred.


class Line(NamedTuple):
    frame: int
    location: Location
    calls: int
    cost_ns: float
    total_ns: float
    causes_ns: dict[str, float]  # Where the profiled thread was.
    kernel_cost_ns: float  # The part of the cost that was waited for, here or elsewhere.
    device_ns: float
    estimated: bool
    total_estimated: bool = False


def line_frames(trace: Trace) -> Column:
    """Return for each frame the first one on its line, since a lambda shares its parent's."""
    first: dict[tuple[int, int], int] = {}
    places = zip(trace.frames.file.tolist(), trace.frames.line.tolist(), strict=True)
    # The extra -1 at the end maps "no frame" to itself.
    return np.array([*(first.setdefault(place, row) for row, place in enumerate(places)), -1])


def site_frames(trace: Trace) -> Column:
    """Return the frame that each site is charged to, or -1."""
    return np.array([trace.line_of(stack) for stack in trace.sites.stack.tolist()], np.int64)


def total_by_line(trace: Trace) -> dict[int, float]:
    """Return each line's cost together with that of all it called or launched."""
    trace = split_kernels(trace).trace
    return _beneath_each_line(trace, trace.sites.cost_ns)


def _beneath_each_line(trace: Trace, ns_by_site: Column) -> dict[int, float]:
    same_line = line_frames(trace).tolist()
    by_stack: defaultdict[int, float] = defaultdict(float)
    for stack, ns in zip(trace.sites.stack.tolist(), ns_by_site.tolist(), strict=True):
        by_stack[stack] += ns
    totals: defaultdict[int, float] = defaultdict(float)
    for stack, cost_ns in by_stack.items():
        for frame in {same_line[frame] for frame in trace.user_path(stack)} or {-1}:
            totals[frame] += cost_ns
    return totals


def lines(trace: Trace) -> list[Line]:
    """Return every line that ran or called something, by cost, highest first."""
    trace = split_kernels(trace).trace
    sites, totals = trace.sites, total_by_line(trace)
    slot = line_frames(trace)[site_frames(trace)] + 1

    def summed(values: Column) -> list[float]:
        return list(np.bincount(slot, values, len(trace.frames) + 1).tolist())

    causes = {cause: summed(getattr(sites, f"{cause}_ns")) for cause in CAUSES}
    calls = summed(sites.count * (sites.kind == Kind.OP))
    cost, inferred = summed(sites.cost_ns), summed(sites.inferred_ns)
    device, unknown = summed(np.nan_to_num(sites.device_ns)), summed(np.isnan(sites.device_ns))
    in_kernels = summed(sites.cost_ns * (sites.kind == Kind.KERNEL))
    scaled = summed(np.nan_to_num(sites.device_ns) * (sites.scaled & (sites.kind == Kind.KERNEL)))
    inferred_totals = _beneath_each_line(trace, sites.inferred_ns)
    rows, lacks_lines = [], trace.origin and len(totals) == 1
    for frame, total_ns in totals.items():
        at = frame + 1
        if frame < 0 and (lacks_lines or not (total_ns or calls[at] or device[at])):
            continue
        known = trace.has_kernels and (device[at] or not unknown[at])
        own = {cause: math.nan if trace.origin else causes[cause][at] for cause in CAUSES}
        waited_ns = in_kernels[at] if trace.origin else cost[at] - sum(own.values()) + own["wait"]
        rows.append(
            Line(
                frame=frame,
                location=trace.location(frame),
                calls=round(calls[at]),
                cost_ns=cost[at],
                total_ns=total_ns,
                causes_ns=own,
                kernel_cost_ns=max(waited_ns, 0),
                device_ns=device[at] if known else math.nan,
                estimated=bool(
                    inferred[at] > ESTIMATED_SHARE * cost[at]
                    or scaled[at] > ESTIMATED_SHARE * device[at]
                    or (unknown[at] and device[at])
                ),
                total_estimated=inferred_totals[frame] > ESTIMATED_SHARE * total_ns,
            )
        )
    rows.sort(key=lambda line: (-line.cost_ns, -line.total_ns))
    # In a foreign trace, what has no line is mostly the time of the runtime's own threads.
    return sorted(rows, key=lambda line: line.frame < 0) if trace.origin else rows


def breakdown_ns(trace: Trace) -> dict[str, float]:
    if trace.origin:
        return dict.fromkeys(CAUSES, math.nan)
    return {cause: float(getattr(trace.sites, f"{cause}_ns").sum()) for cause in CAUSES}
