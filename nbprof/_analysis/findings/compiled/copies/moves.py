"""The kernels of a compiled loop that only move a large array, and what they took."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from nbprof._analysis.findings.compiled.program import Program, Time
from nbprof._analysis.loops.runs import LoopRun
from nbprof._program.graph import NO_WORK, Instruction
from nbprof._program.jaxpr.writes import SMALL_PART
from nbprof._program.loop_copies import Copy, written_part

MIN_BYTES = 4096
# The tracer's cost is much of the time of a kernel that moves less.
_MIN_TIMED_BYTES = 65_536
_MOVING = NO_WORK | {
    *("add", "and", "broadcast", "compare", "concatenate", "convert", "copy", "dynamic-slice"),
    *("dynamic-update-slice", "iota", "multiply", "pad", "reshape", "scatter", "select", "slice"),
    *("subtract", "transpose"),
}


class Move(NamedTuple):
    op: Instruction
    run: LoopRun | None  # None outside any loop.
    copy: Copy | None  # None if it was written as an op that also changes the array.

    @property
    def elements(self) -> float:
        return (written_part(self.op) or self.op).shape.elements

    @property
    def bytes(self) -> float:
        return self.op.shape.bytes * self.elements / self.op.shape.elements


def moves_of(ops: Iterable[Instruction], run: LoopRun | None) -> list[Move]:
    copies = {copy.op: copy for copy in run.copies} if run else {}
    large = (op for op in ops if op.opcode not in NO_WORK and op.shape.bytes >= MIN_BYTES)
    moves = (Move(op, run, copies.get(op)) for op in large if op in copies or _only_moves(op))
    return [move for move in moves if move.op.shape.elements and move.bytes >= MIN_BYTES]


def _only_moves(op: Instruction) -> bool:
    least = SMALL_PART * op.shape.elements
    parts = op.inner if op.opcode == "fusion" else [op]
    return all(part.opcode in _MOVING for part in parts if part.shape.elements >= least)


def time_of(program: Program, moves: list[Move]) -> tuple[Time, float]:
    """Return the time of the kernels that hold the moves, and the share of it that is theirs."""
    shares = defaultdict[Instruction, float](float)
    moved = {move.op for move in moves}
    estimates = {run: _estimates(run, moved) for run in {move.run for move in moves} if run}
    for op, run, _ in moves:
        if run is None or (run.loop.kernel is None and op.shape.bytes >= _MIN_TIMED_BYTES):
            shares[op] = 1
        elif run.loop.kernel is None:
            seen_ns = sum(run.calls.trace.sites.device_ns[run.calls.sites(op)])
            estimated_ns = estimates[run][op] * run.device_ns
            shares[op] = min(estimated_ns / seen_ns, 1) if seen_ns > 0 else 0
        else:
            shares[run.loop.kernel] += estimates[run][op] * _share_of_kernel(run)
    by_site = {site: share for op, share in shares.items() for site in program.calls.sites(op)}
    time = program.time_of_kernels(shares)
    ns = math.fsum(part.ns * by_site[part.site] for part in time.parts)
    return time, ns / time.ns if time.ns else 1


def _estimates(run: LoopRun, moved: set[Instruction]) -> dict[object, float]:
    """Return each part's share of a pass: the least, if other work may take much more of it."""
    shares: dict[object, float] = {
        part: share.least for part, share in run.work.shares(run.loop).items()
    }
    chosen = (op for op in run.loop.work if op not in moved and run.loop.has_in_branch(op))
    is_open = bool(run.inner) or not all(map(_is_light, chosen))
    total = 1 if is_open else sum(shares.values()) or 1
    return {part: share / total for part, share in shares.items()}


def _is_light(op: Instruction) -> bool:
    """Tell an op that reads and writes little, such as an update or the check of its index."""
    arrays = [part] if (part := written_part(op)) else [op, *op.operands]
    return all(array.shape.bytes < MIN_BYTES for array in arrays)


def _share_of_kernel(run: LoopRun) -> float:
    if not (run.outer and run.is_inside_kernel):
        return 1
    return run.work.shares(run.outer.loop)[run.loop].least * _share_of_kernel(run.outer)
