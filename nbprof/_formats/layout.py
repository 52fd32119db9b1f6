"""Lays a trace's events out on threads on which they nest, as the viewers of traces demand."""

import heapq
from typing import NamedTuple

import numpy as np

from nbprof._formats.containment import parents_of
from nbprof._model import Trace
from nbprof._model.table import Column

_MAX_TRIES = 16


class Thread(NamedTuple):
    tid: int
    pid: int
    track: int
    name: str


class Layout(NamedTuple):
    order: Column  # Of the slices: by start, and what holds another before it.
    tids: Column  # Of each slice.
    threads: list[Thread]  # The first of them are those of the tracks, in order.
    processes: dict[int, str]  # Names by pid.


def lay_out(trace: Trace) -> Layout:
    """Events that overlap in part go to further threads, named after their track."""
    slices, tracks, strings = trace.slices, trace.tracks, trace.strings
    # Viewers take pid 0 for the idle task, and a thread whose id is a pid for that process's.
    shift = int(tracks.process.min(initial=1) < 1)
    pids = (tracks.process + shift).tolist()
    names = [strings[name] for name in tracks.name.tolist()]
    first_tid = max(pids, default=0) + 1
    threads = [Thread(first_tid + at, pid, at, names[at]) for at, pid in enumerate(pids)]
    starts, ends = slices.start_ns, slices.start_ns + np.maximum(slices.duration_ns, 0)
    order, tids = np.lexsort((-ends, starts)), slices.track.astype(np.int64) + first_tid
    for track in _tangled(slices.track, starts, ends, order):
        own = order[slices.track[order] == track]
        levels = _levels(starts[own], ends[own])
        tids[own] = np.where(levels, first_tid + len(threads) + levels - 1, tids[own])
        for level in range(1, int(levels.max()) + 1):
            name = f"{names[track]} ({level + 1})"
            threads.append(Thread(first_tid + len(threads), pids[track], track, name))
    processes = {
        pid: strings[name] or ("nbprof" if len(set(pids)) == 1 else f"process {pid - shift}")
        for pid, name in dict(zip(pids, tracks.process_name.tolist(), strict=True)).items()
    }
    return Layout(order, tids, threads, processes)


def _tangled(tracks: Column, starts: Column, ends: Column, order: Column) -> list[int]:
    """Return the tracks on which two events with one parent overlap."""
    parents = parents_of(tracks, starts, ends)
    families = np.where(parents >= 0, parents, -1 - tracks.astype(np.int64))
    order = order[np.argsort(families[order], kind="stable")]
    before, after = order[:-1], order[1:]
    overlaps = (families[before] == families[after]) & (starts[after] < ends[before])
    return list(np.unique(tracks[after[overlaps]]).tolist())


def _levels(starts: Column, ends: Column) -> Column:
    """Put each interval on the first level where it nests. Past a few, levels hold one each."""
    open_ends: list[list[int]] = [[] for _ in range(_MAX_TRIES)]
    spare: list[tuple[int, int]] = []  # When each further level is free again.
    levels = []
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        for level, held in enumerate(open_ends):  # noqa: B007
            while held and held[-1] <= start:
                held.pop()
            if not held or end <= held[-1]:
                held.append(end)
                break
        else:
            is_free = spare and spare[0][0] <= start
            level = heapq.heappop(spare)[1] if is_free else _MAX_TRIES + len(spare)
            heapq.heappush(spare, (end, level))
        levels.append(level)
    return np.array(levels)
