"""Puts the kernels of all windows on our clock, and groups them into runs of programs."""

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nbprof._attribute.recording import CLOCK_MARK, MARKS, Site, Window
from nbprof._formats.xplane import accelerators, cpu, graphs, losses
from nbprof._formats.xplane.host import HOST_PLANE, Host
from nbprof._formats.xplane.kernel import Kernel, Lane
from nbprof._formats.xplane.space import Space, parse
from nbprof._model.table import Column
from nbprof._program.module import Module

BARRIER = "nbprof_barrier"  # Our own program, which marks the end of a launch.

_CLOCK_SKEW_NS = 300_000  # Between a GPU and the host.

KernelKey = tuple[str, int, str]
"""A program's name and id, and the name of one of its instructions."""


class Call(NamedTuple):
    begin_ns: int
    finished_ns: int  # Its work was over by then.
    watched_ns: int  # Its work is known to have gone on until then.
    site: Site
    inline: bool


def _later() -> Column:
    return np.zeros(0)


@dataclass
class Piece:
    """The kernels of one run that one window saw, in the order of their starts."""

    window: int
    names: list[str]
    kernels: Column  # Indices into the keys of `Seen`.
    lanes: Column  # Likewise.
    start_ns: Column
    end_ns: Column
    has_end: Column
    first_rows: Column  # Where the call of each row's op began. A GPU may launch several kernels.
    first_on_device: bool
    last_on_device: bool
    # `remove_tracer_cost` fills these in. Overlaps and nesting count once in them.
    traced_ns: Column = field(default_factory=_later)  # With the gap before it, inside a loop.
    work_ns: Column = field(default_factory=_later)  # The same, had there been no tracer.
    is_corrected: Column = field(default_factory=_later)  # Much of the time was the tracer's.


@dataclass
class Run:
    program: str
    program_id: int
    device: int  # The first to begin.
    launch_ns: int  # A time inside the call that launched it, or -1. Only GPUs and TPUs tell.
    pieces: list[Piece] = field(default_factory=list)
    is_whole: bool = False  # One window saw it from its first kernel to its last.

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
    keys: dict[KernelKey, int] = field(default_factory=dict)
    pieces: list[Piece] = field(default_factory=list)
    empty_events: list[Column] = field(default_factory=list)  # By window, begin and end of some.
    notes: list[str] = field(default_factory=list)
    # The rest is about accelerators. The keys are the numbers of windows.
    first_on_accelerator_ns: dict[int, int] = field(default_factory=dict)
    lost_since_ns: dict[int, int] = field(default_factory=dict)
    without_devices: list[int] = field(default_factory=list)
    strays: list[tuple[int, int]] = field(default_factory=list)  # Kernels of no call's program.

    def column(self, name: str) -> Column:
        """Return a column of all pieces together."""
        return np.concatenate([getattr(piece, name) for piece in self.pieces])

    def fill(self, **columns: Column) -> None:
        edges = np.cumsum([len(piece.names) for piece in self.pieces])[:-1]
        for name, values in columns.items():
            for piece, part in zip(self.pieces, np.split(values, edges), strict=True):
                setattr(piece, name, part)


def read_runs(
    windows: list[Window], modules: Mapping[tuple[str, int], Module] | None = None
) -> Seen:
    """With `modules`, by name and id, the kernels inside CUDA graphs get their ops."""
    seen, on_accelerators = Seen(), list[Kernel]()
    for index, window in enumerate(windows):
        space = parse(window.xspace)
        seen.notes += space.notes
        plane = space.plane(HOST_PLANE)
        kernels, events = cpu.read(plane, (CLOCK_MARK, "DevicePut", cpu.END))
        marks = np.sort([start for start, _ in events[CLOCK_MARK]])
        if len(marks) != len(window.marks_ns):
            continue  # Another session took over, and this one recorded nothing.
        clock = functools.partial(_on_our_clock, marks=marks, window=window)
        if empty := sorted(events[cpu.END]):
            seen.empty_events.append(clock(np.array(empty)))
        sent = np.array(events["DevicePut"], np.int64).reshape(-1, 2)
        seen.puts += map(tuple, clock(sent).tolist())
        launches: dict[int, int] = {}
        if any(map(accelerators.device_of, space.planes)):
            more, launches = _read_accelerators(seen, index, space, clock)
            if modules is not None:
                more = graphs.resolved(more, lambda k: modules.get((k.program, k.program_id)))
                on_accelerators += more
            kernels += more
        else:
            seen.without_devices.append(index)
        if kernels := [kernel for kernel in kernels if kernel.program != BARRIER]:
            _add_pieces(seen, index, kernels, clock(_times(kernels)), launches)
    seen.notes += graphs.note(on_accelerators)
    return seen


