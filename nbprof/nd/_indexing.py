"""`x[index]`, `x[index] = value` and `x.item(index)`."""

import functools
import operator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import Tracer

from nbprof._errors import DTypeError, ShapeError
from nbprof._record.session import running
from nbprof.nd import _index, _regions
from nbprof.nd._array import NDArray
from nbprof.nd._checks import Shape
from nbprof.nd._index import Pattern
from nbprof.nd._kernels import deleted_error, explain, kernel
from nbprof.nd._ops import result
from nbprof.nd._regions import Region
from nbprof.nd._reports import count_element
from nbprof.nd._views import view
from nbprof.nd._window import unravel
from nbprof.nd._writes import assign, fitted, replaced, stored, write, write_number

_REALS = (float, int)
_MASKS = (NDArray, np.ndarray, jax.Array)


def getitem(self: NDArray, index: Any) -> Any:
    if (offset := _offset(self, index)) is None:
        items = _index.parse(index, self.shape)
        offset = _offset(self, items)
    if offset is not None:
        # A copy, as NumPy's scalar is: `x[0], x[1] = x[1], x[0]` depends on that.
        return result(_read_element(self, offset), ())
    if _index.is_basic(items):
        return _slice(self, items)
    pattern, positions = _index.separate(items)
    values = [self._read(), *positions]
    try:
        return result(kernel("getitem", select, (("pattern", pattern),))(*values), (self,))
    except Exception as error:
        raise explain(error, "Indexing", values) from None


def setitem(self: NDArray, index: Any, value: Any) -> None:
    if (offset := _offset(self, index)) is None:
        root = self._root()
        if _is_whole_mask(self, index) and np.ndim(new := stored(value, root)) == 0:
            # This needs no count of the mask, so it compiles once and never waits for the device.
            values = [stored(index, root, np.dtype(bool)), new]
            write(self, "setitem", self._region(), _masked, values, (), [index, value])
            return
        items = _index.parse(index, self.shape)
        if (offset := _offset(self, items)) is None:
            _set_many(self, items, value)
            return
    if type(value) not in _REALS or not write_number(self, offset, value):
        values = [stored(value, self._root())]
        write(self, "setitem", _element(self, offset), replaced, values, (), [value])
    if running:
        count_element(self._root()._data)


def _set_many(array: NDArray, items: tuple[Any, ...], value: Any) -> None:
    if _index.is_basic(items):
        assign(_slice(array, items, keep_wrapped=True), value, "setitem")
    else:
        pattern, positions = _index.separate(items)
        values, options = [stored(value, array._root()), *positions], (("pattern", pattern),)
        write(array, "setitem", array._region(), _scattered, values, options, [value])


def item(self: NDArray, *index: Any) -> Any:
    """Return one element as a Python number. A single index counts through the whole array."""
    if self._order is not None and _has_only_cpus():
        try:
            return self._data.item(*index)
        except (IndexError, ValueError, TypeError, OverflowError, RuntimeError):
            pass  # What follows explains it.
    root = self._root()
    offset, data = _offset(self, _item_position(self, index)), root._data
    assert offset is not None
    if isinstance(data, Tracer):
        return data.item()  # JAX says why it cannot.
    if data.is_deleted():
        raise deleted_error()
    if data.size > 1 and data.device.platform != "cpu":
        return _read_element(self, offset).item()  # JAX's own `item` would fetch the whole array.
    return data.item(*unravel(offset, data.shape, root._layout()))


@functools.cache
def _has_only_cpus() -> bool:
    return bool(jax.devices()[0].platform == "cpu")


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
        return unravel(_index.check_position(given[0], 0, array.size), shape, "C")
    if len(given) != len(shape):
        raise ShapeError(f"item got {len(given)} indices for {len(shape)} dimensions.")
    return tuple(map(_index.check_position, given, range(len(shape)), shape))


def _offset(array: NDArray, index: Any) -> int | None:
    """Return where an element lies in its base's memory, if `index` is a valid int per axis."""
    offset, shape, strides = array._whole or array._whole_window()
    position = index if type(index) is tuple else (index,)
    if len(position) != len(shape):
        return None
    axis = 0
    for at in position:
        size = shape[axis]
        if type(at) is not int or not -size <= at < size:
            return None  # Parsing the whole index says what is wrong with it, if anything.
        offset += at % size * strides[axis]
        axis += 1  # noqa: SIM113
    return offset


def _element(array: NDArray, offset: int) -> tuple[Region, Shape]:
    root = array._root()
    return _regions.element(offset, root._data.shape, root._order or root._layout())


def _read_element(array: NDArray, offset: int) -> Any:
    data = array._root()._gather("getitem", *_element(array, offset), None)
    count_element(data)
    return data


def _slice(array: NDArray, items: tuple[Any, ...], keep_wrapped: bool = False) -> Any:
    window = array._whole_window().select(tuple([item for item in items if item is not ...]))
    return view(array, window, "getitem", keep_wrapped)


def _is_whole_mask(array: NDArray, index: Any) -> bool:
    return isinstance(index, _MASKS) and index.dtype == bool and index.shape == array.shape


def select(array: Any, *positions: Any, pattern: Pattern) -> Any:
    return array[_index.combine(pattern, positions)]


def _masked(current: Any, mask: Any, value: Any) -> Any:
    return jnp.where(mask, jnp.astype(value, current.dtype), current)


def _scattered(current: Any, value: Any, *positions: Any, pattern: Pattern) -> Any:
    index = _index.combine(pattern, positions)
    return current.at[index].set(fitted(value, current[index].shape, current.dtype))
