"""Builds a Trace, interning its strings, frames and stacks."""

from collections.abc import Callable
from typing import Any

from nbprof._model import memory
from nbprof._model.location import Frame, Path
from nbprof._model.trace import (
    Compiles,
    Counters,
    Delays,
    Elements,
    Files,
    Frames,
    Origins,
    Pauses,
    Peaks,
    Programs,
    Running,
    Sends,
    Sites,
    Slices,
    Stacks,
    Steps,
    Threads,
    Trace,
    Tracks,
    Unrolled,
    Waits,
    Windows,
)

MAX_SOURCE_CHARACTERS = 1_000_000

SourceReader = Callable[[str], tuple[str, list[str]]]
"""Gives the label and the lines of a file name."""


class TraceBuilder:
    def __init__(self, read_source: SourceReader = lambda filename: (filename, [])) -> None:
        self._read_source = read_source
        self._strings = {"": 0}
        self._files: dict[tuple[str, str], tuple[int, list[str]]] = {}
        self._file_rows: list[dict[str, int]] = []
        self._frames: dict[Frame, int] = {}
        self._frame_rows: list[dict[str, int]] = []
        self._nodes: dict[tuple[int, int], int] = {}
        self._stacks: dict[Path, int] = {}
        self._tracks: list[dict[str, int]] = []
        self._sites: list[dict[str, Any]] = []
        self._programs: list[dict[str, int]] = []
        self.notes: list[str] = []
        self.has_gaps = False
        self.has_memory = False
        self.slices: list[Slices] = []
        self.waits = Waits.of(0)
        self.windows = Windows.of(0)
        self.pauses = Pauses.of(0)
        self.running = Running.of(0)
        self.counters = Counters.of(0)
        self.steps = Steps.of(0)
        self.unlisted_steps = 0
        self.delays = Delays.of(0)
        self.compiles = Compiles.of(0)
        self.unrolled = Unrolled.of(0)
        self.sends = Sends.of(0)
        self.elements = Elements.of(0)
        self.origins = Origins.of(0)
        self.check = ""
        self.threads = Threads.of(0)
        self.peaks = Peaks.of(0)
        self.memory_devices = memory.MemoryDevices.of(0)
        self.memory_levels = memory.MemoryLevels.of(0)
        self.holders = memory.Holders.of(0)
        self.holdings = memory.Holdings.of(0)
        self.workspaces = memory.Workspaces.of(0)
        self.exhaustions = memory.Exhaustions.of(0)

    def string(self, value: str) -> int:
        return self._strings.setdefault(value, len(self._strings))

    def strings(self) -> list[str]:
        return list(self._strings)

    def called_from(self, stack: int, frame: Frame) -> int:
        return self._nodes.setdefault((stack, self._frame(frame)), len(self._nodes))

    def stack(self, path: Path) -> int:
        if (stack := self._stacks.get(path)) is None:
            stack = -1
            for frame in path:
                stack = self.called_from(stack, frame)
            self._stacks[path] = stack
        return stack

    def track(self, name: str, *, device: str = "") -> int:
        self._tracks.append({"name": self.string(name), "device": self.string(device)})
        return len(self._tracks) - 1

    def row(self, **columns: Any) -> dict[str, Any]:
        """Return a row for `Table.from_rows`, with its strings interned."""
        return {k: self.string(v) if isinstance(v, str) else v for k, v in columns.items()}

    def site(self, path: Path, **columns: Any) -> int:
        """Add a row to the sites. Text columns are given as strings."""
        self._sites.append(self.row(stack=self.stack(path), **columns))
        return len(self._sites) - 1

    def program(self, name: str, hlo: str) -> None:
        self._programs.append({"name": self.string(name), "hlo": self.string(hlo)})

    def build(self, wall_ns: int, *, has_kernels: bool = False, has_shapes: bool = False) -> Trace:
        parents, frames = zip(*self._nodes, strict=True) if self._nodes else ((), ())
        return Trace(
            wall_ns=wall_ns,
            has_kernels=has_kernels,
            has_shapes=has_shapes,
            has_gaps=self.has_gaps,
            has_memory=self.has_memory,
            notes=list(dict.fromkeys(self.notes)),
            strings=list(self._strings),
            files=Files.from_rows(self._file_rows),
            frames=Frames.from_rows(self._frame_rows),
            stacks=Stacks.of(len(parents), parent=parents, frame=frames),
            tracks=Tracks.from_rows(self._tracks),
            sites=Sites.from_rows(self._sites),
            slices=Slices.concatenate(self.slices),
            waits=self.waits,
            windows=self.windows,
            pauses=self.pauses,
            running=self.running,
            counters=self.counters,
            steps=self.steps,
            unlisted_steps=self.unlisted_steps,
            delays=self.delays,
            compiles=self.compiles,
            unrolled=self.unrolled,
            sends=self.sends,
            elements=self.elements,
            origins=self.origins,
            check=self.check,
            threads=self.threads,
            peaks=self.peaks,
            memory_devices=self.memory_devices,
            memory_levels=self.memory_levels,
            holders=self.holders,
            holdings=self.holdings,
            workspaces=self.workspaces,
            exhaustions=self.exhaustions,
            programs=Programs.from_rows(self._programs),
        )

    def _frame(self, frame: Frame) -> int:
        if frame not in self._frames:
            file, lines = self._file(frame.filename, frame.library)
            code = lines[frame.line - 1].strip() if 0 < frame.line <= len(lines) else ""
            self._frames[frame] = len(self._frame_rows)
            self._frame_rows.append(
                {
                    "file": file,
                    "line": frame.line,
                    "function": self.string(frame.function),
                    "code": self.string(code),
                }
            )
        return self._frames[frame]

    def _file(self, filename: str, library: str) -> tuple[int, list[str]]:
        if (filename, library) not in self._files:
            label, lines = self._read_source(filename)
            source = "" if library else "".join(lines)
            self._files[filename, library] = len(self._file_rows), lines
            self._file_rows.append(
                {
                    "label": self.string(label),
                    "source": self.string(source if len(source) <= MAX_SOURCE_CHARACTERS else ""),
                    "library": self.string(library),
                }
            )
        return self._files[filename, library]
