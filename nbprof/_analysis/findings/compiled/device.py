"""Ops that are slow on this device, where another way to write the same thing is not."""

from collections.abc import Iterator
from functools import partial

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
from nbprof._analysis.findings.setbacks import Setbacks

# These rest on how XLA compiles for a CPU. What it does for other devices was not measured.
_ON_CPU = (convolutions, grids, indexing, powers, reductions, small_matrices)


def diagnose(program: Program) -> Iterator[Diagnosis]:
    speed, setbacks = Speed(program), Setbacks()
    for rule in (*_ON_CPU, dtypes) if speed.on_cpu else (dtypes,):
        yield from setbacks.attempt(partial(rule.diagnose, speed=speed), program)
    setbacks.raise_first()
