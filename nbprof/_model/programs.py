"""The compiled programs of a profile, and what ties them to its lines, calls and kernels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nbprof._model.table import Column, Table, column, optional, text


class MemoryFigures(NamedTuple):
    """What XLA says that a program needs on each of its devices. -1 is not known."""

    argument_bytes: int = -1
    result_bytes: int = -1
    temp_bytes: int = -1
    aliased_bytes: int = -1  # Results that take the place of arguments count as both.

    @property
    def total_bytes(self) -> int:
        if min(self) < 0:
            return -1
        return self.argument_bytes + self.result_bytes + self.temp_bytes - self.aliased_bytes


@dataclass(frozen=True, eq=False)
class Programs(Table):
    name: Column = text()
    hlo: Column = text()
    module: Column = text()  # The graph, as `_program/proto.py` reads it, in Base64.
    argument_bytes: Column = column(np.int64, missing=-1)  # See `MemoryFigures`.
    result_bytes: Column = column(np.int64, missing=-1)
    temp_bytes: Column = column(np.int64, missing=-1)
    aliased_bytes: Column = column(np.int64, missing=-1)

    def figures(self, row: int) -> MemoryFigures:
        return MemoryFigures(*(int(getattr(self, name)[row]) for name in MemoryFigures._fields))


@dataclass(frozen=True, eq=False)
class ProgramFrames(Table):
    """The frames of the programs' own stacks, less those that are never shown."""

    filename: Column = text()  # As a program spells it.
    frame: Column = column(np.int32, refers="frames")


@dataclass(frozen=True, eq=False)
class Launches(Table):
    """Which programs each site ran."""

    site: Column = optional("sites")  # A trace file may lack the call.
    program: Column = column(np.int32, refers="programs")
    runs: Column = column(np.float64, missing=np.nan)  # On each of its devices.
    is_graph: Column = column(np.bool_)  # A graph of `sym`, with the lines that built it.


@dataclass(frozen=True, eq=False)
class KernelOps(Table):
    """The instruction behind each kernel."""

    site: Column = column(np.int32, refers="sites")
    program: Column = column(np.int32, refers="programs")
    instruction: Column = text()
