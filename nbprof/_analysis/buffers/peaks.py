"""What each program holds at its peak, on each of its devices, in the lines of a profile."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from nbprof._analysis.lines import line_frames
from nbprof._interrupts import ignoring
from nbprof._model import Trace
from nbprof._program.graph import UNREADABLE
from nbprof._program.memory.assignment import Assignment
from nbprof._program.memory.plan import MemoryPlan, Role, Span
from nbprof._program.saved import SavedProgram, programs
from nbprof._program.stacks import SourceStack

AGREEMENT = 0.1  # Of XLA's total. Buffers that are further from it do not explain it.


class Held(NamedTuple):
    bytes: float  # NaN for a type that is not known.
    role: Role
    op: str  # What made it, or the name of an argument.
    shape: str
    frame: int  # An argument has that of the call.
    scope: str
    phase: str
    is_inferred: bool  # The program names no line for it.

    @property
    def kept_for_backward(self) -> bool:
        return self.role is Role.KEPT


class Peak:
    """XLA's figures cost nothing. The schedule is walked when buffers are first asked for."""

    def __init__(self, trace: Trace, program: SavedProgram) -> None:
        self._trace, self.program, self.name = trace, program, program.name
        self.function = program.function
        self._held: dict[Span, Held] = {}
        self._lines: dict[SourceStack, int] = {}
        self.figures = trace.programs.figures(program.row)
        if self.figures.total_bytes < 0:
            with ignoring(*UNREADABLE):
                self.figures = Assignment(program.module.data).figures()

    @cached_property
    def plan(self) -> MemoryPlan | None:
        """None if the program has no schedule, or one that nbprof cannot follow."""
        module = self.program.module
        try:
            return MemoryPlan(module) if module.graph.proto.schedule.sequences else None
        except UNREADABLE:
            return None

    @cached_property
    def buffers(self) -> list[Held]:
        """Largest first."""
        return list(map(self.held, self.plan.at(self.plan.peak))) if self.plan else []

    @property
    def explained_bytes(self) -> float:
        return float(self.plan.levels[:, self.plan.peak].sum()) if self.plan else math.nan

    @property
    def total_bytes(self) -> float:
        """XLA's own figure, or if there is none, the sum of the buffers."""
        total = self.figures.total_bytes
        return float(total) if total >= 0 else self.explained_bytes

    @property
    def unexplained_bytes(self) -> float:
        """XLA's figure less the buffers. It is negative where it shares more than nbprof knows."""
        total = self.figures.total_bytes
        return total - self.explained_bytes if total >= 0 else math.nan

    @property
    def is_explained(self) -> bool:
        return abs(self.unexplained_bytes) <= AGREEMENT * self.total_bytes

    @property
    def call(self) -> int:
        """The frame of the line that launched it most often, or -1."""
        return self._line(())

    def bytes_of(self, *roles: Role) -> float:
        return float(self.plan.levels[roles, self.plan.peak].sum()) if self.plan else math.nan

    def held(self, span: Span) -> Held:
        if (found := self._held.get(span)) is None:
            assert self.plan is not None
            op, source = self.plan.makers.of(span.buffer)
            scopes = [] if span.buffer.is_argument else filter(None, (self._scope, source.scope))
            place = self._line(source.stack), "/".join(scopes), source.phase, source.is_inferred
            found = self._held[span] = Held(
                span.bytes, span.role, op, str(span.buffer.shape), *place
            )
        return found

    def _line(self, stack: SourceStack) -> int:
        if stack not in self._lines:
            self._lines[stack] = int(self._trace.derived(line_frames)[self.program.line(stack)])
        return self._lines[stack]

    @cached_property
    def _scope(self) -> str:
        site = self.program.launches[0].site if self.program.launches else -1
        return self._trace.strings[self._trace.sites.scope[site]] if site >= 0 else ""


def peaks(trace: Trace) -> list[Peak]:
    """Return the programs, the one that needs most first. Those that share a name are numbered."""
    return trace.derived(_peaks)


def _peaks(trace: Trace) -> list[Peak]:
    found = [Peak(trace, program) for program in programs(trace)]
    found = sorted((one for one in found if one.total_bytes >= 0), key=lambda x: -x.total_bytes)
    seen = Counter[str]()
    for one in found:
        seen[one.name] += 1
        if seen[one.name] > 1:
            number = f" #{seen[one.name]}"
            one.name, one.function = one.name + number, one.function + number
    return found


def total(buffers: Iterable[Held]) -> float:
    """Add up the buffers whose sizes are known."""
    return sum(one.bytes for one in buffers if not math.isnan(one.bytes))


def by_line(buffers: Iterable[Held]) -> list[list[Held]]:
    """Group buffers by their lines, the largest group first. Arguments are a group of their own."""
    groups = defaultdict[tuple[bool, int], list[Held]](list)
    for one in buffers:
        groups[one.role is Role.ARGUMENT, one.frame].append(one)
    return sorted(groups.values(), key=lambda group: -total(group))
