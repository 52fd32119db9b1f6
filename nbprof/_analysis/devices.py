"""What each device did: compute, copy, communicate or nothing."""

import math
from typing import NamedTuple

import numpy as np

from nbprof._analysis.kernel_kinds import holds_others
from nbprof._analysis.kernel_shares import may_hold
from nbprof._analysis.lanes import unknown_stretches
from nbprof._analysis.merging.identity import span_ns
from nbprof._model import Kind, Trace
from nbprof._model.intervals import overlap_ns, united
from nbprof._model.table import Column

_MARGIN_NS = 3_000_000  # Older profiles hold polls, and work went on for up to this long after one.


class Activity(NamedTuple):
    """The kernels of one device, on all its streams. Stretches are sorted rows of begin and end."""

    process: int
    name: str
    slices: Column
    holds: Column  # For each slice: it is a loop around others.
    communicates: Column
    computing: Column  # The stretches in which it computed.
    unknown: Column  # Those in which no window saw it, and pauses.


class Device(NamedTuple):
    """Busy, idle and unknown add up to the wall time. A device that was never seen has NaN."""

    process: int
    name: str
    busy_ns: float
    idle_ns: float
    unknown_ns: float
    compute_ns: float
    copy_ns: float  # It can go on beside the kernels.
    collective_ns: float  # With the waiting for the other devices.
    overlap_ns: float  # Both at once.
    sent_bytes: float


def has_accelerator(trace: Trace) -> bool:
    names = (trace.strings[at] for at in set(trace.tracks.device.tolist()))
    return any(name and not name.startswith("cpu") for name in names)


def activities(trace: Trace) -> list[Activity]:
    """Return the devices in order: cpu:9 comes before cpu:10."""
    slices, sites, tracks = trace.slices, trace.sites, trace.tracks
    keys = list(
        zip(tracks.process.tolist(), map(trace.strings.__getitem__, tracks.device), strict=True)
    )
    named = sorted({key for key in keys if key[1]}, key=lambda key: (key[0], len(key[1]), key[1]))
    if not named:
        return []
    place = {key: at for at, key in enumerate(named)}
    device = np.array([place.get(key, -1) for key in keys], np.int32)[slices.track]
    rows = np.flatnonzero((device >= 0) & (sites.kind == Kind.KERNEL)[slices.site])
    rows = rows[np.argsort(device[rows], kind="stable")]
    is_loop, found = may_hold(trace), []
    for key, own in zip(
        named, np.split(rows, np.searchsorted(device[rows], range(1, len(named)))), strict=True
    ):
        starts, ends = times_of(trace, own)
        holds = holds_others(starts, ends, slices.track[own], is_loop[slices.site[own]])
        communicates = sites.collective[slices.site[own]] != 0
        works = ~holds & ~communicates
        stretches = united(starts[works], ends[works]), _unknown(trace, starts, ends)
        found.append(Activity(*key, own, holds, communicates, *stretches))
    return found


def times_of(trace: Trace, rows: Column) -> tuple[Column, Column]:
    starts = trace.slices.start_ns[rows]
    return starts, starts + np.maximum(trace.slices.duration_ns[rows], 0)


def devices(trace: Trace) -> list[Device]:
    end_ns, found = span_ns(trace), []
    for device in activities(trace):
        copying = united(*np.clip(times_of(trace, _copies(trace, device)), 0, end_ns))
        if not len(device.slices) and not len(copying):
            unseen = math.nan, math.nan, trace.wall_ns, *[math.nan] * 5
            found.append(Device(device.process, device.name, *unseen))
            continue
        starts, ends = np.clip(times_of(trace, device.slices), 0, end_ns)
        talks = device.communicates
        talking = united(starts[talks], ends[talks])
        working = united(*np.clip(np.concatenate([talking, device.computing]), 0, end_ns).T)
        busy = united(np.append(starts, copying[:, 0]), np.append(ends, copying[:, 1]))
        busy_ns, copy_ns, talking_ns, working_ns, computing_ns = (
            _length(part) - float(overlap_ns(device.unknown, *part.T).sum())
            for part in (busy, copying, talking, working, device.computing.clip(0, end_ns))
        )
        seen_ns = end_ns - _length(device.unknown)
        sizes = trace.slices.bytes[device.slices[talks]]
        found.append(
            Device(
                process=device.process,
                name=device.name,
                busy_ns=busy_ns,
                idle_ns=seen_ns - busy_ns,
                unknown_ns=max(trace.wall_ns - seen_ns, 0),
                compute_ns=computing_ns,
                copy_ns=copy_ns,
                collective_ns=talking_ns,
                overlap_ns=computing_ns + talking_ns - working_ns,
                sent_bytes=math.nan if (sizes < 0).any() else float(sizes.sum()),
            )
        )
    return found


def _copies(trace: Trace, device: Activity) -> Column:
    tracks, slices = trace.tracks, trace.slices
    is_named = np.array([trace.strings[name] == device.name for name in tracks.device], bool)
    is_own = is_named & (tracks.process == device.process) & ~tracks.aside
    return np.flatnonzero(is_own[slices.track] & (trace.sites.kind == Kind.TRANSFER)[slices.site])


def _length(stretches: Column) -> float:
    return float((stretches[:, 1] - stretches[:, 0]).sum())


def _unknown(trace: Trace, starts: Column, ends: Column) -> Column:
    """Return when a device with these kernels was not seen.

    A window misses the kernel that runs across its edge. So if work was in flight there, the
    time between the edge and the nearest kernel is unknown too.
    """
    end_ns, running = span_ns(trace), trace.running
    begins, stops = unknown_stretches(trace, end_ns, len(trace.windows) + 1).T
    in_flight = united(running.start_ns, running.end_ns + _MARGIN_NS)
    before = np.append(0, np.sort(ends))[np.searchsorted(np.sort(ends), begins, side="right")]
    after = np.append(np.sort(starts), end_ns)[np.searchsorted(np.sort(starts), stops)]
    # Work that was launched after that kernel, or that had finished before it, says nothing more.
    if len(in_flight):
        at = np.searchsorted(in_flight[:, 0], [begins, stops], side="right") - 1
        is_cut = (at >= 0) & (in_flight[at, 1] > [begins, stops])
        begins = np.where(is_cut[0], np.maximum(before, in_flight[at[0], 0]), begins)
        stops = np.where(is_cut[1], np.minimum(after, in_flight[at[1], 1]), stops)
    edges = np.append(begins, trace.pauses.start_ns), np.append(stops, trace.pauses.end_ns)
    return united(*np.clip(edges, 0, end_ns).astype(np.int64))
