"""What one call of a program computes, moves and holds on each device. It takes no run to tell."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbprof._analysis.buffers.peaks import Peak, peaks
from nbprof._analysis.lines import line_frames
from nbprof._model import Trace
from nbprof._program.breakdown import OpShare, breakdown
from nbprof._program.graph import Instruction
from nbprof._program.module import Module
from nbprof._program.saved import SavedProgram, programs
from nbprof._program.shares import Source
from nbprof._program.sources import leaves


@dataclass
class Count:
    """FLOPs or bytes."""

    known: float = 0
    is_partial: bool = False  # Some ops have no count, and are left out.
    is_open: bool = False  # Some run as often as the data decide, and are counted once.

    @property
    def value(self) -> float:
        return math.nan if self.is_partial or self.is_open else self.known

    def add(self, other: "Count") -> None:
        self.known += other.known
        self.is_partial |= other.is_partial
        self.is_open |= other.is_open

    def times(self, factor: float) -> "Count":
        return Count(self.known * factor, self.is_partial, self.is_open)


@dataclass
class Work:
    flops: Count = field(default_factory=Count)
    moved: Count = field(default_factory=Count)  # Bytes, from and to memory.
    peak_bytes: float = 0  # Alive when the program holds most.
    kept_bytes: float = 0  # The part of those that is kept for the backward pass.

    def add(self, other: "Work") -> None:
        self.flops.add(other.flops)
        self.moved.add(other.moved)
        self.peak_bytes += other.peak_bytes
        self.kept_bytes += other.kept_bytes

    def on(self, devices: int) -> "Work":
        """Return the work of all the devices, with the memory of each."""
        counts = self.flops.times(devices), self.moved.times(devices)
        return Work(*counts, self.peak_bytes, self.kept_bytes)

    def shares_of(self, whole: "Work") -> dict[str, float]:
        pairs = {
            "memory": (self.peak_bytes, whole.peak_bytes),
            "FLOPs": (self.flops.known, whole.flops.known),
            "moved": (self.moved.known, whole.moved.known),
        }
        return {name: part / total if total else 0 for name, (part, total) in pairs.items()}


class _Piece(NamedTuple):
    frame: int
    scope: str
    work: Work


class ProgramWork:
    def __init__(self, trace: Trace, program: SavedProgram, peak: Peak | None) -> None:
        self.trace, self.program, self._peak = trace, program, peak
        self.total_bytes = peak.total_bytes if peak else math.nan

    @property
    def call(self) -> int:
        """The line that launched it most often, which has its arguments."""
        return self._peak.call if self._peak else -1

    @cached_property
    def whole(self) -> Work:
        """Its peak is XLA's figure, which the lines need not add up to."""
        whole = Work()
        for piece in self._pieces:
            whole.add(piece.work)
        whole.peak_bytes = self.total_bytes
        return whole

    @cached_property
    def lines(self) -> dict[int, Work]:
        """By the first frame on each line. The largest share of anything comes first."""
        same_line, found = line_frames(self.trace).tolist(), defaultdict[int, Work](Work)
        for piece in self._pieces:
            found[same_line[piece.frame]].add(piece.work)
        shares = {frame: max(work.shares_of(self.whole).values()) for frame, work in found.items()}
        return {frame: found[frame] for frame in sorted(found, key=lambda frame: -shares[frame])}

    @cached_property
    def scopes(self) -> dict[str, Work]:
        """Each with all beneath it."""
        found = defaultdict[str, Work](Work)
        for piece in self._pieces:
            names = piece.scope.split("/") if piece.scope else []
            for depth in range(len(names)):
                found["/".join(names[: depth + 1])].add(piece.work)
        return dict(found)

    @cached_property
    def _pieces(self) -> list[_Piece]:
        program, trace = self.program, self.trace
        site = program.launches[0].site if program.launches else -1
        outer = trace.strings[trace.sites.scope[site]] if site >= 0 else ""
        pieces = [
            _Piece(program.line(source.stack), "/".join(filter(None, (outer, source.scope))), work)
            for source, work in self._by_source().items()
            if work != Work()
        ]
        for held in self._peak.buffers if self._peak else ():
            nbytes = float(np.nan_to_num(held.bytes))
            work = Work(peak_bytes=nbytes, kept_bytes=nbytes if held.kept_for_backward else 0)
            pieces.append(_Piece(held.frame, held.scope, work))
        return pieces

    def _by_source(self) -> dict[Source, Work]:
        module, found = self.program.module, defaultdict[Source, Work](Work)
        for name, place in module.loops.places.items():
            if place.holds_kernels or place.is_skipped:
                continue
            for op, times, is_open in _ops(module, module.graph.instructions[name]):
                work = found[op.source]
                for count, once in (work.flops, op.flops), (work.moved, op.bytes):
                    if math.isnan(once):
                        count.is_partial = True
                    elif once:
                        count.known += once * times * place.repeats
                        count.is_open |= is_open or bool(place.region)
        return found


def _ops(module: Module, kernel: Instruction) -> Iterator[tuple[OpShare, float, bool]]:
    """Yield a kernel's ops with their runs in one of its own, and whether the data decide those."""
    for leaf, regions, times in leaves(kernel) if kernel.is_one_kernel else [(kernel, (), 1)]:
        for op in breakdown(module, leaf):
            yield op, times, bool(regions)


def counted_once(program: SavedProgram, name: str) -> tuple[float, float]:
    """Return the FLOPs and the bytes of a kernel, with one pass of each loop that has no count."""
    module = program.module
    ops = _ops(module, module.graph.instructions[name])
    each = [(op.flops * times, op.bytes * times) for op, times, _ in ops]
    flops, moved = np.nansum([(0, 0), *each], axis=0) * module.loops.places[name].repeats
    return float(flops), float(moved)


def work_of(trace: Trace) -> list[ProgramWork]:
    """Return the work of each program, which is counted when it is first asked for."""
    return trace.derived(_work_of)


def _work_of(trace: Trace) -> list[ProgramWork]:
    peak_of = {peak.program: peak for peak in peaks(trace)}
    return [ProgramWork(trace, program, peak_of.get(program)) for program in programs(trace)]


def device_count(trace: Trace) -> int:
    return max(int(np.count_nonzero(trace.tracks.device)), 1)


def inspected_lines(trace: Trace) -> dict[int, Work]:
    """Return the lines of an inspection, with the FLOPs and the moved bytes of all its devices."""
    devices = device_count(trace)
    # It has one program, or none if that is damaged.
    return {frame: work.on(devices) for one in work_of(trace) for frame, work in one.lines.items()}
