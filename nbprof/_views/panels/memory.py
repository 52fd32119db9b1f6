"""The peak of memory, and who held it."""

import math

import numpy as np

from nbprof._analysis import memory
from nbprof._analysis.findings.wording import code, listed
from nbprof._analysis.memory_peak import held_at, usage
from nbprof._analysis.pauses import recorded_ns
from nbprof._model import Location, Trace
from nbprof._units import counted, duration, percent, size
from nbprof._views.panels.panel import MAX_BARS, Bar, Panel, Row

MAX_LINES = 6
SMALLEST_SHARE = 0.005

_MEANINGS = {
    "at peak": "What this line had made and was alive at the peak",
    "share": "Of the peak",
    "at end": "What was still alive at the end",
    "allocated": "All that the line made, whether or not it was freed",
    "arrays": "Those alive at the peak, and the type of the largest",
}


def memory_panel(trace: Trace) -> Panel | None:
    if not trace.has_memory:
        return None
    lines = sorted(memory.memory_lines(trace), key=lambda one: -one.held_bytes)
    peak, live = int(trace.holders.peak_bytes.sum()), int(trace.holders.live_bytes.sum())
    if not lines:
        return Panel("Memory", "No arrays were alive.", [], True, {}, [], [])
    whose = " in one of the processes" if trace.parts else ""
    found, rows, left = usage(trace), list[Row](), f"{size(live)} was left at the end"
    arrays, extra = (int(each[:, found.peak].sum()) for each in (found.arrays, found.temporaries))
    if arrays + extra <= (1 + SMALLEST_SHARE) * peak:
        when = _when(trace, int(trace.memory_devices.peak_ns[0]))
        headline, extra = f"Arrays{whose} peaked at {size(peak)} {when}, and {left}.", 0
    else:
        time_ns = int(found.time_ns[found.peak])
        if arrays != peak:
            lines = _as_at(trace, lines, time_ns)
        peak, row = arrays + extra, int(found.workspace[found.peak])
        name = trace.strings[trace.workspaces.program[row]]
        # What did not fit was asked for, and never held.
        verb = "would have peaked" if len(trace.exhaustions) else "peaked"
        headline = (
            f"Arrays and temporaries{whose} {verb} at {size(peak)} {_when(trace, time_ns)}: "
            f"{size(extra)} inside {name}, and {size(arrays)} of arrays. {left}."
        )
        call = trace.location(trace.line_of(int(trace.workspaces.stack[row])))
        amounts = [size(extra), percent(extra, peak), "", ""]
        rows.append(Row(amounts, f"temporaries of {code(name)}", call))
    shown = [
        line
        for line in lines
        if max(line.held_bytes, line.allocated_bytes / 20) >= SMALLEST_SHARE * peak
    ][:MAX_LINES]
    rows += [_row(line, peak) for line in shown]
    if others := len(lines) - len(shown):
        rest = peak - extra - sum(line.peak_bytes for line in shown)
        rows.append(
            Row([size(rest), percent(rest, peak), "", ""], counted(others, "other line"), None)
        )
    remarks = [*_temporaries(trace, peak, rows[0].place if extra else None), *_devices(trace)]
    return Panel("Memory", headline, _chart(trace), True, _MEANINGS, rows, remarks)


def _when(trace: Trace, time_ns: int) -> str:
    passed = duration(int(recorded_ns(trace, np.array([time_ns]))[0]))
    return f"after {passed}" if passed != "0" else "at the start"


def _as_at(trace: Trace, lines: list[memory.MemoryLine], time_ns: int) -> list[memory.MemoryLine]:
    """Give each line what it held at another time than the peak of the arrays."""
    held, changed = held_at(trace, time_ns), []
    for line in lines:
        nbytes = int(held[line.holders].sum())
        arrays = line.peak_arrays if nbytes == line.peak_bytes else int(nbytes > 0)
        changed.append(line._replace(peak_bytes=nbytes, peak_arrays=arrays))
    return sorted(changed, key=lambda line: -line.held_bytes)


def _row(line: memory.MemoryLine, peak: int) -> Row:
    amounts = [size(line.live_bytes), size(line.allocated_bytes)]
    many = f"{line.peak_arrays:,} up to " * (line.peak_arrays > 1)
    text = f"{many}{code(line.type)}" * bool(line.peak_arrays)
    return Row(
        [size(line.peak_bytes), percent(line.peak_bytes, peak), *amounts], text, line.location
    )


def _temporaries(trace: Trace, peak: int, shown: Location | None) -> list[str]:
    """Name the programs whose temporaries are not in the peak."""
    programs, remarks = memory.programs(trace), []
    large = [one for one in programs if one.temp_bytes >= max(SMALLEST_SHARE * peak, 1)]
    if others := [one for one in large if one.location != shown]:
        parts = [f"{code(one.name)} {size(one.temp_bytes)} ({one.location})" for one in others]
        remarks.append(f"At other times, programs need temporary memory: {listed(parts)}.")
    if unknown := [code(one.name) for one in programs if math.isnan(one.temp_bytes)]:
        remarks.append(f"The peak lacks the temporaries of {listed(unknown)}, which are unknown.")
    return remarks


def _devices(trace: Trace) -> list[str]:
    devices = sorted(memory.devices(trace), key=lambda device: -device.total_peak_bytes)
    peaks = [f"{device.name} {size(device.total_peak_bytes)}" for device in devices]
    remarks = [f"Peaks by device: {listed(peaks, 8)}."] * (len(devices) > 1)
    if not math.isnan((first := devices[0]).allocator_peak_bytes):
        limit = "" if math.isnan(first.limit_bytes) else f" of its {size(first.limit_bytes)}"
        remarks.append(
            f"Since the process began, the allocator of {first.name} has used at most "
            f"{size(first.allocator_peak_bytes)}{limit}."
        )
    return remarks


def _chart(trace: Trace) -> list[Bar]:
    """Return the most that the fullest device held in each stretch of time."""
    if not (levels := memory.total_levels(trace)):
        return []
    name, time_ns, nbytes = max(levels, key=lambda level: level[2].max())
    edges = np.linspace(0, max(trace.wall_ns, time_ns[-1]) + 1, MAX_BARS + 1).astype(np.int64)
    firsts, bars = np.searchsorted(time_ns, edges).tolist(), []
    passed_ns = recorded_ns(trace, edges)
    for at in range(MAX_BARS):
        most = int(nbytes[max(firsts[at] - 1, 0) : firsts[at + 1]].max(initial=0))
        label = f"{size(most)} on {name} after {duration(passed_ns[at])}"
        bars.append(
            Bar(most / max(int(nbytes.max()), 1), "transfer", label, *edges[at : at + 2].tolist())
        )
    return bars
