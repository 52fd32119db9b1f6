"""The timeline: a lane for each thread and device, made of rows of bars."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from nbprof._analysis.event_times import SURROUNDING
from nbprof._analysis.kernel_shares import kernel_shares, may_hold
from nbprof._analysis.nesting import own_ns, rows_of
from nbprof._analysis.step_times import step_times, stretches
from nbprof._model import Kind, Trace
from nbprof._model.intervals import exclusive_ns, overlap_ns
from nbprof._model.table import Column, ColumnEnum, Table, column, only_value

_BLOCK_EVENTS, _MAX_BLOCKS, _MAX_DEPTH = 65_536, 32, 8
_SHORTEST_PAUSE_NS = 1_000_000  # nbprof cuts its own work out too, in many shorter ones.


class Role(ColumnEnum):
    """What a bar stands for."""

    EVENT = 0
    WAIT = 1
    RUNNING = 2  # Work that was seen unfinished.
    STEP = 3
    PAUSE = 4
    ROUGH_STEP = 5  # When its work was done is estimated or unknown.


STEP_ROLES = (Role.STEP, Role.ROUGH_STEP)


@dataclass(frozen=True, eq=False)
class Bars(Table):
    """Sorted by row and then by start. In one row, bars overlap only if they are merged.

    Merged bars come in blocks. Those of a block share its start and end, and each stands for
    all the block's events of one site.
    """

    row: Column = column(np.int32)
    site: Column = column(np.int32, missing=-1)
    role: Column = column(np.int8)
    start_ns: Column = column(np.int64)
    end_ns: Column = column(np.int64)
    own_ns: Column = column(np.int64)  # Without the time that other bars of its band count.
    overlap_ns: Column = column(np.int64)  # The part of a kernel's `own_ns` that other bands count.
    count: Column = column(np.int32, missing=1)
    merged: Column = column(np.bool_)
    value: Column = column(np.int64, missing=-1)  # Bytes moved, or the number of a step.
    launch_ns: Column = column(np.int64, missing=-1)

    def take(self, chosen: Column) -> Self:
        """A column that holds one value throughout goes on taking no memory."""
        columns = {
            name: values[chosen] if (only := only_value(values)) is None else only
            for name, values in self.columns().items()
        }
        return self.of(len(chosen), **columns)


class Band(NamedTuple):
    """Rows that belong together. A thread's lane has one for its spans and one for its events."""

    lane: str
    kind: str  # steps, spans, events, running or kernels
    track: int
    bars: Bars
    part: int = -1  # Of a merged trace. The track is then one of that part's.

    @property
    def rows(self) -> int:
        return int(self.bars.row.max(initial=0)) + 1


Merge = Callable[[Bars], Bars]


def bands(trace: Trace, merge: Merge | None = None) -> list[Band]:
    """Return the bands from top to bottom: steps, threads, and then devices.

    A thread with very many events is laid out block by block, each of which `merge` makes smaller.
    """
    if trace.parts:
        return [band for at in range(len(trace.parts)) for band in _of_part(trace, at)]
    devices = np.flatnonzero(trace.tracks.device).tolist()
    devices.sort(key=lambda track: (len(name := _name(trace, track)), name))  # cpu:9, cpu:10
    threads = np.flatnonzero(trace.tracks.device == 0).tolist()
    # Another tool's trace may hold a hundred threads of a runtime, which would hide the devices.
    above = 1 if trace.origin else len(threads)
    found = [
        _steps(trace),
        *(band for track in threads[:above] for band in _thread(trace, track, merge)),
    ]
    found += [_running(trace), *(_device(trace, track) for track in devices)]
    found += [band for track in threads[above:] for band in _thread(trace, track, merge)]
    found = [band for band in found if len(band.bars) or (band.kind, band.track) == ("events", 0)]
    launches = not trace.origin and (trace.sites.kind == Kind.OP).any()
    if launches and all(band.kind != "kernels" for band in found):
        found.append(Band("device", "kernels", -1, Bars.of(0)))
    return found


