"""The causes, lines, ops and branches of two profiles, side by side."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from nbprof._analysis import branches
from nbprof._analysis.diff.matching import Matching
from nbprof._analysis.diff.noise import JITTER_NS, MORE_WORK, Noise
from nbprof._analysis.diff.programs import Pair, pairs
from nbprof._analysis.diff.sources import essence
from nbprof._analysis.event_times import event_times
from nbprof._analysis.kernel_lines import split_kernels
from nbprof._analysis.lines import ESTIMATED_SHARE, breakdown_ns, line_frames, lines
from nbprof._analysis.ops import Op, ops
from nbprof._model import CAUSES, EVENT_KINDS, Kind, Location, Trace
from nbprof._model.table import in_rows

Key = TypeVar("Key", bound=Hashable)
LineId = tuple[int, int]
"""The frame of a line before and after, with -2 where it is absent."""
ABSENT = -2
COUNTED = {
    Kind.OP: "JAX call",
    Kind.COMPILE: "compile",
    Kind.SYNC: "sync",
    Kind.TRANSFER: "transfer",
}
_NOTICEABLE = 0.01  # Of a run. A line that took less may be missing from its profile by chance.


@dataclass
class Side:
    ns: float = 0  # With the compile time.
    compile_ns: float = 0
    count: int = 0
    places: tuple[Location, ...] = ()  # A line, or the lines of a branch.
    inferred_ns: float = 0  # The part of `ns` that is estimated.
    has_run: bool = True

    @property
    def estimated(self) -> bool:
        return self.inferred_ns > ESTIMATED_SHARE * self.ns

    @property
    def steady_ns(self) -> float:
        return max(self.ns - self.compile_ns, 0) if self.compile_ns else self.ns


class Change(NamedTuple):
    name: str
    before: Side
    after: Side
    steady_changed: bool
    compile_changed: bool

    @property
    def changed(self) -> bool:
        return self.steady_changed or self.compile_changed

    @property
    def estimated(self) -> bool:
        return self.before.estimated or self.after.estimated

    @property
    def places(self) -> tuple[Location, ...]:
        return self.after.places or self.before.places

    @property
    def status(self) -> str:
        """What became of the code: same, edited, removed or added."""
        old, new = _codes(self.before), _codes(self.after)
        if old and new:
            return "same" if old == new else "edited"
        return "added" if new else "removed"

    @property
    def ran_on_one_side(self) -> bool:
        return self.before.has_run != self.after.has_run


class Changes:
    def __init__(self, before: Trace, after: Trace) -> None:
        self.traces = before, after
        self.is_timed = not (before.is_inspection or after.is_inspection)
        self.has_finished = not (before.ended_by or after.ended_by)
        # Each kind of file has its own way to share the time among lines and ops.
        self.is_one_kind = before.origin == after.origin
        self.noise = Noise(before, after, is_same_code=self._is_same_code())

    def _is_same_code(self) -> bool:
        less, more = sorted(float(np.nansum(trace.sites.flops)) for trace in self.traces)
        has_same_counts = all(before == after for before, after in self.counts.values())
        return has_same_counts and more <= (1 + MORE_WORK) * less and not self.matching.is_edited

    @property
    def verdict(self) -> str:
        """Of the steady time."""
        return self._verdict(self.noise.moves_whole, *(run.steady_ns for run in self.noise.runs))

    @property
    def wall_verdict(self) -> str:
        return self._verdict(self.noise.moves_wall, *(trace.wall_ns for trace in self.traces))

    def _verdict(self, has_moved: bool, before_ns: float, after_ns: float) -> str:
        if not (self.is_timed and self.has_finished):
            return "unknown"
        if not has_moved:
            return "same"
        return "faster" if after_ns < before_ns else "slower"

    @property
    def break_even(self) -> int | None:
        if self.verdict not in ("faster", "slower"):
            return None
        walls = [trace.wall_ns for trace in self.traces]
        return break_even(walls, [run.steady_ns for run in self.noise.runs])

    @property
    def unequal_steps(self) -> tuple[int, int] | None:
        """The numbers of steps, if both profiles have some, but not as many."""
        before, after = (len(trace.steps) + trace.unlisted_steps for trace in self.traces)
        return (before, after) if before and after and before != after else None

    @cached_property
    def counts(self) -> dict[str, tuple[int, int]]:
        """These are exact, so any difference is real."""

        def count(trace: Trace, kind: Kind) -> int:
            return int(trace.sites.count[trace.sites.kind == kind].clip(0).sum())

        before, after = self.traces
        return {noun: (count(before, kind), count(after, kind)) for kind, noun in COUNTED.items()}

    @cached_property
    def causes(self) -> list[Change]:
        splits = [
            dict.fromkeys(CAUSES, math.nan) if t.origin else breakdown_ns(t) for t in self.traces
        ]
        return [
            self._change(cause, *(Side(s[cause], s[cause] * (cause == "compile")) for s in splits))
            for cause in CAUSES
        ]

    @cached_property
    def lines(self) -> dict[LineId, Change]:
        sides = [
            {
                self.line_id(side, line.frame): Side(
                    line.cost_ns,
                    0 if trace.origin else line.causes_ns["compile"],
                    line.calls,
                    (line.location,),
                    line.cost_ns * line.estimated,
                )
                for line in lines(trace)
                if line.frame >= 0 or not trace.origin
            }
            for side, trace in enumerate(self.traces)
        ]
        for side, idle in enumerate(self.matching.idle):
            for frame, twin in idle.items():
                if (key := self.line_id(side, frame)) in sides[side]:
                    sides[1 - side][key] = Side(places=(twin,), has_run=False)
        return self._join(*sides)

    @cached_property
    def ops(self) -> list[Change]:
        def side(op: Op) -> Side:
            return Side(op.cost_ns, 0, op.calls, inferred_ns=op.inferred_ns)

        sides = [{op.name: side(op) for op in ops(trace)} for trace in self.traces]
        return list(self._join(*sides).values())

    def branches(self, kind: str) -> list[Change]:
        return list(self._join(self._branches(0, kind), self._branches(1, kind)).values())

    def line_id(self, side: int, frame: int) -> LineId:
        return self._line_ids[side][frame]

    @cached_property
    def matching(self) -> Matching:
        """The line that inspects a function stands for the one that calls it."""
        calls = [] if self.is_timed else [(old.call, new.call) for old, new in self.programs]
        return Matching(*self.traces, calls)

    @cached_property
    def programs(self) -> list[Pair]:
        return pairs(*self.traces)

    @cached_property
    def _line_ids(self) -> tuple[list[LineId], list[LineId]]:
        olds = self.matching.pairs
        news = {old: new for new, old in olds.items()}
        before, after = (line_frames(trace).tolist() for trace in self.traces)
        return [(f, news.get(f, ABSENT)) for f in before], [(olds.get(f, ABSENT), f) for f in after]

    def _branches(self, side: int, kind: str) -> dict[tuple[LineId, ...], Side]:
        trace = self.traces[side]
        found: dict[tuple[LineId, ...], Side] = {}

        def branch(stack: int) -> Side:
            path = trace.user_path(stack) or (-1,)
            key = tuple(self.line_id(side, frame) for frame in path)
            if key not in found:
                found[key] = Side(places=tuple(map(trace.location, path)))
            return found[key]

        stacks, counts, _ = branches.by_stack(trace, kind)
        for stack, count in zip(stacks.tolist(), counts.tolist(), strict=True):
            branch(stack).count += count
        for stack, ns, inferred_ns in _costs(trace, kind):
            branch(stack).inferred_ns += inferred_ns
            branch(stack).ns += ns
            branch(stack).compile_ns += ns * (kind == "compile")
        if kind not in EVENT_KINDS:
            for each in found.values():
                each.ns = math.nan
        return found

    def _join(self, before: dict[Key, Side], after: dict[Key, Side]) -> dict[Key, Change]:
        """Return the rows of both sides, the largest difference first."""
        rows = {}
        for key in before | after:
            nothing = Side(0 * (before.get(key) or after[key]).ns, has_run=False)  # NaN stays NaN.
            name = key if isinstance(key, str) else ""
            rows[key] = self._change(name, before.get(key, nothing), after.get(key, nothing))
        return dict(sorted(rows.items(), key=_size, reverse=True))

    def _change(self, name: str, before: Side, after: Side) -> Change:
        if not self.is_timed:
            before, after = (
                replace(side, ns=math.nan, compile_ns=math.nan) if trace.is_inspection else side
                for side, trace in zip((before, after), self.traces, strict=True)
            )
            return Change(name, before, after, False, False)
        if not (self.has_finished and self.is_one_kind):
            return Change(name, before, after, False, False)
        differs = before.count != after.count
        steady = self.noise.moves_part(before.steady_ns, after.steady_ns, has_reason=differs)
        compiled = self.noise.moves_compile(before.compile_ns, after.compile_ns)
        change = Change(name, before, after, steady, compiled)
        return change._replace(steady_changed=steady or self._came_or_went(change))

    def _came_or_went(self, change: Change) -> bool:
        """No noise stops a line from running. But a sample can miss one that is still there."""
        if not change.ran_on_one_side:
            return False
        side = change.before if change.before.has_run else change.after
        if side.count:
            return True
        longest_ns = max(run.parts_ns for run in self.noise.runs)
        is_sure = not side.estimated or (change.status != "same" and self.matching.is_edited)
        least_ns = min(max(_NOTICEABLE * longest_ns, JITTER_NS / 4), JITTER_NS)
        return is_sure and side.steady_ns > least_ns


def break_even(first_ns: Sequence[float], later_ns: Sequence[float]) -> int | None:
    """Return after how many runs the side with the longer first run has caught up, if it does."""
    ahead_ns, gain_ns = first_ns[1] - first_ns[0], later_ns[0] - later_ns[1]
    return math.ceil(ahead_ns / gain_ns) + 1 if ahead_ns * gain_ns > 0 else None


def _codes(side: Side) -> list[str]:
    return [essence(at.code) for at in side.places]


def _size(item: tuple[Any, Change]) -> tuple[float, int]:
    _, before, after, *_ = item[1]
    return float(np.nan_to_num(abs(after.ns - before.ns))), abs(after.count - before.count)


def _costs(trace: Trace, kind: str) -> Iterator[tuple[int, float, float]]:
    """Yield each site's stack, its time, and the estimated part of that.

    An op's time includes its kernels'. That of a sync is the time that it stood waiting.
    """
    trace = split_kernels(trace).trace if kind == "kernel" else trace
    sites = trace.sites
    owner = np.arange(len(sites))
    if kind == "op":
        owner = np.where((sites.kind == Kind.KERNEL) & (sites.launcher >= 0), sites.launcher, owner)
    ns = {"op": sites.cost_ns, "kernel": sites.device_ns}.get(kind)
    ns = event_times(trace).total_ns if ns is None else ns
    chosen = (sites.kind[owner] == EVENT_KINDS.get(kind, -1)) & sites.listed[owner]
    inferred_ns = sites.inferred_ns if kind == "op" else ns * (sites.scaled & (kind == "kernel"))
    return in_rows(sites.stack[owner[chosen]], ns[chosen], inferred_ns[chosen])
