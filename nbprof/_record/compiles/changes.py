"""The differences between two signatures."""

import dataclasses
import functools
import inspect
import reprlib
from collections import deque
from collections.abc import Iterator
from enum import Enum
from types import FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np

from nbprof._interrupts import ignoring
from nbprof._jax import context, functions
from nbprof._jax.arguments import is_array, short_type
from nbprof._jax.names import jax
from nbprof._record.compiles.signatures import ArrayType, Signature, code_of

_MAX_DEPTH = 12
_MAX_SEARCHED = 2000
_FUNCTIONS = (FunctionType, MethodType, functools.partial)
_short = reprlib.Repr()
_short.maxother = _short.maxstring = 60


class Change(NamedTuple):
    kind: str  # As in the `change` column of a trace's compiles.
    argument: str = ""
    before: str = ""
    after: str = ""


def changes(old: Signature, new: Signature, arguments: dict[str, Any]) -> list[Change]:
    """Return what differs, the most telling first. `arguments` are those of the new call."""
    found = list(_settings(old.settings, new.settings))
    for name in _shared(old.statics, new.statics):
        if difference := _first_difference(old.statics[name], new.statics[name], name, 0):
            found.append(_static_change(*difference))
    for name in _shared(old.structures, new.structures):
        if old.structures[name] != new.structures[name]:
            found.append(_structure_change(name, old, new, arguments.get(name)))
    given = [sorted({*side.structures, *side.statics}) for side in (old, new)]
    if given[0] != given[1] and not found:
        found.append(Change("structure", "", *(f"({', '.join(names)})" for names in given)))
    found += _array_changes(old.arrays, new.arrays)
    if old.keywords != new.keywords and not found:
        spelled = (", ".join(side.keywords) or "none" for side in (old, new))
        found.append(Change("keywords", "", *spelled))
    return found


def _shared(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [name for name in new if name in old]


def _settings(old: tuple[object, ...], new: tuple[object, ...]) -> Iterator[Change]:
    for name, before, after in zip(context.setting_names(), old, new, strict=False):
        if before != after:
            yield Change(
                "setting", name.removesuffix("_context_manager"), _show(before), _show(after)
            )


def _array_changes(old: dict[str, ArrayType], new: dict[str, ArrayType]) -> list[Change]:
    ranked = []
    for path in _shared(old, new):
        before, after = old[path], new[path]
        types = [short_type(side.dtype, side.shape) for side in (before, after)]
        if before.shape != after.shape:
            axes = len({*enumerate(before.shape)} ^ {*enumerate(after.shape)})
            ranked.append((-axes, Change("shape", path, *types)))
        elif before.dtype != after.dtype:
            ranked.append((0, Change("dtype", path, *types)))
        elif before.weak != after.weak:
            weak = (f"weak {types[0]}" if side.weak else types[0] for side in (before, after))
            ranked.append((1, Change("weak-type", path, *weak)))
        elif before.placement != after.placement and before.placement and after.placement:
            ranked.append((2, Change("placement", path, before.placement, after.placement)))
    return [change for _, change in sorted(ranked, key=lambda pair: pair[0])]


def _structure_change(name: str, old: Signature, new: Signature, argument: Any) -> Change:
    before, after = old.structures[name], new.structures[name]
    nodes = deque([(before, after)])
    while nodes:
        a, b = nodes.popleft()
        if a == b:
            continue
        data = a.node_data(), b.node_data()
        if None in data or data[0][0] is not data[1][0] or len(a.children()) != len(b.children()):
            return Change("structure", name, _outline(a), _outline(b))
        if difference := _first_difference(data[0][1], data[1][1], "", 0):
            if issubclass(data[0][0], dict):
                return Change("structure", name, _outline(a), _outline(b))
            # A static field of a custom node, which knows its value but not its name.
            _, was, now = difference
            return _static_change(_path_of(now, argument, name), was, now)
        nodes += zip(a.children(), b.children(), strict=True)
    return Change("structure", name, _outline(before), _outline(after))


def _outline(tree: Any) -> str:
    if (data := tree.node_data()) is None:
        return "an array"
    kind, keys = data
    if kind is type(None):
        return "None"
    if kind is dict:
        return f"keys {_short.repr(list(keys))}"
    return f"a {kind.__name__} of {len(tree.children())}"


def _static_change(path: str, before: object, after: object) -> Change:
    if functions.is_jaxpr(after):
        return Change("function", "", "", functions.jaxpr_name(after))
    if isinstance(after, _FUNCTIONS) and code_of(before) is code_of(after):
        return Change("hash", path, "", "function")
    if (
        type(before) is type(after)
        and (_equals_by_identity(after) or _show(before) == _show(after))
        and not isinstance(after, (type, Enum, float, str, np.generic, *_FUNCTIONS))
    ):
        return Change("hash", path, "", type(after).__name__)
    return Change("value", path, _show(before), _show(after))


def _first_difference(a: Any, b: Any, path: str, depth: int) -> tuple[str, Any, Any] | None:
    """Go down to the part of two static values that makes them unequal."""
    if _equal(a, b):
        return None
    same_type = type(a) is type(b)
    if same_type and depth < _MAX_DEPTH and not _equals_by_identity(a):
        old, new = _parts(a), _parts(b)
        if old.keys() == new.keys():
            for key in new:
                if found := _first_difference(old[key], new[key], path + key, depth + 1):
                    # A shape or a list of sizes reads best whole.
                    return (path, a, b) if _is_flat(b) else found
    return path, a, b


def _equals_by_identity(value: Any) -> bool:
    return inspect.getattr_static(type(value), "__eq__") is vars(object)["__eq__"]


def _is_flat(value: Any) -> bool:
    is_short = type(value) is tuple and 0 < len(value) <= 6
    return is_short and all(type(part) is int or isinstance(part, np.integer) for part in value)


def _equal(a: Any, b: Any) -> bool:
    if a is b or is_array(a) or is_array(b):
        return a is b
    with ignoring(Exception):
        return type(a) is type(b) and (a == b) is True
    return False


def _parts(value: Any) -> dict[str, Any]:
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return {f".{name}": part for name, part in zip(value._fields, value, strict=False)}
    if isinstance(value, tuple | list):
        return {f"[{at}]": part for at, part in enumerate(value)}
    if isinstance(value, dict):
        return {f"[{key!r}]": part for key, part in value.items()}
    if isinstance(value, jax.tree_util.PyTreeDef):
        return {"": (value.node_data(), *value.children())}
    if isinstance(value, (type, *_FUNCTIONS)) or functions.is_jaxpr(value):
        return {}
    fields = dict(getattr(value, "__dict__", {}))
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.compare]
        fields = {name: getattr(value, name, None) for name in names}
    return {f".{name}": part for name, part in fields.items()}


def _path_of(wanted: object, root: object, name: str) -> str:
    """Return the path at which `root` holds `wanted`, or `name` if there is none."""
    todo = deque([(name, root)])
    for _ in range(_MAX_SEARCHED):
        if not todo:
            break
        path, value = todo.popleft()
        if value is wanted:
            return path
        if not is_array(value):
            todo += ((path + key, part) for key, part in _parts(value).items())
    return name


def _show(value: Any) -> str:
    if _is_flat(value):
        value = tuple(map(int, value))
    elif isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, float):
        return f"{value:.6g}" if value % 1 else repr(float(value))
    if isinstance(value, (type, FunctionType, MethodType)):
        return value.__name__
    return " ".join(_short.repr(value).split())
