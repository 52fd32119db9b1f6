"""`x[index]`, `x[index] = value` and `x.item(index)`."""

import operator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import Tracer

from nbprof._errors import DTypeError, ShapeError
from nbprof.nd import _index, _regions
from nbprof.nd._array import NDArray
from nbprof.nd._checks import Shape
from nbprof.nd._index import Pattern
from nbprof.nd._kernels import deleted_error, explain, kernel
from nbprof.nd._ops import result
from nbprof.nd._regions import Region
from nbprof.nd._views import view
from nbprof.nd._window import dense_strides
from nbprof.nd._writes import assign, fitted, replaced, stored, write


def getitem(self: NDArray, index: Any) -> Any:
    items = _parse(self, index)
    if _names_an_element(index, items):
        # A copy, as NumPy's scalar is: `x[0], x[1] = x[1], x[0]` depends on that.
        return result(self._root()._gather("getitem", *_element(self, items), None), ())
    if _index.is_basic(items):
        return _slice(self, items)
    pattern, positions = _index.separate(items)
    values = [self._read(), *positions]
    try:
        return result(kernel("getitem", select, (("pattern", pattern),))(*values), (self,))
    except Exception as error:
        raise explain(error, "Indexing", values) from None


def setitem(self: NDArray, index: Any, value: Any) -> None:
    root = self._root()
    if _is_whole_mask(self, index) and np.ndim(new := stored(value, root)) == 0:
        # This needs no count of the mask, so it compiles once and never waits for the device.
        values = [stored(index, root, np.dtype(bool)), new]
        write(root, "setitem", self._region(), _masked, values, (), [index, value])
        return
    items = _parse(self, index)
    if _names_an_element(index, items):
        write(root, "setitem", _element(self, items), replaced, [stored(value, root)], (), [value])
    elif _index.is_basic(items):
        assign(_slice(self, items, keep_wrapped=True), value, "setitem")
    else:
        pattern, positions = _index.separate(items)
        values, options = [stored(value, root), *positions], (("pattern", pattern),)
        write(root, "setitem", self._region(), _scattered, values, options, [value])


def item(self: NDArray, *index: Any) -> Any:
    """Return one element as a Python number. A single index counts through the whole array."""
    root, position = self._root(), _item_position(self, index)
    data = root._data
    if isinstance(data, Tracer):
        return data.item()  # JAX says why it cannot.
    if data.is_deleted():
        raise deleted_error()
    if data.size > 1 and data.device.platform != "cpu":
        # JAX's own `item` would fetch the whole array.
        return root._gather("getitem", *_element(self, position), None).item()
    return data.item(*_in_base(self, position))


def _item_position(array: NDArray, index: tuple[Any, ...]) -> Shape:
    shape = array.shape
    if not index:
        if array.size != 1:
            raise ShapeError(f"item() needs an index, since the array has {array.size} elements.")
        return (0,) * len(shape)
    try:
        given = [operator.index(at) for at in (index[0] if type(index[0]) is tuple else index)]
    except TypeError:
        raise DTypeError(f"item takes integers, not {index!r}.") from None
    if len(given) == 1 and len(shape) != 1:
        return _unravel(_index.check_position(given[0], 0, array.size), shape, "C")
    if len(given) != len(shape):
        raise ShapeError(f"item got {len(given)} indices for {len(shape)} dimensions.")
    return tuple(map(_index.check_position, given, range(len(shape)), shape))


def _parse(array: NDArray, index: Any) -> tuple[Any, ...]:
    shape = array.shape
    if type(index) is int and len(shape) == 1:
        return (_index.check_position(index, 0, shape[0]),)
    if type(index) is tuple and len(index) == len(shape) and {int}.issuperset(map(type, index)):
        return tuple(map(_index.check_position, index, range(len(shape)), shape))
    return _index.parse(index, shape)


def _names_an_element(index: Any, items: tuple[Any, ...]) -> bool:
    return index is not ... and {int}.issuperset(map(type, items))


def _unravel(offset: int, shape: Shape, order: str) -> Shape:
    strides = dense_strides(shape, order)
    return tuple([offset // stride % size for stride, size in zip(strides, shape, strict=True)])


def _in_base(array: NDArray, position: Shape) -> Shape:
    if array._window is None:
        return position
    root = array._root()
    return _unravel(array._window.select(position).offset, root._data.shape, root._layout())


def _element(array: NDArray, position: Shape) -> tuple[Region, Shape]:
    shape = array._root()._data.shape
    box = _regions.element(len(shape))
    return box, _regions.starts_of(_in_base(array, position), box.sizes, shape)


def _slice(array: NDArray, items: tuple[Any, ...], keep_wrapped: bool = False) -> Any:
    window = array._whole_window().select(tuple([item for item in items if item is not ...]))
    return view(array, window, "getitem", keep_wrapped)


def _is_whole_mask(array: NDArray, index: Any) -> bool:
    is_array = type(index) is not int and isinstance(index, NDArray | np.ndarray | jax.Array)
    return is_array and index.dtype == bool and index.shape == array.shape


def select(array: Any, *positions: Any, pattern: Pattern) -> Any:
    return array[_index.combine(pattern, positions)]


def _masked(current: Any, mask: Any, value: Any) -> Any:
    return jnp.where(mask, jnp.astype(value, current.dtype), current)


def _scattered(current: Any, value: Any, *positions: Any, pattern: Pattern) -> Any:
    index = _index.combine(pattern, positions)
    return current.at[index].set(fitted(value, current[index].shape, current.dtype))
