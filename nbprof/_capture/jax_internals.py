"""The one module that reaches for JAX's private names. Checked on JAX 0.10 and 0.12.

Names are looked up when a capture starts, so that a missing one costs only what needs it.
"""

import functools
import importlib
import inspect
import os
from collections.abc import Iterator
from typing import Any

_NAMES = {
    "Array": "jax._src.array:ArrayImpl",
    "ExecuteReplicated": "jax._src.interpreters.pxla:ExecuteReplicated",
    "IndexUpdateRef": "jax._src.numpy.array_methods:_IndexUpdateRef",
    "KeyArray": "jax._src.random.prng:PRNGKeyArray",
    "PjitFunction": "jax._src.lib:_jax.PjitFunction",
    "ResultHandler": "jax._src.lib:_jax.ResultHandler",
    "Traceback": "jax._src.lib:_jax.Traceback",
    "ad": "jax._src.interpreters.ad:",
    "backends": "jax._src.xla_bridge:_backends",
    "callback": "jax._src.callback:",
    "config": "jax._src.config:",
    "core": "jax._src.core:",
    "debugging": "jax._src.debugging:",
    "dispatch": "jax._src.dispatch:",
    "distributed_state": "jax._src.distributed:global_state",
    "jaxlib": "jax._src.lib:_jax",
    "mlir": "jax._src.interpreters.mlir:",
    "partial_eval": "jax._src.interpreters.partial_eval:",
    "pjit": "jax._src.pjit:",
    "profile_state": "jax._src.profiler:_profile_state",
    "profiler": "jax._src.lib:_profiler",
    "pxla": "jax._src.interpreters.pxla:",
    "source_info": "jax._src.source_info_util:",
    "trace_context": "jax._src.core:trace_ctx",
    "trace_state_clean": "jax._src.core:trace_state_clean",
    "xla_client": "jax._src.lib:xla_client",
}
_ARRAY_APIS = ("numpy", "nn", "random", "scipy", "ops", "image")


class MissingName(LookupError):
    """This version of JAX lacks a private name."""


def find(name: str, *attributes: str) -> Any:
    """Return the private object known here as `name`, or an attribute path below it."""
    module, path = _NAMES[name].split(":")
    steps = [*filter(None, path.split(".")), *attributes]
    try:
        found = importlib.import_module(module)
        for step in steps:
            found = getattr(found, step)
    except (ImportError, AttributeError) as error:
        raise MissingName(".".join([module, *steps])) from error
    return found


def started_backends() -> list[Any]:
    """Return the clients that are up, without starting any."""
    return list(find("backends").values())


def default_devices() -> list[tuple[int, str, int]]:
    """Return the id, platform and tracer's number of this process's devices, starting none."""
    clients = sorted(started_backends(), key=lambda client: client.platform == "cpu")
    devices = clients[0].local_devices() if clients else []
    return [(d.id, d.platform, d.id if d.platform == "cpu" else at) for at, d in enumerate(devices)]


def function_name(function: Any) -> str:
    """Return the name of a compiled function that has no `__name__`, as AOT ones do not."""
    name = str(function.__getstate__()["function_name"])
    return bare_program_name(name)


def layout_text(array: Any) -> str:
    """Return a layout as XLA prints it, as in `{1,0}`, or "". The public `format` takes 2 µs."""
    try:
        return "" if array.is_deleted() else str(array._pjrt_layout)
    except (AttributeError, RuntimeError):
        return ""


def jitted(function: Any) -> Any:
    """Return the function that a `PjitFunction` compiles, or None for one of JAX's inner ones."""
    return getattr(function, "_fun", None)


def pmapped_name(function: Any) -> str:
    """Return the name of the function that `pmap` made `function` of, or "" if it did not."""
    if getattr(function, "__module__", "") != "jax._src.pmap":
        return ""
    inner = inspect.unwrap(function)
    cells = dict(zip(inner.__code__.co_freevars, inner.__closure__ or (), strict=True))
    mapped = cells["fun"].cell_contents if "fun" in cells else None
    if hasattr(mapped, "call_wrapped"):  # Before JAX 0.12.2.
        mapped = getattr(mapped, "f", None)
    return str(getattr(getattr(mapped, "func", mapped), "__name__", "pmap"))


