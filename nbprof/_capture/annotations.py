"""What the profiled code can add to a profile: spans, marks, counters and steps."""

import functools
import inspect
import sys
from collections.abc import Callable
from contextlib import ExitStack
from time import perf_counter_ns
from typing import Any, TypeVar, cast

from nbprof._capture import jax_internals, observers, sources
from nbprof._capture.spans import OpenSpan, is_compiling
from nbprof._errors import OptionError
from nbprof._events import Role
from nbprof._model import Kind

Function = TypeVar("Function", bound=Callable[..., Any])


class span:
    """Name a stretch of code, as `with span("load"):` or as the decorator `@span("load")`.

    Inside a jitted function it is a `jax.named_scope`, and so the scope of the kernels.
    """

    def __init__(self, name: str) -> None:
        self._name = _checked("span", name)
        self._exits: list[ExitStack] = []

    def __enter__(self) -> None:
        exits = ExitStack()
        traced = _is_traced()
        if (hub := sources.hub) and (opened := OpenSpan.begin(hub, self._name, scopes=not traced)):
            exits.callback(opened.end)
        if traced:
            exits.enter_context(sys.modules["jax"].named_scope(self._name))
        self._exits.append(exits)

    def __exit__(self, *error: object) -> None:
        self._exits.pop().close()

    def __call__(self, function: Function) -> Function:
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            with span(self._name):
                return function(*args, **kwargs)

        async def async_wrapper(*args: Any, **kwargs: Any) -> Any:
            with span(self._name):
                return await function(*args, **kwargs)

        chosen = async_wrapper if inspect.iscoroutinefunction(function) else wrapper
        return cast(Function, functools.wraps(function)(chosen))


def mark(name: str) -> None:
    """Record that this moment was reached."""
    _checked("mark", name)
    if hub := sources.hub:
        with hub.guard():
            thread, now_ns = hub.local.thread, perf_counter_ns()
            site = hub.site_here(thread, Kind.MARK, name)
            hub.on_event(thread, site, Role.TIMELESS, now_ns, now_ns, 0)
        if section := observers.begin(Kind.MARK, name):
            section.end()


def counter(name: str, value: Any) -> None:
    """Record the present value of a number. A JAX scalar is read later, so this never waits."""
    _checked("counter", name)
    jax = sys.modules.get("jax")
    if jax is not None and isinstance(value, jax.core.Tracer):
        raise OptionError(
            f"counter {name!r} got a traced value, which has no number yet. "
            "Return it from the jitted function and pass it to counter() outside."
        )
    dtype = getattr(value, "dtype", None)
    is_real = dtype is None or dtype.kind in "biufV"  # NumPy calls bfloat16's kind V.
    if not (hasattr(value, "__float__") and is_real and getattr(value, "shape", ()) == ()):
        raise OptionError(f"counter {name!r} takes one real number, not {_describe(value)}.")
    if hub := sources.hub:
        with hub.guard():
            thread = hub.local.thread
            on_device = jax is not None and isinstance(value, jax.Array)
            site = hub.site_here(thread, Kind.OTHER, name)
            number = value if on_device else float(value)
            hub.on_counter(thread, site, number)
            observers.count(name, number)


def step() -> None:
    """End a step of a loop. Steps count from 0. Does nothing when no capture runs."""
    if (hub := sources.hub) and not is_compiling(hub.local.thread):
        with hub.guard():
            hub.on_step()


def _checked(what: str, name: object) -> str:
    if not isinstance(name, str):
        hint = (
            f' As a decorator, write @span("{name.__name__}").' if inspect.isfunction(name) else ""
        )
        raise OptionError(f"The name of a {what} must be a string, not {_describe(name)}.{hint}")
    return name


def _describe(value: Any) -> str:
    if hasattr(value, "shape") and hasattr(value, "dtype"):
        return f"an array of {value.dtype} with shape {value.shape}"
    return f"a {type(value).__name__}"


def _is_traced() -> bool:
    if "jax" not in sys.modules:
        return False
    try:
        return not _trace_state_clean()()
    except jax_internals.MissingName:
        return True  # A named scope does no harm outside a trace.


@functools.cache
def _trace_state_clean() -> Any:
    return jax_internals.find("trace_state_clean")
