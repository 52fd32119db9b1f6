"""Programs that take long to compile because a Python loop was unrolled into them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from nbprof._analysis.compile_time.builds import STAGE_NAMES, builds, sum_stages
from nbprof._analysis.compile_time.wording import inside, stage_times
from nbprof._analysis.findings import compile_rows
from nbprof._analysis.findings.compile_rows import Compiled
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import COMPILE, Ledger
from nbprof._analysis.findings.regions import Region
from nbprof._analysis.findings.wording import code, in_cell, related, times
from nbprof._units import duration, percent

MIN_REPEATS = 16  # More than the layers of a usual model.
MIN_UNROLLED_SHARE = 0.6  # Of the ops. With fewer, the rest of the program sets the compile time.
# A program with one short loop takes about as long to compile as this many unrolled ops. Unlike a
# time, that ratio changes little with the speed of the machine.
FIXED_OPERATIONS = 100
LEADING_SHARE = 0.2  # Of the first compiles, for one of them to be worth a look inside.


def find(ledger: Ledger) -> Iterator[Finding]:
    by_line: defaultdict[tuple[str, int], list[tuple[Compiled, Counter[int]]]] = defaultdict(list)
    for row, operations in _unrolled(ledger, compile_rows.compiles(ledger)):
        place = _region(ledger, operations.most_common(1)[0][0]).location
        by_line[place.file, place.line].append((row, operations))
    for group in by_line.values():
        saving_ns = sum(_saving_ns(ledger, *one) for one in group)
        claims = [compile_rows.claim([row for row, _ in group], saving_ns)]
        if ledger.matters(ledger.price(claims)):
            yield _finding(ledger, *max(group, key=lambda one: one[0].ns), ledger.take(claims))


def _unrolled(ledger: Ledger, rows: list[Compiled]) -> Iterator[tuple[Compiled, Counter[int]]]:
    """Yield each compile that is mostly unrolled loops, with their ops by row of `unrolled`."""
    unrolled = ledger.trace.unrolled
    for number in np.unique(unrolled.compile).tolist():
        chosen = np.flatnonzero((unrolled.compile == number) & (unrolled.repeats >= MIN_REPEATS))
        operations = Counter({at: int(unrolled.operations[at]) for at in chosen.tolist()})
        if operations and operations.total() >= MIN_UNROLLED_SHARE * rows[number].operations:
            yield rows[number], operations


def notes(ledger: Ledger) -> list[str]:
    """Explain the compile time that no finding has claimed."""
    trace, rows = ledger.trace, compile_rows.compiles(ledger)
    total_ns = sum(row.ns for row in rows)
    ns = min(ledger.left(ledger.regions.root.sites, COMPILE), total_ns)
    # Where findings explain most of the compile time, the rest is not news.
    if not ledger.matters(ns) or ns < trace.sites.compile_ns.sum() / 3:
        return []
    spent = f"First compiles took {duration(ns)} ({percent(ns, trace.wall_ns)})."
    spent += _main_stage(ledger, rows)
    again = [row for row in rows if row.discarded]
    if sum(row.ns for row in again) > total_ns / 2:
        name = max(again, key=lambda row: row.ns).name
        return [f"{spent} {name} was thrown away afterwards, so a second run compiles it again."]
    steady = "To see the steady state, call `nbprof.reset()` after the first pass."
    if any(in_cell(region.location) for region in ledger.regions.root.children.values()):
        steady = (
            "A second run shows the steady state, if the jitted functions are defined in an "
            "earlier cell."
        )
    return [f"{spent} {steady}"]


def explained(ledger: Ledger, rows: list[Compiled]) -> set[int]:
    """Return the compiles that are recompiles or unrolled loops, and so no ordinary first ones."""
    again = {row.row for row in rows if row.change.kind and not row.eager}
    return again | {row.row for row, _ in _unrolled(ledger, rows)}


def _main_stage(ledger: Ledger, rows: list[Compiled]) -> str:
    """Say where the first compiles spent most, and go on into the longest one."""
    trace = ledger.trace
    known = explained(ledger, rows)
    first = [one for one in builds(trace) if one.row >= 0 and one.compile not in known]
    if not first:
        return ""
    longest = max(first, key=lambda one: one.total_ns)
    if longest.total_ns < LEADING_SHARE * sum(one.total_ns for one in first):
        return f" No single one of them leads: {stage_times(sum_stages(first))}."
    text = f" The longest is {code(longest.name)}: {stage_times(longest.stages_ns)}."
    return f"{text} {inside(trace, longest)}".rstrip()


def _longest_stage(ledger: Ledger, row: Compiled) -> str:
    stages_ns = sum_stages([one for one in builds(ledger.trace) if one.compile == row.row])
    stage, total_ns = max(stages_ns, key=stages_ns.__getitem__), sum(stages_ns.values())
    return f" ({percent(stages_ns[stage], total_ns)} in {STAGE_NAMES[stage]})" if total_ns else ""


def _region(ledger: Ledger, at: int) -> Region:
    return ledger.regions.of_stack(int(ledger.trace.unrolled.stack[at]))


def _saving_ns(ledger: Ledger, row: Compiled, operations: Counter[int]) -> float:
    """Compile time grows with the ops, and a rolled loop has the ops of one pass."""
    repeats = ledger.trace.unrolled.repeats
    removed = sum(count * (1 - 1 / int(repeats[at])) for at, count in operations.items())
    return row.ns * removed / (row.operations + FIXED_OPERATIONS)


def _finding(ledger: Ledger, row: Compiled, operations: Counter[int], ns: float) -> Finding:
    unrolled, at = ledger.trace.unrolled, operations.most_common(1)[0][0]
    region, repeats = _region(ledger, at), int(unrolled.repeats[at])
    cause = (
        f"A Python loop ran {times(repeats)} while it was traced, and wrote "
        f"{operations.total():,} of its {row.operations:,} ops."
    )
    fix = (
        "Write the loop with `jax.lax.scan` or `jax.lax.fori_loop`, or as ops on whole arrays, "
        "or with `jax.vmap` if its passes are independent."
    )
    # A stack shows who wrote an op, but not which of its frames was looping.
    if library := ledger.library(int(unrolled.stack[at])):
        fix += f" If the loop is in {library}, give it fewer pieces: stack them into one array."
    if unrolled.asked[at]:
        cause = f"`unroll` wrote the loop's body {times(repeats)}: {operations.total():,} ops."
        fix = "Leave `unroll` out, or give it a small number."
    spent = f"{duration(row.ns)} to compile{_longest_stage(ledger, row)}"
    return Finding(
        kind="slow-compile",
        location=region.location,
        related=related(
            region.location, region.loop, row.region, region.outer_loop, row.definition
        ),
        seconds=ns / 1e9,
        count=operations.total(),
        title=f"{code(row.name)} took {spent}, because a loop was unrolled.",
        cause=cause,
        fix=fix,
    )
