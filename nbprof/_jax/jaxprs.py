"""What the NaN check has to know about the insides of JAX's programs, refs and arrays."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from nbprof._frames import RawFrames
from nbprof._jax.functions import is_jaxpr, is_old_pmap, jitted
from nbprof._jax.names import find, is_before, jax
from nbprof._jax.stacks import raw_frames

_READ_ONLY_WITH_STRIDES = 0x11C  # PyBUF_FULL_RO
_TRACING = ("trace_to_jaxpr", "trace_to_jaxpr_dynamic")
_IS_BACKWARD = {("Transform", "transpose"): True, ("Scope", "rematted_computation"): False}


def require_names() -> None:
    """Raise now if this JAX lacks a name without which the check would be wrong."""
    find("core", "EvalTrace"), find("trace_context"), find("ad", "backward_pass3")


def has_whole_stacks() -> bool:
    """Tell whether an op's traceback goes on past the function that was traced, as in JAX 0.7."""
    return not hasattr(find("jaxlib"), "TracebackScope")


def traced_frames(traceback: Any) -> RawFrames:
    """Return the frames of an op's traceback, up to where its function began to be traced."""
    frames = raw_frames(traceback or ())
    ends = (at for at, (code, _) in enumerate(frames) if code.co_name in _TRACING)
    return frames[: next(ends, None)]


def source_of(source_info: Any) -> tuple[Any, bool | None]:
    """Return the stack that wrote an op, and whether it is part of a backward pass.

    Either is None if only the op around it can tell. What `remat` computes again is forward.
    """
    marks = [(type(item).__name__, item.name) for item in source_info.name_stack.stack]
    phases = [_IS_BACKWARD[mark] for mark in marks if mark in _IS_BACKWARD]
    return source_info.traceback, phases[-1] if phases else None


def is_under_jvp(source_info: Any) -> bool:
    return any(item.name == "jvp" for item in source_info.name_stack.stack)


def traced_call(function: Any, args: Any, kwargs: Any) -> tuple[Any, list[Any]]:
    """Return the closed jaxpr that a call of a `PjitFunction` has run, and its flat arguments."""
    if (target := jitted(function)) is None:
        return _closed_over(function, "jaxpr"), list(args)
    traced, arguments = find("pjit", "_infer_params")(target, function._jit_info, args, kwargs)
    return traced.params["jaxpr"], list(arguments)


def donated_parameters(function: Any) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """Return the positions and the names of the arguments that a function may donate."""
    if is_old_pmap(function):
        return function._donate_tuple, ()
    if (info := getattr(function, "_jit_info", None)) is not None:
        numbers = info.donate_argnums
        if is_before(0, 10):  # JAX 0.7 counts only the arguments that are not static.
            static = info.static_argnums
            numbers = tuple({at + shift for at in numbers for shift in range(len(static) + 1)})
        return numbers, info.donate_argnames
    donated = _closed_over(function, "donated_invars")
    return tuple(at for at, is_donated in enumerate(donated) if is_donated), ()


def _closed_over(function: Any, name: str) -> Any:
    """Under a transformation JAX makes a `PjitFunction` from a jaxpr, and only a closure has it."""
    miss = function.__getstate__()["cache_miss"]
    return miss.__closure__[miss.__code__.co_freevars.index(name)].cell_contents


def compiled_from(compiled: Any) -> tuple[Any, Any]:
    """Return the debug info and the argument types of the jaxpr behind a `jax.stages.Compiled`."""
    info = compiled._executable._all_args_info
    return info.debug_info, info.in_avals[len(compiled._params.const_args) :]


