"""Compiles a function for a target. It is traced and lowered here, and XLA runs in a worker."""

import contextlib
import importlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from nbprof._errors import DeviceError, OptionError
from nbprof._jax import gpu_lowering, gpu_plugin, gpu_worker, staging, targets, traced, wrappers
from nbprof._jax.calls import Topic
from nbprof._jax.gpu_worker import Compiled, Question, Refused, Request
from nbprof._jax.names import find, jax
from nbprof._jax.threads import guarded
from nbprof._model.gpus import Target

# Those of JAX's settings that go into the compiler's options.
_SETTINGS = (
    *("jax_compiler_enable_remat_pass", "jax_disable_most_optimizations"),
    *("jax_memory_fitting_level", "jax_optimization_level", "jax_use_shardy_partitioner"),
    *("jax_exec_time_optimization_effort", "jax_memory_fitting_effort"),
)
_MAIN = "from nbprof._jax.gpu_worker import main; main()"
_EXIT_S = 10
_LOG_LINES = 12


class Outcome(NamedTuple):
    target: Target
    name: str
    staged: staging.Staged
    jaxpr: Any  # Or None.
    request: Request
    result: Compiled | Refused
    log: str  # XLA's warnings.


def compile_for(
    target: Target, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Outcome:
    gpu_plugin.cuda_version()
    if staging.is_stage(function) and not staging.is_traced(function):
        raise OptionError(
            "This was lowered or compiled for another device already, so it cannot take a target. "
            "Give inspect the function itself, or what its `trace` returns."
        )
    # The worker imports JAX while the function is being traced.
    with tempfile.TemporaryDirectory(prefix="nbprof-") as folder, _worker(folder) as worker:
        bare, arguments = staging.without_partials(function, args, kwargs)
        with gpu_lowering.lowering_for(target), gpu_lowering.mesh_for(target, bare, arguments):
            staged = staging.lowered_for(function, args, kwargs)
            lowering = staged.stage._lowering
            request = _request(target, lowering, folder)
            result = _as_compile(worker, lowering, request)
        jaxpr = traced.jaxprs_by_module().get(id(lowering.stablehlo()))
        name = staged.name or lowering._name.removeprefix("jit(").removesuffix(")")
        return Outcome(target, name, staged, jaxpr, request, result, worker.log())


def _request(target: Target, lowering: Any, folder: str) -> Request:
    facts = lowering.compile_args
    free = find("pxla", "get_prop_to_input_output")(
        facts["in_shardings"], facts["out_shardings"], len(facts["ordered_effects"])
    )
    return Request(
        module=find("mlir", "module_to_bytecode")(lowering.stablehlo()),
        gpu=target.gpu,
        devices=facts["num_devices"],
        free_arguments=list(free[0]),
        free_results=list(free[1]),
        compiler_options=dict(lowering._compiler_options_kvs),
        settings={name: value for name, value in jax.config.values.items() if name in _SETTINGS},
        folder=folder,
    )


def _as_compile(worker: "_Worker", lowering: Any, request: Request) -> Compiled | Refused:
    """Let the session hear of it as it does of any compile."""
    dispatch = find("dispatch")
    route = next(x for x in targets.ROUTES if x.topic is Topic.BACKEND_COMPILE and not x.label)
    compile_module = wrappers.wrap(lambda computation: worker.compile(request), route)
    with dispatch.log_elapsed_time(
        "Finished XLA compilation of {fun_name} in {elapsed_time:.9f} sec",
        fun_name=lowering._name,
        event=dispatch.BACKEND_COMPILE_EVENT,
    ):
        result: Compiled | Refused = compile_module(computation=lowering.stablehlo())
    return result


class _Worker(NamedTuple):
    process: subprocess.Popen[bytes]
    connection: Connection
    log_path: Path

    def compile(self, request: Request) -> Compiled | Refused:
        reply = self._exchange(request)
        while isinstance(reply, Question):
            rule = getattr(importlib.import_module(gpu_worker.PARTITIONER), reply.function)
            reply = self._exchange(guarded(rule, *reply.args))
        return reply

    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def _exchange(self, message: object) -> Compiled | Refused | Question:
        with contextlib.suppress(EOFError, ConnectionError):
            gpu_worker.send(self.connection, message)
            reply: Compiled | Refused | Question = self.connection.recv()
            return reply
        code = self.process.wait(_EXIT_S)
        lines = [line for line in self.log().splitlines() if not line.lstrip().startswith("@")]
        words = "\n".join(lines[-_LOG_LINES:])
        if code >= 0:
            raise DeviceError(f"The process that compiles for a target failed:\n{words}")
        if code == -signal.SIGKILL:
            raise DeviceError(
                "The process that compiles for a target was killed, as happens when this "
                "machine's memory runs out. Pass large arrays as arguments, not as constants."
            )
        fatal = next((line.partition("] ")[2] for line in lines if line.startswith("F")), words)
        return Refused(f"XLA crashed ({signal.strsignal(-code)}). {fatal}".strip())


@contextlib.contextmanager
def _worker(folder: str) -> Iterator[_Worker]:
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(os.path.abspath(entry) for entry in sys.path),
        "JAX_PLATFORMS": "cpu",
        "JAX_SKIP_CUDA_CONSTRAINTS_CHECK": "1",  # It needs NVIDIA's driver.
        "CUDA_VISIBLE_DEVICES": "",  # A real GPU is the user's.
        "JAX_ENABLE_COMPILATION_CACHE": "false",
        "TF_CPP_MIN_LOG_LEVEL": "1",
    }
    (ours, theirs), log_path = socket.socketpair(), Path(folder, "log")
    with Connection(ours.detach()) as connection:
        with theirs, log_path.open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _MAIN, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                pass_fds=[theirs.fileno()],
            )
        try:
            yield _Worker(process, connection, log_path)
        finally:
            process.kill()
            process.wait()
