"""Functions and eager ops that compile again, where one program would do."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings import compiled, recompile_advice
from nbprof._analysis.findings.compiled import Compiled
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import COMPILE, PYTHON, Claim, Ledger
from nbprof._analysis.findings.wording import code, related, times
from nbprof._model import Kind
from nbprof._model.compiles import MANY_CALLS
from nbprof._units import counted, duration

FEW_VARIANTS = 3  # As for training, validation and test data.
FEW_MODES = 4  # Values of a static flag or name.
# Compiles of one eager op at one place. Layers of different sizes explain a few.
EAGER_SERIES, EAGER_ANY, EAGER_IN_LIBRARY = 4, 8, 12

_NEVER_MEANT = ("weak-type", "hash", "keywords", "function", "unknown")
_HALF_PRECISION = ("bf16[", "f16[")


class _Repeated(NamedTuple):
    """The compiles of one function."""

    rows: list[Compiled]
    wasted: list[Compiled]
    change: str
    is_meant: bool  # Nothing tells it from variants that the user wants.

    @property
    def ns(self) -> int:
        return sum(row.ns for row in self.wasted)


def find(ledger: Ledger) -> Iterator[Finding]:
    by_function: defaultdict[int, list[Compiled]] = defaultdict(list)
    for row in compiled.compiles(ledger):
        by_function[row.function].append(row)
    by_cause: defaultdict[Hashable, list[_Repeated]] = defaultdict(list)
    for rows in by_function.values():
        if changes := Counter(row.change for row in rows if row.change):
            judge = _judge_eager if rows[0].eager else _judge_jitted
            if (repeated := judge(ledger, rows, changes.most_common(1)[0][0])).wasted:
                by_cause[_cause(repeated)].append(repeated)
    for group in by_cause.values():
        # Eager ops follow what they are fed, so they stand or fall together.
        if sum(one.ns for one in group if one.is_meant) <= sum(one.ns for one in group) / 2:
            claims = _claims(ledger, group)
            if ledger.matters(ledger.price(claims)):
                yield _finding(ledger, group, ledger.take(claims))


def _cause(repeated: _Repeated) -> Hashable:
    """One changing size, or one changing object, compiles everything in its loop again."""
    last = repeated.wasted[-1]
    change = "shape" if last.eager and repeated.change == "value" else repeated.change
    return change, last.region.outer_loop or (last.region if last.eager else last.function)


def _judge_jitted(ledger: Ledger, rows: list[Compiled], change: str) -> _Repeated:
    changed = [row for row in rows if row.change]
    busy = [row for row in rows if row.calls >= MANY_CALLS]
    variants = len(rows) + rows[0].earlier
    values = {value for row in changed for value in (row.before, row.after)}
    if change in _NEVER_MEANT or (change == "value" and all(map(_is_fraction, values))):
        if len(busy) < variants or variants >= FEW_VARIANTS or change != "function":
            return _Repeated(rows, changed, change, False)
    elif change == "value" and variants <= FEW_MODES and all(map(_is_mode, values)):
        pass
    elif 1 < len(rows) <= FEW_VARIANTS and len({row.region for row in rows}) == len(rows):
        pass  # Each line has a variant of its own.
    elif change in ("shape", "value") and _is_sweep(ledger, rows):
        pass
    elif len(busy) < max(2, len(rows) / 2):
        sized = change in ("shape", "value") or any(v.startswith(_HALF_PRECISION) for v in values)
        if busy and (sized or not rows[0].earlier):
            changed = [row for row in rows if row.calls < MANY_CALLS]
        return _Repeated(rows, changed, change, False)
    return _Repeated(rows, [], change, True)


def _is_sweep(ledger: Ledger, rows: list[Compiled]) -> bool:
    """Tell whether the variants are a few models, or each ran for longer than it compiled."""
    if 1 < len(rows) <= FEW_MODES and all(row.discarded for row in rows[:-1]):
        return True
    own = np.concatenate([region.own for region in {row.region for row in rows}])
    calls = own[[ledger.text(name) == rows[0].name for name in ledger.trace.sites.name[own]]]
    return bool(ledger.busy_ns[calls].sum() > sum(row.ns for row in rows))


def _judge_eager(ledger: Ledger, rows: list[Compiled], change: str) -> _Repeated:
    sites, first = ledger.trace.sites, rows[0]
    changed = [row for row in rows if row.change]
    own = first.region.own
    here = own[ledger.is_op[own] & (sites.stack[own] == first.stack)]
    calls = sum(
        int(sites.count[site]) for site in here if ledger.text(sites.name[site]) == first.name
    )
    if change in ("function", "hash"):
        return _Repeated(rows, changed, "function", False)
    if first.mapped or calls >= MANY_CALLS * len(rows):
        return _Repeated(rows, [], change, True)
    if change in ("shape", "value") and _reads_values(ledger, first):
        needed = 2
    elif _is_series(changed):
        needed = EAGER_SERIES
    else:
        needed = EAGER_IN_LIBRARY if ledger.library(first.stack) else EAGER_ANY
    return _Repeated(rows, changed, change, len(rows) < needed)


def _is_fraction(value: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(\.\d+(e[-+]\d+)?|e[-+]\d+)", value))


def _is_mode(value: str) -> bool:
    return not re.match(r"[-\d(\[]", value)


def _is_series(changed: list[Compiled]) -> bool:
    """Tell whether just one size differs each time, as with data of varying length."""
    for row in changed:
        before, after = (re.findall(r"(?<![a-z\d])\d+", text) for text in (row.before, row.after))
        if (
            len(before) != len(after)
            or len({*zip(before, after, strict=True)} - {*zip(before, before, strict=True)}) != 1
        ):
            return False
    return True


def _reads_values(ledger: Ledger, row: Compiled) -> bool:
    """An op whose size depends on values, such as a boolean mask, has to read them first."""
    sites, own = ledger.trace.sites, row.region.own
    return bool(((sites.kind[own] == Kind.SYNC) & (sites.stack[own] == row.stack)).any())


def _claims(ledger: Ledger, group: list[_Repeated]) -> list[Claim]:
    wasted = [row for one in group for row in one.wasted]
    claims = [compiled.claim(wasted, sum(row.ns for row in wasted))]
    if group[0].change == "function":
        # Eager control flow traces its new body before the call that compiles it.
        share = len(wasted) / sum(len(one.rows) for one in group)
        sites, _, limit_ns = claims[0]
        staged = sites[ledger.trace.sites.kind[sites] == Kind.OTHER]
        limit_ns += share * ledger.left(staged, COMPILE)
        traced_ns = min(share * ledger.left(sites, PYTHON), limit_ns / 2)
        claims = [Claim(sites, (COMPILE,), limit_ns), Claim(sites, (PYTHON,), traced_ns)]
    return claims


def _finding(ledger: Ledger, group: list[_Repeated], ns: float) -> Finding:
    jitted = [one for one in group if not one.rows[0].eager]
    origin = min((one.wasted[0] for one in group), key=lambda row: row.row).region
    if jitted or group[0].change == "function":
        lead = max(jitted or group, key=lambda one: one.ns)
        region = Counter(row.region for row in lead.rows if row.change).most_common(1)[0][0]
    else:
        at_origin = [one for one in group if one.wasted[0].region is origin]
        lead = max(at_origin, key=lambda one: (one.change == "shape", one.ns))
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
    shown = [row for row in lead.rows if row.change == lead.change] or lead.wasted
    cause, fix = recompile_advice.explain(
        shown,
        library=ledger.library(shown[0].stack),
        by_value=shown[0].eager and _reads_values(ledger, shown[0]),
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
