"""What a comparison says, whether as text or as HTML."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from nbprof._analysis.diff.changes import COUNTED, Change, Changes
from nbprof._analysis.diff.kernels import kernels
from nbprof._analysis.diff.outcomes import Outcomes
from nbprof._analysis.findings import Finding
from nbprof._clipping import MAX_TEXT_CHARACTERS, clip
from nbprof._model import Kind
from nbprof._units import duration
from nbprof._views.diff.headline import Measured, arrow, headline, in_words
from nbprof._views.diff.memory import arrays, memory
from nbprof._views.diff.rows import Row, Table

MAX_FINDINGS = 5  # Of each outcome.
MAX_ROWS = {"line": 10, "kernel": 6, "op": 6, "branch": 6}
_SMALLEST_SHARE = 0.02  # Of the longer run, for a row that has not changed.
_BRANCH_DEPTH = 4
_MAX_KERNEL_CHARACTERS = 100
_HEADINGS = {
    "cause": ([""], ""),
    "kernel": (["runs"], "Time on the device. ~ is estimated."),
    **dict.fromkeys(("line", "op", "branch"), (["calls"], "Without compile time. ~ is estimated.")),
}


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
    times: list[str]
    counts: list[str]
    programs: tuple[str, ...]
    findings: list[Outcome]
    tables: list[Table]
    notes: list[str]


def summarise(changes: Changes, outcomes: Outcomes, measured: Measured | None) -> Summary:
    planned, held = memory(changes), arrays(changes)
    if changes.is_timed:
        summary = _of_times(changes, outcomes, measured)
        title = summary.title
        if changes.has_finished and (main := held if held.title else planned).title:
            is_alike = main.direction == summary.direction
            title += f", {'and' if is_alike or ', but' in title else 'but'} {main.title}"
    else:
        summary = Summary(
            "", planned.direction, [], [], (), _findings(outcomes), [], outcomes.notes
        )
        title = planned.title[:1].upper() + planned.title[1:] or "Nothing to compare"
    return summary._replace(
        title=title,
        programs=held.totals + planned.totals,
        tables=[*summary.tables, *held.tables, *planned.tables],
        notes=[*summary.notes, *planned.notes],
    )


def _of_times(changes: Changes, outcomes: Outcomes, measured: Measured | None) -> Summary:
    kernel_changes = kernels(changes)
    title, direction, times = headline(changes, kernel_changes, measured)
    notes, findings = list(outcomes.notes), _findings(outcomes, is_faster=direction < 0)
    tables = _tables(changes, kernel_changes) if changes.has_finished else {}
    for name, rows in tables.items():
        if limit := MAX_ROWS.get(name):
            rows.sort(key=lambda row: not row.direction)
            if hidden := sum(bool(row.direction) for row in rows[limit:]):
                method = f"{name}{'es' if name == 'branch' else 's'}"
                notes.append(f"`Diff.{method}()` has {hidden:,} more that changed.")
            del rows[limit:]
    if max(len(outcomes.fixed), len(outcomes.appeared)) > MAX_FINDINGS:
        notes.append("`Diff.fixed` and `Diff.appeared` have more findings than these.")
    shown = [Table(name, rows, *_HEADINGS[name]) for name, rows in tables.items() if rows]
    return Summary(title, direction, times, _counted(changes), (), findings, shown, notes)


def _counted(changes: Changes) -> list[str]:
    if not changes.is_one_kind:
        return []
    is_foreign = bool(changes.traces[0].origin)
    return [
        f"{'op' if is_foreign and noun == COUNTED[Kind.OP] else noun}s {_counts(*pair)}"
        for noun, pair in changes.counts.items()
        if any(pair)
    ]


def _tables(changes: Changes, kernel_changes: list[Change]) -> dict[str, list[Row]]:
    if not changes.is_one_kind:
        return {"kernel": [_kernel(row) for row in kernel_changes if row.changed]}
    smallest_ns = _SMALLEST_SHARE * max(run.parts_ns for run in changes.noise.runs)
    # Beside lines, a kernel that has not changed only says the same again.
    all_kernels_ns = sum(max(row.before.ns, row.after.ns) for row in kernel_changes)
    least_ns = _SMALLEST_SHARE * all_kernels_ns if changes.traces[0].origin else math.inf
    return {
        "cause": [
            _row(row, row.name) for row in changes.causes if row.before.ns + row.after.ns > 0
        ],
        "line": _lines(changes.lines.values(), smallest_ns),
        "kernel": [_kernel(row) for row in kernel_changes if _is_worth_a_row(row, least_ns)],
        "op": [_row(op, op.name) for op in changes.ops if _is_worth_a_row(op, smallest_ns)],
        "branch": [_branch(row) for row in changes.branches("op") if _adds_to_lines(row)],
    }


def _kernel(change: Change) -> Row:
    where = str(change.places[0]) if change.places else ""
    return _row(change, where, clip(change.name, _MAX_KERNEL_CHARACTERS))


def _findings(outcomes: Outcomes, *, is_faster: bool = False) -> list[Outcome]:
    def outcome(word: str, direction: int, finding: Finding, remark: str = "") -> Outcome:
        title, place = clip(finding.title, MAX_TEXT_CHARACTERS), finding.location
        return Outcome(word, direction, title, clip(str(place)), clip(place.code), remark)

    def appeared(finding: Finding) -> Outcome:
        """After a fix, some line has to hold the largest share of what is left."""
        is_next = is_faster and finding.kind == "hot-kernel"
        return outcome("Next", 0, finding) if is_next else outcome("New", 1, finding)

    def worth(old: Finding, new: Finding) -> str:
        if old.seconds is None or new.seconds is None:
            return ""
        return arrow(old.seconds * 1e9, new.seconds * 1e9)

    return [
        *(outcome("Gone", -1, finding) for finding in outcomes.fixed[:MAX_FINDINGS]),
        *map(appeared, outcomes.appeared[:MAX_FINDINGS]),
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
        compiled = f"compile {arrow(before.compile_ns, after.compile_ns)}"
        remark = "; ".join(filter(None, [compiled, remark]))
    direction = int(math.copysign(1, times[1] - times[0])) if moved else 0
    counts = _counts(before.count, after.count) if before.count or after.count else ""
    words = in_words(*times) if moved or (change.ran_on_one_side and any(times)) else "≈"
    shown = [
        ("~" if side.estimated and ns else "") + duration(ns)
        for side, ns in zip((before, after), times, strict=True)
    ]
    return Row(*times, shown, words, direction, [counts], clip(name), clip(code), clip(remark))


def _counts(before: int, after: int) -> str:
    old, new = ("?" if count < 0 else f"{count:,}" for count in (before, after))
    return old if old == new else f"{old} → {new}"
