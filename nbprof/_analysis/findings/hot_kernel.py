"""A line inside compiled code that dominates."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import DEVICE, Claim, Ledger
from nbprof._analysis.findings.wording import code, related
from nbprof._analysis.lines import line_frames, site_frames
from nbprof._analysis.roofline import advice
from nbprof._model import Kind
from nbprof._model.table import Column
from nbprof._units import duration, percent

SHARE = 0.2  # Of the wall time.

_GENERAL = (
    "This is the work itself. Give it smaller inputs, run it less often, or use a cheaper op."
)
_CALLBACKS = ("debug_callback", "debug_print", "pure_callback", "io_callback")
_FIXES = {
    **dict.fromkeys(
        _CALLBACKS,
        "Each callback stops the program to run Python. Return the values instead, and use them "
        "after the call.",
    ),
    "depthwise-convolution": (
        "XLA's CPU kernel for this is slow. On a CPU, write it as a sum of shifted slices of the "
        "input, each times one weight per channel."
    ),
    "sort": "If only the largest few are needed, use `jax.lax.top_k`. Else sort less often.",
    "while": "Take fewer passes, or use ops on whole arrays where the passes are independent.",
}


def find(ledger: Ledger) -> Iterator[Finding]:
    trace = ledger.trace
    frames = line_frames(trace)[site_frames(trace)]
    left_ns = ledger.left_by_site(DEVICE) * np.isin(trace.sites.kind, (Kind.OP, Kind.KERNEL))
    left_ns *= ~ledger.is_latency()
    by_line = np.bincount(frames + 1, left_ns)
    for frame in np.flatnonzero(by_line >= SHARE * trace.wall_ns) - 1:
        rows = np.flatnonzero((frames == frame) & (left_ns > 0))
        if ledger.matters(by_line[frame + 1], SHARE):
            rows = rows[np.argsort(-left_ns[rows])]
            ns = ledger.take([Claim(rows, (DEVICE,))])
            yield _finding(ledger, int(frame), rows, left_ns[rows], ns)


def _finding(ledger: Ledger, frame: int, rows: Column, costs: Column, ns: float) -> Finding:
    trace, sites = ledger.trace, ledger.trace.sites
    by_operation: Counter[int] = Counter()
    for row, cost_ns in zip(rows.tolist(), costs.tolist(), strict=True):
        by_operation[int(sites.operation[row])] += cost_ns
    main, main_ns = by_operation.most_common(1)[0]
    lead = int(rows[sites.operation[rows] == main][0])
    launcher = int(sites.launcher[lead]) if sites.launcher[lead] >= 0 else lead
    name, operation = code(ledger.text(sites.name[launcher])), ledger.text(main)
    if operation:
        inside = "" if sites.eager[launcher] else f", inside {name}"
        scope = ledger.text(sites.scope[lead])
        cause = (
            f"{percent(main_ns, ns)} of that is {code(operation)}{inside}, "
            f"most of all {f'at {code(scope)} ' if scope else ''}on "
            f"{code(ledger.text(sites.shape[lead]))}."
        )
        fix = _FIXES.get(operation) or advice(trace, trace.location(frame)) or _GENERAL
    else:
        cause = f"The host waits for {name}, whose kernels were not all seen."
        fix = 'Profile it with `kernels="all"` to find the line inside it.'
    if sites.collective[lead]:
        fix = (
            "This is communication. Shard so that less data crosses between the devices, or do "
            "more work for each exchange."
        )
    if library := ledger.main_library(rows, costs):
        cause += f" The ops are {library}'s."
    location, call = trace.location(frame), ledger.regions.of_site[lead]
    callers = map(trace.location, reversed(trace.user_path(int(sites.stack[lead]))))
    launchers = np.unique(np.where(sites.launcher[rows] >= 0, sites.launcher[rows], rows))
    share = percent(ns, trace.wall_ns)
    return Finding(
        kind="hot-kernel",
        location=location,
        related=related(location, call, *callers),
        seconds=ns / 1e9,
        count=int(sites.count[launchers].sum()),
        title=f"This line's kernels take {share} of the time ({duration(ns)}).",
        cause=cause,
        fix=fix,
    )
