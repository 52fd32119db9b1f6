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
from nbprof._analysis.findings.setbacks import Setbacks


def diagnose(program: Program) -> Iterator[Diagnosis]:
    setbacks = Setbacks()
    for rules in (stragglers, branches, gradients, sequential, indexing):
        yield from setbacks.attempt(rules.diagnose, program)
    setbacks.raise_first()
