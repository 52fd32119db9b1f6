"""What a program holds on each of its devices, at each position of its schedule."""

import math
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbprof._model.table import Column
from nbprof._program.memory import placement
from nbprof._program.memory.assignment import Assignment
from nbprof._program.memory.lifetimes import Buffer, Lifetimes
from nbprof._program.memory.makers import Makers
from nbprof._program.module import Module
from nbprof._program.names import phase_of


class Role(IntEnum):
    ARGUMENT = 0
    KEPT = 1  # For the backward pass.
    TEMPORARY = 2
    RESULT = 3
    RESERVED = 4  # For a result that is not written yet, less what a temporary takes of it.


class Span(NamedTuple):
    """Memory that is held for one buffer from position `first` to `last`, both included."""

    buffer: Buffer
    role: Role
    first: int
    last: int
    bytes: float  # NaN for a type that is not known.


def _direction(op_name: str) -> int:
    """An op that is not differentiated, such as an optimiser's, is in neither pass."""
    return -1 if phase_of(op_name) in ("backward", "recomputed") else int("jvp(" in op_name)


class MemoryPlan:
    """No byte is in two spans at one position."""

    def __init__(self, module: Module) -> None:
        self.lifetimes = lifetimes = Lifetimes(module.graph)
        self.schedule, self.makers = lifetimes.schedule, Makers(module, lifetimes)
        assigned = placement.as_assigned(lifetimes, Assignment(module.data).slots(module.graph))
        self.is_assigned = assigned is not None  # If not, which buffers share is an estimate.
        placed = assigned or placement.estimated(lifetimes, module.graph)
        self.kept = self.makers.kept_for_backward()
        spans = [self._span(buffer) for buffer in placed.temporaries]
        spans += [span for sharers in placed.arrays for span in self._spans_in(sharers)]
        self.spans = [span for span in spans if span.first <= span.last and span.bytes]

    @cached_property
    def levels(self) -> Column:
        """The bytes of each role, by position."""
        changes = np.zeros((len(Role), len(self.schedule) + 1))
        if self.spans:
            _, roles, firsts, lasts, sizes = zip(*self.spans, strict=True)
            known = np.nan_to_num(sizes)
            np.add.at(changes, (np.array(roles), firsts), known)
            np.add.at(changes, (np.array(roles), np.add(lasts, 1)), -known)
        return changes.cumsum(axis=1)[:, :-1]

    @cached_property
    def peak(self) -> int:
        """The position at which most is held. Of several, the first at which most is in use."""
        totals = self.levels.sum(axis=0)
        return int(np.lexsort((self.levels[Role.RESERVED], -totals))[0])

    @cached_property
    def turn(self) -> int:
        """The position at which the backward pass begins, or -1. XLA mixes the passes a little."""
        lead = np.cumsum([0, *(_direction(op.op_name) for op in self.schedule)])
        return int(lead.argmax()) if self.kept and 0 < lead.argmax() < len(self.schedule) else -1

    def at(self, position: int) -> list[Span]:
        """Return what is held at a position, largest first."""
        held = (span for span in self.spans if span.first <= position <= span.last)
        return sorted(held, key=lambda span: 0 if math.isnan(span.bytes) else -span.bytes)

    def _span(self, buffer: Buffer) -> Span:
        if buffer.is_argument:
            role = Role.ARGUMENT
        elif buffer.is_result:
            role = Role.RESULT
        else:
            role = Role.KEPT if buffer in self.kept else Role.TEMPORARY
        return Span(buffer, role, buffer.first, buffer.last, buffer.bytes)

    def _spans_in(self, sharers: list[Buffer]) -> Iterator[Span]:
        """Divide the memory of one argument or result among the buffers that use it."""
        end, size = len(self.schedule) - 1, max(buffer.bytes for buffer in sharers)
        owner = next((one for one in sharers if one.is_result), sharers[-1])
        if len(sharers) == 1 and owner.is_argument:  # It is the caller's throughout.
            yield self._span(owner)._replace(last=end)
            return
        free_from = 0
        for buffer in sharers:
            if buffer.first <= buffer.last:
                yield Span(owner, Role.RESERVED, free_from, buffer.first - 1, size)
                yield self._span(buffer)
                if buffer.bytes < size:
                    yield Span(owner, Role.RESERVED, buffer.first, buffer.last, size - buffer.bytes)
                free_from = buffer.last + 1
        yield Span(owner, Role.RESERVED, free_from, end, size)
