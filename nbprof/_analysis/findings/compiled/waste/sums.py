"""A product of which only a sum or a mean is used, so that the sum could come first."""

import math
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure.axes import (
    extent,
    forwards,
    free_axes,
    varying_axes,
)
from nbprof._analysis.findings.compiled.waste.survey import FLOPS_PER_READ, Survey
from nbprof._analysis.findings.wording import code
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op
from nbprof._units import amount

_MIN_SUMMED = 16


def diagnose(survey: Survey) -> Iterator[Diagnosis]:
    for product in survey.program.ops("dot_general"):
        is_open = product.phase == "forward" and product not in survey.explained
        if is_open and survey.is_computed_whole(product.result):
            yield from _summed(survey, product)


def _summed(survey: Survey, product: Op) -> Iterator[Diagnosis]:
    sides = [forwards(product, frozenset(free_axes(product, at)), at) for at in range(2)]
    ops, value = [product], product.result
    while len(value.users) == 1 and not value.returned_by:
        ops.append(op := value.users[0])
        if op.primitive == "reduce_sum":
            break
        if not _is_linear(op, op.operands.index(value)):
            return
        at, value = op.operands.index(value), op.result
        sides = [forwards(op, axes, at) for axes in sides]
    else:
        return
    summed = [
        extent(value, (axes - sides[1 - at]) & {*op.params["axes"]})
        for at, axes in enumerate(sides)
    ]
    if (count := math.prod(summed)) < _MIN_SUMMED:
        return
    flops, (left, right) = work.flops(product), survey.sides(product)
    reads = sum(one.size for one in product.operands)
    saving = 1 - max(1 / count, FLOPS_PER_READ * reads / max(flops, 1))
    if not saving > 0:
        return
    how = "mean" if "mean" in op.functions else "sum"
    if min(summed) > 1:
        # A product is often summed to a number only to time it, and then the work is wanted.
        written, saving = f"{left}.sum(0) @ {right}.sum(1)", math.nan
        written += " / count" if how == "mean" else ""
    else:
        written = (
            f"{left}.{how}(axis) @ {right}" if summed[0] > 1 else f"{left} @ {right}.{how}(axis)"
        )
    texts = (
        f"A full matrix product is computed, and only its {how} is used",
        f"All of {product.result} is computed for {amount(flops, 'FLOP')}, and then reduced to "
        f"{op.result}. A product is linear, so the {how} can come first, for 1/{count:,} of that.",
        f"Take the {how} before the product: {code(written)}. Only rounding changes.",
    )
    yield survey.advise(product, survey.with_gradient(ops), *texts, saving, [op])


def _is_linear(op: Op, at: int) -> bool:
    if op.primitive in ("add", "sub", "neg") or flow.is_view(op):
        return op.result.size == op.operands[at].size and op.result.dtype[0] in "fbc"
    is_scaling = op.primitive == "mul" or (op.primitive == "div" and at == 0)
    return is_scaling and not varying_axes(op.operands[1 - at])
