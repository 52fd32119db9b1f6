"""Tells from its measured rate whether an op is slow here, and what a good kernel would save."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from nbprof._analysis.findings.compiled import rates
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program, Time
from nbprof._analysis.findings.compiled.source import whose
from nbprof._model import Location
from nbprof._program.jaxpr import work
from nbprof._program.jaxpr.graph import Op
from nbprof._units import rate

_MIN_GAIN = 2.5  # Rates differ by less than this from one shape to the next.
_USUAL_OVER_FLOOR = 4  # For an op that is known to be slow as a rule, and gets no price.


class Verdict(NamedTuple):
    """Of ops that are slow, or whose rate is not known."""

    time: Time
    saving: float
    evidence: str  # A sentence with a space before it, or "".


class Speed:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.on_cpu = program.platform in ("cpu", "")

    def of_flops(self, ops: Sequence[Op], efficiency: float) -> Verdict | None:
        """Return None if `ops` are fast enough. Their fix reaches `efficiency` of a good kernel."""
        return self._judge(ops, work.flops, self._compute, efficiency)

    def of_bytes(
        self, ops: Sequence[Op], efficiency: float, size: Callable[[Op], float] | None = None
    ) -> Verdict | None:
        """The same for ops that could be bound by memory. `size` counts the bytes of one run."""
        return self._judge(ops, size or _bytes, self._memory, efficiency)

    def _judge(
        self,
        ops: Sequence[Op],
        amount_of: Callable[[Op], float],
        reference: rates.Reference,
        efficiency: float,
    ) -> Verdict | None:
        program, time = self._program, self._program.time(ops)
        ran = (op for op in ops if program.time([op]).device_ns > 0)
        amount = program.count * sum(amount_of(op) * program.runs(op) for op in ran)
        if not (amount > 0 and time.device_ns > 0):
            return Verdict(time, math.nan, "")
        fixed_ns = reference.ns(amount) / efficiency
        is_sure = reference.is_measured and time.device_ns > _MIN_GAIN * fixed_ns
        floor = rates.floor(program.platform, reference.unit)
        if reference.unit == "B":  # The best kernel may have had its data in a cache.
            is_sure &= time.device_ns > floor.ns(amount)
        if not is_sure:
            # The profile's best kernel may be a poor one, so only a peak can clear an op.
            if reference.origin == rates.PEAK and time.device_ns < _MIN_GAIN * fixed_ns:
                return None
            reference = floor
            if time.device_ns < reference.ns(amount) / efficiency / _USUAL_OVER_FLOOR:
                return None
        per_s = amount / time.device_ns * 1e9
        beside = f", where {reference}" if per_s < reference.per_s else ""
        evidence = f" It runs at {rate(per_s, reference.unit)}{beside}."
        return Verdict(time, 1 - fixed_ns / time.device_ns if is_sure else math.nan, evidence)

    @cached_property
    def _compute(self) -> rates.Reference:
        return rates.compute(self._program.trace, self._program.platform)

    @cached_property
    def _memory(self) -> rates.Reference:
        return rates.memory(self._program.trace, self._program.platform)


def slow_op(
    program: Program,
    op: Op,
    time: Time,
    title: str,
    cause: str,
    fix: str,
    saving: float = math.nan,
    related: tuple[Location | None, ...] = (),
) -> Diagnosis:
    """Return a diagnosis at the line of `op`."""
    cause += whose(program, op)
    return Diagnosis("slow-op", program.location(op), time, title, cause, fix, saving, related)


def _bytes(op: Op) -> float:
    return sum(value.bytes for value in (*op.operands, *op.results))
