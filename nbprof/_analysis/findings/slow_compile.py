"""Programs that take long to compile because a Python loop was unrolled into them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings import compiled
from nbprof._analysis.findings.compiled import Compiled
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import COMPILE, Ledger
from nbprof._analysis.findings.regions import Region
from nbprof._analysis.findings.wording import code, in_cell, related, times
from nbprof._units import duration, percent

MIN_REPEATS = 16  # More than the layers of a usual model.
MIN_UNROLLED_SHARE = 0.6
SMALL_PROGRAM_NS = 40e6  # About what a program with one short loop takes to compile.


def find(ledger: Ledger) -> Iterator[Finding]:
    unrolled = ledger.trace.unrolled
    by_loop: defaultdict[tuple[str, int], list[tuple[Compiled, Counter[int]]]] = defaultdict(list)
    rows = compiled.compiles(ledger)
    for number in np.unique(unrolled.compile).tolist():
        chosen = np.flatnonzero((unrolled.compile == number) & (unrolled.repeats >= MIN_REPEATS))
        operations = Counter({at: int(unrolled.operations[at]) for at in chosen.tolist()})
        if operations and operations.total() >= MIN_UNROLLED_SHARE * rows[number].operations:
            region = _region(ledger, operations.most_common(1)[0][0])
            place = (region.loop or region).location
            by_loop[place.file, place.line].append((rows[number], operations))
    for group in by_loop.values():
        saving_ns = sum(_saving_ns(ledger, *one) for one in group)
        claims = [compiled.claim([row for row, _ in group], saving_ns)]
        if ledger.matters(ledger.price(claims)):
            yield _finding(ledger, *max(group, key=lambda one: one[0].ns), ledger.take(claims))


def notes(ledger: Ledger) -> list[str]:
    """Explain the compile time that no finding has claimed."""
    trace = ledger.trace
    ns = ledger.left(ledger.regions.root.sites, COMPILE)
    ns = min(ns, trace.compiles.duration_ns.sum())
    if not ledger.matters(ns) or ns < trace.sites.compile_ns.sum() / 3:
        return []
    spent = f"First compiles took {duration(ns)} ({percent(ns, trace.wall_ns)})."
    again = [row for row in compiled.compiles(ledger) if row.discarded]
    if sum(row.ns for row in again) > trace.compiles.duration_ns.sum() / 2:
        name = max(again, key=lambda row: row.ns).name
        return [f"{spent} {name} was thrown away afterwards, so a second run compiles it again."]
    steady = "to see the steady state, call `nbprof.reset()` after the first pass."
    if any(in_cell(region.location) for region in ledger.regions.root.children.values()):
        steady = (
            "a second run shows the steady state, if the jitted functions are defined in an "
            "earlier cell."
        )
    return [f"{spent} That is no problem: {steady}"]


def _region(ledger: Ledger, at: int) -> Region:
    return ledger.regions.of_stack(int(ledger.trace.unrolled.stack[at]))


def _saving_ns(ledger: Ledger, row: Compiled, operations: Counter[int]) -> float:
    """Compile time grows with the ops, and a rolled loop has the ops of one pass."""
    repeats = ledger.trace.unrolled.repeats
    removed = sum(count * (1 - 1 / int(repeats[at])) for at, count in operations.items())
    return max(min(row.ns * removed / row.operations, row.ns - SMALL_PROGRAM_NS), 0)


def _finding(ledger: Ledger, row: Compiled, operations: Counter[int], ns: float) -> Finding:
    unrolled, at = ledger.trace.unrolled, operations.most_common(1)[0][0]
    region, repeats = _region(ledger, at), int(unrolled.repeats[at])
    library = "" if region.loop else ledger.library(int(unrolled.stack[at]))
    cause = (
        f"A Python loop{f' in {library}' if library else ''} ran {times(repeats)} while it was "
        f"traced, and wrote {operations.total():,} of its {row.operations:,} ops."
    )
    fix = (
        f"Give {library} fewer pieces to loop over: stack them into one array."
        if library
        else "Write the loop with `jax.lax.scan` or `jax.lax.fori_loop`, or as ops on whole "
        "arrays, or with `jax.vmap` if its passes are independent."
    )
    if unrolled.asked[at]:
        cause = f"`unroll` wrote the loop's body {times(repeats)}: {operations.total():,} ops."
        fix = "Leave `unroll` out, or give it a small number."
    return Finding(
        kind="slow-compile",
        location=region.location,
        related=related(
            region.location, region.loop, row.region, region.outer_loop, row.definition
        ),
        seconds=ns / 1e9,
        count=operations.total(),
        title=f"{code(row.name)} took {duration(row.ns)} to compile, because a loop was unrolled.",
        cause=cause,
        fix=fix,
    )
