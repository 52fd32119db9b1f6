"""Hears the tracing that JAX's monitoring leaves out, and what function a traced one is.

JAX reports only a jitted function that is traced outside any transformation. It says nothing of the
body of an eager `scan` or `cond`, nor of a jitted function under an eager `grad` or `vmap`. All of
them are traced inside `ensure_no_leaks`.
"""

from typing import Any

from nbprof._interrupts import atomic_entry
from nbprof._jax.calls import Call, Route, Topic
from nbprof._jax.threads import local
from nbprof._jax.wrappers import Function, new_call


def wrap_leak_check(original: Function, route: Route) -> Function:
    """The wrapper keeps no reference to the trace, since JAX would report that as a leak."""

    def ensure_no_leaks(trace: Any) -> Any:
        check, thread = original(trace), local.thread
        if thread.busy or (source := _source_being_traced(trace)) is None:
            return check
        if not thread.compiling:
            return _Phase(check, route, source)
        if thread.call is not None and thread.call.route.topic is Topic.PHASE:
            thread.call.kwargs.setdefault("source", source)
        return check

    vars(ensure_no_leaks)["__wrapped__"] = original
    return ensure_no_leaks


def source_of(phase: Call) -> str:
    """Return what a phase has traced, as `name at file:line`, or "" if JAX had it cached."""
    return str(phase.kwargs.get("source", ""))


def is_body(phase: Call) -> bool:
    """Tell whether a phase is one that JAX does not report."""
    return "is_body" in phase.kwargs


def _source_being_traced(trace: Any) -> str | None:
    """Return None for a trace that makes no jaxpr, such as that of an eager `vmap`."""
    if type(trace).__name__ != "DynamicJaxprTrace":
        return None
    debug_info = getattr(getattr(trace, "frame", None), "debug_info", None)
    return str(getattr(debug_info, "func_src_info", "<unknown>"))


class _Phase:
    def __init__(self, check: Any, route: Route, source: str) -> None:
        self._check, self._route, self._source = check, route, source

    def __enter__(self) -> None:
        self._check.__enter__()
        named = "trace", self._source.partition(" at ")[0]
        details = {"source": self._source, "is_body": True}
        self._call = new_call(self._route, local.thread, named, details)
        try:
            self._call.begin()
        except BaseException:
            self._call.end()
            raise

    @atomic_entry
    def __exit__(self, *error: Any) -> Any:
        call = self._call
        del self._call  # It holds the arguments of the calls around it.
        call.result = None
        call.end()
        return self._check.__exit__(*error)
