"""`vmap` of `grad` builds a gradient of the weights for each example."""

import math
from collections import defaultdict
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op
from nbprof._units import size

_MIN_SAVING = 0.5  # Products of equal size can differ by nearly this much.
_MIN_FUSED_SAVING = 0.85  # Summed inside one kernel, they are often about as fast as the fix.


def diagnose(program: Program) -> Iterator[Diagnosis]:
    products = program.ops(*work.PRODUCTS)
    if not (candidates := [op for op in products if _is_per_example(op) and _batch(op) > 1]):
        return
    forward = defaultdict[object, list[Op]](list)
    for op in products:
        if op.phase == "forward":
            forward[op.stack, op.primitive].append(op)
    # XLA itself turns a sum of outer products into one product.
    compiled = program.module.graph.instructions.values()
    sizes = {op.shape.elements for op in compiled}
    stored = {op.shape.elements for op in compiled if not op.computation.fusion}
    groups = defaultdict[object, list[tuple[Op, Op, list[Op]]]](list)
    for op in candidates:
        # Where each example has weights of its own, as in an ensemble, so has the forward product.
        shared = [one for one in forward[op.stack, op.primitive] if _batch(one) < _batch(op)]
        if shared and op.result.size in sizes and (sums := _sums(op)) is not None:
            twin = min(shared, key=lambda one: abs(work.flops(one) - work.flops(op)))
            groups[program.line_that_calls(op, "vmap"), bool(sums)].append((op, twin, sums))
    for group in groups.values():
        is_stored = any(op.result.size in stored for op, *_ in group)
        yield from _diagnosis(program, group, _MIN_SAVING if is_stored else _MIN_FUSED_SAVING)


def _is_per_example(op: Op) -> bool:
    order = op.transformations
    return "transpose" in order and "vmap" in order[: order.index("transpose")]


def _batch(op: Op) -> int:
    if op.primitive == "dot_general":
        return work.product_sizes(op).batch
    return int(op.params["feature_group_count"] * op.params["batch_group_count"])


def _is_linear(op: Op) -> bool:
    is_scaled = op.primitive in ("mul", "div") and any(value.size == 1 for value in op.operands)
    return flow.is_view(op) or is_scaled or op.primitive in ("add_any", "neg")


def _sums(product: Op) -> list[Op] | None:
    """Return the sums over the examples, none if it is only returned, or None if it is used."""
    uses = list(flow.uses(product.result, _is_linear))
    if all(op is None and value.returned_by and not value.returned_by.owner for op, value in uses):
        return []
    sums = [
        op
        for op, value in uses
        if op and op.primitive == "reduce_sum" and not _is_per_example(op)
        if op.params["axes"] == [0] and _batch(product) % max(value.shape[0], 1) == 0
    ]
    return sums if len(sums) == len(uses) else None


def _diagnosis(
    program: Program, group: list[tuple[Op, Op, list[Op]]], least: float
) -> Iterator[Diagnosis]:
    largest = max((op for op, *_ in group), key=lambda op: op.result.size)
    sums = [op for *_, ops in group for op in ops]
    between = flow.before((op.operands[0] for op in sums), {op.result for op, *_ in group})
    time = program.time([*(op for op, *_ in group), *filter(_is_linear, between), *sums])
    # The gradient for the whole batch is a product as large as the forward one.
    needed_ns = program.time(twin for _, twin, _ in group).device_ns
    saving = 1 - needed_ns / time.device_ns if time.device_ns else 1
    if saving < least:
        return
    vmap = program.line_that_calls(largest, "vmap")
    total = size(sum(op.result.bytes for op, *_ in group))
    rewritten = "`jax.grad(lambda p: jax.vmap(loss, (None, 0))(p, batch).mean())(params)`"
    yield Diagnosis(
        kind="batching",
        location=vmap or program.location(largest),
        time=time,
        title="Per-example gradients are built" + (" only to be summed" if sums else ""),
        cause=f"`vmap` of `grad` makes a gradient of the shared weights for each example, {total} "
        f"in all, such as {largest.result}. "
        + ("Only their sum or mean over the batch is used." if sums else "They are returned."),
        fix=("Take" if sums else "If only their mean or sum is needed, take")
        + f" the gradient of the mean loss, with `vmap` inside `grad`: {rewritten}, or with "
        "`.sum()`. Only rounding changes.",
        saving=saving if sums else math.nan,
        related=tuple(map(program.location, (*sums[:1], largest))),
    )
