"""The lengths of each site's single events: their sum, the shortest and the longest.

A site's own columns do not tell these. A sync or a compile is logged in parts, the wait at the end
of a profile is on the call that launched the work, and kernels that overlap share their time.
"""

from typing import NamedTuple

import numpy as np

from nbprof._analysis.kernel_shares import kernel_shares
from nbprof._analysis.nesting import own_ns, rows_of
from nbprof._analysis.pauses import recorded_ns
from nbprof._model import Kind, Trace
from nbprof._model.intervals import covering
from nbprof._model.table import Column

# These surround other events or stand for an instant, so their time is not their own.
SURROUNDING = (Kind.SPAN, Kind.MARK, Kind.CALLBACK)
_NOTICEABLE = 0.01  # Of a site's time.
_CORRECTED = 0.1  # A kernel's length is estimated if it is further than this from what was traced.


class EventTimes(NamedTuple):
    """A row for each site. What is unknown is NaN."""

    events: Column  # How many `total_ns` is of. For a kernel with no count, those that were seen.
    seen: Column  # How many are among the slices.
    total_ns: Column  # On the host, less the events inside. Runs of a kernel count in full.
    min_ns: Column
    max_ns: Column
    estimated: Column  # A kernel's length is not the one that was traced.


def event_times(trace: Trace) -> EventTimes:
    return trace.derived(_of_parts if trace.parts else _event_times)


def is_send(trace: Trace) -> Column:
    """Tell which sites are the sending of a call's arguments, whose time that call has too."""
    sites = trace.sites
    return np.asarray((sites.kind == Kind.TRANSFER) & (sites.launcher >= 0) & (not trace.origin))


def _event_times(trace: Trace) -> EventTimes:
    sites, slices = trace.sites, trace.slices
    is_kernel, seen = sites.kind == Kind.KERNEL, np.bincount(slices.site, minlength=len(sites))
    events = np.where(sites.count < 0, seen, sites.count).astype(np.float64)
    traced_ns = np.bincount(slices.site, slices.duration_ns, len(sites))
    host_ns = sites.host_ns - _waits_outside_events(trace)
    least_ns, most_ns = _extremes(trace, host_ns, traced_ns, seen)
    length_ns, estimated = _kernel_lengths(trace, traced_ns, seen)
    return EventTimes(
        events=events,
        seen=seen.astype(np.float64),
        total_ns=np.where(is_kernel, length_ns * events, host_ns),
        min_ns=np.where(is_kernel, np.nan, least_ns),
        max_ns=np.where(is_kernel, np.nan, most_ns),
        estimated=estimated & is_kernel,
    )


def _waits_outside_events(trace: Trace) -> Column:
    """Return for each site how long nbprof waited for its work, as at the end of the profile."""
    sites, slices, waits = trace.sites, trace.slices, trace.waits
    launches = np.isin(sites.kind, (Kind.OP, Kind.TRANSFER)) & sites.listed
    has_waits = launches & (np.bincount(waits.site, minlength=len(sites)) > 0)
    rows = np.flatnonzero(has_waits[slices.site]) if has_waits.any() else np.zeros(0, int)
    # A wait inside an event lasts until its end.
    # These are nearly in order, so sorting them is far quicker than `np.isin`.
    ends_ns = np.sort(slices.start_ns[rows] + slices.duration_ns[rows], kind="stable")
    is_inside = ends_ns.searchsorted(waits.end_ns, "right") > ends_ns.searchsorted(waits.end_ns)
    outside_ns = (waits.end_ns - waits.start_ns) * (has_waits[waits.site] & ~is_inside)
    return np.asarray(np.minimum(np.bincount(waits.site, outside_ns, len(sites)), sites.host_ns))


def _extremes(
    trace: Trace, host_ns: Column, traced_ns: Column, seen: Column
) -> tuple[Column, Column]:
    sites, slices = trace.sites, trace.slices
    is_whole = (seen == sites.count) & (seen > 0) & (sites.kind != Kind.KERNEL)
    lengths_ns = slices.duration_ns
    if (holds_more := is_whole & (traced_ns > (1 + _NOTICEABLE) * host_ns)).any():
        lengths_ns = _less_what_is_inside(trace, holds_more)
        traced_ns = np.bincount(slices.site, lengths_ns, len(sites))
    least, most = np.full(len(sites), np.iinfo(np.int64).max), np.zeros(len(sites), np.int64)
    np.minimum.at(least, slices.site, lengths_ns)
    np.maximum.at(most, slices.site, lengths_ns)
    # What belongs to no single event, such as the gaps around a compile, is shared by all.
    scale = np.minimum(host_ns / np.maximum(traced_ns, 1), 1)
    more_ns = np.maximum(host_ns - traced_ns, 0) / np.maximum(seen, 1)

    # Where events were dropped, the site has the extremes of those that are logged in one piece.
    mean_ns = host_ns / np.maximum(sites.count, 1)
    is_logged = ~np.isin(sites.kind, (Kind.SYNC, Kind.COMPILE)) & ~is_send(trace)
    is_logged &= (sites.count > 0) & (sites.min_ns <= mean_ns) & (mean_ns <= sites.max_ns)
    shortest_ns, longest_ns = (
        np.select(
            [sites.count == 1, is_whole, is_logged], [mean_ns, ns * scale + more_ns, logged], np.nan
        )
        for ns, logged in ((least, sites.min_ns), (most, sites.max_ns))
    )
    return shortest_ns, longest_ns


