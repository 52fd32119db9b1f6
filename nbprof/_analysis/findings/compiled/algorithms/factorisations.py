"""A factorisation that the matrix has had already, or might do without."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.algorithms.structured import (
    MIN_SIZE,
    NAMES,
    factorised_matrix,
    is_built_by_user,
)
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure import matrices
from nbprof._analysis.findings.compiled.structure.axes import extent, is_layout, varying_axes
from nbprof._analysis.findings.compiled.structure.matrices import FACTORISATIONS
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op

_MIN_REPEATS = 4
_REUSE = {
    "lu": "`lu = jax.scipy.linalg.lu_factor({})`, and then `lu_solve(lu, b)`",
    "cholesky": "`factor = jax.scipy.linalg.cho_factor({})`, and then `cho_solve(factor, b)`",
}


def repeated(advisor: Advisor) -> Iterator[Diagnosis]:
    choleskys = {factorised_matrix(op): op for op in advisor.program.ops("cholesky")}
    for op in advisor.ops(*FACTORISATIONS, "triangular_solve"):
        if found := _for_each_item(advisor, op):
            yield found
        elif op.primitive == "lu" and op.operands[0].shape[-1] >= MIN_SIZE:
            other = choleskys.get(factorised_matrix(op))
            if other is not None and other.body is op.body:
                yield _beside_cholesky(advisor, op, other)


def _for_each_item(advisor: Advisor, op: Op) -> Diagnosis | None:
    given = op.operands[0]
    (rows, size), copies = given.shape[-2:], _copies(op)
    if copies < (2 if size >= MIN_SIZE else _MIN_REPEATS):
        return None
    is_solve = op.primitive == "triangular_solve"
    if is_solve and op.result.size * 8 > given.size:
        return None  # With so many vectors each, reading the copies costs little.
    ops = [op, *([] if is_solve else matrices.solves_with(op))]
    does = "solved with" if is_solve else "factorised"
    ops += [one for one in flow.only_for([op]) if one.result.size == given.size]
    saving = 0.9 * (1 - 1 / copies)
    found = advisor.advise(
        op,
        advisor.with_gradient(ops),
        title=f"The same {rows:,} × {size:,} matrix is {does} {copies:,} times",
        cause=f"It is broadcast to {given}, and each copy is {does} on its own.",
        fix=(
            "Pass the one matrix, with `in_axes=None` under `vmap`, or solve once with the vectors "
            "as columns: `jnp.linalg.solve(A, vectors.T).T`."
        ),
        saving=saving,
    )
    return found._replace(saving=saving) if is_built_by_user(advisor, op) else found


def _copies(op: Op) -> int:
    """Return how often each matrix occurs in the batch that an op is given."""
    given = op.operands[0]
    batch = frozenset(range(len(given.shape) - 2))
    copies = extent(given, batch - varying_axes(given))
    # `repeat` and `tile` may merge the copies with an axis that does vary.
    origin = flow.source(
        factorised_matrix(op), lambda one: one.primitive == "tile" or is_layout(one)
    )
    is_whole = sorted(origin.shape[-2:]) == sorted(given.shape[-2:])
    return max(copies, given.size // max(origin.size, 1)) if is_whole else copies


def _beside_cholesky(advisor: Advisor, op: Op, cholesky: Op) -> Diagnosis:
    size = op.operands[0].shape[-1]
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
        size, matrix, fixes = op.operands[0].shape[-1], advisor.argument(op, 0, "A"), []
        is_explained = not advisor.explained.isdisjoint(matrices.solves_with(op))
        if size < MIN_SIZE or "expm" in op.functions or is_explained:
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
                title=f"{op.operands[0]} gets a dense {NAMES[op.primitive]} factorisation",
                cause=(
                    "Each call factorises the matrix anew, with work that grows with the cube of "
                    "its size. A solve with the factors grows only with the square."
                ),
                fix=" ".join(fixes),
                is_general=True,
            )
