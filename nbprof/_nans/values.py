"""Arrays on the host, and what is wrong with them. No sync hook sees these reads."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from nbprof._jax import jaxprs

NAN, INF = 1, 2  # A set of flaws is the sum of these.
FLAWS = {"nan": NAN, "inf": INF, "any": NAN | INF}

# Without its sign, a NaN's bits are above those of infinity. NumPy is slow on these types.
_INFINITY_BITS = {np.dtype(np.float16): 0x7C00, np.dtype(jnp.bfloat16): 0x7F80}


class Keys(NamedTuple):
    """A copy of an array of PRNG keys."""

    data: Any
    implementation: Any


class BadElements(NamedTuple):
    total: int = 0
    bits: Any = None  # Packed; None if any of them may be bad.

    def among(self, labels: Any) -> Any:
        """Return the labels of these elements, or all if a replay has none there."""
        if self.bits is None or len(self.bits) != (labels.size + 7) // 8:
            return labels
        chosen = labels.ravel()[np.unpackbits(self.bits, count=labels.size).astype(bool)]
        return chosen if chosen.any() else labels


@functools.cache
def is_inexact(dtype: Any) -> bool:
    return bool(jnp.issubdtype(dtype, jnp.inexact))


def is_key(value: Any) -> bool:
    return isinstance(value, jax.Array) and jnp.issubdtype(value.dtype, jax.dtypes.prng_key)


def flaws_of(data: Any) -> int:
    """Return the flaws of a NumPy array. Anything else has none."""
    if not isinstance(data, np.ndarray) or not data.size or not is_inexact(data.dtype):
        return 0
    if infinity := _INFINITY_BITS.get(data.dtype):
        if (data.view(np.uint16) & 0x7FFF).max() < infinity:
            return 0
    elif np.count_nonzero(np.isfinite(data)) == data.size:
        return 0
    return NAN * bool(flawed(data, NAN).any()) | INF * bool(flawed(data, INF).any())


def flawed(data: Any, flaw: int) -> Any:
    """Return which elements have `flaw`. A complex number that has both counts as NaN."""
    with np.errstate(invalid="ignore"):
        nans = np.isnan(data)
        return np.asarray(nans if flaw == NAN else np.isinf(data) & ~nans)


def count_bad(data: Any) -> int:
    if not isinstance(data, np.ndarray) or not is_inexact(data.dtype):
        return 0
    with np.errstate(invalid="ignore"):
        return int(data.size - np.count_nonzero(np.isfinite(data)))


def bad_elements(array: Any) -> BadElements:
    bad = np.zeros(array.shape, bool)
    with np.errstate(invalid="ignore"):
        for index, shard in jaxprs.read_shards(array):
            bad[index] = ~np.isfinite(shard)
    total = int(np.count_nonzero(bad))
    return BadElements(total, np.packbits(bad) if total < bad.size else None)


def flaws_on_device(array: Any) -> int:
    found = 0
    for _, shard in jaxprs.read_shards(array):
        found |= flaws_of(shard)
    return found


def copy_to_host(value: Any) -> Any:
    """Return a copy of an argument that outlives its donation, and any write to it."""
    if is_key(value):
        return Keys(copy_to_host(jaxprs.key_data(value)), jax.random.key_impl(value))
    if not isinstance(value, jax.Array):
        return np.array(value) if isinstance(value, np.ndarray) else value
    whole = np.zeros(value.shape, value.dtype)
    for index, shard in jaxprs.read_shards(value):
        whole[index] = shard
    return whole


def operand(value: Any, aval: Any) -> Any:
    """Return a copy or a constant as a replay takes it: NumPy's, unless it holds keys."""
    if isinstance(value, jax.Array):
        value = copy_to_host(value)
    if isinstance(value, Keys):
        return jax.random.wrap_key_data(value.data, impl=value.implementation)
    if not isinstance(dtype := getattr(aval, "dtype", None), np.dtype):
        return value
    return np.asarray(value, dtype)
