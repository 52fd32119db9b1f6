"""How much an op of a jaxpr computes, each time that it runs."""

import math
from typing import NamedTuple

from nbprof._program.jaxpr.flow import is_view
from nbprof._program.jaxpr.graph import Op

PRODUCTS = ("dot_general", "conv_general_dilated")

_FLOPS_PER_ELEMENT = 8  # A product does about this many while another op handles one element.


class ProductSizes(NamedTuple):
    """A `dot_general` as `batch` products of a `rows` × `inner` matrix with `inner` × `columns`."""

    batch: int
    rows: int
    inner: int
    columns: int

    @property
    def flops(self) -> int:
        return 2 * math.prod(self)


def product_sizes(op: Op) -> ProductSizes:
    (summed, _), (batched, _) = op.params["dimension_numbers"]
    left, right = op.operands[:2]
    batch, inner = (math.prod(left.shape[axis] for axis in axes) for axes in (batched, summed))
    shared = max(batch * inner, 1)
    return ProductSizes(batch, left.size // shared, inner, right.size // shared)


def flops(op: Op) -> float:
    """Count those of a product or a convolution. Any other op has one for each element."""
    if op.primitive == "dot_general":
        return product_sizes(op).flops
    if op.primitive == "conv_general_dilated":
        kernel, axes = op.operands[1], op.params["dimension_numbers"]
        taps = kernel.size / max(kernel.shape[axes["rhs_spec"][0]], 1)
        return float(2 * op.result.size * taps / math.prod(op.params["lhs_dilation"]))
    if op.bodies and not op.primitive.startswith(("scatter", "reduce")):
        return 0
    if op.primitive in ("gather", "slice", "dynamic_slice"):
        return op.result.size
    if op.primitive.startswith(("scatter", "dynamic_update_slice")):
        return max(value.size for value in op.operands[1:])
    return max((value.size for value in (*op.operands, *op.results)), default=0)


def effort(op: Op) -> float:
    """Return a rough weight, by which ops that a kernel cannot tell apart share its time."""
    if op.primitive in PRODUCTS:
        return flops(op) / _FLOPS_PER_ELEMENT
    return 1 if is_view(op) else max(flops(op), 1)