def _read_accelerators(
    seen: Seen, window: int, space: Space, clock: Callable[[Column], Column]
) -> tuple[list[Kernel], dict[int, int]]:
    """Return the kernels that calls have launched, and on our clock a time inside each launch."""
    host = Host(space.plane(HOST_PLANE))
    kernels = accelerators.read(space, host)
    if loss := losses.find(kernels, host):
        seen.lost_since_ns[window] = int(clock(np.array(loss.since_ns)))
        seen.notes.append(loss.note)
    # A copy that belongs to no program has its time in the transfer.
    kernels = [k for k in kernels if k.program != BARRIER and (k.program or k.stated.bytes < 0)]
    executions = {call: host.execution(call) for call in {k.launch for k in kernels} - {-1}}
    rows = np.array(list(executions.values()), np.int64)
    middles = clock((host.start_ns[rows] + host.end_ns[rows]) // 2)
    earliest_ns = dict(
        zip(executions, (host.start_ns[rows] - _CLOCK_SKEW_NS).tolist(), strict=True)
    )
    own, strays = list[Kernel](), list[Kernel]()
    for one in kernels:
        is_tuning = one.lane.platform == "gpu" and one.start_ns < earliest_ns.get(one.launch, 0)
        (own if one.program and not is_tuning else strays).append(one)
    seen.strays += map(tuple, clock(_times(strays)).tolist())
    if own:
        seen.first_on_accelerator_ns[window] = int(clock(_times(own)).min())
    return own, dict(zip(executions, middles.tolist(), strict=True))


def _times(kernels: list[Kernel]) -> Column:
    return np.array([(k.start_ns, k.end_ns) for k in kernels], np.int64).reshape(-1, 2)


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
    keys = [(kernel.program, kernel.program_id, kernel.op) for kernel in kernels]
    numbers = np.array([seen.keys.setdefault(key, len(seen.keys)) for key in keys])
    has_end = np.array([kernel.has_end for kernel in kernels])
    has_end |= not has_end.any()  # This XLA marks no ends.
    members = defaultdict(list)
    latest: dict[str, tuple[object, ...]] = {}  # By device, its run.
    ended_late = defaultdict[str, list[int]](list)  # By device, such rows of its latest run.
    first_runs = set()
    for row in np.argsort(starts, kind="stable").tolist():
        kernel = kernels[row]
        device = kernel.lane.device
        # Only the CPU's ids of runs hold from one window to the next.
        key = kernel.program, kernel.program_id, kernel.run_id, -1 if "cpu" in device else window
        if device not in latest:
            first_runs.add(key)
        elif key not in members:
            # The thread that marks such an end can lose its core to the run that it set free.
            before = ended_late.pop(device, [])
            ends[before] = np.minimum(ends[before], starts[row])
        if kernel.ended_late:
            ended_late[device].append(row)
        latest[device] = key
        members[key].append(row)
    seen.samples |= zip(keys, kernels, strict=True)
    last_runs = set(latest.values())
    for key, rows in members.items():
        first, names = kernels[rows[0]], [kernels[row].op for row in rows]
        columns = numbers[rows], lanes[rows], starts[rows], ends[rows], has_end[rows]
        calls = _first_rows([kernels[row] for row in rows])
        piece = Piece(window, names, *columns, calls, key in first_runs, key in last_runs)
        seen.pieces.append(piece)
        run = Run(
            first.program, first.program_id, first.lane.ordinal, launches.get(first.launch, -1)
        )
        seen.runs.setdefault(key, run).pieces.append(piece)


def _first_rows(kernels: list[Kernel]) -> Column:
    firsts, latest = np.arange(len(kernels)), dict[tuple[str, str], int]()
    if any(kernel.continues for kernel in kernels):
        for row, kernel in enumerate(kernels):
            key = kernel.op, kernel.lane.device
            firsts[row] = latest[key] = latest.get(key, row) if kernel.continues else row
    return firsts
