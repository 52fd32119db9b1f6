"""Writes the kernels of each launching site into a Trace."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from nbprof._attribute.kernels.estimates import SiteKernels
from nbprof._attribute.kernels.join import Joined
from nbprof._attribute.kernels.program_rows import ProgramRows
from nbprof._attribute.kernels.programs import shown_frames
from nbprof._attribute.kernels.runs import KernelKey
from nbprof._attribute.recording import Recording, Site
from nbprof._formats.xplane.kernel import Lane
from nbprof._frames import Classifier
from nbprof._model import Kind, Path, TraceBuilder
from nbprof._model.kernel_lines import KernelLines
from nbprof._model.table import Column
from nbprof._model.trace import Slices
from nbprof._program.callers import frames_inside, frames_that_built, holds_users_code
from nbprof._program.module import Origin
from nbprof._program.names import phase_in
from nbprof._program.stacks import SourceStack

_WORTH_A_NOTE = 0.05  # Of the wall time.
_MAX_NODES = 8


class KernelRows:
    def __init__(self, recording: Recording, joined: Joined, builder: TraceBuilder) -> None:
        self._recording, self._joined, self._builder = recording, joined, builder
        self._classifier = Classifier(recording.roots)
        self.programs = ProgramRows(joined, builder, self._classifier)
        self._tracks: dict[Lane, int] = {}
        self._undivided_loops: defaultdict[str, float] = defaultdict(float)
        self._lines: list[dict[str, Any]] = []
        self._inferred_ns = self._shared_ns = 0.0

    def add(
        self, site: Site, path: Path, launcher: int, kernels: SiteKernels, cost_ns: float
    ) -> None:
        """Add the kernels of `site`, which share `cost_ns` by their device time."""
        recording, rows, total_ns = self._recording, {}, max(kernels.total_ns, 1)
        is_graph, path_of = (
            site.is_graph,
            functools.cache(functools.partial(self._path, site, path)),
        )
        # Without the calls, an op's work follows from the runs, if they are all of one program.
        is_one = len({key[:2] for key in kernels.ns}) == 1
        runs = kernels.launches * max(len(site.devices), 1) if is_one else math.nan
        for key, ns in kernels.ns.items():
            known = self._joined.descriptions[key]
            origin, calls = known.origin, kernels.calls[key]
            share_ns, is_estimated = cost_ns * ns / total_ns, key in kernels.estimated
            rows[key] = self._builder.site(
                path_of(origin.stack, origin.has_callers),
                kind=Kind.KERNEL,
                name=self._nodes(key) if is_graph else key[2],
                program=key[0],
                scope="/".join(filter(None, [site.scope, origin.scope])),
                launcher=launcher,
                listed=recording.lists(site),
                eager=site.eager,
                count=-1 if math.isnan(calls) else round(calls),
                likely_count=kernels.likely_calls.get(key, math.nan),
                bytes=0 if math.isnan(calls) else round(calls * max(known.bytes, 0)),
                device_ns=ns,
                scaled=is_estimated,
                cost_ns=share_ns,
                inferred_ns=share_ns * is_estimated,
                **known.columns() | {"phase": phase_in(site.phase, origin.phase)},
                **known.work(calls, runs),
            )
            if holds_users_code(site.name, eager=site.eager) or is_graph:
                self._add_lines(rows[key], origin, ns, path_of)
            self._undivided_loops[site.name] += ns * origin.undivided
        self.programs.add(site, launcher, kernels.launches, rows)
        if recording.lists(site):
            self._add_slices(site, rows)

    def finish(self) -> None:
        """Add what follows from the kernels of all sites."""
        self._builder.set_table(KernelLines.from_rows(self._lines))
        self.programs.finish()
        self._add_unseen_devices()

    def _add_unseen_devices(self) -> None:
        """Give a track to each device that calls have used, but no window saw at work."""
        used = {key for site in self._recording.sites for key in site.devices}
        seen = {lane.device for lane in self._tracks}
        platforms = {lane.platform for lane in self._tracks}
        for key, platform, ordinal in self._recording.devices:
            # An id does not tell the platform, so kernels that were seen elsewhere explain it.
            is_meant = key in used and (platform in platforms or not platforms)
            if is_meant and (name := f"{platform}:{ordinal}") not in seen:
                self._track(Lane(name, name, ordinal))
                if platform != "cpu" and not platforms and self._recording.windows:
                    self._builder.notes.append(
                        f"XLA's tracer reported no kernels of the {platform.upper()}, so each wait "
                        "is on the call that launched the work. Its log may say why."
                    )

    def notes(self) -> list[str]:
        enough_ns = _WORTH_A_NOTE * self._recording.wall_ns
        notes = [
            f"XLA compiled a loop in {name} into a single kernel, and the data decide how often "
            "parts of it run. The time that depends on this is on the line of the loop."
            for name, ns in self._undivided_loops.items()
            if ns > enough_ns
        ]
        if self._inferred_ns > enough_ns:
            notes.append(
                "XLA left no line for some kernels, such as the copies that it added. Their lines "
                "are inferred, mostly as the one that uses the result."
            )
        if self._shared_ns > enough_ns:
            notes.append(
                "XLA fused the work of several lines into single kernels. The time of each is "
                "shared among its lines by an estimate of their work."
            )
        return notes

    def _path(self, site: Site, caller: Path, stack: SourceStack, has_callers: bool) -> Path:
        frames = shown_frames(self._classifier, stack)
        if site.is_graph:
            return caller + frames_that_built(frames, caller)
        return caller + frames_inside(
            frames, caller, site.name, eager=site.eager, has_callers=has_callers
        )

    def _add_lines(
        self,
        row: int,
        origin: Origin,
        ns: float,
        path_of: Callable[[SourceStack, bool], Path],
    ) -> None:
        lines = set()
        for source, share, is_inferred in origin.shares:
            stack = self._builder.stack(path := path_of(source, origin.has_callers))
            self._lines.append(
                {"site": row, "stack": stack, "share": share, "inferred": is_inferred}
            )
            self._inferred_ns += ns * share * is_inferred
            lines.add(next((at[:2] for at in reversed(path) if not at.library), None))
        self._shared_ns += ns * (len(lines) > 1)

    def _nodes(self, key: KernelKey) -> str:
        """Name a kernel of a graph after the nodes that XLA has fused into it."""
        known = self._joined.descriptions[key]
        names = known.module.scopes(known.instruction) if known.module else []
        if len(names) > _MAX_NODES:
            names[_MAX_NODES - 1 : -1] = ["…"]
        return "+".join(names) or known.origin.scope or key[2]

    def _track(self, lane: Lane) -> int:
        if lane not in self._tracks:
            self._tracks[lane] = self._builder.track(lane.name, device=lane.device)
        return self._tracks[lane]

    def _add_slices(self, site: Site, rows: dict[KernelKey, int]) -> None:
        pieces = [(run, call, p) for run, call in self._joined.runs[site.id] for p in run.pieces]
        keys = [(run.program, run.program_id, name) for run, _, p in pieces for name in p.names]
        sites = np.array([rows.get(key, -1) for key in keys])
        starts = np.concatenate([piece.start_ns for _, _, piece in pieces])
        ends = np.concatenate([piece.end_ns for _, _, piece in pieces])
        lanes = np.concatenate([piece.lanes for _, _, piece in pieces])
        begins = np.repeat([c.begin_ns for _, c, _ in pieces], [len(p.names) for _, _, p in pieces])
        known, origin_ns = sites >= 0, self._recording.origin_ns
        ids, lane_of = np.unique(lanes[known], return_inverse=True)
        tracks = np.array([self._track(self._joined.lanes[lane]) for lane in ids.tolist()])
        described = self._joined.descriptions
        sizes: Column = np.array(-1)
        if any(described[key].collective for key in rows):
            sizes = np.array([described[key].bytes for key in keys])[known]
        self._builder.slices.append(
            Slices.of(
                int(known.sum()),
                site=sites[known],
                track=tracks[lane_of],
                start_ns=starts[known] - origin_ns,
                duration_ns=(ends - starts)[known],
                bytes=sizes,
                launch_ns=begins[known] - origin_ns,
            )
        )
