"""Asks arrays about their state. Call these under the re-entry guard, so that no hook hears."""

import functools
import math
from itertools import filterfalse
from typing import Any

import numpy as np

from nbprof._interrupts import ignoring, is_interrupt
from nbprof._jax.context import started_backends
from nbprof._jax.names import find, private
from nbprof._jax.stacks import prepare_for_jaxlib

_NOTHING = """module @nbprof_barrier { func.func @main() -> tensor<i32> {
  %0 = stablehlo.constant dense<0> : tensor<i32>
  return %0 : tensor<i32> } }"""


def is_ready(array: Any) -> bool | None:
    """Tell whether an array has been computed. Return None if it was deleted or donated."""
    kind = private.Array
    prepare_for_jaxlib()
    try:
        # Atomic, because `is_ready` follows a null pointer once another thread has called
        # `delete` (https://github.com/jax-ml/jax/blob/main/jaxlib/py_array.cc).
        return next(map(kind.is_ready, filterfalse(kind.is_deleted, (array,))), None)
    except RuntimeError as error:
        if is_interrupt(error):
            raise
        return None


def value_if_ready(scalar: Any) -> float | None:
    """Return the value of a scalar, or None if that takes waiting. It is NaN once it is gone."""
    if is_ready(scalar) is False:
        return None
    with ignoring(RuntimeError):
        return float(scalar)
    return math.nan


def wait_for(array: Any) -> None:
    """Wait until an array is ready. A failed computation is left for the user's read to raise."""
    prepare_for_jaxlib()
    with ignoring(RuntimeError):
        array.block_until_ready()


def wait_for_device(device: Any) -> None:
    """Wait for all that was launched on a device, which runs its programs in order."""
    wait_for(marker(device))


def marker(device: Any) -> Any:
    """Return a hidden array that is ready once all that was launched on a device so far is."""
    array = barrier(device).execute_sharded([]).disassemble_into_single_device_arrays()[0][0]
    array._nbprof_alias = True
    return array


@functools.cache
def barrier(device: Any) -> Any:
    """Return a program that does nothing on `device`."""
    # Not through `jax.jit`, whose compiles the user's own listeners would hear.
    options = find("xla_client", "CompileOptions")()
    options.device_assignment = find("xla_client", "DeviceAssignment", "create")(
        np.array([[device.id]])
    )
    return device.client.compile_and_load(_NOTHING, [device], options)


def alias_of(array: Any) -> Any:
    """Return a hidden second object for the buffers of `array`, or None if there can be none.

    Holding the user's own object would put off its finalizers, and run them inside a hook.
    """
    kind = private.Array
    if not array.sharding.is_fully_addressable:
        return None  # jaxlib cannot clone an array that spans several processes.
    prepare_for_jaxlib()
    try:
        # Atomic, because `clone` follows a null pointer on a deleted array.
        alias = next(map(kind.clone, filterfalse(kind.is_deleted, (array,))), None)
    except RuntimeError as error:
        if is_interrupt(error):
            raise
        return None
    if alias is not None:
        alias._nbprof_alias = True
    return alias


def for_later_reading(scalar: Any) -> Any:
    """Return what to hold in order to read `scalar` once it has been computed."""
    return scalar if (alias := alias_of(scalar)) is None else alias


def without_aliases(arrays: list[Any]) -> list[Any]:
    return [array for array in arrays if not hasattr(array, "_nbprof_alias")]


def live_arrays() -> list[Any]:
    return without_aliases([one for client in started_backends() for one in client.live_arrays()])


def without_key_type(leaf: Any) -> Any:
    """Return the plain array behind random keys, and anything else as it is."""
    return leaf._base_array if type(leaf).__name__ == "PRNGKeyArray" else leaf


def size_in_bytes(array: Any) -> int:
    """This is `array.nbytes`, which takes three times as long."""
    aval = array.aval
    return int(aval.size * aval.dtype.itemsize)


def layout_text(array: Any) -> str:
    """Return a layout as XLA prints it, as in `{1,0}`, or "". The public `format` takes 2 µs."""
    with ignoring(AttributeError, RuntimeError):
        return "" if array.is_deleted() else str(array._pjrt_layout)
    return ""
