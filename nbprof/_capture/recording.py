"""What a capture has gathered, before it is turned into a Trace."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from nbprof._capture.cluster.member import Member
from nbprof._capture.counter_log import Samples
from nbprof._capture.evidence import Compile
from nbprof._capture.host_time import SiteTotals
from nbprof._capture.kernels.session import Window
from nbprof._capture.log import Rows
from nbprof._capture.memory.failure import Failure
from nbprof._capture.memory.usage import Usage
from nbprof._capture.run_queue import ThreadTimes
from nbprof._capture.slow_steps import Delay
from nbprof._capture.step_totals import StepLog
from nbprof._events import Site, ThreadState, raw_frames
from nbprof._frames import Classifier
from nbprof._model import Kind, Path, TraceBuilder
from nbprof._model.table import Column
from nbprof._options import Options


@dataclass
class Recording:
    """Times are from `perf_counter_ns`."""

    options: Options
    classifier: Classifier
    member: Member
    notes: list[str]
    has_gaps: bool
    sites: list[Site]
    threads: list[ThreadState]
    thread_times: list[ThreadTimes]
    profiled_thread: int
    active: Column  # Begin and end of each stretch in which the capture was not paused.
    read_log: Callable[[], Iterator[Rows]]
    dropped: int
    folded: SiteTotals  # The totals of the dropped events.
    python: list[tuple[Path, float, float]]  # Timed and inferred nanoseconds by stack.
    samples: Samples
    steps: StepLog
    delays: list[tuple[int, list[Delay]]]  # By the number of a slow step.
    compiles: list[Compile]
    sends: list[tuple[Any, ...]]  # Each `Sent`, with its count, repeats and bytes.
    elements: list[tuple[Any, ...]]  # Each `Site`, with its count and the time of its latest.
    busy: Column  # Site, begin and end of each stretch in which a poll saw a launch running.
    finished: dict[int, int]
    given_up: dict[int, int]
    add_check: Callable[[TraceBuilder], None]
    traced: bool
    windows: list[Window]
    executables: list[Any]
    memory: Usage | None
    failure: Failure | None  # An out-of-memory error that ended the profiled code.

    @property
    def origin_ns(self) -> int:
        return int(self.active[0, 0]) if len(self.active) else 0

    @property
    def wall_ns(self) -> int:
        return int((self.active[:, 1] - self.active[:, 0]).sum())

    def path(self, site: Site) -> Path:
        return self.classifier.path(raw_frames(site.stack))

    def lists(self, site: Site) -> bool:
        """Tell whether `mode` keeps the events of `site`."""
        if site.kind is Kind.OP:
            return self.options.keeps("imperative" if site.eager else "symbolic")
        return site.kind in (Kind.SPAN, Kind.MARK) or self.options.keeps("api")
