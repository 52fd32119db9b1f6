"""The ops of a profile's kernels, each with its line, its work and its share of the time."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbprof._analysis.kernel_lines import split_kernels
from nbprof._analysis.lines import line_frames, site_frames
from nbprof._model import Trace
from nbprof._model.table import in_rows
from nbprof._program.breakdown import OpShare, breakdown
from nbprof._program.graph import Instruction
from nbprof._program.names import phase_in
from nbprof._program.saved import SavedProgram, programs
from nbprof._program.shares import ROUNDING, Source
from nbprof._program.stacks import SourceStack


class Kernel(NamedTuple):
    """An instruction that runs as a kernel, as one call site launched it."""

    program: SavedProgram
    op: Instruction
    site: int  # -1 if it was never seen running.
    launcher: int


class OpRow(NamedTuple):
    """The amounts are those of all calls, on all devices. What is unknown is NaN."""

    op: Instruction
    source: Source  # `program.path(source.stack, launcher)` gives its frames.
    frame: int  # The first one on its line, or -1.
    scope: str
    phase: str
    share: float  # Of the kernel's time.
    flops: float
    bytes: float
    device_ns: float
    estimated: bool
    once: OpShare  # Its work in one run of the kernel.


def instructions(trace: Trace) -> "Instructions":
    return trace.derived(Instructions)


class Instructions:
    """Kernels are opened one at a time, so that a view pays only for those that it shows."""

    def __init__(self, trace: Trace) -> None:
        self._trace, self._same_line = trace, line_frames(trace).tolist()
        self._rows: dict[Kernel, list[OpRow]] = {}
        self._frames: dict[tuple[SavedProgram, int], dict[SourceStack, int]] = defaultdict(dict)

    def kernels(self, program: SavedProgram) -> Iterator[Kernel]:
        """Yield a program's kernels that `mode` lists, and then those that were never seen."""
        sites, ops = self._trace.sites, program.module.graph.instructions
        for name, rows in program.kernels.items():
            for site in rows:
                if name in ops and sites.listed[site]:
                    yield Kernel(program, ops[name], site, int(sites.launcher[site]))
        callers = [launch.site for launch in program.launches]
        listed = [site for site in callers if site < 0 or sites.listed[site]]
        for launcher in listed[:1] if program.kernels else listed:
            for name in program.module.loops.places:
                if name not in program.kernels:
                    yield Kernel(program, ops[name], -1, launcher)

    def of(self, kernel: Kernel) -> list[OpRow]:
        """Return a kernel's ops, in order. They add up to it, and line by line to its lines."""
        if kernel not in self._rows:
            self._rows[kernel] = self._open(kernel)
        return self._rows[kernel]

    def _open(self, kernel: Kernel) -> list[OpRow]:
        trace, (program, _, site, launcher) = self._trace, kernel
        sites, ops = trace.sites, breakdown(program.module, kernel.op)
        known = self._frames[program, launcher]
        frames = []
        for one in ops:
            if (frame := known.get(stack := one.source.stack)) is None:
                frame = known[stack] = self._same_line[program.line(stack, launcher)]
            frames.append(frame)
        if site < 0:
            calls, all_flops, all_bytes, ns = self._unseen_calls(kernel), *[math.nan] * 3
            shares, is_scaled = [one.share for one in ops], False
        else:
            ops, frames, shares = _fitted(ops, frames, self._lines[site])
            count, is_scaled = int(sites.count[site]), bool(sites.scaled[site])
            calls, ns = count if count >= 0 else math.nan, float(sites.device_ns[site])
            all_flops, all_bytes = float(sites.flops[site]), float(sites.moved_bytes[site])
            if len(program.kernels[kernel.op.name]) > 1 and np.isnan([all_flops, all_bytes]).all():
                calls = math.nan  # A library ran several kernels for it, and another has its work.
        flops = _totals([one.flops for one in ops], calls, all_flops)
        sizes = _totals([one.bytes for one in ops], calls, all_bytes)
        outer, called_in = outer_scope(trace, launcher), outer_phase(trace, launcher)
        is_timed, rows = not math.isnan(ns), []
        for one, frame, share, work, size in zip(ops, frames, shares, flops, sizes, strict=True):
            op, source = one.op, one.source
            scope = scope_in(trace, outer, source.scope)
            place = source, frame, scope, phase_in(called_in, source.phase)
            rough = is_timed and (is_scaled or share < 1 - ROUNDING or source.is_inferred)
            rows.append(OpRow(op, *place, share, work, size, ns * share, rough, one))
        return rows

    def _unseen_calls(self, kernel: Kernel) -> float:
        """The runs of a program tell these, unless it was traced and the kernel never showed."""
        program, tracks = kernel.program, self._trace.tracks
        if program.kernels or len(set(tracks.device.tolist()) - {0}) > 1:
            return math.nan
        runs = sum(launch.runs for launch in program.launches if launch.site == kernel.launcher)
        return runs * program.module.costs.repeats(kernel.op)

    @cached_property
    def _lines(self) -> dict[int, dict[int, float]]:
        """Each line's share of each kernel, as every other table has it."""
        split, found = split_kernels(self._trace), defaultdict[int, dict[int, float]](dict)
        frames = np.array(self._same_line)[site_frames(split.trace)]
        kept = np.isin(split.whole, self._trace.kernel_ops.site) & (split.share > 0)
        for site, frame, share in in_rows(split.whole[kept], frames[kept], split.share[kept]):
            found[site][frame] = found[site].get(frame, 0) + share
        return found


