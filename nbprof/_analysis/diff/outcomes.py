"""Which findings went away, which appeared, and what makes a comparison less than fair."""

from typing import NamedTuple

from nbprof._analysis.diff.changes import Changes, LineId
from nbprof._analysis.findings import Finding, memory, nan, review
from nbprof._model import Location, Trace
from nbprof._units import percent

_BUSY = 0.25
_LARGE_NS, _LARGE_SHARE = 15e6, 0.2
_COMPILES = ("recompile", "slow-compile", "compile-cache")
_FROM_KERNELS = ("copy", "hot-kernel")


class Outcomes(NamedTuple):
    fixed: list[Finding]
    appeared: list[Finding]
    remaining: list[tuple[Finding, Finding]]
    notes: list[str]


class _Placed(NamedTuple):
    finding: Finding
    lines: list[LineId | Location]  # Its own first.


def outcomes(changes: Changes) -> Outcomes:
    before, after = changes.traces
    olds, news = (_placed(changes, side) for side in (0, 1))
    remaining = []
    # A line that is gone can leave its problem behind, on a line that the finding also named.
    for is_same in (_at_one_line, _at_related_lines):
        for old in list(olds):
            kin = (new for new in news if new.finding.kind == old.finding.kind)
            if new := next((new for new in kin if is_same(old, new)), None):
                remaining.append((old.finding, new.finding))
                olds.remove(old)
                news.remove(new)
    if not changes.is_timed:
        return _untimed(changes, olds, news, remaining)
    if not changes.has_finished:  # What is missing may only not have been reached.
        return Outcomes([], [], remaining, [])
    if before.origin or after.origin:
        return Outcomes([], [], remaining, _notes(changes))
    notes, real = _notes(changes), []
    for alone, other, name in [(olds, after, "after"), (news, before, "before")]:
        if unchecked := sorted({f.kind for f, _ in alone if not _checks(other, f.kind)}):
            notes.append(
                f"The profile {name} could not have shown {' or '.join(unchecked)} findings, so "
                "they are not compared. Give both the same options."
            )
        checked = [placed for placed in alone if placed.finding.kind not in unchecked]
        real.append([placed.finding for placed in checked if _has_reason(changes, placed)])
    if not _is_edited(changes) and any(finding.kind in _COMPILES for finding in real[0]):
        notes.append(
            "The same lines ran both times, so the compiles may be gone only because JAX had "
            "kept the programs. Call `jax.clear_caches()` before each run to compare cold ones."
        )
    return Outcomes(real[0], real[1], remaining, notes)


def _untimed(
    changes: Changes,
    olds: list[_Placed],
    news: list[_Placed],
    remaining: list[tuple[Finding, Finding]],
) -> Outcomes:
    """A run and an inspection are judged in different ways, so either may lack a finding."""
    before, after = changes.traces
    if before.is_inspection and after.is_inspection:
        return Outcomes([old.finding for old in olds], [new.finding for new in news], remaining, [])
    side = "before" if before.is_inspection else "after"
    note = f"The program {side} was not run, so times are not compared, nor findings that differ."
    if not changes.programs:
        note += " Nor is memory, since the other profile holds no program's."
    return Outcomes([], [], remaining, [note])


def _placed(changes: Changes, side: int) -> list[_Placed]:
    trace = changes.traces[side]
    found = review(trace).findings
    places = map(trace.location, range(len(trace.frames) if found else 0))
    ids = {(at.file, at.line): changes.line_id(side, frame) for frame, at in enumerate(places)}
    return [
        _Placed(each, [ids.get((at.file, at.line), at) for at in (each.location, *each.related)])
        for each in found
    ]


def _at_one_line(old: _Placed, new: _Placed) -> bool:
    return old.lines[0] == new.lines[0]


def _at_related_lines(old: _Placed, new: _Placed) -> bool:
    if old.finding.kind == "hot-kernel":  # All the lines of a function share its callers.
        return False
    return not set(old.lines).isdisjoint(new.lines)


def _checks(trace: Trace, kind: str) -> bool:
    if not trace.wall_ns or not review(trace).is_complete:
        return False
    if kind in _FROM_KERNELS:
        return trace.has_kernels
    if kind == "nan":
        return bool(trace.check)
    if kind in nan.DISTORTED:
        return not trace.check
    return trace.has_memory or kind not in memory.KINDS


def _has_reason(changes: Changes, placed: _Placed) -> bool:
    """A finding near its threshold comes and goes by itself. Tell whether anything moved it."""
    if placed.finding.seconds is None or changes.verdict != "same":
        return True
    if any(before != after for before, after in changes.counts.values()):
        return True
    rows = [changes.lines[key] for key in changes.lines.keys() & set(placed.lines)]
    if any(row.changed or row.status != "same" for row in rows):
        return True
    # An edit elsewhere may have cured it, unless it was never far above its threshold.
    steady_ns = max(run.steady_ns for run in changes.noise.runs)
    is_large = placed.finding.seconds * 1e9 > max(_LARGE_NS, _LARGE_SHARE * steady_ns)
    return is_large and placed.finding.kind not in _COMPILES and _is_edited(changes)


def _is_edited(changes: Changes) -> bool:
    """A file whose lines only ran Python, and briefly, may be missing from either by chance.

    One whose lines were only traced is missing from a run that did not compile.
    """
    return changes.matching.is_edited or any(
        row.status != "same" and (row.steady_changed or row.before.count or row.after.count)
        for row in changes.lines.values()
    )


def _notes(changes: Changes) -> list[str]:
    before, after = changes.traces
    notes = []
    shares = [run.held_up for run in changes.noise.runs]
    if max(shares) > _BUSY:
        old, new = (
            percent(share, 1) if len(trace.threads) else "an unknown share"
            for share, trace in zip(shares, changes.traces, strict=True)
        )
        notes.append(
            f"The machine was busy: other processes took {old} of the threads' time before and "
            f"{new} after. Only a large change shows."
        )
    if not changes.is_one_kind:
        old, new = (trace.origin or "a profile of nbprof's" for trace in changes.traces)
        notes.append(
            f"One is {old} and the other {new}. They share the time among lines and ops in "
            "different ways, so only the wall time and the length of each kernel's runs are "
            "compared. For more, give two files of one kind."
        )
    elif before.origin:
        notes.append("Another tool's file has no time split, so its compiles are not kept apart.")
    elif len({(t.has_kernels, t.has_memory, t.check, t.is_split) for t in (before, after)}) > 1:
        notes.append(
            "The profiles differ in `kernels`, `memory`, `check` or `split`, which change the "
            "times and the lines that they fall on."
        )
    if steps := changes.unequal_steps:
        notes.append(
            f"The profiles cover {steps[0]:,} and {steps[1]:,} steps, and the times here are "
            "their totals."
        )
    return notes
