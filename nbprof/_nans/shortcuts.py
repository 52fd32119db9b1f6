"""Primitives that NumPy computes exactly as XLA does, which saves a compile for each shape."""

from collections.abc import Callable
from typing import Any

import numpy as np

_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))


def _broadcast(x: Any, *, shape: Any, broadcast_dimensions: Any, **_: Any) -> Any:
    sizes = dict(zip(broadcast_dimensions, x.shape, strict=True))
    return np.broadcast_to(x.reshape([sizes.get(axis, 1) for axis in range(len(shape))]), shape)


def _reshape(x: Any, *, new_sizes: Any, dimensions: Any, **_: Any) -> Any:
    return (x if dimensions is None else x.transpose(dimensions)).reshape(new_sizes)


def _select(which: Any, *cases: Any) -> Any:
    chosen = np.array(cases[0])
    for at, case in enumerate(cases[1:], 1):
        np.copyto(chosen, case, where=which >= at)
    return chosen


def _slice(x: Any, *, start_indices: Any, limit_indices: Any, strides: Any) -> Any:
    return x[tuple(map(slice, start_indices, limit_indices, strides or [1] * x.ndim))]


_MOVES: dict[str, Callable[..., Any]] = {
    "broadcast_in_dim": _broadcast,
    "reshape": _reshape,
    "select_n": _select,
    "slice": _slice,
    "squeeze": lambda x, *, dimensions: x.squeeze(tuple(dimensions)),
    "transpose": lambda x, *, permutation: x.transpose(permutation),
}
# IEEE 754 leaves no choice about these.
_ARITHMETIC: dict[str, Any] = {
    "add": np.add,
    "add_any": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "abs": np.abs,
    "neg": np.negative,
    "sqrt": np.sqrt,
    "square": np.square,
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "gt": np.greater,
    "le": np.less_equal,
    "ge": np.greater_equal,
}


def compute(name: str, operands: list[Any], parameters: dict[str, Any]) -> Any:
    """Return the one output of a primitive, or None if it takes XLA."""
    if not all(type(data) is np.ndarray for data in operands):
        return None
    if name in _MOVES:
        return np.asarray(_MOVES[name](*operands, **parameters))
    is_plain = all(value is None for value in parameters.values())
    if name in _ARITHMETIC and is_plain and all(data.dtype in _FLOATS for data in operands):
        output = np.asarray(_ARITHMETIC[name](*operands))
        if not any(map(_has_subnormals, [*operands, output])):  # XLA takes those for 0.
            return output
    return None


def _has_subnormals(data: Any) -> bool:
    return data.dtype in _FLOATS and bool(
        ((np.abs(data) < np.finfo(data.dtype).tiny) & (data != 0)).any()
    )
