"""Host code that leaves the device idle."""

from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import HOST, PYTHON, Claim, Ledger
from nbprof._analysis.findings.regions import Region
from nbprof._analysis.findings.wording import in_cell, related
from nbprof._model import Kind
from nbprof._model.table import Column
from nbprof._units import duration, percent

SHARE = 0.2  # Of the wall time.


def find(ledger: Ledger) -> Iterator[Finding]:
    root = ledger.regions.root
    for lines in list(_pieces(ledger, root)):
        sites = np.concatenate([line.own for line in lines])
        if ledger.matters(ns := ledger.left(sites, PYTHON), SHARE):
            around = lines[0].outer_loop or root
            ns *= ledger.exposed(around) / ledger.left(around.sites, *HOST)
            sure_ns = ns - _preempted_ns(ledger, sites)
            if sure_ns >= SHARE * ledger.judged_ns and ledger.matters(sure_ns, SHARE):
                lines = sorted(lines, key=lambda line: -ledger.left(line.own, PYTHON))
                yield _finding(ledger, lines, ns)
                ledger.take([Claim(sites, (PYTHON,), ns)])


def _preempted_ns(ledger: Ledger, sites: Column) -> float:
    """A launch wakes XLA's threads, which may take the core from the line that made it."""
    trace = ledger.trace
    if not ledger.is_op[sites].any():
        return 0
    return float(trace.threads.run_queue_ns[trace.threads.name == trace.tracks.name[0]].sum())


def _pieces(ledger: Ledger, region: Region) -> Iterator[list[Region]]:
    """Yield the lines that make one piece of host work: all that a loop or a line does in it."""
    on_host: list[Region] = []
    for child in region.children.values():
        if ledger.is_op[child.sites].any():
            yield from _pieces(ledger, child)
        elif region.loop:
            on_host += child.walk()
        else:
            yield list(child.walk())
    if region.parent:
        yield [region, *on_host]


def _finding(ledger: Ledger, lines: list[Region], ns: float) -> Finding:
    trace, sites = ledger.trace, ledger.trace.sites
    line = lines[0]
    rows = np.concatenate([one.own for one in lines])
    total_ns, line_ns = ledger.left(rows, PYTHON), ledger.left(line.own, PYTHON)
    launches = ledger.is_op[(line.outer_loop or line).sites].any()
    title = f"Python takes {percent(ns, trace.wall_ns)} of the time ({duration(ns)})"
    title += ", and the device stands idle." if ledger.is_op.any() else "."
    cause = "It is Python, NumPy or I/O on this line."
    if line_ns < 0.9 * total_ns:
        cause = f"It is Python, NumPy or I/O; {percent(line_ns, total_ns)} of it is on this line."
    if ledger.left(rows[sites.kind[rows] == Kind.OTHER], PYTHON) > total_ns / 2:
        cause = "Most of it is Python's garbage collector, which this line set off."
        fix = "Hold many small values in NumPy arrays, or call `gc.freeze()` after setting up."
    elif line.location.code.startswith(("import ", "from ")):
        fix = "Import it in an earlier cell."
        if not in_cell(line.location):
            fix = "It happens once. To leave it out, call `nbprof.reset()` after the imports."
    elif launches and line.loop:
        fix = (
            "Do this work once, before the loop, or with ops on whole arrays. If it waits for "
            "I/O, fetch the next batches in threads."
        )
    else:
        fix = "Do it once and keep the result, or replace Python loops with ops on whole arrays."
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
