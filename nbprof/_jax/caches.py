"""What JAX's own caches remember of earlier compiles, even of those before a capture."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from nbprof._frames import foreign_frames
from nbprof._jax import context, functions
from nbprof._jax.names import find, private

_LOWERING_DEPTH = 30  # Frames between `f.lower()` and the lowering of its jaxpr.


class Traced(NamedTuple):
    """What a function was traced for."""

    settings: tuple[object, ...]
    static_values: list[Any]  # The positional ones first, as in `trees`.
    static_names: list[str]
    trees: list[Any]
    names: list[str]
    types: tuple[Any, ...]


class Placed(NamedTuple):
    """Where the inputs of a program were. Each entry is None where JAX was free to choose."""

    shardings: list[Any]
    layouts: list[Any]


def compiled_count(function: Any) -> int:
    """Count the kinds of calls that have run. Like wrappers of one function share the count."""
    return int(function._cache_size if functions.is_old_pmap(function) else function._cache_size())


def traced_for(function: Any) -> Iterator[Traced]:
    """Yield the traces of what `function` jits, made through it or through a like wrapper."""
    target, options = functions.jitted(function), functions.jit_options(function._jit_info)
    for reference, settings, arguments, *_ in find("pjit", "_infer_params_cached", "cache_keys")():
        if reference() is target:
            info, given, types, *_ = arguments
            if info is function._jit_info or functions.jit_options(info) == options:
                static = given.static_args, given.static_arg_names
                dynamic = given.dynamic_arg_treedefs, given.dynamic_arg_names
                yield Traced(settings, *static, *dynamic, types)


def lowered_for(jaxpr: Any) -> Iterator[Placed]:
    for reference, _, arguments, *_ in find("pxla", "_cached_lowering_to_hlo", "cache_keys")():
        if reference() is jaxpr:
            # JAX 0.10 has one parameter fewer before the shardings.
            at = list(map(type, arguments)).index(find("pxla", "SemanticallyEqualShardings"))
            constants, given, layouts = arguments[2], arguments[at].shardings, arguments[at + 2]
            shardings = [None if type(one).__name__ == "UnspecifiedValue" else one for one in given]
            yield Placed(shardings[constants:], list(layouts[constants:]))


def compiled_for(name: str) -> list[list[Any]]:
    """Return, for each lowered program called `name`, the devices of each of its compiles."""
    devices: defaultdict[int, list[Any]] = defaultdict(list)
    for reference, _, arguments, *_ in find("pxla", "_cached_compilation", "cache_keys")():
        if functions.bare_program_name(arguments[0]) == name:
            kinds = [type(argument).__name__ for argument in arguments]  # JAX 0.7 has more.
            devices[id(reference())].append(arguments[kinds.index("DeviceList")])
    return list(devices.values())


def transformations() -> tuple[str, ...]:
    """Name the eager transformations around a call. Each makes a program of its own."""
    trace, names = private.trace_context.trace, []
    while (parent := getattr(trace, "parent_trace", None)) is not None:
        names.append(type(trace).__name__)
        trace = parent
    return tuple(names)


def call_being_lowered() -> tuple[Any, tuple[Any, ...], dict[str, Any]] | None:
    """Return the function and the arguments of the `f.lower(...)` that is running, if one is."""
    for frame in itertools.islice(foreign_frames(), _LOWERING_DEPTH):
        code = frame.f_code
        if code.co_name == "jit_lower" and code.co_filename.startswith(context.directory()):
            variables = frame.f_locals
            return variables["jit_func"], variables["args"], variables["kwargs"]
    return None
