"""Puts the kernels of all windows on our clock, and finds the call that launched each run."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nbprof._analysis.intervals import exclusive_ns
from nbprof._capture.kernels.session import CLOCK_MARK, MARKS, Window
from nbprof._events import Site
from nbprof._formats import xplane
from nbprof._model.table import Column

_CLOCK_ERROR_NS = 3_000
_CONTAINER = re.compile(r"(while|call|conditional|cond)([._]|$)")


class Call(NamedTuple):
    begin_ns: int
    finished_ns: int  # Its work was over by then.
    site: Site
    inline: bool


@dataclass
class Piece:
    """The kernels of one run that one window saw."""

    window: int
    names: list[str]
    start_ns: Column
    end_ns: Column
    own_ns: Column  # With overlaps and nesting counted once.
    devices: Column
    first_on_device: bool
    last_on_device: bool


@dataclass
class Run:
    program: str
    program_id: int
    pieces: list[Piece] = field(default_factory=list)

    @property
    def start_ns(self) -> int:
        return int(self.pieces[0].start_ns.min())

    @property
    def end_ns(self) -> int:
        return int(self.pieces[-1].end_ns.max())


def read_runs(windows: list[Window]) -> tuple[list[Run], list[tuple[int, int]]]:
    """Return the runs by their start, and the stretches in which calls sent their arguments."""
    runs: dict[tuple[str, int, int], Run] = {}
    puts: list[tuple[int, int]] = []
    for index, window in enumerate(windows):
        space = xplane.read(window.xspace, host_events=(CLOCK_MARK, "DevicePut"))
        marks = np.sort([start for start, _ in space.host[CLOCK_MARK]])
        if len(marks) != len(window.marks_ns):
            continue  # Another session took over, and this one recorded nothing.
        sent = np.array(space.host["DevicePut"], np.int64).reshape(-1, 2)
        puts += map(tuple, _on_our_clock(sent, marks, window).tolist())
        if space.kernels:
            times = np.array([(kernel.start_ns, kernel.end_ns) for kernel in space.kernels])
            _add_pieces(runs, index, space.kernels, _on_our_clock(times, marks, window))
    return sorted(runs.values(), key=lambda run: run.start_ns), puts


def _on_our_clock(times: Column, marks: Column, window: Window) -> Column:
    """Interpolate between the most precise mark at each end of the window."""
    before, after = np.array(window.marks_ns).T
    best = (after - before).reshape(2, MARKS).argmin(axis=1) + np.array([0, MARKS])
    offsets = (before[best] + after[best]) // 2 - marks[best]
    drift = np.interp(times, marks[best], offsets - offsets[0]).astype(np.int64)
    return np.asarray(times + offsets[0] + drift)


def _add_pieces(
    runs: dict[tuple[str, int, int], Run], window: int, kernels: list[xplane.Kernel], times: Column
) -> None:
    starts, ends = times.T
    devices = np.array([kernel.device for kernel in kernels])
    containers = {name for name in {kernel.name for kernel in kernels} if _CONTAINER.match(name)}
    members = defaultdict(list)
    latest: dict[int, tuple[int, tuple[str, int, int]]] = {}  # By device, a row and its run.
    first_runs = set()
    for row in np.argsort(starts, kind="stable").tolist():
        kernel = kernels[row]
        key = kernel.program, kernel.program_id, kernel.run_id
        if kernel.device not in latest:
            first_runs.add(key)
        elif key not in members and kernels[before := latest[kernel.device][0]].ended_late:
            # The thread that marks such an end can lose its core to the run that it set free.
            ends[before] = min(ends[before], starts[row])
        latest[kernel.device] = row, key
        members[key].append(row)
    own_ns = exclusive_ns(starts, ends, np.array([kernel.name in containers for kernel in kernels]))
    last_runs = {key for _, key in latest.values()}
    for key, rows in members.items():
        names = [kernels[row].name for row in rows]
        columns = starts[rows], ends[rows], own_ns[rows], devices[rows]
        piece = Piece(window, names, *columns, key in first_runs, key in last_runs)
        runs.setdefault(key, Run(*key[:2])).pieces.append(piece)


def match(runs: list[Run], calls: Iterable[Call]) -> list[tuple[Run, Call]]:
    """Pair each run with the oldest call of its name that had begun and not yet finished.

    This is exact, except when threads or devices run functions of one name at the same time.
    """
    ran = {_plain(run.program.removeprefix("jit_")) for run in runs}
    queues: defaultdict[str, deque[Call]] = defaultdict(deque)
    for call in sorted(calls, key=lambda call: call.begin_ns):
        name = _plain(call.site.name)
        queues[name if name in ran else ""].append(call)
    pairs = []
    for run in runs:
        # A program that was renamed on its way to XLA is among the calls that match nothing.
        queue = queues.get(_plain(run.program.removeprefix("jit_"))) or queues[""]
        start_ns, device = run.start_ns, int(run.pieces[0].devices[0])
        while queue and queue[0].finished_ns + _CLOCK_ERROR_NS < start_ns:
            queue.popleft()
        possible: list[Call] = []
        for call in queue:
            if call.begin_ns > start_ns + _CLOCK_ERROR_NS or len(possible) > 16:
                break
            if call.finished_ns + _CLOCK_ERROR_NS >= start_ns:
                possible.append(call)
        if possible:
            call = next((call for call in possible if device in call.site.devices), possible[0])
            queue.remove(call)
            pairs.append((run, call))
    return pairs


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "", name)
