"""How the time of a loop is divided among its ops, their lines and its inner loops."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from nbprof._analysis.kernel_lines import split_kernels
from nbprof._analysis.loops.runs import LoopRun
from nbprof._model import Trace
from nbprof._program.graph import Instruction

Path = tuple[int, ...]


class Part(NamedTuple):
    """An op of a loop's body, or a loop inside it."""

    what: Instruction | LoopRun
    share: float  # Of the loop's time.
    is_estimated: bool
    is_bound: bool = False  # The data decide whether it has much more.


def is_measured(run: LoopRun) -> bool:
    """Tell whether the tracer has seen the ops of a loop one by one."""
    if run.loop.kernel is not None or not run.seen_ns > 0:
        return False
    return any(map(run.calls.sites, run.loop.work)) or any(x.seen_ns > 0 for x in run.inner)


def parts_of(run: LoopRun) -> list[Part]:
    """Return the parts of a loop, the largest first. Its `while` has the time between kernels."""
    if is_measured(run):
        table, parts = run.calls.trace.sites, []
        for op in run.loop.own_kernels():
            if sites := run.calls.sites(op):
                share = float(table.device_ns[sites].sum()) / run.seen_ns
                parts.append(Part(op, share, bool(table.scaled[sites].any())))
        for inner in run.inner:
            is_unseen = math.isnan(inner.device_ns)
            share = 0 if is_unseen else inner.device_ns / run.seen_ns
            parts.append(Part(inner, share, inner.is_scaled, is_unseen))
    else:
        runs = {inner.loop: inner for inner in run.inner}
        parts = [
            Part(what if isinstance(what, Instruction) else runs[what], least, True, is_bound)
            for what, (least, is_bound) in run.work.shares(run.loop).items()
        ]
    return sorted(parts, key=lambda part: -part.share)


def paths_of(run: LoopRun, op: Instruction) -> dict[Path, float]:
    """Return the call paths that wrote an op of a loop, each with its share of the op."""
    calls, weights = run.calls, defaultdict[Path, float](float)
    if is_measured(run):
        split, pieces = split_kernels(calls.trace), calls.trace.derived(_pieces)
        for site in calls.sites(op):
            for row in (site, *pieces.get(site, ())):
                path = calls.trace.path(int(split.trace.sites.stack[row]))
                weights[path] += float(split.trace.sites.device_ns[row])
    else:
        for source, share in calls.program.module.sources.shares(op).items():
            weights[calls.program.path(source.stack, calls.site)] += share
    if not (total := sum(weights.values())) > 0:
        return {calls.program.path(run.stack, calls.site): 1}
    return {path: weight / total for path, weight in weights.items() if weight > 0}


def _pieces(trace: Trace) -> dict[int, list[int]]:
    """Return the rows that `split_kernels` adds for each site."""
    whole, pieces = split_kernels(trace).whole, defaultdict(list)
    for row in np.arange(len(trace.sites), len(whole)).tolist():
        pieces[int(whole[row])].append(row)
    return pieces
