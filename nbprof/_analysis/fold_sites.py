"""Fewer sites with the same totals, for a report that has to stay small."""

from dataclasses import replace

import numpy as np

from nbprof._analysis.foreign import large_parents
from nbprof._analysis.instructions.ranking import weights
from nbprof._model import Kind, Trace
from nbprof._model.sites import Sites
from nbprof._model.table import Column

NAME = "(small ones)"


def fold_sites(trace: Trace, limit: int) -> tuple[Trace, Column]:
    """Sum up the smallest sites until `limit` are left, keeping their lines where that fits.

    Returns a trace without its timeline, and the new row of each old site.
    """
    sites = trace.sites
    if len(sites) <= limit:
        return trace, np.arange(len(sites))
    weight = np.max([sites.cost_ns, sites.host_ns, np.nan_to_num(sites.device_ns)], axis=0)
    if trace.is_inspection:
        weight = weights(trace)
    np.add.at(weight, sites.launcher[sites.launcher >= 0], weight[sites.launcher >= 0])
    rank = np.argsort(np.argsort(-weight, kind="stable"))
    spare = 2 * len(Kind)
    for kept, keeps_lines in [(limit // 2, True), (limit // 8, True), (limit - spare, False)]:
        small = rank >= kept
        stack = np.where(small & (not keeps_lines), -1, sites.stack)
        launcher = np.where((sites.launcher < 0) | small[sites.launcher], -1, sites.launcher)
        launcher[small & (not keeps_lines)] = -1
        parent = np.where(small & (not keeps_lines), -1, large_parents(sites.parent, small))
        apart = np.where(small, len(sites), np.arange(len(sites)))  # Parents stay before children.
        keys = np.stack([apart, sites.kind, sites.listed, stack, launcher, parent])
        _, firsts, row_of = np.unique(keys, axis=1, return_index=True, return_inverse=True)
        if len(firsts) <= limit:
            break

    def gathered(ufunc: np.ufunc, values: Column, start: Column) -> Column:
        ufunc.at(result := start.copy(), row_of, values)
        return result

    columns = {name: values[firsts] for name, values in sites.columns().items()}
    for name, values in sites.columns().items():
        if name.endswith("_ns") or name in ("count", "bytes", "scaled"):
            ufunc = {"min_ns": np.minimum, "max_ns": np.maximum}.get(name)
            start = columns[name] if ufunc else np.zeros_like(columns[name])
            columns[name] = gathered(ufunc or np.add, values, start)
    columns["count"][row_of[sites.count < 0]] = -1
    summed = np.bincount(row_of) > 1
    for name in ("scope", "shape", "program", "phase", "operation", "collective", "copied"):
        columns[name][summed] = 0
    columns["name"][summed & (columns["kind"] != Kind.PYTHON)] = len(trace.strings)
    columns["stack"] = stack[firsts]
    columns["launcher"] = np.where(launcher[firsts] < 0, -1, row_of[launcher[firsts]])
    columns["parent"] = np.where(parent[firsts] < 0, -1, row_of[parent[firsts]])
    stale = ("slices", "waits", "running", "kernel_lines")
    empty = {name: getattr(trace, name).of(0) for name in stale}
    folded = Sites.of(len(firsts), **columns)
    return replace(trace, sites=folded, strings=[*trace.strings, NAME], **empty), row_of
