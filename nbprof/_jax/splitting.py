"""Runs a program that is compiled again, with no loop as a single kernel, in the place of JAX's.

Nothing is traced or lowered again, and none of JAX's caches gets a split executable. A jitted
function is called through a stand-in with a cache of its own. When that misses, it takes JAX's
slow path, which ends in an `ExecuteReplicated`. A copy of that runs the split executable.
"""

import gc
import inspect
import os
import re
import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from nbprof._jax import functions
from nbprof._jax.names import find, private
from nbprof._program.callers import holds_users_code

_OPTION, _PASS = "xla_disable_hlo_passes", "small-while-loop-hoisting"


class Recipe(NamedTuple):
    """The arguments of JAX's `_cached_compilation`."""

    module: Any
    others: dict[str, Any]  # By name, since they differ between versions.


class _Choice:
    """What runs in the place of one program."""

    def __init__(self, original: Any, stand_in: Any, module: Any) -> None:
        self.original = original  # So that no other executable gets its id.
        self.stand_in, self.module = stand_in, module


_choices: weakref.WeakValueDictionary[int, _Choice] = weakref.WeakValueDictionary()


def require_names() -> None:
    find("jaxlib", "pjit"), find("compiler", "backend_compile_and_load")
    find("pxla", "_cached_compilation"), find("pxla", "create_compile_options")


def split_executables() -> Iterator[tuple[Any, Any]]:
    """Yield each split executable, after the lowered module that it was compiled from."""
    for reference in _choices.valuerefs():
        if (choice := reference()) is not None and choice.stand_in is not None:
            yield choice.module, choice.stand_in.xla_executable


def recipe_of(executable: Any) -> Recipe | None:
    """Return how JAX compiled an executable, unless it has dropped the lowered module.

    The cache shows the garbage collector its function, each weak key, and then the context, the
    other arguments and the result of each call.
    """
    items, module = gc.get_referents(find("pxla", "_cached_compilation")), None
    cached = next(x for x in items if inspect.isfunction(x) and x.__name__ == "_cached_compilation")
    names = list(inspect.signature(cached).parameters)[1:]
    for at, item in enumerate(items):
        if type(item) is weakref.ref:
            module = item()
        elif item is executable and module is not None:
            # JAX 0.7 shows the arguments as a tuple and a dict.
            given = items[at - 2] if items[at - 1] == {} else items[at - len(names) : at]
            return Recipe(module, dict(zip(names, given, strict=True)))
    return None


def platform_of(program: Any) -> str:
    return str(program.backend.platform)


class StandIns:
    """What it holds goes with the user's function, or else once it is cleared and dropped."""

    def __init__(self) -> None:
        self._by_program: weakref.WeakKeyDictionary[Any, _Choice] = weakref.WeakKeyDictionary()
        self._cache = find("PjitFunctionCache")(capacity=8192)

    def forget_calls(self) -> None:
        """Have each function take JAX's slow path again, as it must once a cache is cleared."""
        self._cache.clear()

    def for_function(self, function: Any) -> Any:
        """Return what to call in the place of a `PjitFunction`, or None for one with no loops."""
        if (target := functions.jitted(function)) is not None and _is_plain_op(target):
            return None
        if functions.is_old_pmap(function):
            return None
        state = function.__getstate__()
        slow_path = state["cache_miss"]

        def cache_miss(*args: Any, **kwargs: Any) -> Any:
            results, fast_path, *rest = slow_path(*args, **kwargs)
            if fast_path is not None:
                if (choice := _choices.get(id(fast_path.xla_executable))) is None:
                    fast_path = None
                elif choice.stand_in is not None:
                    fast_path = fast_path._replace(xla_executable=choice.stand_in.xla_executable)
            return results, fast_path, *rest

        # The cache goes by the Python function, and one compiled ahead of time has none.
        key = state.get("fun", function)
        stand_in = private.jaxlib.pjit(
            *(state["function_name"], key, cache_miss),
            *(state["static_argnums"], state["static_argnames"], state["global_cache_key"]),
            *(state["pytree_registry"], state["shard_arg_fallback"], self._cache),
        )
        vars(stand_in).update(vars(function))
        return stand_in

    def has_chosen(self, program: Any) -> bool:
        """Tell whether it is settled what runs in the place of an `ExecuteReplicated`."""
        return program in self._by_program

    def for_program(self, program: Any) -> Any:
        return self._by_program[program].stand_in

    def choose(self, program: Any, recipe: Recipe | None) -> None:
        """Have `program` replaced by a split one. Without a recipe it stays as it is."""
        original, stand_in, module = program.xla_executable, None, None
        if recipe is not None:
            known = _choices.get(id(original))
            stand_in, module = _copy_of(program), recipe.module
            if known is not None and known.stand_in is not None:
                stand_in.xla_executable = known.stand_in.xla_executable
            else:
                stand_in.xla_executable = _compile(recipe)
        self._by_program[program] = _choices[id(original)] = _Choice(original, stand_in, module)


def _copy_of(program: Any) -> Any:
    """`copy.copy` would leave an attribute on JAX's class."""
    copy = object.__new__(type(program))
    for name in set(type(program).__slots__) - {"__weakref__"}:
        setattr(copy, name, getattr(program, name))
    return copy


def _is_plain_op(target: Any) -> bool:
    if getattr(target, "_apply_primitive", False):
        return not holds_users_code(target.__name__, eager=True)
    return functions.is_array_api(getattr(getattr(target, "__code__", None), "co_filename", ""))


def _compile(recipe: Recipe) -> Any:
    """This goes around JAX's persistent cache, its log and its monitoring events."""
    given = recipe.others
    options, devices = dict(given["compiler_options_kvs"]), given["da"]
    flags = re.findall(rf"--{_OPTION}=[\"']?([\w,.-]*)", os.environ.get("XLA_FLAGS", ""))
    theirs = options.get(_OPTION, flags[-1] if flags else "")
    options[_OPTION] = ",".join(filter(None, [theirs, _PASS]))
    create = private.pxla.create_compile_options
    known = given | {"computation": recipe.module, "compiler_options": options}
    known["device_assignment"] = devices
    known["np_dev"] = np.array(list(devices))  # Before JAX 0.12.2.
    settings = create(*(known[name] for name in inspect.signature(create).parameters))
    return private.compiler.backend_compile_and_load(
        given["backend"], recipe.module, devices, settings, given["host_callbacks"]
    )
