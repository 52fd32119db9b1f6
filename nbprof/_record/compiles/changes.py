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
from nbprof._jax.arguments import is_array
from nbprof._jax.names import jax, private
from nbprof._record.compiles.signatures import ArrayType, Signature, code_of

# These bound the time that a search through the user's objects takes.
_MAX_DEPTH = 12
_MAX_SEARCHED = 2000
_MAX_RANK = 6  # A longer tuple of integers is hardly a shape.

NUMBERS = (int, float, np.integer, np.floating, np.bool_)


class Difference(NamedTuple):
    """A `Change` that still holds the two values themselves."""

    kind: str
    argument: str = ""
    before: Any = ""
    after: Any = ""
    nested: bool = False


def differences(old: Signature, new: Signature, arguments: dict[str, Any]) -> list[Difference]:
    """Return what differs, the most telling first. `arguments` are those of the new call."""
    found = [*_settings(old.settings, new.settings), *_options(old.options, new.options)]
    for name in _shared(old.statics, new.statics):
        before, after = old.statics[name], new.statics[name]
        if part := _first_difference(before, after, name, 0):
            found.append(_static_change(*part, nested=part[0] != name or name in new.nested))
        elif before is after and old.hashes.get(name, new.hashes.get(name)) != new.hashes.get(name):
            found.append(Difference("mutated", name, before, after))
    for name in _shared(old.structures, new.structures):
        if old.structures[name] != new.structures[name]:
            found.append(_structure_change(name, old, new, arguments.get(name)))
    given = [sorted({*side.structures, *side.statics}) for side in (old, new)]
    if given[0] != given[1] and not found:
        was, now = (f"({', '.join(names)})" for names in given)
        found.append(Difference("structure", "", was, now))
    found += _array_changes(old.arrays, new.arrays)
    if old.keywords != new.keywords and not found:
        was, now = (", ".join(side.keywords) or "none" for side in (old, new))
        found.append(Difference("keywords", "", was, now))
    return found


def is_function(value: object) -> bool:
    """Count JAX's wrappers too, such as what `jit` and `custom_jvp` return."""
    kinds = FunctionType, MethodType, functools.partial, private.PjitFunction
    return isinstance(value, (*kinds, jax.custom_jvp, jax.custom_vjp))


def is_sizes(value: Any) -> bool:
    is_short = type(value) is tuple and 0 < len(value) <= _MAX_RANK
    return is_short and all(type(part) is int or isinstance(part, np.integer) for part in value)


def _shared(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [name for name in new if name in old]


def _settings(old: tuple[object, ...], new: tuple[object, ...]) -> Iterator[Difference]:
    for name, before, after in zip(context.setting_names(), old, new, strict=False):
        if before != after:
            yield Difference("setting", name.removesuffix("_context_manager"), before, after)


def _options(old: dict[str, object], new: dict[str, object]) -> Iterator[Difference]:
    for name in _shared(old, new):
        if old[name] != new[name]:
            yield Difference("option", name, old[name], new[name])


def _array_changes(old: dict[str, ArrayType], new: dict[str, ArrayType]) -> list[Difference]:
    ranked = []
    for path in _shared(old, new):
        if change := _array_change(old[path], new[path]):
            ranked.append((change[1], Difference(change[0], path, old[path], new[path])))
    return [difference for _, difference in sorted(ranked, key=lambda pair: pair[0])]


def _array_change(old: ArrayType, new: ArrayType) -> tuple[str, int] | None:
    """Return the kind of change, and its rank: the lower, the more telling."""
    # With another rank and dtype it is another sort of thing, which no padding would mend.
    if old.shape != new.shape and (old.dtype == new.dtype or len(old.shape) == len(new.shape)):
        return "shape", -len({*enumerate(old.shape)} ^ {*enumerate(new.shape)})
    if old.dtype != new.dtype:
        return "dtype", 0
    if old.weak != new.weak:
        return "weak-type", 1
    if old.mesh != new.mesh or (old.placement != new.placement and old.placement and new.placement):
        return "placement", 2
    if old.layout != new.layout and old.layout and new.layout:
        return "layout", 3
    return None


def _structure_change(name: str, old: Signature, new: Signature, argument: Any) -> Difference:
    before, after = old.structures[name], new.structures[name]
    nodes = deque([(before, after)])
    while nodes:
        a, b = nodes.popleft()
        if a == b:
            continue
        data = a.node_data(), b.node_data()
        if None in data or data[0][0] is not data[1][0] or len(a.children()) != len(b.children()):
            return Difference("structure", name, _outline(a), _outline(b))
        # A tuple here holds the node's static fields, so it is not to be taken for a shape.
        fields = [list(one) if type(one) is tuple else one for _, one in data]
        if part := _first_difference(fields[0], fields[1], "", 0):
            if issubclass(data[0][0], dict):
                return Difference("structure", name, _outline(a), _outline(b))
            # A static field of a custom node, which knows its value but not its name.
            _, was, now = part
            return _static_change(_path_of(now, argument, name), was, now, nested=True)
        nodes += zip(a.children(), b.children(), strict=True)
    return Difference("structure", name, _outline(before), _outline(after))


def _outline(tree: Any) -> str:
    if (data := tree.node_data()) is None:
        return "an array"
    kind, keys = data
    if kind is type(None):
        return "None"
    if kind is dict:
        return f"keys {reprlib.repr(list(keys))}"
    return f"a {kind.__name__} of {len(tree.children())}"


def _static_change(path: str, before: Any, after: Any, *, nested: bool) -> Difference:
    if functions.is_jaxpr(after):
        return Difference("function", "", "", functions.jaxpr_name(after))
    kind = "value"
    if is_function(before) and is_function(after):
        # Code is compared by value, since a cell that runs again compiles its functions anew.
        kind = "hash" if code_of(before) == code_of(after) else kind
    elif isinstance(before, NUMBERS) and isinstance(after, NUMBERS):
        kind = "value-type" if before == after else kind
    elif type(before) is type(after) and not isinstance(after, type | Enum | str | np.generic):
        parts = _parts(before).keys(), _parts(after).keys()
        # No part of them differs, or `_first_difference` would have gone on to it.
        looks_alike = parts[0] == parts[1] and repr(before) == repr(after)
        kind = "hash" if _equals_by_identity(after) or looks_alike else kind
    return Difference(kind, path, before, after, nested)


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
                    return (path, a, b) if is_sizes(b) else found
    return path, a, b


def _equals_by_identity(value: Any) -> bool:
    return inspect.getattr_static(type(value), "__eq__") is vars(object)["__eq__"]


def _equal(a: Any, b: Any) -> bool:
    if isinstance(a, np.generic) and type(a) is type(b):
        return a is b or bool(a == b)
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
    if isinstance(value, type | Enum) or is_function(value) or functions.is_jaxpr(value):
        return {}
    fields = dict(getattr(value, "__dict__", {}))
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.compare]
        fields = {name: getattr(value, name, None) for name in names}
    return {f".{name}": part for name, part in fields.items()}


def _path_of(wanted: object, root: object, name: str) -> str:
    """Return the path at which `root` holds `wanted`, or `name` if that is not known."""
    todo, paths = deque([(name, root)]), []
    for _ in range(_MAX_SEARCHED):
        if not todo:
            break
        path, value = todo.popleft()
        if value is wanted:
            # Python shares small numbers and short strings among fields that are unrelated.
            if not isinstance(wanted, int | str | None):
                return path
            paths.append(path)
        elif not is_array(value):
            todo += ((path + key, part) for key, part in _parts(value).items())
    return paths[0] if len(paths) == 1 else name
