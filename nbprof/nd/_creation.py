"""Makes arrays, each on one device and with a real layout."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import Tracer

from nbprof._errors import DTypeError, OptionError
from nbprof.nd._array import NDArray, holding
from nbprof.nd._catalog import Options
from nbprof.nd._checks import check_dtype, check_order, check_shape, host_copy
from nbprof.nd._devices import check_device
from nbprof.nd._kernels import Placement, explain, kernel, moved, order_of
from nbprof.nd._operands import leave_with_trace, operand, storable
from nbprof.nd._state import get_opaque_trace_state
from nbprof.nd._writes import fitted


def create(
    name: str,
    compute: Callable[..., Any],
    values: list[Any],
    options: Options,
    placement: Placement,
    arguments: tuple[Any, ...] = (),
) -> NDArray:
    """Run a program that makes an array. `arguments` are the arrays that `values` come from."""
    traced = any(isinstance(value, Tracer) for value in values)
    try:
        values = [moved(value, placement.sharding) for value in values]
        data = kernel(name, compute, options, None if traced else placement)(*values)
    except Exception as error:
        raise explain(error, name, values) from None
    traced = leave_with_trace(data, arguments)
    order = "C" if traced else placement.order
    made: NDArray = holding(data, order, owned=not traced, origin=get_opaque_trace_state())
    return made


def _device_of(value: Any, device: Any) -> Any:
    """Return `device` if there is one, else that of `value`, else the default one."""
    data = value._root()._data if isinstance(value, NDArray) else value
    if device is None and isinstance(data, jax.Array) and not isinstance(data, Tracer):
        return min(data.devices(), key=lambda one: one.id)
    return check_device(device)


def order_given(value: Any) -> str:
    if isinstance(value, NDArray):
        return value.order
    if isinstance(value, np.ndarray):
        return "F" if value.flags.fnc else "C"
    return order_of(value) if isinstance(value, jax.Array) else "C"


def _converted(value: Any, *, dtype: Any) -> Any:
    return jnp.astype(value, dtype)


def copied(name: str, value: Any, dtype: Any, order: str | None, device: Any) -> NDArray:
    dtype = None if dtype is None else check_dtype(dtype)
    order = order_given(value) if order is None else check_order(order)
    data = host_copy(value, dtype) if np.isscalar(value) else operand(value, dtype)
    placement = Placement.on(_device_of(value, device), order, data.ndim)
    options = (("dtype", data.dtype if dtype is None else dtype),)
    if name == "array" and isinstance(data, np.ndarray) and placement.order == "C":
        data = jax.device_put(data, placement.sharding)  # This compiles nothing.
        made: NDArray = holding(
            data, owned=not isinstance(data, Tracer), origin=get_opaque_trace_state()
        )
        return made
    return create(name, _converted, [data], options, placement, (value,))


def array(
    object: Any, dtype: Any = None, *, order: str | None = None, device: Any = None
) -> NDArray:
    """Return a copy of a number, a nested list or any array.

    An array keeps its order and its device, unless others are given.
    """
    return copied("array", object, dtype, order, device)


def asarray(a: Any, dtype: Any = None, *, order: str | None = None, device: Any = None) -> NDArray:
    """As `array`, but an NDArray that needs no change is returned itself.

    A `jax.Array` is not copied until the first write, and is never changed.
    """
    unchanged = dtype is None and order is None and device is None
    if isinstance(a, Tracer) and unchanged:
        a = holding(a, owned=False, origin=get_opaque_trace_state())
    elif isinstance(a, jax.Array) and unchanged and not a.weak_type and len(a.devices()) == 1:
        committed = a if a.committed else jax.device_put(a, a.sharding)
        a = holding(committed, None, owned=False, origin=get_opaque_trace_state())
    if (
        isinstance(a, NDArray)
        and (dtype is None or check_dtype(dtype) == a.dtype)
        and (order is None or check_order(order) == a.order or a.ndim < 2)
        and (device is None or device == a.device)
    ):
        return a
    return array(a, dtype, order=order, device=device)


def copy(a: Any, order: str | None = None) -> NDArray:
    """Return a copy, in the same order unless another is given."""
    return copied("copy", a, None, order, None)


def _filled(name: str, shape: Any, value: Any, dtype: Any, order: str, device: Any) -> NDArray:
    shape, dtype = check_shape(shape), check_dtype(float if dtype is None else dtype)
    placement = Placement.on(check_device(device), check_order(order), len(shape))
    options = (("shape", shape), ("dtype", dtype))
    return create(name, fitted, [storable(value, dtype)], options, placement, (value,))


def empty(shape: Any, dtype: Any = None, *, order: str = "C", device: Any = None) -> NDArray:
    """Return an array whose values are not specified."""
    return _filled("empty", shape, 0, dtype, order, device)


def zeros(shape: Any, dtype: Any = None, *, order: str = "C", device: Any = None) -> NDArray:
    """Return an array of zeros."""
    return _filled("zeros", shape, 0, dtype, order, device)


def ones(shape: Any, dtype: Any = None, *, order: str = "C", device: Any = None) -> NDArray:
    """Return an array of ones."""
    return _filled("ones", shape, 1, dtype, order, device)


def full(
    shape: Any, fill_value: Any, dtype: Any = None, *, order: str = "C", device: Any = None
) -> NDArray:
    """Return an array of `fill_value`, which also gives the dtype unless one is named."""
    if dtype is None:
        dtype = jnp.result_type(operand(fill_value))
    return _filled("full", shape, fill_value, dtype, order, device)


def _like(name: str, a: Any, value: Any, dtype: Any, order: str | None, device: Any) -> NDArray:
    model = a if isinstance(a, NDArray) else operand(a)
    dtype = getattr(model, "dtype", type(model)) if dtype is None else dtype
    shape = getattr(model, "shape", ())
    return _filled(name, shape, value, dtype, order or order_given(a), _device_of(a, device))


def empty_like(
    a: Any, dtype: Any = None, *, order: str | None = None, device: Any = None
) -> NDArray:
    """As `empty`, with the shape, dtype, order and device of `a`."""
    return _like("empty_like", a, 0, dtype, order, device)


def zeros_like(
    a: Any, dtype: Any = None, *, order: str | None = None, device: Any = None
) -> NDArray:
    """As `zeros`, with the shape, dtype, order and device of `a`."""
    return _like("zeros_like", a, 0, dtype, order, device)


def ones_like(
    a: Any, dtype: Any = None, *, order: str | None = None, device: Any = None
) -> NDArray:
    """As `ones`, with the shape, dtype, order and device of `a`."""
    return _like("ones_like", a, 1, dtype, order, device)


def full_like(
    a: Any, fill_value: Any, dtype: Any = None, *, order: str | None = None, device: Any = None
) -> NDArray:
    """As `full`, with the shape, dtype, order and device of `a`."""
    return _like("full_like", a, fill_value, dtype, order, device)


def _from_host(make: Callable[..., Any], args: Any, dtype: Any, order: str, device: Any) -> NDArray:
    """Let NumPy make the values: it works in 64 bits, where JAX's steps would drift."""
    numbers = [arg.item() if isinstance(arg, NDArray | jax.Array) else arg for arg in args]
    try:
        host = make(*numbers)
    except (TypeError, ValueError, ArithmeticError) as error:
        kind = DTypeError if isinstance(error, TypeError) else OptionError
        raise kind(f"{make.__name__} cannot take {tuple(numbers)}: {error}.") from None
    return copied(make.__name__, host, dtype, order, device)


def arange(
    start: Any,
    stop: Any = None,
    step: Any = 1,
    dtype: Any = None,
    *,
    order: str = "C",
    device: Any = None,
) -> NDArray:
    """Return evenly spaced values, from `start` up to but without `stop`."""
    bounds = (0, start) if stop is None else (start, stop)
    return _from_host(np.arange, (*bounds, step), dtype, order, device)


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: Any = None,
    device: Any = None,
) -> NDArray:
    """Return `num` evenly spaced values, from `start` to `stop`."""
    return _from_host(np.linspace, (start, stop, num, endpoint), dtype, "C", device)


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: Any = None,
    *,
    order: str = "C",
    device: Any = None,
) -> NDArray:
    """Return a matrix with ones on its diagonal `k`, and zeros elsewhere."""
    rows, columns = check_shape((N, N if M is None else M))
    dtype = check_dtype(float if dtype is None else dtype)
    placement = Placement.on(check_device(device), check_order(order), 2)
    return create(
        "eye", jnp.eye, [], (("N", rows), ("M", columns), ("k", k), ("dtype", dtype)), placement
    )
