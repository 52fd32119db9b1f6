"""Functions and eager ops that compile again, where one program would do."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings import compile_rows, recompile_advice
from nbprof._analysis.findings.compile_rows import Compiled
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import COMPILE, JAX, Claim, Ledger
from nbprof._analysis.findings.wording import code, related, times
from nbprof._model import Kind
from nbprof._model.compiles import INTEGER, MANY_CALLS, REAL, SEQUENCE, SIZES, Change
from nbprof._units import counted, duration

# These count what programs are written to have, so they hold on any machine.
FEW_VARIANTS = 3  # Training, validation and test data.
FEW_MODES = 4  # The values of a flag or a name, or the models of a comparison.
# How often one eager op at one place compiles before that is more than a model's layers explain.
EAGER_SERIES = 4  # One size differs each time. From one layer to the next, two sizes do.
EAGER_ANY = 8  # A model that is written out by hand has fewer sizes than this,
EAGER_IN_LIBRARY = 12  # but a library makes all weights, of any rank, at one place.

_NEVER_MEANT = ("weak-type", "value-type", "hash", "keywords", "function", "evicted", "unknown")
# The reads that can give a size: your own of a number, and JAX's of a mask.
_INTEGER_READS, _ARRAY_READS = ("int", "index", "item"), ("asarray", "read", "tolist")
_HALF_PRECISION = frozenset(["bfloat16", "float16"])


class _Repeated(NamedTuple):
    """The compiles of one function."""

    rows: list[Compiled]
    wasted: list[Compiled]
    change: str
    is_meant: bool  # Nothing tells it from variants that the user wants.

    @property
    def ns(self) -> float:
        return sum(row.ns for row in self.wasted)


def find(ledger: Ledger) -> Iterator[Finding]:
    by_function: defaultdict[int, list[Compiled]] = defaultdict(list)
    for row in compile_rows.compiles(ledger):
        by_function[row.function].append(row)
    repeats = []
    for rows in by_function.values():
        if changes := Counter(row.change.kind for row in rows if row.change.kind):
            judge = _judge_eager if rows[0].eager else _judge_jitted
            if (repeated := judge(ledger, rows, changes.most_common(1)[0][0])).wasted:
                repeats.append(repeated)
    for group in _by_cause(repeats):
        # Eager ops follow what they are fed, so they stand or fall together.
        if sum(one.ns for one in group if one.is_meant) <= sum(one.ns for one in group) / 2:
            claims = _claims(ledger, group)
            if ledger.matters(ledger.price(claims)):
                yield _finding(ledger, group, ledger.take(claims))


def _by_cause(repeats: list[_Repeated]) -> list[list[_Repeated]]:
    """One changing size, or one changing object, compiles all that it reaches again, in turns.

    So functions belong together if their compiles alternate, and for the same kind of change.
    """
    groups: list[list[_Repeated]] = []
    latest: dict[str, tuple[list[_Repeated], int]] = {}  # By kind: a group and its last compile.
    for one in sorted(repeats, key=lambda one: one.rows[0].row):
        first = one.rows[0]
        kind = "shape" if first.eager and one.change == "value" else one.change
        # What differs from an earlier cell's compile has no turns, and only follows the last one.
        reach = first.row - 1 if first.earlier else first.row
        if kind == "unknown":  # As in the backward pass of a function whose cause is known.
            kind = next((other for other, (_, end) in latest.items() if end > first.row), kind)
        group, end = latest.get(kind, ([], -2))
        if end < reach:
            groups.append(group := [])
        group.append(one)
        latest[kind] = group, max(end, one.rows[-1].row)
    return groups


def _judge_jitted(ledger: Ledger, rows: list[Compiled], change: str) -> _Repeated:
    changed = [row for row in rows if row.change.kind]
    changes = [row.change for row in changed]
    busy = [row for row in rows if row.calls >= MANY_CALLS]
    variants = len(rows) + rows[0].earlier
    types = {kind for one in changes for kind in (one.before_type, one.after_type)}
    if change in ("value", "option") and variants <= FEW_MODES and all(map(_is_mode, changes)):
        pass
    elif change in _NEVER_MEANT or (change == "value" and _is_quantity(types)):
        if len(busy) < variants or variants >= FEW_VARIANTS or change != "function":
            return _Repeated(rows, changed, change, False)
    elif 1 < len(rows) <= FEW_VARIANTS and len({row.region for row in rows}) == len(rows):
        pass  # Each line has a variant of its own.
    elif change in ("shape", "value") and _is_sweep(ledger, rows):
        pass
    elif len(busy) < max(2, len(rows) / 2):
        sized = change in ("shape", "value") or types & _HALF_PRECISION
        if busy and (sized or not rows[0].earlier):
            changed = [row for row in rows if row.calls < MANY_CALLS]
        return _Repeated(rows, changed, change, False)
    return _Repeated(rows, [], change, True)


def _is_mode(change: Change) -> bool:
    """Tell a choice, such as a name, a function or a flag of any type, from a size or a rate."""
    sides = (change.before_type, change.before_number), (change.after_type, change.after_number)
    return change.kind == "option" or all(
        number in (0, 1) or kind not in (INTEGER, REAL, SIZES, SEQUENCE) for kind, number in sides
    )


def _is_quantity(types: set[str]) -> bool:
    """A real number sets no shape, so an array can hold it. Some of its values may be whole."""
    return REAL in types and types <= {REAL, INTEGER}


def _is_sweep(ledger: Ledger, rows: list[Compiled]) -> bool:
    """Tell whether the variants are a few models, or each ran for longer than it compiled."""
    if 1 < len(rows) <= FEW_MODES and all(row.discarded for row in rows[:-1]):
        return True
    own = np.concatenate([region.own for region in {row.region for row in rows}])
    calls = own[[ledger.text(name) == rows[0].name for name in ledger.trace.sites.name[own]]]
    return bool(ledger.busy_ns[calls].sum() > sum(row.ns for row in rows))


def _judge_eager(ledger: Ledger, rows: list[Compiled], change: str) -> _Repeated:
    sites, first = ledger.trace.sites, rows[0]
    changed = [row for row in rows if row.change.kind]
    own = first.region.own
    here = own[ledger.is_op[own] & (sites.stack[own] == first.stack)]
    calls = sum(
        int(sites.count[site]) for site in here if ledger.text(sites.name[site]) == first.name
    )
    if change in ("function", "hash"):
        return _Repeated(rows, changed, "function", False)
    if first.mapped or calls >= MANY_CALLS * len(rows):
        return _Repeated(rows, [], change, True)
    if change in ("shape", "value") and _reads_values(ledger, rows):
        needed = 2
    elif all(row.change.changed_sizes == 1 for row in changed):  # Data of varying length.
        needed = EAGER_SERIES
    else:
        needed = EAGER_IN_LIBRARY if ledger.library(first.stack) else EAGER_ANY
    return _Repeated(rows, changed, change, len(rows) < needed)


def _is_of_size(row: Compiled) -> bool:
    return row.change.kind == "shape" or row.change.after_type == SIZES


def _reads_values(ledger: Ledger, rows: list[Compiled]) -> bool:
    """An op whose size depends on values, such as a boolean mask, has to read them first."""
    trace, sites = ledger.trace, ledger.trace.sites
    compiled_ns = trace.compiles.start_ns[[row.row for row in rows]]
    for site in np.flatnonzero((sites.kind == Kind.SYNC) & (sites.count >= len(rows))).tolist():
        name, is_here = ledger.text(sites.name[site]), sites.stack[site] == rows[0].stack
        if name in _INTEGER_READS or (is_here and name in _ARRAY_READS):
            starts_ns, _ = ledger.times_of(site)
            reads_before = np.searchsorted(starts_ns, compiled_ns)
            # Without its events, as `mode` can leave it, only the line speaks for it.
            if np.diff(reads_before, prepend=0).all() if len(starts_ns) else is_here:
                return True
    return False


def _claims(ledger: Ledger, group: list[_Repeated]) -> list[Claim]:
    wasted = [row for one in group for row in one.wasted]
    claims = [compile_rows.claim(wasted, sum(row.ns for row in wasted))]
    if group[0].change == "function":
        # Eager control flow traces its new body before the call that compiles it.
        share = len(wasted) / sum(len(one.rows) for one in group)
        sites, _, limit_ns = claims[0]
        staged = sites[ledger.trace.sites.kind[sites] == Kind.OTHER]
        limit_ns += share * ledger.left(staged, COMPILE)
        traced_ns = share * ledger.left(sites, JAX)
        claims = [Claim(sites, (COMPILE,), limit_ns), Claim(sites, (JAX,), traced_ns)]
    return claims


def _finding(ledger: Ledger, group: list[_Repeated], ns: float) -> Finding:
    known = [one for one in group if one.change != "unknown"] or group
    jitted = [one for one in known if not one.rows[0].eager]
    first = min(known, key=lambda one: one.wasted[0].row)
    origin = first.wasted[0].region
    if jitted or known[0].change == "function":
        lead = max(jitted or known, key=lambda one: one.ns)
        region = Counter(row.region for row in lead.rows if row.change.kind).most_common(1)[0][0]
    else:
        # The first op to meet a new size tells most. Those after it only follow.
        lead = min(known, key=lambda one: (not _is_of_size(one.wasted[0]), one.wasted[0].row))
        region = origin
    count = sum(len(one.rows) for one in group)
    spent = duration(sum(row.ns for one in group for row in one.rows))
    name, others = code(lead.rows[0].name), len(group) - 1
    if not jitted and others:
        title = f"Eager ops compiled {times(count)} ({spent})."
    elif others:
        title = f"{name} and {counted(others, 'other')} compiled {times(count)} ({spent})."
    elif count == 1:
        title = f"{name} compiled again ({spent})."
    else:
        title = f"{name} compiled {times(count)} ({spent})."
    shown = [row for row in lead.rows if row.change.kind == lead.change] or lead.wasted
    cause, fix = recompile_advice.explain(
        shown,
        library=ledger.library(shown[0].stack),
        by_value=shown[0].eager and _reads_values(ledger, first.rows),
    )
    costliest = group[int(np.argmax([one.ns for one in group]))].wasted[0].region
    return Finding(
        kind="recompile",
        location=region.location,
        related=related(
            region.location, lead.rows[0].definition, origin, costliest, region.caller, region.loop
        ),
        seconds=ns / 1e9,
        count=count,
        title=title,
        cause=cause,
        fix=fix,
    )
