"""Moves tracing time from the line that called a function to the lines that spent it."""

from dataclasses import replace

import numpy as np

from nbprof._model import Trace
from nbprof._model.compiles import TracingTimes
from nbprof._model.sites import Sites
from nbprof._model.table import Column

_MOST = 0.999  # A site keeps some of its time, by which it is known to be a compile's.


def split_tracing(trace: Trace) -> tuple[Trace, Column, Column]:
    """Return a trace with a site for each stack that was traced, after the old sites.

    The columns have the old row of each site, and its share of that row's compile time.
    """
    sites, table = trace.sites, trace.tracing_times
    # Only the profiled thread's time is part of the wall time. A file may hold anything.
    used = (trace.builds.thread[table.build] == 0) & np.isfinite(table.ns) & (table.ns > 0)
    used &= sites.compile_ns[table.site] > 0
    (site, stack), row = np.unique(
        np.stack([table.site[used], table.stack[used]]), axis=1, return_inverse=True
    )
    ns = np.bincount(row, table.ns[used], len(site))
    inferred = np.bincount(row, np.nan_to_num(table.inferred_ns[used]), len(site)) / ns
    ns = ns * np.minimum(_MOST * sites.compile_ns[site] / np.bincount(site, ns)[site], 1)
    moved_ns = np.bincount(site, ns, len(sites))

    whole = np.append(np.arange(len(sites)), site)
    columns = {name: values[whole] for name, values in sites.columns().items()}
    for name, values in columns.items():
        if name.endswith("_ns") or name in ("count", "bytes"):
            values[len(sites) :] = 0
    columns["stack"][len(sites) :] = stack
    columns["inferred_ns"][len(sites) :] = ns * inferred.clip(0, 1)
    for name in ("compile_ns", "cost_ns"):
        columns[name] += np.append(-moved_ns, ns)
    is_split = moved_ns[whole] > 0
    share = np.where(is_split, columns["compile_ns"] / np.maximum(sites.compile_ns[whole], 1), 1)
    split = replace(trace, sites=Sites.of(len(whole), **columns), tracing_times=TracingTimes.of(0))
    return split, whole, share
