"""`vmap` of `grad` builds a gradient of the shared weights for each example."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program, Time
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._program.jaxpr.writes import is_spread
from nbprof._units import size

_MIN_SAVING = 0.5  # Products of equal size can differ by nearly this much.
_MIN_FUSED_SAVING = 0.85  # Summed inside one kernel, they are often about as fast as the fix.
# For each op that makes a gradient of weights, the ops that read them in the forward pass. The
# gradients of elementwise ops are left out, since XLA fuses them with their sum.
_FORWARD = {
    "dot_general": ("dot_general",),
    "conv_general_dilated": ("conv_general_dilated",),
    "scatter-add": ("gather",),
    "scatter": ("gather", "dynamic_slice"),
    "dynamic_update_slice": ("dynamic_slice",),
    "pad": ("slice",),
}
_JOINS = ("add_any", "concatenate", "neg", "pad")


class _Gradient(NamedTuple):
    op: Op  # Makes it for all the examples.
    forward: Op
    batch: int
    steps: list[Op]  # The other ops that handle all of it.
    sums: list[Op]  # Empty if it is returned.


def diagnose(program: Program) -> Iterator[Diagnosis]:
    if not (candidates := [op for op in program.ops(*_FORWARD) if _is_per_example(op)]):
        return
    forward = defaultdict[object, list[Op]](list)
    for op in program.jaxpr.ops:
        if op.phase == "forward":
            forward[op.stack, op.primitive].append(op)
    # XLA itself turns a sum of outer products into one product.
    compiled = program.module.graph.instructions.values()
    sizes = {op.shape.elements for op in compiled}
    stored = {op.shape.elements for op in compiled if not op.computation.fusion}
    groups = defaultdict[object, list[_Gradient]](list)
    for op in (one for one in candidates if one.result.size in sizes):
        same_line = (one for name in _FORWARD[op.primitive] for one in forward[op.stack, name])
        if shared := [one for one in same_line if _copies(op, one) > 1]:
            twin = min(shared, key=lambda one: abs(work.flops(one) - work.flops(op)))
            if found := _follow(op, twin):
                groups[program.line_that_calls(op, "vmap"), bool(found.sums)].append(found)
    for group in groups.values():
        is_stored = any(one.op.result.size in stored for one in group)
        yield from _diagnosis(program, group, _MIN_SAVING if is_stored else _MIN_FUSED_SAVING)


def _is_per_example(op: Op) -> bool:
    order = op.transformations
    return "transpose" in order and "vmap" in order[: order.index("transpose")]


def _copies(gradient: Op, forward: Op) -> int:
    """Count the gradients of each weight. That is 1 where nothing is shared, as in an ensemble."""
    if gradient.primitive in work.PRODUCTS:
        return _groups(gradient) // max(_groups(forward), 1)
    weights = forward.operands[0]
    is_batched = gradient.result.shape[-len(weights.shape) :] == weights.shape
    return gradient.result.size // max(weights.size, 1) if is_batched else 1


def _groups(product: Op) -> int:
    if product.primitive == "dot_general":
        return work.product_sizes(product).batch
    return int(product.params["feature_group_count"] * product.params["batch_group_count"])


def _follow(gradient: Op, forward: Op) -> _Gradient | None:
    """Follow a gradient to its sums. Return None if each example's own is used, as for clipping."""
    batch, is_returned = _copies(gradient, forward), False
    steps, sums, values = dict[Op, None](), list[Op](), [gradient.result]
    for value in values:
        if (body := value.returned_by) and body.owner:
            if body.owner.primitive not in ("scan", "cond"):
                return None
            values.append(body.owner.results[body.results.index(value)])
        elif body:
            is_returned = True
        for op in value.users:
            if _sums_examples(op, value, batch):
                sums.append(op)
            elif not _is_linear(op, value, batch):
                return None
            elif op not in steps:
                steps[op] = None
                values.append(op.result)
    if is_returned == bool(sums):
        return None
    zeros = gradient.operands[0].maker
    if gradient.primitive not in work.PRODUCTS and zeros and is_spread(zeros):
        steps[zeros] = None
    return _Gradient(gradient, forward, batch, list(steps), sums)


def _is_linear(op: Op, value: Value, batch: int) -> bool:
    if op.primitive == "mul" or (op.primitive == "div" and op.operands[0] is value):
        return _has_fixed_factor(op, value, batch)
    return flow.is_view(op) or op.primitive in _JOINS


def _has_fixed_factor(op: Op, value: Value, batch: int) -> bool:
    """Tell one number, or one for each example that no gradient decides, such as a reward."""
    factor = flow.source(op.operands[op.operands[0] is value], is_spread)
    if factor.size == 1:
        return True
    return factor.size == batch and not any(map(_is_per_example, flow.before([factor])))


def _sums_examples(op: Op, value: Value, batch: int) -> bool:
    if op.primitive not in ("reduce_sum", "dot_general") or _is_per_example(op):
        return False
    if op.primitive == "reduce_sum":
        axes = op.params["axes"]
    elif _has_fixed_factor(op, value, batch):
        axes = op.params["dimension_numbers"][0][op.operands.index(value)]
    else:
        return False
    count = math.prod(value.shape[axis] for axis in axes)
    return count > 1 and batch % count == 0 and axes == list(range(len(axes)))


def _diagnosis(program: Program, group: list[_Gradient], least: float) -> Iterator[Diagnosis]:
    largest = max(group, key=lambda one: one.op.result.size)
    time = program.time(op for one in group for op in (one.op, *one.steps, *one.sums))
    # XLA's own buffers for them, such as those that a `scan` stacks, have no op of their own.
    sizes = {op.result.size for one in group for op in (one.op, *one.steps)}
    kernels = map(program.module.graph.instructions.get, program.saved.kernels)
    buffers = program.time_of_kernels(op for op in kernels if op and op.shape.elements in sizes)
    time |= Time(frozenset(x for x in buffers.parts if x.op is None or is_spread(x.op)))
    # The gradient for the whole batch is as much work as the forward op, and is written once.
    needed_ns = program.time(one.forward for one in group).device_ns
    saving = 1 - 1 / largest.batch - (needed_ns / time.device_ns if time.device_ns else 0)
    if saving < least:
        return
    sums, total = largest.sums, size(sum(one.op.result.bytes for one in group))
    rewritten = "`jax.grad(lambda p: jax.vmap(loss, (None, 0))(p, batch).mean())(params)`"
    yield Diagnosis(
        kind="batching",
        location=program.line_that_calls(largest.op, "vmap") or program.location(largest.op),
        time=time,
        title="Per-example gradients are built" + (" only to be summed" if sums else ""),
        cause=f"`vmap` of `grad` makes a gradient of the shared weights for each example, {total} "
        f"in all, such as {largest.op.result}. "
        + ("Only their sum or mean over the batch is used." if sums else "They are returned."),
        fix=("Take" if sums else "If only their mean or sum is needed, take")
        + f" the gradient of the mean loss, with `vmap` inside `grad`: {rewritten}, or with "
        "`.sum()`. If the examples have weights, multiply their losses by those. Only rounding "
        "changes.",
        saving=saving if sums else math.nan,
        related=tuple(map(program.location, (*sums[:1], largest.op))),
    )
