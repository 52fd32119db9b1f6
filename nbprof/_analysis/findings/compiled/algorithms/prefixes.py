"""Prefix sums, each of which is added up on its own."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.algorithms import orders
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure import elements, matrices
from nbprof._analysis.findings.compiled.structure.axes import unbroadcast, varying_axes
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op, Value

_MIN_LENGTH = 32
_CUMSUM_FLOPS = 450  # A product does about this many on a CPU while `cumsum` handles an element.
_MAX_COST_SHARE = 1 / 3
_COMPARISONS = ("lt", "le", "gt", "ge")
_CUMULATIVE = {
    "dot_general": "jnp.cumsum",
    "reduce_sum": "jnp.cumsum",
    "reduce_prod": "jnp.cumprod",
    "reduce_max": "jax.lax.cummax",
    "reduce_min": "jax.lax.cummin",
}
_RECURRENCE = (
    "If the weights are powers of a discount, this is a linear recurrence: compute "
    "`total = x + discount * total` in a `jax.lax.scan` or `associative_scan`. If they only scale "
    "rows or columns, use `jnp.cumsum`."
)


def _fix(op: Op) -> str:
    return (
        f"Use `{_CUMULATIVE[op.primitive]}(x, axis=...)` once, on the reversed array for suffixes. "
        "Only the rounding changes."
    )


def masked(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.ops(*_CUMULATIVE):
        for matrix, axis in _weights(op):
            others = [*varying_axes(matrix) - {axis}]
            if len(others) != 1 or not elements.is_from_indices(matrix):
                continue
            axes = (others[0], axis)
            is_long = min(matrix.shape[n] for n in axes) >= _MIN_LENGTH
            if is_long and (found := _triangular(advisor, op, matrix, axes)):
                yield found
                break


def _weights(op: Op) -> Iterator[tuple[Value, int]]:
    """Yield what may weigh the terms of a reduction that are alike in each row, with its axis."""
    if op.primitive == "dot_general":
        sides = zip(op.operands, op.params["dimension_numbers"][0], strict=False)
        yield from ((operand, axes[0]) for operand, axes in sides if len(axes) == 1)
        return
    terms, axes = op.operands[0].maker, op.params["axes"]
    if terms is not None and terms.primitive in ("mul", "select_n") and len(axes) == 1:
        for mask in terms.operands[: 2 if terms.primitive == "mul" else 1]:
            rest = (varying_axes(x) for x in terms.operands if x is not mask)
            varying = varying_axes(mask)
            if axes[0] in varying and not (varying - {*axes}).intersection(set().union(*rest)):
                yield mask, axes[0]


def _triangular(advisor: Advisor, op: Op, matrix: Value, axes: tuple[int, int]) -> Diagnosis | None:
    sample, length = matrices.sample(matrix, axes), matrix.shape[axes[1]]
    if not (sample.is_lower or sample.is_upper) or sample.is_banded(_MIN_LENGTH // 2):
        return None
    is_product = op.primitive == "dot_general"
    moved = matrix.size if is_product else op.operands[0].size
    cost = work.flops(op) + orders.FLOPS_PER_ELEMENT * moved
    if (share := _CUMSUM_FLOPS * op.result.size / cost) > _MAX_COST_SHARE:
        return None
    is_kept = sample.below > 0 if sample.is_lower else sample.below < 0
    is_uniform = np.ptp(sample.values[is_kept]) == 0
    ops = [one for one in flow.before(op.operands, _data(op, matrix)) if one.results]
    return advisor.advise(
        op,
        advisor.with_gradient([op, *ops]),
        title=f"Prefix sums of {length:,} terms are taken with a triangular {matrix} matrix",
        cause=(
            "Each prefix is reduced on its own, through a mask or a matrix of weights, so the work "
            "is quadratic in the length. A running (cumulative) sum is linear."
        ),
        fix=_fix(op) if is_uniform else _RECURRENCE,
        saving=1 - share if is_uniform and advisor.is_on_cpu else math.nan,
        related=[matrix.maker] if matrix.maker else [],
    )


def _data(op: Op, matrix: Value) -> set[Value]:
    """Return the data of a reduction, at which the ops that make and apply its matrix end."""
    terms = op if op.primitive == "dot_general" else op.operands[0].maker
    return {x for x in terms.operands if x is not matrix} if terms else set()


def in_loops(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.ops(*_CUMULATIVE):
        if (loop := op.loop) is None or (terms := _masked_terms(op)) is None:
            continue
        passes = advisor.program.passes(loop)
        length = op.operands[0].size // op.result.size
        if min(passes, length) >= _MIN_LENGTH and length / 4 <= passes <= length + 1:
            yield advisor.advise(
                op,
                [op, terms, *(x.maker for x in terms.operands if x.maker)],
                title=f"Each pass of a loop sums a prefix of {op.operands[0]} anew",
                cause=(
                    f"All {passes:,.0f} passes mask and reduce the whole array, which does not "
                    "change, so the work is quadratic in its length."
                ),
                fix=f"{_fix(op)} Or keep a running total in the loop's carry.",
                saving=1 - _MIN_LENGTH / 2 / passes,
                related=[loop],
            )


def _masked_terms(op: Op) -> Op | None:
    """Return the op that masks a constant of the loop by a comparison of indices with a scalar."""
    terms = op if op.primitive == "dot_general" else op.operands[0].maker
    if terms is None or terms.primitive not in ("mul", "select_n", "dot_general"):
        return None
    given = [x for x in terms.operands if varying_axes(x)]
    tests = [unbroadcast(x).maker for x in given]
    masks = [test for test in tests if test and test.primitive in _COMPARISONS]
    if len(given) != 2 or len(masks) != 1 or not elements.is_from_indices(masks[0].result):
        return None
    data = unbroadcast(given[1 - tests.index(masks[0])])
    home = data.maker.body if data.maker else data.body
    return terms if home is not op.body and masks[0].body is op.body else None


def unrolled(advisor: Advisor) -> Iterator[Diagnosis]:
    groups = defaultdict[object, dict[int, Op]](dict)
    for op in advisor.ops("reduce_sum", "reduce_prod", "reduce_max", "reduce_min"):
        part = op.operands[0].maker
        if part and part.primitive == "slice" and not any(part.params["start_indices"]):
            groups[op.stack, part.operands[0]][part.result.size] = op
    for group in groups.values():
        if len(ops := list(group.values())) >= _MIN_LENGTH:
            yield advisor.advise(
                ops[0],
                ops + [x.maker for op in ops for x in op.operands if x.maker],
                title=f"{len(ops):,} prefixes of one array are each summed anew",
                cause="A Python loop reduces ever longer slices, so the work is quadratic.",
                fix=_fix(ops[0]),
            )
