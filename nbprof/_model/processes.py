"""Which process made a recording, and what tells its clock from those of the others."""

from dataclasses import dataclass

import numpy as np

from nbprof._model.table import Column, Table, column, text


@dataclass(frozen=True, eq=False)
class Processes(Table):
    """One row, for the process that was recorded. A merged or a foreign trace has none."""

    job: Column = text()  # The same throughout one start of `jax.distributed`; else empty.
    rank: Column = column(np.int32)
    size: Column = column(np.int32)  # Of the job.
    host: Column = text()  # Its name, in a job.
    capture: Column = column(np.int32)  # How many captures the process had begun.
    finished: Column = column(np.bool_)  # False for a capture that was still running.
    machine: Column = text()  # The same for processes that read one monotonic clock.
    # The trace's time 0 on two clocks, and about when the process began.
    monotonic_ns: Column = column(np.int64)
    unix_ns: Column = column(np.int64)
    born_unix_ns: Column = column(np.int64)


@dataclass(frozen=True, eq=False)
class Tickets(Table):
    """Numbers drawn from the job's one counter, each at some time between start and end."""

    number: Column = column(np.int64)
    start_ns: Column = column(np.int64)
    end_ns: Column = column(np.int64)
