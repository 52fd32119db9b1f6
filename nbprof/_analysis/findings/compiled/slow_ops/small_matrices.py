"""Large batches of tiny matrices, for each of which a general routine is started."""

import math
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.slow_ops.speed import KIND, Speed, whose
from nbprof._program.jaxpr import work
from nbprof._program.jaxpr.graph import Op

_MIN_BATCH = 256
_MAX_SIDE, _MAX_CLOSED_FORM = 8, 3
_EFFICIENCY = 0.5
_FORMULAS = {
    "lu": "Cramer's rule, or the adjugate over the determinant (`jnp.cross` of the rows for 3×3)",
    "cholesky": "the few square roots and quotients of the factor",
    "eigh": "the roots of the characteristic polynomial",
    "svd": "the roots of the characteristic polynomial of `a.T @ a`",
}
_CALLED = ("inv", "solve", "slogdet", "det", "eigvalsh")


def diagnose(program: Program, speed: Speed) -> Iterator[Diagnosis]:
    yield from _products(program, speed)
    yield from _factorisations(program, speed)


def _products(program: Program, speed: Speed) -> Iterator[Diagnosis]:
    for op in program.ops("dot_general"):
        batch, rows, inner, columns = work.product_sizes(op)
        if batch < _MIN_BATCH or inner < 2 or max(rows, inner, columns) > _MAX_SIDE:
            continue
        if verdict := speed.of_bytes([op], _EFFICIENCY):
            yield Diagnosis(
                *(KIND, program.location(op), verdict.time),
                "A batched product of tiny matrices is slow on the CPU",
                f"These are {batch:,} small matmuls of {rows}×{inner} by {inner}×{columns}, and "
                "starting each costs more than its arithmetic."
                f"{verdict.evidence}{whose(program, op)}",
                "Unroll it into elementwise multiplies and adds that broadcast over the batch: "
                f"`sum(a[..., :, k, None] * b[..., None, k, :] for k in range({inner}))`. Only "
                "rounding changes.",
                verdict.saving,
                (program.line_that_calls(op, "vmap"),),
            )


def _factorisations(program: Program, speed: Speed) -> Iterator[Diagnosis]:
    for op in program.ops(*_FORMULAS):
        *batch, rows, columns = op.operands[0].shape
        count = math.prod(batch)
        if count < _MIN_BATCH or max(rows, columns) > _MAX_CLOSED_FORM:
            continue
        if "multivariate_normal" in op.functions or not speed.of_bytes([op], _EFFICIENCY):
            continue
        name = next((name for name in _CALLED if name in op.functions), op.primitive)
        yield Diagnosis(
            *(KIND, program.location(op), program.time([_call_of(op, name)])),
            f"A batched `{name}` of tiny matrices is slow on the CPU",
            f"LAPACK is called for each of {count:,} small matrices of {rows}×{columns}, and a "
            f"call costs more than its arithmetic.{whose(program, op)}",
            f"Write the closed form for {rows}×{columns} with elementwise ops on the whole batch: "
            f"{_FORMULAS[op.primitive]}. An explicit formula is less accurate for a matrix that "
            "is badly conditioned.",
            related=(program.line_that_calls(op, "vmap"),),
        )


def _call_of(op: Op, name: str) -> Op:
    """Return the call of JAX's function, which also holds the triangular solves."""
    return next((call for call in op.calls if call.params.get("name") == name), op)
