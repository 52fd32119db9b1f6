"""A `vmap` that holds the intermediates of all its items at once. Jacobians have one inside."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from nbprof._analysis.findings.program_memory import checkpoints
from nbprof._analysis.findings.program_memory.footprint import (
    Block,
    Footprint,
    Remedy,
    most_at_once,
    spans_of,
)
from nbprof._analysis.findings.program_memory.pieces import (
    is_checkpointed,
    is_in_pieces,
    piece_size,
)
from nbprof._analysis.findings.wording import code
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Step, Value
from nbprof._program.stacks import SourceStack
from nbprof._units import size

MAPS = ("hessian", "jacfwd", "jacrev", "jacobian", "vectorize", "vmap")

_MIN_ITEMS = 4
_WEIGHT = 0.7
_WEIGHT_OF_BATCH = 0.5  # In a gradient, a `vmap` is mostly the batch, and checkpoints are usual.
_PROGRAM = (("", 0, ""),)
_COLUMNS = "jax.jvp({0}, (x,), (v,))[1]"
_BY_DIRECTION = {
    "hessian": _COLUMNS.format("jax.grad(f)"),
    "jacfwd": _COLUMNS.format("f"),
    "jacrev": "jax.vjp(f, x)[1](v)[0]",
}


def remedies(footprint: Footprint) -> Iterator[Remedy]:
    blocks = defaultdict[SourceStack, list[Block]](list)
    for block in footprint.blocks:
        if call := _call(block.op):
            blocks[call].append(block)
    ops = defaultdict[SourceStack, list[Op]](list)
    for op in footprint.program.jaxpr.ops if blocks else ():
        if (call := _call(op)) in blocks:
            ops[call].append(op)
    for call in blocks:
        if remedy := _remedy(footprint, ops[call], blocks[call]):
            yield remedy


def _call(op: Op) -> SourceStack:
    """Return the stack as far as the frame that enters the outermost map, if there is one."""
    depth, kind = _outermost_map(op)
    return op.stack[: depth + 1] or (_PROGRAM if kind else ())


def _outermost_map(op: Op) -> tuple[int, str]:
    """Return the frame that enters it, or -1 if the program itself is mapped, and its name."""
    maps = [
        (depth, name)
        for depth, step in enumerate(op.steps)
        for name in step.entered
        if name in MAPS
    ]
    if not maps and "vmap" in op.transformations:
        return -1, "vmap"
    for depth, name in maps:
        entered = op.steps[depth].entered
        # JAX's own functions use `vmap` too, and the user cannot replace that.
        if entered[0] in MAPS or op.steps[depth + 1 :]:
            # `hessian` has no frame of its own.
            return depth, "hessian" if name == "jacfwd" and "jacrev" in entered else name
    return -1, ""


def _outer_jacobian(footprint: Footprint, ops: list[Op], count: int) -> str:
    """A Jacobian that is the program itself shows only by the identity that it maps over."""
    tests = footprint.program.ops("eq")
    if not any(not op.steps and op.result.shape == (count, count) for op in tests):
        return "vmap"
    names = max((op.transformations for op in ops), key=len)
    return "hessian" if names.count("jvp") > 1 else "jacrev" if "transpose" in names else "jacfwd"


def _remedy(footprint: Footprint, ops: list[Op], blocks: list[Block]) -> Remedy | None:
    program, own = footprint.program, set(ops)
    outputs = [
        value
        for op in ops
        if op.transformations[:1] != ["transpose"]  # Those give the gradients of the inputs.
        for value in op.results
        if (value.returned_by and value.returned_by.owner not in own)
        or not own.issuperset(value.users)
    ]
    if (count := _item_count(blocks, outputs)) < _MIN_ITEMS:
        return None
    blocks = [block for block in blocks if count in block.value.shape]
    whole = [value for value in outputs if not _is_summed(value, own, count)]
    stays = sum(value.bytes for value in whole if value.users and not value.returned_by)
    lead, held = footprint.heaviest(blocks), most_at_once(blocks)
    batch = piece_size(count, held)
    depth, kind = _outermost_map(lead.op)
    kind = kind if depth >= 0 else _outer_jacobian(footprint, ops, count)
    inside = lead.op.steps[depth + 1 :]
    step = next((step for step in inside if checkpoints.is_users(program, step)), None)
    name = (step and checkpoints.function_of(step).name) or "f"
    is_differentiated = lead.op.transformations[:1] != ["vmap"] and any(x.is_kept for x in blocks)
    is_summed = any(x.bytes >= lead.bytes / 2 for x in outputs if x not in whole)
    action, remarks = _fix(kind, name, count, batch, is_differentiated, is_summed)
    library = program.library(lead.op)
    if library and not step and depth >= 0 and _is_hidden(footprint, lead.op.steps[depth]):
        action = f"Give {library} {batch:,} items at a time, as with `jax.lax.map`."
    items = "directions" if kind in _BY_DIRECTION else "items"
    through = "" if kind == "vmap" else ", through a `vmap`,"
    return Remedy(
        location=program.location(lead.op),
        title=f"`{kind}` holds the intermediates of {count:,} {items} at once ({size(held)}).",
        cause=(
            f"`{kind}` computes{through} the whole batch in one go. So this line makes "
            f"{code(repr(lead.value))}, and memory grows by {size(held / count)} with each of "
            f"the {items}.{_copying(lead)}"
        ),
        action=action,
        remarks=remarks,
        saved_bytes=footprint.shrunk(blocks, batch / count, lead.local_share * stays),
        spans=spans_of(blocks),
        related=(
            checkpoints.line_of(program, lead.op.steps[: depth + 1]),
            *(program.location(block.op) for block in blocks),
        ),
        is_last_resort=is_in_pieces(ops[0]) or any(map(_is_careful, blocks)),
        weight=_WEIGHT_OF_BATCH if is_differentiated else _WEIGHT,
    )


def _is_hidden(footprint: Footprint, caller: Step) -> bool:
    """Tell a library's own use of `vmap` from its wrapper for it, such as `eqx.filter_vmap`."""
    return not checkpoints.is_users(footprint.program, caller) and "map" not in caller.function


