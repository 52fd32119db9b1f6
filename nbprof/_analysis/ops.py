"""Time by op and by kernel."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nbprof._analysis.event_times import event_times, extremes_by_group
from nbprof._analysis.foreign import op_kinds, op_names
from nbprof._analysis.kernel_lines import has_inferred_line
from nbprof._analysis.lines import ESTIMATED_SHARE, site_frames
from nbprof._model import Kind, Location, Trace
from nbprof._model.table import Column, in_rows

GROUPINGS = ("name", "shape", "scope")


class Op(NamedTuple):
    """What is unknown is NaN."""

    name: str
    group: str  # The shape or the scope.
    calls: int
    host_ns: float  # Inside the calls, as are the next three.
    min_ns: float
    mean_ns: float
    max_ns: float
    device_ns: float
    cost_ns: float
    inferred_ns: float  # The part of the cost that was not timed directly.
    estimated: bool  # Its device time.


@dataclass
class Kernel:
    name: str
    program: str
    scope: str
    phase: str
    location: Location
    calls: float = 0  # NaN when unknown.
    device_ns: float = 0
    flops: float = 0  # Of all the calls, as are the bytes. NaN when unknown.
    bytes: float = 0
    estimated: bool = False
    line_inferred: bool = False
    sites: list[int] = field(default_factory=list)


def ops(trace: Trace, by: str = "name") -> list[Op]:
    """Return the ops by cost. By scope, kernels count under their own scope, with no calls."""
    sites, times = trace.sites, event_times(trace)
    is_call, is_kernel = np.isin(sites.kind, op_kinds(trace)), sites.kind == Kind.KERNEL
    call = np.where(is_kernel & (sites.launcher >= 0), sites.launcher, np.arange(len(sites)))
    labels = {"name": 0 * call, "shape": sites.shape[call], "scope": sites.scope}[by].tolist()
    keys: dict[tuple[str, int], int] = {}
    group, names = np.full(len(sites), -1), op_names(trace)
    for row in np.flatnonzero((is_call | is_kernel) & sites.listed).tolist():
        group[row] = keys.setdefault((names[row], labels[row]), len(keys))

    def summed(values: Column) -> Column:
        return np.bincount(group + 1, values, len(keys) + 1)[1:]

    calls, events, host_ns = (
        summed(x * is_call) for x in (sites.count, times.events, times.total_ns)
    )
    mean_ns = host_ns / np.where(events > 0, events, np.nan)
    least_ns, most_ns = extremes_by_group(times, np.where(is_call, group, -1), len(keys))
    known_ns = np.nan_to_num(sites.device_ns)
    device_ns, is_unseen = summed(known_ns), summed(np.isnan(sites.device_ns)) > 0
    estimated = summed(known_ns * sites.scaled) > ESTIMATED_SHARE * device_ns
    estimated |= is_unseen & (device_ns > 0)
    device_ns = np.where(
        (is_unseen & (device_ns == 0)) | (not trace.has_kernels), np.nan, device_ns
    )
    columns = (
        *(calls.astype(np.int64), host_ns),
        # Rounding must not put the mean outside them.
        *(np.minimum(least_ns, mean_ns), mean_ns, np.maximum(most_ns, mean_ns)),
        *(device_ns, summed(sites.cost_ns), summed(sites.inferred_ns), estimated),
    )
    rows = zip(keys, in_rows(*columns), strict=True)
    found = (Op(name, trace.strings[label], *figures) for (name, label), figures in rows)
    return sorted((op for op in found if op.calls or op.device_ns > 0), key=lambda op: -op.cost_ns)


def kernels(trace: Trace) -> list[Kernel]:
    """Return the kernels by device time."""
    sites, strings, frames = trace.sites, trace.strings, site_frames(trace).tolist()
    groups: dict[tuple[object, ...], Kernel] = {}
    is_inferred = has_inferred_line(trace)
    for row in ((sites.kind == Kind.KERNEL) & sites.listed).nonzero()[0].tolist():
        columns = sites.name, sites.program, sites.scope, sites.phase
        name, program, scope, phase = (strings[column[row]] for column in columns)
        key = name, program, scope, phase, frames[row]
        if key not in groups:
            groups[key] = Kernel(name, program, scope, phase, trace.location(frames[row]))
        kernel = groups[key]
        kernel.sites.append(row)
        kernel.calls += int(sites.count[row]) if sites.count[row] >= 0 else math.nan
        kernel.device_ns += float(sites.device_ns[row])
        kernel.flops += float(sites.flops[row])
        kernel.bytes += float(sites.moved_bytes[row])
        kernel.estimated |= bool(sites.scaled[row])
        kernel.line_inferred |= bool(is_inferred[row])
    return sorted(groups.values(), key=lambda kernel: -kernel.device_ns)
