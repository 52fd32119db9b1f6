"""Puts the recordings of several processes on one clock."""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from nbprof._analysis.merging.identity import identity, named, span_ns
from nbprof._model import Trace
from nbprof._model.table import Column
from nbprof._units import duration

_MEETING_GAP_NS = 5_000_000_000  # Tickets further apart than this tell of drift.
_MAX_HOPS = 8
_NOTABLE_SKEW_NS = 100_000_000


class Basis(Enum):
    MACHINE = auto()  # One monotonic clock.
    TICKETS = auto()
    CALENDAR = auto()  # The system clocks, which may be set wrongly.
    START = auto()  # Nothing relates the two in time.


class Placement(NamedTuple):
    offset_ns: int  # Where the trace's time 0 lies.
    basis: Basis
    error_ns: float = 0


def align(traces: Sequence[Trace]) -> list[Placement]:
    """Return where each trace lies. The earliest begins at 0."""
    known = list(map(identity, traces))
    anchor = _anchor(traces)
    base, measured = known[anchor], _measure(traces, anchor)
    placements = []
    for at, (trace, own) in enumerate(zip(traces, known, strict=True)):
        placed = Placement(own.unix_ns - base.unix_ns, Basis.CALENDAR)
        if at == anchor or own.machine == base.machine != "":
            placed = Placement(own.monotonic_ns - base.monotonic_ns, Basis.MACHINE)
        if (drawn := measured.get(at)) and not (
            placed.basis is Basis.MACHINE
            and abs(placed.offset_ns - drawn.offset_ns) <= drawn.error_ns
        ):
            placed = drawn
        is_apart = not -span_ns(trace) <= placed.offset_ns <= span_ns(traces[anchor])
        together = own.job and (own.job, own.capture) == (base.job, base.capture)
        if not own.unix_ns or (is_apart and not together):
            placed = Placement(0, Basis.START)
        placements.append(placed)
    earliest_ns = min(placed.offset_ns for placed in placements)
    return [placed._replace(offset_ns=placed.offset_ns - earliest_ns) for placed in placements]


def overlap(first: Trace, second: Trace) -> bool:
    """Tell whether two captures ran at the same time."""
    return all(placed.basis is not Basis.START for placed in align([first, second]))


def notes(
    traces: Sequence[Trace], numbers: Sequence[int], placements: Sequence[Placement]
) -> list[str]:
    """State how well the clocks are aligned."""
    by_basis: defaultdict[Basis, list[int]] = defaultdict(list)
    for number, placed in zip(numbers, placements, strict=True):
        by_basis[placed.basis].append(number)
    found = []
    if Basis.TICKETS in by_basis:
        error_ns = sum(sorted(placed.error_ns for placed in placements)[-2:])
        text = f"Clocks are aligned to within {duration(error_ns)}, by way of JAX's coordinator."
        skews = [
            (identity(trace).unix_ns - placed.offset_ns, number)
            for trace, number, placed in zip(traces, numbers, placements, strict=True)
            if placed.basis in (Basis.MACHINE, Basis.TICKETS)
        ]
        (least_ns, behind), (most_ns, ahead) = min(skews), max(skews)
        if most_ns - least_ns > _NOTABLE_SKEW_NS:
            skew = duration(most_ns - least_ns)
            text += f" That of process {ahead} was {skew} ahead of that of process {behind}."
        found.append(text)
    elif len(same := by_basis[Basis.MACHINE]) > 1:
        found.append(f"Clocks are aligned with an error of 0: {named(same)} read the same one.")
    if unsure := by_basis[Basis.CALENDAR]:
        found.append(
            f"Clocks could not be compared for {named(unsure)}, so the timeline goes by the system "
            "time there. Its error is unknown: with NTP, usually some milliseconds."
        )
    if unrelated := by_basis[Basis.START]:
        found.append(
            f"Clocks are not aligned for {named(unrelated)}: nothing shows that the recordings "
            "ran at the same time, so they are drawn from a common start."
        )
    return found


def _anchor(traces: Sequence[Trace]) -> int:
    """Return the trace that the others are compared with: the first that saw the most meetings."""
    seen = [(len(_meetings(trace)), len(trace.processes)) for trace in traces]
    return seen.index(max(seen))


def _meetings(trace: Trace) -> Column:
    """Return the ticket number that lies before each of the trace's meetings."""
    tickets = trace.tickets
    if not len(tickets):
        return tickets.number
    later = np.flatnonzero(np.diff(tickets.start_ns) > _MEETING_GAP_NS)
    return np.append(0, (tickets.number[later] + tickets.number[later + 1]) // 2)


def _measure(traces: Sequence[Trace], anchor: int) -> dict[int, Placement]:
    job = identity(traces[anchor]).job
    tables = {at: trace.tickets for at, trace in enumerate(traces) if identity(trace).job == job}
    holder = np.concatenate([np.full(len(table), at) for at, table in tables.items()])
    number, start_ns, end_ns = (
        np.concatenate([getattr(table, name) for table in tables.values()])
        for name in ("number", "start_ns", "end_ns")
    )
    order = np.argsort(number, kind="stable")
    lows, highs = [], []
    for rows in np.split(order, np.searchsorted(number[order], _meetings(traces[anchor])[1:])):
        # The earlier ticket's start lies before the later one's end. Near neighbours tell most.
        earlier, later = np.concatenate([[rows[:-gap], rows[gap:]] for gap in (1, 2, 3)], axis=1)
        slack_ns = end_ns[later] - start_ns[earlier]
        highs.append(_distances(holder[later], holder[earlier], slack_ns, anchor, len(traces)))
        lows.append(-_distances(holder[earlier], holder[later], slack_ns, anchor, len(traces)))
    low, high = np.max(lows, axis=0), np.min(highs, axis=0)
    # Where the meetings disagree, the clocks have drifted, and that adds to the error.
    narrowest = np.subtract(highs, lows).min(axis=0)
    error = np.abs(high - low) / 2 + np.where(low > high, narrowest, 0)
    return {
        at: Placement(round((low[at] + high[at]) / 2), Basis.TICKETS, float(error[at]))
        for at in np.flatnonzero(error < _MEETING_GAP_NS).tolist()
        if at != anchor
    }


def _distances(tails: Column, heads: Column, lengths: Column, source: int, size: int) -> Column:
    """Return the shortest path from `source` to each node (Bellman-Ford)."""
    distances = np.full(size, np.inf)
    distances[source] = 0
    for _ in range(_MAX_HOPS):
        np.minimum.at(distances, heads, distances[tails] + lengths)
        distances[source] = 0
    return distances
