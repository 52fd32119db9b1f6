"""Writes the kernels of each launching site into a Trace."""

from collections import defaultdict

import numpy as np

from nbprof._capture.kernels.estimates import KernelKey, SiteKernels
from nbprof._capture.kernels.join import Joined
from nbprof._capture.kernels.programs import frames_inside, frames_that_built, runs_a_graph
from nbprof._capture.recording import Recording
from nbprof._events import Site
from nbprof._formats import hlo
from nbprof._model import Kind, Path, TraceBuilder
from nbprof._model.trace import Slices

_WORTH_A_NOTE = 0.05  # Of the wall time.
_MAX_NODES = 8


class KernelRows:
    def __init__(self, recording: Recording, joined: Joined, builder: TraceBuilder) -> None:
        self._recording, self._joined, self._builder = recording, joined, builder
        self._origins: dict[KernelKey, hlo.Origin] = {}
        self._tracks: dict[int, int] = {}
        self._fused_loops: defaultdict[str, float] = defaultdict(float)
        self._borrowed_ns = 0.0

    def add(
        self, site: Site, path: Path, launcher: int, kernels: SiteKernels, cost_ns: float
    ) -> None:
        """Add the kernels of `site`, which share `cost_ns` by their device time."""
        recording, rows, total_ns = self._recording, {}, max(kernels.total_ns, 1)
        inner: dict[hlo.SourceStack, Path] = {}
        is_graph, classifier = runs_a_graph(site), recording.classifier
        for key, ns in kernels.ns.items():
            origin = self._origin(key)
            if origin.stack not in inner:
                inner[origin.stack] = (
                    frames_that_built(origin.stack, path, classifier)
                    if is_graph
                    else frames_inside(origin.stack, site, path, classifier)
                )
            share_ns = cost_ns * ns / total_ns
            rows[key] = self._builder.site(
                path + inner[origin.stack],
                kind=Kind.KERNEL,
                name=self._nodes(key) if is_graph else key[2],
                program=key[0],
                scope="/".join(filter(None, [site.scope, origin.scope])),
                phase=origin.phase,
                operation=origin.operation,
                copied=origin.copied,
                transposes=origin.transposes,
                shape=origin.shape,
                launcher=launcher,
                listed=recording.lists(site),
                eager=site.eager,
                count=round(kernels.calls[key]) if kernels.calls_known else -1,
                device_ns=ns,
                scaled=kernels.scaled,
                cost_ns=share_ns,
                inferred_ns=share_ns * kernels.scaled,
            )
            if origin.operation == "while" and key[2].startswith("call"):
                self._fused_loops[site.name] += ns
            self._borrowed_ns += ns * (origin.borrowed and not site.eager)
        if recording.lists(site):
            self._add_slices(site, rows)

    def notes(self) -> list[str]:
        enough_ns = _WORTH_A_NOTE * self._recording.wall_ns
        notes = [
            f"XLA compiled a loop in {name} into a single kernel, so its time is on the line of "
            "the loop and cannot be split among the lines of the body."
            for name, ns in self._fused_loops.items()
            if ns > enough_ns
        ]
        if self._borrowed_ns > enough_ns:
            notes.append(
                "Kernels that the compiler added, such as copies, have no line of their own. "
                "They are on the line that uses their result."
            )
        return notes

    def _origin(self, key: KernelKey) -> hlo.Origin:
        if key not in self._origins:
            module = self._joined.modules.get(key[:2])
            self._origins[key] = module.origin(key[2]) if module else hlo.NO_ORIGIN
        return self._origins[key]

    def _nodes(self, key: KernelKey) -> str:
        """Name a kernel of a graph after the nodes that XLA has fused into it."""
        module = self._joined.modules.get(key[:2])
        names = module.scopes(key[2]) if module else []
        if len(names) > _MAX_NODES:
            names[_MAX_NODES - 1 : -1] = ["…"]
        return "+".join(names) or self._origin(key).scope or key[2]

    def _track(self, device: int) -> int:
        if device not in self._tracks:
            self._tracks[device] = self._builder.track(f"cpu:{device}", device=f"cpu:{device}")
        return self._tracks[device]

    def _add_slices(self, site: Site, rows: dict[KernelKey, int]) -> None:
        pieces = [(run, call, p) for run, call in self._joined.runs[site.id] for p in run.pieces]
        sites = np.array(
            [
                rows.get((run.program, run.program_id, n), -1)
                for run, _, p in pieces
                for n in p.names
            ]
        )
        starts = np.concatenate([piece.start_ns for _, _, piece in pieces])
        ends = np.concatenate([piece.end_ns for _, _, piece in pieces])
        devices = np.concatenate([piece.devices for _, _, piece in pieces])
        begins = np.repeat([c.begin_ns for _, c, _ in pieces], [len(p.names) for _, _, p in pieces])
        known, origin_ns = sites >= 0, self._recording.origin_ns
        ids, device_of = np.unique(devices[known], return_inverse=True)
        self._builder.slices.append(
            Slices.of(
                int(known.sum()),
                site=sites[known],
                track=np.array([self._track(device) for device in ids.tolist()])[device_of],
                start_ns=starts[known] - origin_ns,
                duration_ns=(ends - starts)[known],
                launch_ns=begins[known] - origin_ns,
            )
        )
