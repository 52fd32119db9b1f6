"""The calls that compiled, and why."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nbprof._model.table import Column, Table, column, optional, text

# A program that serves this many calls is in regular use, like one for a padding bucket. The
# variants that nobody wants serve one call, or a few.
MANY_CALLS = 10

STAGES = ("trace", "lower", "compile")

# The types of static values. A bool is an integer, and sizes are a short tuple of integers.
INTEGER, REAL, SIZES, SEQUENCE = "integer", "real", "sizes", "sequence"
FUNCTION, OBJECT = "function", "object"


class Change(NamedTuple):
    """How a compile differs from the nearest earlier one of its function.

    `kind` is empty for a first compile, and else one of:

    - shape, dtype, weak-type, placement, layout: of an array.
    - value: of a static argument. value-type: only its type, as from 1 to 1.0.
    - hash: it is a new object, which is not equal to the last. mutated: it was changed in place.
    - structure, keywords, setting (of JAX's), option (of `jit`'s), function (a new object).
    - evicted: JAX had dropped the earlier program.
    - unknown.

    `argument`, `before` and `after` are for display. Rules judge by the other fields.
    """

    kind: str = ""
    argument: str = ""
    before: str = ""
    after: str = ""
    before_type: str = ""  # The dtype of an array, or one of the types above.
    after_type: str = ""
    before_number: float = math.nan
    after_number: float = math.nan
    changed_sizes: int = -1  # Axes that went from and to the same sizes count once. -1 if unknown.
    nested: bool = False  # The static value is a part of an argument.
    maker: str = ""  # The library that defines the new function, if one does.


CHANGE_COLUMNS = ("change", *Change._fields[1:])


def count_changed_sizes(before: tuple[int, ...], after: tuple[int, ...]) -> int:
    if len(before) != len(after):
        return -1
    return len({(old, new) for old, new in zip(before, after, strict=True) if old != new})


@dataclass(frozen=True, eq=False)
class Compiles(Table):
    """Each call that compiled, in order, with its `Change`."""

    name: Column = text()
    function: Column = column(np.int32)  # The same for all compiles of one function.
    stack: Column = optional("stacks")
    definition: Column = optional("stacks")
    eager: Column = column(np.bool_)
    mapped: Column = column(np.bool_)  # Inside a map over the leaves of a pytree.
    discarded: Column = column(np.bool_)  # The function was gone by the end.
    start_ns: Column = column(np.int64)
    duration_ns: Column = column(np.int64)  # With any pauses in it.
    calls: Column = column(np.int64)  # That it served, counted up to MANY_CALLS; -1 if unknown.
    operations: Column = column(np.int64)
    change: Column = text()
    argument: Column = text()
    before: Column = text()
    after: Column = text()
    before_type: Column = text()
    after_type: Column = text()
    before_number: Column = column(np.float64, missing=np.nan)
    after_number: Column = column(np.float64, missing=np.nan)
    changed_sizes: Column = column(np.int32, missing=-1)
    nested: Column = column(np.bool_)
    maker: Column = text()
    typed: Column = column(np.bool_)  # False in older files, whose changes are only text.
    earlier: Column = column(np.bool_)  # It differs from a compile before this profile.


@dataclass(frozen=True, eq=False)
class Unrolled(Table):
    """The stacks that wrote the same ops into a program again and again."""

    compile: Column = column(np.int32, refers="compiles")
    stack: Column = optional("stacks")
    repeats: Column = column(np.int64)
    operations: Column = column(np.int64)
    asked: Column = column(np.bool_)  # For, with the `unroll` of a scan.


@dataclass(frozen=True, eq=False)
class Builds(Table):
    """The way of each function to a program, in three stages, in the order of their starts.

    Tracing that led to no program, as in `eval_shape`, has one row for each site. The times are
    without pauses and other events. Those of the profiled thread add up to its compile time.
    """

    name: Column = text()
    stack: Column = optional("stacks")  # Of its last stage.
    thread: Column = text()  # Empty for the profiled one.
    compile: Column = optional("compiles")
    eager: Column = column(np.bool_)
    start_ns: Column = column(np.int64)
    end_ns: Column = column(np.int64)
    count: Column = column(np.int64)  # How many builds the row stands for.
    reached: Column = text()  # The last stage that began: trace, lower or compile.
    failed: Column = column(np.bool_)
    trace_ns: Column = column(np.int64)
    lower_ns: Column = column(np.int64)
    compile_ns: Column = column(np.int64)  # XLA's, or that of loading from the persistent cache.
    cache: Column = text()  # The persistent one: hit, miss or off. Empty if it is unknown.
    # What a hit took to compile at first. JAX rounds it down to whole seconds.
    first_ns: Column = column(np.int64, missing=-1)
    operations: Column = column(np.int64, missing=-1)


@dataclass(frozen=True, eq=False)
class TracingTimes(Table):
    """The tracing time of builds, by the stack that spent it. The rest is on the site's own."""

    build: Column = column(np.int32, refers="builds")
    site: Column = column(np.int32, refers="sites")  # That has this time among its `compile_ns`.
    stack: Column = optional("stacks")
    ns: Column = column(np.float64)
    inferred_ns: Column = column(np.float64)  # The part whose line of the user's was sampled.


@dataclass(frozen=True, eq=False)
class WrittenOps(Table):
    """The ops of the larger builds, by the stack that wrote them."""

    build: Column = column(np.int32, refers="builds")
    stack: Column = optional("stacks")
    operations: Column = column(np.int64)
    # If the innermost frame is that of a jitted function, how often it was written out here.
    copies: Column = column(np.int64)
    # How often the stack wrote its rarest op into one function, as each pass of a loop does.
    repeats: Column = column(np.int64)
