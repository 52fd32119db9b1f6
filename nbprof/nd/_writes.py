"""Writes in place. Each is one program, which takes the array's buffer by donation."""

import threading
from collections.abc import Callable, Sequence
from itertools import starmap
from typing import Any

import jax.numpy as jnp
from jax.core import Tracer
from jax.extend.core import get_opaque_trace_state

from nbprof._errors import ShapeError, StateError
from nbprof.nd._array import NDArray, require_array
from nbprof.nd._catalog import Function, Options
from nbprof.nd._checks import DType, Shape, check_cast
from nbprof.nd._kernels import explain, kernel, moved
from nbprof.nd._operands import (
    ARRAY_LIKE,
    NUMBERS,
    leave_with_trace,
    operand,
    settle_integers,
    storable,
)
from nbprof.nd._regions import Region
from nbprof.nd._state import ArrayState, placed_like

# Threads that write to different parts of one array take turns with its buffer.
_lock = threading.RLock()


def write(
    root: ArrayState,
    name: str,
    place: tuple[Region, Shape],
    change: Callable[..., Any],
    values: Sequence[Any],
    options: Options = (),
    arguments: Sequence[Any] = (),
) -> None:
    """Replace a region of `root` with `change(region, *values, **options)`.

    `arguments` are the arrays that `values` were read from.
    """
    region, starts = place
    settings = (
        ("region", region),
        ("change", change),
        ("count", len(starts)),
        ("options", options),
    )
    with _lock:
        data, order = root._root()._data, root._layout()
        donates, traced = root._owned, isinstance(data, Tracer)
        for value in values:
            traced = traced or isinstance(value, Tracer)
            donates = donates and value is not data
        placement = None if traced or order == "C" else placed_like(data, order, data.ndim)
        run = kernel(name, _changed, settings, placement, donates and not traced)
        done: list[Any] = []
        try:
            # An interrupt between the call and an assignment would lose the only copy of the
            # data. Python cannot stop between these two, which are both made from C.
            done.extend(starmap(run, [(data, *starts, *values)]))
        except Exception as error:
            raise explain(error, name, [data, *values]) from None
        finally:
            if done and not isinstance(done[0], Tracer):
                root._data, root._owned = done[0], True
        if leave_with_trace(done[0], [root, *arguments]):
            _keep_traced(root, done[0])


def _keep_traced(root: ArrayState, traced: Any) -> None:
    if not isinstance(root._data, Tracer) and root._origin != get_opaque_trace_state():
        raise StateError(
            "Inside jit, grad or vmap, a write cannot reach an array from outside. "
            "Pass the array as an argument and return it, or write to a copy()."
        )
    root._data, root._order = traced, "C"


def _changed(
    base: Any, *operands: Any, region: Region, change: Any, count: int, options: Options
) -> Any:
    starts, values = operands[:count], operands[count:]
    return region.write(base, starts, change(region.read(base, starts), *values, **dict(options)))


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
    write(root, name, target._region(), replaced, [stored(value, root)], (), [value])
    return target


def store_result(out: Any, name: str, made: Any) -> NDArray:
    _check_result(name, made, require_array(out, "out"))
    return assign(out, made)


def update(target: NDArray, function: Function, arguments: Sequence[Any], options: Options) -> None:
    """Store `function(target, *arguments)` in `target`."""
    root, values = target._root(), [operand(argument) for argument in arguments]
    (_, *values), options = settle_integers(function.name, [root._data, *values], options)
    settings = (("function", function), ("own", options))
    write(root, function.name, target._region(), _combined, values, settings, arguments)


def in_place(function: Function) -> Callable[[NDArray, Any], Any]:
    def call(self: NDArray, other: Any) -> Any:
        # Where NumPy gives an immutable scalar, as for `x.sum()`, `+=` makes a new one.
        is_scalar = self._origin is None and self._base is None and not self.shape
        if is_scalar or not isinstance(other, ARRAY_LIKE):
            return NotImplemented
        update(self, function, [other], ())
        return self

    return call
