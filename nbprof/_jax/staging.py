"""Lowers or compiles a function for some arguments, and runs nothing."""

import functools
import types
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nbprof._errors import Error, TracingError
from nbprof._frames import Classifier, walk_traceback
from nbprof._interrupts import ignoring, is_interrupt
from nbprof._jax import functions
from nbprof._jax.names import MissingName, find, jax

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


class Staged(NamedTuple):
    stage: Any  # A `jax.stages.Lowered` or `Compiled`.
    name: str = ""  # Of the function, where that is known.
    keeps_options: bool = True  # Those of the function's own `jit`, such as what it donates.
    owner: object = None  # JAX's caches hold the program's jaxpr only while this lives.


def is_stage(value: object) -> bool:
    """Tell whether `value` was traced, lowered or compiled for its arguments already."""
    return _stage_in(value) is not None


def is_traced(value: object) -> bool:
    return isinstance(_stage_in(value), jax.stages.Traced)


def _finished(stage: Any) -> Staged:
    stage = _stage_in(stage)
    if isinstance(stage, jax.stages.Traced):
        stage = stage.lower()
    return Staged(stage, owner=stage)


def compiled_for(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Staged:
    staged = lowered_for(function, args, kwargs)
    if isinstance(staged.stage, jax.stages.Lowered):
        return staged._replace(stage=staged.stage.compile())
    return staged


def lowered_for(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Staged:
    """`function` may also be a stage, whose arguments are settled. A compiled one stays so."""
    if is_stage(function):
        return _finished(function)
    return _lowered(*without_partials(function, args, kwargs))._replace(name=name_of(function))


def _lowered(function: Any, arguments: Arguments) -> Staged:
    if isinstance(function, find("PjitFunction")):
        copy = _copy_of_jitted(function)
        return _finished(copy.lower(*arguments[0], **arguments[1]))._replace(owner=copy)
    if not _can_lower(function):
        return _of_plain(function, arguments)
    # A library's own `jit` may take a ShapeDtypeStruct for a static value.
    args, kwargs = jax.tree.map(_as_array, arguments) if _has_abstract(arguments) else arguments
    try:
        return _finished(function.lower(*args, **kwargs))
    except Exception as error:
        if is_interrupt(error) or isinstance(error, Error) or not _has_abstract((args, kwargs)):
            raise
    return _of_plain(function, arguments)._replace(keeps_options=False)


def name_of(function: Any) -> str:
    function = without_partials(function, (), {})[0]
    return str(getattr(function, "__name__", type(function).__name__))


def _stage_in(value: object) -> Any:
    """Libraries wrap JAX's stages in objects of their own."""
    kinds = jax.stages.Traced, jax.stages.Lowered, jax.stages.Compiled
    names = [kind.__name__ for kind in kinds if type(value).__name__.endswith(kind.__name__)]
    inner = (getattr(value, name.lower(), None) for name in names)
    return next((one for one in (value, *inner) if isinstance(one, kinds)), None)


def without_partials(
    function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, Arguments]:
    """What a partial or a method has bound becomes arguments, so its arrays are no constants."""
    while True:
        if isinstance(function, types.MethodType):
            function, args = function.__func__, (function.__self__, *args)
        elif _is_partial(function):
            args, kwargs = (*function.args, *args), function.keywords | kwargs
            function = function.func
        else:
            return function, (args, kwargs)


def _is_partial(function: Any) -> bool:
    """Libraries have their own kinds, with the attributes of `functools.partial`."""
    parts = {"func": object, "args": tuple, "keywords": dict}
    return callable(getattr(function, "func", None)) and all(
        isinstance(getattr(function, name, None), kind) for name, kind in parts.items()
    )


def _can_lower(function: Any) -> bool:
    """`functools.wraps` copies the `lower` of a jitted function, which would skip the wrapper."""
    lower = getattr(function, "lower", None)
    inherited = getattr(getattr(function, "__wrapped__", None), "lower", None)
    return callable(lower) and lower != inherited


def _copy_of_jitted(jitted: Any) -> Any:
    """Return the same function with caches of its own, so that later calls are as they were."""
    with ignoring(MissingName, AttributeError):
        if (function := functions.jitted(jitted)) is not None:

            @functools.wraps(function)
            def call(*args: Any, **kwargs: Any) -> Any:
                return function(*args, **kwargs)

            call.__name__ = name_of(function)
            return find("pjit", "_cpp_pjit")(call, jitted._jit_info)
    return jitted


def _of_plain(function: Any, arguments: Arguments) -> Staged:
    """Trace the arrays among the arguments, and keep all else as it is."""
    if any(map(_is_array, jax.tree.leaves(function))):  # A model, with its weights.
        return _of_plain(_calling(function), ((function, *arguments[0]), arguments[1]))
    leaves, structure = jax.tree.flatten(arguments)

    @functools.wraps(function, updated=())
    def call(*args: Any, **kwargs: Any) -> Any:
        traced = jax.tree.leaves((args, kwargs))
        remaining = iter(traced)
        whole = [next(remaining) if _is_array(leaf) else leaf for leaf in leaves]
        args, kwargs = jax.tree.unflatten(structure, whole)
        result = _only_arrays(function(*args, **kwargs))
        # XLA would drop the work behind what the function has changed in place, as in a model.
        given = set(map(id, [*traced, *jax.tree.leaves(result)]))
        changed = [x for x in jax.tree.leaves(_only_arrays((args, kwargs))) if id(x) not in given]
        return (result, changed) if changed else result

    call.__name__ = name_of(function)
    args, kwargs = _only_arrays(arguments)
    try:
        lowered = jax.jit(call).lower(*args, **kwargs)
    except (jax.errors.JAXTypeError, jax.errors.JAXIndexError) as error:
        if isinstance(error, jax.errors.UnexpectedTracerError):
            raise
        raise TracingError(
            f"inspect cannot compile {call.__name__}, since it needs the values of an array"
            f"{_place_of(error)}. Inspect a part of it that can be jitted, or pass what decides "
            f"its shapes and branches as Python numbers. JAX's {type(error).__name__} is above."
        ) from error
    return _finished(lowered)._replace(owner=call)


def _place_of(error: Exception) -> str:
    place = Classifier().locate(walk_traceback(error))
    return f" at {place} ({place.code})" if place.code else ""


def _calling(model: Any) -> Callable[..., Any]:
    def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self(*args, **kwargs)

    call.__name__ = name_of(model)
    return call


def _only_arrays(tree: Any) -> Any:
    return jax.tree.map(lambda leaf: leaf if _is_array(leaf) else None, tree)


def _has_abstract(tree: Any) -> bool:
    return any(isinstance(leaf, jax.ShapeDtypeStruct) for leaf in jax.tree.leaves(tree))


def _is_array(value: object) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind not in "OSUMm"
    return isinstance(value, jax.Array | jax.ShapeDtypeStruct)


def _as_array(value: Any) -> Any:
    """Return an array of a ShapeDtypeStruct's type that takes no memory, if there is one."""
    is_abstract = isinstance(value, jax.ShapeDtypeStruct)
    if is_abstract and value.sharding is None and isinstance(value.dtype, np.dtype):
        return np.broadcast_to(np.zeros((), value.dtype), value.shape)
    return value
