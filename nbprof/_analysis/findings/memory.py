"""Lines whose results pile up on the device, and who held the memory when it ran out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import Ledger
from nbprof._analysis.findings.regions import Region
from nbprof._analysis.findings.wording import code, listed, related
from nbprof._analysis.memory import MemoryLine, count_arrays, held_over_time, memory_lines, programs
from nbprof._model import Trace
from nbprof._model.table import Column
from nbprof._units import percent, size

KINDS = ("memory-growth", "out-of-memory")
MIN_BYTES = 2_000_000
MIN_SHARE = 0.2  # Of what the profiled code held at the peak,
ALWAYS_BYTES = 100_000_000  # unless it is this much.
MIN_ARRAYS = 5
MIN_RISE = 0.08  # Of the pile, in each quarter of the line's work. A steady pile has a quarter.
MIN_STEPS = 4

_JOINS = ("concatenate", "append")


class _Pile(NamedTuple):
    line: MemoryLine
    holders: Column
    bytes: int
    arrays: int
    lead: int  # The holder that has most of it.


def find(ledger: Ledger) -> Iterator[Finding]:
    trace = ledger.trace
    if not trace.has_memory:
        return
    lines = memory_lines(trace)
    own_bytes = sum(line.peak_bytes for line in lines if line.frame >= 0)
    enough = max(MIN_BYTES, min(MIN_SHARE * own_bytes, ALWAYS_BYTES))
    candidates = (line for line in lines if line.frame >= 0 and line.allocated_bytes >= enough)
    piles = [pile for line in candidates if (pile := _pile(ledger, line)) and pile.bytes >= enough]
    for pile in sorted(piles, key=lambda pile: -pile.bytes):
        yield _growth(ledger, pile)
    for row in range(len(trace.exhaustions)):
        yield _exhaustion(trace, row, lines)


def _pile(ledger: Ledger, line: MemoryLine) -> _Pile | None:
    trace, holders = ledger.trace, ledger.trace.holders
    rows = line.holders[holders.most_arrays[line.holders] > 1]
    if not len(rows):
        return None
    arrays = count_arrays(trace, rows, holders.most_arrays)
    lead = int(rows[np.lexsort((holders.allocated_bytes[rows], holders.most_arrays[rows]))[-1]])
    time_ns, live, allocated = held_over_time(trace, rows)
    if not len(live):
        return None
    # An array that is joined to itself again and again is there twice each time.
    is_joined = trace.strings[holders.name[lead]].lstrip("_") in _JOINS and arrays < MIN_ARRAYS
    passes = len(np.unique(allocated)) if is_joined else arrays
    if passes < MIN_ARRAYS or not _keeps_rising(live, allocated, MIN_RISE / (1 + is_joined)):
        return None
    # One pass over the leaves of a model makes many arrays too.
    growing_ns = time_ns[0], time_ns[live.argmax()]
    steps = np.ptp(np.searchsorted(trace.steps.end_ns, growing_ns))
    if _loop(ledger, lead) is None and steps < MIN_STEPS:
        return None
    # What is read again and again is a model or a data set, and what is read and then freed was
    # made for that, as are the activations that a gradient needs.
    most = int(live.max())
    reads, is_kept = (
        holders.read_bytes[rows].sum() / most,
        holders.live_bytes[rows].sum() > most / 2,
    )
    if reads >= (1.5 if is_kept else 0.5) and not len(trace.exhaustions):
        return None
    return _Pile(line, rows, most, passes, lead)


def _keeps_rising(live: Column, allocated: Column, rise: float) -> bool:
    """Judge by the line's own progress and not by time, so that pauses and compiles don't count."""
    working = np.searchsorted(allocated, allocated[-1]) + 1
    live, allocated = live[:working], allocated[:working]
    ends = np.searchsorted(allocated, allocated[-1] * np.array([0.25, 0.5, 0.75]))
    # What the line still held at any time from then on.
    floors = np.minimum.accumulate(live[::-1])[::-1][ends]
    return bool((np.diff([0, *floors, live[-1]]) >= rise * live.max()).all())


def _loop(ledger: Ledger, holder: int) -> Region | None:
    """Return the innermost loop around a holder, but not one in a model that a library runs."""
    trace, stack = ledger.trace, int(ledger.trace.holders.stack[holder])
    region = ledger.regions.of_stack(stack)
    path = trace.path(stack)
    outside = next((at for at, frame in enumerate(path) if trace.library(frame)), len(path))
    if not any(not trace.library(frame) for frame in path[outside:]):
        return region.loop
    functions = {(at.file, at.function) for at in map(trace.location, path[:outside])}
    loops = [one for one in region.lineage if one.is_loop]
    return next(
        (one for one in loops[::-1] if (one.location.file, one.location.function) in functions),
        None,
    )


def _growth(ledger: Ledger, pile: _Pile) -> Finding:
    trace, holders, line = ledger.trace, ledger.trace.holders, pile.line
    region = ledger.regions.of_stack(int(holders.stack[pile.lead]))
    left, peak = int(holders.live_bytes[pile.holders].sum()), int(holders.peak_bytes.sum())
    largest = pile.holders[holders.peak_bytes[pile.holders].argmax()]
    name, kind = (code(trace.strings[column[largest]]) for column in (holders.name, holders.type))
    share = f" They were {percent(line.peak_bytes, peak)} of the peak." * bool(line.peak_bytes)
    fate = f" At the end, {size(left)} was still alive." * (left > pile.bytes / 2)
    return Finding(
        kind="memory-growth",
        location=line.location,
        related=related(line.location, region.caller, _loop(ledger, pile.lead)),
        seconds=None,
        count=pile.arrays,
        title=f"{pile.arrays:,} results piled up on the device ({size(pile.bytes)}).",
        cause=(
            f"Something, such as a list, a dict or a closure, keeps the {kind} that {name} "
            f"returns here, so memory grows with every pass.{share}{fate}"
        ),
        fix=(
            "Keep only what you need: reduce each result first, add it to a running total, or "
            "copy it to the host with `np.array(x)`."
        ),
    )


def _exhaustion(trace: Trace, row: int, lines: list[MemoryLine]) -> Finding:
    location = trace.location(trace.line_of(int(trace.exhaustions.stack[row])))
    held = sorted((line for line in lines if line.peak_bytes), key=lambda line: -line.peak_bytes)
    peak = sum(line.peak_bytes for line in held)
    cause = f"{code(trace.strings[trace.exhaustions.message[row]])} "
    cause += f"Arrays held {size(peak)} at the peak"
    parts = [f"{size(line.peak_bytes)} {_made(line)}" for line in held]
    cause += f": {listed(parts)}." if parts else "."
    if (hungriest := next(iter(programs(trace)), None)) and hungriest.temp_bytes > peak / 10:
        cause += f" {code(hungriest.name)} needs {size(hungriest.temp_bytes)} more while it runs."
    return Finding(
        kind="out-of-memory",
        location=location,
        related=related(location, *(line.location for line in held)),
        seconds=None,
        count=1,
        title="Memory ran out.",
        cause=cause,
        fix=(
            "Let go of the largest holders, donate arguments that a call replaces, or work in "
            "smaller batches. `jax.checkpoint` shrinks what a gradient needs."
        ),
    )


def _made(line: MemoryLine) -> str:
    place = line.location
    return f"from {place}" if place.line else f"from {place.file.strip('<>')}"
