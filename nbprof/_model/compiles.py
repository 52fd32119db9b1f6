"""The calls that compiled, and why."""

from dataclasses import dataclass

import numpy as np

from nbprof._model.table import Column, Table, column, optional, text

MANY_CALLS = 10  # A program that serves this many calls was worth compiling.


@dataclass(frozen=True, eq=False)
class Compiles(Table):
    """Each call that compiled, in order, with how it differed from the nearest earlier one.

    `change` is empty for a first compile, and else one of shape, dtype, weak-type, value, hash,
    structure, keywords, placement, setting, function and unknown.
    """

    name: Column = text()
    function: Column = column(np.int32)  # The same for all compiles of one function.
    stack: Column = optional("stacks")
    definition: Column = optional("stacks")
    eager: Column = column(np.bool_)
    mapped: Column = column(np.bool_)  # Inside a map over the leaves of a pytree.
    discarded: Column = column(np.bool_)  # The function was gone by the end.
    start_ns: Column = column(np.int64)
    duration_ns: Column = column(np.int64)
    calls: Column = column(np.int64)  # That it served, counted up to MANY_CALLS; -1 if unknown.
    operations: Column = column(np.int64)
    change: Column = text()
    argument: Column = text()
    before: Column = text()
    after: Column = text()
    earlier: Column = column(np.bool_)  # It differs from a compile before this profile.


@dataclass(frozen=True, eq=False)
class Unrolled(Table):
    """The stacks that wrote the same ops into a program again and again."""

    compile: Column = column(np.int32, refers="compiles")
    stack: Column = optional("stacks")
    repeats: Column = column(np.int64)
    operations: Column = column(np.int64)
    asked: Column = column(np.bool_)  # For, with the `unroll` of a scan.
