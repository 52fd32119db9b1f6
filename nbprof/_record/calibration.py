"""Measures the peak compute and bandwidth of a device, with XLA's own best kernels."""

import contextlib
import math
import warnings
from collections.abc import Callable
from time import perf_counter
from typing import Any

import jax
import jax.numpy as jnp

from nbprof._errors import DeviceError, OptionError
from nbprof._jax import jaxprs
from nbprof._record import peaks
from nbprof._record.run_queue import RunQueue

SECONDS_EACH = 0.4
LONG_ENOUGH_S = 0.015  # Beside a run this long, its launch takes no time.
MATRIX_SIZES = (512, 1024, 2048, 4096, 8192)
STREAM_BYTES = 256 << 20  # Past the caches, and within a small container's memory.
_STREAMS_AT_ONCE = 4
# From wide to narrow, each with the type of its sums if that is another one.
_NARROW: dict[str, tuple[Any, ...]] = {
    "bf16": (jnp.bfloat16,),
    "f16": (jnp.float16,),
    "f8": (jnp.float8_e4m3fn, jnp.bfloat16),
    "i8": (jnp.int8, jnp.int32),
}
_NARROW_ON_CPU = ("bf16", "i8")  # It converts the others.
_BUSY = 0.5  # Time held up by other processes, for each unit of time that our threads ran.


def calibrate(device: Any, force: bool) -> peaks.Calibration:
    device = _device(device)
    if not force and (known := peaks.recall(device)):
        return known
    queue = RunQueue()
    queue.switch(True)
    try:
        measured = _measure(device)
    except jax.errors.JaxRuntimeError as error:
        raise DeviceError(
            f"{device} could not be calibrated: {error}. If its memory is full, free some."
        ) from error
    threads = queue.threads()
    held_up_ns = sum(thread.held_up_ns for thread in threads)
    if device.platform == "cpu" and held_up_ns > _BUSY * sum(t.running_ns for t in threads):
        measured = measured._replace(was_busy=True)
    try:
        peaks.remember(device, measured)
    except OSError as error:
        warnings.warn(
            f"The peaks last only as long as this process, since they cannot be cached ({error}) "
            "Set XDG_CACHE_HOME to a folder that you can write to.",
            stacklevel=3,
        )
    return measured


def _device(given: Any) -> Any:
    if given is None:
        given = jax.config.jax_default_device
    if given is None or isinstance(given, str):
        try:
            return jax.local_devices(backend=given)[0]
        except RuntimeError as error:
            raise DeviceError(
                f"There is no {given or 'default'} device to calibrate: {error}"
            ) from None
    if not isinstance(given, jax.Device):
        raise OptionError(
            f'device is one of jax.local_devices(), or a platform such as "cpu", not {given!r}.'
        )
    return given


def _measure(device: Any) -> peaks.Calibration:
    # The user's settings must neither slow these programs nor forbid them.
    with (
        jaxprs.without_mesh(),
        jax.default_device(device),
        jax.disable_jit(False),
        jax.debug_nans(False),
        jax.debug_infs(False),
        jax.transfer_guard("allow"),
        jax.default_matmul_precision("default"),
    ):
        return peaks.Calibration(device.device_kind, _rates(device.platform), _bandwidth())


def _rates(platform: str) -> dict[str, float]:
    best = _compute(jnp.float32)
    rates = {"f32": best}
    if platform == "gpu":  # That was TF32, where the GPU has it.
        with jax.default_matmul_precision("highest"):
            rates = {"f32": _compute(jnp.float32), "tf32": best}
    for name, types in _NARROW.items():
        if platform != "cpu" or name in _NARROW_ON_CPU:
            with contextlib.suppress(jax.errors.JaxRuntimeError):
                # A device that is slower in a narrow type can work in a wider one.
                rates[name] = best = max(_compute(*types), best)
    with contextlib.suppress(jax.errors.JaxRuntimeError), jaxprs.enable_x64(True):
        rates["f64"] = _compute(jnp.float64)
    return rates


def _compute(dtype: Any, into: Any = None) -> float:
    """Return the FLOPs per second of a matrix product that is just large enough."""
    # A GPU multiplies types of 8 bits only along the rows of both factors.
    formula, into = ("ij,kj->ik", into) if into else ("ij,jk->ik", dtype)
    best = 0.0
    for size in MATRIX_SIZES:
        matrix = jnp.ones((size, size), dtype)
        # Into a donated buffer, since fresh memory is slow on its first use.
        product = jax.jit(
            lambda _, a: jnp.einsum(formula, a, a, preferred_element_type=into),
            donate_argnums=0,
            keep_unused=True,
        )
        seconds = _fastest(product, jnp.ones_like(matrix, into), matrix, budget_s=0)
        is_last = seconds > LONG_ENOUGH_S or size == MATRIX_SIZES[-1]
        if is_last:
            again = _fastest(product, jnp.ones_like(matrix, into), matrix, budget_s=SECONDS_EACH)
            seconds = min(seconds, again)
        best = max(best, 2 * size**3 / seconds)
        if is_last:
            break
    return best


def _bandwidth() -> float:
    """Return the bytes per second of an update in place, or of a sum if that is faster."""
    shape = (STREAM_BYTES // 4 // 4096, 4096)
    update = jax.jit(lambda x: x + 1, donate_argnums=0)
    update_s = _fastest(
        update, jnp.ones(shape, jnp.float32), budget_s=SECONDS_EACH, calls=_STREAMS_AT_ONCE
    )
    total = jax.jit(lambda _, x: x.sum(axis=1))
    sum_s = _fastest(
        total,
        jnp.ones(shape[0], jnp.float32),
        jnp.ones(shape, jnp.float32),
        budget_s=SECONDS_EACH / 2,
        calls=_STREAMS_AT_ONCE,
    )
    return max(2 * STREAM_BYTES / update_s, STREAM_BYTES / sum_s)


def _fastest(
    step: Callable[..., Any], state: Any, *fixed: Any, budget_s: float, calls: int = 1
) -> float:
    """Return the shortest time of `state = step(state, *fixed)`. Noise only ever adds to it."""
    state = step(state, *fixed).block_until_ready()
    best_s, rounds, until = math.inf, 0, perf_counter() + budget_s
    while rounds < 2 or perf_counter() < until:
        began = perf_counter()
        for _ in range(calls):
            state = step(state, *fixed)
        state.block_until_ready()
        best_s, rounds = min(best_s, (perf_counter() - began) / calls), rounds + 1
    return best_s
