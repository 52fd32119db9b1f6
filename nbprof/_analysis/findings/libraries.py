"""What a finding says about a line whose time lies inside a library."""

from collections import Counter
from typing import NamedTuple

from nbprof._analysis.call_tree import short_name
from nbprof._analysis.findings.wording import code
from nbprof._analysis.unfold import Function, beneath, include_call, libraries_of
from nbprof._model import Trace
from nbprof._model.table import Column
from nbprof._units import percent

_MAX_STAGES = 3
_MOSTLY = 0.8


class Inside(NamedTuple):
    cause: str = ""
    fix: str = ""


def inside_library(trace: Trace, stacks: Column, costs_ns: Column) -> Inside:
    """Say where in a library these costs arise. Both texts are empty for the user's own ops."""
    if not (functions := beneath(trace, stacks, costs_ns)):
        return Inside()
    libraries, whole_ns = libraries_of(functions), float(costs_ns.sum())
    whose = " and ".join(f"{library}'s" for library in libraries)
    stages, own_ns = _stages(functions), Counter[str]()
    for function in functions:
        own_ns[_name(function)] += round(function.cost_ns)
    [(costliest, ns)] = own_ns.most_common(1)
    if ns > _MOSTLY * whole_ns:
        owner = next(one.library for one in functions if _name(one) == costliest)
        return Inside(f"The ops are {owner}'s, in {code(costliest)}.")
    named = [f"{percent(one.total_ns, whole_ns)} in {code(_name(one))}" for one in stages]
    cause = f"The ops are {whose}: {', '.join(named)}."
    if costliest not in map(_name, [*stages, functions[0]]):
        cause += f" Further in, {code(costliest)} has {percent(ns, whole_ns)}."
    call = code(include_call(libraries))
    return Inside(cause, f"{call} shows which of {whose} lines they are, with no new run.")


def _stages(functions: list[Function]) -> list[Function]:
    """Return the functions among which the time is first divided."""
    levels = [[one for one in functions if one.depth == depth] for depth in range(len(functions))]
    return next((level for level in levels if len(level) > 1), functions[:1])[:_MAX_STAGES]


def _name(function: Function) -> str:
    return short_name(function.location.function)
