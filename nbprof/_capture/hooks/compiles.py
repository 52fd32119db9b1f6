"""Tracing, lowering and compiling, from JAX's monitoring events."""

import contextlib
from collections.abc import Callable
from typing import Any

import jax

from nbprof._capture import jax_internals, observers
from nbprof._capture.compiles.history import history_of
from nbprof._capture.hooks.calls import Child
from nbprof._capture.patches import Patches, hide_frame
from nbprof._events import Hub, Role, ThreadState
from nbprof._model import Kind

_VERBS = {
    "/jax/core/compile/jaxpr_trace_duration": "trace",
    "/jax/core/compile/jaxpr_to_mlir_module_duration": "lower",
    "/jax/core/compile/backend_compile_duration": "compile",
}


def attach(hub: Hub, patches: Patches) -> None:
    def begin(event: str, value: float, **details: Any) -> None:
        if event in _VERBS:
            try:
                thread = hub.local.thread
                name = jax_internals.bare_program_name(str(details.get("fun_name", "")))
                caller = thread.open
                if caller is not None and caller.kind is Kind.OP:
                    site = hub.site(Kind.COMPILE, caller.name, caller.stack, caller.scope)
                else:
                    site = hub.site_here(thread, Kind.COMPILE, name)
                observers.begin_phase(_VERBS[event], name)
                thread.phases.append((site, thread.enter(site)))
            except Exception as error:
                hub.fail(error)

    def end(event: str, start_time: float, end_time: float, **details: Any) -> None:
        if event in _VERBS:
            try:
                _end_phase(hub, hub.local.thread, _VERBS[event])
            except Exception as error:
                hub.fail(error)
            finally:
                observers.end_phase()

    def detach() -> None:
        monitoring = jax.monitoring
        # The profiled code may have cleared all listeners.
        with contextlib.suppress(AssertionError, ValueError):
            monitoring.unregister_scalar_listener(begin)
        with contextlib.suppress(AssertionError, ValueError):
            monitoring.unregister_event_time_span_listener(end)

    patches.on_undo(detach)
    jax.monitoring.register_event_time_span_listener(end)
    jax.monitoring.register_scalar_listener(begin)


def attach_lowering(hub: Hub, patches: Patches) -> None:
    """See each traced program on its way to the compiler."""
    history = history_of(hub)

    def wrap(original: Callable[..., Any]) -> Callable[..., Any]:
        def lower(*args: Any, **kwargs: Any) -> Any:
            if "on_compile" in hub.heard:
                with hub.guard():
                    history.on_lowering(hub.local.thread, args[1] if args[1:] else kwargs["jaxpr"])
            try:
                return original(*args, **kwargs)
            except BaseException as error:
                hide_frame(error)
                raise

        return lower

    patches.wrap(jax_internals.find("mlir"), "lower_jaxpr_to_module", wrap)


def _end_phase(hub: Hub, thread: ThreadState, verb: str) -> None:
    if not thread.phases:
        return  # It began before the capture did.
    site, entered = thread.phases.pop()
    begin_ns, end_ns, own_ns = thread.leave(site, entered)
    caller, _, _ = entered
    role = Role.COMPILED if verb == "compile" else Role.PHASE
    if caller is not None and caller.kind is Kind.OP:
        # One event stands for all the phases that the call went through.
        first_ns = begin_ns
        for child in reversed(thread.children):
            if child.role is not Role.PHASE:
                break
            first_ns = child.begin_ns
        thread.children.append(Child(role, begin_ns, own_ns))
        begin_ns = first_ns if role is Role.COMPILED else begin_ns
    elif role is Role.PHASE and caller is None:
        role, site = Role.STAGE, hub.site(Kind.OTHER, f"{verb} {site.name}", site.stack, site.scope)
    hub.on_event(thread, site, role, begin_ns, end_ns, own_ns)
    if role is Role.COMPILED and "on_compile" in hub.heard:
        history = history_of(hub)
        history.on_compiled(thread)
        if (caller is None or caller.kind is not Kind.OP) and history.has_news(thread):
            history.on_call(thread, site, (begin_ns, own_ns), (), {})
