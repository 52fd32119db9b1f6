"""The textbook FLOP counts of products, convolutions and library calls. Unknown is NaN."""

import json
import math
import re
from typing import Any

from nbprof._program.graph import Instruction, WindowAxis
from nbprof._program.shapes import Shape

_DECLARED = re.compile(rb'nbprof_flops = "(\d+)"')
_FACTORISATION = re.compile(r"(?:lapack_[sdcz]|(?:cu|hip)solver_)(potrf|getrf|geqrf|trsm)(?:_ffi)?")
_MOSAIC_ESTIMATE = re.compile(rb'cost_estimate_json = "{[^}]*?flops\\22: (\d+)')
_REAL_FFTS = (2, 3)
# The ranks of a grouped product's operands and result, if its columns are a single axis.
_GROUPED_RANKS = ((2, 3, 2), (2, 2, 3), (3, 3, 3), (3, 4, 3), (3, 3, 4))


def is_complex(shape: Shape) -> bool:
    return shape.dtype.startswith("c")


def _per_term(shape: Shape) -> int:
    """Return the FLOPs of one multiply and add."""
    return 8 if is_complex(shape) else 2


def dot(op: Instruction, left: Shape) -> float:
    terms = math.prod(left.dimensions[axis] for axis in op.contracting)
    return float(_per_term(op.shape) * op.shape.elements * terms)


def grouped_dot(result: Shape, left: Shape, right: Shape) -> float:
    """However the groups divide them, each element on the left meets one row on the right."""
    if tuple(len(one.dimensions) for one in (left, right, result)) not in _GROUPED_RANKS:
        return math.nan
    return float(_per_term(result) * left.elements * result.dimensions[-1])


def _attention(op: Instruction, query: Shape, value: Shape) -> float:
    """Count the products of cuDNN's fused attention, which skips the pairs that are masked."""
    scores = setting(op, "intermediate_tensor_shape", "dimensions")
    mask = setting(op, "mask_type") or ""
    is_packed = int(setting(op, "max_seg_per_batch") or 1) > 1
    if scores is None or "PADDING" in mask or is_packed or setting(op, "is_paged_attention"):
        return math.nan  # The lengths are in the data.
    batch, heads, queries, keys = map(int, scores)
    pairs, window = queries * keys, int(setting(op, "sliding_window_length") or 0)
    if window or mask == "CAUSAL":
        # A query sees the keys up to its own place, and none before its window.
        pairs = _causal_pairs(queries, keys) - _causal_pairs(queries - (window or queries), keys)
    # The backward pass computes the scores again, and then two gradients of each product.
    on_keys, on_values = (3, 2) if "Backward" in op.target else (1, 1)
    width = on_keys * query.dimensions[-1] + on_values * value.dimensions[-1]
    return float(2 * batch * heads * pairs * width)


def _causal_pairs(queries: int, keys: int) -> int:
    square = max(min(queries, keys), 0)
    return square * (square + 1) // 2 + max(queries - keys, 0) * keys


def convolution(
    op: Instruction, operands: list[Shape], flipped: list[bool], *, is_eager: bool
) -> float:
    """Count the taps on padding, as textbooks do, but not those between dilated inputs.

    `flipped` says which of the two were reversed, as the kernel is for the gradient of an input.
    """
    (image, kernel), axes, result = operands, op.convolution, op.shape.dimensions
    terms = result[axes.output_batch] * result[axes.output_feature]
    terms *= kernel.dimensions[axes.kernel_input]
    spatial = zip(op.window, axes.input_spatial, axes.output_spatial, strict=True)
    for window, source, target in spatial:
        inputs, outputs = image.dimensions[source], result[target]
        # Outside jit the kernel was reversed by another program, and only the padding tells.
        is_full = window.low == window.high == (window.size - 1) * window.dilation
        if is_full and window.stride == window.base_dilation == 1 and (is_eager or inputs == 1):
            terms *= inputs * window.size
        else:
            terms *= _taps(op, window, inputs, outputs, flipped)
    return float(_per_term(op.shape) * terms)


