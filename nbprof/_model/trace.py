"""One profile: everything that its tables and its report are made from."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

import numpy as np

from nbprof._model import memory
from nbprof._model.calls import CallFacts, Settings
from nbprof._model.compiles import Builds, Compiles, TracingTimes, Unrolled, WrittenOps
from nbprof._model.gpus import Targets
from nbprof._model.kernel_lines import KernelLines
from nbprof._model.location import UNKNOWN_LOCATION, Location
from nbprof._model.processes import Processes, Tickets
from nbprof._model.programs import KernelOps, Launches, ProgramFrames, Programs
from nbprof._model.sites import Sites
from nbprof._model.steps import Delays, Steps
from nbprof._model.table import Column, Table, column, optional, text
from nbprof._model.threads import ThreadLines, ThreadWaits

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Files(Table):
    label: Column = text()
    source: Column = text()  # Whole for the user's files; empty for libraries.
    library: Column = text()  # Empty for the user's files.


@dataclass(frozen=True, eq=False)
class Frames(Table):
    file: Column = column(np.int32, refers="files")
    line: Column = column(np.int32)
    function: Column = text()
    code: Column = text()


@dataclass(frozen=True, eq=False)
class Stacks(Table):
    """A tree of call stacks. A parent comes before its children."""

    parent: Column = optional("stacks")
    frame: Column = column(np.int32, refers="frames")


@dataclass(frozen=True, eq=False)
class Tracks(Table):
    name: Column = text()
    process: Column = column(np.int32)
    device: Column = text()  # Empty for a thread.
    process_name: Column = text()  # Where a foreign trace gives one.
    aside: Column = column(np.bool_)  # It restates time that other tracks hold.


@dataclass(frozen=True, eq=False)
class Slices(Table):
    """Single events, in no particular order. Time counts from the start of the profile."""

    site: Column = column(np.int32, refers="sites")
    track: Column = column(np.int32, refers="tracks")
    start_ns: Column = column(np.int64)
    duration_ns: Column = column(np.int64)
    bytes: Column = column(np.int64, missing=-1)
    # For a kernel, the start of the call that launched it.
    launch_ns: Column = column(np.int64, missing=-1)


@dataclass(frozen=True, eq=False)
class Waits(Table):
    """Where a thread stood waiting for the device, for 50 µs or longer."""

    site: Column = column(np.int32, refers="sites")
    track: Column = column(np.int32, refers="tracks")
    start_ns: Column = column(np.int64)
    end_ns: Column = column(np.int64)


@dataclass(frozen=True, eq=False)
class Windows(Table):
    """When kernels were traced. What a device did at other times is unknown."""

    start_ns: Column = column(np.int64)
    end_ns: Column = column(np.int64)


@dataclass(frozen=True, eq=False)
class Pauses(Table):
    """When nothing was recorded. This time is not part of the wall time."""

    start_ns: Column = column(np.int64)
    end_ns: Column = column(np.int64)


@dataclass(frozen=True, eq=False)
class Running(Table):
    """When the work that a site had launched was unfinished."""

    site: Column = column(np.int32, refers="sites")
    start_ns: Column = column(np.int64)
    end_ns: Column = column(np.int64)
    # False if the work finished at some unknown time within the stretch.
    seen: Column = column(np.bool_, missing=True)


@dataclass(frozen=True, eq=False)
class Counters(Table):
    name: Column = text()
    track: Column = column(np.int32, refers="tracks")
    stack: Column = optional("stacks")
    time_ns: Column = column(np.int64)
    value: Column = column(np.float64)


@dataclass(frozen=True, eq=False)
class Sends(Table):
    """The arrays that a site sent to devices, by argument."""

    site: Column = column(np.int32, refers="sites")
    argument: Column = text()
    type: Column = text()  # Of the first one.
    origin: Column = text()  # list, cast (its dtype had to change), array or device.
    route: Column = text()  # Of one that was on a device already: from where to where.
    count: Column = column(np.int64)
    repeats: Column = column(np.int64)  # Sends of an array that was sent before, unchanged.
    bytes: Column = column(np.int64)


@dataclass(frozen=True, eq=False)
class Elements(Table):
    """The reads and writes of single elements of arrays, by stack."""

    stack: Column = optional("stacks")
    count: Column = column(np.int64)
    last_ns: Column = column(np.int64)


@dataclass(frozen=True, eq=False)
class Threads(Table):
    """What the scheduler gave each thread that ran, XLA's own too. Empty where it is unknown."""

    name: Column = text()
    process: Column = column(np.int32)
    running_ns: Column = column(np.int64)
    run_queue_ns: Column = column(np.int64)  # Ready to run, but with no core.
    held_up_ns: Column = column(np.int64)  # The most of that which other processes can explain.


