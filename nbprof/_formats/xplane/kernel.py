"""One run of one kernel, on any kind of device."""

import re
from typing import NamedTuple

from nbprof._program.stacks import SourceStack

IN_FLIGHT = " (in flight)"  # Ends the name of a TPU's collective, from its start until it is done.


class Lane(NamedTuple):
    """A device, or one stream of it."""

    device: str  # Such as gpu:0.
    name: str
    ordinal: int

    @property
    def platform(self) -> str:
        return self.device.partition(":")[0]


class Stated(NamedTuple):
    """What the trace itself says about a kernel, apart from the HLO."""

    op_name: str = ""
    stack: SourceStack = ()
    opcode: str = ""
    shape: str = ""
    bytes: int = -1  # That a copy moves, or of an op's operands.
    flops: int = -1
    accessed_bytes: int = -1


class Kernel(NamedTuple):
    name: str
    op: str  # The HLO instruction that it is, or is part of.
    program: str
    program_id: int
    run_id: int  # The same on all the devices of a run.
    lane: Lane
    start_ns: int
    end_ns: int
    ended_late: bool = False  # It went on after the call that began it had returned.
    launch: int = -1  # The host event that launched it.
    stated: Stated = Stated()
    continues: bool = False  # Its op has launched the kernel before it too.
    has_end: bool = True  # If not, the trace may have stopped before it did.
    in_graph: bool = False  # It ran in a CUDA graph, and its op is not known. See `graphs.py`.
    correlation: int = 0  # A GPU's number for the call of its driver that launched it.


def sanitized(op: str) -> str:
    """Return the name that XLA gives the kernel of an op on a GPU."""
    return re.sub(r"[^A-Za-z0-9_$]", "_", op)


def function_of(name: str) -> str:
    """Return what is left of a function's name in that of its program: `<lambda>` is `lambda`."""
    return re.sub(r"[^A-Za-z0-9]", "", name)


def function_of_program(program: str) -> str:
    return function_of(program.removeprefix("jit_").removeprefix("pmap_"))
