"""The table of JAX's private names. Checked on JAX 0.7, 0.10 and 0.12.

A name is looked up on first use, so that a missing one costs only the feature that needs it.
"""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from nbprof._interrupts import ignoring, is_interrupt

# Each is a module and a path of attributes below it.
NAMES = {
    "Array": "jax._src.array:ArrayImpl",
    "Client": "jax._src.lib:_jax.Client",
    "Compiled": "jax.stages:Compiled",
    "EvalTrace": "jax._src.core:EvalTrace",
    "ExecuteReplicated": "jax._src.interpreters.pxla:ExecuteReplicated",
    "IndexUpdateRef": "jax._src.numpy.array_methods:_IndexUpdateRef",
    "PjitFunction": "jax._src.lib:_jax.PjitFunction",
    "PjitFunctionCache": "jax._src.lib:_jax.PjitFunctionCache",
    "PmapFunction": "jax._src.lib:_jax.PmapFunction",  # JAX 0.7
    "ResultHandler": "jax._src.lib:_jax.ResultHandler",
    "TraceAnnotation": "jax.profiler:TraceAnnotation",
    "Traceback": "jax._src.lib:_jax.Traceback",
    "ad": "jax._src.interpreters.ad:",
    "backends": "jax._src.xla_bridge:_backends",
    "callback": "jax._src.callback:",
    "compiler": "jax._src.compiler:",
    "config": "jax._src.config:",
    "core": "jax._src.core:",
    "debug_callback_p": "jax._src.debugging:debug_callback_p",
    "debugging": "jax._src.debugging:",
    "dispatch": "jax._src.dispatch:",
    "distributed_state": "jax._src.distributed:global_state",
    "jaxlib": "jax._src.lib:_jax",
    "mlir": "jax._src.interpreters.mlir:",
    "monitoring": "jax.monitoring:",
    "partial_eval": "jax._src.interpreters.partial_eval:",
    "pjit": "jax._src.pjit:",
    "profile_state": "jax._src.profiler:_profile_state",
    "profiler": "jax._src.lib:_profiler",
    "pxla": "jax._src.interpreters.pxla:",
    "shard_arg_handlers": "jax._src.interpreters.pxla:shard_arg_handlers",
    "source_context": "jax._src.source_info_util:_source_info_context",
    "source_info": "jax._src.source_info_util:",
    "trace_context": "jax._src.core:trace_ctx",
    "trace_state_clean": "jax._src.core:trace_state_clean",
    "unregister_scalar_listener": "jax.monitoring:unregister_scalar_listener",
    "unregister_span_listener": "jax.monitoring:unregister_event_time_span_listener",
    "xla_client": "jax._src.lib:xla_client",
}
# Where a name was before, for a JAX that lacks the one above.
FORMER_NAMES = {
    # JAX 0.7
    "unregister_scalar_listener": "jax._src.monitoring:_unregister_scalar_listener_by_callback",
    "unregister_span_listener": (
        "jax._src.monitoring:_unregister_event_time_span_listener_by_callback"
    ),
}


class MissingName(LookupError):
    """This version of JAX lacks a private name."""


def find(name: str, *attributes: str) -> Any:
    """Return the private object known here as `name`, or an attribute path below it."""
    try:
        return _find(NAMES[name], attributes)
    except MissingName:
        if name in FORMER_NAMES:
            with ignoring(MissingName):
                return _find(FORMER_NAMES[name], attributes)
        raise


def _find(place: str, attributes: tuple[str, ...]) -> Any:
    module, path = place.split(":")
    steps = [*filter(None, path.split(".")), *attributes]
    try:
        found = sys.modules.get(module) or importlib.import_module(module)
        for step in steps:
            found = getattr(found, step)
    except (ImportError, AttributeError) as error:
        if is_interrupt(error):
            raise
        raise MissingName(".".join([module, *steps])) from error
    return found


def is_imported() -> bool:
    return "jax" in sys.modules


def is_before(*version: int) -> bool:
    """Tell whether the JAX that has been imported is older than `version`."""
    return bool(sys.modules["jax"].__version_info__ < version)


def explain(error: Exception) -> str:
    """Return the reason for which a feature is off, as the end of a sentence."""
    if isinstance(error, MissingName):
        return f"JAX {jax.__version__} has no {error}"
    return f"nbprof failed with {error!r}"


class _Cached:
    def __init__(self, look_up: Any) -> None:
        self.__look_up = look_up

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__version__":
            raise AttributeError(name)
        vars(self)[name] = found = self.__look_up(name)
        return found


private = _Cached(find)
"""`private.Array` is `find("Array")`, at the speed of an attribute."""

if TYPE_CHECKING:
    import jax as jax
else:
    # JAX's public names, for code that runs only after the user has imported it.
    jax = _Cached(lambda name: getattr(sys.modules["jax"], name))
