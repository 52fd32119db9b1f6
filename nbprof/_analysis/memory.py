"""Memory by line, by device and by program."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from nbprof._analysis.lines import line_frames
from nbprof._analysis.memory_peak import earlier_holders, usage
from nbprof._errors import OptionError
from nbprof._model import Location, Trace
from nbprof._model.table import Column

GROUPINGS = ("line", "device", "program", "buffer")


class MemoryLine(NamedTuple):
    frame: int
    location: Location
    holders: Column  # Its rows of `Trace.holders`.
    allocated_bytes: int
    live_bytes: int
    peak_bytes: int
    peak_arrays: int  # An array counts once, however many devices it is on.
    type: str  # Of the largest of them.

    @property
    def held_bytes(self) -> int:
        return max(self.peak_bytes, self.live_bytes)


class Device(NamedTuple):
    name: str
    allocated_bytes: int
    live_bytes: int
    peak_bytes: int  # Its own, of arrays alone.
    total_peak_bytes: int  # With the temporaries of programs.
    allocator_bytes: float
    allocator_peak_bytes: float
    limit_bytes: float


class Program(NamedTuple):
    name: str
    frame: int
    location: Location
    temp_bytes: float


def require_memory(trace: Trace) -> None:
    if not trace.has_memory:
        raise OptionError(
            "Memory was not recorded. Profile with memory=True or --memory. "
            'What is inside compiled programs needs neither: see memory(by="buffer").'
        )


def memory_lines(trace: Trace) -> list[MemoryLine]:
    """Return the lines by what they held at the peak, and after them what has no line."""
    holders, same_line = trace.holders, line_frames(trace)
    groups: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for row, (stack, origin) in enumerate(
        zip(holders.stack.tolist(), holders.origin.tolist(), strict=True)
    ):
        groups[int(same_line[trace.line_of(stack)]), origin].append(row)
    found = []
    for (frame, origin), members in groups.items():
        rows = np.array(members)
        lead = rows[np.lexsort((holders.allocated_bytes[rows], holders.peak_bytes[rows]))[-1]]
        found.append(
            MemoryLine(
                frame=frame,
                location=Location(trace.strings[origin], 0, "", "")
                if origin
                else trace.location(frame),
                holders=rows,
                allocated_bytes=int(holders.allocated_bytes[rows].sum()),
                live_bytes=int(holders.live_bytes[rows].sum()),
                peak_bytes=int(holders.peak_bytes[rows].sum()),
                peak_arrays=count_arrays(trace, rows, holders.peak_arrays),
                type=trace.strings[holders.type[lead]],
            )
        )
    return sorted(
        found,
        key=lambda one: (one.frame < 0, -one.peak_bytes, -one.live_bytes, -one.allocated_bytes),
    )


def count_arrays(trace: Trace, rows: Column, buffers: Column) -> int:
    """Count the arrays behind the `buffers` of some holders, on the device that has most."""
    return int(np.bincount(trace.holders.device[rows], buffers[rows]).max())


def device_names(trace: Trace) -> list[str]:
    return [trace.strings[name] for name in trace.memory_devices.name.tolist()]


def devices(trace: Trace) -> list[Device]:
    table, holders = trace.memory_devices, trace.holders
    reported = table.allocator_bytes, table.allocator_peak_bytes, table.limit_bytes
    totals = usage(trace).totals
    return [
        Device(
            name,
            int(holders.allocated_bytes[holders.device == row].sum()),
            int(holders.live_bytes[holders.device == row].sum()),
            int(table.peak_bytes[row]),
            int(max(totals[row].max(), table.peak_bytes[row])),
            *(_known(values[row]) for values in reported),
        )
        for row, name in enumerate(device_names(trace))
    ]


def levels(trace: Trace) -> list[tuple[str, Column, Column]]:
    """Return each device's name, and the times and sizes of its live bytes."""
    table = trace.memory_levels
    chosen = [(name, table.device == row) for row, name in enumerate(device_names(trace))]
    return [(name, table.time_ns[own], table.bytes[own]) for name, own in chosen if own.any()]


def total_levels(trace: Trace) -> list[tuple[str, Column, Column]]:
    """Like `levels`, with the temporaries of programs while they run."""
    found, rows = usage(trace), {name: row for row, name in enumerate(device_names(trace))}
    series = []
    for name, time_ns, nbytes in levels(trace):
        if found.temporaries[rows[name]].any():
            totals = found.arrays[rows[name]] + found.temporaries[rows[name]]
            changes = np.diff(totals, prepend=-1) != 0
            series.append((name, found.time_ns[changes], totals[changes]))
        else:
            series.append((name, time_ns, nbytes))
    return series


def held_over_time(trace: Trace, rows: Column) -> tuple[Column, Column, Column]:
    """Return the times, live bytes and allocated bytes of some holders together."""
    table = trace.holdings
    own = np.flatnonzero(np.isin(table.holder, rows))
    own = own[np.argsort(table.holder[own], kind="stable")]
    is_first = np.diff(table.holder[own], prepend=-1) != 0
    order = np.argsort(table.time_ns[own], kind="stable")

    def summed(values: Column) -> Column:
        return np.cumsum(np.where(is_first, values, np.diff(values, prepend=0))[order])

    time_ns = table.time_ns[own][order]
    # Within one instant the order of different holders' changes is lost, but not their sum.
    kept = np.diff(time_ns, append=-1) != 0 if len(rows) > 1 else np.ones(len(own), bool)
    return (
        time_ns[kept],
        summed(table.live_bytes[own])[kept],
        summed(table.allocated_bytes[own])[kept],
    )


def held_on_device(trace: Trace, line: MemoryLine, device: int) -> tuple[Column, Column]:
    """Return the times and the live bytes of a line on one device.

    A line's series is thinned more than the device's. So it misses dips, in which it cannot have
    held more than the device did besides the arrays from before the profile.
    """
    holders, table = trace.holders, trace.memory_levels
    own_ns, own, _ = held_over_time(trace, line.holders[holders.device[line.holders] == device])
    if not len(own):
        return own_ns, own
    is_earlier = earlier_holders(trace)
    is_earlier[line.holders] = False
    others = holders.live_bytes[is_earlier & (holders.device == device)].sum()
    time_ns, totals = table.time_ns[table.device == device], table.bytes[table.device == device]
    held = np.append(0, own)[np.searchsorted(own_ns, time_ns, "right")]
    return time_ns, np.minimum(held, (totals - others).clip(0))


def programs(trace: Trace) -> list[Program]:
    """Return each program and line once, with the most that it needed, largest first."""
    table, same_line = trace.workspaces, line_frames(trace)
    most: dict[tuple[int, int], int] = {}
    for name, stack, nbytes in zip(
        table.program.tolist(), table.stack.tolist(), table.bytes.tolist(), strict=True
    ):
        key = name, int(same_line[trace.line_of(stack)])
        most[key] = max(most.get(key, -1), nbytes)
    return [
        Program(trace.strings[name], frame, trace.location(frame), _known(nbytes))
        for (name, frame), nbytes in sorted(most.items(), key=lambda item: -item[1])
    ]


def _known(nbytes: int) -> float:
    return float(nbytes) if nbytes >= 0 else math.nan
