"""What a comparison says about the memory and the FLOPs of programs."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from nbprof._analysis.diff import programs
from nbprof._analysis.diff.arrays import held_by_line
from nbprof._analysis.diff.changes import Changes
from nbprof._analysis.diff.programs import Pair, WorkChange
from nbprof._analysis.memory_peak import rise_bytes
from nbprof._analysis.work import Count, Work
from nbprof._clipping import clip
from nbprof._units import percent, size
from nbprof._views.diff.rows import Row, Table
from nbprof._views.inside.inspection import legend, shown

MAX_PROGRAMS = 3
MAX_ROWS, MAX_ROWS_BESIDE_TIMES = 10, 4
# Less of a change than both is left out of a comparison of times.
SMALLEST_BYTES, SMALLEST_CHANGE = 1e6, 0.1
_SMALLEST_SHARE = 0.01  # Of a program's memory or FLOPs, for a row.
_MEANING = "Alive when the program holds most, on each device"


class Memory(NamedTuple):
    title: str = ""
    direction: int = 0
    totals: tuple[str, ...] = ()  # A line for each program.
    tables: tuple[Table, ...] = ()
    notes: tuple[str, ...] = ()


def memory(changes: Changes) -> Memory:
    """Describe the program whose memory has changed most. Beside times, it takes a real change."""
    chosen = [p for p in changes.programs if not changes.is_timed or _has_changed(p)]
    if not chosen:
        return Memory()
    pair, most = chosen[0], MAX_ROWS_BESIDE_TIMES if changes.is_timed else MAX_ROWS
    whole = programs.whole(pair)
    title = _ratio(pair.before.total_bytes, pair.after.total_bytes, "memory", "less")
    if changes.is_timed and len(changes.programs) > 1:
        title += f" in {clip(pair.after.program.name)}"
    elif not changes.is_timed:
        title += f", {_of_flops(whole.before.flops, whole.after.flops)}"
    lines = _largest(programs.by_line(pair, changes.line_id).values(), whole)
    layers = _largest(_folded(programs.by_scope(pair)), whole)
    tables = (
        _table("line", lines[:most], whole),
        _table("layer", sorted(layers[:most], key=lambda row: _path(row.scope)), whole),
    )
    notes = list(legend([whole.before.flops, whole.after.flops]))
    if len(lines) > most or len(layers) > most or len(chosen) > MAX_PROGRAMS:
        notes.append("`Diff.memory()` has more rows, by line, scope or program.")
    return Memory(
        title,
        0 if _is_alike(*(side.total_bytes for side in pair)) else _sign(pair.delta_bytes),
        tuple(_totals(programs.whole(one)) for one in chosen[:MAX_PROGRAMS]),
        tuple(table for table in tables if table.rows),
        tuple(notes),
    )


def arrays(changes: Changes) -> Memory:
    """Describe the peak of all arrays and temporaries, if both profiles have followed them."""
    if not (changes.has_finished and all(trace.has_memory for trace in changes.traces)):
        return Memory()
    before, after = map(rise_bytes, changes.traces)
    total = f"Peak memory, above the start: {_sizes(before, after) or 0}"
    if not _differ(before, after):
        return Memory(totals=(total,))
    rows = [
        Row(
            *one.sizes,
            texts=list(map(_size, one.sizes)),
            change=_signed(delta := one.sizes[1] - one.sizes[0]),
            direction=_sign(delta),
            details=[],
            name=clip(str(one.place)),
            code=clip(one.place.code),
        )
        for one in held_by_line(changes)[:MAX_ROWS_BESIDE_TIMES]
        if abs(one.sizes[1] - one.sizes[0]) >= _SMALLEST_SHARE * max(before, after)
    ]
    table = Table("line", rows, [], "Its arrays that were alive at their peak", "arrays at peak")
    title = _ratio(before, after, "peak memory", "less")
    return Memory(title, _sign(after - before), (total,), (table,) if rows else ())


def _has_changed(pair: Pair) -> bool:
    return _differ(pair.before.total_bytes, pair.after.total_bytes)


def _differ(before: float, after: float) -> bool:
    return abs(after - before) >= max(SMALLEST_BYTES, SMALLEST_CHANGE * min(before, after))


def _signed(nbytes: float) -> str:
    return f"{'+' if nbytes > 0 else '-'}{size(abs(nbytes))}" if nbytes else ""


def _is_alike(before: float, after: float) -> bool:
    return abs(after - before) <= 0.005 * max(before, after)


def _ratio(before: float, after: float, noun: str, less: str) -> str:
    smaller, larger = sorted((before, after))
    if _is_alike(before, after):
        return f"the same {noun}" if before == after else f"about the same {noun}"
    if not smaller:
        return f"{'no ' if before else 'new '}{noun}"
    ratio, word = larger / smaller, less if after < before else "more"
    if ratio < 1.95:
        return f"{percent(larger - smaller, before)} {word} {noun}"
    return f"{ratio:,.{int(ratio < 9.95)}f}× {word} {noun}"


def _of_flops(before: Count, after: Count) -> str:
    text = _ratio(before.known, after.known, "FLOPs", "fewer")
    is_known = not any(count.is_partial or count.is_open for count in (before, after))
    return text if is_known else f"{text} among those counted"


def _totals(whole: WorkChange) -> str:
    before, after = whole.before, whole.after
    parts = {
        "memory": _sizes(before.peak_bytes, after.peak_bytes),
        "kept for backward": _sizes(before.kept_bytes, after.kept_bytes),
        "work": _counts(before.flops, after.flops, "FLOP"),
        "moved": _counts(before.moved, after.moved, "B"),
    }
    listed = ", ".join(f"{name} {text}" for name, text in parts.items() if text)
    return f"{clip(whole.program)}: {listed}"


def _folded(rows: list[WorkChange]) -> list[WorkChange]:
    """Add up the layers that differ only in their numbers, and drop those that only hold one."""
    groups = defaultdict[str, list[WorkChange]](list)
    for row in rows:
        groups[re.sub(r"\d+", "*", row.scope)].append(row)
    folded = {}
    for scope, (first, *others) in groups.items():
        row = folded[scope] = WorkChange(first.program, Work(), Work(), scope=first.scope)
        for one in (first, *others):
            row.before.add(one.before)
            row.after.add(one.after)
        if others:
            folded[scope] = row._replace(scope=f"{scope} ×{len(others) + 1:,}")
    for scope, row in list(folded.items()):
        outer = scope.rpartition("/")[0]
        if outer in folded and (folded[outer].before, folded[outer].after) == row[1:3]:
            del folded[outer]
    return list(folded.values())


def _path(scope: str) -> list[str]:
    return scope.partition(" ×")[0].split("/")


def _largest(rows: Iterable[WorkChange], whole: WorkChange) -> list[WorkChange]:
    """Return the rows that changed by a real share of the memory or the FLOPs, by that share."""
    most_bytes = max(whole.before.peak_bytes, whole.after.peak_bytes, 1)
    most_flops = max(whole.before.flops.known, whole.after.flops.known, 1)

    def share(row: WorkChange) -> float:
        kept = abs(row.after.kept_bytes - row.before.kept_bytes)
        return max(max(row.size[0], kept) / most_bytes, row.size[1] / most_flops)

    return sorted((row for row in rows if share(row) >= _SMALLEST_SHARE), key=share, reverse=True)


def _table(name: str, work: list[WorkChange], whole: WorkChange) -> Table:
    has_kept = bool(whole.before.kept_bytes or whole.after.kept_bytes)
    rows = []
    for change in work:
        before, after, place = change.before, change.after, change.place
        sizes, sign = (before.peak_bytes, after.peak_bytes), _sign(change.delta_bytes)
        kept = [_sizes(before.kept_bytes, after.kept_bytes)] if has_kept else []
        rows.append(
            Row(
                *sizes,
                texts=[_size(nbytes) for nbytes in sizes],
                change=_signed(change.delta_bytes),
                direction=sign,
                details=[*kept, _counts(before.flops, after.flops, "FLOP")],
                name=clip(str(place) if place else change.scope),
                code=clip(place.code) if place else "",
            )
        )
    details = ["kept for backward", "FLOPs"] if has_kept else ["FLOPs"]
    return Table(name, rows, details, _MEANING, "in memory")


def _sign(delta: float) -> int:
    return (delta > 0) - (delta < 0)


def _size(nbytes: float) -> str:
    return size(nbytes) if nbytes else "0"


def _sizes(before: float, after: float) -> str:
    return _arrow(_size(before), _size(after))


def _counts(before: Count, after: Count, unit: str) -> str:
    return _arrow(*(shown(count, unit) or "0" for count in (before, after)))


def _arrow(before: str, after: str) -> str:
    return f"{before} → {after}" if before != after else before.removeprefix("0")
