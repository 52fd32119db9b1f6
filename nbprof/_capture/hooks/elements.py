"""Reads and writes of single elements of JAX's arrays. Each takes several ops, or none."""

import sys
from collections.abc import Callable
from typing import Any

from nbprof._capture import jax_internals
from nbprof._capture.patches import Patches, hide_frame
from nbprof._events import Hub

_INDEXED_METHODS = (
    *("get", "set", "apply", "add", "subtract", "multiply", "mul", "divide", "power", "min", "max"),
)


def attach(hub: Hub, patches: Patches) -> None:
    array_type, indexed_type = jax_internals.find("Array"), jax_internals.find("IndexUpdateRef")

    def gives_an_element(array: Any, out: Any) -> bool:
        return not out.aval.shape and bool(array.aval.shape)

    def names_an_element(indexed: Any, out: Any) -> bool:
        index = indexed.index if isinstance(indexed.index, tuple) else (indexed.index,)
        return bool(0 < indexed.array.ndim == sum(map(_is_position, index)))

    def counting(is_element: Callable[[Any, Any], bool]) -> Callable[[Any], Any]:
        def wrap(original: Callable[..., Any]) -> Callable[..., Any]:
            def access(owner: Any, /, *args: Any, **kwargs: Any) -> Any:
                try:
                    out = original(owner, *args, **kwargs)
                except BaseException as error:
                    hide_frame(error)
                    raise
                try:
                    if type(out) is array_type and is_element(owner, out):
                        caller = sys._getframe(1).f_code.co_filename
                        if not caller.startswith(jax_internals.directory()):
                            hub.count_element()
                except Exception as error:
                    hub.fail(error)
                return out

            vars(access)["__wrapped__"] = original
            return access

        return wrap

    patches.wrap(array_type, "__getitem__", counting(gives_an_element))
    for method in _INDEXED_METHODS:
        if hasattr(indexed_type, method):
            patches.wrap(indexed_type, method, counting(names_an_element))


def _is_position(item: Any) -> bool:
    if isinstance(item, int):
        return not isinstance(item, bool)
    return getattr(item, "shape", None) == () and item.dtype != bool
