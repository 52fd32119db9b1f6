"""What the report says about another tool's trace, in place of the time split and the ops."""

import numpy as np

from nbprof._analysis.foreign import Named, by_name
from nbprof._analysis.instructions.naming import descriptions
from nbprof._model import Kind, Trace
from nbprof._units import counted, duration
from nbprof._views.device_tables import ranking
from nbprof._views.panels.panel import Panel, Row

MAX_ROWS = 10
_TOTAL = {"total": "The sum of their lengths", "count": ""}
_OF_KERNELS = {"own": "Kernels that run together share that time", **_TOTAL, "kernel": ""}
_OF_EVENTS = {"own": "Less the time of the events inside", **_TOTAL, "kind": "", "event": ""}


def counts(trace: Trace) -> list[str]:
    sites, tracks = trace.sites, trace.tracks
    used = np.bincount(trace.slices.track, minlength=len(tracks)).astype(bool) & ~tracks.aside
    on_device = used & (tracks.device != 0)
    devices = zip(
        tracks.process[on_device].tolist(), tracks.device[on_device].tolist(), strict=True
    )
    amounts = {
        "op": int(sites.count[sites.kind == Kind.OP].sum()),
        "kernel": int(sites.count[sites.kind == Kind.KERNEL].sum()),
        "thread": int((used & ~on_device).sum()),
        "device": len(set(devices)),
        "counter": len(np.unique(trace.counters.name)),
        "step": len(trace.steps),
    }
    others = [counted(count, noun) for noun, count in amounts.items() if count]
    return [counted(int(sites.count.sum()), "event"), *others]


def rankings(trace: Trace) -> list[Panel]:
    sites, found = trace.sites, []
    is_kernel = sites.kind == Kind.KERNEL
    if kernels := by_name(trace, is_kernel):
        rows = [
            Row(_figures(kernel), _described(trace, kernel.name), None)
            for kernel in kernels[:MAX_ROWS]
        ]
        found.append(ranking("Kernels", _OF_KERNELS, rows, len(kernels), "other name"))
    # What only restates other time is listed only where there is nothing else.
    costs = np.isin(sites.name, sites.name[sites.cost_ns > 0])
    if events := by_name(trace, ~is_kernel & (costs if costs.any() else True)):
        rows = [
            Row([*_figures(each), each.kind.name.lower()], each.name, None)
            for each in events[:MAX_ROWS]
        ]
        found.append(ranking("Events", _OF_EVENTS, rows, len(events), "other name"))
    return found


def _described(trace: Trace, name: str) -> str:
    """Put what a kernel does before its name, unless several programs mean different things."""
    sites = trace.sites
    is_named = (sites.name == trace.strings.index(name)) & (sites.kind == Kind.KERNEL)
    does, *others = set(descriptions(trace, np.flatnonzero(is_named).tolist()))
    return name if others or does in ("", name) else f"{does} · {name}"


def _figures(named: Named) -> list[str]:
    own = duration(named.own_ns) if named.own_ns else ""
    return [own, duration(named.total_ns), f"{named.count_of:,}"]
