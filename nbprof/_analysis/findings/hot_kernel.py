"""A line inside compiled code that dominates. The finding says what its kernels are."""

from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings import hot_kernel_kinds
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import DEVICE, Claim, Ledger
from nbprof._analysis.findings.libraries import inside_library
from nbprof._analysis.findings.wording import code, related
from nbprof._analysis.kernel_lines import Split, has_inferred_line, split_kernels
from nbprof._analysis.lines import ESTIMATED_SHARE, line_frames, site_frames
from nbprof._model import Kind
from nbprof._model.table import Column
from nbprof._units import duration, percent

# Of the steady time. No more than five lines can have it, so the list stays short on any machine.
SHARE = 0.2


def find(ledger: Ledger) -> Iterator[Finding]:
    trace, split = ledger.trace, split_kernels(ledger.trace)
    frames = line_frames(trace)[site_frames(split.trace)]
    is_work = np.isin(trace.sites.kind, (Kind.OP, Kind.KERNEL)) & ~ledger.is_latency()
    left_ns = (ledger.left_by_site(DEVICE) * is_work)[split.whole] * split.share
    by_line = np.bincount(frames + 1, left_ns)
    for frame in np.flatnonzero(by_line >= SHARE * ledger.judged_ns) - 1:
        pieces = np.flatnonzero((frames == frame) & (left_ns > 0))
        if ledger.matters(ns := by_line[frame + 1], SHARE):
            pieces = pieces[np.argsort(-left_ns[pieces])]
            ledger.take([Claim(np.unique(split.whole[pieces]), (DEVICE,), ns)])
            yield _finding(ledger, split, int(frame), pieces, left_ns[pieces])


def _finding(ledger: Ledger, split: Split, frame: int, pieces: Column, costs: Column) -> Finding:
    """`pieces` are the line's sites in `split`, the costliest first."""
    trace, sites, own = ledger.trace, ledger.trace.sites, split.trace.sites
    location, rows, ns = trace.location(frame), split.whole[pieces], float(costs.sum())
    is_kernel = sites.kind[rows] == Kind.KERNEL
    is_estimated = own.inferred_ns[pieces].sum() > ESTIMATED_SHARE * own.cost_ns[pieces].sum()
    amount = f"{'about ' if is_estimated else ''}{percent(ns, trace.wall_ns)} of the time"
    if costs[is_kernel].sum() >= ns / 2:
        title = f"This line's kernels take {amount} ({duration(ns)})."
        kernel_ns = np.bincount(rows, costs * is_kernel)
        shares = np.bincount(rows, split.share[pieces])
        lead, cause, fix = hot_kernel_kinds.explain(trace, location, kernel_ns, shares, ns)
        if has_inferred_line(trace)[lead]:
            cause += " XLA names no line for it, so this line is inferred."
    else:
        title = f"This line's calls take {amount} ({duration(ns)})."
        lead = int(rows[~is_kernel][0])
        cause, fix = _unseen(ledger, lead)
    inside = inside_library(split.trace, own.stack[pieces], costs)
    cause, fix = f"{cause} {inside.cause}".strip(), f"{fix} {inside.fix}".strip()
    path = trace.user_path(int(own.stack[pieces[rows == lead][0]]))
    launchers = np.unique(np.where(sites.launcher[rows] >= 0, sites.launcher[rows], rows))
    return Finding(
        kind="hot-kernel",
        location=location,
        related=related(location, ledger.regions.of_site[lead], *map(trace.location, path[::-1])),
        seconds=ns / 1e9,
        count=int(sites.count[launchers].sum()),
        title=title,
        cause=cause,
        fix=fix,
    )


def _unseen(ledger: Ledger, call: int) -> tuple[str, str]:
    """Return the cause and the fix for waiting that no kernel explains."""
    trace, sites = ledger.trace, ledger.trace.sites
    calls = f"The calls of {code(ledger.text(sites.name[call]))}"
    by_hand = "Time its parts as functions of their own."
    if not trace.has_kernels:
        is_off = trace.kernels_option == "off"
        fix = "Profile it with kernels on to find the line inside it." if is_off else by_hand
        return f"{calls} hold up the host. No kernels were traced, so why is not known.", fix
    if not (sites.scaled[call] or np.isnan(sites.device_ns[call])):
        return f"{calls} take longer than their kernels. Why is not known.", by_hand
    fix = 'Profile it with `kernels="all"` to see whether a line inside it does.'
    if trace.kernels_option == "all":
        fix = "Profile a shorter run, such as one with fewer passes, so that all is traced."
    return f"{calls} were not all traced, and no kernel that was seen explains this time.", fix
