"""Matches the begins of sections with their ends."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from nbprof._model.table import Column
from nbprof._units import counted

UNFINISHED = " (unfinished)"  # Keeps a section whose length is unknown out of its name's totals.


class Pairs(NamedTuple):
    begins: Column
    ends: Column  # -1 where a section never ends.
    strays: int  # Ends with no begin.


def pair(groups: Column, times: Column, is_begin: Column, names: Column) -> Pairs:
    """Return rows that belong together. Sections nest within a group, in any order of rows.

    An end closes the innermost open section of its name, or else the innermost of all.
    The name 0 is no name.
    """
    order = np.lexsort((times, groups))
    groups, is_begin, names = groups[order], is_begin[order], names[order]
    group = np.cumsum(np.append(False, groups[1:] != groups[:-1]))[: len(order)]
    level = np.cumsum(np.where(is_begin, 1, -1)) + ~is_begin
    by_level = np.lexsort((level, group))
    first, second = by_level[:-1], by_level[1:]
    fits = is_begin[first] & ~is_begin[second] & (group[first] == group[second])
    fits &= level[first] == level[second]
    end_of = np.full(len(order), -1)
    end_of[first[fits]] = second[fits]

    closed_name = np.zeros_like(names)
    closed_name[second[fits]] = names[first[fits]]
    doubtful = np.unique(group[~is_begin & (names != 0) & (names != closed_name)])
    for low, high in np.searchsorted(group, [doubtful, doubtful + 1]).T.tolist():
        ends = _by_name(times[order[low:high]], is_begin[low:high], names[low:high])
        end_of[low:high] = np.where(ends >= 0, ends + low, -1)
    ends = end_of[is_begin]
    strays = int((~is_begin).sum() - (ends >= 0).sum())
    return Pairs(order[is_begin], np.append(order, -1)[ends], strays)


def notes(unfinished: int, strays: int) -> list[str]:
    return [
        f"{counted(unfinished, 'event')} never ended. What is marked{UNFINISHED} is drawn to the "
        "end of the trace."
    ] * bool(unfinished) + [f"Left out {counted(strays, 'end')} with no begin."] * bool(strays)


def _by_name(times: Column, is_begin: Column, names: Column) -> Column:
    rows = list(zip(times.tolist(), is_begin.tolist(), names.tolist(), strict=True))
    coming = Counter((time, name) for time, begins, name in rows if begins)
    early: dict[tuple[int, int], list[int]] = {}  # Ends that were written before their begins.
    is_open: dict[int, int] = {}
    by_name: dict[int, list[int]] = {}
    end_of = np.full(len(rows), -1)
    for row, (time, begins, name) in enumerate(rows):
        if begins and early.get((time, name)):
            end_of[row] = early[time, name].pop()
        elif begins:
            coming[time, name] -= 1
            is_open[row] = name
            by_name.setdefault(name, []).append(row)
        elif name and not by_name.get(name) and coming[time, name]:
            coming[time, name] -= 1
            early.setdefault((time, name), []).append(row)
        elif is_open:
            if not (name and by_name.get(name)):
                name = is_open[next(reversed(is_open))]
            end_of[begin := by_name[name].pop()] = row
            del is_open[begin]
    return end_of
