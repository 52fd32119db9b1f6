"""Time by line on the threads that are not profiled."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from nbprof._analysis.lines import ESTIMATED_SHARE, line_frames
from nbprof._model import CAUSES, Trace
from nbprof._model.table import Column, in_rows
from nbprof._model.threads import pool_of


class ThreadLine(NamedTuple):
    frame: int  # -1 outside the code that is shown, as when a pool has no task.
    calls: float
    causes_ns: dict[str, float]
    total_ns: float  # Its work, with that of the lines that it called.
    idle_ns: float
    estimated: bool

    @property
    def work_ns(self) -> float:
        return sum(self.causes_ns.values())


class Thread(NamedTuple):
    """One thread, or the sum of a pool's."""

    name: str
    members: list[str]
    lines: list[ThreadLine]  # The most work first.

    @property
    def work_ns(self) -> float:
        return sum(line.work_ns for line in self.lines)

    @property
    def idle_ns(self) -> float:
        return sum(line.idle_ns for line in self.lines)

    @property
    def estimated(self) -> bool:
        return is_estimated(self.lines)


def is_estimated(lines: Collection[ThreadLine]) -> bool:
    estimated_ns = sum(line.work_ns for line in lines if line.estimated)
    return estimated_ns > ESTIMATED_SHARE * sum(line.work_ns for line in lines)


def weights(trace: Trace, process: Column) -> Column:
    """Return what each row counts for. A merged profile gives the mean of its processes."""
    if not trace.parts:
        return np.ones(len(process))
    counted = [part.process for part in trace.parts if part.is_counted]
    return np.asarray(np.isin(process, counted) / len(counted))


def names(trace: Trace) -> list[str]:
    return [trace.strings[name] for name in dict.fromkeys(trace.thread_lines.thread.tolist())]


def threads(trace: Trace) -> list[Thread]:
    """Return each thread, the one with the most work first."""
    return _summed(trace, {name: [name] for name in names(trace)})


def pools(trace: Trace) -> list[Thread]:
    """Like `threads`, with those of a pool as one."""
    table = trace.thread_lines
    alike: defaultdict[str, defaultdict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for thread, stack in in_rows(table.thread, table.stack):
        alike[pool_of(name := trace.strings[thread])][name] |= {stack} - {-1}
    groups: list[list[str]] = []
    for members in alike.values():
        # Threads whose names differ only in their numbers may have nothing else in common.
        users = Counter(stack for stacks in members.values() for stack in stacks)
        pool = [name for name, stacks in members.items() if any(users[one] > 1 for one in stacks)]
        groups += [pool] * bool(pool) + [[name] for name in members if name not in pool]
    return _summed(trace, {_common_name(group): group for group in groups})


def _common_name(members: Iterable[str]) -> str:
    pieces = zip(*(re.split(r"(\d+|#)", name) for name in members), strict=True)
    return "".join(same[0] if len(set(same)) == 1 else "#" for same in pieces)


def _summed(trace: Trace, groups: dict[str, list[str]]) -> list[Thread]:
    table = trace.thread_lines
    if not len(table):
        return []
    group_of = {name: group for group, members in groups.items() for name in members}
    same_line, weight = line_frames(trace).tolist(), weights(trace, table.process)
    columns = [*(f"{cause}_ns" for cause in CAUSES), "calls", "idle_ns", "inferred_ns"]
    amounts = [getattr(table, name) * weight for name in columns]
    sums: defaultdict[str, defaultdict[int, Counter[str]]] = defaultdict(
        lambda: defaultdict(Counter)
    )
    for name, stack, *values in in_rows(table.thread, table.stack, *amounts):
        lines = sums[group_of[trace.strings[name]]]
        lines[same_line[trace.line_of(stack)]].update(dict(zip(columns, values, strict=True)))
        for frame in {same_line[frame] for frame in trace.user_path(stack)} or {-1}:
            lines[frame]["total_ns"] += sum(values[: len(CAUSES)])
    found = [
        Thread(group, groups[group], sorted(map(_line, lines.items()), key=_by_work))
        for group, lines in sums.items()
    ]
    return sorted((one for one in found if one.work_ns), key=lambda one: -one.work_ns)


def _line(item: tuple[int, Counter[str]]) -> ThreadLine:
    frame, sums = item
    causes_ns: dict[str, float] = {cause: sums[f"{cause}_ns"] for cause in CAUSES}
    is_sampled = sums["inferred_ns"] > ESTIMATED_SHARE * sum(causes_ns.values())
    return ThreadLine(
        frame, sums["calls"], causes_ns, sums["total_ns"], sums["idle_ns"],
        estimated=is_sampled or sums["idle_ns"] > 0,
    )  # fmt: skip


def _by_work(line: ThreadLine) -> tuple[float, ...]:
    return -line.work_ns, -line.total_ns, -line.idle_ns
