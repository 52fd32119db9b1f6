"""An SVD, a QR or an eigendecomposition, where less would do."""

import math
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value

_MIN_SIZE = 32
_FEW = 1 / 8  # Of the vectors. An iterative method needs many products for each.


def decompositions(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.ops("svd", "qr", "eigh", "eig"):
        for rule in (_least_squares, _full_matrices, _few_used, _vectors_unused, _not_symmetric):
            if found := rule(advisor, op):
                yield found
                break


def _share_used(value: Value) -> float:
    """Return the share of an array that its slices take, or 1 if it is used whole."""
    taken = 0
    for op, _ in flow.uses(value):
        if op is None or op.primitive not in ("slice", "dynamic_slice", "gather", "reduce_max"):
            return 1
        taken = max(taken, op.result.size)
    return taken / max(value.size, 1)


def _least_squares(advisor: Advisor, op: Op) -> Diagnosis | None:
    if not (names := op.functions & {"pinv", "lstsq"}):
        return None
    matrix, (rows, columns) = advisor.argument(op, 0, "A"), op.operands[0].shape[-2:]
    if rows == columns:
        fix = f"If the matrix is not singular, use `jnp.linalg.solve({matrix}, b)`."
    elif rows > columns:
        fix = (
            f"If the columns are independent, solve the normal equations with `A = {matrix}`: "
            "`jnp.linalg.solve(A.T @ A, A.T @ b)`, or `cho_solve`. That squares the condition "
            "number; `jnp.linalg.qr` and `solve_triangular` do not, and save less."
        )
    else:
        fix = (
            f"If the rows are independent, use `A.T @ jnp.linalg.solve(A @ A.T, b)` with "
            f"`A = {matrix}`. That squares the condition number."
        )
    calls = (call for call in op.calls if call.params.get("name", "").lstrip("_") in names)
    what = "a pseudo-inverse (`pinv`)" if "pinv" in names else "least squares (`lstsq`)"
    return advisor.advise(
        op,
        next((call.inlined for call in calls), [op]),
        title=f"An SVD of {op.operands[0]} is computed for {what}",
        cause=(
            "A singular value decomposition copes with a matrix of deficient rank, and takes "
            "several times as long as the factorisation that a solve needs."
        ),
        fix=fix.replace(" with `A = A`", ""),
    )


def _full_matrices(advisor: Advisor, op: Op) -> Diagnosis | None:
    short, long = sorted(op.operands[0].shape[-2:])
    square = next((x for x in op.results if x.shape[-2:] == (long, long)), None)
    if not op.params.get("full_matrices") or square is None or long < max(2 * short, _MIN_SIZE):
        return None
    is_needless = _share_used(square) <= short / long
    option = "full_matrices=False" if op.primitive == "svd" else 'mode="reduced"'
    call = f"`jnp.linalg.{op.primitive}({advisor.argument(op, 0, 'A')}, {option})`"
    return advisor.advise(
        op,
        [op],
        title=f"The {op.primitive.upper()} of {op.operands[0]} makes a full {square} factor",
        cause=(
            f"With full matrices it computes all {long:,} vectors of that factor, of which only "
            f"the first {short:,} take part in the decomposition."
        ),
        fix=f"Use {call}." if is_needless else f"Unless you need the other vectors, use {call}.",
        saving=1 - 1.5 * short / long if is_needless else math.nan,
    )


def _few_used(advisor: Advisor, op: Op) -> Diagnosis | None:
    size = min(op.operands[0].shape[-2:])
    share = max(map(_share_used, op.results))
    if op.primitive == "qr" or size < _MIN_SIZE or share > _FEW:
        return None
    values = "singular value" if op.primitive == "svd" else "eigenvalue"
    return advisor.advise(
        op,
        [op],
        title=f"A full decomposition (`{op.primitive}`) of {op.operands[0]} gives a few {values}s",
        cause=f"It finds all {size:,}, and the program uses only {max(round(share * size), 1):,}.",
        fix=(
            "For the largest one, use power iteration: repeat `v = A.T @ (A @ v)` and normalise. "
            "For a few, use subspace iteration (a randomized SVD), or "
            "`jax.experimental.sparse.linalg.lobpcg_standard` on a symmetric matrix. These are "
            "approximate, and converge slowly where the values lie close together."
        ),
    )


def _vectors_unused(advisor: Advisor, op: Op) -> Diagnosis | None:
    vectors = op.results[1:]
    if op.primitive not in ("svd", "eig") or not vectors or any(map(_share_used, vectors)):
        return None
    function = "svdvals" if op.primitive == "svd" else "eigvals"
    option = ", which is `compute_uv=False`" if op.primitive == "svd" else ""
    return advisor.advise(
        op,
        [op],
        title=f"`{op.primitive}` of {op.operands[0]} computes vectors that are never used",
        cause="Only the values are used, and the vectors are about half of the work.",
        fix=f"Use `jnp.linalg.{function}({advisor.argument(op, 0, 'A')})`{option}.",
        saving=0.5 if advisor.is_on_cpu else math.nan,
    )


def _not_symmetric(advisor: Advisor, op: Op) -> Diagnosis | None:
    if op.primitive != "eig":
        return None
    return advisor.advise(
        op,
        [op],
        title=f"The general eigensolver `eig` runs on {op.operands[0]}",
        cause="It allows for a matrix that is not symmetric, which takes several times as long.",
        fix=(
            "If the matrix is symmetric or Hermitian, use `jnp.linalg.eigh` or `eigvalsh`. Their "
            "eigenvalues are real, and in ascending order."
        ),
    )
