"""Checks of dtypes, shapes, axes and host data, which raise what NumPy would."""

import functools
import operator
from collections.abc import Iterable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from nbprof._errors import DTypeError, OptionError, RangeError, ShapeError

Shape = tuple[int, ...]
DType = np.dtype[Any]

ENABLE_X64 = 'jax.config.update("jax_enable_x64", True)'
_KINDS: tuple[Any, ...] = (
    jnp.bool_,
    jnp.unsignedinteger,
    jnp.signedinteger,
    jnp.floating,
    jnp.complexfloating,
)
_ALWAYS_USABLE = frozenset(map(np.dtype, ("bool", "uint8", "int32", "float32")))


class AxisError(ShapeError, np.exceptions.AxisError):
    """An axis does not exist."""


def check_order(order: object) -> str:
    if not isinstance(order, str) or order not in ("C", "F"):
        raise OptionError(f'order is "C" (row-major) or "F" (column-major), not {order!r}.')
    return order


def check_dtype(dtype: Any) -> DType:
    """Return the dtype that was asked for. Python's own types give JAX's default width."""
    try:
        asked: DType = np.dtype(dtype).newbyteorder("=")
    except (TypeError, ValueError):
        raise DTypeError(f"{dtype!r} is not a dtype. Give one such as 'float32'.") from None
    usable = device_dtype(asked)
    if usable != asked and not any(dtype is builtin for builtin in (int, float, complex)):
        raise DTypeError(f"JAX has {asked} turned off. Use {usable}, or call {ENABLE_X64} first.")
    return usable


def device_dtype(dtype: DType) -> DType:
    """Return what JAX stores `dtype` as, which is narrower unless 64-bit types are on."""
    if kind_rank(dtype) < 0 or dtype.itemsize > (16 if dtype.kind == "c" else 8):
        raise DTypeError(f"An array on a device cannot hold {dtype}. Give numbers or booleans.")
    return np.dtype(jax.dtypes.canonicalize_dtype(dtype.newbyteorder("=")))


@functools.cache
def kind_rank(dtype: DType) -> int:
    """Order the kinds as NumPy's `same_kind` rule does. It misplaces bfloat16 and its kin."""
    if dtype.kind == "m":  # To NumPy, a time span is an integer.
        return -1
    return next((rank for rank, kind in enumerate(_KINDS) if jnp.issubdtype(dtype, kind)), -1)


def is_integer(dtype: DType) -> bool:
    return kind_rank(dtype) in (1, 2)


def is_inexact(dtype: DType) -> bool:
    return kind_rank(dtype) > 2


@functools.cache
def integer_range(dtype: DType) -> range:
    limits = jnp.iinfo(dtype)
    return range(int(limits.min), int(limits.max) + 1)


def check_fits(value: int, dtype: DType) -> None:
    if value not in integer_range(dtype):
        wider = "a wider dtype" if dtype.itemsize < 4 else f"a float dtype, or {ENABLE_X64}"
        raise RangeError(f"The integer {value} does not fit in {dtype}. Use {wider}.")


def check_cast(name: str, result: DType, target: DType) -> None:
    if kind_rank(result) > kind_rank(target):
        raise DTypeError(
            f"{name} gives {result}, which cannot be stored in an array of {target}. "
            "Make a new array, or convert with astype first."
        )


def integers(value: Any, what: str) -> Shape:
    """Return an integer or a sequence of them as a tuple."""
    try:
        many = isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0
        return tuple(map(operator.index, value if many else (value,)))
    except TypeError:
        raise DTypeError(f"{what} is an integer or a tuple of them, not {value!r}.") from None


def check_shape(shape: Any) -> Shape:
    sizes = integers(shape, "A shape")
    if min(sizes, default=0) < 0:
        raise ShapeError(f"The shape {sizes} has a negative size. Give sizes of 0 or more.")
    return sizes


def check_axes(axes: Any, ndim: int) -> Shape:
    """Return one axis or several, counted from 0."""
    given = integers(axes, "An axis")
    for axis in given:
        if not -ndim <= axis < ndim:
            raise AxisError(f"axis {axis} is out of bounds for an array of {ndim} dimensions.")
    found = tuple(axis % ndim for axis in given)
    if len(set(found)) < len(found):
        raise ShapeError(f"The axes {given} name one axis twice. Give each once.")
    return found


def host_copy(value: Any, dtype: DType | None = None) -> np.ndarray[Any, Any]:
    """Copy `value`, because JAX may read a NumPy array after its owner has changed it."""
    if type(value) is np.ndarray and dtype is None and value.dtype in _ALWAYS_USABLE:
        return value.copy()
    is_numpy = isinstance(value, np.ndarray | np.generic)
    try:
        host: np.ndarray[Any, Any] = np.asarray(value)
    except ValueError as error:
        if isinstance(error, RuntimeError):
            raise
        raise ShapeError(f"Cannot make an array: {error} Give rows of equal length.") from None
    if host.dtype == object and host.size and all(type(item) is int for item in host.flat):
        if dtype is None or not is_inexact(dtype):
            check_fits(max(host.flat, key=abs), dtype or device_dtype(np.dtype(int)))
        host = host.astype(float)
    target = device_dtype(host.dtype)
    if dtype is not None:
        target = dtype
    # NumPy wraps around when it is asked to cast an array, and in no other case.
    if is_integer(target) and target != host.dtype and host.size and not (is_numpy and dtype):
        if not np.isfinite(host).all():
            raise ShapeError(f"NaN and infinity cannot be stored as {target}. Use a float dtype.")
        for extreme in (host.real.min(), host.real.max()):
            check_fits(int(extreme), target)
    if host.dtype.kind == "c" and not is_numpy and 0 < kind_rank(target) < 4:
        check_cast("A complex number", host.dtype, target)
    return np.array(host, target, order="C")