def without_refs(jaxpr: Any) -> tuple[Any, list[Any]]:
    """Return a closed jaxpr of plain arrays, and the refs that `jaxpr` closed over.

    Those become its last arguments, and the last values of all refs become its last outputs.
    """
    if jaxpr.jaxpr.is_high:
        module = find("partial_eval")  # JAX 0.7 has only the second.
        jaxpr = getattr(module, "lower_jaxpr2", module.lower_jaxpr)(jaxpr)
    ref_type = find("pxla", "AbstractRef")
    if any(isinstance(x.aval, ref_type) for x in (*jaxpr.constvars, *jaxpr.invars)):
        jaxpr, _, mutation = find("pxla", "_discharge_refs")(jaxpr)
        return jaxpr, list(mutation.in_mut)
    if find("core", "internal_mutable_array_effect") in jaxpr.effects:
        jaxpr = find("pxla", "_discharge_internal_refs")(jaxpr)
    return jaxpr, []


def buffer_of(value: Any) -> Any:
    """Return the array that a ref writes to in place, or anything else as it is."""
    return value._refs._buf if type(value).__name__ == "Ref" else value


def ref_buffers(program: Any, args: Any) -> list[Any]:
    """Return the arrays that an `ExecuteReplicated` will write to."""
    refs = [*args, *program.mut.in_mut] if program.mut else []
    return [buffer for ref in refs if (buffer := buffer_of(ref)) is not ref]


def read_shards(array: Any) -> list[tuple[Any, Any]]:
    """Return this process's distinct parts of an array, by index, and leave no copy cached."""
    if len(array.sharding.device_set) == 1:
        return [(..., _read(array))]
    parts = {str(shard.index): shard for shard in array.addressable_shards}
    return [(shard.index, _read(shard.data)) for shard in parts.values()]


def _read(array: Any) -> Any:
    # On the CPU, the buffer protocol takes a quarter of the time.
    if export := getattr(type(array), "__buffer__", None):
        export = getattr(export, "__wrapped__", export)
        try:
            return np.asarray(export(array, _READ_ONLY_WITH_STRIDES))
        except BufferError:  # Another device, or a dtype that NumPy lacks.
            pass
    return array._single_device_array_to_np_array_did_copy()[0]


def key_data(keys: Any) -> Any:
    return keys._base_array


def is_literal(atom: Any) -> bool:
    return type(atom).__name__ == "Literal"


def all_jaxprs_among(parameters: dict[str, Any]) -> Iterator[Any]:
    """Like `jaxprs_among`, but also look into named tuples, as a linear solve has."""
    for parameter in parameters.values():
        yield from filter(is_jaxpr, parameter if isinstance(parameter, tuple) else (parameter,))


def split_scan_operands(parameters: dict[str, Any], operands: list[Any]) -> list[list[Any]]:
    """Return the constants, the carry and what is scanned over."""
    if "ft_in" in parameters:
        return [list(part) for part in parameters["ft_in"].update(operands).unpack()]
    middle = parameters["num_consts"]  # JAX 0.10
    end = middle + parameters["num_carry"]
    return [operands[:middle], operands[middle:end], operands[end:]]


def manual_axes(parameters: dict[str, Any]) -> dict[Any, int]:
    """Return the sizes of the axes that a `shard_map` maps over."""
    sizes = parameters["mesh"].shape.items()
    manual = parameters.get("newly_manual_axes", parameters.get("manual_axes", ()))  # JAX 0.7
    return {axis: size for axis, size in sizes if axis in manual}


@contextlib.contextmanager
def context_without_mesh(equation: Any) -> Iterator[None]:
    """Enter the settings that an equation was traced with, such as those of the PRNG."""
    with equation.ctx.manager, without_mesh():
        yield


def without_mesh() -> Any:
    """This is `jax.set_mesh(None)`, which JAX 0.7 refuses."""
    return jax.set_mesh(jax.sharding.Mesh(np.empty((), object), ()))


def enable_x64(is_on: bool) -> Any:
    """This is `jax.enable_x64`, which JAX 0.7 lacks."""
    return find("config", "enable_x64")(is_on)


def bind(primitive: Any, operands: list[Any], parameters: dict[str, Any]) -> Any:
    """Run the primitive of an equation."""
    given = primitive.get_bind_params(parameters)
    functions, given = given if isinstance(given, tuple) else ((), given)  # A pair in JAX 0.7.
    return primitive.bind(*functions, *operands, **given)