def extent_ns(trace: Trace, shown: list[Band]) -> int:
    """Return where the timeline ends, which is after the wall time if there were pauses."""
    ends = [int(band.bars.end_ns.max(initial=0)) for band in shown]
    ends += [part.offset_ns + extent_ns(part.trace, []) for part in trace.parts]
    paused_ns = int((trace.pauses.end_ns - trace.pauses.start_ns).sum())
    return max(trace.wall_ns + paused_ns, int(trace.counters.time_ns.max(initial=1)), *ends)


def unknown_stretches(trace: Trace, end_ns: int, limit: int) -> Column:
    """Return rows of begin and end in which an empty device lane does not mean an idle device.

    Past `limit` stretches, the shortest windows of the tracer count as unknown too.
    """
    sites, windows = trace.sites, trace.windows
    if not trace.has_kernels or not sites.listed[sites.kind == Kind.KERNEL].all():
        return np.array([[0, end_ns]])
    kept = np.argsort(windows.start_ns - windows.end_ns, kind="stable")[: limit - 1]
    kept = kept[np.argsort(windows.start_ns[kept])]
    gaps = np.stack([np.append(0, windows.end_ns[kept]), np.append(windows.start_ns[kept], end_ns)])
    gaps = np.clip(gaps.T, 0, end_ns)
    return np.asarray(gaps[gaps[:, 0] < gaps[:, 1]])


def unknown_in_part(trace: Trace, at: int, end_ns: int, limit: int) -> Column:
    """Like `unknown_stretches`, for the part of a band."""
    if at < 0:
        return unknown_stretches(trace, end_ns, limit)
    part = trace.parts[at]
    gaps = unknown_stretches(part.trace, end_ns - part.offset_ns, limit) + part.offset_ns
    return np.vstack([[0, part.offset_ns], gaps]) if part.offset_ns else gaps


def _of_part(trace: Trace, at: int) -> Iterator[Band]:
    part = trace.parts[at]
    for band in bands(part.trace):
        bars = band.bars
        moved = {name: getattr(bars, name) + part.offset_ns for name in ("start_ns", "end_ns")}
        if (launched := bars.launch_ns >= 0).any():
            moved["launch_ns"] = bars.launch_ns + part.offset_ns * launched
        yield band._replace(bars=replace(bars, site=part.sites[bars.site], **moved), part=at)


def _name(trace: Trace, track: int) -> str:
    tracks = trace.tracks
    name, process = (trace.strings[names[track]] for names in (tracks.name, tracks.process_name))
    return f"{name} ({process})" if process not in ("", name) and np.ptp(tracks.process) else name


def _stacked(bars: Bars) -> Bars:
    order = np.lexsort((-bars.end_ns, bars.start_ns))
    rows = rows_of(bars.start_ns[order], bars.end_ns[order])
    by_row = np.argsort(rows, kind="stable")
    return replace(bars.take(order[by_row]), row=rows[by_row])


def _whole(bars: Bars) -> Bars:
    return replace(bars, own_ns=bars.end_ns - bars.start_ns)


def _slices(trace: Trace, chosen: Column) -> Bars:
    slices = trace.slices
    starts = slices.start_ns[chosen]
    sizes, launches = slices.bytes[chosen], slices.launch_ns[chosen]
    return Bars.of(
        len(starts),
        site=slices.site[chosen],
        start_ns=starts,
        end_ns=starts + np.maximum(slices.duration_ns[chosen], 0),
        value=sizes if sizes.max(initial=-1) >= 0 else -1,
        launch_ns=launches if launches.max(initial=-1) >= 0 else -1,
    )


def _steps(trace: Trace) -> Band:
    starts, ends = stretches(trace)
    times = step_times(trace)
    role = np.where(times.estimated | np.isnan(times.wall_ns), Role.ROUGH_STEP, Role.STEP)
    bars = Bars.of(len(role), role=role, start_ns=starts, end_ns=ends, value=trace.steps.number)
    return Band("steps", "steps", -1, _whole(_stacked(bars)))


