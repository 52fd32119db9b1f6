"""Time by op and by kernel."""

import math
from dataclasses import dataclass, field

from nbprof._analysis.foreign import op_kinds, op_names
from nbprof._analysis.lines import site_frames
from nbprof._model import Kind, Location, Trace

GROUPINGS = ("name", "shape", "scope")


@dataclass
class Op:
    name: str
    group: str  # The shape or the scope.
    calls: int = 0
    host_ns: float = 0
    device_ns: float = 0
    min_ns: float = math.inf
    max_ns: float = -math.inf
    cost_ns: float = 0
    estimated: bool = False
    unseen: bool = False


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
    sites: list[int] = field(default_factory=list)


def ops(trace: Trace, by: str = "name") -> list[Op]:
    """Return the ops by cost. By scope, kernels count under their own scope, with no calls."""
    strings = trace.strings
    sites = {name: values.tolist() for name, values in trace.sites.columns().items()}
    groups: dict[tuple[str, int], Op] = {}
    names, kinds = op_names(trace), op_kinds(trace)
    for row, kind in enumerate(sites["kind"]):
        if (kind not in kinds and kind != Kind.KERNEL) or not sites["listed"][row]:
            continue
        call = (
            launcher if kind == Kind.KERNEL and (launcher := sites["launcher"][row]) >= 0 else row
        )
        group = {"name": 0, "shape": sites["shape"][call], "scope": sites["scope"][row]}[by]
        op = groups.setdefault((names[row], group), Op(names[row], strings[group]))
        op.cost_ns += sites["cost_ns"][row]
        op.estimated |= sites["scaled"][row]
        if math.isnan(sites["device_ns"][row]):
            op.unseen = True
        else:
            op.device_ns += sites["device_ns"][row]
        if kind in kinds:
            op.host_ns += sites["host_ns"][row]
            if sites["count"][row]:
                op.calls += sites["count"][row]
                op.min_ns = min(op.min_ns, sites["min_ns"][row])
                op.max_ns = max(op.max_ns, sites["max_ns"][row])
    for op in groups.values():
        op.estimated |= op.unseen and op.device_ns > 0
        if not trace.has_kernels or (op.unseen and not op.device_ns):
            op.device_ns = math.nan
        if not op.calls:
            op.min_ns = op.max_ns = math.nan
    found = [op for op in groups.values() if op.calls or op.device_ns > 0]
    return sorted(found, key=lambda op: -op.cost_ns)


def kernels(trace: Trace) -> list[Kernel]:
    """Return the kernels by device time."""
    sites, strings, frames = trace.sites, trace.strings, site_frames(trace).tolist()
    groups: dict[tuple[object, ...], Kernel] = {}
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
    return sorted(groups.values(), key=lambda kernel: -kernel.device_ns)
