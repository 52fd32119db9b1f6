"""Runs the pinned functions on arrays.

A small op takes JAX about 8 µs, and each Python call around it adds nearly one more. So each
wrapper handles its usual call inline: arrays that are not views, and numbers. Everything else
goes through `apply`.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jax.core import Tracer

from nbprof.nd._array import NDArray, holding
from nbprof.nd._catalog import Function, Options
from nbprof.nd._checks import check_axes, host_copy
from nbprof.nd._index import check_positions
from nbprof.nd._kernels import Placement, explain, kernel
from nbprof.nd._operands import (
    ARRAY_LIKE,
    SMALL,
    exact_integers,
    leave_with_trace,
    operand,
    settle_integers,
)
from nbprof.nd._regions import Region
from nbprof.nd._reports import call_on, wants_layouts
from nbprof.nd._state import placed_like
from nbprof.nd._window import has_order
from nbprof.nd._writes import store_result

_MAX_REMEMBERED = 256
_TAKING = ("take", "take_along_axis")
_new = object.__new__


def result(data: Any, arguments: Sequence[Any], order: str = "C") -> Any:
    """Wrap what an op has computed from `arguments`."""
    if leave_with_trace(data, arguments):
        # `jax.grad` takes only a bare array as the value of its function.
        return holding(data, owned=False) if data.shape else data
    return holding(data, order)


def apply(function: Function, arguments: Sequence[Any], options: Options, out: Any = None) -> Any:
    name, placement = function.name, None
    values: list[Any] = []
    views: list[tuple[int, Region, int]] = []
    starts: list[int] = []
    for at, argument in enumerate(arguments):
        if type(argument) is NDArray and argument._base is not None and name not in _TAKING:
            # The op reads a view from its base, so that `x.T @ y` copies nothing.
            region, own_starts = argument._region()
            views.append((at, region, len(own_starts)))
            starts += own_starts
            values.append(argument._root()._data)
        else:
            values.append(None if argument is None else operand(argument))
    if function.elementwise and _all_column_major(arguments):
        placement = _column_major_beside(arguments, values)
    values, options = settle_integers(name, values, options)
    if name in _TAKING:
        values[1] = checked_positions(values[0], values[1], dict(options)["axis"])
    compute = function.compute
    if views:
        compute = _on_views
        options = (("compute", function.compute), ("own", options), ("views", tuple(views)))
    try:
        data = call_on(arguments, kernel(name, compute, options, placement), *values, *starts)
    except Exception as error:
        for at, _, _ in views:
            values[at] = arguments[at]._read()
        raise explain(error, name, values) from None
    if not isinstance(data, Tracer) and not data.committed:
        data = jax.device_put(data, data.sharding)  # Or it would follow other arrays around.
    made = result(data, arguments, placement.order if placement else "C")
    return made if out is None else store_result(out, name, made)


def _on_views(*operands: Any, compute: Any, own: Options, views: Any) -> Any:
    """The operands are followed by where each view starts."""
    count = len(operands) - sum(start_count for _, _, start_count in views)
    values, starts = list(operands[:count]), iter(operands[count:])
    for at, region, start_count in views:
        values[at] = region.read(values[at], [next(starts) for _ in range(start_count)])
    return compute(*values, **dict(own))


def _all_column_major(arguments: Sequence[Any]) -> bool:
    """As in NumPy, a result is column-major if all the operands that have an order are."""
    found = False
    for argument in arguments:
        if type(argument) is NDArray and argument._layout() == "F":
            found = True
        elif has_order(getattr(argument, "shape", ())):
            return False
    return found


def _column_major_beside(arguments: Sequence[Any], values: Sequence[Any]) -> Placement | None:
    ndim, beside = 0, None
    for argument, value in zip(arguments, values, strict=True):
        if isinstance(value, Tracer):
            return None
        if type(argument) is NDArray:
            ndim, beside = max(ndim, argument.ndim), value
        else:
            ndim = max(ndim, getattr(value, "ndim", 0))
    return placed_like(beside, "F", ndim)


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
    row_major = kernel(function.name, function.compute, (), None)
    takes_integers = function.name != "power" or swapped

    @functools.cache
    def column_major(sharding: Any, ndim: int) -> Any:
        return kernel(function.name, function.compute, (), Placement(sharding, ndim))

    def in_general(x: Any, y: Any, out: Any) -> Any:
        if defers and not isinstance(y, ARRAY_LIKE):
            return NotImplemented
        return apply(function, (y, x) if swapped else (x, y), (), out)

    def call(x: Any, y: Any, /, *, out: Any = None) -> Any:
        if type(x) is not NDArray or (order := x._order) is None or out is not None:
            return in_general(x, y, out)
        kind, run = type(y), row_major
        if kind is NDArray and y._order == order:
            other = y._data
        elif kind is float or (
            kind is int and takes_integers and (y in SMALL or y in exact_integers(x._data.dtype))
        ):
            other = y
        elif order == "C" and kind is np.ndarray:
            other = host_copy(y)
        elif order == "C" and isinstance(y, jax.Array) and not wants_layouts():
            other = y
        else:
            return in_general(x, y, None)
        if order == "F":
            shape = x._data.shape
            if not function.elementwise or (kind is NDArray and other.shape != shape):
                return in_general(x, y, None)
            run = column_major(x._data.sharding, len(shape))
        try:
            data = run(other, x._data) if swapped else run(x._data, other)
        except Exception as error:
            values = [other, x._data] if swapped else [x._data, other]
            raise explain(error, function.name, values) from None
        if isinstance(data, Tracer):
            return result(data, (x, y))
        made = _new(NDArray)
        made._data, made._order = data, order
        return made

    return call


def ternary(function: Function) -> Callable[..., Any]:
    run = kernel(function.name, function.compute, (), None)

    def call(*args: Any, out: Any = None, **kwargs: Any) -> Any:
        values = []
        for arg in args:
            kind = type(arg)
            if kind is NDArray and arg._order == "C":
                values.append(arg._data)
            elif values and (kind is float or arg is None or (kind is int and arg in SMALL)):
                values.append(arg)
        if len(values) != 3 or len(args) != 3 or kwargs or out is not None:
            return apply(function, *function.split(args, kwargs), out)
        try:
            data = run(*values)
        except Exception as error:
            raise explain(error, function.name, values) from None
        if isinstance(data, Tracer):
            return result(data, args)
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
        if key is None:
            return made
        # What `float` means as a dtype changes when 64-bit types are turned on.
        lasts = all(name != "dtype" or value is None for name, value in options)
        if lasts and len(arguments) == 1 and arguments[0] is args[0]:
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