def _thread(trace: Trace, track: int, merge: Merge | None) -> Iterator[Band]:
    slices, name = trace.slices, _name(trace, track)
    here = slices.track == track
    # In a foreign trace with no ops, the spans are the events.
    is_apart = not trace.origin or (trace.sites.kind == Kind.OP).any()
    surrounds = np.isin(trace.sites.kind, SURROUNDING if is_apart else ())[slices.site]
    yield Band(name, "spans", track, _whole(_stacked(_slices(trace, here & surrounds))))

    here &= ~surrounds
    del surrounds
    if merge is None or np.count_nonzero(here) < 2 * _BLOCK_EVENTS:
        yield Band(name, "events", track, _events(trace, track, here, -math.inf, math.inf))
        return
    blocks = itertools.pairwise([-math.inf, *_quiet_times(trace, here), math.inf])
    bars = Bars.concatenate([merge(_events(trace, track, here, *block)) for block in blocks])
    yield Band(name, "events", track, bars.take(np.argsort(bars.row, kind="stable")))


def _quiet_times(trace: Trace, chosen: Column) -> list[int]:
    """Return times that part the chosen slices about evenly, and that none of them crosses."""
    starts, durations = trace.slices.start_ns, trace.slices.duration_ns
    count = min(int(np.count_nonzero(chosen)) // _BLOCK_EVENTS, _MAX_BLOCKS)
    some = np.sort(starts[::101][chosen[::101]])
    times = set()
    for time_ns in some[:: max(len(some) // count, 1)][1:].tolist():
        for _ in range(_MAX_DEPTH):
            crossing = np.flatnonzero(chosen & (starts < time_ns) & (durations > time_ns - starts))
            if not len(crossing):
                times.add(time_ns)
                break
            time_ns = int((starts[crossing] + durations[crossing]).max())
    return sorted(times)


def _events(trace: Trace, track: int, chosen: Column, begin_ns: float, end_ns: float) -> Bars:
    """Return the chosen slices, the waits and the pauses of a thread that start between times."""

    def between(starts: Column) -> Column:
        return np.asarray((starts >= begin_ns) & (starts < end_ns))

    waits, pauses = trace.waits, trace.pauses
    parts = [_slices(trace, chosen & between(trace.slices.start_ns))]
    if len(own := np.flatnonzero((waits.track == track) & between(waits.start_ns))):
        times = {"start_ns": waits.start_ns[own], "end_ns": waits.end_ns[own]}
        parts.append(Bars.of(len(own), role=Role.WAIT, site=waits.site[own], **times))
    is_long = pauses.end_ns - pauses.start_ns >= _SHORTEST_PAUSE_NS
    if track == 0 and len(own := np.flatnonzero(is_long & between(pauses.start_ns))):
        times = {"start_ns": pauses.start_ns[own], "end_ns": pauses.end_ns[own]}
        parts.append(Bars.of(len(own), role=Role.PAUSE, **times))
    bars = _stacked(Bars.concatenate(parts))
    del parts
    if trace.tracks.aside[track]:
        return bars
    return replace(bars, own_ns=own_ns(bars.row, bars.start_ns, bars.end_ns))


def _running(trace: Trace) -> Band:
    seen = trace.running.columns()
    is_seen = seen.pop("seen")
    bars = Bars.of(len(is_seen), role=Role.RUNNING, **seen).take(np.flatnonzero(is_seen))
    # Where the kernels themselves are shown, this says nothing new.
    unknown = unknown_stretches(trace, int(bars.end_ns.max(initial=0)), len(trace.windows) + 1)
    bars = bars.take(np.flatnonzero(overlap_ns(unknown, bars.start_ns, bars.end_ns)))
    return Band("in flight", "running", -1, _whole(_stacked(bars)))


def _device(trace: Trace, track: int) -> Band:
    here = trace.slices.track == track
    bars = _slices(trace, here)
    if len(bars) and not trace.tracks.aside[track]:
        kinds = trace.sites.kind[bars.site]
        is_work = np.isin(kinds, (Kind.KERNEL, Kind.TRANSFER))
        own = exclusive_ns(bars.start_ns, bars.end_ns, may_hold(trace)[bars.site] | ~is_work)
        once, shares = (own := own * is_work).copy(), kernel_shares(trace)
        once[kinds == Kind.KERNEL] = shares.ns[here[shares.slices]]
        own, once = np.rint([own, once]).astype(np.int64)
        bars = replace(bars, own_ns=own, overlap_ns=own - once)
    return Band(_name(trace, track), "kernels", track, _stacked(bars))
