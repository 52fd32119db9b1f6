"""The processes that the others of their job wait for, and the line that holds them up.

This needs no common clock. A slow process spends more time on work of its own, and the launches of
the others stay in flight for about as much longer.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import DEVICE, HOST, PYTHON, Claim, Ledger
from nbprof._analysis.findings.wording import related
from nbprof._analysis.lines import line_frames, site_frames
from nbprof._analysis.merging.identity import identity, named
from nbprof._model import Kind, Trace
from nbprof._model.table import Column
from nbprof._model.trace import Part
from nbprof._units import duration, percent

SHARE = 0.15  # Of the wall time. Processes never keep exactly in step.
# How many times the usual time the line must take, to stand clear of the noise between machines,
SLOWER = 1.25
SLOWER_IF_SCALED = 1.5  # and of the error of kernels that were scaled up from a few calls.
# The share of the waiting for a call that its kernels must explain in every process. What they
# leave over has to be too little to make a line seem `SLOWER`.
SEEN = 1 / SLOWER

# By pool of the ledger: what the time goes to, and what to do.
_CAUSES = [
    (
        "Python, NumPy or I/O",
        "Give each process the same share of this work, or move it out of the loop or into a "
        "thread. If the shares are equal already, check that host's disk, network and load.",
    ),
    ("compiling", "Give every process the same shapes and settings, so that they compile alike."),
    ("dispatch", "Make the same calls in every process, or put these into one jitted function."),
    ("transfers", "Let each process move only its own shard of the data."),
    (
        "kernels",
        "Spread this work evenly over the processes. If it is even already, that host's devices "
        "are slower, or something else is using them.",
    ),
]


class _Usage(NamedTuple):
    part: Part
    ledger: Ledger
    line: Column  # Of each site: one more than its frame in the merged trace.
    work_ns: Column  # By pool and line.
    waiting: Column  # The sites at which it may have waited for another process.
    waiting_ns: float  # In flight without computing, as far as kernels tell the two apart.

    @property
    def own_ns(self) -> float:
        return float(self.work_ns.sum())


def find(trace: Trace, ledgers: Sequence[tuple[Part, Ledger]]) -> Iterator[Finding]:
    """`trace` is the merged one. The time is claimed from the ledgers of its parts."""
    jobs = {identity(part.trace).job for part, _ in ledgers}
    if len(ledgers) < 2 or len(jobs) > 1 or "" in jobs:
        return
    lines = line_frames(trace)[site_frames(trace)] + 1
    unseen = np.concatenate([part.sites[_unseen_calls(ledger)] for part, ledger in ledgers])
    sites, size = trace.sites, len(trace.frames) + 1
    compared = (sites.kind == Kind.KERNEL) & (sites.collective == 0)
    compared &= ~np.isin(sites.launcher, unseen)
    is_scaled = np.bincount(lines, compared & sites.scaled, size) > 0
    usages = [_usage(part, ledger, lines, size, compared) for part, ledger in ledgers]
    usages.sort(key=lambda usage: usage.own_ns)
    usual = usages[: (len(usages) + 1) // 2]
    usual_ns = np.median([usage.work_ns for usage in usual], axis=0)
    waiting_ns = float(np.median([usage.waiting_ns for usage in usual]))

    by_line: dict[int, list[tuple[float, _Usage]]] = {}
    for usage in reversed(usages[len(usual) :]):
        excess_ns = usage.own_ns - usual[-1].own_ns
        lost_ns = min(excess_ns, waiting_ns - usage.waiting_ns)
        line = int((usage.work_ns - usual_ns).sum(0).argmax())
        factor = SLOWER_IF_SCALED if is_scaled[line] else SLOWER
        is_slower = usage.work_ns[:, line].sum() >= factor * usual_ns[:, line].sum()
        if is_slower and usage.ledger.matters(lost_ns, SHARE):
            by_line.setdefault(line, []).append((lost_ns, usage))
    slow = {usage.part.process for group in by_line.values() for _, usage in group}
    longest_ns = max((ns for group in by_line.values() for ns, _ in group), default=0)
    for usage in usages:
        if usage.part.process not in slow:
            usage.ledger.take([Claim(usage.waiting, (DEVICE,), longest_ns)])
    for line, group in by_line.items():
        for lost_ns, usage in group:
            # The rules for compiles, eager ops and transfers have more to say about those.
            usage.ledger.take(
                [Claim(np.flatnonzero(usage.line == line), (PYTHON, DEVICE), lost_ns)]
            )
        yield _finding(trace, line, group, usual_ns, usual[0])


def _unseen_calls(ledger: Ledger) -> Column:
    """Kernels that the windows of one process have missed are not faster there."""
    return np.flatnonzero(
        ledger.left_by_site(DEVICE) * ledger.is_op > (1 - SEEN) * ledger.waited_ns
    )


def _usage(part: Part, ledger: Ledger, lines: Column, size: int, compared: Column) -> _Usage:
    sites, line = part.trace.sites, lines[part.sites[:-1]]
    computes = compared[part.sites[:-1]]
    pools = [ledger.left_by_site(pool) for pool in HOST] + [ledger.left_by_site(DEVICE) * computes]
    waiting = np.flatnonzero(~computes)
    at_syncs_ns = ledger.left(np.flatnonzero(sites.kind == Kind.SYNC), DEVICE)
    return _Usage(
        part,
        ledger,
        line,
        work_ns=np.array([np.bincount(line, ns, size) for ns in pools]),
        waiting=waiting,
        waiting_ns=float(ledger.busy_ns.sum() - sites.device_ns[computes].sum() + at_syncs_ns),
    )


def _finding(
    trace: Trace, line: int, group: list[tuple[float, _Usage]], usual_ns: Column, other: _Usage
) -> Finding:
    lost_ns, slowest = max(group, key=lambda pair: pair[0])
    more_ns = slowest.work_ns - usual_ns
    what, fix = _CAUSES[int(more_ns[:, line].argmax())]
    who = named(usage.part.process for _, usage in group)
    if len(group) == 1 and slowest.part.host:
        who += f" ({slowest.part.host})"
    theirs_ns = usual_ns[:, line].sum()
    theirs = f"{duration(theirs_ns)} in the others" if theirs_ns else "the others do not run it"
    cause = (
        f"This line works for {duration(slowest.work_ns[:, line].sum())} in process "
        f"{slowest.part.process}, and {theirs}. The difference is mostly {what}."
    )
    waits = other.waiting[np.argsort(-other.part.trace.sites.handed_ns[other.waiting])[:1]]
    excess_ns = more_ns.sum(0)
    also = [at for at in np.argsort(-excess_ns)[:3] if excess_ns[at] > excess_ns[line] / 4]
    location, sites = trace.location(line - 1), slowest.part.trace.sites
    calls = sites.count[slowest.line == line]
    return Finding(
        kind="imbalance",
        location=location,
        related=related(location, *(trace.location(at - 1) for at in (*other.line[waits], *also))),
        seconds=lost_ns / 1e9,
        count=len(slowest.part.trace.steps) or max(int(calls.max(initial=1)), 1),
        title=f"The others wait for {who} for {percent(lost_ns, trace.wall_ns)} of the time.",
        cause=cause,
        fix=fix,
    )
