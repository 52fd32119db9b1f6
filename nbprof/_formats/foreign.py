"""Builds a Trace from the events of another tool's file."""

import itertools
import re
import sys
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nbprof._formats.foreign_sites import Events, sum_into_sites
from nbprof._model import CAUSES, Frame, Kind, Path, Trace, TraceBuilder
from nbprof._model.kernel_lines import KernelLines
from nbprof._model.sites import Sites
from nbprof._model.steps import Steps
from nbprof._model.table import Column
from nbprof._model.trace import Counters, Slices, Tracks, Windows

_PACKAGES = frozenset(("torch", "torchvision", "jax", "jaxlib", "IPython", "ipykernel", "tornado"))
_INSTALLED = re.compile(r".*(?:(?:site|dist)-packages|third_party/py|/lib/python3\.\d+)/([^/.]+)")


def library_of(filename: str) -> str:
    """Guess the package of another machine's file, whose name may begin at its import path."""
    if installed := _INSTALLED.match(filename.replace("\\", "/")):
        return installed[1]
    top = re.split(r"[/\\.]", filename, maxsplit=1)[0]
    is_python = top in sys.stdlib_module_names or filename.startswith(("<frozen", "<embedded"))
    return "python" if is_python else top * (top in _PACKAGES)


class ForeignBuilder(TraceBuilder):
    """Takes events in any order and on any clock. `origin` names the format, as in a sentence."""

    def __init__(self, origin: str) -> None:
        super().__init__()
        self.origin = origin
        self.ops_nest = True  # Else an op inside another is only a part of it.
        self.count = 0  # Of the events.
        self._labels: dict[tuple[Any, ...], int] = {}
        self._calls: dict[int, Frame] = {}
        self._inferred: list[int] = []  # The labels whose lines the file does not state.
        self._process_names: dict[int, str] = {}
        self._covered: list[int] = []
        self._events: list[Events] = []
        self._samples: list[Counters] = []
        self._steps: dict[int, tuple[int, int]] = {}

    def lane(self, name: str, *, device: str = "", process: int = 0, aside: bool = False) -> int:
        """Add a track. One that is `aside` restates time that others hold, so it costs nothing."""
        track = self.track(name, device=device)
        self._tracks[track] |= {"process": process, "aside": aside}
        return track

    def name_process(self, process: int, name: str) -> None:
        self._process_names.setdefault(process, name)

    def quote(self, frame: Frame, code: str) -> None:
        self._frame_rows[self.frame(frame)]["code"] = self.string(code)

    def cover(self, start_ns: int, end_ns: int) -> None:
        """Make the trace include this time, whether or not events lie in it."""
        self._covered += start_ns, end_ns

    def label(
        self,
        name: str,
        kind: Kind,
        path: Path = (),
        call: Frame | None = None,
        *,
        is_line_inferred: bool = False,
        **columns: Any,
    ) -> int:
        """Return the number for events of this description. `columns` are those of Sites.

        Without a `path` or a scope, an event has those of the event around it, or of its launch.
        `call` marks the run of a Python function, which joins the stack of all that is inside.
        """
        key = (name, kind, path, call, is_line_inferred, *columns.items())
        if (label := self._labels.get(key)) is None:
            label = self._labels[key] = self.site(path, name=name, kind=kind, **columns)
            if call:
                self._calls[label] = call
            if is_line_inferred:
                self._inferred.append(label)
        return label

    def add(
        self,
        label: ArrayLike,
        track: ArrayLike,
        start_ns: ArrayLike,
        duration_ns: ArrayLike,
        *,
        bytes: ArrayLike = -1,
        launch: ArrayLike = -1,
    ) -> Column:
        """Add events, and return their numbers. All but `start_ns` may be one value for all.

        `launch` is the number of the event that launched this one, or of any event inside it.
        """
        length = len(starts := np.asarray(start_ns, np.int64))
        columns = {"label": label, "track": track, "bytes": bytes, "launch": launch}
        self._events.append(Events.of(length, start_ns=starts, duration_ns=duration_ns, **columns))
        self.count += length
        return np.arange(self.count - length, self.count)

    def add_samples(
        self, name: ArrayLike, track: ArrayLike, time_ns: ArrayLike, value: ArrayLike
    ) -> None:
        """Add values of counters. `name` comes from `string`."""
        length = len(times := np.asarray(time_ns, np.int64))
        self._samples.append(
            Counters.of(length, name=name, track=track, time_ns=times, value=value)
        )

    def add_step(self, number: int, start_ns: int, end_ns: int) -> None:
        """A step that is given several times, as by each device, covers all of them."""
        first_ns, last_ns = self._steps.get(number, (start_ns, end_ns))
        self._steps[number] = min(first_ns, start_ns), max(last_ns, end_ns)

    def finish(self) -> Trace:
        """Return the trace. Its time counts from the earliest event."""
        events, samples = Events.concatenate(self._events), Counters.concatenate(self._samples)
        self._events.clear()
        edges = np.array([*itertools.chain(*self._steps.values()), *self._covered], np.int64)
        times = [t for t in (events.start_ns, events.end_ns, samples.time_ns, edges) if len(t)]
        zero_ns = min((int(t.min()) for t in times), default=0)
        wall_ns = max((int(t.max()) for t in times), default=0) - zero_ns
        del times
        events = replace(events, start_ns=events.start_ns - zero_ns)
        if not self._tracks:
            self.lane("main")
        for track in self._tracks:
            track["process_name"] = self.string(self._process_names.get(track["process"], ""))
        labels, tracks = Sites.from_rows(self._sites), Tracks.from_rows(self._tracks)
        sites, site, launches = sum_into_sites(
            events, labels, tracks, self._calls, self, ops_nest=self.ops_nest
        )
        self._sites.clear()
        if self._inferred:
            rows = np.unique(site[np.isin(events.label, self._inferred)])
            whole = {"share": 1, "inferred": True}
            self.set_table(KernelLines.of(len(rows), site=rows, stack=sites.stack[rows], **whole))
        self.slices = [
            Slices.of(
                len(events),
                site=site,
                launch_ns=np.where(launches >= 0, events.start_ns[launches], -1),
                **{n: getattr(events, n) for n in ("track", "start_ns", "duration_ns", "bytes")},
            )
        ]
        samples = replace(samples, time_ns=samples.time_ns - zero_ns)
        order = np.argsort(samples.time_ns, kind="stable")
        self.set_table(Counters(**{n: values[order] for n, values in samples.columns().items()}))
        self.set_table(self._step_table(zero_ns, events.start_ns[sites.kind[site] == Kind.OP]))
        has_kernels = bool((sites.kind == Kind.KERNEL).any())
        self.set_table(Windows.of(int(has_kernels), end_ns=wall_ns))
        has_shapes = bool(sites.shape[sites.kind == Kind.OP].any())
        trace = self.build(wall_ns, has_kernels=has_kernels, has_shapes=has_shapes)
        return replace(trace, sites=sites, origin=self.origin)

    def _step_table(self, zero_ns: int, call_starts: Column) -> Steps:
        numbers = sorted(self._steps, key=lambda number: self._steps[number][::-1])
        edges = np.array([self._steps[number] for number in numbers], np.int64).reshape(-1, 2)
        starts, ends = (edges - zero_ns).T
        before = np.searchsorted(np.sort(call_starts), [starts, ends])
        return Steps.of(
            len(numbers),
            number=numbers,
            start_ns=starts,
            end_ns=ends,
            wall_ns=ends - starts,
            calls=before[1] - before[0] if len(call_starts) else np.nan,
            **{f"{cause}_ns": np.nan for cause in CAUSES},
        )
