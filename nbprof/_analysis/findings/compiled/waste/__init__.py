"""Work that is thrown away: results that go unused, zeros that are multiplied, and repeats."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.waste import (
    branches,
    decoding,
    eager,
    intermediates,
    invariants,
    jacobians,
    masks,
    matrices,
    pairwise,
    repeats,
    sums,
    unused,
)
from nbprof._analysis.findings.compiled.waste.survey import Survey
from nbprof._analysis.findings.setbacks import Setbacks

# Each leaves alone the ops that an earlier one has explained. The last is the general rule.
_RULES = (
    *(invariants, decoding, jacobians, unused, sums, matrices, repeats),
    *(masks, pairwise, branches, eager, intermediates),
)


def diagnose(program: Program) -> Iterator[Diagnosis]:
    survey = Survey(program)
    setbacks = Setbacks()
    for rule in _RULES:
        yield from setbacks.attempt(rule.diagnose, survey)
    setbacks.raise_first()
