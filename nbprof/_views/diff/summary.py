"""What a comparison says, whether as text or as HTML."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from nbprof._analysis.diff.changes import Change, Comparison
from nbprof._analysis.diff.outcomes import Outcomes
from nbprof._analysis.findings import Finding
from nbprof._units import counted, duration
from nbprof._views.clipping import MAX_TEXT_CHARACTERS, clip
from nbprof._views.diff.memory import memory
from nbprof._views.diff.rows import Row, Table

MAX_FINDINGS = 5  # Of each outcome.
MAX_ROWS = {"line": 10, "op": 6, "branch": 6}
_SMALLEST_SHARE = 0.02  # Of the longer run, for a row that has not changed.
_BRANCH_DEPTH = 4


class Outcome(NamedTuple):
    word: str
    direction: int
    title: str
    place: str
    code: str
    remark: str


class Summary(NamedTuple):
    title: str
    direction: int
    times: str
    counts: list[str]
    programs: tuple[str, ...]
    findings: list[Outcome]
    tables: list[Table]
    notes: list[str]


def summarise(comparison: Comparison, outcomes: Outcomes) -> Summary:
    held = memory(comparison)
    if comparison.is_timed:
        summary = _of_times(comparison, outcomes)
        title = (", and " if summary.direction else ", but ").join(
            filter(None, [summary.title, held.title])
        )
    else:
        summary = Summary("", held.direction, "", [], (), _findings(outcomes), [], outcomes.notes)
        title = held.title[:1].upper() + held.title[1:] or "Nothing to compare"
    tables, notes = [*summary.tables, *held.tables], [*summary.notes, *held.notes]
    return summary._replace(title=title, programs=held.totals, tables=tables, notes=notes)


def _of_times(comparison: Comparison, outcomes: Outcomes) -> Summary:
    before, after = comparison.noise.runs
    verdict, compiles = comparison.verdict, comparison.causes[1]
    direction = {"faster": -1, "same": 0, "slower": 1}[verdict]
    is_cold = bool(before.compile_ns or after.compile_ns)
    title = _words(before.steady_ns, after.steady_ns) if direction else "No change beyond noise"
    title += ", apart from compiling" * is_cold
    times = [f"steady {_arrow(before.steady_ns, after.steady_ns)}"] * is_cold
    times += [f"compile {_arrow(before.compile_ns, after.compile_ns)}"] * is_cold
    times += [f"wall {_arrow(*(trace.wall_ns for trace in comparison.traces))}"]
    times += [f"noise up to {duration(comparison.noise.whole_ns)}"] * (not direction)
    if compiles.changed:
        less = after.compile_ns < before.compile_ns
        title += f", which takes {duration(abs(after.compile_ns - before.compile_ns))} "
        title += "less" if less else "more"
    if steps := comparison.unequal_steps:
        title += f", but over {counted(steps[1], 'step')} instead of {steps[0]:,}"
    smallest_ns = _SMALLEST_SHARE * max(before.parts_ns, after.parts_ns)
    tables = {
        "cause": [
            _row(row, row.name) for row in comparison.causes if row.before.ns + row.after.ns > 0
        ],
        "line": _lines(comparison.lines.values(), smallest_ns),
        "op": [_row(op, op.name) for op in comparison.ops if _is_worth_a_row(op, smallest_ns)],
        "branch": [_branch(row) for row in comparison.branches("op") if _adds_to_lines(row)],
    }
    notes, findings = list(outcomes.notes), _findings(outcomes)
    for name, limit in MAX_ROWS.items():
        tables[name].sort(key=lambda row: not row.direction)
        if hidden := sum(bool(row.direction) for row in tables[name][limit:]):
            method = f"{name}{'es' if name == 'branch' else 's'}"
            notes.append(f"`Diff.{method}()` has {hidden:,} more that changed.")
        del tables[name][limit:]
    if max(len(outcomes.fixed), len(outcomes.appeared)) > MAX_FINDINGS:
        notes.append("`Diff.fixed` and `Diff.appeared` have more findings than these.")
    counts = [f"{noun}s {_counts(*pair)}" for noun, pair in comparison.counts.items() if any(pair)]
    shown = [
        Table(name, rows, [""], "")
        if name == "cause"
        else Table(name, rows, ["calls"], "Without compile time. ~ is estimated.")
        for name, rows in tables.items()
        if rows
    ]
    return Summary(title, direction, ", ".join(times), counts, (), findings, shown, notes)


def _findings(outcomes: Outcomes) -> list[Outcome]:
    def outcome(word: str, direction: int, finding: Finding, remark: str = "") -> Outcome:
        title, place = clip(finding.title, MAX_TEXT_CHARACTERS), finding.location
        return Outcome(word, direction, title, clip(str(place)), clip(place.code), remark)

    def worth(old: Finding, new: Finding) -> str:
        if old.seconds is None or new.seconds is None:
            return ""
        return _arrow(old.seconds * 1e9, new.seconds * 1e9)

    return [
        *(outcome("Gone", -1, finding) for finding in outcomes.fixed[:MAX_FINDINGS]),
        *(outcome("New", 1, finding) for finding in outcomes.appeared[:MAX_FINDINGS]),
        *(
            outcome("Still", 0, new, worth(old, new))
            for old, new in outcomes.remaining[:MAX_FINDINGS]
        ),
    ]


def _lines(changes: Iterable[Change], smallest_ns: float) -> list[Row]:
    rows = []
    for change in changes:
        if change.status == "edited" or _is_worth_a_row(change, smallest_ns):
            place, old = change.places[0], change.before.places
            remark = {"same": "", "edited": f"was: {old[0].code}" if old else ""}
            row = _row(change, str(place), place.code, remark.get(change.status, change.status))
            rows.append(row)
    return rows


def _is_worth_a_row(change: Change, smallest_ns: float) -> bool:
    before, after = change.before, change.after
    return change.changed or max(before.steady_ns, after.steady_ns) > smallest_ns


def _adds_to_lines(change: Change) -> bool:
    return len(change.places) > 1 and (change.changed or change.before.count != change.after.count)


def _branch(change: Change) -> Row:
    names = [str(place) for place in change.places]
    if len(names) > _BRANCH_DEPTH:
        names[1 : 2 - _BRANCH_DEPTH] = ["…"]
    return _row(change, " > ".join(names), change.places[-1].code)


def _row(change: Change, name: str, code: str = "", remark: str = "") -> Row:
    """A row shows steady time, with any compile time as a remark."""
    before, after = change.before, change.after
    times, moved = (before.steady_ns, after.steady_ns), change.steady_changed
    if change.name == "compile" and before.ns + after.ns == before.compile_ns + after.compile_ns:
        times, moved = (before.ns, after.ns), change.compile_changed
    elif change.compile_changed:
        compiled = f"compile {_arrow(before.compile_ns, after.compile_ns)}"
        remark = "; ".join(filter(None, [compiled, remark]))
    direction = int(math.copysign(1, times[1] - times[0])) if moved else 0
    counts = _counts(before.count, after.count) if before.count or after.count else ""
    words = _words(*times) if moved else "≈"
    shown = [
        ("~" if side.estimated and ns else "") + duration(ns)
        for side, ns in zip((before, after), times, strict=True)
    ]
    return Row(*times, shown, words, direction, [counts], clip(name), clip(code), clip(remark))


def _words(before_ns: float, after_ns: float) -> str:
    if not (before_ns and after_ns):
        return "gone" if before_ns else "new"
    ratio = max(before_ns, after_ns) / min(before_ns, after_ns)
    return f"{ratio:,.{int(ratio < 9.95)}f}× {'faster' if after_ns < before_ns else 'slower'}"


def _arrow(before_ns: float, after_ns: float) -> str:
    return f"{duration(before_ns)} → {duration(after_ns)}"


def _counts(before: int, after: int) -> str:
    return f"{before:,}" if before == after else f"{before:,} → {after:,}"
