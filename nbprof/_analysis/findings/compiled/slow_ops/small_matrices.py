"""Large batches of tiny matrices, for each of which a general routine is started."""

import math
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.slow_ops.speed import Speed, slow_op
from nbprof._analysis.findings.compiled.structure.matrices import solves_with
from nbprof._program.jaxpr import work
from nbprof._program.jaxpr.graph import Op, Value

_MIN_BATCH = 256
_MAX_SIDE, _MAX_CLOSED_FORM = 8, 4
_EFFICIENCY = 0.5
_EIGENVALUES = "the roots of the characteristic polynomial"
_GRAM_SCHMIDT = "Gram-Schmidt on the few columns"
_FORMULAS = {
    "lu": "Cramer's rule, or the adjugate over the determinant (`jnp.cross` of the rows for 3×3)",
    "cholesky": "the few square roots and quotients of the factor",
    "eigh": _EIGENVALUES,
    "eig": _EIGENVALUES,
    "svd": f"{_EIGENVALUES} of `a.T @ a`",
    "qr": _GRAM_SCHMIDT,
    "geqrf": _GRAM_SCHMIDT,
    "triangular_solve": "substitution, row by row",  # Last, since the others include theirs.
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
            yield slow_op(
                program,
                op,
                verdict.time,
                "A batched product of tiny matrices is slow on the CPU",
                f"These are {batch:,} small matmuls of {rows}×{inner} by {inner}×{columns}, and "
                "starting each costs more than its arithmetic."
                f"{verdict.evidence}",
                "Unroll it into elementwise multiplies and adds that broadcast over the batch: "
                f"`sum(a[..., :, k, None] * b[..., None, k, :] for k in range({inner}))`. Only "
                "rounding changes.",
                verdict.saving,
                (program.line_that_calls(op, "vmap"),),
            )


def is_batch_of_tiny(matrices: Value) -> bool:
    """Tell whether a closed form would be faster than LAPACK, on a CPU."""
    batch, sides = matrices.shape[:-2], matrices.shape[-2:]
    return math.prod(batch) >= _MIN_BATCH and max(sides) <= _MAX_CLOSED_FORM


def _factorisations(program: Program, speed: Speed) -> Iterator[Diagnosis]:
    explained: set[Op] = set()
    for op in program.ops(*_FORMULAS):
        if op in explained or not is_batch_of_tiny(op.operands[0]):
            continue
        if not speed.of_bytes([op], _EFFICIENCY):
            continue
        *batch, rows, columns = op.operands[0].shape
        name, ops = _call_of(program, op)
        explained.update(one for outer in ops for one in (outer, *outer.inside()))
        yield slow_op(
            program,
            op,
            program.time(ops),
            f"A batched `{name}` of tiny matrices is slow on the CPU",
            f"LAPACK is called for each of {math.prod(batch):,} small matrices of "
            f"{rows}×{columns}, one at a time, and a call costs more than its arithmetic.",
            f"Write the closed form for {rows}×{columns} with elementwise ops, which vectorise "
            f"across the batch: {_FORMULAS[op.primitive]}. An explicit formula does not pivot, so "
            "it is less accurate for a matrix that is badly conditioned.",
            related=(program.line_that_calls(op, "vmap"),),
        )


def _call_of(program: Program, op: Op) -> tuple[str, list[Op]]:
    """Return the function that the user called, and the ops that a closed form replaces."""
    if program.is_eager:
        name = program.saved.name.removeprefix("jit_").lstrip("_")
        return name if name in _CALLED else op.primitive, program.jaxpr.ops
    name = next((name for name in _CALLED if name in op.functions), op.primitive)
    call = next((call for call in op.calls if call.params.get("name") == name), op)
    return name, [call, *solves_with(op)]
