"""Tells listeners of spans, steps, marks and counters, nbprof's own and JAX's."""

import sys
from collections.abc import Callable
from typing import Any

from nbprof._interrupts import atomic_entry, ignoring
from nbprof._jax import events
from nbprof._jax.calls import Call, Listener, Route, Topic
from nbprof._jax.names import jax
from nbprof._jax.threads import local
from nbprof._jax.wrappers import new_call

SPANS = Route(Topic.SPAN, describe=events.span)
STEPS = Route(Topic.STEP, describe=events.step)
MARKS = Route(Topic.MARK, describe=events.mark)
COUNTERS = Route(Topic.COUNTER)
ELEMENTS = Route(Topic.ELEMENT)
ROUTES = (SPANS, STEPS, MARKS, COUNTERS, ELEMENTS)

_open_spans: dict[Call, None] = {}  # Or the garbage collector would end one that is left open.


def emit(route: Route, *args: Any) -> None:
    """Tell of something that takes no time."""
    if route.handlers and not (thread := local.thread).busy:
        call = new_call(route, thread, args, {})
        try:
            call.begin()
        finally:
            call.end()


def begin_span(name: str, *, is_scope: bool = True) -> Call | None:
    """Return the span, to be given to `end_span`, or None if nobody listens."""
    if not SPANS.handlers or (thread := local.thread).busy:
        return None
    call = new_call(SPANS, thread, (name, is_scope), {})
    try:
        call.begin()
    except BaseException:
        call.end()
        raise
    _open_spans[call] = None
    return call


@atomic_entry
def end_span(call: Call | None) -> None:
    if call is not None and call in _open_spans:
        del _open_spans[call]
        call.end()


def leave_open_spans(listener: Listener) -> None:
    """Keep a span that never ends from holding on to a listener that has left."""
    for call in list(_open_spans):
        if not call.leave_out(listener):
            _open_spans.pop(call, None)


def wrap_annotation_init(original: Callable[..., None], route: Route) -> Callable[..., None]:
    """`jax.profiler.TraceAnnotation` does not keep its name, and JAX itself makes many."""
    decorated = jax.profiler.annotate_function(emit).__code__
    is_jaxs_own: dict[str, bool] = {}

    def init(annotation: Any, /, *args: Any, **kwargs: Any) -> None:
        original(annotation, *args, **kwargs)
        with ignoring(Exception):
            name, caller = str(args[0] if args else kwargs["name"]), sys._getframe(1)
            if caller.f_code is decorated and name not in is_jaxs_own:
                module = str(getattr(caller.f_locals.get("func"), "__module__", ""))
                is_jaxs_own[name] = module.startswith("jax.")
            if caller.f_code is not decorated or not is_jaxs_own[name]:
                annotation._nbprof_name = name

    return init


def wrap_annotation_enter(original: Callable[[Any], Any], route: Route) -> Callable[[Any], Any]:
    def enter(annotation: Any) -> Any:
        if (name := getattr(annotation, "_nbprof_name", None)) is not None:
            annotation._nbprof_span = begin_span(name)
        return original(annotation)

    return enter


def wrap_annotation_exit(original: Callable[..., Any], route: Route) -> Callable[..., Any]:
    def leave(annotation: Any, /, *error: Any) -> Any:
        try:
            if (span := vars(annotation).pop("_nbprof_span", None)) is not None:
                end_span(span)
                if isinstance(annotation, jax.profiler.StepTraceAnnotation):
                    emit(STEPS)
        finally:
            result = original(annotation, *error)
        return result

    return leave
