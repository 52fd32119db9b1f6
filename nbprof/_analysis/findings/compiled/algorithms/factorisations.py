"""A factorisation that the matrix does not need, or that it has had already."""

import math
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.algorithms import elements, matrices
from nbprof._analysis.findings.compiled.algorithms.advisor import Advisor
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op, Value

_MIN_SIZE = 32  # Below this, a call of LAPACK costs more than its arithmetic.
_MIN_REPEATS = 4
_MAX_RANK_SHARE = 1 / 4
_MAX_WRITTEN_OUT, _MIN_BATCH = 4, 1000
_NAMES = {"lu": "LU", "cholesky": "Cholesky"}
_SOLVES = ("custom_linear_solve", "triangular_solve")
_REUSE = {
    "lu": "`lu = jax.scipy.linalg.lu_factor({})`, and then `lu_solve(lu, b)`",
    "cholesky": "`factor = jax.scipy.linalg.cho_factor({})`, and then `cho_solve(factor, b)`",
}


def structured(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.ops("lu", "cholesky"):
        if _size(op) >= _MIN_SIZE and (found := _sparse(advisor, op) or _low_rank(advisor, op)):
            yield found


def _size(op: Op) -> int:
    return op.operands[0].shape[-1]


def _matrix(op: Op) -> Value:
    """Return what was given to a factorisation, which may have made it symmetric or repeated it."""
    value = elements.unbroadcast(op.operands[0])
    total = (half := value.maker) and half.primitive == "div" and half.operands[0].maker
    if total and total.primitive == "add":
        left, right = map(elements.unbroadcast, total.operands)
        return left if left is right else value
    return value


def _solves(op: Op) -> list[Op]:
    """Return the ops that solve with a factor, of which a mask may first clear one half."""
    uses = flow.uses(op.result, _keeps_factor)
    return list(dict.fromkeys(use for use, _ in uses if use and use.primitive in _SOLVES))


def _keeps_factor(op: Op) -> bool:
    return op.primitive == "select_n" or elements.is_view_or_broadcast(op)


def _sparse(advisor: Advisor, op: Op) -> Diagnosis | None:
    size, matrix = _size(op), advisor.argument(op, 0, "A")
    sample, solves = matrices.sample(op.operands[0]), _solves(op)
    ops = [op, *solves]
    maker = _matrix(op).maker
    is_r = maker is not None and maker.primitive == "qr" and _matrix(op) is maker.results[1]
    if sample.is_banded(0):
        shape, saving = "diagonal", 0.95
        fix = (
            "Keep its diagonal `d` as a vector. A solve is `b / d`, the log-determinant is "
            "`jnp.log(d).sum()`, and a normal's log-density is `jax.scipy.stats.norm.logpdf`, "
            "summed."
        )
    elif sample.is_banded(1):
        # Its solver goes row by row, so with many right-hand sides it is no faster.
        is_thin = 0 < sum(one.result.size for one in solves) * 8 <= op.result.size
        shape, saving = "tridiagonal", 0.9 if is_thin and advisor.is_on_cpu else math.nan
        fix = (
            "Keep its three diagonals as vectors of one length, and use "
            "`jax.lax.linalg.tridiagonal_solve(lower, main, upper, b[:, None])`. `lower` starts "
            "with a zero, and `upper` ends with one."
        )
    elif op.primitive == "lu" and (sample.is_lower or sample.is_upper or is_r):
        shape, saving = "triangular", 1 - advisor.share(solves, ops, 0) / 2
        fix = (
            f"Use `jax.scipy.linalg.solve_triangular({matrix}, b, lower={sample.is_lower})`, or "
            "`cho_solve` for both solves with a Cholesky factor."
            if solves
            else f"Its log-determinant is `jnp.log(jnp.abs(jnp.diag({matrix}))).sum()`."
        )
    else:
        return None
    return advisor.advise(
        op,
        ops,
        title=f"A {shape} {size:,} × {size:,} matrix is factorised as a general, dense one",
        cause=(
            f"The program builds it with zeros that make it {shape}, but a dense "
            f"{_NAMES[op.primitive]} factorisation does not look for them: its work grows with the "
            "cube of the size."
        ),
        fix=f"{fix} Only the rounding changes.",
        saving=saving,
        related=[maker] if maker else [],
    )


def _low_rank(advisor: Advisor, op: Op) -> Diagnosis | None:
    size, total = _size(op), _matrix(op).maker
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
                [op, product, *_solves(op)],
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


def repeated(advisor: Advisor) -> Iterator[Diagnosis]:
    choleskys = {_matrix(op): op for op in advisor.program.ops("cholesky")}
    for op in advisor.ops("lu", "cholesky", "triangular_solve"):
        if found := _for_each_item(advisor, op):
            yield found
        elif op.primitive == "lu" and _size(op) >= _MIN_SIZE:
            other = choleskys.get(_matrix(op))
            if other is not None and other.body is op.body:
                yield _beside_cholesky(advisor, op, other)


def _for_each_item(advisor: Advisor, op: Op) -> Diagnosis | None:
    given, size = op.operands[0], _size(op)
    distinct = math.prod(given.shape[axis] for axis in elements.varying_axes(given))
    copies = given.size // max(distinct, size * size)
    if copies < _MIN_REPEATS:
        return None
    is_solve = op.primitive == "triangular_solve"
    if is_solve and op.result.size * 8 > given.size:
        return None  # With so many vectors each, reading the copies costs little.
    ops = [op, *([] if is_solve else _solves(op))]
    does = "solved with" if is_solve else "factorised"
    return advisor.advise(
        op,
        ops + [one for one in flow.only_for([op]) if one.result.size == given.size],
        title=f"The same {size:,} × {size:,} matrix is {does} {copies:,} times",
        cause=f"It is broadcast to {given}, and each copy is {does} on its own.",
        fix=(
            "Pass the one matrix, with `in_axes=None` under `vmap`, or solve once with the vectors "
            "as columns: `jnp.linalg.solve(A, vectors.T).T`."
        ),
        saving=0.9 * (1 - 1 / copies),
    )


def _beside_cholesky(advisor: Advisor, op: Op, cholesky: Op) -> Diagnosis:
    size = _size(op)
    return advisor.advise(
        op,
        [op],
        title=f"A {size:,} × {size:,} matrix is factorised twice",
        cause="It gets an LU factorisation here, though the program also has its Cholesky factor.",
        fix=(
            "Reuse the Cholesky factor `L`: solve with `jax.scipy.linalg.cho_solve((L, True), b)`, "
            "and take the log-determinant as `2 * jnp.log(jnp.diag(L)).sum()`."
        ),
        saving=0.95,
        related=[cholesky],
    )


def general(advisor: Advisor) -> Iterator[Diagnosis]:
    """Say what would help with any other factorisation, where only the user can tell if it does."""
    for op in advisor.ops("lu", "cholesky"):
        size, matrix, fixes = _size(op), advisor.argument(op, 0, "A"), []
        if "expm" in op.functions or any(map(advisor.is_explained, _solves(op))):
            continue
        if size < _MIN_SIZE:
            if size <= _MAX_WRITTEN_OUT and op.result.size >= _MIN_BATCH * size * size:
                yield _of_tiny_matrices(advisor, op)
            continue
        if advisor.program.count >= _MIN_REPEATS:
            reuse = _REUSE[op.primitive].format(matrix)
            fixes.append(f"If the matrix is the same in each call, factorise it once: {reuse}.")
        if op.primitive == "lu":
            fixes.append(
                "If it is symmetric positive definite, a Cholesky factor takes half the work: use "
                "`cho_factor` and `cho_solve`. If it is triangular or tridiagonal, use "
                "`solve_triangular` or `jax.lax.linalg.tridiagonal_solve`."
            )
        if fixes:
            yield advisor.advise(
                op,
                [op],
                title=f"{op.operands[0]} gets a dense {_NAMES[op.primitive]} factorisation",
                cause=(
                    "Each call factorises the matrix anew, with work that grows with the cube of "
                    "its size. A solve with the factors grows only with the square."
                ),
                fix=" ".join(fixes),
                is_general=True,
            )


def _of_tiny_matrices(advisor: Advisor, op: Op) -> Diagnosis:
    size = _size(op)
    return advisor.advise(
        op,
        [op, *_solves(op)],
        title=f"{op.result.size // size**2:,} tiny {size} × {size} matrices are each factorised",
        cause="A general solver spends more on starting each matrix than on its arithmetic.",
        fix=(
            "Write out the closed form (Cramer's rule, with `jnp.cross` for 3 × 3), which XLA "
            "fuses over the batch. It has no pivoting, so a nearly singular matrix loses digits."
        ),
    )
