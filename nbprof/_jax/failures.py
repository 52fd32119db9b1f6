"""What can be said of a function that XLA has failed to compile or to run."""

import heapq
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from nbprof._frames import RawFrames, foreign_frames
from nbprof._interrupts import is_interrupt
from nbprof._jax import arguments, arrays, context, functions, traced
from nbprof._jax.jaxprs import all_jaxprs_among
from nbprof._jax.names import find
from nbprof._jax.stacks import raw_frames

_MAX_BYTES = 2**62  # It goes into a column of 64 bits.


class TracedValue(NamedTuple):
    op: str
    type: str
    frames: RawFrames
    bytes: int


def error_of(array: Any) -> RuntimeError | None:
    """Return what reading an array would raise, if that is known without waiting."""
    if arrays.is_ready(array) is False:
        return None
    try:
        array.block_until_ready()
    except RuntimeError as error:
        if is_interrupt(error):
            raise
        return error.with_traceback(None)
    return None


def largest_values_being_compiled(count: int) -> list[TracedValue]:
    """Call this from inside the compile. It gives one value for each place and type."""
    return largest_values(_jaxpr_being_compiled(), count)


def largest_values(jaxpr: Any, count: int) -> list[TracedValue]:
    if jaxpr is None:
        return []
    # The last op of several alike is the one that the others were done for.
    values = {(equation.source_info.traceback, aval): equation for equation, aval in _values(jaxpr)}
    return [
        TracedValue(
            _name(equation),
            arguments.short_type(aval.dtype, aval.shape),
            raw_frames(traceback) if traceback else (),
            _bytes(aval),
        )
        for (traceback, aval), equation in heapq.nlargest(
            count, values.items(), key=lambda item: _bytes(item[0][1])
        )
    ]


def _jaxpr_being_compiled() -> Any:
    """JAX may have lowered it long ago, so it is found by the module that is on the stack."""
    jaxprs, module_type = traced.jaxprs_by_module(), find("mlir", "ir", "Module")
    for frame in foreign_frames():
        if frame.f_code.co_filename.startswith(context.directory()):
            for value in frame.f_locals.values():
                if type(value) is module_type and id(value) in jaxprs:
                    return jaxprs[id(value)]
    return None


def _values(jaxpr: Any) -> Iterator[tuple[Any, Any]]:
    todo, seen = [jaxpr], set[int]()
    while todo:
        for equation in getattr(one := todo.pop(), "jaxpr", one).eqns:
            inner = [x for x in all_jaxprs_among(equation.params) if not functions.is_jaxs_own(x)]
            todo += [x for x in inner if id(x) not in seen]
            seen.update(map(id, inner))
            if not inner or equation.primitive.name == "scan":  # It stacks what its body makes.
                avals = (result.aval for result in equation.outvars)
                yield from ((equation, aval) for aval in avals if hasattr(aval, "dtype"))


def _name(equation: Any) -> str:
    name = equation.primitive.name
    return str(equation.params.get("name", name) if name == "jit" else name)


def _bytes(aval: Any) -> int:
    return min(int(math.prod(aval.shape) * aval.dtype.itemsize), _MAX_BYTES)
