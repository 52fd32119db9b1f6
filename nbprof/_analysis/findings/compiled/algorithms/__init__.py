"""Computations for which there is a better algorithm."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.algorithms import (
    chains,
    decompositions,
    derivatives,
    factorisations,
    filters,
    inverses,
    prefixes,
    sorts,
    windows,
)
from nbprof._analysis.findings.compiled.algorithms.advisor import Advisor
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program

# A rule leaves alone the ops that an earlier one has explained, so the wider causes come first.
_RULES = (
    derivatives.jacobians,
    factorisations.structured,
    inverses.inverses,
    factorisations.repeated,
    factorisations.general,
    decompositions.decompositions,
    decompositions.matrix_functions,
    prefixes.masked,
    filters.fourier_matrices,
    windows.gathered,
    chains.chains,
    filters.convolutions,
    windows.pooled,
    windows.in_loops,
    prefixes.in_loops,
    prefixes.unrolled,
    prefixes.scans,
    sorts.sorts,
    sorts.searches,
    derivatives.fixed_points,
)


def diagnose(program: Program) -> Iterator[Diagnosis]:
    advisor = Advisor(program)
    for rule in _RULES:
        yield from rule(advisor)
