"""Host code that leaves the device idle."""

import re
from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings import pacing, waits
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import HOST, JAX, MIN_REPEATS, MOST, PYTHON, Claim, Ledger
from nbprof._analysis.findings.regions import Region
from nbprof._analysis.findings.wording import listed, related
from nbprof._model import Kind
from nbprof._model.table import Column
from nbprof._units import duration

SHARE = 0.2  # Of the wall time. No fix is sure here, so it takes twice the usual share.
# Of a line's dispatch and hooks. Freeing results and entering the hooks pass for its own Python.
UNTIMED_SHARE = 0.25

_GRAPH_WALK = re.compile(r"\bnnx\.(?:split|merge|update|state|clone)\(")


def find(ledger: Ledger) -> Iterator[Finding]:
    root, sites = ledger.regions.root, ledger.trace.sites
    repeated = np.flatnonzero(ledger.is_op & (sites.count >= MIN_REPEATS)).tolist()
    loops = set(map(ledger.loop_of, repeated))
    for lines in list(_pieces(ledger, root, loops)):
        rows = np.concatenate([line.own for line in lines])
        is_limit = any(line in ledger.held_back for line in lines)
        if not (ledger.matters(ns := ledger.left(rows, PYTHON), SHARE) or (is_limit and ns)):
            continue
        loop = next((one for one in lines[0].lineage if one.is_loop or one in loops), None)
        ns *= ledger.exposed(loop or root) / ledger.left((loop or root).sites, *HOST)
        in_calls_ns = (sites.dispatch_ns[rows] + sites.overhead_ns[rows]).sum()
        sure_ns = ns - _preempted_ns(ledger, rows) - UNTIMED_SHARE * in_calls_ns
        if is_limit or (sure_ns >= SHARE * ledger.judged_ns and ledger.matters(sure_ns, SHARE)):
            lines.sort(key=lambda one: (one not in ledger.held_back, -ledger.left(one.own, PYTHON)))
            yield _finding(ledger, lines, loop, ns)
            ledger.take([Claim(rows, (PYTHON,), ns)])


def _preempted_ns(ledger: Ledger, sites: Column) -> float:
    """A launch wakes XLA's threads, which may take the core from the line that made it."""
    trace = ledger.trace
    if not ledger.is_op[sites].any():
        return 0
    return float(trace.threads.run_queue_ns[trace.threads.name == trace.tracks.name[0]].sum())


def _pieces(ledger: Ledger, region: Region, loops: set[Region]) -> Iterator[list[Region]]:
    """Yield the lines that make one piece of host work: all that a loop or a line does in it."""
    on_host: list[Region] = []
    for child in region.children.values():
        if ledger.is_op[child.sites].any():
            yield from _pieces(ledger, child, loops)
        elif region.loop or not loops.isdisjoint(region.lineage):
            on_host += child.walk()
        else:
            yield list(child.walk())
    if region.parent:
        yield [region, *on_host]


def _explain(ledger: Ledger, lines: list[Region], loop: Region | None) -> tuple[str, str]:
    """Return the cause and the fix."""
    sites, line = ledger.trace.sites, lines[0]
    rows = np.concatenate([one.own for one in lines])
    limit = pacing.limit_of(ledger, loop) if loop else None
    wait = waits.wait_at(ledger.trace, line.location)
    if wait and wait.ns >= waits.MOST * wait.line_ns:
        cause, fix = waits.explain(ledger.trace, wait)
        return cause + _limit_remark(ledger, line), fix
    if limit and limit.line is line and (limit.is_blocked or line in ledger.held_back):
        cause = "This line waits for another thread or process, such as a loader, pass after pass."
        fix = "Make that one faster, or run more of them side by side."
        if not limit.is_blocked:
            cause = "This line takes longer whenever the step is quicker, so it sets the pace."
            fix = "Speed up what it waits or polls for, or raise the rate that it keeps to."
        return cause + _limit_remark(ledger, line), fix
    if ledger.left(rows[sites.kind[rows] == Kind.OTHER], PYTHON) > ledger.left(rows, PYTHON) / 2:
        return (
            "Most of it is Python's garbage collector, which this line set off.",
            "Hold many small values in NumPy arrays, or call `gc.freeze()` after setting up.",
        )
    if loop and _GRAPH_WALK.search(line.location.code):
        return (
            "Flax NNX walks the whole graph of the modules here, in Python, on every pass.",
            "Call `nnx.split` once before the loop and `nnx.update` once after it. In between, "
            "pass only the state, and call `nnx.merge` inside the jitted step.",
        )
    measured = rows[~np.isnan(sites.jax_ns[rows])]
    if ledger.left(measured, JAX) > ledger.left(rows, PYTHON) / 2:
        calls = line.sites[ledger.is_op[line.sites]]
        library = ledger.main_library(calls, sites.count[calls])
        return (
            f"Most of it is the Python of {f'{library} and ' if library else ''}JAX itself.",
            "Do more in each call, under one `jax.jit`, or pass it fewer and simpler arguments.",
        )
    total_ns, line_ns = sites.python_ns[rows].sum(), sites.python_ns[line.own].sum()
    cause = "It is Python, NumPy or I/O on this line."
    if line_ns < MOST * total_ns:
        cause = "It is Python, NumPy or I/O, on this line more than on any other."
    if loop and ledger.is_op[loop.sites].any():
        return cause, (
            "Do this work once, before the loop, or with ops on whole arrays. If it waits for "
            "I/O, fetch the next batches in threads."
        )
    return (
        cause,
        "Do it once and keep the result, or replace Python loops with ops on whole arrays.",
    )


def _limit_remark(ledger: Ledger, line: Region) -> str:
    if costs := ledger.held_back.get(line):
        return f" That is the loop's limit, so removing {listed(costs)} would save nothing."
    return ""


def _finding(ledger: Ledger, lines: list[Region], loop: Region | None, ns: float) -> Finding:
    line = lines[0]
    rows = np.concatenate([one.own for one in lines])
    total_ns, (cause, fix) = ledger.left(rows, PYTHON), _explain(ledger, lines, loop)
    # This is a part of the summary's `python`, and as a share it would pass for all of it.
    title = f"The device stands idle for {duration(ns)} while this Python runs."
    if not ledger.is_op.any():
        title = f"{duration(ns)} of the Python time is here."
    hot = [one for one in lines[1:3] if ledger.left(one.own, PYTHON) > total_ns / 5]
    in_loop = next((one for one in line.lineage if one.parent and one.parent.is_loop), None)
    return Finding(
        kind="python",
        location=line.location,
        related=related(line.location, in_loop, line.caller, *hot, line.loop),
        seconds=ns / 1e9,
        count=len([one for one in lines if len(one.own)]),
        title=title,
        cause=cause,
        fix=fix,
    )
