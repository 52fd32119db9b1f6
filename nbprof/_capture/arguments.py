"""What goes into a call and what comes out. Nothing here reads an array's values."""

import functools
import inspect
import re
from typing import Any

import jax
import numpy as np

from nbprof._capture import jax_internals
from nbprof._events import MIXED_ORDER

MAX_SHAPES = 8

_SHORT_KINDS = (("bfloat", "bf"), ("float", "f"), ("uint", "u"), ("int", "i"), ("complex", "c"))
_tree_leaves = jax.tree_util.tree_leaves


class Arrays:
    def __init__(self) -> None:
        self.array_type = jax_internals.find("Array")
        # The types that are known to hold no host array.
        self.plain = {self.array_type, int, float, bool, complex, str, type(None)}

    def on_host(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
        """Return the NumPy arrays among the arguments, which JAX has to send to the device."""
        leaves = _tree_leaves((args, kwargs) if kwargs else args)
        if self.plain.issuperset(map(type, leaves)):
            return []
        return [leaf for leaf in leaves if isinstance(leaf, np.ndarray) and leaf.ndim]

    def last(self, out: Any) -> Any:
        """Return an array or tracer of `out`, or None.

        The last one is likeliest to be a loss, which the next call will not take by donation.
        """
        leaf = out
        while type(leaf) in (tuple, list) and leaf:
            leaf = leaf[-1]
        if type(leaf) is self.array_type:
            return leaf
        for leaf in reversed(_tree_leaves(out)):
            if isinstance(leaf, jax.core.Tracer) or type(leaf) is self.array_type:
                return leaf
            if type(keys := getattr(leaf, "_base_array", None)) is self.array_type:
                return keys
        return None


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


def describe_shapes(args: tuple[Any, ...], kwargs: dict[str, Any], *, layouts: bool = True) -> str:
    arrays = [leaf for leaf in _tree_leaves((args, kwargs)) if is_array(leaf)]
    orders = [_order(array) if layouts else "" for array in arrays]
    shown = [
        short_type(array.dtype, array.shape) + "{F}" * (order == "F")
        for array, order in zip(arrays[:MAX_SHAPES], orders, strict=False)
    ]
    if len(arrays) > MAX_SHAPES:
        # The largest of the rest, where a batch that follows many parameters usually is.
        rest = max(reversed(arrays[MAX_SHAPES:]), key=lambda array: array.size)
        shown.append(f"{len(arrays) - MAX_SHAPES} more up to {short_type(rest.dtype, rest.shape)}")
    return ", ".join(shown) + MIXED_ORDER * ("F" in orders and "C" in orders)


def _order(array: Any) -> str:
    """Return "C" or "F", or "" where the two are the same or JAX has yet to choose."""
    shape = array.shape
    if len(shape) - shape.count(1) < 2 or 0 in shape or isinstance(array, jax.core.Tracer):
        return ""
    return _order_of_layout(jax_internals.layout_text(array))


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
