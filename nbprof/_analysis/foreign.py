"""What another tool's trace does tell: the time by name, and which events lie inside which."""

from typing import NamedTuple

import numpy as np

from nbprof._model import Kind, Trace
from nbprof._model.table import Column

_MAX_DEPTH = 1000


class Named(NamedTuple):
    name: str
    kind: Kind
    count_of: int
    total_ns: float
    own_ns: float  # Less that of the events inside. A kernel's share where several overlap.


def by_name(trace: Trace, chosen: Column) -> list[Named]:
    """Return the totals of the chosen sites, by own time."""
    sites, slices = trace.sites, trace.slices
    keys = sites.name[chosen].astype(np.int64) * len(Kind) + sites.kind[chosen]
    keys, at = np.unique(keys, return_inverse=True)
    seen, seen_ns = (np.bincount(slices.site, v, len(sites)) for v in (None, slices.duration_ns))
    whole_ns = seen_ns / np.maximum(seen, 1) * sites.count  # A merged trace counts the mean.
    count, total, own = (np.bincount(at, v[chosen]) for v in (sites.count, whole_ns, sites.cost_ns))
    order = np.lexsort((-total, -own))
    rows = zip(*(values[order].tolist() for values in (keys, count, total, own)), strict=True)
    return [
        Named(trace.strings[key // len(Kind)], Kind(key % len(Kind)), round(count), total, own)
        for key, count, total, own in rows
    ]


def op_names(trace: Trace) -> list[str]:
    """Return the op that each site counts under.

    A kernel counts under the op that launched it, or else under the function of its program.
    """
    sites, strings = trace.sites, trace.strings
    is_op = sites.kind == Kind.OP
    named = np.where(is_op & (sites.operation != 0), sites.operation, sites.name)
    names = [strings[name] for name in named.tolist()]
    for row in np.flatnonzero(sites.kind == Kind.KERNEL).tolist():
        call, program = int(sites.launcher[row]), strings[sites.program[row]].removeprefix("jit_")
        if program and not (call >= 0 and is_op[call]):
            names[row] = program
        elif call >= 0:
            names[row] = names[call]
    return names


def op_kinds(trace: Trace) -> tuple[Kind, ...]:
    """Return the kinds that the table of ops lists: in a file with no ops, what it has instead."""
    if trace.origin and not np.isin(trace.sites.kind, (Kind.OP, Kind.KERNEL)).any():
        return Kind.SPAN, Kind.OTHER
    return (Kind.OP,)


def large_parents(parents: Column, is_small: Column) -> Column:
    """Return for each site the nearest one around it that is not small, or -1."""
    parents = parents.copy()
    for _ in range(_MAX_DEPTH):
        if not len(left := np.flatnonzero((parents >= 0) & is_small[parents])):
            break
        parents[left] = parents[parents[left]]
    return parents


def unsplit_ns(trace: Trace) -> Column:
    """Return the part of each site's cost whose cause is unknown."""
    sites = trace.sites
    is_launched = (sites.kind == Kind.KERNEL) | (sites.launcher >= 0)
    return np.asarray(sites.cost_ns * (bool(trace.origin) & ~is_launched))
