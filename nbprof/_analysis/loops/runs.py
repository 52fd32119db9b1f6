"""Each loop of a profile, with its passes, its time and what it copies."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from nbprof._analysis.instructions.rows import outer_phase
from nbprof._analysis.lines import ESTIMATED_SHARE
from nbprof._analysis.loops.counts import Calls, Count, by_line
from nbprof._analysis.loops.work import Work
from nbprof._model import Trace
from nbprof._program.callers import holds_users_code
from nbprof._program.graph import Instruction
from nbprof._program.loop_copies import Copy, copied_bytes, copies_of
from nbprof._program.loop_tree import Loop, is_made_by_xla, loops_of, made_for
from nbprof._program.names import phase_in
from nbprof._program.saved import SavedProgram, programs
from nbprof._program.stacks import SourceStack

_WRAPPER = re.compile(r"(?:while_loop|fori_loop|scan)$")

Kind = Literal["user", "library", "jax", "xla"]


@dataclass(eq=False)
class LoopRun:
    """One loop, over all its calls. Time and copies include those of the loops inside it."""

    calls: Calls
    loop: Loop
    work: Work
    outer: "LoopRun | None"
    depth: int
    inner: list["LoopRun"] = field(default_factory=list)
    # What its own kernels and those of its inner loops took. NaN if none was seen.
    seen_ns: float = math.nan
    scaled_ns: float = 0  # The part of that which was scaled up.

    @cached_property
    def stack(self) -> SourceStack:
        module, op = self.calls.program.module, self.loop.op
        sources = module.sources.own(op) or module.sources.borrowed(op)
        return sources[0].stack if sources else ()

    @property
    def line(self) -> int:
        """The frame of the user's line."""
        return self.calls.program.line(self.stack, self.calls.site)

    @cached_property
    def frame(self) -> int:
        """The innermost frame, which may be a library's. Its wrappers of loops are passed over."""
        trace, path = self.calls.trace, self._path
        # The frames of an outer loop's wrapper lead on to its body.
        outer = len(self.outer._path) if self.outer else 0
        users = max((at for at, frame in enumerate(path) if not trace.library(frame)), default=-1)
        for at in range(max(outer, users + 1), len(path)):
            if _WRAPPER.search(trace.location(path[at]).function):
                return path[max(at - 1, 0)]
        return path[-1] if path else -1

    @property
    def _path(self) -> tuple[int, ...]:
        return self.calls.program.path(self.stack, self.calls.site)

    @cached_property
    def made_for(self) -> str:
        """The op or the function of JAX that it carries out. Empty if someone wrote it."""
        return made_for(self.calls.program.module, self.loop) or self._eager_op()

    @property
    def kind(self) -> Kind:
        if self.made_for:
            return "xla" if is_made_by_xla(self.loop) else "jax"
        return "library" if self.frame >= 0 and self.calls.trace.library(self.frame) else "user"

    @property
    def phase(self) -> str:
        called_in = outer_phase(self.calls.trace, self.calls.site)
        return phase_in(called_in, self.loop.phase)

    @property
    def entries(self) -> Count:
        """How often it began."""
        return self.calls.count(self.loop.op.computation)

    @property
    def passes(self) -> Count:
        return self.calls.count(self.loop.body)

    @property
    def is_inside_kernel(self) -> bool:
        """Whether it is only a part of a kernel, so that no tracer can time it."""
        return self.outer is not None and self.outer.loop.kernel is not None

    @cached_property
    def device_ns(self) -> float:
        if not (self.outer and self.is_inside_kernel):
            return 0 if self.entries == Count(0) and self.calls.is_whole else self.seen_ns
        share = self.work.shares(self.outer.loop)[self.loop]
        return math.nan if share.is_bound else share.least * self.outer.device_ns

    @property
    def is_scaled(self) -> bool:
        return self.scaled_ns > ESTIMATED_SHARE * self.seen_ns

    @property
    def is_time_estimated(self) -> bool:
        return self.device_ns > 0 and (self.is_scaled or self.is_inside_kernel)

    @property
    def pass_ns(self) -> float:
        return self.device_ns / (self.passes.value or math.nan)

    @cached_property
    def copies(self) -> list[Copy]:
        """Those of its own body."""
        return copies_of(self.loop)

    @cached_property
    def copied(self) -> tuple[Count, bool]:
        """The bytes copied in a pass, and whether the data decide if there are more."""
        parts = [self.runs_in_pass(op).times(copied_bytes(op)) for op in self.loop.work]
        is_bound = False
        for inner in self.inner:
            (size, has_more), passes = inner.copied, self._passes_in_pass(inner)
            parts.append(passes._replace(is_estimated=passes[1] or size[1]).times(size.value))
            is_bound |= has_more
        known = [part for part in parts if part.value > 0]
        is_bound |= any(math.isnan(part.value) for part in parts)
        total = sum(part.value for part in known) or (math.nan if is_bound else 0)
        return Count(total, any(part.is_estimated for part in known)), is_bound

    @property
    def is_estimated(self) -> bool:
        size, is_bound = self.copied
        is_size_estimated = size.value > 0 and (size.is_estimated or is_bound)
        return self.is_time_estimated or self.passes.is_estimated or is_size_estimated

    def runs_in_pass(self, op: Instruction) -> Count:
        """Return how often an op runs in a pass. In a branch, this is a mean."""
        if not self.loop.has_in_branch(op):
            return Count(1)
        return self._per_pass(self.calls.count(op.computation))

    def _passes_in_pass(self, inner: "LoopRun") -> Count:
        if math.isnan(inner.loop.trips):
            return self._per_pass(inner.passes)
        return self.runs_in_pass(inner.loop.op).times(inner.loop.trips)

    def _per_pass(self, count: Count) -> Count:
        passes = self.passes
        is_estimated = count.is_estimated or passes.is_estimated
        return Count(count.value / (passes.value or math.nan), is_estimated)

    def _eager_op(self) -> str:
        """The loops in a program of JAX's own have no caller inside it that would name them."""
        trace, site = self.calls.trace, self.calls.site
        if site < 0 or trace.origin or not trace.sites.eager[site]:
            return ""
        name = trace.strings[trace.sites.name[site]]
        return "" if holds_users_code(name, eager=True) else name.lstrip("_")


