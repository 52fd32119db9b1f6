"""Turns the arguments of an op into what its program takes."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import Tracer

from nbprof._errors import DTypeError
from nbprof.nd._catalog import Options
from nbprof.nd._checks import DType, check_fits, host_copy, integer_range, is_inexact, is_integer
from nbprof.nd._operators import COMPARISONS, Operators
from nbprof.nd._state import ArrayState

NUMBERS = (bool, int, float, complex)
ARRAY_LIKE = (*NUMBERS, ArrayState, jax.Array, np.ndarray, np.generic, list, tuple, range)
SMALL = range(128)
"""Integers that fit in every dtype of 8 bits or more."""

_INT32 = range(-(2**31), 2**31)
_NEVER_OVERFLOW = {*COMPARISONS.values(), "divide", "true_divide", "isclose", "array_equal"}


def operand(value: Any, dtype: DType | None = None) -> Any:
    """Return `value` as a JAX array, a NumPy array that no one else holds, or a number.

    Host data is converted to `dtype`, if there is one.
    """
    if isinstance(value, ArrayState):
        return value._read()
    if (type(value) in NUMBERS and dtype is None) or isinstance(value, jax.Array):
        return value
    if isinstance(value, Operators):
        raise DTypeError("A symbol has no values yet. Use the functions of sym on it, or bind it.")
    if getattr(value, "__jax_array__", None):
        return value.__jax_array__()
    try:
        return host_copy(value, dtype)
    except jax.errors.TracerArrayConversionError:
        return jnp.array(value, dtype)


@functools.cache
def exact_integers(dtype: DType) -> range:
    """Return the Python integers that JAX takes as they are, beside an array of `dtype`."""
    own = integer_range(dtype) if is_integer(dtype) else _INT32
    return range(max(own.start, _INT32.start), min(own.stop, _INT32.stop))


def settle_integers(
    name: str, values: Sequence[Any], options: Options
) -> tuple[list[Any], Options]:
    """Give Python's integers NumPy's treatment. JAX wraps them around to fit an array's dtype."""
    if name == "power" and type(values[1]) is int and values[1] in _INT32:
        # A known exponent compiles to a few multiplications.
        return [values[0]], (("exponent", values[1]),)
    for value in values:
        if type(value) is int and value not in SMALL:
            break
    else:
        return list(values), options
    arrays = values[1:] if name == "where" else values
    others = [x for x in arrays if x is not None and type(x) is not int]
    if len(others) == 1 and hasattr(others[0], "dtype"):
        exact = exact_integers(others[0].dtype)
        if all(value in exact for value in values if type(value) is int):
            return list(values), options
    dtype = jnp.result_type(int, *others)

    def settle(value: int) -> Any:
        if is_inexact(dtype):
            return float(value)
        limits = integer_range(dtype)
        if name == "clip":
            value = min(max(value, limits[0]), limits[-1])
        if value not in limits and name in _NEVER_OVERFLOW:
            # Any number beyond the same end of the range compares alike.
            return np.float32(value if "divide" in name else np.copysign(np.inf, value))
        check_fits(value, dtype)
        return dtype.type(value)

    return [settle(value) if type(value) is int else value for value in values], options


def storable(value: Any, dtype: DType) -> Any:
    """Return `value` as an operand that is about to be stored in an array of `dtype`."""
    if type(value) is float and is_inexact(dtype):
        return value
    if type(value) is int and value in SMALL and (not is_integer(dtype) or dtype.kind in "iu"):
        return value
    if value is None:
        raise DTypeError("None cannot be stored in an array. Give a number, such as 0.")
    stored = operand(value, dtype)
    return stored[()] if isinstance(stored, np.ndarray) and not stored.ndim else stored


def leave_with_trace(result: Any, arguments: Sequence[Any]) -> bool:
    """Tell whether `result` is traced. If so, the trace keeps the buffers of its arguments."""
    if not isinstance(result, Tracer):
        return False
    for argument in arguments:
        if isinstance(argument, ArrayState):
            argument._root()._owned = False
    return True
