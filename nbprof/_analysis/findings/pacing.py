"""Loops whose pace is set from outside, so that doing less in them only makes them wait more."""

from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings.ledger import PYTHON, Ledger
from nbprof._analysis.findings.regions import Region
from nbprof._model import Kind
from nbprof._model.table import Column

BLOCKED_SHARE = 0.05  # Of the loop. A loader that keeps up is not waited for at all.
RARE = 0.1  # Waits in fewer passes than this, as at an epoch's start, leave the others free.
MIN_PASSES = 10  # To compare two spreads.


class Limit(NamedTuple):
    """The line at which a loop waits for what sets its pace."""

    line: Region
    is_blocked: bool  # On another thread or process. Else it sleeps or polls.


def limit_of(ledger: Ledger, loop: Region) -> Limit | None:
    sites, rows = ledger.trace.sites, loop.sites
    events = rows[ledger.is_op[rows] | (sites.kind[rows] == Kind.SYNC)]
    if not len(events):
        return None
    frequent = events[sites.count[events] >= sites.count[events].max() / 2]
    starts, ends = ledger.times_of(int(frequent[sites.host_ns[frequent].argmax()]))
    gaps_ns = starts[1:] - ends[:-1]
    blocked_ns = sites.blocked_ns[rows]
    if blocked_ns.sum() - _in_rare_passes(gaps_ns) > BLOCKED_SHARE * ledger.elapsed_ns(loop):
        return Limit(ledger.regions.of_site[rows[blocked_ns.argmax()]], is_blocked=True)
    if _keeps_time(ledger, frequent[ledger.is_op[frequent]], ends):
        slowest = rows[ledger.left_by_site(PYTHON)[rows].argmax()]
        return Limit(ledger.regions.of_site[slowest], is_blocked=False)
    return None


def holds_back(ledger: Ledger, loop: Region | None, cost: str) -> bool:
    """Tell whether no fix in `loop` would save anything. `cost` is then named beside the limit."""
    if loop is None or (limit := limit_of(ledger, loop)) is None:
        return False
    ledger.held_back.setdefault(limit.line, []).append(cost)
    return True


def feeds_other_side(ledger: Ledger, loop: Region) -> bool:
    """A loop that reads results may hand them over and wait for the answer, as to a simulator."""
    sites, rows = ledger.trace.sites, loop.sites
    return bool((sites.count[rows][sites.kind[rows] == Kind.SYNC] >= MIN_PASSES).any())


def caveat(ledger: Ledger, loop: Region | None) -> str:
    """Return a sentence for a finding whose loop may be held back."""
    if loop is None or (limit := limit_of(ledger, loop)) is None or not limit.is_blocked:
        return ""
    return (
        f" The loop also waits for another thread or process, at {limit.line.location}. If that "
        "one works ahead, as a loader does, this saves nothing until it is faster."
    )


def _keeps_time(ledger: Ledger, calls: Column, ends: Column) -> bool:
    """Tell whether passes begin more evenly than their steps, which end at `ends`, would allow.

    Work of the loop's own takes as long after a slow step as after a quick one.
    """
    if len(ends) <= MIN_PASSES:
        return False
    calls = calls[ledger.trace.sites.count[calls] == len(ends)]
    timed = [starts for starts, _ in map(ledger.times_of, calls) if len(starts) == len(ends)]
    starts = min(timed, key=lambda starts: int(starts[0]), default=ends)
    return _spread(np.diff(starts)) < _spread(ends - starts) / 2


def _in_rare_passes(gaps_ns: Column) -> float:
    longest = np.sort(gaps_ns)[len(gaps_ns) - int(RARE * len(gaps_ns)) :]
    return float((longest - np.median(gaps_ns)).sum()) if len(longest) else 0


def _spread(values: Column) -> float:
    return float(np.median(np.abs(values - np.median(values))))
