"""Computations for which there is a better algorithm."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.algorithms import (
    chains,
    decompositions,
    derivatives,
    factorisations,
    filters,
    fixed_points,
    fourier,
    inverses,
    matrix_functions,
    prefixes,
    scans,
    searches,
    sorts,
    structured,
    windows,
)
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.setbacks import Setbacks

# A rule leaves alone the ops that an earlier one has explained, so the wider causes come first.
_RULES = (
    derivatives.jacobians,
    structured.factorised,
    inverses.inverses,
    factorisations.repeated,
    factorisations.general,
    decompositions.decompositions,
    matrix_functions.only_multiplied,
    prefixes.masked,
    fourier.by_matrix,
    windows.gathered,
    chains.chains,
    filters.convolutions,
    windows.pooled,
    windows.in_loops,
    prefixes.in_loops,
    prefixes.unrolled,
    scans.scans,
    sorts.sorts,
    searches.searches,
    fixed_points.differentiated,
)


def diagnose(program: Program) -> Iterator[Diagnosis]:
    advisor = Advisor(program, "algorithm")
    setbacks = Setbacks()
    for rule in _RULES:
        yield from setbacks.attempt(rule, advisor)
    setbacks.raise_first()
