"""Runs the pinned functions on arrays.

A small op takes JAX about 6 µs, so each wrapper handles its usual call by itself: row-major
arrays that are not views. Everything else goes through `apply`.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax.core import Tracer

from nbprof.nd._array import NDArray, holding
from nbprof.nd._catalog import Function, Options
from nbprof.nd._checks import check_axes
from nbprof.nd._index import check_positions
from nbprof.nd._kernels import explain, kernel
from nbprof.nd._operands import ARRAY_LIKE, SMALL, leave_with_trace, operand, settle_integers
from nbprof.nd._state import placed_like
from nbprof.nd._writes import store_result

_MAX_REMEMBERED = 256
_new = object.__new__


def result(data: Any, arguments: Sequence[Any], order: str = "C") -> Any:
    """Wrap what an op has computed from `arguments`."""
    if leave_with_trace(data, arguments):
        # `jax.grad` takes only a bare array as the value of its function.
        return holding(data, owned=False) if data.shape else data
    return holding(data, order)


def apply(function: Function, arguments: Sequence[Any], options: Options, out: Any = None) -> Any:
    name, placement = function.name, None
    values = [None if argument is None else operand(argument) for argument in arguments]
    arrays = [argument for argument in arguments if type(argument) is NDArray]
    if function.elementwise:
        # As in NumPy, the result is column-major if all the operands that have an order are.
        laid_out = [a for a in arguments if getattr(a, "ndim", 0) > 1]
        if laid_out and all(type(a) is NDArray and a._layout() == "F" for a in laid_out):
            ndim = max(getattr(value, "ndim", 0) for value in values)
            traced = any(isinstance(value, Tracer) for value in values)
            placement = None if traced else placed_like(laid_out[0]._root()._data, "F", ndim)
    elif name.startswith("take"):
        values[1] = checked_positions(values[0], values[1], dict(options)["axis"])
    values, options = settle_integers(name, values, options)
    try:
        data = kernel(name, function.compute, options, placement)(*values)
    except Exception as error:
        raise explain(error, name, values) from None
    if not arrays and not isinstance(data, Tracer) and not data.committed:
        data = jax.device_put(data, data.sharding)  # Or it would follow other arrays around.
    made = result(data, arrays, placement.order if placement else "C")
    return made if out is None else store_result(out, name, made)


def checked_positions(array: Any, positions: Any, axis: int | None) -> Any:
    shape = getattr(array, "shape", ())
    if axis is None:
        return check_positions(positions, 0, math.prod(shape))
    return check_positions(positions, axis, shape[check_axes(axis, len(shape))[0]])


def unary(function: Function) -> Callable[..., Any]:
    run = kernel(function.name, function.compute, (), None)

    def call(x: Any, /, *, out: Any = None) -> Any:
        if type(x) is not NDArray or x._order != "C" or out is not None:
            return apply(function, (x,), (), out)
        try:
            data = run(x._data)
        except Exception as error:
            raise explain(error, function.name, [x._data]) from None
        if isinstance(data, Tracer):
            return result(data, (x,))
        made = _new(NDArray)
        made._data = data
        return made

    return call


def binary(function: Function, swapped: bool = False, defers: bool = False) -> Callable[..., Any]:
    """With `defers`, return an operator, which leaves unknown types to their own methods."""
    run = kernel(function.name, function.compute, (), None)
    small = () if function.name == "power" and not swapped else SMALL

    def in_general(x: Any, y: Any, out: Any) -> Any:
        if defers and not isinstance(y, ARRAY_LIKE):
            return NotImplemented
        return apply(function, (y, x) if swapped else (x, y), (), out)

    def call(x: Any, y: Any, /, *, out: Any = None) -> Any:
        if type(x) is not NDArray or x._order != "C" or out is not None:
            return in_general(x, y, out)
        kind = type(y)
        if kind is NDArray and y._order == "C":
            other = y._data
        elif kind is float or (kind is int and y in small):
            other = y
        else:
            return in_general(x, y, None)
        try:
            data = run(other, x._data) if swapped else run(x._data, other)
        except Exception as error:
            values = [other, x._data] if swapped else [x._data, other]
            raise explain(error, function.name, values) from None
        if isinstance(data, Tracer):
            return result(data, (x, y))
        made = _new(NDArray)
        made._data = data
        return made

    return call


def with_options(function: Function) -> Callable[..., Any]:
    # The programs for one array, by the arguments that follow it.
    programs: dict[Any, Any] = {}

    def in_general(args: Any, kwargs: Any, out: Any, key: Any) -> Any:
        arguments, options = function.split(args, kwargs)
        made = apply(function, arguments, options, out)
        # What `float` means as a dtype changes when 64-bit types are turned on.
        lasts = all(name != "dtype" or value is None for name, value in options)
        if key is not None and lasts and len(arguments) == 1 and arguments[0] is args[0]:
            if len(programs) >= _MAX_REMEMBERED:
                programs.clear()
            programs[key] = kernel(function.name, function.compute, options, None)
        return made

    def call(*args: Any, out: Any = None, **kwargs: Any) -> Any:
        x = args[0] if args else None
        if type(x) is not NDArray or x._order != "C" or out is not None:
            return in_general(args, kwargs, out, None)
        key = (args[1:], *kwargs.items()) if kwargs else args[1:]
        try:
            run = programs.get(key)
        except TypeError:
            run = key = None  # type: ignore[assignment]
        if run is None:
            return in_general(args, kwargs, None, key)
        try:
            data = run(x._data)
        except Exception as error:
            raise explain(error, function.name, [x._data]) from None
        if isinstance(data, Tracer):
            return result(data, (x,))
        made = _new(NDArray)
        made._data = data
        return made

    return call
