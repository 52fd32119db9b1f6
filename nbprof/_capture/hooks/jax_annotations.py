"""`jax.profiler.TraceAnnotation` as a span, and `StepTraceAnnotation` as a step too."""

import sys
from collections.abc import Callable
from typing import Any

import jax

from nbprof._capture.patches import Patches
from nbprof._capture.spans import OpenSpan
from nbprof._events import Hub


def attach(hub: Hub, patches: Patches) -> None:
    annotation_type = jax.profiler.TraceAnnotation
    decorated = jax.profiler.annotate_function(attach).__code__
    is_jaxs_own: dict[str, bool] = {}

    def wrap_init(original: Callable[..., None]) -> Callable[..., None]:
        def init(annotation: Any, /, *args: Any, **kwargs: Any) -> None:
            original(annotation, *args, **kwargs)
            try:
                name = str(args[0] if args else kwargs["name"])
                caller = sys._getframe(1)
                if caller.f_code is decorated:
                    if name not in is_jaxs_own:
                        module = str(getattr(caller.f_locals.get("func"), "__module__", ""))
                        is_jaxs_own[name] = module.startswith("jax.")
                    if is_jaxs_own[name]:
                        return
                annotation._nbprof_name = name
            except Exception as error:
                hub.fail(error)

        return init

    def wrap_enter(original: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def enter(annotation: Any) -> Any:
            if (name := getattr(annotation, "_nbprof_name", None)) is not None:
                annotation._nbprof_span = OpenSpan.begin(hub, name)
            return original(annotation)

        return enter

    def wrap_exit(original: Callable[..., Any]) -> Callable[..., Any]:
        def leave(annotation: Any, /, *error: Any) -> Any:
            if (span := vars(annotation).pop("_nbprof_span", None)) is not None:
                span.end()
                if isinstance(annotation, jax.profiler.StepTraceAnnotation):
                    with hub.guard():
                        hub.on_step()
            return original(annotation, *error)

        return leave

    patches.wrap(annotation_type, "__init__", wrap_init)
    patches.wrap(annotation_type, "__enter__", wrap_enter)
    patches.wrap(annotation_type, "__exit__", wrap_exit)
