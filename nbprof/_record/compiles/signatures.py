"""What JAX's cache of compiled programs looks at in a call. Nothing here reads an array."""

import functools
import gc
import inspect
import itertools
import sys
from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from nbprof._frames import foreign_frames
from nbprof._interrupts import ignoring
from nbprof._jax import arrays, caches, context, functions
from nbprof._jax.arguments import is_array, name_arguments
from nbprof._jax.names import jax, private

_MAX_VISITED = 500
_SCALARS = (bool, int, float, complex)
_WRAPPER_DEPTH = 10  # Frames between a library's wrapper and the call that it makes.


class ArrayType(NamedTuple):
    shape: tuple[int, ...]
    dtype: str
    weak: bool
    mesh: str  # As far as it is part of the type. Empty for none.
    placement: str = ""  # Empty where it is unknown, as is the next.
    layout: str = ""


@dataclass
class Signature:
    arrays: dict[str, ArrayType] = field(default_factory=dict)  # By pytree path.
    statics: dict[str, object] = field(default_factory=dict)
    nested: set[str] = field(default_factory=set)  # The statics that are leaves of an argument.
    structures: dict[str, Any] = field(default_factory=dict)  # By argument.
    keywords: tuple[str, ...] = ()
    settings: tuple[object, ...] = ()
    options: dict[str, object] = field(default_factory=dict)  # Of `jit`.
    hashes: dict[str, int] = field(default_factory=dict)  # Of the statics, at the time of the call.


class Wrapper(NamedTuple):
    """A call of a library's own kind of jit, such as `eqx.filter_jit`, as the user wrote it."""

    function: Any
    arguments: dict[str, Any]


def kept_bytes(*signatures: Signature | None) -> int:
    """Estimate what holding static values keeps alive. Modules, classes and globals stay anyway."""
    held = [part for one in signatures if one for part in (one.statics, one.structures)]
    total, seen, todo = 0, set[int](), deque[Any](held)
    for _ in range(_MAX_VISITED):
        if not todo:
            return total
        value = todo.popleft()
        # By its type alone, so that none of the user's code runs.
        if issubclass(kind := type(value), np.ndarray | private.Array):
            total += value.size * value.dtype.itemsize
        elif not issubclass(kind, ModuleType | type | CodeType):
            total += sys.getsizeof(value) if kind.__module__ == "builtins" else kind.__basicsize__
            if kind is FunctionType:
                seen |= {id(value.__globals__), id(value.__builtins__)}
            parts = {id(part): part for part in gc.get_referents(value)}
            todo += [part for key, part in parts.items() if key not in seen]
            seen.update(parts)
    return total + len(todo) * total // _MAX_VISITED