def _is_careful(block: Block) -> bool:
    return "map" in block.op.functions or is_checkpointed(block.op)


def _item_count(blocks: list[Block], outputs: list[Value]) -> int:
    """The jaxpr does not say how long the mapped axis is. The large arrays all have it.

    It usually comes first in the outputs, and last in those of `jacfwd`.
    """
    having, leading = Counter[int](), Counter[int]()
    for block in blocks:
        for length in set(block.value.shape) - {1}:
            having[length] += round(block.bytes)
        leading[block.value.shape[0] if block.value.shape else 1] += round(block.bytes)
    ends = Counter(x for value in outputs for x in {*value.shape[:1], *value.shape[-1:]})
    firsts = {value.shape[0] for value in outputs if value.shape}
    common = [length for length in having if having[length] >= max(having.values()) / 2]
    return max(common, key=lambda x: (ends[x], leading[x], x in firsts), default=0)


def _is_summed(value: Value, own: set[Op], count: int) -> bool:
    """Tell whether the items of an output end in one sum, as clipped gradients do."""

    def is_passed(op: Op) -> bool:
        return op not in own and len(op.results) == 1 and op.result.size == value.size

    users = [op for op, _ in flow.uses(value, is_passed) if op not in own]
    return bool(users) and all(
        op
        and op.primitive in ("reduce_sum", "dot_general")
        and (op.result.size * count <= value.size or op.result.size == count)
        for op in users
    )


def _copying(lead: Block) -> str:
    ops = [lead.op, *lead.value.users]
    if any(op.primitive.startswith(("scatter", "dynamic_update")) for op in ops):
        return " An update such as `.at[i].set` makes a copy of the whole array for each."
    return ""


def _fix(
    kind: str, name: str, count: int, batch: int, is_differentiated: bool, is_summed: bool
) -> tuple[str, str]:
    if kind in _BY_DIRECTION:
        mapped = (
            f"jax.lax.map(lambda v: {_BY_DIRECTION[kind]}, jnp.eye({count}), batch_size={batch})"
        )
        order = " That gives the transpose." if kind == "jacfwd" else ""
        return (
            f"Go over the directions in chunks: {code(mapped)}.",
            f"{order} If only its product with a vector is needed, one `jvp` or `vjp` will do.",
        )
    if is_summed:
        return (
            f"Go over chunks of {batch:,} with `jax.lax.scan`: `vmap` each chunk, and add it to a "
            "running total in the carry.",
            "`jax.lax.map(batch_size=)` would still stack all outputs. Sums round differently.",
        )
    function = f"jax.checkpoint({name})" if is_differentiated else name
    mapped = f"jax.lax.map({function}, xs, batch_size={batch})"
    why = (
        " Without the checkpoint, the gradient would keep all chunks." if is_differentiated else ""
    )
    return (
        f"In place of the `{kind}`, go over the items in chunks: {code(mapped)}.",
        f"Close over the arguments that are not mapped.{why} The results are the same.",
    )
