"""The process in which XLA compiles for a GPU that is not there. It compiles one program.

XLA aborts on some programs, cannot be interrupted, and reads its flags once for each process.
"""

import contextlib
import copyreg
import functools
import importlib
import io
import os
import pickle
import resource
import sys
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from nbprof._jax import gpu_plugin
from nbprof._jax.names import find, jax
from nbprof._model.gpus import Gpu
from nbprof._model.programs import MemoryFigures

PARTITIONER = "jax._src.custom_partitioning"
_PARTITIONER_STEPS = ("propagate_user_sharding", "partition", "infer_sharding_from_operands")
# cuDNN cannot plan its attention without NVIDIA's driver, so XLA gets that as a call that it does
# not know. The names have one length, so that either can replace the other in serialised data.
_ATTENTION, _STAND_IN = b"__cudnn$fmha", b"nbprof$_fmha"


class Request(NamedTuple):
    module: bytes  # MLIR bytecode.
    gpu: Gpu
    devices: int
    free_arguments: list[bool]  # Those whose shardings XLA may choose.
    free_results: list[bool]
    compiler_options: dict[str, Any]
    settings: dict[str, Any]  # Of `jax.config`.
    folder: str  # XLA dumps the program there.


class Question(NamedTuple):
    """A call of a `custom_partitioning` rule, which only the user's process has."""

    function: str
    args: tuple[Any, ...]


class Compiled(NamedTuple):
    dump: bytes  # An HloProto.
    text: str
    memory: MemoryFigures


class Refused(NamedTuple):
    message: str


def send(connection: Connection, message: object) -> None:
    """XLA's shapes and shardings cannot be pickled as they are."""
    xla, data = find("xla_client"), io.BytesIO()
    pickler = pickle.Pickler(data)
    pickler.dispatch_table = copyreg.dispatch_table | {
        xla.Shape: lambda shape: (_shape, (repr(shape),)),
        xla.HloSharding: lambda sharding: (_sharding, (sharding.to_proto(),)),
    }
    pickler.dump(message)
    connection.send_bytes(data.getbuffer())


def _shape(text: str) -> Any:
    return find("xla_client", "Shape")(text)


def _sharding(proto: Any) -> Any:
    return find("xla_client", "HloSharding").from_proto(proto)


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    connection = Connection(int(sys.argv[1]))
    plugin = _start(connection)
    request = connection.recv()
    try:
        send(connection, _compile(request, plugin))
    except RuntimeError as error:
        send(connection, Refused(str(error)))
    os._exit(0)  # Taking XLA apart is slow.


def _start(connection: Connection) -> Any:
    def ask(function: str, *args: Any) -> Any:
        send(connection, Question(function, args))
        answer = connection.recv()
        is_module = function.endswith("_partition")
        return (_hidden(answer[0]), *answer[1:]) if is_module else answer

    importlib.import_module("jax")
    importlib.import_module(f"jax_plugins.xla_cuda{gpu_plugin.cuda_version()}").initialize()
    plugin = find("pxla", "xb", "_backend_factories")["cuda"].c_api
    steps = (functools.partial(ask, f"_custom_partitioning_{x}") for x in _PARTITIONER_STEPS)
    find("xla_client", "register_custom_call_partitioner")(
        "CustomSPMDPartitioning",
        *steps,
        can_side_effecting_have_replicated_sharding=True,
        c_api=plugin,
    )
    return plugin


def _compile(request: Request, plugin: Any) -> Compiled:
    for name, value in request.settings.items():
        jax.config.update(name, value)
    devices = gpu_plugin.devices_of(request.gpu, request.devices, plugin)
    options = find("compiler", "get_compile_options")(
        num_replicas=1,
        num_partitions=len(devices),
        device_assignment=[[device.id for device in devices]],
        env_options_overrides=request.compiler_options | _own_options(request),
    )
    build = options.executable_build_options
    build.allow_spmd_sharding_propagation_to_parameters = request.free_arguments
    build.allow_spmd_sharding_propagation_to_output = request.free_results
    code = _hidden(request.module)
    with find("mlir", "make_ir_context")():
        takes_bytes = jax.version.__version_info__ < (0, 8)
        executable = devices[0].client.compile(
            code if takes_bytes else find("mlir", "ir", "Module").parse(code),
            executable_devices=find("xla_client", "DeviceList")(devices),
            compile_options=options,
        )
    memory = MemoryFigures()
    with contextlib.suppress(RuntimeError):  # JAX 0.7 has them only in the buffer assignment.
        stats, kinds = (
            executable.get_compiled_memory_stats(),
            ("argument", "output", "temp", "alias"),
        )
        memory = MemoryFigures(*(int(getattr(stats, f"{kind}_size_in_bytes")) for kind in kinds))
    # Only the dump has the buffer assignment. XLA may compile small modules of its own, later.
    dump = min(Path(request.folder).glob("*gpu_after_optimizations.hlo.pb"))
    text = dump.with_name(dump.name.replace(".hlo.pb", ".txt")).read_bytes()
    return Compiled(_revealed(dump.read_bytes()), _revealed(text).decode(errors="replace"), memory)


def _hidden(data: bytes) -> bytes:
    return data.replace(_ATTENTION, _STAND_IN)


def _revealed(data: bytes) -> bytes:
    return data.replace(_STAND_IN, _ATTENTION)


def _own_options(request: Request) -> dict[str, Any]:
    return {
        "xla_gpu_autotune_level": 0,  # It would time kernels on the device.
        "xla_gpu_mock_custom_calls": True,  # For attention, and for the user's own FFI targets.
        "xla_dump_to": request.folder,
        "xla_dump_hlo_as_proto": True,
        "xla_dump_hlo_as_text": True,
        "xla_dump_hlo_module_re": ".*",
        "xla_dump_compress_protos": False,
    }
