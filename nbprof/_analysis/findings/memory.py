"""The findings about memory, and among them the lines whose results pile up on the device."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings import exhaustion
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import Ledger
from nbprof._analysis.findings.program_memory import review as program_memory
from nbprof._analysis.findings.wording import code, related
from nbprof._analysis.memory import MemoryLine, count_arrays, held_over_time, memory_lines
from nbprof._model import Kind, Trace
from nbprof._model.table import Column
from nbprof._units import percent, size

KINDS = ("memory-growth", "out-of-memory", program_memory.KIND)
# A pile has to be large enough that freeing it would be noticed.
MIN_BYTES = 2_000_000
MIN_SHARE = 0.2  # Of what the profiled code held at the peak,
ALWAYS_BYTES = 100_000_000  # unless it is this much.
# Growth is judged in four quarters, each of which needs a pass of its own after the first one.
MIN_ARRAYS = 5
MIN_STEPS = MIN_ARRAYS - 1
MIN_RISE = 0.08  # Of the pile, in each quarter of the line's work. A steady pile has a quarter.
# How often a pile may be read after its last result. One that stays may be looked at once, and
# one that is read even once and then freed was made for that.
MAX_READS_IF_KEPT, MAX_READS_IF_FREED = 1.5, 0.5

_JOINS = ("concatenate", "append")
# What libraries call the functions that make a model's parameters or an optimiser's state.
_CONSTRUCTORS = ("__init__", "init", "init_fn", "init_with_output", "build")


class _Pile(NamedTuple):
    line: MemoryLine
    holders: Column
    bytes: int
    arrays: int
    lead: int  # The holder that has most of it.


def find(ledger: Ledger) -> Iterator[Finding]:
    trace = ledger.trace
    yield from exhaustion.findings(ledger)
    if trace.has_memory:
        yield from _growths(ledger)
    if not len(trace.exhaustions):
        yield from program_memory.find(ledger)


def _growths(ledger: Ledger) -> Iterator[Finding]:
    trace = ledger.trace
    lines = memory_lines(trace)
    own_bytes = sum(line.peak_bytes for line in lines if line.frame >= 0)
    enough = max(MIN_BYTES, min(MIN_SHARE * own_bytes, ALWAYS_BYTES))
    candidates = (line for line in lines if line.frame >= 0 and line.allocated_bytes >= enough)
    piles = [pile for line in candidates if (pile := _pile(ledger, line)) and pile.bytes >= enough]
    for pile in sorted(piles, key=lambda pile: -pile.bytes):
        yield _growth(ledger, pile)


def _pile(ledger: Ledger, line: MemoryLine) -> _Pile | None:
    trace, holders = ledger.trace, ledger.trace.holders
    rows = _holders_of_several(trace, line.holders)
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
    growing_ns = time_ns[0], time_ns[live.argmax()]
    steps = np.ptp(np.searchsorted(trace.steps.end_ns, growing_ns))
    if steps < MIN_STEPS and not _is_made_in_passes(ledger, rows, lead):
        return None
    # What is read again and again is a model or a data set, and what is read and then freed was
    # made for that, as are the activations that a gradient needs.
    most = min(int(live.max()), int(holders.peak_bytes.sum()))  # Thinned series may add up high.
    reads, is_kept = (
        holders.read_bytes[rows].sum() / most,
        holders.live_bytes[rows].sum() > most / 2,
    )
    if reads >= (MAX_READS_IF_KEPT if is_kept else MAX_READS_IF_FREED) and not len(
        trace.exhaustions
    ):
        return None
    return _Pile(line, rows, most, passes, lead)


def _holders_of_several(trace: Trace, rows: Column) -> Column:
    """Leave out the values that a line needs on its way, of which few are alive at a time."""
    holders, groups = trace.holders, defaultdict[Hashable, list[int]](list)
    for row in rows.tolist():
        # The levels of a recursion have stacks of their own, but of the same frames.
        frames = frozenset(trace.path(int(holders.stack[row])))
        groups[holders.name[row], holders.device[row], frames].append(row)
    counted = [(group, _most_alive(trace, np.array(group))) for group in groups.values()]
    least = MIN_ARRAYS if any(arrays >= MIN_ARRAYS for _, arrays in counted) else 2
    return np.array([row for group, arrays in counted if arrays >= least for row in group], int)


def _most_alive(trace: Trace, rows: Column) -> int:
    """Count the arrays that some holders, whose arrays are alike, had alive at one time."""
    arrays = int(trace.holders.most_arrays[rows].sum())
    if len(rows) == 1:
        return arrays
    apart = sum(held_over_time(trace, one)[1].max(initial=0) for one in rows[:, None])
    return round(arrays * int(held_over_time(trace, rows)[1].max(initial=0)) / max(int(apart), 1))


def _keeps_rising(live: Column, allocated: Column, rise: float) -> bool:
    """Judge by the line's own progress and not by time, so that pauses and compiles don't count."""
    working = np.searchsorted(allocated, allocated[-1]) + 1
    live, allocated = live[:working], allocated[:working]
    ends = np.searchsorted(allocated, allocated[-1] * np.array([0.25, 0.5, 0.75]))
    # What the line still held at any time from then on.
    floors = np.minimum.accumulate(live[::-1])[::-1][ends]
    return bool((np.diff([0, *floors, live[-1]]) >= rise * live.max()).all())


def _is_made_in_passes(ledger: Ledger, rows: Column, lead: int) -> bool:
    """Tell the results of many passes from the many arrays of one model, or of its gradient."""
    trace, holders = ledger.trace, ledger.trace.holders
    stack = int(holders.stack[lead])
    if _is_in_constructor(trace, stack):
        return False
    if holders.leaves[lead] < 0:  # An older file does not say what JAX itself has repeated.
        return ledger.regions.of_stack(stack).loop is not None
    if ledger.library(stack) and _is_loaded(trace, lead):
        return False
    by_stack = Counter[int]()
    for one, its_stack in zip(rows.tolist(), holders.stack[rows].tolist(), strict=True):
        by_stack[its_stack] = max(by_stack[its_stack], _passes(trace, one))
    return by_stack.total() >= MIN_ARRAYS


def _passes(trace: Trace, holder: int) -> int:
    """Count how often the code behind a holder ran, less what JAX itself has repeated."""
    holders = trace.holders
    fellows = [holder]
    if holders.backward[holder]:  # The op of the backward pass that ran least ran once in each.
        fellows = np.flatnonzero(
            holders.backward & (holders.stack == holders.stack[holder])
        ).tolist()
    return min(_calls(trace, one) for one in fellows) // max(int(holders.leaves[holder]), 1)


def _sites_of(trace: Trace, holder: int) -> Column:
    sites, holders = trace.sites, trace.holders
    is_own = (sites.stack == holders.stack[holder]) & (sites.name == holders.name[holder])
    return np.flatnonzero(is_own & np.isin(sites.kind, (Kind.OP, Kind.TRANSFER)))


def _calls(trace: Trace, holder: int) -> int:
    """Count the calls behind a holder. An array that no event made counts as a call."""
    calls = trace.sites.count[_sites_of(trace, holder)].sum()
    return int(calls if calls > 0 else trace.holders.most_arrays[holder])


def _is_in_constructor(trace: Trace, stack: int) -> bool:
    inside = (frame for frame in trace.path(stack) if trace.library(frame))
    names = (trace.location(frame).function.rpartition(".")[2] for frame in inside)
    return any(name in _CONSTRUCTORS for name in names)


def _is_loaded(trace: Trace, holder: int) -> bool:
    """Tell whether arrays of many sizes were sent to the device, as a checkpoint's are."""
    own = _sites_of(trace, holder)
    sends = own[trace.sites.kind[own] == Kind.TRANSFER]
    sizes = trace.slices.bytes[np.isin(trace.slices.site, sends)]
    return bool(len(sizes) and np.median(sizes) < sizes.max() / 2)


def _growth(ledger: Ledger, pile: _Pile) -> Finding:
    trace, holders, line = ledger.trace, ledger.trace.holders, pile.line
    region = ledger.regions.of_stack(int(holders.stack[pile.lead]))
    left, peak = int(holders.live_bytes[pile.holders].sum()), int(holders.peak_bytes.sum())
    largest = pile.holders[holders.peak_bytes[pile.holders].argmax()]
    name, kind = (code(trace.strings[column[largest]]) for column in (holders.name, holders.type))
    share = f" They were {percent(line.peak_bytes, peak)} of the peak." if line.peak_bytes else ""
    fate = f" At the end, {size(left)} was still alive." if left > pile.bytes / 2 else ""
    return Finding(
        kind="memory-growth",
        location=line.location,
        related=related(line.location, region.caller, region.loop),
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
