"""Loops that are bound by latency: very many tiny passes, or a callback in each."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.latency import callbacks, products, solvers, tiny_passes
from nbprof._analysis.findings.compiled.program import Program


def diagnose(program: Program) -> Iterator[Diagnosis]:
    for rule in (callbacks, solvers, products, tiny_passes):
        yield from rule.diagnose(program)