def loop_runs(trace: Trace) -> list[LoopRun]:
    """Return the loops that lie in no other, the costliest first."""
    return trace.derived(_read)


def in_order(runs: list[LoopRun]) -> Iterator[LoopRun]:
    """Yield each loop, and after it those inside it."""
    todo = runs[::-1]
    while todo:
        yield (run := todo.pop())
        todo += sorted(run.inner, key=_rank)[::-1]


def _read(trace: Trace) -> list[LoopRun]:
    found: list[LoopRun] = []
    for loops, alike in _distinct(trace):
        work = Work(alike[0].module)
        for launches in by_line(trace, alike):
            found += _runs(Calls(trace, alike, launches), loops, work)
    return sorted(found, key=_rank)


def _distinct(trace: Trace) -> Iterable[tuple[list[Loop], list[SavedProgram]]]:
    """Yield the loops of each program. An eager `scan` may compile the same one for each call."""
    launched = [program for program in programs(trace) if program.launches]
    namesakes = Counter(program.name for program in launched)
    groups: dict[Hashable, tuple[list[Loop], list[SavedProgram]]] = {}
    for program in launched:
        if loops := loops_of(module := program.module):
            key: Hashable = program.name
            if namesakes[program.name] > 1:
                ops = tuple((op.name, op.shape) for op in module.graph.instructions.values())
                trips = str([loop.trips for loop in loops])
                key = key, ops, trips, frozenset(module.stacks.lines())
            groups.setdefault(key, (loops, []))[1].append(program)
    return groups.values()


def _runs(calls: Calls, loops: list[Loop], work: Work) -> list[LoopRun]:
    runs: dict[Loop, LoopRun] = {}
    for loop in loops:
        outer = runs[loop.outer] if loop.outer else None
        run = runs[loop] = LoopRun(calls, loop, work, outer, outer.depth + 1 if outer else 0)
        if outer:
            outer.inner.append(run)
    table = calls.trace.sites
    for run in reversed(runs.values()):
        if not run.is_inside_kernel:
            sites = [site for op in run.loop.own_kernels() for site in calls.sites(op)]
            seen = [inner for inner in run.inner if not math.isnan(inner.seen_ns)]
            if sites or seen:
                own_ns = table.device_ns[sites]
                run.seen_ns = float(own_ns.sum()) + sum(x.seen_ns for x in seen)
                run.scaled_ns = float(own_ns @ table.scaled[sites]) + sum(x.scaled_ns for x in seen)
    return [run for run in runs.values() if run.outer is None]


def _rank(run: LoopRun) -> tuple[bool, float]:
    """What has no time comes last, by its estimated work."""
    if not math.isnan(run.device_ns):
        return False, -run.device_ns
    passes = run.passes.value
    return True, -run.work.of_pass(run.loop)[0] * (1 if math.isnan(passes) else passes)
