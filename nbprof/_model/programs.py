"""The compiled programs of a profile, and what ties them to its lines, calls and kernels."""

from dataclasses import dataclass

import numpy as np

from nbprof._model.table import Column, Table, column, optional, text


@dataclass(frozen=True, eq=False)
class Programs(Table):
    name: Column = text()
    hlo: Column = text()
    module: Column = text()  # The graph, as `_program/proto.py` reads it, in Base64.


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
