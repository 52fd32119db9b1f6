"""The functions that give views. They run nothing until the view is read or written."""

import functools
import math
from collections.abc import Callable
from typing import Any

from jax.core import Tracer

from nbprof._errors import ShapeError
from nbprof.nd._array import NDArray, holding
from nbprof.nd._catalog import Function, Options
from nbprof.nd._checks import Shape, check_axes, check_order, integers
from nbprof.nd._creation import asarray
from nbprof.nd._ops import apply
from nbprof.nd._window import Window


def view(array: NDArray, window: Window, name: str, keep_wrapped: bool = False) -> Any:
    made = holding(None, None)
    made._base, made._window, made._view_name = array._root(), window, name
    # `jax.grad` takes only a bare array as the value of its function.
    is_traced_scalar = not window.shape and isinstance(made._base._data, Tracer)
    return made._read() if is_traced_scalar and not keep_wrapped else made


def viewing(function: Function) -> Callable[..., Any]:
    @functools.lru_cache(maxsize=256)
    def move(window: Window, options: Options) -> Window | None:
        return _MOVES[function.name](window, **dict(options))

    def call(*args: Any, **kwargs: Any) -> Any:
        (given,), options = function.split(args, kwargs)
        array = given if type(given) is NDArray else asarray(given)
        window = move(array._whole_window(), options)
        if window is None:
            return apply(function, [array], options)  # NumPy copies in the same cases.
        return view(array, window, function.name)

    return call


def _reshape(window: Window, shape: Any, order: str) -> Window | None:
    sizes, size = integers(shape, "A shape"), math.prod(window.shape)
    known = math.prod(n for n in sizes if n != -1)
    if sizes.count(-1) == 1 and known > 0 and size % known == 0:
        sizes = tuple(size // known if n == -1 else n for n in sizes)
    if min(sizes, default=0) < 0 or math.prod(sizes) != size:
        raise ShapeError(f"Cannot reshape an array of shape {window.shape} into {shape}.")
    return window.reshape(sizes, check_order(order))


def _ravel(window: Window, order: str) -> Window | None:
    flat = _reshape(window, -1, order)
    return flat if flat is not None and flat.strides == (1,) else None


def _transpose(window: Window, axes: Any) -> Window:
    ndim = len(window.shape)
    order = tuple(range(ndim))[::-1] if axes is None else check_axes(axes, ndim)
    if len(order) != ndim:
        raise ShapeError(f"The axes {axes} do not name all {ndim} axes of the array.")
    return window.permute(order)


def _swapaxes(window: Window, axis1: int, axis2: int) -> Window:
    axes = list(range(len(window.shape)))
    (first,), (second,) = check_axes(axis1, len(axes)), check_axes(axis2, len(axes))
    axes[first], axes[second] = second, first
    return window.permute(tuple(axes))


def _moveaxis(window: Window, source: Any, destination: Any) -> Window:
    ndim = len(window.shape)
    sources, destinations = check_axes(source, ndim), check_axes(destination, ndim)
    if len(sources) != len(destinations):
        raise ShapeError(f"moveaxis needs one destination for each of the axes {source}.")
    moved = dict(zip(destinations, sources, strict=True))
    rest = (axis for axis in range(ndim) if axis not in sources)
    return window.permute(tuple(moved[at] if at in moved else next(rest) for at in range(ndim)))


def _along(window: Window, axes: Shape, item: Any, ndim: int) -> Window:
    return window.select(tuple(item if axis in axes else slice(None) for axis in range(ndim)))


def _squeeze(window: Window, axis: Any) -> Window:
    shape = window.shape
    ones = tuple(at for at, size in enumerate(shape) if size == 1)
    axes = ones if axis is None else check_axes(axis, len(shape))
    if not set(axes) <= set(ones):
        raise ShapeError(f"Cannot squeeze axis {axis} of the shape {shape}: its size is not 1.")
    return _along(window, axes, 0, len(shape))


def _expand_dims(window: Window, axis: Any) -> Window:
    ndim = len(window.shape) + len(integers(axis, "An axis"))
    return _along(window, check_axes(axis, ndim), None, ndim)


def _flip(window: Window, axis: Any) -> Window:
    ndim = len(window.shape)
    axes = check_axes(range(ndim) if axis is None else axis, ndim)
    return _along(window, axes, slice(None, None, -1), ndim)


_MOVES: dict[str, Callable[..., Window | None]] = {
    move.__name__.lstrip("_"): move
    for move in (_reshape, _ravel, _transpose, _swapaxes, _moveaxis, _squeeze, _expand_dims, _flip)
}
VIEWING = frozenset(_MOVES)
