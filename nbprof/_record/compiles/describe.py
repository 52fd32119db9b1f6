"""Turns a difference between live values into a record that can be saved and judged."""

import math
import reprlib
from enum import Enum
from typing import Any

import numpy as np

from nbprof._frames import Classifier
from nbprof._jax.arguments import short_type
from nbprof._model import compiles
from nbprof._model.compiles import Change, count_changed_sizes
from nbprof._record.compiles.changes import NUMBERS, Difference, is_function, is_sizes
from nbprof._record.compiles.signatures import ArrayType, code_of

_short = reprlib.Repr()
_short.maxother = _short.maxstring = 60


def describe(difference: Difference, classifier: Classifier) -> Change:
    kind, argument, before, after, nested = difference
    change = Change(kind, argument, nested=nested)
    if isinstance(after, ArrayType):
        return change._replace(
            before=_show_array(before, kind),
            after=_show_array(after, kind),
            before_type=before.dtype,
            after_type=after.dtype,
            changed_sizes=count_changed_sizes(before.shape, after.shape),
        )
    if kind in ("hash", "mutated"):
        if not is_function(after):
            return change._replace(after=type(after).__name__, after_type=compiles.OBJECT)
        code = code_of(after)
        maker = classifier.library(code.co_filename, code.co_qualname) if code else ""
        return change._replace(after="function", after_type=compiles.FUNCTION, maker=maker or "")
    if kind not in ("value", "value-type", "setting", "option"):
        return change._replace(before=before, after=after)
    shown = _show(before), _show(after)
    if shown[0] == shown[1] or kind == "value-type":
        shown = _show_exactly(before), _show_exactly(after)
    sizes = _sizes(before), _sizes(after)
    return change._replace(
        before=shown[0],
        after=shown[1],
        before_type=_type(before),
        after_type=_type(after),
        before_number=_number(before),
        after_number=_number(after),
        changed_sizes=count_changed_sizes(*sizes) if all(sizes) else -1,
    )


def _type(value: object) -> str:
    if isinstance(value, Enum):
        return compiles.OBJECT
    if isinstance(value, NUMBERS):
        return compiles.REAL if isinstance(value, float | np.floating) else compiles.INTEGER
    if is_sizes(value):
        return compiles.SIZES
    if isinstance(value, tuple | list):
        return compiles.SEQUENCE
    return compiles.FUNCTION if is_function(value) else compiles.OBJECT


def _number(value: Any) -> float:
    try:
        return float(value) if _type(value) in (compiles.INTEGER, compiles.REAL) else math.nan
    except OverflowError:
        return math.inf


def _sizes(value: Any) -> tuple[int, ...]:
    if _type(value) == compiles.INTEGER:
        return (int(value),)
    return tuple(map(int, value)) if is_sizes(value) else ()


def _show_array(array: ArrayType, kind: str) -> str:
    if kind == "placement":
        return array.placement or array.mesh or "no mesh"
    if kind == "layout":
        return array.layout
    weak = "weak " if kind == "weak-type" and array.weak else ""
    return weak + short_type(array.dtype, array.shape)


def _show(value: Any) -> str:
    if is_sizes(value):
        value = tuple(map(int, value))
    elif isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, float):
        return f"{value:.6g}" if value % 1 else repr(float(value))
    if (isinstance(value, type) or is_function(value)) and hasattr(value, "__name__"):
        return str(value.__name__)
    return _show_exactly(value)


def _show_exactly(value: object) -> str:
    return " ".join(_short.repr(value).split())
