"""The work that a GPU kernel cannot avoid, whichever algorithm it takes and whatever its data."""

import math
from collections.abc import Iterator

from nbprof._program.costs import Cost, Costs, works_elsewhere
from nbprof._program.graph import Instruction
from nbprof._program.opcodes import CONTROL

_MATMULS = ("__cublas$gemm", "__cublas$lt$matmul", "__cudnn$fmha")
_CONVOLUTION = "__cudnn$conv"
# How much of their operands these touch depends on the data.
_INDEXED = ("gather", "ragged-dot", "scatter")


def products(costs: Costs, kernel: Instruction) -> Iterator[Cost]:
    """Yield the FLOPs of its products. Other arithmetic may run alongside, on other units."""
    for op, _, cost in costs.steps(kernel)[0] if _is_plain(kernel) else ():
        if not cost.flops > 0:
            continue
        if op.opcode == "dot" or op.target.startswith(_MATMULS):
            yield cost
        elif op.opcode == "convolution" or op.target.startswith(_CONVOLUTION):
            # Winograd's method and FFTs need far fewer products than the window has places.
            yield cost.times(1 / math.prod(axis.size for axis in op.window))


def moved_bytes(costs: Costs, kernel: Instruction) -> float:
    """Return the bytes that it is sure to read or write."""
    if not _is_plain(kernel):
        return 0
    cost, ops = costs.of_kernel(kernel), kernel.flattened()
    if kernel.opcode == "custom-call":
        is_sure = kernel.target.startswith(_MATMULS) and cost.flops > 0
        is_sure |= kernel.target.startswith(_CONVOLUTION) and not any(map(_skips, ops))
    else:
        is_sure = not any(op.opcode in _INDEXED or _skips(op) for op in ops)
    return cost.bytes if is_sure and not math.isnan(cost.bytes) else 0


def _is_plain(kernel: Instruction) -> bool:
    return kernel.opcode not in CONTROL and not works_elsewhere(kernel)


def _skips(op: Instruction) -> bool:
    """Tell whether its window passes over some of its input."""
    return any(x.stride > x.size or (x.stride > 1 and x.dilation > 1) for x in op.window)