def jit_parameters(function: Any) -> tuple[Any, tuple[int, ...], tuple[str, ...]]:
    """Return the `inspect.Signature` of a `PjitFunction`, and its static numbers and names."""
    if (info := getattr(function, "_jit_info", None)) is None:
        return None, (), ()
    return info.fun_signature, info.static_argnums, info.static_argnames


def may_donate(function: Any) -> bool:
    info = getattr(function, "_jit_info", None)
    return info is None or bool(info.donate_argnums or info.donate_argnames)


def primitive_parameters(function: Any) -> dict[str, Any]:
    """Return the parameters that an eager primitive was compiled for."""
    if not getattr(target := jitted(function), "_apply_primitive", False):
        return {}
    return dict(inspect.getclosurevars(target).nonlocals.get("params", {}))


def compiled_count(function: Any) -> int:
    return int(function._cache_size())


def traced_for(function: Any) -> Iterator[tuple[Any, ...]]:
    """Yield the settings, static values and names, other names, trees and types of each trace."""
    target = jitted(function)
    for reference, context, arguments, *_ in find("pjit", "_infer_params_cached", "cache_keys")():
        if reference() is target:
            info, given, avals, *_ = arguments
            if info is function._jit_info:
                statics = given.static_args, given.static_arg_names
                yield context, *statics, given.dynamic_arg_names, given.dynamic_arg_treedefs, avals


def is_staging(context: Any) -> bool:
    """Tell whether ops go into a program now, or run, as they do under an eager grad or vmap."""
    trace = context.trace
    while trace is not None and type(trace).__name__ != "DynamicJaxprTrace":
        trace = getattr(trace, "parent_trace", None)
    return trace is not None


def settings() -> tuple[object, ...]:
    """Return the settings that JAX traces anew for."""
    return tuple(find("config", "trace_context")())


def setting_names() -> tuple[str, ...]:
    return tuple(find("config", "trace_context_names")())


def is_jaxpr(value: object) -> bool:
    return type(value).__name__ in ("Jaxpr", "ClosedJaxpr")


def jaxprs_among(parameters: dict[str, Any]) -> Iterator[Any]:
    for parameter in parameters.values():
        yield from filter(is_jaxpr, parameter if type(parameter) is tuple else (parameter,))


def jaxpr_source(jaxpr: Any) -> str:
    """Return what was traced, as `name at file:line`."""
    return str(jaxpr.debug_info.func_src_info)


def jaxpr_name(jaxpr: Any) -> str:
    return jaxpr_source(jaxpr).partition(" at ")[0]


def jaxpr_inputs(jaxpr: Any) -> tuple[list[str], list[Any]]:
    types = [variable.aval for variable in jaxpr.invars]
    names = jaxpr.debug_info.arg_names or ()
    if len(set(names)) != len(types):
        names = [f"args[{at}]" for at in range(len(types))]
    return list(names), types


def is_jaxs_own(jaxpr: Any) -> bool:
    """Tell whether `jaxpr` is that of a jitted function of JAX's, such as `jnp.where`."""
    source = jaxpr_source(jaxpr).partition(" at ")[2].removeprefix(directory())
    return source.startswith(tuple(f"_src{os.sep}{part}" for part in _ARRAY_APIS))


@functools.cache
def directory() -> str:
    return os.path.dirname(importlib.import_module("jax").__file__ or "") + os.sep


def bare_program_name(name: str) -> str:
    """Turn `jit(step)` into `step`."""
    return name[4:-1] if name.startswith("jit(") and name.endswith(")") else name


def named_scopes(context: Any) -> list[str]:
    """Return the `named_scope`s of a source info context, less JAX's transformations."""
    return [str(item.name) for item in context.name_stack.stack if type(item).__name__ == "Scope"]


def user_trace_is_open() -> bool:
    state = find("profile_state")
    # JAX 0.10 calls it `profile_session`.
    return bool(getattr(state, "session", None) or getattr(state, "profile_session", None))


def exclude_from_source_info(directory: str) -> None:
    """Keep frames under `directory` out of the source lines of traced ops."""
    find("source_info", "register_exclusion")(directory)


def include_in_source_info(directory: str) -> None:
    """Undo `exclude_from_source_info`."""
    find("source_info", "_exclude_paths").remove(directory)
    find("source_info", "_exclude_path_regex").cache_clear()
    find("source_info", "is_user_filename").cache_clear()
