"""What a `scan` stacks: for the backward pass, as outputs of which little is used, or as inputs."""

import math
from collections import defaultdict
from collections.abc import Iterator

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.program_memory import checkpoints
from nbprof._analysis.findings.program_memory.footprint import (
    Block,
    Footprint,
    Remedy,
    most_at_once,
    spans_of,
)
from nbprof._analysis.findings.wording import code
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._units import size

_MIN_PASSES_TO_NEST = 16
_NESTING_GAIN = 1.5  # Two levels are more to write, so they must save this many times as much.
_LITTLE = 0.25  # Of a stack, that is read.
_PICKS = ("slice", "dynamic_slice", "gather")
_REDUCTIONS = ("reduce_sum", "reduce_max", "reduce_min", "reduce_prod", "reduce_and", "reduce_or")
_MIXING = ("dot_general", "conv", "cum", "sort", "fft", "scatter", "transpose", "reshape", "rev")


def remedies(footprint: Footprint) -> Iterator[Remedy]:
    by_size = defaultdict[int, list[Block]](list)
    for block in footprint.blocks:
        by_size[block.value.size * block.passes].append(block)

    def stacks(loop: Op, values: list[Value]) -> list[Block]:
        found = (block for count in {x.size for x in values} for block in by_size.get(count, ()))
        return [block for block in found if block.op.stack[: len(loop.stack)] == loop.stack]

    # A scan that Python repeats, as for each layer, gets one remedy.
    alike = defaultdict[object, list[Op]](list)
    for loop in footprint.program.ops("scan"):
        if loop.phase != "backward" and loop.params.get("length", 0) > 1:
            alike[loop.stack].append(loop)
    for loops in alike.values():
        loop = max(loops, key=lambda one: sum(value.bytes for value in one.results))
        outputs = [outer for outer, _ in flow.parts_of(loop).outputs]
        residuals = [value for value in outputs if _is_residual(value)]
        if kept := [x for x in stacks(loop, residuals) if x.is_kept or loop.phase == "recomputed"]:
            yield _for_backward(footprint, loop, kept)
        elif unused := [value for value in outputs if _little_use(value)]:
            sizes = {value.size for value in unused}
            if blocks := [x for count in sizes for x in by_size.get(count, ()) if not x.is_kept]:
                yield _little_used(footprint, loop, max(unused, key=lambda x: x.bytes), blocks)
        for value, _ in flow.parts_of(loop).inputs:
            if not residuals and value.size in by_size and _is_drawn_for(value, loop):
                yield _drawn_ahead(footprint, loop, value, by_size[value.size])


def _is_residual(value: Value) -> bool:
    return any(op.primitive == "scan" and op.phase == "backward" for op in value.users)


def _for_backward(footprint: Footprint, loop: Op, kept: list[Block]) -> Remedy:
    program, parts, passes = footprint.program, flow.parts_of(loop), loop.params["length"]
    lead, kept_bytes = footprint.heaviest(kept), most_at_once(kept)
    backward = [op for outer, _ in parts.outputs for op in outer.users if op.phase == "backward"]
    is_checkpointed = any(op.phase == "recomputed" for one in set(backward) for op in one.inside())
    carry_bytes = lead.local_share * sum(carry.old.bytes for carry in parts.carries)
    pass_bytes = kept_bytes / passes
    # A checkpoint keeps the carry of each pass, and has all else of one pass at a time.
    saved = footprint.shrunk(kept, min(carry_bytes / pass_bytes, 1), pass_bytes)
    inner = _inner_length(passes, pass_bytes, carry_bytes)
    nested = footprint.shrunk(kept, 0, passes / inner * carry_bytes + inner * pass_bytes)
    steps = (step for op in (lead.op, *parts.body.ops) for step in op.steps[len(loop.steps) :])
    step = next((step for step in steps if checkpoints.can_be_wrapped(program, step)), None)
    function = checkpoints.function_of(step) if step else checkpoints.Function("", False)
    body, library = function.called("its body"), program.library(loop)
    if passes >= _MIN_PASSES_TO_NEST and nested > _NESTING_GAIN * max(saved, 0):
        saved = nested
        action = (
            f"Nest two scans: an outer one of {math.ceil(passes / inner):,} passes, whose body is "
            f"wrapped in `jax.checkpoint` and scans {inner:,} passes."
        )
    else:
        action = f"{checkpoints.wrapping(function, [loop, lead.op], 'the body of the scan')}."
    if library and not step:
        action = f"Use the option of {library} for checkpoints (`remat`), or a shorter loop."
    whose = "The `fori_loop`, a `scan`," if "fori_loop" in loop.functions else "The `scan`"
    whose += f" in {library}" if library else ""
    return Remedy(
        location=program.location(lead.op),
        title=f"A loop keeps {size(kept_bytes)} for the backward pass.",
        cause=(
            f"{whose} saves the intermediates of {body} for the gradient in each of its "
            f"{passes:,} passes, such as {code(repr(lead.value))} here. These residuals take "
            f"{size(pass_bytes)} a pass, and the carry takes {size(carry_bytes)}."
        ),
        action=action,
        remarks=checkpoints.COST,
        saved_bytes=saved,
        spans=spans_of(kept),
        related=(program.location(loop), *(program.location(block.op) for block in kept)),
        is_last_resort=is_checkpointed or loop.phase == "recomputed",
    )


