"""Copies a variant's result to the host, where no later call can change or donate it."""

import dataclasses
from collections.abc import Hashable, Iterator, Set
from types import SimpleNamespace
from typing import Any

import numpy as np

from nbprof._analysis.comparison.agreement import Array, Leaves
from nbprof._interrupts import is_interrupt

_ROOT = "result"


def leaves_of(result: object) -> Leaves:
    if result is None:
        return {}
    try:
        return dict(_leaves(result, _ROOT)) or {_ROOT: repr(result)}
    except Exception as error:
        if is_interrupt(error):
            raise
        return {_ROOT: None}


def _leaves(tree: object, root: str) -> Iterator[tuple[str, Array | str | None]]:
    import jax  # Not sooner, since a script may set its environment first.

    for keys, leaf in jax.tree_util.tree_leaves_with_path(tree, lambda node: node is None):
        path = root + jax.tree_util.keystr(keys)
        if isinstance(leaf, jax.Array) and jax.numpy.issubdtype(leaf.dtype, jax.dtypes.prng_key):
            yield path, np.array(jax.random.key_data(leaf))
        elif isinstance(leaf, SimpleNamespace) or dataclasses.is_dataclass(type(leaf)):
            for name, value in _fields(leaf).items():
                yield from _leaves(value, f"{path}.{name}")
        else:
            yield path, _value(leaf)


def _fields(record: Any) -> dict[str, Any]:
    if isinstance(record, SimpleNamespace):
        return vars(record)
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}


def _value(leaf: object) -> Array | str | None:
    if isinstance(leaf, int | float | complex) or hasattr(leaf, "__array__"):
        values = np.array(np.asarray(leaf))
        is_numeric = values.dtype.kind not in "OSUTmM" and values.dtype.names is None
        return values if is_numeric else repr(values.tolist())
    if callable(leaf) and (name := getattr(leaf, "__name__", None)):
        return f"the function {name}"  # As the activation in an Equinox model.
    if isinstance(leaf, Set):
        return repr(sorted(map(repr, leaf)))
    # Text, an enumeration's member or a date prints all that it holds. Other objects need not.
    is_value = isinstance(leaf, Hashable) and type(leaf).__hash__ is not object.__hash__
    return repr(leaf) if is_value or leaf is None else None
