"""The amounts of each site, which the browser adds up for its tables and trees."""

import numpy as np

from nbprof._analysis.event_times import SURROUNDING, event_times, extremes_by_group, is_send
from nbprof._analysis.foreign import unsplit_ns
from nbprof._analysis.kernel_lines import Split
from nbprof._analysis.kernel_shares import holding_sites
from nbprof._model import CAUSES, Kind, Trace
from nbprof._model.table import Column


def amounts(trace: Trace, split: Split, folded: Trace, row_of: Column) -> dict[str, Column]:
    """Return columns for the sites of `folded`. `row_of` has the row there of each of `split`."""
    sites, times, size = folded.sites, event_times(trace), len(folded.sites)
    of_whole, is_kernel = row_of[: len(trace.sites)], sites.kind == Kind.KERNEL

    def summed(values: Column) -> Column:
        return np.bincount(of_whole, values, size)

    own = {cause: getattr(sites, f"{cause}_ns") for cause in CAUSES if cause != "wait"}
    total_ns = summed(times.total_ns)
    host_ns = np.where(sites.kind == Kind.PYTHON, sites.python_ns, total_ns * ~is_kernel)
    # The sending of a call's arguments takes its time from that call, so that none counts twice.
    sends = is_send(folded) & sites.listed
    calls = sites.launcher[sends]
    own["transfer"] = own["transfer"].copy()
    share = host_ns[sends] / np.maximum(np.bincount(calls, host_ns[sends], size)[calls], 1)
    moved_ns = own["transfer"][calls] * share
    own["transfer"][sends] += moved_ns
    np.subtract.at(own["transfer"], calls, moved_ns)
    np.subtract.at(host_ns, calls, host_ns[sends])

    whole = trace.sites
    is_scaled = (whole.scaled & (whole.kind == Kind.KERNEL))[split.whole]
    # Which line a kernel's time belongs to can be estimated where that time is not.
    is_shared = split.trace.sites.scaled & (split.trace.sites.kind == Kind.KERNEL) & ~is_scaled
    inferred_ns = whole.inferred_ns[split.whole] * split.share
    is_traced_line = split.trace.sites.compile_ns > 0
    inferred_ns = np.where(is_traced_line, split.trace.sites.inferred_ns, inferred_ns)
    inferred_ns = np.where(is_scaled, split.trace.sites.cost_ns, inferred_ns)
    rough_ns, shared_ns = (
        np.bincount(row_of, np.nan_to_num(split.trace.sites.device_ns) * chosen, size)
        for chosen in (is_scaled, is_shared)
    )
    is_alone = np.bincount(row_of, minlength=size)[row_of] == 1
    is_part = (split.share < 1) & is_alone & is_alone[split.whole]
    kernel, part = np.arange(size), np.ones(size)
    kernel[row_of[is_part]], part[row_of[is_part]] = (
        row_of[split.whole[is_part]],
        split.share[is_part],
    )

    whole_row = np.full(size, -1)
    whole_row[row_of[is_alone]] = split.whole[is_alone]

    shortest_ns, longest_ns = extremes_by_group(times, of_whole, size)
    lengths = {
        **own,
        "unsplit": (unsplit := unsplit_ns(folded)),
        "waited": sites.handed_ns - unsplit,
        "inferred": np.bincount(row_of, inferred_ns, size),
        "host": host_ns,
        "device": np.nan_to_num(sites.device_ns),
        "rough": rough_ns,
        "runs": total_ns * is_kernel,
        "roughRuns": summed(times.total_ns * times.estimated),
        "shortest": np.nan_to_num(shortest_ns, nan=-1),
        "longest": np.nan_to_num(longest_ns, nan=-1),
    }
    is_uncounted = whole.count < 0
    is_extrapolated = (whole.kind == Kind.KERNEL) & (times.events != times.seen)
    is_extrapolated &= not trace.is_inspection  # Its counts follow from the program.
    return {
        **{name: np.rint(ns).astype(np.int64) for name, ns in lengths.items()},
        "count": np.rint(summed(np.where(is_uncounted, times.seen, whole.count))).astype(np.int64),
        "uncounted": summed(is_uncounted) > 0,
        "extrapolated": summed(is_extrapolated) > 0,
        "events": summed(times.events),
        "bytes": sites.bytes,
        "unseen": np.isnan(sites.device_ns),
        "kernel": kernel,
        "whole": whole_row,
        "part": part,
        "shared": shared_ns / np.maximum(np.nan_to_num(sites.device_ns), 1),
        "holds": summed(holding_sites(trace)) > 0,
        "send": sends,
        # Their host time lies within that of other sites.
        "nested": (np.isin(sites.kind, SURROUNDING) & (not trace.origin))
        | ((summed(is_send(trace)) > 0) & ~sends),
    }
