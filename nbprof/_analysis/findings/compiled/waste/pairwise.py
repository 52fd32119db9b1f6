"""A sum over a broadcast of all pairs, which one matrix product would give."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure.axes import (
    ELEMENTWISE,
    Axes,
    constant,
    extent,
    long_axes,
    summed_axes,
    unbroadcast,
    varying_axes,
)
from nbprof._analysis.findings.compiled.waste.survey import Survey
from nbprof._analysis.findings.wording import code
from nbprof._program.jaxpr import work
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._units import size

_SAVING = 0.9
_MIN_PAIRED = 4
# Along a shorter axis a product gains less, and exact differences are often wanted, as in physics.
_SURE_LENGTH = 8
_MAX_OPS = 24
_POLYNOMIAL = ("add", "sub", "mul", "neg", "square", "convert_element_type")


class Expansion(NamedTuple):
    """A polynomial in arrays that are each smaller than it."""

    ops: list[Op]
    leaves: list[Value]


def diagnose(survey: Survey) -> Iterator[Diagnosis]:
    for op in survey.program.ops("reduce_sum", "dot_general"):
        if op.phase == "backward" or op in survey.explained:
            continue
        if op.primitive == "reduce_sum":
            terms, summed = op.operands[:1], frozenset(op.params["axes"])
        else:
            # Under two `vmap`s, the dot product of a difference with itself has only batch axes.
            sizes, terms, summed = work.product_sizes(op), op.operands[:2], summed_axes(op, 0)
            if sizes.rows * sizes.columns > 1 or summed != summed_axes(op, 1):
                continue
        if len(long_axes(terms[0])) >= 3 and (expansion := _expanded(terms)):
            yield from _paired(survey, op, summed, expansion)


def _expanded(terms: list[Value]) -> Expansion | None:
    whole, ops, leaves = terms[0], dict[Op, None](), dict[Value, None]()
    todo = terms[::-1]
    while todo:
        value, op = todo[-1], todo.pop().maker
        if varying_axes(value) < long_axes(whole):
            leaves[value] = None
        elif op is None or value.shape != whole.shape or not _is_polynomial(op):
            return None
        elif op not in ops:
            ops[op] = None
            todo += op.operands[::-1]
        if len(ops) > _MAX_OPS:
            return None
    return Expansion(list(ops), list(leaves))


def _is_polynomial(op: Op) -> bool:
    if op.primitive == "div":
        return varying_axes(op.operands[1]) < long_axes(op.result)
    if op.primitive == "abs":
        return all(_is_square(user) for user in op.result.users)
    return op.primitive in _POLYNOMIAL or _is_square(op)


def _is_square(op: Op) -> bool:
    if op.primitive == "pow":
        return constant(op.operands[1]) == 2
    if op.primitive in ("mul", "dot_general"):
        return op.operands[0] is op.operands[1]
    return op.primitive == "square" or (op.primitive == "integer_pow" and op.params["y"] == 2)


def _paired(survey: Survey, total: Op, summed: Axes, expansion: Expansion) -> Iterator[Diagnosis]:
    whole, (ops, leaves) = total.operands[0], expansion
    pairs = [
        (min(extent(whole, a - b - summed), extent(whole, b - a - summed)), inner, x, y)
        for at, x in enumerate(leaves)
        for y in leaves[at + 1 :]
        for a, b in [(varying_axes(x), varying_axes(y))]
        if (inner := extent(whole, a & b & summed)) > 1
    ]
    paired, inner, *sides = max(pairs, key=lambda pair: pair[:2], default=(0, 0, whole, whole))
    if paired < _MIN_PAIRED:
        return
    if not survey.is_computed_whole(whole):
        survey.explained.update(ops)  # XLA has made a product of it.
        return
    if any(survey.patterns.of(op.result) for op in ops) and total.primitive == "reduce_sum":
        return  # It is a mask, with a better fix of its own.
    if any(op.primitive in ("sub", "add") for op in ops):
        # The weights of a distance are not what it is taken between.
        first = next(op for op in reversed(ops) if op.primitive in ("sub", "add"))
        sides = first.operands if all(x in leaves for x in first.operands) else sides
    x, y = (survey.name(unbroadcast(v), z) for v, z in zip(sides, "xy", strict=True))
    is_distance = any(map(_is_square, (total, *ops))) and any(op.primitive == "sub" for op in ops)
    if is_distance:
        what = "Pairwise distances are"
        expanded = f"({x}**2).sum(-1)[:, None] - 2 * {x} @ {y}.T + ({y}**2).sum(-1)"
        weighted = " Scale the inputs first." if sum(v.size > 1 for v in leaves) > 2 else ""
        fix = (
            f"Expand the square, so that one matmul does the work: {code(expanded)}.{weighted} "
            "Near points lose digits, so centre the data, and clip at 0 before a square root."
        )
    else:
        what = "A matrix product is"
        fix = (
            f"Use a matmul or `jnp.einsum`, such as {code(f'{x} @ {y}.T')}, and scale its inputs "
            "or its result for any other factor. Only rounding changes."
        )
    texts = (
        f"{what} taken by broadcasting to {whole} and summing",
        f"The broadcast pairs every row with every other, in an intermediate of {whole.size:,} "
        f"elements ({size(whole.bytes)} if it is stored) that is summed to {total.result}. "
        "Elementwise kernels seldom do that as fast as a matrix product.",
        fix,
    )
    inside = {total, *ops}
    others = (user for op in ops for user in op.result.users if user not in inside)
    is_needed = any(op.result.returned_by for op in ops) or not all(map(_is_derivative, others))
    if is_needed:
        return  # The differences have another use, as for forces.
    # In some versions YNNPACK runs one multiplication and its sum as fast as a product.
    is_plain = [op.primitive for op in ops] == ["mul"] and whole.size in survey.library_sizes
    is_sure = min(inner, paired) >= _SURE_LENGTH and not is_plain and whole.dtype[0] in "fb"
    spread = [v.maker for v in leaves if v.maker and v.shape == whole.shape]
    beside = [user for op in ops for user in op.result.users if _is_derivative(user)]
    found = survey.with_gradient([total, *ops, *spread, *beside])
    yield survey.advise(total, found, *texts, _SAVING if is_sure else math.nan, ops[::-1])


def _is_derivative(op: Op) -> bool:
    return op.phase != "forward" or ("jvp" in op.transformations and op.primitive in ELEMENTWISE)