def outer_scope(trace: Trace, launcher: int) -> str:
    return trace.strings[int(trace.sites.scope[launcher])] if launcher >= 0 else ""


def outer_phase(trace: Trace, launcher: int) -> str:
    return trace.strings[int(trace.sites.phase[launcher])] if launcher >= 0 else ""


def scope_in(trace: Trace, outer: str, scope: str) -> str:
    """Return the whole scope of an op, whose program was called in the scope `outer`."""
    # In a trace file, the spans around a call name only what has no scope.
    if not outer or (scope and trace.origin):
        return scope
    return f"{outer}/{scope}" if scope else outer


def every_op(trace: Trace) -> Iterator[tuple[Kernel, OpRow]]:
    found = instructions(trace)
    for program in programs(trace):
        for kernel in found.kernels(program):
            for row in found.of(kernel):
                yield kernel, row


def _fitted(
    ops: list[OpShare], frames: list[int], lines: dict[int, float]
) -> tuple[list[OpShare], list[int], list[float]]:
    """Scale the ops' shares to those of their lines, which leave out the very smallest.

    A trace file may also name a line for a kernel that its program does not.
    """
    sums = dict.fromkeys(lines, 0.0)
    for one, frame in zip(ops, frames, strict=True):
        if frame in sums and one.share > 0:
            sums[frame] += one.share
    if len(lines) == 1 and not any(sums.values()):
        return ops, [*lines] * len(ops), [one.share for one in ops]
    scales = {frame: lines[frame] / total for frame, total in sums.items() if total}
    shares = [one.share * scales.get(frame, 0) for one, frame in zip(ops, frames, strict=True)]
    if left := [frame for frame in lines if frame not in scales]:
        ops = ops + [ops[0]._replace(flops=0, bytes=0)] * len(left)
    return ops, frames + left, shares + [lines[frame] for frame in left]


def _totals(each: list[float], calls: float, known: float) -> list[float]:
    """Return amounts for all calls, from those for one. They add up to what is `known`."""
    if math.isnan(known):
        return [amount and amount * calls for amount in each]
    if (total := sum(each)) > 0:
        return [amount * known / total for amount in each]
    return [known, *(0 * amount for amount in each[1:])]
