"""Puts the recordings of several processes on one clock."""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from nbprof._analysis.merging.identity import identity, named, span_ns
from nbprof._model import Trace
from nbprof._model.processes import Tickets
from nbprof._model.table import Column
from nbprof._units import duration

_MEETING_GAP_NS = 5_000_000_000
_MAX_HOPS = 8
_SHARP = 3  # Times the width of the narrowest bounds.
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
    seen = [(_meetings(trace).max(initial=-1), len(trace.processes)) for trace in traces]
    return seen.index(max(seen))


def _meetings(trace: Trace) -> Column:
    """Return for each ticket the number of its meeting."""
    starts = trace.tickets.start_ns
    return np.cumsum(np.diff(starts, prepend=starts[:1]) > _MEETING_GAP_NS)


def _measure(traces: Sequence[Trace], anchor: int) -> dict[int, Placement]:
    """Clocks drift, so each one has an offset for each of its meetings. Those are the nodes."""
    job = identity(traces[anchor]).job
    drew = [at for at, t in enumerate(traces) if len(t.tickets) and identity(t).job == job]
    if anchor not in drew:
        return {}
    meetings = [_meetings(traces[at]) for at in drew]
    firsts = np.cumsum([0, *(own[-1] + 1 for own in meetings)])
    holder = np.repeat(drew, np.diff(firsts))
    node = np.concatenate([own + first for own, first in zip(meetings, firsts, strict=False)])
    tickets = Tickets.concatenate([traces[at].tickets for at in drew])
    order = np.argsort(tickets.number, kind="stable")
    # An earlier ticket's start lies before a later one's end. Near neighbours tell the most.
    earlier, later = np.concatenate([[order[:-gap], order[gap:]] for gap in (1, 2, 3)], axis=1)
    slack_ns = tickets.end_ns[later] - tickets.start_ns[earlier]
    highs = _distances(node[later], node[earlier], slack_ns, holder == anchor)
    lows = -_distances(node[earlier], node[later], slack_ns, holder == anchor)
    is_bounded = (holder != anchor) & (highs - lows < _MEETING_GAP_NS)
    return {
        at: _between(lows[own := is_bounded & (holder == at)], highs[own])
        for at in np.unique(holder[is_bounded]).tolist()
    }


def _distances(tails: Column, heads: Column, lengths: Column, is_source: Column) -> Column:
    """Return the shortest path from a source to each node (Bellman-Ford)."""
    distances = np.where(is_source, 0, np.inf)
    for _ in range(_MAX_HOPS):
        np.minimum.at(distances, heads, distances[tails] + lengths)
        distances[is_source] = 0
    return distances


def _between(lows: Column, highs: Column) -> Placement:
    """Return one offset for the bounds of all meetings. Their drift becomes part of its error."""
    widths = np.abs(highs - lows)
    # A meeting that was held up counts only with what it proves.
    is_sharp = widths <= _SHARP * widths.min()
    edges = [*lows[is_sharp], *highs[is_sharp], lows.max(), highs.min()]
    return Placement(round((min(edges) + max(edges)) / 2), Basis.TICKETS, np.ptp(edges) / 2)
