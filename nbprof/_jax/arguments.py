"""What goes into a call and what comes out. Nothing here reads an array's values."""

import functools
import inspect
import itertools
import re
from typing import Any

import numpy as np

from nbprof._frames import foreign_frames
from nbprof._jax import arrays, functions
from nbprof._jax.names import is_before, jax, private

MAX_SHAPES = 8
MIXED_ORDER = " in mixed order"  # Ends the shapes of operands that differ in layout.

_CONSTRUCTOR_DEPTH = 20
_SHORT_KINDS = (("bfloat", "bf"), ("float", "f"), ("uint", "u"), ("int", "i"), ("complex", "c"))


@functools.cache
def plain_types() -> frozenset[type]:
    """Return the types of arguments that are known to hold no NumPy array."""
    jaxs_own = private.Array, private.PjitFunction
    return frozenset({*jaxs_own, int, float, bool, complex, str, type(None)})


def on_host(args: tuple[Any, ...], kwargs: dict[str, Any], function: Any = None) -> list[Any]:
    """Return the NumPy arrays among the arguments, which JAX has to send to the device."""
    plain = plain_types()
    if not kwargs and plain.issuperset(map(type, args)):
        return []
    _, numbers, names = functions.jit_parameters(function)
    if numbers or names:  # A static tuple can take far longer to flatten than the call does.
        args = tuple(value for at, value in enumerate(args) if at not in numbers)
        kwargs = {name: value for name, value in kwargs.items() if name not in names}
    leaves = _tree_leaves((args, kwargs))
    if plain.issuperset(map(type, leaves)):
        return []
    # JAX 0.7 wraps what `jnp.array` is given.
    bare = (leaf.val if type(leaf).__name__ == "LiteralArray" else leaf for leaf in leaves)
    return [leaf for leaf in bare if isinstance(leaf, np.ndarray) and leaf.ndim]


def last_array(result: Any) -> Any:
    """Return the last array or tracer of a result, or None.

    The last one is likeliest to be a loss, which the next call will not take by donation.
    """
    leaf, array_type = result, private.Array
    while type(leaf) in (tuple, list) and leaf:
        leaf = leaf[-1]
    if type(leaf) is array_type:
        return leaf
    for leaf in map(arrays.without_key_type, reversed(_tree_leaves(result))):
        if type(leaf) is array_type or isinstance(leaf, jax.core.Tracer):
            return leaf
    return None


def _tree_leaves(tree: Any) -> list[Any]:
    return jax.tree_util.tree_leaves(tree)


def count_leaves(tree: Any) -> int:
    return len(_tree_leaves(tree))


def name_arguments(
    parameters: inspect.Signature | None, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any]:
    """Return the arguments by name, the positional ones first. Spare ones are `args[0]`..."""
    declared = list(parameters.parameters.values()) if parameters else []
    names = [one.name for one in declared if one.kind < one.VAR_POSITIONAL]
    rest = next((one.name for one in declared if one.kind is one.VAR_POSITIONAL), "args")
    names += [f"{rest}[{at}]" for at in range(len(args) - len(names))]
    return dict(zip(names, args, strict=False)) | kwargs


def path_of(leaf: object, arguments: dict[str, Any]) -> str:
    """Return where `arguments` hold `leaf`, as in `batch['image']`."""
    for name, value in arguments.items():
        for keys, other in jax.tree_util.tree_leaves_with_path(value):
            if other is leaf:
                return name + jax.tree_util.keystr(keys)
    return ""


def free_waits(args: tuple[Any, ...], kwargs: dict[str, Any], output: Any) -> bool:
    """Tell whether a call took an argument by donation on the CPU of JAX 0.7."""
    if not is_before(0, 8) or next(iter(output.sharding.device_set)).platform != "cpu":
        return False
    return any(type(x) is private.Array and x.is_deleted() for x in _tree_leaves((args, kwargs)))


def given_to_constructor(sent: Any) -> Any:
    """Return what the running `jnp.array` was given, if it has made the NumPy array `sent`."""
    for frame in itertools.islice(foreign_frames(), _CONSTRUCTOR_DEPTH):
        if frame.f_code is getattr(jax.numpy.array, "__code__", None):
            given = frame.f_locals.get("object")
            return given if isinstance(given, np.ndarray | list | tuple) else sent
    return sent


def describe_shapes(args: tuple[Any, ...], kwargs: dict[str, Any], *, layouts: bool = True) -> str:
    given = [leaf for leaf in _tree_leaves((args, kwargs)) if is_array(leaf)]
    orders = [_order(array) if layouts else "" for array in given]
    shown = [
        short_type(array.dtype, array.shape) + ("{F}" if order == "F" else "")
        for array, order in zip(given[:MAX_SHAPES], orders, strict=False)
    ]
    if len(given) > MAX_SHAPES:
        # The largest of the rest, where a batch that follows many parameters usually is.
        rest = max(reversed(given[MAX_SHAPES:]), key=lambda array: array.size)
        shown.append(f"{len(given) - MAX_SHAPES} more up to {short_type(rest.dtype, rest.shape)}")
    return ", ".join(shown) + (MIXED_ORDER if "F" in orders and "C" in orders else "")


def _order(array: Any) -> str:
    """Return "C" or "F", or "" where the two are the same or JAX has yet to choose."""
    shape = array.shape
    if len(shape) - shape.count(1) < 2 or 0 in shape or isinstance(array, jax.core.Tracer):
        return ""
    return _order_of_layout(arrays.layout_text(array))


@functools.lru_cache(maxsize=256)
def _order_of_layout(text: str) -> str:
    """XLA lists the axes from the fastest to the slowest."""
    axes = [int(axis) for axis in re.findall(r"\d+", text.partition(":")[0])]
    return "" if not axes else "F" if axes == sorted(axes) else "C"


def is_array(value: object) -> bool:
    return isinstance(value, jax.Array | np.ndarray | np.generic)


def short_type(dtype: object, shape: tuple[int, ...]) -> str:
    """Return a type as JAX prints it: `f32[64,10]`."""
    name = str(dtype)
    for long, short in _SHORT_KINDS:
        name = name.replace(long, short)
    return f"{name}[{','.join(map(str, shape))}]"
