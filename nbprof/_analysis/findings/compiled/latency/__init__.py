"""Loops that are bound by latency: very many tiny passes, or a callback in each."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.latency import callbacks, products, solvers, tiny_passes
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.setbacks import Setbacks


def diagnose(program: Program) -> Iterator[Diagnosis]:
    setbacks = Setbacks()
    for rule in (callbacks, solvers, products, tiny_passes):
        yield from setbacks.attempt(rule.diagnose, program)
    setbacks.raise_first()
