"""Puts the kernels of all windows on our clock, and groups them into runs of programs."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nbprof._analysis.kernel_kinds import holds_others, is_container, shared_ns
from nbprof._attribute.recording import CLOCK_MARK, MARKS, Site, Window
from nbprof._formats.xplane import accelerators, cpu
from nbprof._formats.xplane.host import HOST_PLANE, Host
from nbprof._formats.xplane.kernel import Kernel, Lane
from nbprof._formats.xplane.space import parse
from nbprof._model.table import Column

KernelKey = tuple[str, int, str]
"""A program's name and id, and the name of one of its instructions."""


class Call(NamedTuple):
    begin_ns: int
    finished_ns: int  # Its work was over by then.
    watched_ns: int  # Its work is known to have gone on until then.
    site: Site
    inline: bool


@dataclass
class Piece:
    """The kernels of one run that one window saw."""

    window: int
    names: list[str]
    calls: Counter[str]  # Of each op. A GPU may launch several kernels for one.
    start_ns: Column
    end_ns: Column
    own_ns: Column  # With overlaps and nesting counted once. `share_time` fills it in.
    lanes: Column  # Indices into the lanes of `Seen`.
    first_on_device: bool
    last_on_device: bool


@dataclass
class Run:
    program: str
    program_id: int
    device: int  # The first to begin.
    launch_ns: int  # A time inside the call that launched it, or -1. Only GPUs and TPUs tell.
    pieces: list[Piece] = field(default_factory=list)

    @property
    def start_ns(self) -> int:
        return int(self.pieces[0].start_ns.min())

    @property
    def end_ns(self) -> int:
        return int(self.pieces[-1].end_ns.max())


@dataclass
class Seen:
    """What all the windows saw."""

    runs: dict[tuple[object, ...], Run] = field(default_factory=dict)
    puts: list[tuple[int, int]] = field(default_factory=list)  # When calls sent their arguments.
    lanes: dict[Lane, int] = field(default_factory=dict)
    samples: dict[KernelKey, Kernel] = field(default_factory=dict)  # One run of each kernel.
    notes: list[str] = field(default_factory=list)


def read_runs(windows: list[Window]) -> Seen:
    seen = Seen()
    for index, window in enumerate(windows):
        space = parse(window.xspace)
        seen.notes += space.notes
        kernels, events = cpu.read(plane := space.plane(HOST_PLANE), (CLOCK_MARK, "DevicePut"))
        marks = np.sort([start for start, _ in events[CLOCK_MARK]])
        if len(marks) != len(window.marks_ns):
            continue  # Another session took over, and this one recorded nothing.
        sent = np.array(events["DevicePut"], np.int64).reshape(-1, 2)
        seen.puts += map(tuple, _on_our_clock(sent, marks, window).tolist())
        launches: dict[int, int] = {}
        if any(map(accelerators.device_of, space.planes)):
            host = Host(plane)
            # What belongs to no program is a copy, whose time the transfer has.
            kernels += [kernel for kernel in accelerators.read(space, host) if kernel.program]
            middles = _on_our_clock((host.start_ns + host.end_ns) // 2, marks, window)
            launches = {k.launch: int(middles[k.launch]) for k in kernels if k.launch >= 0}
        if kernels:
            times = np.array([(kernel.start_ns, kernel.end_ns) for kernel in kernels])
            _add_pieces(seen, index, kernels, _on_our_clock(times, marks, window), launches)
    return seen


def _on_our_clock(times: Column, marks: Column, window: Window) -> Column:
    """Interpolate between the most precise mark at each end of the window."""
    before, after = np.array(window.marks_ns).T
    best = (after - before).reshape(2, MARKS).argmin(axis=1) + np.array([0, MARKS])
    offsets = (before[best] + after[best]) // 2 - marks[best]
    drift = np.interp(times, marks[best], offsets - offsets[0]).astype(np.int64)
    return np.asarray(times + offsets[0] + drift)


def _add_pieces(
    seen: Seen, window: int, kernels: list[Kernel], times: Column, launches: dict[int, int]
) -> None:
    starts, ends = times.T
    lanes = np.array([seen.lanes.setdefault(kernel.lane, len(seen.lanes)) for kernel in kernels])
    members = defaultdict(list)
    latest: dict[str, tuple[int, tuple[object, ...]]] = {}  # By device, a row and its run.
    first_runs = set()
    for row in np.argsort(starts, kind="stable").tolist():
        kernel = kernels[row]
        device = kernel.lane.device
        # Only the CPU's ids of runs hold from one window to the next.
        key = kernel.program, kernel.program_id, kernel.run_id, -1 if "cpu" in device else window
        if device not in latest:
            first_runs.add(key)
        elif key not in members and kernels[before := latest[device][0]].ended_late:
            # The thread that marks such an end can lose its core to the run that it set free.
            ends[before] = min(ends[before], starts[row])
        latest[device] = row, key
        members[key].append(row)
    seen.samples |= {(kernel.program, kernel.program_id, kernel.op): kernel for kernel in kernels}
    last_runs = {key for _, key in latest.values()}
    for key, rows in members.items():
        first, names = kernels[rows[0]], [kernels[row].op for row in rows]
        calls = Counter([kernels[row].op for row in rows if not kernels[row].continues])
        columns = starts[rows], ends[rows], np.zeros(len(rows)), lanes[rows]
        piece = Piece(window, names, calls, *columns, key in first_runs, key in last_runs)
        run = Run(
            first.program, first.program_id, first.lane.ordinal, launches.get(first.launch, -1)
        )
        seen.runs.setdefault(key, run).pieces.append(piece)


def share_time(seen: Seen, collectives: Collection[KernelKey]) -> None:
    """Give each kernel its part of the time, so that four devices do not make it four times."""
    pieces = [(run, piece) for run in seen.runs.values() for piece in run.pieces]
    if not pieces:
        return
    starts, ends, lanes = (
        np.concatenate([getattr(piece, name) for _, piece in pieces])
        for name in ("start_ns", "end_ns", "lanes")
    )
    containers = {name for *_, name in seen.samples if is_container(name)}
    may_hold = np.array([name in containers for _, piece in pieces for name in piece.names])
    communicates = np.zeros(len(starts), bool)
    if collectives:
        keys = ((r.program, r.program_id, name) for r, piece in pieces for name in piece.names)
        communicates = np.array([key in collectives for key in keys])
    own_ns = shared_ns(starts, ends, holds_others(starts, ends, lanes, may_hold), communicates)
    edges = np.cumsum([len(piece.names) for _, piece in pieces])[:-1]
    for (_, piece), own in zip(pieces, np.split(own_ns, edges), strict=True):
        piece.own_ns = own
