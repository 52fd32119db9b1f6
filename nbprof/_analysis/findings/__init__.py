"""What is worth fixing in a profile. Each kind of finding has a file of its own."""

import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from nbprof._analysis.findings import (
    across,
    copy,
    eager_loop,
    host_sync,
    hot_kernel,
    imbalance,
    memory,
    mixed_order,
    nan,
    python,
    recompile,
    reshard,
    slow_compile,
    transfer,
)
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import Ledger
from nbprof._interrupts import is_interrupt
from nbprof._model import Trace

__all__ = ["AT_STAKE", "Finding", "Review", "findings", "review"]

AT_STAKE = ("hot-kernel", "python")  # The kinds whose time no known fix is sure to recover.

# Each claims its time from the ledger, so the more specific causes go first.
_RULES: list[Callable[[Ledger], Iterable[Finding]]] = [
    memory.find,
    recompile.find,
    slow_compile.find,
    copy.find,
    mixed_order.find,
    reshard.find,
    imbalance.find,
    transfer.find,
    eager_loop.find,
    host_sync.find,
    hot_kernel.find,
    python.find,
]
# Those that need no time split, which another tool's file lacks.
_FOREIGN_RULES: list[Callable[[Ledger], Iterable[Finding]]] = [reshard.find, imbalance.find]
_AT_STAKE_WEIGHT = 0.2  # What a fix may be hoped to recover of it.


class Review(NamedTuple):
    findings: list[Finding]
    notes: list[str]
    is_complete: bool


_reviews: weakref.WeakKeyDictionary[Trace, Review] = weakref.WeakKeyDictionary()


def findings(trace: Trace) -> list[Finding]:
    """Return the findings, the most valuable first."""
    return list(review(trace).findings)


def review(trace: Trace) -> Review:
    if (known := _reviews.get(trace)) is None:
        found: list[Finding] = []
        is_complete = not trace.has_gaps
        try:
            if trace.parts:
                found, notes = across.find(trace, _apply_rules), []
            else:
                ledger = Ledger(trace)
                found += _apply_rules(ledger)
                notes = slow_compile.notes(ledger)
        except Exception as error:
            if is_interrupt(error):
                raise
            notes = [f"Some findings are missing because nbprof itself failed: {error!r}."]
            is_complete = False
        found.sort(key=_value, reverse=True)
        known = _reviews[trace] = Review(found, notes, is_complete)
    return known


def _apply_rules(ledger: Ledger) -> Iterator[Finding]:
    yield from nan.findings(ledger.trace)
    distorted = nan.DISTORTED if ledger.trace.check else ()
    for rule in _FOREIGN_RULES if ledger.trace.origin else _RULES:
        yield from (finding for finding in rule(ledger) if finding.kind not in distorted)


def _value(finding: Finding) -> tuple[bool, bool, float]:
    """A wrong result comes first, and whoever asks about memory cares less about time."""
    weight = _AT_STAKE_WEIGHT if finding.kind in AT_STAKE else 1
    return finding.kind == "nan", finding.kind in memory.KINDS, (finding.seconds or 0) * weight
