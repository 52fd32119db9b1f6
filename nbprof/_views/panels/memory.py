"""The peak of memory, and who held it."""

import math

import numpy as np

from nbprof._analysis import memory
from nbprof._analysis.findings.wording import code, listed
from nbprof._analysis.pauses import recorded_ns
from nbprof._model import Trace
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
    when = duration(int(recorded_ns(trace, trace.memory_devices.peak_ns)[0]))
    reached = f"after {when}" if when != "0" else "at the start"
    whose = " in one of the processes" * bool(trace.parts)
    headline = (
        f"Arrays{whose} peaked at {size(peak)} {reached}, and {size(live)} was left at the end."
    )
    shown = [
        line
        for line in lines
        if max(line.held_bytes, line.allocated_bytes / 20) >= SMALLEST_SHARE * peak
    ][:MAX_LINES]
    rows = [_row(line, peak) for line in shown]
    if others := len(lines) - len(shown):
        rest = peak - sum(line.peak_bytes for line in shown)
        rows.append(
            Row([size(rest), percent(rest, peak), "", ""], counted(others, "other line"), None)
        )
    remarks = [*_temporaries(trace, peak), *_devices(trace)]
    return Panel("Memory", headline, _chart(trace), True, _MEANINGS, rows, remarks)


def _row(line: memory.MemoryLine, peak: int) -> Row:
    amounts = [size(line.live_bytes), size(line.allocated_bytes)]
    many = f"{line.peak_arrays:,} up to " * (line.peak_arrays > 1)
    text = f"{many}{code(line.type)}" * bool(line.peak_arrays)
    return Row(
        [size(line.peak_bytes), percent(line.peak_bytes, peak), *amounts], text, line.location
    )


def _temporaries(trace: Trace, peak: int) -> list[str]:
    programs = memory.programs(trace)
    large = [one for one in programs if one.temp_bytes >= max(SMALLEST_SHARE * peak, 1)]
    parts = [f"{code(one.name)} {size(one.temp_bytes)} ({one.location})" for one in large]
    return [
        f"On top of that, programs need temporary memory while they run: {listed(parts)}."
    ] * bool(parts)


def _devices(trace: Trace) -> list[str]:
    devices = sorted(memory.devices(trace), key=lambda device: -device.peak_bytes)
    peaks = [f"{device.name} {size(device.peak_bytes)}" for device in devices]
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
    if not (levels := memory.levels(trace)):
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