@dataclass(frozen=True, eq=False)
class Peaks(Table):
    """The most that one device of a platform, such as cpu, can do in each precision."""

    platform: Column = text()
    precision: Column = text()  # Empty if it holds for all.
    flops_per_s: Column = column(np.float64)
    bytes_per_s: Column = column(np.float64)
    published: Column = column(np.bool_)  # Its maker's figure for compute, and not a measured one.


@dataclass(frozen=True, eq=False)
class Origins(Table):
    """Where a NaN or an infinity was born. Its first element there stands for the rest."""

    source: Column = text()  # op, literal, input, constant, callback or unknown.
    value: Column = text()
    stack: Column = optional("stacks")
    operation: Column = text()
    function: Column = text()  # What the source calls there, such as `norm` or `/`.
    backward: Column = column(np.bool_)
    operands: Column = text()  # Of an elementwise op, joined by spaces.
    detail: Column = text()  # What went into another op, an input's name, or why it is unknown.
    dtype: Column = text()
    shape: Column = text()
    index: Column = text()
    count: Column = column(np.int64)
    size: Column = column(np.int64)
    iterations: Column = text()  # Of the loops around it, outermost first, joined by spaces.
    call: Column = text()
    eager: Column = column(np.bool_)
    call_number: Column = column(np.int64)  # Among the calls from `call_stack`, from 1.
    call_stack: Column = optional("stacks")
    parent: Column = optional("origins")  # The infinity that this NaN was made from.
    discarded: Column = column(np.bool_)  # It is in a gradient that should have been 0,
    discarded_at: Column = optional("stacks")  # because of this `where`.
    results: Column = column(np.int64)  # The calls whose results it reached; 0 for a parent.
    result: Column = optional("stacks")  # The first of those.


class Part(NamedTuple):
    """One process of a merged trace."""

    trace: "Trace"  # As it was recorded.
    process: int
    host: str
    offset_ns: int  # Where its time 0 lies in the merged trace.
    sites: Column  # The merged trace's row for each of its sites, and then -1 for none.
    frames: Column  # Likewise.
    is_counted: bool  # In the means.


