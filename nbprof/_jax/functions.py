"""What JAX's jitted functions and their traced programs say about themselves."""

import inspect
import os
from collections.abc import Iterator
from typing import Any

from nbprof._jax.context import directory
from nbprof._jax.names import jax

_ARRAY_APIS = ("numpy", "nn", "random", "scipy", "ops", "image")


def function_name(function: Any) -> str:
    """Return the name of a `PjitFunction`. One compiled ahead of time has no `__name__`."""
    name = pmapped_name(function) or getattr(function, "__name__", None)
    return str(name or bare_program_name(function.__getstate__()["function_name"]))


def executable_of(program: Any) -> Any:
    """Return XLA's executable of an `ExecuteReplicated`."""
    return program.xla_executable


def jitted(function: Any) -> Any:
    """Return the function that a `PjitFunction` compiles, or None for one of JAX's inner ones."""
    return getattr(function, "_fun", None)


def pmapped_name(function: Any) -> str:
    """Return the name of the function that `pmap` made `function` of, or "" if it did not."""
    if is_old_pmap(function):
        return str(getattr(function, "__name__", "pmap"))
    if getattr(function, "__module__", "") != "jax._src.pmap":
        return ""
    inner = inspect.unwrap(function)
    cells = dict(zip(inner.__code__.co_freevars, inner.__closure__ or (), strict=True))
    mapped = cells["fun"].cell_contents if "fun" in cells else None
    if hasattr(mapped, "call_wrapped"):  # Before JAX 0.12.2.
        mapped = getattr(mapped, "f", None)
    return str(getattr(getattr(mapped, "func", mapped), "__name__", "pmap"))


def is_old_pmap(function: Any) -> bool:
    """In JAX 0.7, what `pmap` returns is no `PjitFunction`, and has none of its insides."""
    return type(function).__name__ == "PmapFunction"


def runs_as_python(function: Any) -> bool:
    """Tell whether `jax_disable_jit` applies to it. JAX 0.7 keeps that set inside a primitive."""
    is_off = jax.config.jax_disable_jit
    return bool(is_off and not getattr(jitted(function), "_apply_primitive", False))


def is_pmap_file(filename: str) -> bool:
    return filename.endswith(os.path.join("jax", "_src", "pmap.py"))


def jit_parameters(function: Any) -> tuple[Any, tuple[int, ...], tuple[str, ...]]:
    """Return the `inspect.Signature` of a `PjitFunction`, and its static numbers and names."""
    if (info := getattr(function, "_jit_info", None)) is None:
        return None, (), ()
    return info.fun_signature, info.static_argnums, info.static_argnames


def jit_options(info: Any) -> dict[str, object]:
    """Return what `jit` was told, by the names of its parameters. `info` is a `PjitInfo`."""
    if info is None:
        return {}
    return {
        "static_argnums": info.static_argnums,
        "static_argnames": info.static_argnames,
        "donate_argnums": info.donate_argnums,
        "in_shardings": (*info.in_shardings_leaves, *filter(None, info.in_layouts_leaves)),
        "out_shardings": (*info.out_shardings_leaves, *filter(None, info.out_layouts_leaves)),
        "compiler_options": info.compiler_options_kvs,
        "keep_unused": info.keep_unused,
    }


def options_of(function: Any) -> dict[str, object]:
    return jit_options(getattr(function, "_jit_info", None))


def may_donate(function: Any) -> bool:
    info = getattr(function, "_jit_info", None)
    return info is None or bool(info.donate_argnums or info.donate_argnames)


def primitive_parameters(function: Any) -> dict[str, Any]:
    """Return the parameters that an eager primitive was compiled for."""
    if not getattr(target := jitted(function), "_apply_primitive", False):
        return {}
    return dict(inspect.getclosurevars(target).nonlocals.get("params", {}))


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
    return is_array_api(jaxpr_source(jaxpr).partition(" at ")[2])


def is_array_api(filename: str) -> bool:
    """Tell the files that define `jax.numpy`, `jax.nn` and their kin."""
    inside = filename.removeprefix(directory())
    return inside.startswith(tuple(f"_src{os.sep}{part}" for part in _ARRAY_APIS))


def bare_program_name(name: str) -> str:
    """Turn `jit(step)` into `step`."""
    return name[4:-1] if name.startswith("jit(") and name.endswith(")") else name
