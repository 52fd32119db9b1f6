"""Reads the name of a target, and records a compile for it."""

import os
import re
from collections.abc import Iterator
from typing import Any

from nbprof._attribute.recording import Program, Recording
from nbprof._errors import DeviceError, OptionError
from nbprof._frames import Classifier
from nbprof._interrupts import ignoring
from nbprof._jax import failures, gpu_compiler, traced
from nbprof._jax.gpu_compiler import Outcome
from nbprof._jax.gpu_plugin import PER_HOST
from nbprof._jax.gpu_worker import Compiled, Refused
from nbprof._jax.names import MissingName, explain
from nbprof._model import Path
from nbprof._model.gpus import GPUS, Target
from nbprof._program import proto
from nbprof._program.memory import assignment
from nbprof._program.traced import with_traced_ops
from nbprof._record.peaks import rows_of
from nbprof._units import counted

_NAME = re.compile(r"(?:(\d{1,5})\s*[x*\N{MULTIPLICATION SIGN}]\s*)?(?:nvidia\s+)?(.*)", re.S)
_DEFAULT_FRACTION = 0.75
_FRACTION_VARIABLES = ("XLA_CLIENT_MEM_FRACTION", "XLA_PYTHON_CLIENT_MEM_FRACTION")
_MAX_VALUES = 20
_MAX_CHARACTERS = 300


def parse(target: object) -> Target:
    parts = _NAME.fullmatch(target.strip().lower()) if isinstance(target, str) else None
    name = re.sub(r"[\s_]+", "-", parts[2]) if parts else ""
    if not parts or name not in GPUS:
        close = [one for one in GPUS if name and one.startswith(f"{name}-")]
        *first, last = map(repr, close or GPUS)
        raise OptionError(
            f"There is no target {target!r}. Give {', '.join(first)} or {last}, or several of one "
            "kind, as in '8 x h100'. Without a target, inspect compiles for this machine."
        )
    count = int(parts[1] or 1)
    if not count or (count > PER_HOST and count % PER_HOST):
        raise OptionError(
            f"A target cannot have {count} devices. Give 1 to {PER_HOST}, or a multiple of "
            f"{PER_HOST} for several hosts."
        )
    return Target(GPUS[name], count, _memory_fraction())


def _memory_fraction() -> float:
    for variable in _FRACTION_VARIABLES:
        with ignoring(KeyError, ValueError):
            if (fraction := float(os.environ[variable])) > 0:
                return min(fraction, 1)
    return _DEFAULT_FRACTION


def compile_for(target: Target, fn: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
    try:
        return gpu_compiler.compile_for(target, fn, args, kwargs)
    except MissingName as error:
        raise DeviceError(
            f"nbprof cannot compile for a target, since {explain(error)}. Upgrade nbprof, or leave "
            "out `target` to compile for this machine."
        ) from error


def add_outcome(
    recording: Recording, outcome: Outcome, classifier: Classifier, caller: Path
) -> list[str]:
    """Return the names of the devices that the program runs on."""
    target, gpu = outcome.target, outcome.target.gpu
    row = {"label": gpu.label, "memory_bytes": gpu.memory_bytes, "cache_bytes": gpu.cache_bytes}
    limit_bytes = int(gpu.memory_bytes * target.memory_fraction)
    recording.add_rows("targets", [row | {"limit_bytes": limit_bytes}])
    recording.add_rows("peaks", rows_of("gpu", gpu.kind))
    if isinstance(outcome.result, Refused):
        _add_refusal(recording, outcome, outcome.result.message, classifier, caller)
    else:
        recording.programs = [_program(outcome.result, outcome.jaxpr)]
    recording.notes += _notes(outcome)
    return [f"gpu:{number}" for number in range(outcome.request.devices)]


def _program(compiled: Compiled, jaxpr: Any) -> Program:
    module, assigned = assignment.dumped_for_gpu(compiled.dump)
    data = assignment.attached(proto.reduced(module), assigned)
    with ignoring(Exception):  # Lines then rest on the compiled program alone.
        if jaxpr is not None and (ops := traced.traced_ops(jaxpr)):
            data = with_traced_ops(data, ops)
    return Program(proto.parse(module).name, data, compiled.text, compiled.memory)


def _add_refusal(
    recording: Recording, outcome: Outcome, message: str, classifier: Classifier, caller: Path
) -> None:
    """XLA words a program's being too large in many ways, so its values are asked as well."""
    target, values = outcome.target, failures.largest_values(outcome.jaxpr, _MAX_VALUES)
    room = target.gpu.memory_bytes * outcome.request.devices
    if not (values and (values[0].bytes > room or _is_about_memory(message))):
        raise DeviceError(
            f"XLA cannot compile {outcome.name} for the {target.gpu.label}. {_way_out(message)}\n\n"
            f"{message}"
        )
    first_line = message.partition("\n")[0][:_MAX_CHARACTERS]
    recording.add_rows("exhaustions", [{"message": first_line, "stack": caller}])
    rows = [
        {"function": outcome.name, "stack": classifier.path(value.frames)}
        | {"op": value.op, "type": value.type, "bytes": value.bytes}
        for value in values
    ]
    recording.add_rows("traced_values", rows)


def _is_about_memory(message: str) -> bool:
    """A kernel that asks for too much shared memory has nothing to do with the program's size."""
    return "RESOURCE_EXHAUSTED" in message and "shared memory" not in message.lower()


def _way_out(message: str) -> str:
    if re.search(r"ptxas|libdevice|nvlink", message, re.I):
        return 'It needs NVIDIA\'s compiler, which `pip install "jax[cuda13]"` brings.'
    return "Try another target, or inspect the function without the part that is named below."


def _notes(outcome: Outcome) -> Iterator[str]:
    target, request = outcome.target, outcome.request
    yield (
        f"XLA compiled this for the {target.gpu.label} from a description of it, and tuned no "
        "kernel. On a real one it may choose other kernels for products and convolutions, whose "
        "scratch memory is not counted here."
    )
    if request.devices < target.devices:
        yield (
            f"Nothing is sharded, so the program uses one of the {target.devices} devices. Give "
            "its arguments shardings, which may be on a `jax.sharding.AbstractMesh`."
        )
    elif request.devices > 1 and (free := sum(request.free_arguments)):
        yield (
            f"No sharding was given for {counted(free, 'argument')}. XLA chose for them, as it "
            "does for arrays that are not committed to devices."
        )
    text = outcome.result.text if isinstance(outcome.result, Compiled) else ""
    if "fallback sort" in outcome.log and " sort(" in text:
        yield "A real GPU would sort with CUB, which needs scratch memory that is not counted here."
    if "__cudnn$fmha" in text:
        yield (
            "cuDNN was not asked whether it has this attention for the target, nor for its scratch "
            "memory. In the backward pass, expect about one float32 copy of the queries more."
        )
