"""An inverse that is only multiplied."""

import math
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.slow_ops.small_matrices import is_batch_of_tiny
from nbprof._analysis.findings.compiled.structure import matrices
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op
from nbprof._units import counted

# With a smaller matrix, the time is mostly that of calling LAPACK, which a solve also does.
_MIN_PRICED_SIZE = 32
# A solve reads the factors whatever its width, which takes as long as this share of an inverse.
_SOLVE_OVERHEAD = 1 / 12
_MAX_WORK = 1.25  # Of the solves, in inverses. Beyond that, the faster products repay the inverse.


def inverses(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.program.ops("custom_linear_solve", "triangular_solve"):
        if op in advisor.explained or _is_derivative(advisor, op):
            continue
        if not matrices.is_identity(op.operands[-1]):
            continue
        if advisor.is_on_cpu and is_batch_of_tiny(op.result):
            continue  # A solve would be as slow. These get the closed form.
        solves = [op, *_second_half(op)]
        if advisor.program.is_eager:
            yield _of_unknown_use(advisor, op)
        elif found := _only_multiplied(advisor, solves):
            yield found


def _is_derivative(advisor: Advisor, op: Op) -> bool:
    """A backward pass may also hold an inverse of the user's, from a `custom_vjp`."""
    if op.phase != "backward":
        return False
    forward = advisor.written_with(op, "forward")
    return "inv" not in op.functions or any("inv" in one.functions for one in forward)


def _second_half(solve: Op) -> list[Op]:
    """`cho_solve` is two triangular solves with one factor."""
    factor = flow.source(solve.operands[0])
    return [
        op
        for op, _ in flow.uses(solve.result)
        if op and op.primitive == solve.primitive == "triangular_solve" and op.phase != "backward"
        if flow.source(op.operands[0]) is factor
    ][:1]


def _only_multiplied(advisor: Advisor, solves: list[Op]) -> Diagnosis | None:
    first, size = solves[0], solves[0].operands[0].shape[-1]
    inverse, is_backward = solves[-1].result, first.phase == "backward"
    if (
        products := matrices.products_with(advisor.program, inverse, is_backward=is_backward)
    ) is None:
        return None
    work = products.vectors / size + products.runs * _SOLVE_OVERHEAD
    if work > _MAX_WORK:
        return None
    solving = advisor.with_gradient(solves)
    ops = solving + advisor.with_gradient(products.ops)
    saving = 1 - work * advisor.share(solving, ops, 0.5)
    matrix = advisor.argument(first, 0, "A")
    if "inv" not in first.functions and first.primitive == "triangular_solve":
        name = "cho_solve" if solves[1:] else "solve_triangular"
        fix = f"Give `jax.scipy.linalg.{name}` the vectors themselves, in place of the identity."
    elif products.runs > 1:
        fix = (
            f"Factorise once, `lu = jax.scipy.linalg.lu_factor({matrix})`, and replace each "
            "product by `lu_solve(lu, b)`. If the matrix is symmetric positive definite, "
            "`cho_factor` and `cho_solve` are faster still."
        )
    else:
        fix = (
            f"Solve in place of the product: `jnp.linalg.solve({matrix}, b)`, where `b` is what "
            "the inverse multiplies. If the matrix is symmetric positive definite, "
            f"`jax.scipy.linalg.cho_solve(cho_factor({matrix}), b)` is faster still."
        )
    where = " It is in the backward rule of a `custom_vjp`." if is_backward else ""
    return advisor.advise(
        first,
        ops,
        title=f"The inverse of a {size:,} × {size:,} matrix is formed only to be multiplied",
        cause=(
            f"Inverting solves for all {size:,} columns of the identity, and the inverse is then "
            f"applied to {counted(round(products.vectors), 'vector')}.{where}"
        ),
        fix=f"{fix} Only the rounding changes.",
        saving=saving if size >= _MIN_PRICED_SIZE else math.nan,
        related=products.ops[:2],
    )


def _of_unknown_use(advisor: Advisor, op: Op) -> Diagnosis:
    size = op.operands[0].shape[-1]
    return advisor.advise(
        op,
        advisor.program.jaxpr.ops,
        title=f"The inverse of a {size:,} × {size:,} matrix is formed",
        cause=(
            f"Inverting solves for all {size:,} columns of the identity, which is four times the "
            "arithmetic of solving for one vector. The call is eager, so its use is not known."
        ),
        fix=(
            "If the inverse is only multiplied with a few vectors, use `jnp.linalg.solve(A, b)`, "
            "or `jax.scipy.linalg.cho_factor` and `cho_solve` for a symmetric positive definite "
            "matrix. If the matrix is the same in each call, factorise it once."
        ),
    )
