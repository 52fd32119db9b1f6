"""Ops that are slow on this device, where another way to write the same thing is not."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.slow_ops import (
    convolutions,
    dtypes,
    grids,
    indexing,
    powers,
    reductions,
    small_matrices,
)
from nbprof._analysis.findings.compiled.slow_ops.speed import Speed


def diagnose(program: Program) -> Iterator[Diagnosis]:
    speed = Speed(program)
    # These rest on how XLA compiles for a CPU. What it does for other devices was not measured.
    if speed.on_cpu:
        for rules in (convolutions, grids, indexing, powers, reductions, small_matrices):
            yield from rules.diagnose(program, speed)
    yield from dtypes.diagnose(program, speed)
