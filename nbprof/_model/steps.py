"""The steps of a loop, and what delayed the slow ones."""

from dataclasses import dataclass

import numpy as np

from nbprof._model.table import Column, Table, column, optional, text


@dataclass(frozen=True, eq=False)
class Steps(Table):
    """Finished steps, in order, as the host saw them. Their work may go on after their ends."""

    number: Column = column(np.int64)
    start_ns: Column = column(np.int64)
    end_ns: Column = column(np.int64)
    wall_ns: Column = column(np.int64)  # Less than the span when the capture was paused.
    calls: Column = column(np.float64)
    python_ns: Column = column(np.float64)
    compile_ns: Column = column(np.float64)
    dispatch_ns: Column = column(np.float64)
    transfer_ns: Column = column(np.float64)
    wait_ns: Column = column(np.float64)
    # The bounds on how long after its end all the work so far was done. The most may be infinite.
    least_lag_ns: Column = column(np.float32, missing=np.nan)
    most_lag_ns: Column = column(np.float32, missing=np.nan)


@dataclass(frozen=True, eq=False)
class Delays(Table):
    """The events, span and line of Python that took longer than usual in a slow step."""

    step: Column = column(np.int64)  # Its number.
    kind: Column = column(np.int8, refers="kinds")
    name: Column = text()
    stack: Column = optional("stacks")
    ns: Column = column(np.float64)  # Beyond the usual.
