"""JAX's CUDA plugin, and the devices that it makes up from a description of a GPU."""

import functools
import importlib.metadata
import sys
from typing import Any

from nbprof._errors import DeviceError
from nbprof._jax.names import find, jax
from nbprof._model.datasheets import datasheet
from nbprof._model.gpus import Gpu

PER_HOST = 8
_OLDEST_JAX = (0, 7, 2)
_CUDA_VERSIONS = (13, 12)
# XLA goes by these to tell which library calls it may make.
CUDNN, _CUB = (9, 12), "3.1.2"


def cuda_version() -> int:
    """Return the major version of CUDA that the installed plugin is for."""
    if sys.platform != "linux":
        raise DeviceError(
            "A target needs JAX's CUDA plugin, which exists only for Linux. Inspect there, or in "
            "WSL or a container, or leave out `target` to compile for this machine."
        )
    if jax.version.__version_info__ < _OLDEST_JAX:
        raise DeviceError(
            f"A target needs JAX {'.'.join(map(str, _OLDEST_JAX))} or later, and this is "
            f'{jax.__version__}. Run `pip install -U "jax[cuda12]"`, and restart Python.'
        )
    wanted = importlib.metadata.version("jaxlib")
    for version in _CUDA_VERSIONS:
        if (
            _installed(f"jax-cuda{version}-pjrt")
            == _installed(f"jax-cuda{version}-plugin")
            == wanted
        ):
            return version
    raise DeviceError(
        f"A target needs JAX's CUDA plugin at jaxlib's version, {wanted}, but no GPU. Run "
        f'`pip install "jax[cuda13]=={jax.__version__}"` and restart Python, or leave out `target` '
        "to compile for this machine."
    )


def _installed(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def devices_of(gpu: Gpu, count: int, plugin: Any = None) -> tuple[Any, ...]:
    """Return devices that can be compiled for, and can hold no array."""
    hosts = max(count // PER_HOST, 1)
    topology = find("xla_client", "make_c_api_device_topology")(
        plugin or _plugin(),
        "",
        target_config=_description(gpu),
        topology=f"{hosts}x1x{count // hosts}",
    )
    return tuple(topology._make_compile_only_devices())


@functools.cache
def _plugin() -> Any:
    """Load it under a name of its own, so that JAX's choice of a backend does not see it."""
    package = importlib.metadata.distribution(f"jax-cuda{(version := cuda_version())}-pjrt")
    library = package.locate_file(f"jax_plugins/xla_cuda{version}/xla_cuda_plugin.so")
    return find("xla_client", "load_pjrt_plugin_dynamically")("nbprof_cuda", str(library))


def _description(gpu: Gpu) -> str:
    """Return XLA's GpuTargetConfigProto, as text."""
    core, (major, minor), sheet = gpu.core, gpu.core.capability, datasheet(gpu.kind)
    assert sheet is not None
    features = "feature_extension: ACCELERATED_FEATURES" if major >= 9 else ""
    # Older plugins do not know these fields.
    newer = f'name: "{gpu.kind}"  dnn_version: "{CUDNN[0]}.{CUDNN[1]}.0"  cub_version: "{_CUB}"'
    return f"""
        platform_name: "CUDA"  device_description_str: "{gpu.kind}"
        dnn_version_info {{ major: {CUDNN[0]} minor: {CUDNN[1]} }}
        gpu_device_info {{
          cuda_compute_capability {{ major: {major} minor: {minor} {features} }}
          core_count: {gpu.cores}  fpus_per_core: {core.lanes}  clock_rate_ghz: {gpu.clock_ghz}
          device_memory_size: {gpu.memory_bytes}  l2_cache_size: {gpu.cache_bytes}
          memory_bandwidth: {round(sheet.bytes_per_s)}
          threads_per_warp: 32  threads_per_block_limit: 1024
          threads_per_core_limit: {core.threads}
          block_dim_limit_x: 2147483647  block_dim_limit_y: 65535  block_dim_limit_z: 65535
          registers_per_core_limit: 65536  registers_per_block_limit: 65536
          shared_memory_per_core: {core.shared_bytes}  shared_memory_per_block: 49152
          shared_memory_per_block_optin: {core.block_shared_bytes}
          {newer if jax.version.__version_info__ >= (0, 12) else ""}
        }}"""