def _inner_length(passes: int, pass_bytes: float, carry_bytes: float) -> int:
    """Return the length that needs least memory, or a near one that divides the loop."""
    best = max(round(math.sqrt(passes * carry_bytes / pass_bytes)), 2)
    near = sorted(range(max(best // 2, 2), 2 * best), key=lambda length: abs(length - best))
    return min(next((length for length in near if passes % length == 0), best), passes)


def _little_use(stack: Value) -> list[Op]:
    """Return the ops that pick from a stack or reduce it, if nothing else reads it."""

    def is_elementwise(op: Op) -> bool:
        is_alike = len(op.results) == 1 and op.result.shape == stack.shape and not op.bodies
        return is_alike and not op.primitive.startswith(_MIXING)

    found, picked = [], 0
    for op, value in flow.uses(stack, is_elementwise):
        if op is None or value is not op.operands[0]:
            return []
        if op.primitive in _PICKS:
            picked += op.result.size
        elif op.primitive not in _REDUCTIONS or op.result.size > _LITTLE * stack.size:
            return []
        found.append(op)
    return found if picked <= _LITTLE * stack.size else []


def _little_used(footprint: Footprint, loop: Op, stack: Value, blocks: list[Block]) -> Remedy:
    program, passes, readers = footprint.program, loop.params["length"], _little_use(stack)
    picked = sum(op.result.size for op in readers if op.primitive in _PICKS) / stack.size
    left = max(sum(op.result.size for op in readers) / stack.size, 1 / passes)
    if not picked:
        use = "it is only reduced"
        action = "Reduce in the body of the scan, and carry a running total or return the summary."
    elif picked <= 1 / passes:
        use = "only one pass of it is used"
        action = "Return `None` as the scan's output, and take the last value from the final carry."
    else:
        use = f"only {code(repr(readers[0].result))} of it is used"
        action = (
            "Return from the body only the part that is used. To keep every k-th pass, nest two "
            "scans, of which the inner one returns `None`."
        )
    library = program.library(loop)
    return Remedy(
        location=program.location(loop),
        title=f"A loop stacks {size(most_at_once(blocks))} of outputs, of which little is used.",
        cause=(
            f"The `scan`{f' in {library}' if library else ''} stores the whole history of its "
            f"{passes:,} passes as {code(repr(stack))}, but {use}."
        ),
        action=f"Ask {library} to save only what is used." if library else action,
        remarks="" if picked else "Sums then round differently.",
        saved_bytes=footprint.shrunk(blocks, left),
        spans=spans_of(blocks),
        related=tuple(map(program.location, readers)),
        is_trade_off=False,
    )


def _is_drawn_for(value: Value, loop: Op) -> bool:
    earlier = flow.before([value]) if value.users == [loop] and not value.returned_by else []
    return any(op.primitive == "random_bits" and op.result.size == value.size for op in earlier)


def _drawn_ahead(footprint: Footprint, loop: Op, value: Value, blocks: list[Block]) -> Remedy:
    program, passes = footprint.program, loop.params["length"]
    draw = next(op for op in flow.before([value]) if op.primitive == "random_bits")
    return Remedy(
        location=program.location(draw),
        title=f"Random numbers for a whole loop are drawn ahead ({size(most_at_once(blocks))}).",
        cause=(
            f"{code(source.name_of(program, value, 'noise'))} is {code(repr(value))}, though each "
            f"of the {passes:,} passes of the `scan` reads only its own slice."
        ),
        action=(
            f"Scan over `jax.random.split(key, {passes})`, and draw each pass's numbers in the "
            "body."
        ),
        remarks="These are other random numbers of the same distribution.",
        saved_bytes=footprint.shrunk(blocks, 1 / passes),
        spans=spans_of(blocks),
        related=(program.location(loop),),
    )
