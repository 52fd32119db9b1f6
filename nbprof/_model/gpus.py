"""The GPUs that a program can be compiled for where there is none.

The figures are what the CUDA driver reports for each. XLA's device specs have those of the A100
and later, and NVIDIA's `deviceQuery` gave those of the T4 and the L4.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nbprof._model.table import Column, Table, column, text

_KIB, _MIB = 2**10, 2**20


class Core(NamedTuple):
    """A streaming multiprocessor."""

    capability: tuple[int, int]
    lanes: int  # Its float32 units.
    threads: int
    shared_bytes: int
    block_shared_bytes: int  # The most that one block of threads may ask for.


class Gpu(NamedTuple):
    label: str
    kind: str  # JAX's `device_kind`.
    memory_bytes: int
    cache_bytes: int  # L2.
    cores: int
    clock_ghz: float
    core: Core


_TURING = Core((7, 5), 64, 1024, 64 * _KIB, 64 * _KIB)
_AMPERE = Core((8, 0), 64, 2048, 164 * _KIB, 163 * _KIB)
_ADA = Core((8, 9), 128, 1536, 100 * _KIB, 99 * _KIB)
_HOPPER = Core((9, 0), 128, 2048, 228 * _KIB, 227 * _KIB)
_BLACKWELL = Core((10, 0), 128, 2048, 228 * _KIB, 227 * _KIB)

# By the name that a user gives. The smallest comes first.
GPUS = {
    "t4": Gpu("T4", "Tesla T4", 15_843_721_216, 4 * _MIB, 40, 1.59, _TURING),
    "l4": Gpu("L4", "NVIDIA L4", 23_612_293_120, 48 * _MIB, 58, 2.04, _ADA),
    "a100-40gb": Gpu(
        "A100 40GB", "NVIDIA A100-SXM4-40GB", 42_298_834_944, 40 * _MIB, 108, 1.41, _AMPERE
    ),
    "a100-80gb": Gpu(
        "A100 80GB", "NVIDIA A100-SXM4-80GB", 85_100_068_864, 40 * _MIB, 108, 1.41, _AMPERE
    ),
    "h100": Gpu("H100", "NVIDIA H100 80GB HBM3", 84_942_979_072, 50 * _MIB, 132, 1.98, _HOPPER),
    "h200": Gpu("H200", "NVIDIA H200", 151_397_597_184, 50 * _MIB, 132, 1.98, _HOPPER),
    "b200": Gpu("B200", "NVIDIA B200", 191_502_876_672, 132_644_864, 148, 1.965, _BLACKWELL),
}


class Target(NamedTuple):
    gpu: Gpu
    devices: int
    memory_fraction: float  # The share of each device that JAX takes.


@dataclass(frozen=True, eq=False)
class Targets(Table):
    """The GPU that an inspection was compiled for. There is no row for this machine's devices."""

    label: Column = text()
    memory_bytes: Column = column(np.int64)
    limit_bytes: Column = column(np.int64)  # What JAX takes of that.
    cache_bytes: Column = column(np.int64)
