"""Puts compiled programs into a Trace, and reads them back with its lines, calls and kernels."""

import base64
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from nbprof._errors import StateError, TraceFormatError
from nbprof._model import Frame, Path, Trace, TraceBuilder
from nbprof._model.programs import ProgramFrames, Programs
from nbprof._model.table import in_rows
from nbprof._program.callers import frames_inside, frames_that_built
from nbprof._program.graph import UNREADABLE
from nbprof._program.module import Module
from nbprof._program.stacks import SourceStack

# Reading a large program takes long, so what was read to make a profile also serves its report.
_modules: WeakKeyDictionary[Programs, dict[int, Module]] = WeakKeyDictionary()


class ProgramWriter:
    def __init__(self, builder: TraceBuilder, shown: Callable[[SourceStack], Path]) -> None:
        """`shown` gives the frames of a stack that are worth showing."""
        self._builder, self._shown = builder, shown
        self._rows: dict[Module, dict[str, Any]] = {}
        self._numbers: dict[Module, int] = {}
        self._frames: dict[Frame, None] = {}

    def add(self, name: str, module: Module, hlo: str = "", **columns: Any) -> int:
        """Return the row of a program, which is added unless it is there."""
        if module not in self._rows:
            saved = base64.b64encode(module.data).decode()
            self._numbers[module] = len(self._rows)
            self._rows[module] = self._builder.row(name=name, hlo=hlo, module=saved, **columns)
            self._frames |= dict.fromkeys(self._shown(tuple(sorted(module.stacks.lines()))))
        return self._numbers[module]

    def finish(self) -> None:
        builder = self._builder
        builder.set_table(table := Programs.from_rows(self._rows.values()))
        _modules[table] = dict(enumerate(self._rows))
        rows = (builder.row(filename=x.filename, frame=builder.frame(x)) for x in self._frames)
        builder.set_table(ProgramFrames.from_rows(rows))


class Launch(NamedTuple):
    site: int  # Or -1.
    runs: float
    is_graph: bool = False


class SavedProgram:
    """A program of a profile."""

    def __init__(self, trace: Trace, row: int, frames: "_Frames") -> None:
        self.row = row
        self.name: str = trace.strings[trace.programs.name[row]]
        self.launches: list[Launch] = []  # The most frequent first.
        self.kernels: dict[str, list[int]] = defaultdict(list)  # Sites, by instruction.
        self._trace, self._frames = trace, frames
        self._paths: dict[tuple[SourceStack, int], tuple[int, ...]] = {}

    @property
    def function(self) -> str:
        """The name that its calls have in the report: `step`, where XLA's is `jit_step`."""
        site = self.launches[0].site if self.launches else -1
        if site < 0 or self._trace.origin:
            return self.name.removeprefix("jit_")
        return self._trace.strings[int(self._trace.sites.name[site])]

    @cached_property
    def module(self) -> Module:
        trace = self._trace
        known = _modules.setdefault(trace.programs, {})
        if self.row not in known:
            saved = trace.strings[trace.programs.module[self.row]]
            module = Module(base64.b64decode(saved))
            module.graph.check()
            known[self.row] = module
        return known[self.row]

    def path(self, stack: SourceStack, site: int | None = None) -> tuple[int, ...]:
        """Return the trace's frames for an op's stack, after those of the call at `site`.

        Without a site, the call is the one that ran the program most often.
        """
        if site is None:
            site = self.launches[0].site if self.launches else -1
        if (stack, site) not in self._paths:
            self._paths[stack, site] = self._path(stack, site)
        return self._paths[stack, site]

    def line(self, stack: SourceStack, site: int | None = None) -> int:
        """Return the frame that an op with this stack is charged to, or -1."""
        path = self.path(stack, site)
        own = (frame for frame in reversed(path) if not self._trace.library(frame))
        return next(own, path[-1] if path else -1)

    def frame_of(self, line: tuple[str, int, str]) -> int:
        """Return the trace's frame for one of the program's, or -1 if that is never shown."""
        return int(self._frames.by_line.get(line, -1))

    def source_of(self, line: tuple[str, int, str]) -> str:
        """Return the text of the file or cell that holds a frame, if the profile has it."""
        trace, frame = self._trace, self.frame_of(line)
        return trace.strings[trace.files.source[trace.frames.file[frame]]] if frame >= 0 else ""

    def _path(self, stack: SourceStack, site: int) -> tuple[int, ...]:
        trace, frames = self._trace, self._frames
        rows = [row for line in stack if (row := frames.by_line.get(line)) is not None]
        outer = trace.path(int(trace.sites.stack[site])) if site >= 0 else ()
        if trace.origin or site < 0:
            return tuple(rows) or outer
        own, caller = tuple(map(frames.frame, rows)), tuple(map(frames.frame, outer))
        if any(launch.is_graph for launch in self.launches):
            inside = frames_that_built(own, caller)
        else:
            name, eager = trace.strings[trace.sites.name[site]], bool(trace.sites.eager[site])
            has_callers = not self.module.stacks.are_traced
            inside = frames_inside(own, caller, name, eager=eager, has_callers=has_callers)
        return (*outer, *rows[len(rows) - len(inside) :])


class _Frames:
    def __init__(self, trace: Trace) -> None:
        self._trace, table, strings = trace, trace.program_frames, trace.strings
        lines, functions = trace.frames.line[table.frame], trace.frames.function[table.frame]
        self.by_line = {
            (strings[filename], line, strings[function]): frame
            for filename, line, function, frame in in_rows(
                table.filename, lines, functions, table.frame
            )
        }
        self._known: dict[int, Frame] = {}

    def frame(self, row: int) -> Frame:
        if row not in self._known:
            place = self._trace.location(row)
            library = self._trace.library(row)
            self._known[row] = Frame(place.file, place.line, place.function, library)
        return self._known[row]


def programs(trace: Trace) -> list[SavedProgram]:
    """Return the programs whose graphs a profile holds. Older files hold none."""
    return trace.derived(_read)


def _read(trace: Trace) -> list[SavedProgram]:
    frames, launches, kernels = _Frames(trace), trace.launches, trace.kernel_ops
    found = [SavedProgram(trace, row, frames) for row in range(len(trace.programs))]
    for row, *launch in in_rows(launches.program, launches.site, launches.runs, launches.is_graph):
        found[row].launches.append(Launch(*launch))
    for row, site, name in in_rows(kernels.program, kernels.site, kernels.instruction):
        found[row].kernels[trace.strings[name]].append(site)
    for program in found:
        program.launches.sort(key=lambda launch: -launch.runs)
        program.kernels = dict(program.kernels)
    return [program for program in found if trace.programs.module[program.row] and _reads(program)]


def _reads(program: SavedProgram) -> bool:
    """A damaged graph is like one that was never saved."""
    try:
        module = program.module
        _ = module.graph.entry, module.loops.places, module.stacks.are_traced
    except UNREADABLE:
        return False
    return True


def require_program(trace: Trace) -> None:
    """What an inspection says about memory and work is all read from its graph."""
    if len(trace.targets) and not len(trace.programs):
        raise StateError(
            "XLA could not compile this program. Its `out-of-memory` finding says why."
        )
    if not programs(trace):
        raise TraceFormatError("This profile's program is damaged. Inspect the function again.")
