"""The lines of other threads than the profiled one, and its waits for them."""

import functools
import re
from dataclasses import dataclass

import numpy as np

from nbprof._model.table import Column, Table, column, optional, text

CALLBACKS = "callbacks"  # The name under which all host callbacks run, on whichever thread.


@functools.lru_cache(1024)
def pool_of(name: str) -> str:
    """Return a thread's name without its numbers, which is that of the others in its pool."""
    return re.sub(r"\d+", "#", name)


@dataclass(frozen=True, eq=False)
class ThreadLines(Table):
    """What a thread did at one call stack. None of this is a part of the wall time."""

    thread: Column = text()
    process: Column = column(np.int32)
    callback: Column = text()  # The kind of host callback that ran it, such as pure_callback.
    stack: Column = optional("stacks")
    calls: Column = column(np.int64)
    # The five causes add up to its work.
    python_ns: Column = column(np.float64)
    compile_ns: Column = column(np.float64)
    dispatch_ns: Column = column(np.float64)
    transfer_ns: Column = column(np.float64)
    wait_ns: Column = column(np.float64)
    idle_ns: Column = column(np.float64)  # Blocked on a queue, a lock or another thread.
    inferred_ns: Column = column(np.float64)  # The part of the work that was not timed directly.


@dataclass(frozen=True, eq=False)
class ThreadWaits(Table):
    """A wait of the profiled thread, shared among the lines that it waited for. It is sampled."""

    process: Column = column(np.int32)
    stack: Column = optional("stacks")  # Where the profiled thread stood.
    reason: Column = text()  # thread, process or gil.
    thread: Column = text()  # For a process, the thread that waits for it in turn, if one does.
    thread_stack: Column = optional("stacks")
    waited_ns: Column = column(np.float64)
    inferred: Column = column(np.bool_)  # The thread was not seen to end the waits, but fits them.
