"""Follows launches without holding their results, which would count as alive for too long."""

import contextlib
import functools
import sys
import weakref
from typing import Any

import numpy as np

from nbprof._capture import jax_internals
from nbprof._capture.readiness import wait_quietly

_NOTHING = """module @nbprof_barrier { func.func @main() -> tensor<i32> {
  %0 = stablehlo.constant dense<0> : tensor<i32>
  return %0 : tensor<i32> } }"""


class WeakOutput:
    """Stands for the result of a launch. If that is dropped, it looks as if it was donated."""

    def __init__(self, array: Any) -> None:
        self._array, self._sharding = weakref.ref(array), array.sharding
        self._was_ready = False

    def is_deleted(self) -> bool:
        return (array := self._array()) is None or bool(array.is_deleted())

    def is_ready(self) -> bool:
        if (array := self._array()) is None:
            raise RuntimeError("The array was dropped.")
        self._was_ready = bool(array.is_ready())
        return self._was_ready

    @property
    def is_lost(self) -> bool:
        """Whether its work may still be running, with nothing left to wait on."""
        return not self._was_ready and self._array() is None

    def block_until_ready(self) -> None:
        if (array := self._array()) is not None:
            wait_quietly(array)
        elif self.is_lost:
            # A device runs its programs in order.
            device = min(self._sharding.addressable_devices, key=lambda device: device.id)
            results = _barrier(device).execute_sharded([]).disassemble_into_single_device_arrays()
            wait_quietly(results[0][0])
        self._was_ready = True


def prepare_barrier() -> None:
    """Compile now what a dropped result needs, so that no profile is charged for it."""
    if "jax" in sys.modules:
        with contextlib.suppress(Exception):
            for client in jax_internals.started_backends():
                _barrier(client.local_devices()[0])


@functools.cache
def _barrier(device: Any) -> Any:
    # Not through `jax.jit`, whose compiles the user's own listeners would hear.
    options = jax_internals.find("xla_client", "CompileOptions")()
    assign = jax_internals.find("xla_client", "DeviceAssignment", "create")
    options.device_assignment = assign(np.array([[device.id]]))
    return device.client.compile_and_load(_NOTHING, [device], options)
