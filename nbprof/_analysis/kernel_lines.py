"""Shares each kernel among the lines that wrote it, and tracing among those that spent it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nbprof._analysis.compile_time.lines import split_tracing
from nbprof._model import Trace
from nbprof._model.kernel_lines import KernelLines
from nbprof._model.sites import Sites
from nbprof._model.table import Column

_SHARED = ("cost_ns", "device_ns", "flops", "moved_bytes")


class Split(NamedTuple):
    """A trace in which a kernel, and the tracing of a function, has a site for each of its stacks.

    The old sites keep their rows, and their counts and slices. The added ones follow them.
    """

    trace: Trace
    whole: Column  # The old row of each site.
    share: Column  # Of that row's time.


def split_kernels(trace: Trace) -> Split:
    """Return what to use for any sum by line or by stack. Splitting it again changes nothing."""
    if len(trace.kernel_lines) or len(trace.tracing_times):
        return trace.derived(_split_with_tracing)
    return _whole(trace)


def _whole(trace: Trace) -> Split:
    return Split(trace, np.arange(len(trace.sites)), np.ones(len(trace.sites)))


def _split_with_tracing(trace: Trace) -> Split:
    split = _split(trace) if len(trace.kernel_lines) else _whole(trace)
    if not len(trace.tracing_times):
        return split
    traced, whole, share = split_tracing(split.trace)
    return Split(traced, split.whole[whole], split.share[whole] * share)


def has_inferred_line(trace: Trace) -> Column:
    """Tell for each site whether most of it is on lines that its program does not name."""
    table = trace.kernel_lines
    return np.bincount(table.site, np.where(table.inferred, table.share, 0), len(trace.sites)) > 0.5


def _split(trace: Trace) -> Split:
    sites, table = trace.sites, trace.kernel_lines
    usable = np.isfinite(table.share) & (table.share > 0)  # A file may hold anything.
    site, stack, weight, inferred = (
        values[usable] for values in (table.site, table.stack, table.share, table.inferred)
    )
    totals = np.bincount(site, weight, len(sites))
    weight, is_own = weight / totals[site], stack == sites.stack[site]
    own = np.where(totals > 0, np.bincount(site, weight * is_own, len(sites)), 1)
    whole = np.append(np.arange(len(sites)), site[~is_own])
    share = np.append(own, weight[~is_own])

    columns = {name: values[whole] for name, values in sites.columns().items()}
    columns["stack"] = np.append(sites.stack, stack[~is_own])
    for name, values in columns.items():
        if name in _SHARED or name == "inferred_ns":
            columns[name] = values * share
        elif name.endswith("_ns") or name in ("count", "bytes"):
            values[len(sites) :] = 0
    is_estimate = _is_estimate(trace, site, stack, inferred)[whole]
    columns["inferred_ns"] = np.where(is_estimate, columns["cost_ns"], columns["inferred_ns"])
    columns["scaled"] |= is_estimate
    split = replace(trace, sites=Sites.of(len(whole), **columns), kernel_lines=KernelLines.of(0))
    return Split(split, whole, share)


def _is_estimate(trace: Trace, site: Column, stack: Column, inferred: Column) -> Column:
    """Stacks that differ only inside a library leave no doubt about the user's line."""
    frames = np.array([trace.line_of(one) for one in stack.tolist()], np.int64)
    files, numbers = (np.append(x, [-1])[frames] for x in (trace.frames.file, trace.frames.line))
    lines = np.unique(np.stack([site, files, numbers]), axis=1)
    several = np.bincount(lines[0], minlength=len(trace.sites)) > 1
    return np.asarray(several | (np.bincount(site, inferred, len(trace.sites)) > 0))
