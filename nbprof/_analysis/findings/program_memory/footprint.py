"""A program's large buffers, each with the op that was written for it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbprof._analysis.buffers.peaks import Peak
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.work import device_count
from nbprof._model import Location
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._program.memory.plan import MemoryPlan, Role, Span
from nbprof._program.stacks import SourceStack

_SMALLEST_SHARE = 1e-4  # Of the peak. Smaller buffers count as staying as they are.
_MAX_BLOCKS = 4000


@dataclass(frozen=True, eq=False)
class Block:
    """A temporary. As a `Value`, it has the shape that the user knows and XLA may have changed."""

    span: Span
    op: Op
    value: Value
    passes: int  # How many of `value` the loops around `op` have stacked in it.
    is_at_peak: bool

    @property
    def bytes(self) -> float:
        return self.span.bytes

    @property
    def is_kept(self) -> bool:
        return self.span.role is Role.KEPT

    @property
    def local_share(self) -> float:
        """The part of the whole array that one device has."""
        return min(self.span.buffer.shape.elements / max(self.value.size * self.passes, 1), 1)


class Remedy(NamedTuple):
    location: Location
    title: str
    cause: str
    action: str  # One sentence, with the code to write.
    remarks: str  # What else would do, and what it costs.
    saved_bytes: float  # Of the peak.
    spans: frozenset[Span] = frozenset()  # No two findings are about the same ones.
    related: tuple[Location | None, ...] = ()
    # The fix costs time or trouble, and so must save more than one that is free.
    is_trade_off: bool = True
    # The code saves memory in this way already, so more is only asked where memory is short.
    is_last_resort: bool = False
    # Of two remedies for the same buffers, one that knows less of them has to save more.
    weight: float = 1


class Footprint:
    def __init__(self, program: Program, peak: Peak, plan: MemoryPlan) -> None:
        self.program, self.peak, self.plan = program, peak, plan
        self.bytes = peak.explained_bytes
        self._devices = device_count(program.trace)
        self._matches: dict[tuple[SourceStack, str, float], tuple[Op, Value, int] | None] = {}

    @cached_property
    def blocks(self) -> list[Block]:
        """Those of the whole schedule, largest first."""
        spans = [
            span
            for span in self.plan.spans
            if span.role in (Role.KEPT, Role.TEMPORARY)
            and span.bytes >= _SMALLEST_SHARE * self.bytes
        ]
        found = []
        for span in sorted(spans, key=lambda span: -span.bytes)[:_MAX_BLOCKS]:
            source = self.plan.makers.of(span.buffer).source
            key = source.stack, source.phase, span.buffer.shape.elements
            if key not in self._matches:
                self._matches[key] = self._match(*key)
            if match := self._matches[key]:
                is_at_peak = span.first <= self.plan.peak <= span.last
                found.append(Block(span, *match, is_at_peak))
        return found

    def saving(self, factors: Mapping[Span, float], added_bytes: float = 0) -> float:
        """Return how far the peak falls if some spans shrink by factors, and bytes are added.

        The highest point may then be elsewhere in the schedule.
        """
        changes = np.zeros(len(self.plan.schedule) + 1)
        for span, factor in factors.items():
            changes[span.first] -= span.bytes * (1 - factor)
            changes[span.last + 1] += span.bytes * (1 - factor)
        levels = self.plan.levels.sum(axis=0) + changes.cumsum()[:-1]
        return float(self.bytes - levels.max() - added_bytes)

    def shrunk(self, blocks: Iterable[Block], factor: float, added_bytes: float = 0) -> float:
        """Like `saving`, for temporaries. Arguments and results need their room in any case."""
        saved = self.saving({block.span: factor for block in blocks}, added_bytes)
        figures = self.peak.figures
        return min(saved, figures.temp_bytes) if figures.temp_bytes >= 0 else saved

    def heaviest(self, blocks: list[Block]) -> Block:
        """Return the largest block of the line that holds most at the peak."""
        by_line = defaultdict[Location, list[Block]](list)
        for block in blocks:
            by_line[self.program.location(block.op)].append(block)
        most = max(by_line.values(), key=lambda own: (at_peak(own), most_at_once(own)))
        return max(most, key=lambda block: block.bytes)

    def _match(self, stack: SourceStack, phase: str, size: float) -> tuple[Op, Value, int] | None:
        """XLA gives a kernel the stack of one of its ops, which may not be the one of this size."""
        whole_sizes = dict.fromkeys((size, size * self._devices))
        fitting = [one for whole in whole_sizes for one in self._by_size.get(whole, ())]

        def likeness(one: tuple[Op, Value, int]) -> tuple[bool, int, bool, bool]:
            op = one[0]
            shared = sum(a == b for a, b in zip(op.stack, stack, strict=False))
            return op.stack == stack, shared, op.phase == phase, not flow.is_view(op)

        return max(fitting, key=likeness, default=None)

    @cached_property
    def _by_size(self) -> dict[float, list[tuple[Op, Value, int]]]:
        """Of the ops that one expression has made in one phase, the first stands for all."""
        found = defaultdict[float, dict[object, tuple[Op, Value, int]]](dict)
        for op in self.program.jaxpr.ops:
            counts = [1]
            for loop in op.enclosing:
                counts.append(counts[-1] * loop.params.get("length", 1))
            for value in op.results:
                for passes in dict.fromkeys(counts):
                    key = op.stack, op.phase, flow.is_view(op)
                    found[value.size * passes].setdefault(key, (op, value, passes))
        return {size: list(ops.values()) for size, ops in found.items()}


def at_peak(blocks: Iterable[Block]) -> float:
    return sum(block.bytes for block in blocks if block.is_at_peak)


def most_at_once(blocks: list[Block]) -> float:
    changes = [(block.span.first, block.bytes) for block in blocks]
    changes += [(block.span.last + 1, -block.bytes) for block in blocks]
    return float(np.cumsum([0, *(change for _, change in sorted(changes))]).max())


def spans_of(blocks: Iterable[Block]) -> frozenset[Span]:
    return frozenset(block.span for block in blocks)
