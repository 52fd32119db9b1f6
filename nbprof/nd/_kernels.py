"""Compiles the ops of the array layer, each under its own name, and explains their errors."""

import functools
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.core import Tracer
from jax.experimental.layout import Format, Layout

from nbprof._errors import (
    DeviceError,
    DisposedError,
    DTypeError,
    Error,
    IndexingError,
    OptionError,
    RangeError,
    ShapeError,
)
from nbprof.nd._catalog import Options
from nbprof.nd._checks import AxisError
from nbprof.nd._devices import label

MAX_KERNELS = 4096

_ABOUT_SHAPES = re.compile(r"shape|dimension|broadcast|\brank|\bsize|ndim|\baxes|\baxis", re.I)
_ABOUT_AXES = re.compile(r"axis .* out of (bounds|range)")
_PACKED = re.compile(r"(u?int|float)[1246](?!\d)")
# JAX 0.10 has only the class, which 0.12 deprecates.
_sharding_on = functools.cache(
    getattr(jax.sharding, "make_single_device_sharding", None) or jax.sharding.SingleDeviceSharding
)


class Placement(NamedTuple):
    """Where a result goes, and how it is laid out."""

    sharding: Any
    column_major_ndim: int = 0  # 0 for the default layout.

    @classmethod
    def on(cls, device: Any, order: str = "C", ndim: int = 0) -> "Placement":
        return cls(_sharding_on(device), ndim * (order == "F" and ndim > 1))

    @property
    def order(self) -> str:
        return "F" if self.column_major_ndim else "C"

    @property
    def format(self) -> Any:
        if not self.column_major_ndim:
            return self.sharding
        return Format(Layout(tuple(range(self.column_major_ndim))[::-1]), self.sharding)


def order_of(data: Any) -> str:
    """Read the layout of a JAX array, which takes as long as a small op."""
    if isinstance(data, Tracer) or data.ndim < 2 or (layout := data.format.layout) is None:
        return "C"
    return "F" if tuple(layout.major_to_minor) == tuple(range(data.ndim))[::-1] else "C"


@functools.lru_cache(maxsize=MAX_KERNELS)
def kernel(
    name: str,
    compute: Callable[..., Any],
    options: Options = (),
    placement: Placement | None = None,
) -> Any:
    """Return the one jitted function that calls `compute` with these options."""
    return jitted(name, functools.partial(compute, **dict(options)), placement)


def jitted(
    name: str, compute: Callable[..., Any], placement: Placement | None, donates: bool = False
) -> Any:
    """Return `compute` as a jitted function, whose result shares its buffer with nothing."""

    def run(*operands: Any) -> Any:
        result = jnp.asarray(compute(*operands))
        if placement and placement.column_major_ndim:
            _require_column_major(result.dtype)
        # A weakly typed array would take the dtype of whatever it next meets.
        result = jax.lax.convert_element_type(result, result.dtype)
        # With jit turned off, a function can return its operand.
        return result if isinstance(result, Tracer) else jnp.copy(result)

    run.__name__ = run.__qualname__ = name
    placed = {"out_shardings": placement.format} if placement else {}
    donated: Any = {"donate_argnums": 0} if donates else {}
    # Unused operands stay, since they tell the device. Inlined, an op inside the user's jit gets
    # the line of each call, not that of the first.
    return jax.jit(run, keep_unused=True, inline=True, **placed, **donated)


def _require_column_major(dtype: Any) -> None:
    """JAX 0.7 scrambles such an array if its elements are smaller than a byte, or aborts."""
    if jax.__version_info__ < (0, 10) and _PACKED.match(dtype.name):
        raise DTypeError(
            f"JAX {jax.__version__} cannot hold {dtype} in column-major order. "
            'Use order="C", or JAX 0.10 or later.'
        )


def moved(value: Any, sharding: Any) -> Any:
    """Return an operand on the device of `sharding`. Only a `jax.Array` has to be sent."""
    if not isinstance(value, jax.Array) or isinstance(value, Tracer) or value.sharding == sharding:
        return value
    if order_of(value) == "F":
        # Between CPU devices, JAX 0.10 copies the bytes and forgets their layout.
        value = kernel("copy", jnp.copy)(value)
    return jax.device_put(value, sharding)


def describe(operands: Iterable[Any]) -> str:
    """Return operands as `float32[2,3] and 4`."""
    shown = [
        f"{x.dtype}[{','.join(map(str, x.shape))}]" if hasattr(x, "shape") else repr(x)
        for x in operands
        if x is not None
    ]
    return (
        " and ".join(shown) if len(shown) < 3 else ", ".join(shown[:8] + ["..."] * (len(shown) > 8))
    )


def deleted_error() -> DisposedError:
    return DisposedError(
        "This array's buffer was deleted or donated outside nd. "
        "Give a copy() to functions that donate their arguments."
    )


def explain(error: Exception, name: str, operands: Iterable[Any]) -> Exception:
    """Return JAX's complaint about a call as the error that NumPy would raise."""
    if isinstance(error, Error) or type(error).__module__ == "jax.errors":
        return error
    operands = list(operands)
    arrays = [x for x in operands if isinstance(x, jax.Array) and not isinstance(x, Tracer)]
    if any(x.is_deleted() for x in arrays):
        return deleted_error()
    devices = list(dict.fromkeys(label(x.device) for x in arrays if x.committed))
    if len(devices) > 1:
        return DeviceError(
            f"{name} got arrays on {' and '.join(devices)}. Move them together with copy_to."
        )
    reason = str(error).strip().partition("\n")[0].rstrip(".")
    kind: type[Error]
    if isinstance(error, OverflowError):
        kind = RangeError
    elif not isinstance(
        error, TypeError | ValueError | IndexError | ArithmeticError | NotImplementedError
    ):
        return error
    elif _ABOUT_AXES.search(reason):
        kind = AxisError
    elif isinstance(error, IndexError):
        kind = IndexingError
    elif _ABOUT_SHAPES.search(reason):
        kind = ShapeError
    else:
        kind = DTypeError if isinstance(error, TypeError) else OptionError
    return kind(f"{name} cannot take {describe(operands) or 'these arguments'}: {reason}.")
