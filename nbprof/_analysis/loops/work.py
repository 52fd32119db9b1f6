"""Estimates how a pass of a loop is divided, where no tracer has seen its ops one by one."""

import math
from typing import NamedTuple

from nbprof._program.graph import UNEXPECTED, Instruction
from nbprof._program.loop_tree import Loop
from nbprof._program.module import Module
from nbprof._program.shares import BRANCH_RUNS, PASSES

_TOLERANCE = 1.25  # A share that the data can raise by more than this is only a lower bound.


class Share(NamedTuple):
    least: float
    is_bound: bool  # The data decide whether it is much more.


class Work:
    def __init__(self, module: Module) -> None:
        self._module = module
        # For each part of a pass, its effort if the data ask for little, and for much.
        self._efforts: dict[Loop, dict[Instruction | Loop, tuple[float, float]]] = {}

    def shares(self, loop: Loop) -> dict[Instruction | Loop, Share]:
        """Return the share of each op and inner loop in one pass."""
        low, high = (total or 1 for total in self.of_pass(loop))
        shares = {}
        for part, (little, much) in self._efforts[loop].items():
            least = little / (high - much + little or 1)
            most = much / (low - little + much or 1)
            shares[part] = Share(least, most > _TOLERANCE * least)
        return shares

    def of_pass(self, loop: Loop) -> tuple[float, float]:
        """Return the least and the most effort of a pass."""
        if loop not in self._efforts:
            nested = [loop]
            for one in nested:
                nested += [inner for inner in one.inner if inner not in self._efforts]
            for one in reversed(nested):
                self._efforts[one] = self._parts(one)
        efforts = self._efforts[loop].values()
        return sum(little for little, _ in efforts), sum(much for _, much in efforts)

    def _parts(self, loop: Loop) -> dict[Instruction | Loop, tuple[float, float]]:
        parts: dict[Instruction | Loop, tuple[float, float]] = {}
        for op in loop.work:
            little, much = _runs_in_pass(op, loop)
            parts[op] = little * (once := self._of_op(op)), much * once
        for inner in loop.inner:
            trips = PASSES if math.isnan(inner.trips) else (inner.trips, inner.trips)
            factors = zip(trips, _runs_in_pass(inner.op, loop), self.of_pass(inner), strict=True)
            little, much = map(math.prod, factors)
            parts[inner] = little, much
        return parts

    def _of_op(self, op: Instruction) -> float:
        try:
            return sum(piece.effort for piece in self._module.sources.pieces(op))
        except UNEXPECTED:
            return 0


def _runs_in_pass(op: Instruction, loop: Loop) -> tuple[float, float]:
    return BRANCH_RUNS if loop.has_in_branch(op) else (1, 1)
