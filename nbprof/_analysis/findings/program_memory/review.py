"""Runs the rules on the programs whose memory matters, and keeps the remedies that save much."""

import math
from collections.abc import Callable, Iterable, Iterator

from nbprof._analysis.buffers import wording
from nbprof._analysis.buffers.peaks import Peak, peaks
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import Ledger
from nbprof._analysis.findings.program_memory import (
    arguments,
    eager,
    layers,
    mapped,
    scans,
    swelling,
)
from nbprof._analysis.findings.program_memory.footprint import Footprint, Remedy
from nbprof._analysis.findings.setbacks import Setbacks
from nbprof._analysis.findings.wording import code, related
from nbprof._analysis.loops.counts import Calls
from nbprof._analysis.memory import devices
from nbprof._program.memory.plan import Span
from nbprof._program.saved import Launch
from nbprof._units import size

KIND = "program-memory"

RULES: list[Callable[[Footprint], Iterable[Remedy]]] = [
    scans.remedies,
    layers.remedies,
    swelling.remedies,
    mapped.remedies,
    arguments.remedies,
]

MIN_BYTES = 32e6
MIN_SHARE = 0.2  # Of the program's peak.
TRADE_OFF = 2  # A fix that costs time has to save this many times as much, by both measures.
SHARE_OF_PROFILE = 0.1  # Of the most that the device held, with all its arrays.
NEARLY_FULL = 0.5  # Of a device's limit.
_MAX_PROGRAMS = 5


def find(ledger: Ledger) -> Iterator[Finding]:
    """Judge the largest programs, where memory was asked about."""
    trace = ledger.trace
    if not (trace.has_memory or trace.is_inspection):
        return
    known = devices(trace) if trace.has_memory else []
    held = max((device.total_peak_bytes for device in known), default=0)
    limit = min((x.limit_bytes for x in known if x.limit_bytes > 0), default=math.inf)
    least = max(MIN_BYTES, SHARE_OF_PROFILE * held)
    seen, setbacks = set(), Setbacks()
    for peak in peaks(trace)[:_MAX_PROGRAMS]:
        if not peak.program.launches:
            continue
        is_short = peak.total_bytes >= NEARLY_FULL * limit
        for remedy in remedies(ledger, peak, least, is_short, setbacks):
            if remedy.location not in seen:  # One function may be compiled for several shapes.
                seen.add(remedy.location)
                yield finding(ledger, peak, remedy)
    setbacks.raise_first()


def remedies(
    ledger: Ledger, peak: Peak, least_bytes: float, is_short: bool, setbacks: Setbacks
) -> list[Remedy]:
    """Return the best first. Where memory `is_short`, smaller gains are worth their trouble."""
    if peak.total_bytes + arguments.constant_bytes(peak) < least_bytes:
        return []

    def is_worth_it(remedy: Remedy) -> bool:
        factor = TRADE_OFF if remedy.is_trade_off and not is_short else 1
        enough = factor * max(MIN_BYTES, MIN_SHARE * peak.total_bytes)
        is_large = remedy.saved_bytes >= max(enough, least_bytes)
        return is_large and (is_short or not remedy.is_last_resort)

    found = list(filter(is_worth_it, _all_remedies(ledger, peak, setbacks)))
    found.sort(key=lambda one: -one.saved_bytes * one.weight)
    chosen, taken = [], set[Span]()
    for remedy in found:
        if taken.isdisjoint(remedy.spans):
            chosen.append(remedy)
            taken |= remedy.spans
    return chosen


def _all_remedies(ledger: Ledger, peak: Peak, setbacks: Setbacks) -> Iterator[Remedy]:
    if not ledger.trace.is_inspection and (remedy := eager.remedy(ledger.trace, peak)):
        yield remedy
    elif footprint := _footprint(ledger, peak):
        for rule in RULES:
            yield from setbacks.attempt(rule, footprint)


def _footprint(ledger: Ledger, peak: Peak) -> Footprint | None:
    saved = peak.program
    if not (saved.module.jaxpr and peak.plan):
        return None
    calls = Calls(ledger.trace, [saved], saved.launches or [Launch(-1, 0)])
    return Footprint(Program(ledger, calls, saved.module.jaxpr), peak, peak.plan)


def finding(ledger: Ledger, peak: Peak, remedy: Remedy) -> Finding:
    trace = ledger.trace
    need = f"{code(peak.function)} needs {wording.need(trace, peak)} at its peak"
    return Finding(
        kind=KIND,
        location=remedy.location,
        related=related(remedy.location, *remedy.related, trace.location(peak.call)),
        seconds=None,
        count=1,
        title=remedy.title,
        cause=f"{remedy.cause} {need}, and the fix saves about {size(remedy.saved_bytes)}.",
        fix=f"{remedy.action} {remedy.remarks.strip()}".strip(),
    )