def of_call(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Signature:
    """Return the signature of a call of a `PjitFunction`."""
    parameters, static_numbers, static_names = functions.jit_parameters(function)
    signature = Signature(keywords=tuple(sorted(kwargs)), settings=context.settings())
    signature.options = functions.options_of(function)
    signature.statics |= functions.primitive_parameters(function)
    for at, (name, value) in enumerate(name_arguments(parameters, args, kwargs).items()):
        by_position = at < len(args) and not {at, at - len(args)}.isdisjoint(static_numbers)
        if by_position or (at >= len(args) and name in static_names):
            signature.statics[name] = value
            with ignoring(Exception):
                signature.hashes[name] = hash(value)
        else:
            _add_tree(signature, name, value, scalars_are_arrays=True)
    return signature


def of_wrapper(wrapper: Wrapper) -> Signature:
    signature = Signature()
    for name, value in wrapper.arguments.items():
        _add_tree(signature, name, value, scalars_are_arrays=False)
    return signature


def of_jaxpr(jaxpr: Any) -> Signature:
    names, types = functions.jaxpr_inputs(jaxpr)
    return Signature(
        dict(zip(names, map(_of_aval, types), strict=False)), settings=context.settings()
    )


def lowerings(jaxpr: Any) -> Iterator[Signature]:
    """Yield the signatures that JAX has lowered `jaxpr` for."""
    if jaxpr is None:
        return
    types = of_jaxpr(jaxpr).arrays
    for shardings, layouts in caches.lowered_for(jaxpr):
        placed = zip(types.items(), shardings, layouts, strict=False)
        yield Signature(
            {
                path: array._replace(placement=_describe(sharding), layout=_order(layout))
                for (path, array), sharding, layout in placed
            }
        )


def traces(function: Any, like: Signature) -> Iterator[Signature]:
    """Yield the signatures that JAX has traced `function` for, named after those of `like`."""
    parameters, static_numbers, _ = functions.jit_parameters(function)
    for settings, statics, static_names, trees, names, avals in caches.traced_for(function):
        count = len(statics) + len(trees) - len(static_names) - len(names)
        positional = list(name_arguments(parameters, (None,) * count, {}))
        numbers = {number % count for number in static_numbers if -count <= number < count}
        static = [name for at, name in enumerate(positional) if at in numbers]
        dynamic = [name for name in positional if name not in static]
        signature = Signature(
            statics=dict(zip([*static, *static_names], statics, strict=False)),
            structures=dict(zip([*dynamic, *names], trees, strict=False)),
            keywords=tuple(sorted([*names, *static_names])),
            settings=settings,
            options=like.options,
        )
        types = map(_of_aval, avals)
        for name, tree in signature.structures.items():
            paths = [path for path in like.arrays if _is_inside(path, name)]
            if len(paths) != tree.num_leaves:
                paths = [f"{name}[leaf {leaf}]" for leaf in range(tree.num_leaves)]
            signature.arrays |= zip(paths, types, strict=False)
        yield signature


def variant(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Hashable:
    """Return a key, quick to make, that tells the compiled variants of a function apart."""
    _, static_numbers, static_names = functions.jit_parameters(function)
    numbers = [number for number in static_numbers if -len(args) <= number < len(args)]
    statics = [args[number] for number in numbers] + [kwargs.get(name) for name in static_names]
    leaves, tree = jax.tree_util.tree_flatten((args, kwargs))
    types = [(leaf.shape, leaf.dtype) if hasattr(leaf, "dtype") else None for leaf in leaves]
    return id(functions.jitted(function)), tree, *types, *statics


def find_wrapper(name: str) -> Wrapper | None:
    """Look up the stack for a library's object that stands for the function `name`."""
    found = None
    for frame in itertools.islice(foreign_frames(), _WRAPPER_DEPTH):
        code = frame.f_code
        if code.co_name == "__call__" and code.co_flags & inspect.CO_VARARGS:
            call = inspect.getargvalues(frame)
            owner = call.locals.get(call.args[0]) if call.args else None
            if getattr(owner, "__name__", None) == name and hasattr(owner, "__wrapped__"):
                args, kwargs = (
                    call.locals.get(call.varargs or ""),
                    call.locals.get(call.keywords or ""),
                )
                if isinstance(args, tuple) and isinstance(kwargs, dict):
                    found = Wrapper(owner, name_arguments(_parameters(owner), args, kwargs))
    return found


def code_of(function: Any) -> CodeType | None:
    """Return the code beneath any partials, methods and decorators."""
    for _ in range(20):
        if isinstance(function, functools.partial):
            function = function.func
        elif isinstance(function, MethodType):
            function = function.__func__
        elif (inner := getattr(function, "__wrapped__", None)) is not None:
            function = inner
        elif isinstance(code := getattr(function, "__code__", None), CodeType):
            return code
        else:
            function = inspect.getattr_static(type(function), "__call__", None)
    return None


def _parameters(wrapper: Any) -> inspect.Signature | None:
    try:
        return inspect.signature(wrapper.__wrapped__)
    except (TypeError, ValueError):
        return None


def _is_inside(path: str, argument: str) -> bool:
    return path == argument or path.startswith((f"{argument}[", f"{argument}."))


def _add_tree(signature: Signature, name: str, tree: Any, *, scalars_are_arrays: bool) -> None:
    leaves, signature.structures[name] = jax.tree_util.tree_flatten_with_path(tree)
    for keys, leaf in leaves:
        path = name + jax.tree_util.keystr(keys)
        if is_array(leaf) or (scalars_are_arrays and isinstance(leaf, _SCALARS)):
            signature.arrays[path] = _of_array(leaf)
        elif not scalars_are_arrays:
            signature.statics[path] = leaf
            if keys:
                signature.nested.add(path)


def _of_aval(aval: Any) -> ArrayType:
    shape, dtype = tuple(getattr(aval, "shape", ())), str(getattr(aval, "dtype", ""))
    sharding, mesh = getattr(aval, "sharding", None), ""
    if sharding is not None and not sharding.mesh.empty:
        # Only the mesh's explicit axes show in a type.
        mesh = _describe(sharding) if any(sharding.spec) else _mesh(sharding.mesh)
    return ArrayType(shape, dtype, bool(getattr(aval, "weak_type", False)), mesh)


def _of_array(leaf: Any) -> ArrayType:
    array = _of_aval(jax.typeof(leaf))
    if isinstance(leaf, jax.core.Tracer):
        return array
    if isinstance(leaf, (np.ndarray, np.generic, *_SCALARS)):
        return array._replace(placement=_describe(None))
    placement = _describe(leaf.sharding if leaf.committed else None)
    return array._replace(placement=placement, layout=arrays.layout_text(leaf))


def _describe(sharding: Any) -> str:
    if sharding is None:
        return "uncommitted"
    memory = "" if sharding.memory_kind in (None, "device") else f" in {sharding.memory_kind}"
    if isinstance(sharding, jax.sharding.NamedSharding):
        return f"P({', '.join(map(repr, sharding.spec))}) on {_mesh(sharding.mesh)}{memory}"
    return describe_devices(sharding.device_set) + memory


def describe_devices(devices: Iterable[Any]) -> str:
    return "committed to " + ", ".join(sorted(f"{one.platform}:{one.id}" for one in devices))


def _mesh(mesh: Any) -> str:
    return f"mesh({', '.join(f'{axis}={size}' for axis, size in mesh.shape.items())})"


def _order(layout: Any) -> str:
    """Spell a layout as XLA does, from the fastest axis to the slowest."""
    axes = getattr(layout, "major_to_minor", None)
    return "default" if axes is None else "{" + ",".join(map(str, axes[::-1])) + "}"
