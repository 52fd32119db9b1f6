"""A program as its rules see it: the ops as they were written, with the time that each took."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

from nbprof._analysis.findings.compiled.times import OpTimes, Part, Time
from nbprof._analysis.findings.ledger import Ledger
from nbprof._analysis.loops.counts import Calls
from nbprof._analysis.loops.runs import LoopRun, in_order, loop_runs
from nbprof._analysis.wrappers import library_at_end
from nbprof._model import Location
from nbprof._program.graph import Instruction
from nbprof._program.jaxpr.graph import LOOPS, Jaxpr, Op, Step
from nbprof._program.stacks import SourceStack

__all__ = ["Part", "Program", "Time"]

Item = TypeVar("Item")
Key = TypeVar("Key")


class Program:
    """The calls of one compiled program. For an eager op, those from one line."""

    def __init__(self, ledger: Ledger, calls: Calls, jaxpr: Jaxpr) -> None:
        self.ledger, self.trace, self.calls, self.jaxpr = ledger, ledger.trace, calls, jaxpr
        self.saved, self.module = calls.program, calls.program.module
        self.is_eager = bool(calls.site >= 0 and self.trace.sites.eager[calls.site])
        self._times = OpTimes(ledger, calls, jaxpr)

    def ops(self, *primitives: str) -> list[Op]:
        return [op for name in primitives for op in self._by_primitive.get(name, ())]

    def time(self, ops: Iterable[Op]) -> Time:
        """Return what `ops` took. A loop, a branch or a call includes the ops inside it."""
        inside = (one for op in ops for one in (op, *op.inside()))
        return Time(frozenset(part for op in inside for part in self._times.of_op(op)))

    def time_of_kernels(self, kernels: Iterable[Instruction]) -> Time:
        sites = {site for kernel in kernels for site in self.calls.sites(kernel)}
        return Time(frozenset(part for site in sites for part in self._parts_at.get(site, ())))

    @cached_property
    def ns(self) -> float:
        """What all its kernels cost. For a large program, `whole` takes long to work out."""
        return self._times.total_ns

    @cached_property
    def whole(self) -> Time:
        return Time(frozenset(self._times.of_all()))

    @cached_property
    def count(self) -> float:
        """How often it was called."""
        return self.calls.count(self.module.graph.entry).value

    def runs(self, op: Op) -> float:
        """Return how often an op ran in one call, or NaN if the data decide and nothing tells."""
        if any(owner.primitive == "cond" for owner in op.enclosing):
            return math.nan
        return math.prod(map(self.passes, op.enclosing))

    def passes(self, loop: Op) -> float:
        """Return the passes of a loop each time that it begins: a mean, or NaN, for a `while`."""
        if loop.primitive != "while":
            return float(loop.params.get("length", 1))
        run = self.loop_run(loop)
        return run.passes.value / (run.entries.value or math.nan) if run else math.nan

    def loop_run(self, loop: Op) -> LoopRun | None:
        """Return the compiled loop that a `scan` or a `while` has become."""
        length, depth = loop.params.get("length"), sum(x.primitive in LOOPS for x in loop.enclosing)

        def fit(run: LoopRun) -> tuple[bool, ...]:
            has_length = math.isnan(run.loop.trips) if length is None else run.loop.trips == length
            return run.phase == loop.phase, has_length, run.depth == depth

        return max(self._loop_runs.get(loop.stack, []), key=fit, default=None)

    def location(self, op: Op) -> Location:
        """Return the user's line that wrote an op, or that called the library which did."""
        return self._location(op.stack)

    def line_that_calls(self, op: Op, *functions: str) -> Location | None:
        """Return the user's innermost line that gets to `op` through JAX's `vmap`, or the like."""
        for depth in range(len(op.steps), 0, -1):
            if not set(functions).isdisjoint(op.steps[depth - 1].entered):
                return self._location(op.stack[:depth])
        return None

    def users_step(self, op: Op) -> Step | None:
        """Return the innermost frame of the user's inside the program."""
        frames = ((step, self.saved.frame_of(step[:3])) for step in reversed(op.steps))
        return next((s for s, at in frames if at >= 0 and not self.trace.library(at)), None)

    def library(self, op: Op) -> str:
        """Return the library whose code wrote an op, or "" if the user's did."""
        name = library_at_end(self.trace, self.saved.path(op.stack, self.calls.site))
        return "" if name == "jax" else name

    @cached_property
    def platform(self) -> str:
        """Such as "cpu" or "gpu". It is empty if the profile names no device."""
        names = {self.trace.strings[name] for name in self.trace.tracks.device.tolist()} - {""}
        platforms = {name.partition(":")[0] for name in names}
        return min(platforms - {"cpu"}, default=min(platforms, default=""))

    def _location(self, stack: SourceStack) -> Location:
        return self.trace.location(self.saved.line(stack, self.calls.site))

    @cached_property
    def _by_primitive(self) -> dict[str, list[Op]]:
        return _grouped(self.jaxpr.ops, lambda op: op.primitive)

    @cached_property
    def _parts_at(self) -> dict[int, list[Part]]:
        return _grouped(self.whole.parts, lambda part: part.site)

    @cached_property
    def _loop_runs(self) -> dict[SourceStack, list[LoopRun]]:
        ours = (run for run in in_order(loop_runs(self.trace)) if run.calls.site == self.calls.site)
        return _grouped((run for run in ours if run.kind != "xla"), lambda run: run.stack)


def _grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
