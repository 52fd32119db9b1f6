"""The one module that reaches for JAX's private names. Checked on JAX 0.10 and 0.12.

Names are looked up when a capture starts, so that a missing one costs only what needs it.
"""

import importlib
from typing import Any

_NAMES = {
    "Array": "jax._src.array:ArrayImpl",
    "ExecuteReplicated": "jax._src.interpreters.pxla:ExecuteReplicated",
    "KeyArray": "jax._src.random.prng:PRNGKeyArray",
    "PjitFunction": "jax._src.lib:_jax.PjitFunction",
    "Traceback": "jax._src.lib:_jax.Traceback",
    "backends": "jax._src.xla_bridge:_backends",
    "callback": "jax._src.callback:",
    "debugging": "jax._src.debugging:",
    "dispatch": "jax._src.dispatch:",
    "profile_state": "jax._src.profiler:_profile_state",
    "profiler": "jax._src.lib:_profiler",
    "pxla": "jax._src.interpreters.pxla:",
    "source_info": "jax._src.source_info_util:",
    "trace_state_clean": "jax._src.core:trace_state_clean",
    "xla_client": "jax._src.lib:xla_client",
}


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


def function_name(function: Any) -> str:
    """Return the name of a compiled function that has no `__name__`, as AOT ones do not."""
    name = str(function.__getstate__()["function_name"])
    return bare_program_name(name)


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
