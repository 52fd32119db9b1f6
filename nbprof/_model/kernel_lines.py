"""The lines that share one kernel."""

from dataclasses import dataclass

import numpy as np

from nbprof._model.table import Column, Table, column, optional


@dataclass(frozen=True, eq=False)
class KernelLines(Table):
    """The estimated share of each stack in a kernel that several lines wrote."""

    site: Column = column(np.int32, refers="sites")
    stack: Column = optional("stacks")
    share: Column = column(np.float64)
