"""The findings of a merged trace: those of each process, with the same one given once."""

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

from nbprof._analysis.findings import slow_host
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import Ledger
from nbprof._analysis.merging.identity import named
from nbprof._model import Location, Trace


def find(
    trace: Trace,
    apply_rules: Callable[[Ledger], Iterable[Finding]],
    attempt: Callable[[Callable[[], Iterable[Finding]]], Iterable[Finding]] = operator.call,
) -> list[Finding]:
    """`attempt` runs the rule that compares the processes, and may catch its failure."""
    ledgers = [(part, Ledger(part.trace)) for part in trace.parts]
    counted = [pair for pair in ledgers if pair[0].is_counted]
    found = list(attempt(lambda: slow_host.find(trace, counted)))
    alike: defaultdict[Hashable, dict[int, Finding]] = defaultdict(dict)
    labels = {_content(at): at.file for at in map(trace.location, range(len(trace.frames)))}
    files = {trace.strings[label] for label in trace.files.label.tolist()}

    def merged(at: Location) -> Location:
        """One process may know a file by another name than the merged trace does."""
        return at if at.file in files else replace(at, file=labels.get(_content(at), at.file))

    for part, ledger in ledgers:
        for finding in apply_rules(ledger):
            at, others = merged(finding.location), tuple(map(merged, finding.related))
            key: Hashable = finding.kind, at
            while part.process in alike[key]:
                key = key, "next"
            alike[key][part.process] = replace(finding, location=at, related=others)
    for same in alike.values():
        typical = sorted(same.values(), key=lambda finding: finding.seconds or 0)[len(same) // 2]
        if len(same) < len(ledgers):
            typical = replace(typical, cause=f"{typical.cause} Seen in {named(same)}.".lstrip())
        found.append(typical)
    return found


def _content(at: Location) -> Hashable:
    return at.line, at.function, at.code
