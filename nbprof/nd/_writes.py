"""Writes in place. Each is one program, which takes the array's buffer by donation."""

import functools
import threading
from collections.abc import Callable, Sequence
from itertools import starmap
from typing import Any

import jax.numpy as jnp
from jax.core import Tracer

from nbprof._errors import ShapeError, StateError
from nbprof.nd._array import NDArray, require_array
from nbprof.nd._catalog import Function, Options
from nbprof.nd._checks import DType, Shape, check_cast, is_inexact
from nbprof.nd._kernels import MAX_KERNELS, Placement, explain, jitted, moved
from nbprof.nd._operands import (
    ARRAY_LIKE,
    NUMBERS,
    exact_integers,
    leave_with_trace,
    operand,
    settle_integers,
    storable,
)
from nbprof.nd._regions import Region, element
from nbprof.nd._reports import call_on
from nbprof.nd._state import ArrayState, get_opaque_trace_state, placed_like

# Threads that write to different parts of one array take turns with its buffer.
_lock = threading.RLock()


def write(
    target: ArrayState,
    name: str,
    place: tuple[Region, Shape],
    change: Callable[..., Any],
    values: Sequence[Any],
    options: Options = (),
    arguments: Sequence[Any] = (),
) -> None:
    """Replace a region of the base of `target` with `change(region, *values, **options)`.

    `arguments` are the arrays that `values` were read from.
    """
    region, starts = place
    with _lock:
        root = target._root()
        data, order = root._data, root._order or root._layout()
        donates, traced = root._owned, isinstance(data, Tracer)
        for value in values:
            traced = traced or isinstance(value, Tracer)
            donates = donates and value is not data
        placement = None if traced or order == "C" else placed_like(data, order, data.ndim)
        run = _writer(name, region, change, len(starts), options, placement, donates and not traced)
        new = call_on((target, *arguments), _replace, root, name, run, (data, *starts, *values))
        if root._data is not new and leave_with_trace(new, [root, *arguments]):
            _keep_traced(root, new)


def write_number(array: ArrayState, offset: int, number: float) -> bool:
    """Write one element of an array that owns its buffer, quickly. Return whether that was done."""
    with _lock:
        if not array._owned or array._order is None:
            return False
        if array._number_writer is None:
            array._number_writer = _number_writer(array._data, array._order)
        run, takes_floats, integers = array._number_writer
        if not (takes_floats if type(number) is float else number in integers):
            return False
        return _replace(array, "setitem", run, (array._data, offset, number)) is array._data


def _number_writer(data: Any, order: str) -> tuple[Any, bool, range]:
    """Return the program, whether it takes Python's floats, and which of its integers."""
    region, starts = element(0, data.shape, order)
    if len(starts) != 1:
        return None, False, range(0)
    run = _writer("setitem", region, replaced, 1, (), placed_like(data, order, data.ndim), True)
    return run, is_inexact(data.dtype), exact_integers(data.dtype)


def _replace(root: ArrayState, name: str, run: Any, operands: tuple[Any, ...]) -> Any:
    """Call `run`, and make its result the data of `root` unless it is traced."""
    done: list[Any] = []
    try:
        # An interrupt between the call and an assignment would lose the only copy of the
        # data. Python cannot stop between these two, which are both made from C.
        done.extend(starmap(run, (operands,)))
    except Exception as error:
        raise explain(error, name, operands) from None
    finally:
        if done and not isinstance(done[0], Tracer):
            root._data, root._owned = done[0], True
    return done[0]


@functools.lru_cache(maxsize=MAX_KERNELS)
def _writer(
    name: str,
    region: Region,
    change: Callable[..., Any],
    count: int,
    options: Options,
    placement: Placement | None,
    donates: bool,
) -> Any:
    def changed(base: Any, *operands: Any) -> Any:
        starts, values = operands[:count], operands[count:]
        new = change(region.read(base, starts), *values, **dict(options))
        return region.write(base, starts, new)

    return jitted(name, changed, placement, donates)


def _keep_traced(root: ArrayState, traced: Any) -> None:
    if not isinstance(root._data, Tracer) and root._origin != get_opaque_trace_state():
        raise StateError(
            "Inside jit, grad or vmap, a write cannot reach an array from outside. "
            "Pass the array as an argument and return it, or write to a copy()."
        )
    root._data, root._order, root._whole = traced, "C", None


def fitted(value: Any, shape: Shape, dtype: Any) -> Any:
    """Broadcast and convert `value` as NumPy does on assignment."""
    given = jnp.shape(value)
    extra = max(len(given) - len(shape), 0)
    pairs = zip(given[::-1], shape[::-1], strict=False)
    if any(size != 1 for size in given[:extra]) or any(a not in (1, b) for a, b in pairs):
        raise ShapeError(f"Cannot broadcast a value of shape {given} into the shape {shape}.")
    return jnp.broadcast_to(jnp.reshape(jnp.astype(value, dtype), given[extra:]), shape)


def replaced(current: Any, value: Any) -> Any:
    return fitted(value, current.shape, current.dtype)


def _combined(current: Any, *values: Any, function: Function, own: Options) -> Any:
    new = function.compute(current, *values, **dict(own))
    _check_result(function.name, new, current)
    return new.astype(current.dtype)


def _check_result(name: str, new: Any, target: Any) -> None:
    check_cast(name, new.dtype, target.dtype)
    if new.shape != target.shape:
        raise ShapeError(
            f"{name} gives the shape {new.shape}, which cannot be stored in an array of shape "
            f"{target.shape}. Make a new array instead."
        )


def stored(value: Any, root: ArrayState, dtype: DType | None = None) -> Any:
    """Return `value` as an operand on the device of `root`."""
    data = root._data
    value = storable(value, data.dtype if dtype is None else dtype)
    if type(value) in NUMBERS or isinstance(data, Tracer):
        return value
    return moved(value, data.sharding)


def assign(target: NDArray, value: Any, name: str = "assign") -> NDArray:
    root = target._root()
    if type(value) is NDArray and value._root() is root and value._window == target._window:
        return target  # The last step of `x[1:] += 1` has nothing left to do.
    write(target, name, target._region(), replaced, [stored(value, root)], (), [value])
    return target


def store_result(out: Any, name: str, made: Any) -> NDArray:
    _check_result(name, made, require_array(out, "out"))
    return assign(out, made)


def update(target: NDArray, function: Function, arguments: Sequence[Any], options: Options) -> None:
    """Store `function(target, *arguments)` in `target`."""
    root, values = target._root(), [operand(argument) for argument in arguments]
    (_, *values), options = settle_integers(function.name, [root._data, *values], options)
    settings = (("function", function), ("own", options))
    write(target, function.name, target._region(), _combined, values, settings, arguments)


def in_place(function: Function) -> Callable[[NDArray, Any], Any]:
    settings = (("function", function), ("own", ()))

    def call(self: NDArray, other: Any) -> Any:
        # Where NumPy gives an immutable scalar, as for `x.sum()`, `+=` makes a new one.
        if self._origin is None and self._base is None and not self.shape:
            return NotImplemented
        kind = type(other)
        if kind is float or (kind is NDArray and other._order == "C"):
            value = other if kind is float else other._data
            write(self, function.name, self._region(), _combined, [value], settings, [other])
        elif isinstance(other, ARRAY_LIKE):
            update(self, function, [other], ())
        else:
            return NotImplemented
        return self

    return call
