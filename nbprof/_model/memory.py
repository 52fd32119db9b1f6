"""The tables of a profile that was made with `memory=True`. Each buffer counts once in them."""

import re
from dataclasses import dataclass

import numpy as np

from nbprof._model.table import Column, Table, column, optional, text

EARLIER = "<before the profile>"
UNSEEN = "<unknown>"

_REQUEST = re.compile(r"(?:allocat(?:e|ing)|reserve) (\d+(?:\.\d+)?) ?(bytes|B|[KMGTP])")
_ROUNDING = 0.01  # Allocators round up, and messages round to three digits.


@dataclass(frozen=True, eq=False)
class MemoryDevices(Table):
    """The allocator's figures are from the end, and are -1 where a device has none."""

    name: Column = text()
    peak_bytes: Column = column(np.int64)  # Its own.
    peak_ns: Column = column(np.int64)  # When all the devices together held most.
    allocator_bytes: Column = column(np.int64, missing=-1)
    allocator_peak_bytes: Column = column(np.int64, missing=-1)  # Since the process began.
    limit_bytes: Column = column(np.int64, missing=-1)


@dataclass(frozen=True, eq=False)
class MemoryLevels(Table):
    """Live bytes, in time order for each device. Thinning has kept the peaks and the dips."""

    device: Column = column(np.int32, refers="memory_devices")
    time_ns: Column = column(np.int64)
    bytes: Column = column(np.int64)


@dataclass(frozen=True, eq=False)
class Holders(Table):
    """The buffers that one op or function made from one stack on one device."""

    device: Column = column(np.int32, refers="memory_devices")
    stack: Column = optional("stacks")
    name: Column = text()
    origin: Column = text()  # EARLIER or UNSEEN, for buffers that have no stack.
    type: Column = text()  # Of its largest array.
    allocated_bytes: Column = column(np.int64)
    live_bytes: Column = column(np.int64)  # At the end.
    peak_bytes: Column = column(np.int64)  # At the peak of all devices together.
    peak_arrays: Column = column(np.int64)
    most_arrays: Column = column(np.int64)  # Alive at once, less any tiny ones beside others.
    read_bytes: Column = column(np.int64)  # That calls have taken since it last made one.
    # JAX itself repeats a call for each leaf of a pytree that it maps over, and for each op of a
    # backward pass. The leaves are 1 outside any map, and -1 in older files.
    leaves: Column = column(np.int64, missing=-1)
    backward: Column = column(np.bool_)


@dataclass(frozen=True, eq=False)
class Holdings(Table):
    """What a holder had, in time order and thinned like the levels."""

    holder: Column = column(np.int32, refers="holders")
    time_ns: Column = column(np.int64)
    live_bytes: Column = column(np.int64)
    allocated_bytes: Column = column(np.int64)  # Until then.


@dataclass(frozen=True, eq=False)
class Workspaces(Table):
    """What a program needs on each of its devices while it runs, besides arguments and results."""

    program: Column = text()
    stack: Column = optional("stacks")
    bytes: Column = column(np.int64, missing=-1)


@dataclass(frozen=True, eq=False)
class Exhaustions(Table):
    """Out-of-memory errors."""

    message: Column = text()
    stack: Column = optional("stacks")


def refused_sizes(message: str) -> range:
    """Return the bytes that may have been asked for, by the message of an out-of-memory error."""
    if (request := _REQUEST.search(message)) is None:
        return range(0)
    wanted = float(request[1]) * 1024 ** ("KMGTP".find(request[2]) + 1)
    return range(int((1 - _ROUNDING) * wanted), int((1 + _ROUNDING) * wanted) + 1)


@dataclass(frozen=True, eq=False)
class TracedValues(Table):
    """The largest values of a function that ran out of memory while XLA was compiling it."""

    function: Column = text()
    op: Column = text()
    type: Column = text()
    stack: Column = optional("stacks")
    bytes: Column = column(np.int64)  # Of the whole array, however it is sharded.
