"""Memory over time, with the temporaries of each program on top of the arrays while it runs."""

import math
from typing import NamedTuple

import numpy as np

from nbprof._model import Kind, Trace
from nbprof._model.memory import EARLIER
from nbprof._model.table import Column, in_rows

_MAX_SIZES = 32  # Programs with less temporary memory than so many others are left out.


class Usage(NamedTuple):
    """Each level holds from its time until the next. The arrays are by device and time."""

    time_ns: Column
    arrays: Column
    temporaries: Column
    workspace: Column  # By time: the row of `Trace.workspaces` that takes most then, or -1.

    @property
    def totals(self) -> Column:
        return np.asarray(self.arrays + self.temporaries)

    @property
    def peak(self) -> int:
        """The index of the first time at which all devices together hold most."""
        return int(self.totals.sum(axis=0).argmax())


class _Runs(NamedTuple):
    workspace: int
    devices: Column
    start_ns: Column
    end_ns: Column  # The first instant after it.


def usage(trace: Trace) -> Usage:
    return trace.derived(_usage)


def earlier_holders(trace: Trace) -> Column:
    """Tell which holders' arrays were there before the profile."""
    return np.array([trace.strings[at] == EARLIER for at in trace.holders.origin.tolist()], bool)


def rise_bytes(trace: Trace) -> float:
    """Return how far all arrays and temporaries rose above the start, or NaN if unknown."""
    if not trace.has_memory:
        return math.nan
    holders = trace.holders
    table, at_start = trace.holdings, np.zeros(len(holders), np.int64)
    np.maximum.at(at_start, table.holder, table.live_bytes)  # What was there before only shrinks.
    peak = max(int(usage(trace).totals.sum(axis=0).max()), int(holders.peak_bytes.sum()))
    return max(peak - int(at_start[earlier_holders(trace)].sum()), 0)


def _usage(trace: Trace) -> Usage:
    levels, count, every = trace.memory_levels, len(trace.memory_devices), _runs(trace)
    edges = [edge for runs in every for edge in (runs.start_ns, runs.end_ns)]
    after_ties = levels.time_ns[1:][np.diff(levels.time_ns) == 0] + 1
    time_ns = np.unique(np.concatenate([[0], levels.time_ns, after_ties, *edges]))
    arrays, temporaries = np.zeros((2, count, len(time_ns)), np.int64)
    for device in range(count):
        own = levels.device == device
        latest = np.searchsorted(levels.time_ns[own], time_ns, "right")
        arrays[device] = np.append(0, levels.bytes[own])[latest]
        # Of several levels at one instant, the highest counts for that instant.
        at = np.searchsorted(time_ns, levels.time_ns[own])
        np.maximum.at(arrays[device], at, levels.bytes[own])
    workspace = np.full(len(time_ns), -1)
    for runs in every:  # A device runs one program at a time, so the largest counts.
        begun, ended = (
            np.searchsorted(np.sort(edge), time_ns, "right")
            for edge in (runs.start_ns, runs.end_ns)
        )
        temporaries[np.ix_(runs.devices, begun > ended)] = trace.workspaces.bytes[runs.workspace]
        workspace[begun > ended] = runs.workspace
    return Usage(time_ns, arrays, temporaries, workspace)


def _runs(trace: Trace) -> list[_Runs]:
    """Return when each call with temporaries was at work, the one with the fewest first."""
    table, sites, holders = trace.workspaces, trace.sites, trace.holders
    rows = np.argsort(table.bytes, kind="stable")
    rows = rows[table.bytes[rows] > 0]
    keys = in_rows(table.program[rows], table.stack[rows])
    largest = dict(zip(keys, rows.tolist(), strict=True))
    found = []
    for (name, stack), row in sorted(largest.items(), key=lambda x: table.bytes[x[1]])[
        -_MAX_SIZES:
    ]:
        own = np.flatnonzero((holders.name == name) & (holders.stack == stack))
        is_own = (sites.name == name) & (sites.stack == stack) & (sites.kind == Kind.OP)
        # The events of a merged profile are those of all its processes, and the memory of one.
        is_own &= not trace.parts
        is_kernel = np.append(is_own, False)[sites.launcher] & (sites.kind == Kind.KERNEL)
        calls = np.flatnonzero((is_own | is_kernel)[trace.slices.site])
        running = is_own[trace.running.site] & trace.running.seen
        # `mode` or a long run may have left the calls out, but their results tell of one.
        made = np.flatnonzero(np.isin(trace.holdings.holder, own))
        made_ns = trace.holdings.time_ns[made[np.argsort(-trace.holdings.live_bytes[made])[:1]]]
        start_ns, end_ns = _until_done(trace, calls)
        starts = start_ns, trace.running.start_ns[running], made_ns
        ends = end_ns, trace.running.end_ns[running], made_ns
        devices = np.unique(holders.device[own])
        found.append(_Runs(row, devices, np.concatenate(starts), np.concatenate(ends) + 1))
    return found


def _until_done(trace: Trace, slices: Column) -> tuple[Column, Column]:
    """Return the start of each call among `slices`, and its end or that of its last kernel."""
    start_ns, launch_ns = trace.slices.start_ns[slices], trace.slices.launch_ns[slices]
    starts, call = np.unique(np.where(launch_ns >= 0, launch_ns, start_ns), return_inverse=True)
    ends = starts.copy()
    np.maximum.at(ends, call, start_ns + trace.slices.duration_ns[slices])
    return starts, ends


def held_at(trace: Trace, time_ns: int) -> Column:
    """Return the bytes that each holder had at a time."""
    table, held = trace.holdings, np.zeros(len(trace.holders), np.int64)
    before = np.flatnonzero(table.time_ns <= time_ns)[::-1]
    holders, latest = np.unique(table.holder[before], return_index=True)
    held[holders] = table.live_bytes[before[latest]]
    return held
