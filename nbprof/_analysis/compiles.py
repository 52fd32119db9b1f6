"""What changed before each compile of a trace, and how much of the wall time each took."""

import ast
import math
import re

import numpy as np

from nbprof._analysis.pauses import recorded_ns
from nbprof._model import Kind, Trace, compiles
from nbprof._model.compiles import CHANGE_COLUMNS, Change, count_changed_sizes
from nbprof._model.intervals import exclusive_ns
from nbprof._model.table import Column

_ARRAY_TEXT = re.compile(r"(?:weak )?(.+)\[([\d,]*)\]")
_LONG_KINDS = {"bf": "bfloat", "f": "float", "u": "uint", "i": "int", "c": "complex"}


def wall_ns(trace: Trace) -> Column:
    """Return each compile's share of the wall time, so that they add up to no more than that.

    nbprof's own work inside a compile is a pause, and compiles on several threads overlap.
    """
    table = trace.compiles
    if not len(table):
        return np.zeros(0)
    if trace.is_inspection:
        return _inspected_ns(trace)
    starts = recorded_ns(trace, table.start_ns)
    ends = recorded_ns(trace, table.start_ns + table.duration_ns)
    shares = exclusive_ns(starts, ends, np.zeros(len(table), bool))
    # A garbage collection inside a compile is not compile time.
    sites = trace.sites
    spent_ns = np.where(sites.kind == Kind.COMPILE, sites.host_ns, 0)
    total_ns = np.maximum(spent_ns, sites.compile_ns).sum()
    return np.asarray(shares * min(total_ns / max(shares.sum(), 1), 1))


def _inspected_ns(trace: Trace) -> Column:
    """An inspection has no wall time to fit into, and its compile's own call is only XLA's part."""
    table, builds = trace.compiles, trace.builds
    is_known = builds.compile >= 0
    stages_ns = builds.trace_ns + builds.lower_ns + builds.compile_ns
    whole_ns = np.bincount(builds.compile[is_known], stages_ns[is_known], len(table))
    return np.where(whole_ns > 0, whole_ns, table.duration_ns)


def change_at(trace: Trace, row: int) -> Change:
    table = trace.compiles
    values = []
    for name, default in zip(CHANGE_COLUMNS, Change(), strict=True):
        value = getattr(table, name)[row].item()
        values.append(trace.strings[value] if isinstance(default, str) else value)
    return Change(*values) if table.typed[row] else from_text(*values[:4])


def from_text(kind: str, argument: str, before: str, after: str) -> Change:
    """Recover a change from an older file, which holds only what was to be displayed."""
    change = Change(kind, argument, before, after)
    if kind == "placement" and not before:
        return Change("unknown")  # It was a guess: nothing was known of the earlier placement.
    if kind in ("hash", "value"):
        change = change._replace(nested="." in argument or "[" in argument)
    if kind == "hash":
        is_function = after in ("function", "PjitFunction")
        return change._replace(after_type=compiles.FUNCTION if is_function else compiles.OBJECT)
    if kind not in ("shape", "dtype", "weak-type", "value"):
        return change
    read = _read_value if kind == "value" else _read_array
    (old_type, old_number, old), (new_type, new_number, new) = read(before), read(after)
    return change._replace(
        before_type=old_type,
        after_type=new_type,
        before_number=old_number,
        after_number=new_number,
        changed_sizes=-1 if old is None or new is None else count_changed_sizes(old, new),
    )


_Parsed = tuple[str, float, tuple[int, ...] | None]  # A type, a number and sizes.


def _read_array(text: str) -> _Parsed:
    if not (match := _ARRAY_TEXT.fullmatch(text)):
        return "", math.nan, None
    dtype = re.sub(r"^(bf|[fuic])(?=\d)", lambda short: _LONG_KINDS[short[0]], match[1])
    return dtype, math.nan, tuple(int(size) for size in match[2].split(",") if size)


def _read_value(text: str) -> _Parsed:
    try:
        value = float(text) if text in ("nan", "inf", "-inf") else ast.literal_eval(text)
        if isinstance(value, int):
            return compiles.INTEGER, float(value), (value,)
    except (ValueError, SyntaxError, TypeError, OverflowError, RecursionError, MemoryError):
        value = () if text.startswith(("(", "[")) else None
    if isinstance(value, float):
        return compiles.REAL, value, None
    if isinstance(value, tuple) and value and all(type(part) is int for part in value):
        return compiles.SIZES, math.nan, value
    return compiles.SEQUENCE if isinstance(value, tuple | list) else compiles.OBJECT, math.nan, None
