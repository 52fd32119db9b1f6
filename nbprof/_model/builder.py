"""Builds a Trace, interning its strings, frames and stacks."""

from collections.abc import Callable
from typing import Any

from nbprof._model.location import Frame, Path, as_typed
from nbprof._model.sites import Sites
from nbprof._model.table import Table
from nbprof._model.trace import TABLES, Files, Frames, Slices, Stacks, Trace, Tracks

MAX_SOURCE_CHARACTERS = 1_000_000

_NAME_OF = {kind: name for name, kind in TABLES.items()}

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
        self.notes: list[str] = []
        self.has_gaps = False
        self.has_memory = False
        self.slices: list[Slices] = []
        self.unlisted_steps = 0
        self.check = ""
        self._tables: dict[str, Table] = {}

    def string(self, value: str) -> int:
        return self._strings.setdefault(value, len(self._strings))

    def strings(self) -> list[str]:
        return list(self._strings)

    def called_from(self, stack: int, frame: Frame) -> int:
        return self._nodes.setdefault((stack, self.frame(frame)), len(self._nodes))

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

    def set_table(self, table: Table) -> None:
        """Give the trace one of its other tables, whose strings and stacks are interned."""
        self._tables[_NAME_OF[type(table)]] = table

    def build(self, wall_ns: int, *, has_kernels: bool = False, has_shapes: bool = False) -> Trace:
        parents, frames = zip(*self._nodes, strict=True) if self._nodes else ((), ())
        tables: dict[str, Any] = {name: kind.of(0) for name, kind in TABLES.items()} | self._tables
        tables |= {
            "files": Files.from_rows(self._file_rows),
            "frames": Frames.from_rows(self._frame_rows),
            "stacks": Stacks.of(len(parents), parent=parents, frame=frames),
            "tracks": Tracks.from_rows(self._tracks),
            "sites": Sites.from_rows(self._sites),
            "slices": Slices.concatenate(self.slices),
        }
        return Trace(
            wall_ns=wall_ns,
            has_kernels=has_kernels,
            has_shapes=has_shapes,
            has_gaps=self.has_gaps,
            has_memory=self.has_memory,
            check=self.check,
            unlisted_steps=self.unlisted_steps,
            notes=list(map(readable, dict.fromkeys(self.notes))),
            strings=list(map(readable, self._strings)),
            **tables,
        )

    def frame(self, frame: Frame) -> int:
        if frame not in self._frames:
            file, lines = self._file(frame.filename, frame.library)
            code = as_typed(lines[frame.line - 1]).strip() if 0 < frame.line <= len(lines) else ""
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


def readable(text: str) -> str:
    """Bytes that were not UTF-8 are lone surrogates, which no page, terminal or table can hold."""
    return text.encode(errors="backslashreplace").decode()
