"""Independent items that are worked through one at a time."""

import math
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._program.jaxpr.writes import is_write
from nbprof._units import size

_MIN_ITEMS = 32
_MAX_ITEM_BYTES = 32_768  # A larger item keeps a processor busy on its own.
_MAX_BATCH_BYTES = 64e6  # Beyond this, the loop may be there to save memory.
# A matrix this large is read from a slow cache for each vector. One product for all of them was
# measured to be at least two and a half times as fast.
_MIN_MATRIX_BYTES, _SAVING_OF_ONE_PRODUCT = 500_000, 0.7
_BAD_UNDER_VMAP = ("while", "cond", "callback", "debug_print", "ffi_call")


def diagnose(program: Program) -> Iterator[Diagnosis]:
    for scan in program.ops("scan"):
        if scan.params["length"] >= _MIN_ITEMS and scan.phase == "forward":
            yield from _mapped(program, scan)


def _mapped(program: Program, scan: Op) -> Iterator[Diagnosis]:
    parts, count = flow.parts_of(scan), scan.params["length"]
    if not all(map(_is_independent, parts.carries)) or program.library(scan):
        return
    ops = list(scan.inside())
    depth = scan.transformations.count("vmap")
    if any(op.primitive.endswith(_BAD_UNDER_VMAP) or op.name.count("vmap(") > depth for op in ops):
        return
    # The loops of JAX's own functions have all their ops on the caller's line.
    if all(op.stack == scan.stack for op in ops) and "map" not in scan.functions:
        return
    made = [value for op in ops if not is_write(op) for value in op.results]
    largest = max((value.bytes for value in made if not _is_shared(value, scan)), default=0)
    if not 0 < largest <= _MAX_ITEM_BYTES:
        return
    products = [op for op in ops if op.body is parts.body and _rereads_matrix(op, scan)]
    is_sure = bool(products) and largest * count <= _MAX_BATCH_BYTES
    name = next((name for name in ("fori_loop", "map") if name in scan.functions), "scan")
    cause = f"No pass needs the result of another, and its largest array has only {size(largest)}."
    if products:
        matrix = max(products[0].operands, key=lambda value: value.size)
        cause += f" Each reads all of the same {matrix} for one matrix-vector product."
    yield Diagnosis(
        kind="batching",
        location=program.location(scan),
        time=program.time(products if is_sure else [scan]),
        title=f"A `lax.{name}` works through {count:,} small independent items one at a time",
        cause=f"{cause} A sequential loop cannot vectorise across items.",
        fix="Batch them with `jax.vmap(f)(xs)`, whose largest array has "
        f"{size(largest * count)}. If that is too much, use `jax.lax.map(f, xs, batch_size=256)`.",
        saving=_SAVING_OF_ONE_PRODUCT if is_sure else math.nan,
        related=tuple(map(program.location, products or ops[-1:])),
        is_general=not products,
    )


def _is_independent(carry: flow.Carry) -> bool:
    """Tell a counter, and a total or a table of results that no pass reads."""
    op = flow.source(carry.new).maker
    if op is None or all(flow.source(value) is not carry.old for value in op.operands):
        return carry.new is carry.old
    if op.primitive == "add" and "int" in carry.old.dtype and carry.old.shape == ():
        return any(value.literal is not None for value in op.operands)
    is_unread = [user for user, _ in flow.uses(carry.old)] == [op] and not carry.new.users
    is_only_carried = op.body.results.count(carry.new) == 1
    return is_unread and is_only_carried and (op.primitive == "add" or is_write(op))


def _is_shared(value: Value, scan: Op) -> bool:
    origin = flow.source(value)
    body = origin.maker.body if origin.maker else origin.body
    return body is None or (body.owner is not scan and body.owner in (None, *scan.enclosing))


def _rereads_matrix(op: Op, scan: Op) -> bool:
    if op.primitive != "dot_general":
        return False
    sizes, matrix = work.product_sizes(op), max(op.operands, key=lambda value: value.size)
    is_by_vector = sizes.batch == min(sizes.rows, sizes.columns) == 1
    return is_by_vector and matrix.bytes >= _MIN_MATRIX_BYTES and _is_shared(matrix, scan)
