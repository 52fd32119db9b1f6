"""Checks an index as NumPy does. JAX would clamp a read and drop a write."""

import operator
from typing import Any

import jax
import numpy as np
from jax.core import Tracer

from nbprof._errors import DTypeError, IndexingError, OptionError
from nbprof.nd._checks import Shape, device_dtype, is_integer
from nbprof.nd._state import ArrayState

_ALL = slice(None)
_OPERAND = "operand"

Pattern = tuple[Any, ...]
"""An index without its arrays and integers, in a form that can be hashed."""


def parse(index: Any, shape: Shape) -> tuple[Any, ...]:
    """Return the items of `index`, checked, with its integers counted from 0.

    They name every axis, by an ellipsis if need be. A mask becomes arrays of positions.
    """
    items = [_item(item) for item in (index if isinstance(index, tuple) else (index,))]
    ellipses = sum(item is ... for item in items)
    if ellipses > 1:
        raise IndexingError("An index can hold only one ellipsis (...). Use : for the others.")
    spare = len(shape) - sum(map(_axes_taken, items))
    if spare < 0:
        raise IndexingError(
            f"Too many indices: the array has {len(shape)} dimensions, "
            f"but {len(shape) - spare} were indexed."
        )
    if spare and not ellipses:
        items.append(...)
    parsed: list[Any] = []
    axis = 0
    for item in items:
        taken = spare if item is ... else _axes_taken(item)
        if item is ...:
            # Even where it stands for no axis, it parts the index arrays on its two sides.
            parsed += [_ALL] * spare or [...]
        elif item is None or isinstance(item, slice | bool):
            parsed.append(item)
        elif isinstance(item, int):
            parsed.append(check_position(item, axis, shape[axis]))
        elif item.dtype == bool:
            parsed += _positions(item, shape[axis : axis + taken], axis)
        else:
            parsed.append(check_positions(item, axis, shape[axis]))
        axis += taken
    _check_together([item for item in parsed if hasattr(item, "shape")])
    return tuple(parsed)


def is_basic(items: tuple[Any, ...]) -> bool:
    return all(item is None or item is ... or type(item) in (int, slice) for item in items)


def check_position(at: int, axis: int, size: int) -> int:
    if not -size <= at < size:
        raise IndexingError(f"index {at} is out of bounds for axis {axis} with size {size}.")
    return at % size


def check_positions(positions: Any, axis: int, size: int) -> Any:
    """Check an array of positions, which reads it. Traced ones cannot be checked."""
    if isinstance(positions, Tracer):
        return positions
    host = np.asarray(positions)
    if host.size and not is_integer(host.dtype):
        raise IndexingError(f"An index array holds integers or booleans, not {host.dtype}.")
    for extreme in (host.min(), host.max()) if host.size else ():
        check_position(int(extreme), axis, size)
    return host.astype(device_dtype(np.dtype(int)))


def separate(items: tuple[Any, ...]) -> tuple[Pattern, list[Any]]:
    """Part a parsed index into what a program is compiled for, and its operands."""
    pattern: list[Any] = []
    operands = []
    for item in items:
        if isinstance(item, slice):
            pattern.append((item.start, item.stop, item.step))
        elif item is None or item is ... or isinstance(item, bool):
            pattern.append(item)
        else:
            pattern.append(_OPERAND)
            operands.append(item)
    return tuple(pattern), operands


def combine(pattern: Pattern, operands: Any) -> tuple[Any, ...]:
    """Undo `separate`."""
    given = iter(operands)
    return tuple(
        slice(*item) if isinstance(item, tuple) else next(given) if item == _OPERAND else item
        for item in pattern
    )


def _item(item: Any) -> Any:
    if item is None or item is ... or type(item) in (int, bool):
        return item
    if isinstance(item, slice):
        return _slice(item)
    if isinstance(item, ArrayState):
        item = item._read()
    if isinstance(item, Tracer):
        return item
    if not isinstance(item, jax.Array | np.ndarray | np.generic) and hasattr(item, "__index__"):
        return operator.index(item)
    try:
        array = np.asarray(item)
    except ValueError:
        array = np.array(None)
    if array.dtype == bool or is_integer(array.dtype):
        return array if array.ndim else array.item()
    if not array.size and isinstance(item, list | tuple | range):
        return array.astype(int)
    what = f"an array of {array.dtype}" if array.ndim else repr(item)
    raise IndexingError(
        f"Cannot index with {what}. Use integers, slices, ..., None, "
        "or arrays of integers or booleans."
    )


def _slice(item: slice) -> slice:
    try:
        parts = [
            None if p is None else operator.index(p) for p in (item.start, item.stop, item.step)
        ]
    except TypeError:
        raise DTypeError(f"The parts of a slice are integers or None, unlike {item}.") from None
    if parts[2] == 0:
        raise OptionError("A slice's step cannot be zero.")
    return slice(*parts)


def _axes_taken(item: Any) -> int:
    if item is None or item is ... or isinstance(item, bool):
        return 0
    return 1 if isinstance(item, int | slice) or item.dtype != bool else int(item.ndim)


def _positions(mask: Any, sizes: Shape, axis: int) -> list[Any]:
    if mask.shape != sizes:
        raise IndexingError(
            f"A boolean index of shape {mask.shape} does not match the sizes {sizes} "
            f"that the array has from axis {axis} on."
        )
    if isinstance(mask, Tracer):
        raise IndexingError(
            "A traced boolean index would select an unknown number of elements. Use where."
        )
    return [at.astype(device_dtype(at.dtype)) for at in np.nonzero(mask)]


def _check_together(arrays: list[Any]) -> None:
    shapes = [array.shape for array in arrays]
    try:
        np.broadcast_shapes(*shapes)
    except ValueError:
        raise IndexingError(f"Index arrays of shapes {shapes} do not broadcast together.") from None