def _less_what_is_inside(trace: Trace, chosen: Column) -> Column:
    """Return the slices' lengths, for the `chosen` sites without pauses and the events inside."""
    sites, slices = trace.sites, trace.slices
    lengths_ns, outer = slices.duration_ns.copy(), np.flatnonzero(chosen[slices.site])
    takes_time = (~np.isin(sites.kind, SURROUNDING) & ~is_send(trace))[slices.site]
    for track in np.unique(slices.track[outer]).tolist():
        own = outer[slices.track[outer] == track]
        rows = np.flatnonzero(takes_time & (slices.track == track))
        starts = slices.start_ns[own]
        rows = rows[covering(starts, starts + lengths_ns[own], slices.start_ns[rows]) >= 0]
        starts, ends = slices.start_ns[rows], slices.start_ns[rows] + lengths_ns[rows]
        if track == 0:
            starts, ends = recorded_ns(trace, starts), recorded_ns(trace, ends)
        order = np.lexsort((-ends, starts))
        depths = rows_of(starts[order], ends[order])
        order = order[by_depth := np.argsort(depths, kind="stable")]
        rows, own_lengths = rows[order], own_ns(depths[by_depth], starts[order], ends[order])
        lengths_ns[rows] = np.where(
            chosen[slices.site[rows]], own_lengths.clip(0), lengths_ns[rows]
        )
    return lengths_ns


def _kernel_lengths(trace: Trace, traced_ns: Column, seen: Column) -> tuple[Column, Column]:
    """Return the mean length of each kernel's runs, and whether that is estimated."""
    sites = trace.sites
    traced_ns = traced_ns / np.maximum(seen, 1)
    if not (sites.scaled & (sites.kind == Kind.KERNEL)).any():
        return traced_ns, sites.scaled
    # Its device time has the tracer's cost taken out, but is shared with what ran beside it.
    shares = kernel_shares(trace)
    site = trace.slices.site[shares.slices]
    shared_ns = np.bincount(site, shares.ns, len(sites)) / np.maximum(seen, 1)
    each_ns = np.nan_to_num(sites.device_ns) / np.maximum(sites.count, 1)
    factor = np.where(shared_ns > 0, each_ns / np.maximum(shared_ns, 1e-9), 1)
    is_plain = (np.bincount(site, shares.holds, len(sites)) == 0) & (sites.collective == 0)
    is_corrected = sites.scaled & is_plain & (sites.count > 0) & (abs(factor - 1) > _CORRECTED)
    length_ns = np.select([seen == 0, is_corrected], [each_ns, traced_ns * factor], traced_ns)
    return length_ns, is_corrected | (seen == 0)


def _of_parts(trace: Trace) -> EventTimes:
    """Sums are those of the mean process, and extremes those of all."""
    parts, size = [part for part in trace.parts if part.is_counted], len(trace.sites)
    row = np.concatenate([part.sites[:-1] for part in parts])
    every = EventTimes(
        *map(np.concatenate, zip(*(event_times(p.trace) for p in parts), strict=True))
    )
    events, seen, total_ns = (
        np.bincount(row, values, size) / len(parts)
        for values in (every.events, every.seen, every.total_ns)
    )
    least_ns, most_ns = extremes_by_group(every, row, size)
    estimated = np.bincount(row, every.estimated, size) > 0
    return EventTimes(events, seen, total_ns, least_ns, most_ns, estimated)


def extremes_by_group(times: EventTimes, group: Column, size: int) -> tuple[Column, Column]:
    """Return the shortest and the longest event of each group of sites. -1 is in no group.

    A site with no events, such as a call that hands over to another, adds its time to the others'.
    """
    has_events, group = times.events > 0, group + 1
    least, most = np.full(size + 1, np.inf), np.full(size + 1, -np.inf)
    with np.errstate(invalid="ignore"):  # What is unknown for one site is so for its group.
        np.minimum.at(least, group[has_events], times.min_ns[has_events])
        np.maximum.at(most, group[has_events], times.max_ns[has_events])
    events = np.bincount(group, times.events, size + 1)
    more_ns = np.bincount(group, times.total_ns * ~has_events, size + 1)
    more_ns = more_ns / np.where(events > 0, events, np.nan)
    return (least + more_ns)[1:], (most + more_ns)[1:]
