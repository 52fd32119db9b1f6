"""Runs the rules on the programs that took time, and turns what they say into findings."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from weakref import WeakKeyDictionary

from nbprof._analysis.findings import hot_kernel
from nbprof._analysis.findings.compiled import (
    algorithms,
    batching,
    copies,
    device,
    latency,
    sampling,
    waste,
)
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program, Time
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import DEVICE, USUAL_SHARE, Ledger
from nbprof._analysis.findings.setbacks import Setbacks
from nbprof._analysis.findings.wording import related
from nbprof._analysis.loops.counts import Calls, by_line
from nbprof._model import Trace
from nbprof._program.saved import programs as saved_programs
from nbprof._units import duration

RULES: list[Callable[[Program], Iterable[Diagnosis]]] = [
    copies.diagnose,
    batching.diagnose,
    waste.diagnose,
    algorithms.diagnose,
    device.diagnose,
    sampling.diagnose,
    latency.diagnose,
]

# One line may run several programs, as for several shapes, and their findings add up.
_PROGRAM_SHARE = USUAL_SHARE / 4

_Found = list[tuple[Diagnosis, Program]]
_unpriced: WeakKeyDictionary[Ledger, list[_Found]] = WeakKeyDictionary()


def programs(ledger: Ledger, *, only_costly: bool = False) -> Iterator[Program]:
    """Yield the programs whose jaxpr was saved. Reading one takes time."""
    waited_ns = ledger.left_by_site(DEVICE)
    for saved in saved_programs(ledger.trace):
        for launches in by_line(ledger.trace, [saved]):
            calls = Calls(ledger.trace, [saved], launches)
            ns = waited_ns[calls.all_sites].sum() + waited_ns[[x.site for x in launches]].sum()
            if (not only_costly or ledger.matters(ns, _PROGRAM_SHARE)) and saved.module.jaxpr:
                yield Program(ledger, calls, saved.module.jaxpr)


def has_evidence(trace: Trace) -> bool:
    return trace.has_kernels and any(one.module.graph.proto.jaxpr for one in saved_programs(trace))


def find(ledger: Ledger) -> Iterator[Finding]:
    """Yield the findings that promise a saving. A rule that fails does so after the others ran."""
    groups: dict[tuple[object, ...], _Found] = {}
    setbacks = Setbacks()
    for program in programs(ledger, only_costly=True):
        for rule in RULES:
            for one in setbacks.attempt(rule, program):
                key = one.kind, one.location, one.fix, math.isnan(one.saving)
                groups.setdefault(key, []).append((one, program))
    priced = [group for key, group in groups.items() if not key[-1]]
    unpriced = [group for key, group in groups.items() if key[-1]]
    taken = yield from _findings(ledger, priced, USUAL_SHARE)
    _unpriced[ledger] = [_without(group, taken) for group in unpriced]
    setbacks.raise_first()


def find_at_stake(ledger: Ledger) -> Iterator[Finding]:
    """Yield the findings that know a cause and a fix, but not what that saves."""
    groups = _unpriced.pop(ledger, [])
    exact = [group for group in groups if not group[0][0].is_general]
    taken = yield from _findings(ledger, exact, hot_kernel.SHARE)
    general = [_without(group, taken) for group in groups if group[0][0].is_general]
    yield from _findings(ledger, general, hot_kernel.SHARE)


def _findings(ledger: Ledger, groups: list[_Found], share: float) -> Generator[Finding, None, Time]:
    """Where two rules name the same time, the one that is worth more gets it. Return what went."""
    taken = Time()
    while groups := [group for group in groups if ledger.matters(_worth(group), share)]:
        best = max(groups, key=_worth)
        time = _time(best)
        ns = _worth(best) * ledger.take(time.claims()) / time.ns
        if ledger.matters(ns, share):
            yield _finding(best, time, ns)
        taken |= time
        groups = [_without(group, time) for group in groups if group is not best]
    return taken


def _time(group: _Found) -> Time:
    return Time(frozenset().union(*(one.time.parts for one, _ in group)))


def _worth(group: _Found) -> float:
    savings = {
        part: 1 if math.isnan(one.saving) else min(max(one.saving, 0), 1)
        for one, _ in group
        for part in one.time.parts
    }
    return math.fsum(part.ns * saving for part, saving in savings.items())


def _without(group: _Found, time: Time) -> _Found:
    return [(one._replace(time=one.time - time), program) for one, program in group]


def _finding(group: _Found, time: Time, ns: float) -> Finding:
    lead, program = max(group, key=lambda found: found[0].time.ns)
    call = program.trace.location(program.saved.line((), program.calls.site))
    return Finding(
        kind="hot-kernel" if math.isnan(lead.saving) else lead.kind,
        location=lead.location,
        related=related(lead.location, *lead.related, call),
        seconds=ns / 1e9,
        count=round(sum(x.count for x in {program for _, program in group} if x.count > 0)),
        title=f"{lead.title} (about {duration(time.ns)}).",
        cause=lead.cause,
        fix=lead.fix,
        topic=lead.kind if math.isnan(lead.saving) else "",
    )
