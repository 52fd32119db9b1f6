"""Finds the functions of JAX that running code can still reach.

Names are looked up in the frame's own variables, so an alias or a helper counts as what it stands
for, and a string or a comment as nothing. None of the user's code runs meanwhile.
"""

import ast
import functools
import gc
import inspect
import itertools
import linecache
import warnings
from collections import ChainMap, deque
from collections.abc import Iterable, Iterator, Mapping
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

from nbprof._analysis import syntax
from nbprof._frames import Classifier, cell_label
from nbprof._nans import bytecode
from nbprof._nans.bytecode import Position, Reference

# These bound the time of one search, which runs only after an op has returned a bad value.
_MAX_VISITED = 5000
_MAX_ITEMS = 32  # Of one container. A longer one holds data, and not functions.

_ARRAY_PACKAGES = ("jax.", "jaxlib.", "numpy.", "nbprof.nd.")
_MISSING = object()


def may_call(frames: list[FrameType], names: frozenset[str], classifier: Classifier) -> bool:
    """Tell whether the rest of `frames` may call an array function that has one of `names`.

    The answer is also yes if there is too much code to look through.
    """
    found = _Search(classifier, frames).names()
    return any(name in names or count > _MAX_VISITED for count, name in enumerate(found))


class _Search:
    def __init__(self, classifier: Classifier, frames: list[FrameType]) -> None:
        self._classifier, self._frames = classifier, frames
        self._running = {id(frame.f_code) for frame in frames}  # Only their rest is to come.
        self._seen: dict[int, object] = {}  # It holds the values, so that no id is used again.
        self._todo: deque[object] = deque()

    def names(self) -> Iterator[str]:
        """Yield the name of each array function that is found, and "" for each other value."""
        for frame in self._frames:
            references = bytecode.still_to_use(frame.f_code, frame.f_lasti)
            if (rest := _rest_of_cell(frame.f_code)) is not None:
                references = references + bytecode.still_to_use(rest)
            yield from self._look_up(references, [frame.f_locals, frame.f_globals])
        while self._todo:
            if id(value := self._todo.popleft()) not in self._seen:
                self._seen[id(value)] = value
                yield ""
                yield from self._visit(value)

    def _look_up(self, references: list[Reference], scopes: list[Any]) -> Iterator[str]:
        variables: Mapping[str, object] = ChainMap(*scopes)
        for reference in _with_definitions(references):
            value = variables.get(reference.variable, _MISSING)
            for attribute in reference.attributes:
                self._todo.append(value)
                if value is not _MISSING and not _is_array_object(value):
                    value = inspect.getattr_static(value, attribute, _MISSING)
                else:
                    value = _MISSING
                if value is _MISSING:
                    yield attribute  # A method of an array, or of a value that is yet to be made.
            self._todo.append(value)

    def _visit(self, value: Any) -> Iterator[str]:
        kind = type(value)
        if kind is FunctionType or _is_array_object(value):
            if _is_array_module(getattr(value, "__module__", None)):
                yield str(getattr(value, "__name__", ""))
            else:  # As for what `jit` or `grad` has made of the user's function.
                self._todo.append(inspect.getattr_static(value, "__wrapped__", None))
                if kind is FunctionType:
                    yield from self._visit_function(value)
        elif issubclass(kind, MethodType | staticmethod | classmethod):
            self._todo += value.__func__, getattr(value, "__self__", None)
        elif issubclass(kind, tuple):  # A named one too, as an optimiser of optax is.
            self._add(tuple.__iter__(value))
        elif kind in (list, dict):
            self._add(value.values() if kind is dict else value)
        elif kind in (functools.partial, map, filter, zip):
            self._add(gc.get_referents(value))
        elif issubclass(kind, type):
            self._add(vars(value).values() if self._is_users(value) else ())
        elif not issubclass(kind, ModuleType) and (callable(value) or self._is_users(kind)):
            self._todo += kind, inspect.getattr_static(kind, "__call__", None)
            self._add(gc.get_referents(value))

    def _visit_function(self, function: FunctionType) -> Iterator[str]:
        code = function.__code__
        library = self._classifier.library(code.co_filename, code.co_qualname)
        uses_jax = "jax" in function.__globals__ or "jnp" in function.__globals__
        if id(code) in self._running or not (library == "" or (library and uses_jax)):
            return
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        free = {name: value for name, cell in cells for value in gc.get_referents(cell)}
        self._todo += function.__defaults__, function.__kwdefaults__
        unset = dict.fromkeys(code.co_varnames + code.co_cellvars, _MISSING)
        yield from self._look_up(bytecode.still_to_use(code), [free, unset, function.__globals__])

    def _is_users(self, kind: type) -> bool:
        codes = (one.__code__ for one in vars(kind).values() if type(one) is FunctionType)
        return any(map(self._classifier.is_user, codes))

    def _add(self, values: Iterable[object]) -> None:
        self._todo += list(itertools.islice(values, _MAX_ITEMS))


def _is_array_module(name: object) -> bool:
    return isinstance(name, str) and f"{name}.".startswith(_ARRAY_PACKAGES)


def _is_array_object(value: object) -> bool:
    """Tell an array, or a function object of JAX's such as `jit` returns, by its type alone."""
    return _is_array_module(type(value).__module__)


def _with_definitions(references: list[Reference]) -> list[Reference]:
    """Add the references of the functions that are yet to be defined, if something uses them."""
    found, waiting = list[Reference](), list[CodeType]()
    used: set[str] = set()
    while references:
        found += [one for one in references if one.code is None]
        waiting += [one.code for one in references if one.code is not None]
        used.update(name for one in references for name in (one.variable, *one.attributes))
        # Lambdas, comprehensions and special methods run without being named.
        due = [c for c in waiting if c.co_name in used or c.co_name.startswith(("<", "__"))]
        waiting = [code for code in waiting if code not in due]
        references = [one for code in due for one in bytecode.still_to_use(code)]
    return found


def _rest_of_cell(code: CodeType) -> CodeType | None:
    """A cell is compiled in pieces, so its later statements are not in the running code."""
    if code.co_qualname != "<module>" or not cell_label(code.co_filename):
        return None
    return _compile_from("".join(linecache.getlines(code.co_filename)), bytecode.end_of(code))


@functools.lru_cache(maxsize=8)
def _compile_from(source: str, start: Position) -> CodeType | None:
    statements = getattr(next(iter(syntax.nodes(source)), None), "body", [])
    rest = ast.Module([one for one in statements if (one.lineno, one.col_offset) >= start], [])
    try:
        with warnings.catch_warnings(action="ignore"):  # The user sees them when it runs.
            code: CodeType = compile(rest, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True)
    except SyntaxError:
        return None
    return code
