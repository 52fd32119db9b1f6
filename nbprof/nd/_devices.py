"""Devices by kind and number. Nothing falls back to another device."""

import contextlib
from typing import Any

import jax

from nbprof._errors import DeviceError

_KINDS = ("cpu", "gpu", "tpu")


def cpu(index: int = 0) -> Any:
    """Return a CPU device. There is one, unless `jax_num_cpu_devices` was set."""
    return _find("cpu", index)


def gpu(index: int = 0) -> Any:
    """Return a GPU, or raise an error that lists the devices present."""
    return _find("gpu", index)


def tpu(index: int = 0) -> Any:
    """Return a TPU, or raise an error that lists the devices present."""
    return _find("tpu", index)


def wait_all() -> None:
    """Wait until every live array, on every device, has been computed."""
    for kind in _KINDS:
        if _present(kind):
            jax.block_until_ready([a for a in jax.live_arrays(kind) if not a.is_deleted()])


def check_device(device: Any) -> Any:
    """Return `device`, or JAX's default device for None."""
    if device is None:
        device = jax.config.jax_default_device
        return device if isinstance(device, jax.Device) else jax.local_devices(backend=device)[0]
    if not isinstance(device, jax.Device):
        raise DeviceError(f"{device!r} is not a device. Give one of: {_listing()}.")
    return device


def label(device: Any) -> str:
    """Return the call that gives `device`, such as `cpu(1)`."""
    for kind in _KINDS:
        if device in (devices := _present(kind)):
            return f"{kind}({devices.index(device)})"
    return str(device)


def _present(kind: str) -> list[Any]:
    with contextlib.suppress(RuntimeError):
        return list(jax.local_devices(backend=kind))
    return []


def _listing() -> str:
    return ", ".join(f"nd.{label(device)}" for kind in _KINDS for device in _present(kind))


def _find(kind: str, index: int) -> Any:
    devices = _present(kind)
    if hasattr(index, "__index__") and 0 <= index < len(devices):
        return devices[index]
    remedy = "Use one of them."
    if not devices and kind != "cpu":
        remedy = f"To use a {kind.upper()}, install the build of JAX for it."
    elif kind == "cpu":
        remedy = 'For more CPUs, call jax.config.update("jax_num_cpu_devices", N) before using JAX.'
    raise DeviceError(
        f"There is no nd.{kind}({index!r}). The devices present are {_listing()}. {remedy}"
    )