def _taps(
    op: Instruction, window: WindowAxis, inputs: int, outputs: int, flipped: list[bool]
) -> int:
    """Return the products along one axis. A gradient has as many as its forward pass."""
    size = window.size
    if window.reversed and flipped[0]:  # XLA swaps a kernel with an image that is smaller.
        return size * min(inputs, outputs) if window.dilation > 1 else outputs * inputs
    if window.base_dilation > 1:
        # XLA writes a loop over groups as an axis on which one tap of each window hits.
        over_groups = inputs == outputs == size == window.base_dilation == window.stride + 1
        return inputs if over_groups and not window.low else inputs * min(size, outputs)
    is_flipped = window.stride == 1 and (flipped[1] or window.reversed)
    if is_flipped and (outputs > inputs or "transpose(" in op.full_op_name):
        return inputs * size
    return outputs * size


def fft(op: Instruction, source: Shape) -> float:
    """By convention 5 N log2 N, and half of that for real data."""
    points = max(source.elements, op.shape.elements)
    kind, lengths = op.fft
    rate = 2.5 if kind in _REAL_FFTS else 5
    return rate * points * math.log2(max(math.prod(lengths), 1))


def factorisation(routine: str, operands: list[Shape]) -> float:
    """Return the leading term for one of LAPACK's direct methods."""
    *batch, rows, columns = operands[0].dimensions
    long, short = max(rows, columns), min(rows, columns)
    if routine == "trsm":
        real: float = operands[1].elements * rows
    else:
        lu = long * short**2 - short**3 / 3
        real = math.prod(batch) * lu * {"potrf": 0.5, "getrf": 1, "geqrf": 2}[routine]
    return float(round(real * _per_term(operands[0]) / 2))


def custom_call(op: Instruction, operands: list[Shape]) -> float:
    target, result = op.target, op.shape.first_array
    if target.startswith("nbprof_"):
        return float(declared[1]) if (declared := _DECLARED.search(op.config)) else math.nan
    if routine := _FACTORISATION.fullmatch(target):
        return factorisation(routine[1], operands)
    if target == "__cublas$triangularSolve":
        return factorisation("trsm", operands)
    if target.startswith(("__cublas$gemm", "__cublas$lt$matmul")):
        axes = setting(op, "dot_dimension_numbers", "lhs_contracting_dimensions")
        if axes is None:
            return math.nan
        terms = math.prod(operands[0].dimensions[int(axis)] for axis in axes)
        return float(_per_term(result) * result.elements * terms)
    if target == "__cublas$lt$groupedMatmul":
        return grouped_dot(result, *operands[:2])
    if target == "__cudnn$blockScaledDot":
        return float(2 * result.elements * operands[0].dimensions[-1])
    if target.startswith("__cudnn$fmha"):
        return _attention(op, operands[0], operands[2])
    if target == "__onednn$matmul":
        terms = operands[0].dimensions[-2 if setting(op, "transpose_a") else -1]
        return float(2 * result.elements * terms)
    if target == "__onednn$convolution":
        layout = setting(op, "kernel", "filter")  # The operand itself may have been packed.
        sizes = [int(size) for size in layout["shape"]]
        features = sizes[int(layout.get("output_feature_dim", 0))]
        return 2 * result.elements * math.prod(sizes) / features
    if target.startswith("__cudnn$conv") and "Reorder" not in target:
        # All three passes are described by the forward one.
        output, kernel = {
            "__cudnn$convBackwardInput": (operands[0], operands[1]),
            "__cudnn$convBackwardFilter": (operands[1], result),
        }.get(target, (result, operands[1]))
        features = output.dimensions[op.convolution.output_feature]
        return float(2 * output.elements * kernel.elements / features)
    # A Pallas kernel, whose author may have declared its cost.
    if target == "tpu_custom_call":
        return float(setting(op, "cost_estimate", "flops") or math.nan)
    if target.startswith("mosaic_gpu") and (declared := _MOSAIC_ESTIMATE.search(op.config)):
        return float(declared[1])
    return math.nan


def has_workspace(op: Instruction) -> bool:
    """Tell whether the last result of a library call is scratch memory, which may go unused."""
    libraries = ("nbprof_", "__cublas$", "__cudnn$", "__onednn$")
    parts = op.shape.parts
    return op.target.startswith(libraries) and len(parts) > 1 and parts[-1].dtype[1:] == "8"


def setting(op: Instruction, first: str, *inner: str) -> Any:
    """Return a value of an op's backend config, or None. `first` may lie in a wrapper."""
    try:
        config = json.loads(op.config)
    except ValueError:
        return None
    holders = [config, *config.values()] if isinstance(config, dict) else []
    value = next((h[first] for h in holders if isinstance(h, dict) and first in h), None)
    for key in inner:
        value = value.get(key) if isinstance(value, dict) else None
    return value
