"""The lines of the kernels whose line is not simply known."""

from dataclasses import dataclass

import numpy as np

from nbprof._model.table import Column, Table, column, optional


@dataclass(frozen=True, eq=False)
class KernelLines(Table):
    """The estimated share of each stack in a kernel. A kernel's shares add up to 1.

    A kernel has no rows if it is known to have come from its site's stack alone.
    """

    site: Column = column(np.int32, refers="sites")
    stack: Column = optional("stacks")
    share: Column = column(np.float64)
    inferred: Column = column(np.bool_)  # The program does not name this line for the work.
