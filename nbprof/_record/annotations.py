"""What the profiled code can add to a profile: spans, marks, counters and steps."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from nbprof._errors import OptionError
from nbprof._interrupts import atomic_entry
from nbprof._jax import annotations, context, names
from nbprof._jax.calls import Call
from nbprof._jax.names import jax

Function = TypeVar("Function", bound=Callable[..., Any])


class span:
    """Name a stretch of code, as `with span("load"):` or as the decorator `@span("load")`.

    Inside a jitted function it is a `jax.named_scope`, and so the scope of the kernels.
    """

    def __init__(self, name: str) -> None:
        self._name = _checked("span", name)
        self._open: list[tuple[Call | None, Any]] = []

    def __enter__(self) -> None:
        scope = jax.named_scope(self._name) if _is_traced() else None
        call = annotations.begin_span(self._name, is_scope=scope is None)
        self._open += [(call, scope)]
        if scope is not None:
            scope.__enter__()

    @atomic_entry
    def __exit__(self, *error: object) -> None:
        call, scope = self._open[-1]
        del self._open[-1]
        try:
            if scope is not None:
                scope.__exit__(None, None, None)
        finally:
            annotations.end_span(call)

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
    annotations.emit(annotations.MARKS, _checked("mark", name))


def counter(name: str, value: Any) -> None:
    """Record the present value of a number. A JAX scalar is read later, so this never waits."""
    _checked("counter", name)
    if names.is_imported() and isinstance(value, jax.core.Tracer):
        raise OptionError(
            f"counter {name!r} got a traced value, which has no number yet. "
            "Return it from the jitted function and pass it to counter() outside."
        )
    dtype = getattr(value, "dtype", None)
    is_real = dtype is None or dtype.kind in "biufV"  # NumPy calls bfloat16's kind V.
    if not (hasattr(value, "__float__") and is_real and getattr(value, "shape", ()) == ()):
        raise OptionError(f"counter {name!r} takes one real number, not {_describe(value)}.")
    if annotations.COUNTERS.handlers:
        on_device = names.is_imported() and isinstance(value, jax.Array)
        annotations.emit(annotations.COUNTERS, name, value if on_device else float(value))


def step() -> None:
    """End a step of a loop. Steps count from 0. Does nothing when no capture runs."""
    annotations.emit(annotations.STEPS)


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
    try:
        return names.is_imported() and context.is_tracing()
    except names.MissingName:
        return True  # A named scope does no harm outside a trace.
