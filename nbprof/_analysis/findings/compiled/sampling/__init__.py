"""Random numbers: samplers that do far more than is needed, and the share of all the others."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.sampling import costly_samplers, excess, generators
from nbprof._analysis.findings.compiled.sampling.calls import draws_of


def diagnose(program: Program) -> Iterator[Diagnosis]:
    plain = []
    for draw in draws_of(program):
        if found := excess.diagnosis(program, draw) or costly_samplers.diagnosis(program, draw):
            yield found
        else:
            plain.append(draw)
    yield from generators.diagnose(program, plain)
