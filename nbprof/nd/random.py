"""Random arrays. One seed gives the same numbers in either order and on any CPU device."""

import operator
import threading
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from nbprof._errors import DTypeError, OptionError
from nbprof.nd._array import NDArray
from nbprof.nd._checks import Shape, check_dtype, check_order, check_shape
from nbprof.nd._creation import create
from nbprof.nd._devices import check_device
from nbprof.nd._kernels import Placement
from nbprof.nd._operands import operand
from nbprof.nd._writes import fitted

__all__ = ["normal", "seed", "uniform"]

# It gives the key of each draw, on the host, so that seeding needs no device.
_keys = np.random.PCG64()
_lock = threading.Lock()


def seed(seed: int | None = None) -> None:
    """Make the draws that follow repeatable. None makes them unpredictable again."""
    global _keys
    try:
        _keys = np.random.PCG64(None if seed is None else operator.index(seed))
    except (TypeError, ValueError) as error:
        kind = DTypeError if isinstance(error, TypeError) else OptionError
        raise kind(f"A seed is an integer of 0 or more, not {seed!r}.") from None


def uniform(
    low: Any = 0.0,
    high: Any = 1.0,
    shape: Any = None,
    *,
    dtype: Any = None,
    order: str = "C",
    device: Any = None,
) -> NDArray:
    """Draw evenly from `low` up to but without `high`. Both can be arrays."""
    return _draw("uniform", _uniform, (low, high), shape, dtype, order, device)


def normal(
    loc: Any = 0.0,
    scale: Any = 1.0,
    shape: Any = None,
    *,
    dtype: Any = None,
    order: str = "C",
    device: Any = None,
) -> NDArray:
    """Draw with the mean `loc` and the standard deviation `scale`. Both can be arrays."""
    if isinstance(scale, int | float | np.generic | np.ndarray | list) and np.any(
        np.less(scale, 0)
    ):
        raise OptionError(f"scale is a standard deviation, so it cannot be {scale}.")
    return _draw("normal", _normal, (loc, scale), shape, dtype, order, device)


def _draw(
    name: str,
    sample: Callable[..., Any],
    given: Any,
    shape: Any,
    dtype: Any,
    order: str,
    device: Any,
) -> NDArray:
    dtype = check_dtype(float if dtype is None else dtype)
    if not jnp.issubdtype(dtype, jnp.floating):
        raise DTypeError(f"{name} draws floats, not {dtype}. Convert its result with astype.")
    values = [float(value) if type(value) is int else operand(value) for value in given]
    # Whether the two do broadcast is checked when the program is traced.
    shape = _widest(*map(np.shape, values)) if shape is None else check_shape(shape)
    placement = Placement.on(check_device(device), check_order(order), len(shape))
    with _lock:
        words = [np.uint32(word) for word in divmod(_keys.random_raw(), 1 << 32)]
    options = (("sample", sample), ("shape", shape), ("dtype", dtype))
    return create(name, _sampled, [*values, *words], options, placement, given)


def _widest(first: Shape, second: Shape) -> Shape:
    ndim = max(len(first), len(second))
    first, second = ((1,) * (ndim - len(shape)) + shape for shape in (first, second))
    return tuple(a if b == 1 else b for a, b in zip(first, second, strict=True))


def _sampled(first: Any, second: Any, *words: Any, sample: Any, shape: Shape, dtype: Any) -> Any:
    key = jax.random.wrap_key_data(jnp.stack(words), impl="threefry2x32")
    return sample(key, fitted(first, shape, dtype), fitted(second, shape, dtype))


def _uniform(key: Any, low: Any, high: Any) -> Any:
    values = low + (high - low) * jax.random.uniform(key, low.shape, low.dtype)
    return jnp.where(values == high, low, values)  # Rounding can reach `high`.


def _normal(key: Any, loc: Any, scale: Any) -> Any:
    return loc + scale * jax.random.normal(key, loc.shape, loc.dtype)