@dataclass(frozen=True, eq=False, kw_only=True)
class Trace:
    """An immutable profile. Track 0 is the profiled thread.

    Files that are older than a column hold its `missing` value, and its default for a field.
    """

    wall_ns: int
    has_kernels: bool
    has_shapes: bool
    # A hook was missing or failed, so the lack of a finding does not mean that the code is fine.
    has_gaps: bool
    # The kind of file that a foreign trace was read from. It has no time split, and its sites'
    # `cost_ns` is their time on any track less that of the events inside, which `host_ns` keeps.
    origin: str = ""
    read_from: str = ""  # The name of that file, without its folder.
    # The program was compiled and never run. It has a site for one call and for each kernel, whose
    # `device_ns` is NaN. The wall time and the costs are 0 here, and unknown in any table or view.
    is_inspection: bool = False
    has_memory: bool = False
    is_split: bool = False  # One-kernel loops were compiled again, which distorts times.
    check: str = ""  # What the results were checked for: nan, inf or any.
    kernels_option: str = ""  # auto, all or off. Empty where it is unknown.
    ended_by: str = ""  # The type of the exception that cut the profiled code short.
    notes: list[str]
    strings: list[str]
    files: Files
    frames: Frames
    stacks: Stacks
    tracks: Tracks
    sites: Sites
    kernel_lines: KernelLines
    slices: Slices
    waits: Waits
    windows: Windows
    pauses: Pauses
    running: Running
    counters: Counters
    steps: Steps
    unlisted_steps: int = 0  # That ended after the table was full.
    delays: Delays
    compiles: Compiles
    unrolled: Unrolled
    builds: Builds
    tracing_times: TracingTimes
    written_ops: WrittenOps
    sends: Sends
    elements: Elements
    origins: Origins
    threads: Threads
    thread_lines: ThreadLines
    thread_waits: ThreadWaits
    peaks: Peaks
    memory_devices: memory.MemoryDevices
    memory_levels: memory.MemoryLevels
    holders: memory.Holders
    holdings: memory.Holdings
    workspaces: memory.Workspaces
    exhaustions: memory.Exhaustions
    traced_values: memory.TracedValues
    programs: Programs
    program_frames: ProgramFrames
    launches: Launches
    kernel_ops: KernelOps
    processes: Processes = Processes.of(0)
    tickets: Tickets = Tickets.of(0)
    call_facts: CallFacts = CallFacts.of(0)
    settings: Settings = Settings.of(0)
    targets: Targets = Targets.of(0)
    parts: tuple[Part, ...] = ()  # What a merged trace was made from.

    @property
    def wall_s(self) -> float:
        return np.nan if self.is_inspection else self.wall_ns / 1e9

    def location(self, frame: int) -> Location:
        if frame < 0:
            return UNKNOWN_LOCATION
        frames, strings = self.frames, self.strings
        return Location(
            file=strings[self.files.label[frames.file[frame]]],
            line=int(frames.line[frame]),
            function=strings[frames.function[frame]],
            code=strings[frames.code[frame]],
        )

    def library(self, frame: int) -> str:
        """Return the package that holds `frame`, or "" for the user's code."""
        return self.strings[int(self.files.library[self.frames.file[frame]])]

    def path(self, stack: int) -> tuple[int, ...]:
        """Return the frames of `stack`, outermost first."""
        return self._paths[stack]

    def user_path(self, stack: int) -> tuple[int, ...]:
        """Return the user's frames of `stack`. A stack with none gives its innermost frame."""
        return self._user_paths[stack] or self._paths[stack][-1:]

    def line_of(self, stack: int) -> int:
        """Return the frame that `stack` is charged to, or -1."""
        path = self.user_path(stack)
        return path[-1] if path else -1

    def derived(self, compute: Callable[["Trace"], T]) -> T:
        """Return `compute(self)`, which is worked out once and kept as long as the trace."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return cast(T, self._derived[compute])

    def __getstate__(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _derived(self) -> dict[object, object]:
        return {}

    @cached_property
    def _paths(self) -> dict[int, tuple[int, ...]]:
        return self._grow_paths(np.ones(len(self.frames), bool))

    @cached_property
    def _user_paths(self) -> dict[int, tuple[int, ...]]:
        return self._grow_paths(self.files.library[self.frames.file] == 0)

    def _grow_paths(self, keep: Column) -> dict[int, tuple[int, ...]]:
        paths: dict[int, tuple[int, ...]] = {-1: ()}
        links = zip(self.stacks.parent.tolist(), self.stacks.frame.tolist(), strict=True)
        for stack, (parent, frame) in enumerate(links):
            paths[stack] = (*paths[parent], frame) if keep[frame] else paths[parent]
        return paths


TABLES: dict[str, type[Table]] = {
    field.name: field.type
    for field in fields(Trace)
    if isinstance(field.type, type) and issubclass(field.type, Table)
}
