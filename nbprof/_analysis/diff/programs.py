"""The programs of two profiles side by side: their memory and work, in all, by line and by layer.

These are planned by the compiler, so any difference is real.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar

import numpy as np

from nbprof._analysis.work import ProgramWork, Work, work_of
from nbprof._model import Kind, Location, Trace

GROUPINGS = ("line", "scope", "program")

Key = TypeVar("Key", bound=Hashable)


class Pair(NamedTuple):
    before: ProgramWork
    after: ProgramWork

    @property
    def name(self) -> str:
        return " → ".join(dict.fromkeys(side.program.name for side in self))

    @property
    def delta_bytes(self) -> float:
        return self.after.total_bytes - self.before.total_bytes


class WorkChange(NamedTuple):
    program: str
    before: Work
    after: Work
    place: Location | None = None
    scope: str = ""

    @property
    def delta_bytes(self) -> float:
        return self.after.peak_bytes - self.before.peak_bytes

    @property
    def size(self) -> tuple[float, float]:
        return abs(self.delta_bytes), abs(self.after.flops.known - self.before.flops.known)


def pairs(before: Trace, after: Trace) -> list[Pair]:
    """Pair the largest programs of each name. The largest difference in memory comes first.

    The main one may have been renamed, and an inspection is always meant to be compared.
    """
    olds, news = _largest_by_name(before), _largest_by_name(after)
    found = [Pair(olds[name], news[name]) for name in olds if name in news]
    old = next((name for name in olds if name not in news), None)
    new = next((name for name in news if name not in olds), None)
    if old and new:
        are_largest = (old, new) == (next(iter(olds)), next(iter(news)))
        are_main = _is_main(olds[old]) and _is_main(news[new])
        if (are_largest and are_main) or before.is_inspection or after.is_inspection:
            found.append(Pair(olds[old], news[new]))
    return sorted(found, key=lambda pair: -abs(pair.delta_bytes))


def _is_main(one: ProgramWork) -> bool:
    """The largest of many eager ops is no match for a function that does them all."""
    sites = one.trace.sites
    device_ns = np.nan_to_num(sites.device_ns) * (sites.kind == Kind.KERNEL)
    is_own = [one.trace.strings[name] == one.program.name for name in sites.program.tolist()]
    return bool(device_ns[is_own].sum() >= device_ns.sum() / 2)


def _largest_by_name(trace: Trace) -> dict[str, ProgramWork]:
    found: dict[str, ProgramWork] = {}
    known = (one for one in work_of(trace) if one.total_bytes >= 0)
    for one in sorted(known, key=lambda one: -one.total_bytes):
        found.setdefault(one.program.name, one)
    return found


def whole(pair: Pair) -> WorkChange:
    return WorkChange(pair.name, pair.before.whole, pair.after.whole)


def by_line(pair: Pair, line_id: Callable[[int, int], Key]) -> dict[Key, WorkChange]:
    """`line_id` gives the same key for a side's frame as for its twin on the other side."""
    found: dict[Key, WorkChange] = {}
    for side, program in enumerate(pair):
        for frame, work in program.lines.items():
            row = found.get(key := line_id(side, frame), WorkChange(pair.name, Work(), Work()))
            row = row._replace(after=work) if side else row._replace(before=work)
            found[key] = row._replace(place=program.trace.location(frame))
    return found


def by_scope(pair: Pair) -> list[WorkChange]:
    olds, news = pair.before.scopes, pair.after.scopes
    return [
        WorkChange(pair.name, olds.get(scope, Work()), news.get(scope, Work()), scope=scope)
        for scope in olds | news
    ]
