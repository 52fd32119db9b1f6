"""What makes one call of a jitted function slow to dispatch."""

from collections import Counter
from collections.abc import Callable
from time import perf_counter_ns
from typing import Any

from nbprof._frames import RawFrames
from nbprof._jax import arguments, context, functions
from nbprof._jax.names import jax

# By the name of the function of JAX's that runs each one.
_TRANSFORMATIONS = {
    "vmap_f": "vmap",
    "grad_f": "grad",
    "value_and_grad_f": "value_and_grad",
    "jacfun": "jacobian",
    "jvp": "jvp",
    "vjp": "vjp",
}
_BUILT_IN = frozenset({tuple, list, dict, type(None)})


def of_call(function: Any, args: Any, kwargs: dict[str, Any], result: Any) -> dict[str, Any]:
    """Return the columns of `CallFacts` that a call's arguments and result decide."""
    parameters, numbers, names = functions.jit_parameters(function)
    given = arguments.name_arguments(parameters, tuple(args), kwargs)
    static = {name for at, name in enumerate(given) if at < len(args) and at in numbers}
    static |= given.keys() & names
    traced = {name: value for name, value in given.items() if name not in static}
    types: Counter[type] = Counter()

    def count(node: object) -> bool:
        types[type(node)] += 1
        return False

    leaves = {name: jax.tree_util.tree_leaves(value, count) for name, value in traced.items()}
    not_custom = _BUILT_IN.union(*(map(type, some) for some in leaves.values()))
    custom = {
        kind: number
        for kind, number in types.items()
        if kind not in not_custom
        and not issubclass(kind, tuple)
        and kind.__module__ != "collections"
    }
    hashes_ns = {name: _time_ns(hash, given[name]) for name in static}
    return {
        "inputs": sum(map(len, leaves.values())),
        "outputs": arguments.count_leaves(result),
        "largest": max(leaves, key=lambda name: len(leaves[name]), default=""),
        "nodes": sum(custom.values()),
        "node_type": max(custom, key=custom.__getitem__).__name__ if custom else "",
        "flatten_ns": _time_ns(jax.tree_util.tree_flatten, traced) if custom else 0,
        "static": max(hashes_ns, key=hashes_ns.__getitem__, default=""),
        "hash_ns": max(hashes_ns.values(), default=0),
    }


def _time_ns(function: Callable[[Any], object], value: object) -> int:
    """Return the shorter of two runs, since the first is cold and either may lose its core."""
    times = []
    for _ in range(2):
        begin_ns = perf_counter_ns()
        function(value)
        times.append(perf_counter_ns() - begin_ns)
    return min(times)


def obstacle(program: Any) -> str:
    """Say what keeps an `ExecuteReplicated` off JAX's fast path, or return ""."""
    if getattr(program, "mut", None):
        return "ref"
    effects = ("ordered_effects", "has_unordered_effects")
    return "effect" if any(getattr(program, name, None) for name in effects) else ""


def outermost_transformation(frames: RawFrames) -> tuple[str, RawFrames]:
    """Return the name of a stack's outermost transformation, or "", and the frames around it."""
    for at, (code, _) in reversed(list(enumerate(frames))):
        if code.co_name in _TRANSFORMATIONS and code.co_filename.startswith(context.directory()):
            return _TRANSFORMATIONS[code.co_name], frames[at + 1 :]
    return "", frames
