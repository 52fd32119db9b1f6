"""A dense factorisation of a matrix whose structure allows a cheaper one."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from nbprof._analysis.findings.compiled.advisor import Advisor, place_of
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure import matrices
from nbprof._analysis.findings.compiled.structure.axes import unbroadcast
from nbprof._analysis.findings.compiled.structure.matrices import FACTORISATIONS
from nbprof._analysis.findings.compiled.structure.patterns import Pattern
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op, Value

MIN_SIZE = 32  # Below this, a call of LAPACK costs more than its arithmetic.
NAMES = {"lu": "LU", "cholesky": "Cholesky"}

_MAX_RANK_SHARE = 1 / 4
_SAVING = 0.95
_TRIDIAGONAL_SOLVE = "`jax.lax.linalg.tridiagonal_solve(lower, main, upper, b[:, None])`"


class _Form(NamedTuple):
    name: str
    fix: str
    saving: float = math.nan


def factorised(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.ops(*FACTORISATIONS):
        if op.operands[0].shape[-1] < MIN_SIZE:
            continue
        pattern = _pattern(advisor, op)
        if form := _by_zeros(advisor, op) or (pattern and _by_pattern(pattern)):
            yield _diagnosis(advisor, op, form, pattern)
        elif op.primitive in NAMES and (found := _low_rank(advisor, op)):
            yield found


def factorised_matrix(op: Op) -> Value:
    """Return what was given to a factorisation, which may have made it symmetric or repeated it."""
    value = unbroadcast(op.operands[0])
    total = (half := value.maker) and half.primitive == "div" and half.operands[0].maker
    if total and total.primitive == "add":
        left, right = map(unbroadcast, total.operands)
        return left if left is right else value
    return value


def is_built_by_user(advisor: Advisor, op: Op) -> bool:
    """Tell whether the user can change a matrix, even if a library factorises it."""

    def is_library(one: Op) -> bool:
        return bool(advisor.program.library(one))

    origin = flow.source(op.operands[0], lambda one: bool(one.operands) and is_library(one)).maker
    return origin is not None and not is_library(origin)


def _pattern(advisor: Advisor, op: Op) -> Pattern | None:
    matrix = op.operands[0]
    pattern = advisor.patterns.of(matrix)
    # One function of JAX's may make such a matrix and factorise it.
    if not pattern or not pattern.is_zero_elsewhere or place_of(pattern.origin) == place_of(op):
        return None
    return pattern if max(pattern.axes) >= len(matrix.shape) - 2 else None


def _by_zeros(advisor: Advisor, op: Op) -> _Form | None:
    sample, solves = matrices.sample(op.operands[0]), matrices.solves_with(op)
    if sample.is_banded(0):
        fix = (
            "Keep its diagonal `d` as a vector, and work elementwise. A solve is `b / d`, the "
            "Cholesky factor is `jnp.sqrt(d)`, the log-determinant is `jnp.log(d).sum()`, and a "
            "normal is a product of independent ones: `jax.scipy.stats.norm.logpdf`, summed."
        )
        return _Form("diagonal", fix, _SAVING)
    if sample.is_banded(1):
        # Its solver goes row by row, so with many right-hand sides it is no faster.
        is_thin = 0 < sum(one.result.size for one in solves) * 8 <= op.result.size
        fix = (
            f"Keep its three diagonals as vectors of one length, and use {_TRIDIAGONAL_SOLVE}. "
            "`lower` starts with a zero, and `upper` ends with one."
        )
        if op.primitive not in NAMES:
            fix = (
                "For the eigenvalues of a symmetric one, keep its diagonals as vectors, and try "
                "`jax.scipy.linalg.eigh_tridiagonal(main, off, eigvals_only=True)`."
            )
        return _Form("tridiagonal", fix, 0.9 if is_thin and advisor.is_on_cpu else math.nan)
    maker = factorised_matrix(op).maker
    is_r = (
        maker is not None and maker.primitive == "qr" and factorised_matrix(op) is maker.results[1]
    )
    if op.primitive == "lu" and (sample.is_lower or sample.is_upper or is_r):
        matrix = advisor.argument(op, 0, "A")
        fix = (
            f"Use `jax.scipy.linalg.solve_triangular({matrix}, b, lower={sample.is_lower})`, or "
            "`cho_solve` for both solves with a Cholesky factor."
            if solves
            else f"Its log-determinant is `jnp.log(jnp.abs(jnp.diag({matrix}))).sum()`."
        )
        return _Form("triangular", fix, 1 - advisor.share(solves, [op, *solves], 0) / 2)
    return None


def _by_pattern(pattern: Pattern) -> _Form | None:
    if pattern.form in ("banded", "diagonal"):
        fix = (
            f"Keep the diagonals as vectors. For three of them, {_TRIDIAGONAL_SOLVE} solves in "
            "linear time. For more, try `jax.scipy.sparse.linalg.cg` with the matrix as a stencil, "
            "if it is positive definite."
        )
        return _Form("banded", fix)
    if pattern.form == "kron" and not pattern.is_scaled:
        fix = (
            "Factorise the two factors apart: the inverse or Cholesky factor of `jnp.kron(a, b)` "
            "is the Kronecker product of theirs. To solve, reshape the right side to a matrix, and "
            "solve with `a` along its rows and with `b` along its columns."
        )
        # The factors of a sum of Kronecker products do not follow from those of its terms.
        terms = {op for op in pattern.ops if op.primitive == "mul" and "kron" in op.functions}
        return _Form("Kronecker", fix, _SAVING if len(terms) <= 1 else math.nan)
    return None


def _diagnosis(advisor: Advisor, op: Op, form: _Form, pattern: Pattern | None) -> Diagnosis:
    ops, (rows, columns) = [op, *matrices.solves_with(op)], op.operands[0].shape[-2:]
    if form.name != "triangular":  # The other fixes do without the dense matrix altogether.
        ops = advisor.with_gradient(
            [*ops, *advisor.written_with(op), *(pattern.built() if pattern else ())]
        )
    found = advisor.advise(
        op,
        ops,
        title=f"A {form.name} {rows:,} × {columns:,} matrix is factorised as a general, dense one",
        cause=(
            f"The program builds it as a {form.name} matrix in full, but a dense "
            f"{NAMES.get(op.primitive, f'`{op.primitive}`')} factorisation does not look for "
            "structure: its work grows with the cube of the size."
        ),
        fix=form.fix if math.isnan(form.saving) else f"{form.fix} Only the rounding changes.",
        saving=form.saving,
        related=[pattern.origin if pattern else factorised_matrix(op).maker],
    )
    return found._replace(saving=form.saving) if is_built_by_user(advisor, op) else found


def _low_rank(advisor: Advisor, op: Op) -> Diagnosis | None:
    size, total = op.operands[0].shape[-1], factorised_matrix(op).maker
    if total is None or total.primitive != "add":
        return None
    for term, rest in (total.operands, total.operands[::-1]):
        product = matrices.unscaled(term).maker
        if product is None or product.primitive != "dot_general" or len(rest.shape) < 2:
            continue
        rank = work.product_sizes(product).inner
        if rank <= size * _MAX_RANK_SHARE and matrices.sample(rest).is_banded(0):
            return advisor.advise(
                op,
                [op, product, *matrices.solves_with(op)],
                title=f"A system of {size:,} equations is solved where one of {rank} would do",
                cause=f"The matrix is a diagonal plus a product of low rank, at most {rank}.",
                fix=(
                    "Use the Woodbury identity. For `s * I + U @ V`, the solution is "
                    f"`(b - U @ jnp.linalg.solve(s * jnp.eye({rank}) + V @ U, V @ b)) / s`. It "
                    "loses digits where `s` is very small."
                ),
                related=[product],
            )
    return None
