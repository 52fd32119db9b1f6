"""To be written."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program


def diagnose(program: Program) -> Iterator[Diagnosis]:
    yield from ()
