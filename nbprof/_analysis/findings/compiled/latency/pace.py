"""How a loop ran: its passes, its time, and how little each of its kernels has to do."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from nbprof._analysis.findings.compiled.program import Program, Time
from nbprof._analysis.findings.hot_kernel_kinds import TINY_BYTES, TINY_FLOPS
from nbprof._analysis.loops.runs import LoopRun
from nbprof._model import Location
from nbprof._program.graph import Instruction
from nbprof._program.jaxpr.graph import LOOPS, Op
from nbprof._program.loop_tree import Loop
from nbprof._units import counted, duration, size

KIND = "loop-latency"

_TINY_UNCOUNTED_BYTES = 1024  # For an op such as a sort, whose FLOPs are not known.


class Pace:
    """A loop as it was written, with the loops that differentiation has made of it."""

    def __init__(self, program: Program, loop: Op, twins: Iterable[Op] = ()) -> None:
        self.program, self.loop, self.run = program, loop, program.loop_run(loop)
        self.loops = list(dict.fromkeys([loop, *twins]))
        self.passes = program.passes(loop)

    @cached_property
    def time(self) -> Time:
        """Much of a loop's time can be on no written op, such as that of XLA's own copies."""
        program, own = self.program, self.program.time(self.loops)
        for run in self._runs:
            kernels = {kernel for one in _nest(run.loop) for kernel in one.own_kernels()}
            whole = program.time_of_kernels(kernels)
            if run.is_inside_kernel:  # It gets that time if it has most of the kernel's other time.
                unowned = Time(frozenset(part for part in whole.parts if part.op is None))
                is_most = (whole - own - unowned).device_ns < (whole - unowned).device_ns / 2
                whole = unowned if is_most else Time()
            own |= whole
        return own

    @cached_property
    def _runs(self) -> list[LoopRun]:
        return list(dict.fromkeys(filter(None, map(self.program.loop_run, self.loops))))

    @property
    def is_one_kernel(self) -> bool:
        return self.run is not None and self.run.loop.kernel is not None

    @property
    def entry_ns(self) -> float:
        """The time from its first pass to its last, or NaN."""
        entries = self.run.entries.value if self.run else math.nan
        return (self.time.device_ns or math.nan) / (entries or math.nan)

    @cached_property
    def instructions(self) -> list[Instruction]:
        """What XLA runs in each pass, and in the passes of inner loops. Branches are left out."""
        nest = _nest(self.run.loop) if self.run else ()
        return [op for one in nest for op in one.work if not one.has_in_branch(op)]

    @cached_property
    def is_tiny(self) -> bool:
        """Whether most of its time goes to ops that have next to nothing to do."""
        nest = (one for run in self._runs for one in _nest(run.loop))
        if self.is_one_kernel or not self.time.device_ns:
            return bool(self.instructions) and all(map(self._is_tiny, self.instructions))
        large = [op for one in nest for op in one.work if not self._is_tiny(op)]
        is_minor = self.program.time_of_kernels(large).device_ns < self.time.device_ns / 3
        return is_minor and bool(self.instructions)

    def evidence(self, word: str = "pass") -> str:
        """Return a sentence on the time and the size of one pass."""
        each_ns = self.entry_ns / (self.passes or math.nan)
        costs = map(self.program.module.costs.of_kernel, self.instructions)
        largest = size(max((cost.bytes for cost in costs if cost.bytes > 0), default=0))
        both = " with its part of the gradient" if self.loops[1:] else ""
        takes = f"takes {duration(each_ns)}{both}, and " if each_ns > 0 else ""
        if self.run is None:
            return ""
        if self.is_one_kernel:
            return (
                f"XLA has made the loop one kernel. A {word} {takes}has no op on more than "
                f"{largest}."
            )
        loop = self.run.loop
        started = len(loop.inner) + sum(not loop.has_in_branch(op) for op in loop.work)
        kernels = math.ceil(started / max(self.loop.params.get("unroll", 1), 1))
        count = f"{'at least ' if self.run.inner else ''}{counted(kernels, 'kernel')}"
        return f"A {word} {takes}starts {count}, none on more than {largest}."

    def busiest_lines(self) -> list[Location]:
        """Return the user's lines inside it, the costliest first."""
        inside = {op for loop in self.loops for op in loop.inside()}
        by_stack = {op.stack: op for op in self.loop.inside()}
        costs = defaultdict[Location, float](float)
        lines = {stack: self.program.location(op) for stack, op in by_stack.items()}
        for part in self.time.parts:
            if part.op in inside and part.op.stack in lines:
                costs[lines[part.op.stack]] += part.device_ns
        return sorted(dict.fromkeys(lines.values()), key=lambda line: -costs[line])

    def _is_tiny(self, op: Instruction) -> bool:
        flops, moved, _ = self.program.module.costs.of_kernel(op)
        if math.isnan(flops):
            return moved <= _TINY_UNCOUNTED_BYTES
        return moved <= TINY_BYTES and flops <= TINY_FLOPS


def paces(program: Program, loops: Iterable[Op]) -> list[Pace]:
    """Join the forward and the backward loops that come from one call."""
    groups = defaultdict[object, list[Op]](list)
    for loop in loops:
        depth = sum(one.primitive in LOOPS for one in loop.enclosing)
        column = loop.steps[-1].column if loop.steps else 0
        groups[loop.stack, column, depth, loop.params.get("length")].append(loop)
    return [Pace(program, max(group, key=_as_written), group) for group in groups.values()]


def _as_written(loop: Op) -> tuple[bool, int]:
    """Differentiation may also move some of the body's ops into a loop of their own."""
    return loop.phase == "forward", sum(len(body.ops) for body in loop.bodies)


def _nest(loop: Loop) -> Iterator[Loop]:
    yield loop
    for inner in loop.inner:
        yield from _nest(inner)
