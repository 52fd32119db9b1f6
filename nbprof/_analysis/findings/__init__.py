"""What is worth fixing in a profile. Each kind of finding has a file of its own."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from nbprof._analysis.findings import (
    across,
    coverage,
    debug_flag,
    first_calls,
    memory,
    nan,
    rules,
    slow_compile,
    untimed,
    waits,
)
from nbprof._analysis.findings.coverage import Coverage
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.imports import import_sites
from nbprof._analysis.findings.ledger import COMPILE, Claim, Ledger
from nbprof._analysis.findings.rules import Rule
from nbprof._garbage import uncollected
from nbprof._interrupts import is_interrupt
from nbprof._model import Trace

__all__ = ["AT_STAKE", "Coverage", "Finding", "Review", "findings", "review"]

AT_STAKE = tuple(rule.kind for rule in (*rules.OF_TIME_AT_STAKE, rules.COMPILE_CACHE))

# It only orders the list: a sure saving goes before work that may be needed, unless that work is
# several times as long. No figure depends on it.
_AT_STAKE_WEIGHT = 0.2

Item = TypeVar("Item")


class Review(NamedTuple):
    findings: list[Finding]
    notes: list[str]
    is_complete: bool  # No hook was missing, and no rule failed.
    checked: Sequence[str] = ()  # What was sought in full, such as "recompiles".
    failed: Sequence[str] = ()  # What could not be, because nbprof failed.
    coverage: Coverage | None = None


_reviews: weakref.WeakKeyDictionary[Trace, Review] = weakref.WeakKeyDictionary()


def findings(trace: Trace) -> list[Finding]:
    """Return the findings, the most valuable first."""
    return list(review(trace).findings)


@uncollected
def review(trace: Trace) -> Review:
    if (known := _reviews.get(trace)) is None:
        failures = _Failures()
        made = (_review_merged if trace.parts else _review_one)(trace, failures)
        known = _reviews[trace] = made._replace(
            findings=sorted(made.findings, key=_value, reverse=True),
            notes=[*failures.notes.values(), *made.notes],
            is_complete=not (failures.notes or (trace.has_gaps and not trace.is_inspection)),
            failed=list(failures.notes),
        )
    return known


class _Failures:
    """Lets one check fail without losing the others."""

    def __init__(self) -> None:
        self.notes: dict[str, str] = {}  # By what was sought.

    def attempt(self, sought: str, find: Callable[[], Iterable[Item]]) -> list[Item]:
        """Return what `find` yields before it ends or fails."""
        found: list[Item] = []
        try:
            found += find()
        except Exception as error:
            if is_interrupt(error):
                raise
            self.notes[sought] = (
                f"The check for {sought} did not finish, because nbprof itself failed: {error!r}."
            )
        return found


class _Reviewer:
    """Applies the rules to the trace of one process."""

    def __init__(self, trace: Trace, failures: _Failures) -> None:
        self._trace, self._failures = trace, failures
        self.checked: list[str] = []
        self.notes: list[str] = []
        self.coverage: Coverage | None = None

    def find(self, ledger: Ledger | None = None) -> list[Finding]:
        """A given `ledger` may hold claims already."""
        if self._trace.is_inspection:
            return list(self._apply(untimed.RULES, untimed.ledger_of(self._trace)))
        found = self._failures.attempt("NaNs", partial(nan.findings, self._trace))
        return found + self._failures.attempt(
            "slow code", lambda: self._find_in(ledger or Ledger(self._trace))
        )

    def _find_in(self, ledger: Ledger) -> Iterable[Finding]:
        if self._trace.origin:
            yield from self._apply(rules.OF_DEVICES, ledger)
            return
        # Imports and compiles happen once, so they must not hide what happens in every run.
        imports_ns = ledger.take([Claim(import_sites(self._trace), coverage.POOLS)])
        ledger.judged_ns -= imports_ns
        whole_ns = coverage.unclaimed_ns(ledger)
        compile_ns = float(ledger.left_by_site(COMPILE).sum())
        yield from self._apply([rules.MEMORY, *rules.OF_COMPILES], ledger)
        self.notes = self._failures.attempt("first compiles", partial(slow_compile.notes, ledger))
        ledger.judged_ns = max(ledger.judged_ns - compile_ns, 0)

        def steady(chosen: Iterable[Rule]) -> Iterable[Finding]:
            found = self._apply(chosen, ledger)
            kept = (one for one in found if not first_calls.may_explain(ledger, one, compile_ns))
            return (waits.followed(self._trace, one) for one in kept)

        unclaimed_ns = ledger.left_by_site(COMPILE).sum()
        yield from (found := list(steady(rules.OF_STEADY_TIME)))
        self.notes += debug_flag.notes(self._trace, found)
        # Tracing that a loop repeats, as when Flax checks shapes, is part of every run.
        ledger.judged_ns += float(unclaimed_ns - ledger.left_by_site(COMPILE).sum())
        claimed_ns = whole_ns - coverage.unclaimed_ns(ledger)
        self.coverage = coverage.measure(ledger, claimed_ns=claimed_ns, imports_ns=imports_ns)
        yield from steady(rules.OF_TIME_AT_STAKE)
        yield from self._apply([rules.COMPILE_CACHE], ledger)

    def _apply(self, chosen: Iterable[Rule], ledger: Ledger) -> Iterable[Finding]:
        for rule in chosen:
            if self._trace.check and rule.kind in nan.DISTORTED:
                continue
            yield from self._failures.attempt(rule.sought, partial(rule.find, ledger))
            is_whole = rule.has_evidence(self._trace) and rule.sought not in self._failures.notes
            if is_whole and rule.kind not in AT_STAKE:
                self.checked.append(rule.sought)


def _review_one(trace: Trace, failures: _Failures) -> Review:
    reviewer = _Reviewer(trace, failures)
    found = reviewer.find()
    return Review(found, reviewer.notes, True, reviewer.checked, coverage=reviewer.coverage)


def _review_merged(trace: Trace, failures: _Failures) -> Review:
    """The notes of each process are among those of the merged trace already."""
    reviewers = {part.trace: _Reviewer(part.trace, failures) for part in trace.parts}
    attempt = partial(failures.attempt, "a slow process")
    found = failures.attempt(
        "slow code",
        partial(across.find, trace, lambda ledger: reviewers[ledger.trace].find(ledger), attempt),
    )
    first, *others = (reviewer.checked for reviewer in reviewers.values())
    checked = [sought for sought in dict.fromkeys(first) if all(sought in one for one in others)]
    counted = [reviewers[part.trace].coverage for part in trace.parts if part.is_counted]
    known = [one for one in counted if one]
    mean = Coverage.mean(known) if len(known) == len(counted) else None
    return Review(found, [], True, checked, coverage=mean)


def _value(finding: Finding) -> tuple[bool, bool, bool, float]:
    """A wrong result comes first, and whoever asks about memory cares less about time.

    A missing cache is no fault of the code, so it comes last however long the compile was.
    """
    weight = _AT_STAKE_WEIGHT if finding.kind in AT_STAKE else 1
    kind, seconds = finding.kind, (finding.seconds or 0) * weight
    return kind == "nan", kind in memory.KINDS, kind != rules.COMPILE_CACHE.kind, seconds
