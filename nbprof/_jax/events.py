"""Tells which calls of JAX's functions are events, and names them. All listeners share this.

Each function here is the `describe` of a route.
"""

from typing import Any

from nbprof._frames import OWN_DIRECTORY
from nbprof._jax import arrays, context, functions, stacks
from nbprof._jax.calls import Call
from nbprof._jax.names import private
from nbprof._model import Kind

Move = tuple[Any, Any, Any]
"""An array, with the sharding that it has and the one that it gets."""

# A read is named after the method that asked for it.
_READERS = {
    **{f"__{name}__": name for name in ("bool", "float", "int", "complex", "index", "format")},
    "__str__": "str",
    "__repr__": "repr",
    "__reduce__": "pickle",
    "__array__": "asarray",
    "tolist": "tolist",
    "tobytes": "tobytes",
}


def jitted_call(call: Call) -> bool:
    if _outer_kind(call) is Kind.COMPILE and context.is_tracing():
        return False  # It goes into the program that is being traced, and launches nothing.
    call.kind, call.name = Kind.OP, functions.function_name(call.args[0])
    return True


def execution(call: Call) -> bool:
    """Only an ahead-of-time program with effects runs outside a jitted call."""
    call.name = functions.bare_program_name(call.args[0].name)
    call.kind = None if _outer_kind(call) is Kind.OP else Kind.OP
    return True


def phase(call: Call) -> bool:
    """Its detail is trace, lower or compile."""
    call.detail, name = call.args
    call.kind, call.name = Kind.COMPILE, functions.bare_program_name(name)
    return True


def sync(call: Call) -> bool:
    if call.thread.callbacks or _outer_kind(call) in (Kind.SYNC, Kind.TRANSFER):
        return False
    call.kind = Kind.SYNC
    if not call.name:
        call.stack = stacks.whole(stacks.read())
        call.name = _reader_name(call.stack)
    return True


def device_put(call: Call) -> bool:
    """Its detail is the values that move."""
    if not _may_transfer(call):
        return False
    pairs = zip(call.args, call.kwargs["devices"], strict=True)
    call.kind, call.detail = Kind.TRANSFER, [value for value, to in pairs if not _stays(value, to)]
    return bool(call.detail)


def put_of_shards(call: Call) -> bool:
    """`make_array_from_callback` and its kin come straight here. The detail is as above."""
    if not _may_transfer(call):
        return False
    shards = call.args[2] if len(call.args) > 2 else call.kwargs["xs"]
    call.kind, call.detail = Kind.TRANSFER, [x for x in shards if type(x) is not private.Array]
    return bool(call.detail)


def reshard(call: Call) -> bool:
    """JAX comes here for arguments that its fast path cannot pass on. The detail is the moves."""
    if call.thread.callbacks or _outer_kind(call) is not Kind.OP:
        return False
    call.kind, call.detail = Kind.TRANSFER, moves_among(*call.args[:2])
    return bool(call.detail)


def callback(call: Call) -> bool:
    call.kind = Kind.CALLBACK
    return True


def span(call: Call) -> bool:
    """Time means nothing while a function is being traced."""
    call.kind, call.name = Kind.SPAN, call.args[0]
    return _outer_kind(call) is not Kind.COMPILE


def step(call: Call) -> bool:
    return _outer_kind(call) is not Kind.COMPILE


def mark(call: Call) -> bool:
    call.kind, call.name = Kind.MARK, call.args[0]
    return True


def moves_among(given: Any, goals: Any) -> list[Move]:
    """A move to another kind of memory is left out: it is offloading, which is no mistake."""
    return [
        (array, now, goal)
        for array, goal in zip(given, goals, strict=True)
        if type(array) is private.Array
        and goal is not None
        and (now := array.sharding) != goal
        and now.memory_kind == goal.memory_kind
        and (now.device_set != goal.device_set or not now.is_equivalent_to(goal, array.ndim))
    ]


def is_single_element(call: Call) -> bool:
    """Tell whether an INDEX call, which has ended, has read or written one element."""
    owner, result = call.args[0], call.result
    if type(result) is not private.Array:
        return False
    if type(owner) is private.Array:
        return not result.aval.shape and bool(owner.aval.shape)
    index = owner.index if isinstance(owner.index, tuple) else (owner.index,)
    return bool(0 < owner.array.ndim == sum(map(_is_position, index)))


def _is_position(item: Any) -> bool:
    if isinstance(item, int):
        return not isinstance(item, bool)
    return getattr(item, "shape", None) == () and item.dtype != bool


def _outer_kind(call: Call) -> Kind | None:
    return None if call.outer is None else call.outer.kind


def _may_transfer(call: Call) -> bool:
    return not call.thread.callbacks and _outer_kind(call) in (None, Kind.COMPILE)


def _stays(value: Any, destination: Any) -> bool:
    if type(value) is not private.Array:
        return destination is None and arrays.without_key_type(value) is not value
    sharding = value.sharding
    return destination is None or destination == sharding or [destination] == [*sharding.device_set]


def _reader_name(stack: stacks.Stack) -> str:
    frames = stacks.raw_frames(stack)
    names = (code.co_name for code, _ in frames if not code.co_filename.startswith(OWN_DIRECTORY))
    reader, its_caller = next(names, ""), next(names, "")
    return "device_get" if its_caller == "_device_get" else _READERS.get(reader, "read")
