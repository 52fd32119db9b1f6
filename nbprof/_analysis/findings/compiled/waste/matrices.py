"""A dense product with a matrix that is mostly zeros, or has other structure."""

import math
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import place_of
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure.axes import extent, free_axes, summed_axes
from nbprof._analysis.findings.compiled.structure.patterns import Pattern, is_range
from nbprof._analysis.findings.compiled.waste.survey import FLOPS_PER_READ, Survey
from nbprof._analysis.findings.compiled.waste.unused import diagonal_fix
from nbprof._analysis.findings.wording import code
from nbprof._program.jaxpr import work
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._units import amount, size

# A product with a shorter one-hot or diagonal is as fast as what would replace it.
_MIN_LENGTH = 32
_SAVING = 0.95

KRONECKER_FIX = (
    "Do not build it. Reshape the vector to a matrix, and multiply by each factor: "
    "`jnp.kron(a, b) @ x` is `(a @ x.reshape(a.shape[1], -1) @ b.T).ravel()`. For more factors or "
    "columns, use `jnp.einsum` on the reshaped array. Only rounding changes."
)


def diagnose(survey: Survey) -> Iterator[Diagnosis]:
    for op in survey.program.ops("dot_general"):
        for at, value in enumerate(op.operands[:2]):
            pattern = survey.patterns.of(value)
            if not pattern or op in survey.explained or not pattern.is_zero_elsewhere:
                continue
            # One function of JAX's may make such a matrix and use it.
            if pattern.form != "repeated" and place_of(pattern.origin) != place_of(op):
                yield from _multiplied(survey, op, at, pattern)


def _multiplied(survey: Survey, op: Op, at: int, pattern: Pattern) -> Iterator[Diagnosis]:
    matrix, other = op.operands[at], op.operands[1 - at]
    is_summed = not pattern.axes.isdisjoint(summed_axes(op, at))
    if not is_summed and pattern.axes.isdisjoint(free_axes(op, at)):
        return
    if max(matrix.shape[axis] for axis in pattern.axes) < _MIN_LENGTH:
        return
    is_identity = pattern.form == "diagonal" and not pattern.is_scaled
    if is_identity and {"vmap", "jvp"} <= {*op.transformations}:
        return  # It is the basis of a Jacobian that was written by hand.
    name, why, fix = _words(survey, op, at, pattern, is_summed=is_summed)
    flops = work.flops(op)
    saving = min(_SAVING, 1 - _left(matrix, other, op.result, pattern, flops))
    is_scatter = "segment_sum" in fix
    # A TPU is built for products, and a scatter's speed on a GPU depends on its collisions.
    if survey.program.platform == "tpu" or (is_scatter and survey.program.platform == "gpu"):
        saving = math.nan
    texts = (
        f"A dense matrix product is taken with {name}",
        f"{matrix} is built in full ({size(matrix.bytes)}) and multiplied with {other}, for "
        f"{amount(flops, 'FLOP')}. {why}",
        fix,
    )
    ops = survey.with_gradient([op, *pattern.built(), *_views_after(op)])
    if op.phase == "backward":  # A gradient has such a product for each factor.
        ops += survey.written_with(op)
    yield survey.advise(op, ops, *texts, saving, [pattern.origin])


def _left(matrix: Value, other: Value, result: Value, pattern: Pattern, flops: float) -> float:
    """Return the share of the time that is left: the other operand is still read once."""
    reads: float = other.size + result.size
    if pattern.form == "one-hot":
        reads = flops / extent(matrix, pattern.axes)
    elif pattern.form == "scattered":
        reads = flops * pattern.origin.operands[2].size / matrix.size
    elif pattern.form == "banded":
        reads *= sum(op.primitive == "eq" for op in pattern.ops)
    return FLOPS_PER_READ * reads / max(flops + FLOPS_PER_READ * matrix.size, 1)


def _words(
    survey: Survey, op: Op, at: int, pattern: Pattern, *, is_summed: bool
) -> tuple[str, str, str]:
    """Return the matrix's name, why the product is wasteful, and the fix."""
    x = survey.sides(op, ("x", "x"))[1 - at]
    zeros = "Nearly all of that multiplies zeros."
    if pattern.form == "kron":
        return "a Kronecker product", "Its two small factors hold all that it does.", KRONECKER_FIX
    if pattern.form == "banded":
        return (
            "a banded matrix",
            f"It has only a few diagonals. {zeros}",
            f"Apply it as a stencil: scale shifted slices of {code(x)} elementwise by each "
            "diagonal and add them, with `jnp.pad` or `jnp.roll` at the ends.",
        )
    if pattern.form == "diagonal":
        if op.phase == "backward" and pattern.origin.functions & {"trace", "diagonal"}:
            why = "It is the gradient of a product of which only the trace or diagonal is used."
            return "a diagonal matrix", why, diagonal_fix("a", "b")
        scaled = f"d[:, None] * {x}" if at == 0 else f"{x} * d"
        scaled = f"d * {x}" if len(op.operands[1 - at].shape) == 1 else scaled
        name = "a diagonal matrix" if pattern.is_scaled else "an identity matrix"
        fix = f"Keep the diagonal as a vector `d`, and multiply elementwise: {code(scaled)}."
        plain = f"Use {code(x)} itself: scaled, sliced or shifted with `jnp.roll`."
        return name, zeros, fix if pattern.is_scaled else plain
    if pattern.form == "scattered":
        return (
            "a sparse matrix that is stored densely",
            f"Only {pattern.origin.operands[2].size:,} of its elements were set. {zeros}",
            f"Use the indices themselves: {code(f'jax.ops.segment_sum({x}[columns], rows, n)')}, "
            "with the values as weights. With one entry in each row, index: "
            f"{code(f'{x}[columns]')}.",
        )
    labels = labels_of(survey, pattern)
    weights = " Multiply by the weights apart." if pattern.is_scaled else ""
    if is_summed:
        taken = f"{x}[{labels}]" if at == 0 else f"{x}[..., {labels}]"
        return (
            "a one-hot or permutation matrix",
            f"{zeros} It only looks up rows.",
            f"Index instead, which is a gather: {code(taken)} or `jnp.take`.{weights} An index out "
            'of range then no longer gives zeros, unless you pass `mode="fill", fill_value=0`.',
        )
    count = extent(op.operands[at], pattern.axes)
    return (
        "a one-hot matrix",
        f"{zeros} It only adds up the rows of each of {count:,} groups.",
        f"Use {code(f'jax.ops.segment_sum({x}, {labels}, num_segments={count})')}, which is a "
        f"scatter-add.{weights} Only rounding changes.",
    )


def labels_of(survey: Survey, one_hot: Pattern) -> str:
    """Return the user's name for the indices that a one-hot encodes."""
    origin = one_hot.origin
    given = [value for value in origin.operands if origin.primitive == "eq"]
    names = (survey.name(value, "") for value in given if not is_range(value))
    return next(filter(None, names), "indices")


def _views_after(op: Op) -> list[Op]:
    """XLA may name a product after the transpose that it merged into it."""
    return [user for user in op.result.users if user.primitive == "transpose"]
