"""How long each op of a kernel takes, compared with the others in it.

The unit is about a nanosecond of a CPU, but only ratios are used: they share out a time that was
measured. `benchmarks/fusion_shares.py` compares the result with ablation.
"""

import math
from functools import lru_cache

from nbprof._program.costs import Cost, Step

_ARITHMETIC = 0.07  # For each element, in vector instructions.
_BY_OPCODE = {
    **dict.fromkeys(("broadcast", "dynamic-slice", "iota", "reshape", "slice"), 0.02),
    **dict.fromkeys(("divide", "rsqrt", "sqrt"), 0.2),
    # Polynomials, which vectorise.
    **dict.fromkeys(("erf", "exp2", "exponential", "log", "log2", "logistic", "tanh"), 0.55),
    **dict.fromkeys(("exponential-minus-one", "log-plus-one"), 1.0),
    **dict.fromkeys(("cosine", "sine"), 1.6),
    # One element at a time.
    **dict.fromkeys(("gather", "transpose"), 1.0),
    **dict.fromkeys(("power", "remainder"), 6.0),
    **dict.fromkeys(("acos", "acosh", "asin", "asinh", "atan2", "atanh"), 13.0),
    **dict.fromkeys(("cbrt", "cosh", "sinh", "tan"), 13.0),
}
# These are counted by their FLOPs.
_BY_FLOP = {
    **dict.fromkeys(("convolution", "custom-call", "dot"), 0.012),
    **dict.fromkeys(("reduce", "reduce-window"), 0.15),
    **dict.fromkeys(("cholesky", "fft", "map", "triangular-solve"), 0.15),
    **dict.fromkeys(("scatter", "select-and-scatter"), 1.0),
}
_COMPARISON = 5.0  # In a sort.
_BYTE, _CACHED_BYTE, _CACHE_BYTES = 0.04, 0.01, 32_768  # A small array stays in the first cache.
# An op on a few floats waits for the one before it, for as long as it would take on this many.
_LATENCY_ELEMENTS, _LONGEST_LATENCY = 25, 25.0


def of_step(step: Step) -> float:
    op, elements, cost = step
    return _of_op(op.opcode, elements, cost) if elements else of_bytes(cost.bytes)


@lru_cache(maxsize=4096)
def _of_op(opcode: str, elements: float, cost: Cost) -> float:
    flops, _, precision = cost
    if opcode == "sort":
        return _COMPARISON * elements * math.log2(elements + 1)
    if opcode in _BY_FLOP and math.isfinite(flops):
        return max(_BY_FLOP[opcode] * flops, _ARITHMETIC * elements)
    each = _BY_OPCODE.get(opcode, _ARITHMETIC)
    is_float = precision.startswith(("f", "bf", "c"))
    latency = min(each * _LATENCY_ELEMENTS, _LONGEST_LATENCY) if is_float else 0
    return max(each * elements, latency)


def of_bytes(size: float) -> float:
    each = _CACHED_BYTE if size <= _CACHE_BYTES else _BYTE
    return each * size if math.isfinite(size) else 0
