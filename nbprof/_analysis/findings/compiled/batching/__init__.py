"""What `vmap` makes slow, and loops that should have been a `vmap`."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.batching import (
    branches,
    gradients,
    indexing,
    sequential,
    stragglers,
)
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program


def diagnose(program: Program) -> Iterator[Diagnosis]:
    for rules in (stragglers, branches, gradients, sequential, indexing):
        yield from rules.diagnose(program)
