"""An intermediate that is far larger than what it is made from, such as attention's scores."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from nbprof._analysis.findings.compiled import source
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
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op
from nbprof._units import size

_MAX_SIZES = 4
_GROWTH = 4  # Times the size of its operands, and of what is made of it.
_UNKNOWN_GROWTH = 16  # The same, for a computation that is not recognised. A wide layer has 4.
_UNKNOWN_WEIGHT = 0.4
_MIN_CLASSES = 1000
_MAX_OPS = 400
_DISTANCES = "Squared distances are also `|a|² + |b|² - 2 * a @ b.T`, a matmul that rounds worse."
# These need all rows of a matrix at once.
_OF_WHOLE_MATRICES = (
    *("cholesky", "custom_linear_solve", "eig", "fft", "geqrf", "lu", "qr", "scan", "schur"),
    *("svd", "triangular_solve", "while"),
)


class _Swelling(NamedTuple):
    """The connected ops whose results have one size, with those that make and end them."""

    origin: Op
    ops: list[Op]
    ends: list[Op]
    size: int


class _Advice(NamedTuple):
    title: str  # Its size follows.
    cause: str
    action: str
    remarks: str
    left: float  # Of the bytes.
    is_in_pieces: bool
    weight: float = 1


def remedies(footprint: Footprint) -> Iterator[Remedy]:
    program, by_size = footprint.program, defaultdict[int, list[Block]](list)
    for block in footprint.blocks:
        if not block.op.bodies:
            by_size[block.value.size].append(block)
    for blocks in sorted(by_size.values(), key=lambda own: -most_at_once(own))[:_MAX_SIZES]:
        lead = footprint.heaviest(blocks)
        if (swelling := _swelling(footprint, lead)) is None:
            continue
        held, is_kept = (
            most_at_once(blocks),
            any(x.op.phase != "forward" or x.is_kept for x in blocks),
        )
        found = (rule(footprint, swelling, held, is_kept) for rule in _RULES)
        if advice := next(filter(None, found), None):
            others = [lead.op, *swelling.ends, *(block.op for block in blocks)]
            yield Remedy(
                location=program.location(swelling.origin),
                title=f"{advice.title} {size(held)}.",
                cause=advice.cause,
                action=advice.action,
                remarks=advice.remarks,
                saved_bytes=footprint.shrunk(blocks, advice.left),
                spans=spans_of(blocks),
                related=tuple(map(program.location, others)),
                is_last_resort=advice.is_in_pieces or any(is_checkpointed(x.op) for x in blocks),
                weight=advice.weight,
            )


def _swelling(footprint: Footprint, lead: Block) -> _Swelling | None:
    count, ops = lead.value.size, footprint.program.jaxpr.ops

    def is_large(op: Op) -> bool:
        return not op.bodies or op.primitive.startswith(("scatter", "sort"))

    # A backward op has the stack of its forward op, which shows better what is computed.
    alike = (x for x in ops if x.stack == lead.op.stack and any(v.size == count for v in x.results))
    start = next(alike, lead.op)
    found, todo, ends = {start}, [start], set[Op]()
    while todo and len(found) < _MAX_OPS:
        op = todo.pop()
        near = [value.maker for value in op.operands if value.size == count]
        for value in op.results:
            if value.size == count and value.returned_by and not value.returned_by.owner:
                return None  # A result needs its room anyway.
            near += value.users if value.size == count else ()
        for one in near:
            if one and one not in found and one.phase == start.phase:
                if is_large(one) and any(value.size == count for value in one.results):
                    found.add(one)
                    todo.append(one)
                else:
                    ends.add(one)
    ordered = [op for op in start.body.ops if op in found]
    first = [
        op for op in ordered if all(flow.source(x, _is_spread).size < count for x in op.operands)
    ]
    # A constant or a mask that is spread out says less than a product does.
    origin = max(first, key=_rank, default=None)
    ending = [op for op in start.body.ops if op in ends]
    return _Swelling(origin, ordered, ending, count) if origin else None


def _rank(op: Op) -> tuple[bool, bool]:
    return op.primitive in work.PRODUCTS, not (_is_spread(op) or op.primitive == "iota")


def _again(is_kept: bool) -> str:
    return "jax.checkpoint(f)" if is_kept else "f"


def _attention(_: Footprint, found: _Swelling, held: float, is_kept: bool) -> _Advice | None:
    origin, steps = found.origin, {op.primitive for op in found.ops}
    if origin.primitive != "dot_general" or "exp" not in steps:
        return None
    sizes = work.product_sizes(origin)
    weighted = [op for op in found.ends if op.primitive == "dot_general"]
    is_softmax = any(op.primitive == "reduce_sum" for op in found.ends)
    if not (weighted and is_softmax) or max(sizes.rows, sizes.columns) < sizes.inner:
        return None
    weights = next(op.result for op in found.ops if op.primitive == "exp")
    queries, keys = [1, 1, *(length for length in weights.shape if length > 1)][-2:]
    chunk = piece_size(queries, held)
    return _Advice(
        "Attention's scores take",
        f"Each query is scored against every key, so the scores and their softmax are "
        f"{code(repr(weights))}, and grow quadratically with the sequence length, {keys:,}."
        + (" The gradient keeps them for the backward pass." if is_kept else ""),
        "Attend to one chunk of the queries at a time: "
        f"`jax.lax.map({_again(is_kept)}, queries, batch_size={chunk})`, with their axis first.",
        "The results are the same. On an NVIDIA GPU, `jax.nn.dot_product_attention` with "
        '`implementation="cudnn"` is flash attention; its default makes the same scores.',
        chunk / queries,
        is_in_pieces=origin.loop is not None and (queries < keys or "map" in origin.functions),
    )


def _logits(_: Footprint, found: _Swelling, held: float, is_kept: bool) -> _Advice | None:
    origin, steps = found.origin, {op.primitive for op in found.ops}
    if origin.primitive != "dot_general" or "exp" not in steps or not origin.result.shape:
        return None
    sizes, classes = work.product_sizes(origin), origin.result.shape[-1]
    ends = {op.primitive for op in found.ends}
    if classes < max(_MIN_CLASSES, _GROWTH * sizes.inner) or "reduce_max" not in ends:
        return None
    rows = found.size // classes
    chunk = piece_size(rows, held)
    labels = " Take the labels' logits by index, not by a one-hot product." if "eq" in steps else ""
    return _Advice(
        "Logits and their softmax take",
        f"Each of {rows:,} rows gets a logit for the whole vocabulary of {classes:,} classes, "
        f"{code(repr(origin.result))}, though only a few numbers for each row are needed.",
        "Compute the logits and the loss for one chunk of rows at a time: "
        f"`jax.lax.map({_again(is_kept)}, (hidden, labels), batch_size={chunk})`.",
        f"Sums round differently.{labels}",
        chunk / rows,
        is_in_pieces(origin),
    )


def _one_hot(_: Footprint, found: _Swelling, held: float, is_kept: bool) -> _Advice | None:
    origin = found.origin
    sides = (flow.source(x, lambda op: op.primitive == "broadcast_in_dim") for x in origin.operands)
    makers = (flow.source(side).maker for side in sides)
    if origin.primitive != "eq" or not any(op and op.primitive == "iota" for op in makers):
        return None
    return _Advice(
        "A one-hot matrix takes",
        f"It is built as a dense {code(repr(origin.result))} array, nearly all zeros, only to pick "
        "rows or to add them up.",
        "Index instead: `table[ids]` or `jnp.take_along_axis` picks rows, and "
        "`jax.ops.segment_sum(values, ids, n)` or `jnp.bincount` adds them up.",
        "An id that is out of range then no longer picks zeros.",
        0,
        is_in_pieces(origin),
    )


def _any(footprint: Footprint, found: _Swelling, held: float, is_kept: bool) -> _Advice | None:
    origin, program = found.origin, footprint.program
    value = next(value for value in origin.results if value.size == found.size)
    given = [flow.source(one, _is_spread) for one in origin.operands]
    if any(one.size * _UNKNOWN_GROWTH > found.size for one in given) or not value.shape:
        return None
    if not all(_can_go_by_rows(op, found.size) for op in (*found.ops, *found.ends)):
        return None
    # Several layers of this size are a network's activations, for which there are checkpoints.
    if is_kept and any(op.primitive in work.PRODUCTS for op in found.ops if op is not origin):
        return None
    rows = next(length for length in value.shape if length > 1)
    chunk, expression = piece_size(rows, held), source.expression(program, origin)
    how = {"dot_general": "multiplies", "gather": "gathers from"}.get(
        origin.primitive, "broadcasts"
    )
    inputs = " and ".join(code(repr(one)) for one in given if one.size > 1)
    made = f"{how} {inputs} into" if inputs else "makes"
    written = source.text(expression, "")
    is_squared = any(op.primitive in ("square", "integer_pow", "mul") for op in found.ops)
    is_distance = origin.primitive == "sub" and is_squared and len(value.shape) > 2
    return _Advice(
        f"An intermediate of {code(repr(value))} takes",
        f"{code(written) if written else 'This line'} {made} {code(repr(value))}, and XLA "
        f"materialises that in full rather than fusing it away.",
        "Compute it and reduce it for one chunk of rows at a time: "
        f"`jax.lax.map({_again(is_kept)}, rows, batch_size={chunk})`.",
        _DISTANCES if is_distance else "",
        chunk / rows,
        is_in_pieces(origin),
        weight=_UNKNOWN_WEIGHT,
    )


def _can_go_by_rows(op: Op, count: int) -> bool:
    if op.primitive in work.PRODUCTS:
        return any(value.size < count for value in op.operands) or op.result.size < count
    is_larger = any(value.size > count for value in op.results)
    return not (is_larger or op.primitive.startswith(_OF_WHOLE_MATRICES))


def _is_spread(op: Op) -> bool:
    return flow.is_view(op) or op.primitive == "broadcast_in_dim"


_RULES: list[Callable[[Footprint, _Swelling, float, bool], _Advice | None]] = [
    _attention,
    _logits,
    _one_hot,
    _any,
]
