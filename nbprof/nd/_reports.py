"""What the array layer tells a profile, beyond the calls that JAX's hooks see by themselves."""

from collections.abc import Callable, Iterable
from typing import Any

import jax
from jax.core import Tracer

from nbprof._jax import annotations
from nbprof._record.session import running
from nbprof._record.sites import in_mixed_order
from nbprof.nd._kernels import order_of
from nbprof.nd._state import ArrayState
from nbprof.nd._window import has_order


def count_element(data: Any) -> None:
    """Count a read or a write of one element, which has given `data`."""
    if not isinstance(data, Tracer):
        annotations.emit(annotations.ELEMENTS)


def wants_layouts() -> bool:
    """Tell whether a profile has asked for the layouts of JAX's own arrays, which take time."""
    return any(session.wants_shapes for session in running[:])


def call_on(arrays: Iterable[Any], function: Callable[..., Any], *args: Any) -> Any:
    """Call `function`, which launches an op whose operands come from `arrays`."""
    if running and len(set(map(_order, arrays)) - {None}) > 1:
        return in_mixed_order(function, *args)
    return function(*args)


def _order(array: Any) -> str | None:
    if isinstance(array, ArrayState):
        return array._layout() if has_order(array.shape) else None
    if wants_layouts() and isinstance(array, jax.Array) and not isinstance(array, Tracer):
        return order_of(array) if has_order(array.shape) and not array.is_deleted() else None
    return None
