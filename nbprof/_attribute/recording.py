"""What a session has gathered, as plain data. Nothing in it refers to a live object."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from nbprof._attribute.dropped import Dropped
from nbprof._attribute.rows import Chunk, Rows
from nbprof._frames import Roots
from nbprof._model import Kind, Path
from nbprof._model.programs import MemoryFigures
from nbprof._model.table import Column, ColumnEnum

CLOCK_MARK = "nbprof clock"
MARKS = 3  # At each end of a window.


class Certainty(ColumnEnum):
    """How sure it is that a launch was running throughout a stretch."""

    UNKNOWN = 0  # It finished at some time within the stretch.
    SEEN = 1
    ONE_OF_SEVERAL = 2  # One of a few launches ran, and the time was shared evenly among them.


class Site(NamedTuple):
    """One thing done from one call stack. Its id is its place among the recording's sites."""

    id: int
    kind: Kind
    name: str
    path: Path
    scope: str = ""
    shape: str = ""
    eager: bool = False  # One of JAX's own ops, not a function that someone jitted.
    mixed_order: bool = False
    is_pmap: bool = False
    is_graph: bool = False  # It launches a graph that `sym` has bound.
    leaves: int = 0  # Arrays in and out, which is what dispatch time grows with.
    scalars: int = 0  # Python numbers among the arguments.
    devices: tuple[int, ...] = ()
    phase: str = ""  # Backward or recomputed, if a `grad` that is not jitted makes the call.


class Window(NamedTuple):
    """One session of XLA's tracer."""

    marks_ns: list[tuple[int, int]]  # Our clock before and after each event named CLOCK_MARK.
    xspace: bytes

    @property
    def open_ns(self) -> int:
        return self.marks_ns[0][0]

    @property
    def close_ns(self) -> int:
        return self.marks_ns[-1][1]


class Program(NamedTuple):
    """The optimised HLO of a compiled program, without its constants."""

    name: str
    module: bytes
    text: str
    memory: MemoryFigures = MemoryFigures()
    sites: tuple[int, ...] = ()  # Known to have launched it. Its kernels may tell of more.
    has_failed: bool = False  # It asks for the memory that was refused.
    # An accelerator's plugin gives each copy of a module another id. These two tell its runs.
    ids: tuple[int, ...] = ()  # As the tracer has them, if it was asked.
    first_runs: tuple[tuple[int, int], ...] = ()  # A site, and a time in its call that ran this.


class LineTime(NamedTuple):
    path: Path
    timed_ns: float
    inferred_ns: float
    jax_share: float = np.nan  # See `jax_ns` and `blocked_ns` of the model's sites.
    jax_per_call_ns: float = np.inf  # In the passes that gave `jax_share`.
    blocked_share: float = 0


class Workspace(NamedTuple):
    """The temporary memory of the program that a site ran."""

    site: int
    candidates: list[tuple[int, int]]  # The id and the bytes of each program that it may have been.


def by_column(rows: Sequence[Mapping[str, Any]]) -> dict[str, Sequence[Any] | Column]:
    return {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}


def _no_rows(width: int) -> Callable[[], Column]:
    return lambda: np.zeros((0, width), np.int64)


@dataclass
class Recording:
    """Times are from `perf_counter_ns`, except in `tables`. Thread 0 is the profiled one."""

    roots: Roots
    active: Column  # Begin and end of each stretch in which the session was not paused.
    unlisted_pause_ns: int = 0  # Inside those stretches, after the limit on their number.
    modes: tuple[str, ...] = ("all",)
    has_shapes: bool = False
    has_memory: bool = False
    check: str = ""
    kernels_option: str = ""  # auto, all or off.
    notes: list[str] = field(default_factory=list)
    has_gaps: bool = False
    # By file name, the label and the lines of each file that a stack or a program names.
    sources: dict[str, tuple[str, list[str]]] = field(default_factory=dict)
    sites: list[Site] = field(default_factory=list)
    threads: list[str] = field(default_factory=list)
    events: list[Chunk] = field(default_factory=list)
    dropped: Dropped = field(default_factory=Dropped)
    python: list[LineTime] = field(default_factory=list)
    # Site, and the time that hooks took on the profiled thread around its events and inside them.
    hooks: Column = field(default_factory=_no_rows(3))
    lookup_ns: float = 0  # What each call takes besides, for the hook to find its site.
    steps: Column = field(default_factory=_no_rows(3))  # Number, begin and end.
    unlisted_steps: int = 0
    # Site, begin, end and `Certainty` of each stretch in which a launch was unfinished.
    running: Column = field(default_factory=_no_rows(4))
    # Of each queued launch near a window: its begin, a time by which it had finished, and the
    # last time at which it is known to have been unfinished.
    finished: Column = field(default_factory=_no_rows(3))
    is_traced: bool = False  # XLA's tracer could be used.
    windows: list[Window] = field(default_factory=list)
    programs: list[Program] = field(default_factory=list)
    devices: list[tuple[int, str, int]] = field(default_factory=list)  # Id, platform, ordinal.
    workspaces: list[Workspace] = field(default_factory=list)
    # The tables that go into the Trace as they are, by name and column. A text is a string,
    # a stack a `Path`, a site an id and a track a thread. Times count from `origin_ns`.
    tables: dict[str, dict[str, Sequence[Any] | Column]] = field(default_factory=dict)

    @property
    def origin_ns(self) -> int:
        return int(self.active[0, 0]) if len(self.active) else 0

    @property
    def wall_ns(self) -> int:
        return int((self.active[:, 1] - self.active[:, 0]).sum()) - self.unlisted_pause_ns

    def rows(self) -> Iterator[Rows]:
        return (chunk.rows() for chunk in self.events)

    def add_rows(self, table: str, rows: Iterable[Mapping[str, Any]]) -> None:
        """Set one of `tables` from rows that all have the same columns."""
        if columns := by_column(list(rows)):
            self.tables[table] = columns

    def keeps(self, mode: str) -> bool:
        return "all" in self.modes or mode in self.modes

    def lists(self, site: Site) -> bool:
        """Tell whether `mode` keeps the events of `site`."""
        if site.kind is Kind.OP:
            return self.keeps("imperative" if site.eager else "symbolic")
        return site.kind in (Kind.SPAN, Kind.MARK) or self.keeps("api")

    def source(self, filename: str) -> tuple[str, list[str]]:
        return self.sources.get(filename, (filename, []))
