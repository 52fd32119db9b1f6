"""Jitted calls that take longer to make than to run, for a reason that can be removed."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings import pacing
from nbprof._analysis.findings.call_reasons import REASONS, Calls, Reason
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import DEVICE, Ledger
from nbprof._analysis.findings.regions import Region
from nbprof._analysis.findings.wording import code, related
from nbprof._model.compiles import MANY_CALLS
from nbprof._units import counted, duration

SHARE = 0.3  # Of the steady time. Every call has some overhead, and these fixes cost clarity.


def find(ledger: Ledger) -> Iterator[Finding]:
    for calls in _repeated_calls(ledger):
        for explain in REASONS:
            if (reason := explain(ledger, calls)) and (finding := _judge(ledger, calls, reason)):
                yield finding
                break


def region_above(ledger: Ledger, site: int, depth: int) -> Region:
    """Return the line that is `depth` frames above the innermost one of a site."""
    stack = int(ledger.trace.sites.stack[site])
    for _ in range(min(depth, len(ledger.trace.path(stack)) - 1)):
        stack = int(ledger.trace.stacks.parent[stack])
    return ledger.regions.of_stack(stack)


def _repeated_calls(ledger: Ledger) -> Iterator[Calls]:
    facts, sites = ledger.trace.call_facts, ledger.trace.sites
    groups: defaultdict[tuple[Region, int], list[int]] = defaultdict(list)
    for row in np.flatnonzero(sites.count[facts.site] >= MANY_CALLS).tolist():
        site = int(facts.site[row])
        line = region_above(ledger, site, int(facts.depth[row]))
        groups[line, facts.transformation[row] or sites.name[site]].append(row)
    for (line, _), rows in groups.items():
        its = facts.site[rows]
        row = rows[int(sites.count[its].argmax())]
        site = int(facts.site[row])
        count = sites.count[site] if facts.transformation[row] else sites.count[its].sum()
        yield Calls(line, its, row, site, int(count), code(ledger.text(sites.name[site])))


def _judge(ledger: Ledger, calls: Calls, reason: Reason) -> Finding | None:
    loop = ledger.loop_of(calls.site)
    waiting_ns = ledger.price(claim for claim in reason.claims if DEVICE in claim.pools)
    ns = min(ledger.price(reason.claims), ledger.exposed(loop) + waiting_ns)
    work_ns = ledger.kernel_ns[calls.sites].sum()
    if ns < work_ns or not ledger.matters(ns, SHARE):
        return None
    if pacing.holds_back(ledger, loop, "the overhead of its calls"):
        return None
    cause = f"{reason.cause} That adds {duration(ns / calls.calls)} to each call"
    if not np.isnan(work_ns):
        cause += f", whose kernels take {duration(work_ns / calls.calls)}"
    cause += "." + ledger.guess_note(reason.claims)
    ledger.take(reason.claims)
    location = calls.line.location
    return Finding(
        kind="call-overhead",
        location=location,
        related=related(location, ledger.regions.of_site[calls.site], calls.line.caller, loop),
        seconds=ns / 1e9,
        count=calls.calls,
        title=f"{counted(calls.calls, 'call')} of {calls.name} {reason.title}.",
        cause=cause,
        fix=reason.fix,
    )
