"""JAX's state on the calling thread, and the backends of the process. Nothing here starts one."""

import functools
import os
from typing import Any

from nbprof._jax.names import MissingName, find, is_before, is_imported, jax, private


def is_tracing() -> bool:
    """Tell whether any transformation is under way, an eager `grad` or `vmap` too."""
    if private.trace_state_clean():
        return False
    # JAX 0.7 runs the calls under a `vmap` in an environment of axes that is new, but empty.
    is_old = is_before(0, 8)
    return not (is_old and is_evaluating() and not private.trace_context.axis_env.axis_sizes)


def is_staging() -> bool:
    """Tell whether ops go into a program now, or run, as they do under an eager grad or vmap."""
    trace = private.trace_context.trace
    while trace is not None and type(trace).__name__ != "DynamicJaxprTrace":
        trace = getattr(trace, "parent_trace", None)
    return trace is not None


def is_evaluating() -> bool:
    """Tell whether a call that begins now runs a program, with no transformation in between."""
    return type(private.trace_context.trace) is private.EvalTrace


def source_info() -> Any:
    """Return the present named scopes and forward stack. It is a new object for each scope."""
    return private.source_context.context


def has_scopes() -> bool:
    """Return True, or raise MissingName if the two functions beside this one cannot work."""
    return find("source_context", "context", "name_stack", "stack") is not None


def named_scopes() -> list[str]:
    """Return the open `named_scope`s, less JAX's transformations."""
    items = source_info().name_stack.stack
    return [str(item.name) for item in items if type(item).__name__ == "Scope"]


def settings() -> tuple[object, ...]:
    """Return the settings that JAX traces anew for."""
    return tuple(find("config", "trace_context")())


def setting_names() -> tuple[str, ...]:
    if not is_before(0, 8):
        return tuple(find("config", "trace_context_names")())
    # JAX 0.7 has no list of them, only a function that reads each in turn.
    states = vars(find("config"))
    read = find("config", "trace_context").__code__.co_names
    return tuple(getattr(states[n], "_name", n) for n in read if hasattr(states.get(n), "value"))


def allowing_key_reuse() -> Any:
    return find("config", "debug_key_reuse")(False)


@functools.cache
def directory() -> str:
    return os.path.dirname(jax.version.__file__) + os.sep


def started_backends() -> list[Any]:
    """Return the clients that are up. There are none if this JAX hides them in a new place."""
    try:
        return list(find("backends").values()) if is_imported() else []
    except MissingName:
        return []


def default_devices() -> list[tuple[int, str, int]]:
    """Return the id, the platform and the tracer's number of this process's devices."""
    clients = sorted(started_backends(), key=lambda client: client.platform == "cpu")
    devices = clients[0].local_devices() if clients else []
    return [(d.id, d.platform, d.id if d.platform == "cpu" else at) for at, d in enumerate(devices)]


def distributed_job() -> tuple[Any, int, int] | None:
    """Return the coordinator's client, this process's rank and the job's size, if it is in one."""
    state = find("distributed_state")
    if state.client is None or state.num_processes <= 1:
        return None
    return state.client, state.process_id, state.num_processes
