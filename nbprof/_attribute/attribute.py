"""Turns a Recording into a Trace."""

import copy
import math
from dataclasses import replace

import numpy as np

from nbprof._attribute.host_time import PROFILED_THREAD, dispatch_limit_ns, split
from nbprof._attribute.kernels.estimates import SiteKernels, estimate, limit_to
from nbprof._attribute.kernels.host_view import HostViews
from nbprof._attribute.kernels.join import Joined, join
from nbprof._attribute.kernels.rows import KernelRows
from nbprof._attribute.overhead import Overhead
from nbprof._attribute.python_time import python_sites
from nbprof._attribute.recording import Certainty, Recording, Site, Workspace
from nbprof._attribute.rows import Rows
from nbprof._attribute.step_totals import StepTotals
from nbprof._attribute.tables import Translate, add_table
from nbprof._attribute.waits import Shares, WaitAttribution
from nbprof._garbage import uncollected
from nbprof._interrupts import is_interrupt
from nbprof._model import CAUSES, Kind, Trace, TraceBuilder
from nbprof._model.location import OWN_PATH
from nbprof._model.memory import Workspaces
from nbprof._model.table import Column
from nbprof._model.trace import Pauses, Running, Slices, Waits, Windows

_WORTH_A_NOTE = 0.05  # Of the wall time.
_SHORTEST_WAIT_NS = 50_000


@uncollected
def attribute(recording: Recording) -> Trace:
    """Return the profile of a recording, which is left as it is."""
    try:
        joined = join(recording)
    except Exception as error:
        if is_interrupt(error):
            raise
        recording = replace(recording, is_traced=False)
        joined = Joined(notes=[f"Kernels could not be read: nbprof failed with {error!r}."])
    return _Attribution(recording, joined).trace()


class _Attribution:
    def __init__(self, recording: Recording, joined: Joined) -> None:
        self._recording, self._joined = recording, joined
        self._builder = builder = TraceBuilder(recording.source)
        builder.notes += recording.notes + joined.notes
        builder.has_gaps, builder.has_memory = recording.has_gaps, recording.has_memory
        builder.check, builder.unlisted_steps = recording.check, recording.unlisted_steps
        self._kernel_rows = KernelRows(recording, joined, builder)
        self._totals = copy.deepcopy(recording.dropped.sites)
        self._totals.grow(len(recording.sites))
        self._overhead = Overhead(recording, joined.measured.windows)
        # The Trace's rows for each site, and for the NumPy arguments that it sent.
        self._row_of = np.full(len(recording.sites), -1, np.int32)
        self._send_row_of = np.full(len(recording.sites), -1, np.int32)
        self._track_of = np.full(len(recording.threads), -1, np.int32)
        self._sends: list[tuple[Rows, Column]] = []
        self._waits = [np.zeros((4, 0), np.int64)]  # Site, thread, begin and end.
        self._busy = np.zeros((0, 3), np.int64)  # Site, begin and end.
        self._scaled_ns = self._unseen_ns = self._sampled_ns = 0.0

    def trace(self) -> Trace:
        recording, builder = self._recording, self._builder
        self._track(np.array([PROFILED_THREAD]))
        shares = self._sum_events()
        # Events that straddle a pause made on another thread can add up to more than the wall.
        in_events_ns = sum(self._totals.sums[cause].sum() for cause in CAUSES)
        scale = min(1.0, recording.wall_ns / in_events_ns) if in_events_ns else 1.0
        used = (self._totals.sums["host"] + self._totals.sums["count"] + shares.handed) > 0
        sites = [recording.sites[key] for key in np.flatnonzero(used).tolist()]
        self._add_sites(sites, shares, scale)
        self._add_python(recording.wall_ns - in_events_ns * scale)
        self._add_slices()
        self._kernel_rows.finish()
        self._add_stretches()
        builder.set_table(Workspaces.from_rows(map(self._workspace, recording.workspaces)))
        references: dict[str, Translate] = {"sites": self._row_of.take, "tracks": self._track}
        for name, columns in recording.tables.items():
            add_table(builder, name, columns, references)
        builder.notes += self._kernel_rows.notes() + self._notes()
        trace = builder.build(
            recording.wall_ns, has_kernels=recording.is_traced, has_shapes=recording.has_shapes
        )
        process = np.full(len(trace.tracks), trace.processes.rank.max(initial=0), np.int32)
        return replace(trace, tracks=replace(trace.tracks, process=process))

    def _sum_events(self) -> Shares:
        recording = self._recording
        unplaced_ns = self._totals.sums["wait"].copy()
        waits = WaitAttribution(len(unplaced_ns))
        steps = StepTotals(recording.steps, recording.dropped.steps)
        limits_ns = np.array([dispatch_limit_ns(s.leaves, len(s.devices)) for s in recording.sites])
        for rows in recording.rows():
            parts = split(rows, limits_ns, self._joined.measured)
            self._totals.add(rows, parts)
            waits.add(rows, parts.wait)
            steps.add(rows, parts)
            self._overhead.add(rows, parts)
            if (long := np.flatnonzero(parts.wait >= _SHORTEST_WAIT_NS)).size:
                begin = rows.end[long] - parts.wait[long].astype(np.int64)
                self._waits.append(
                    np.stack([rows.site[long], rows.thread[long], begin, rows.end[long]])
                )
            if (sends := np.flatnonzero(rows.is_launch & (rows.bytes > 0))).size:
                self._sends.append((rows.take(sends), parts.transfer[sends]))
        self._builder.set_table(steps.table(recording.active, recording.origin_ns))
        running, certainty = recording.running[:, :3], recording.running[:, 3]
        evidence = [self._joined.evidence, running[certainty == Certainty.SEEN]]
        hints = running[certainty == Certainty.ONE_OF_SEVERAL]
        if self._joined.runs:
            self._busy = waits.busy(evidence)
        return waits.resolve(evidence, hints, unplaced_ns)

    def _add_sites(self, sites: list[Site], shares: Shares, scale: float) -> None:
        handed_ns = (shares.handed[[site.id for site in sites]] * scale).tolist()
        joined, views = self._joined, HostViews(self._recording, self._totals.sums, self._busy)
        kernels = [
            estimate(site, joined, views.of(site, ns)) if site.id in joined.runs else SiteKernels()
            for site, ns in zip(sites, handed_ns, strict=True)
        ]
        limit_to(self._recording.wall_ns, kernels)
        # The tracer has cost wall time only where the host waited for the work that it slowed.
        tracer_ns = [
            one.tracer_ns * min(ns / max(one.total_ns + one.tracer_ns, 1), 1)
            for one, ns in zip(kernels, handed_ns, strict=True)
        ]
        if (total_ns := sum(tracer_ns)) > _WORTH_A_NOTE * self._recording.wall_ns:
            self._builder.site(
                OWN_PATH, kind=Kind.OTHER, name="tracer", cost_ns=total_ns, inferred_ns=total_ns
            )
            self._builder.notes.append(
                f"XLA's tracer took about {total_ns / self._recording.wall_ns:.0%} of the time. "
                "That is taken out of the kernels, and shown as the line <nbprof>."
            )
            handed_ns = [ns - part for ns, part in zip(handed_ns, tracer_ns, strict=True)]
        for site, its_kernels, ns in zip(sites, kernels, handed_ns, strict=True):
            self._add_site(site, its_kernels, ns, float(shares.guessed[site.id]), scale)

    def _add_site(
        self, site: Site, kernels: SiteKernels, handed_ns: float, guessed_ns: float, scale: float
    ) -> None:
        recording, totals = self._recording, self._totals
        sums = {name: float(values[site.id]) for name, values in totals.sums.items()}
        causes = {f"{cause}_ns": sums[cause] * scale for cause in CAUSES}
        path, count = site.path, round(sums["count"])
        # What the kernels do not explain stays with the call.
        to_kernels_ns = min(handed_ns, kernels.total_ns)
        kept_ns = handed_ns - to_kernels_ns
        unseen = site.kind is Kind.OP and not kernels.ns and (count > 0 or handed_ns > 0)
        guessed_ns = kept_ns if kernels.scaled else min(guessed_ns, kept_ns)
        self._unseen_ns += kept_ns * (unseen or kernels.scaled)
        self._scaled_ns += kernels.total_ns * kernels.scaled
        row = self._row_of[site.id] = self._builder.site(
            path,
            kind=site.kind,
            name=site.name,
            scope=site.scope,
            shape=site.shape,
            listed=recording.lists(site),
            eager=site.eager,
            phase=site.phase,
            mixed_order=site.mixed_order,
            scalars=site.scalars,
            count=count,
            bytes=round(sums["bytes"]),
            host_ns=round(sums["host"]),
            min_ns=totals.min_ns[site.id] if count else 0,
            max_ns=totals.max_ns[site.id],
            cost_ns=sum(causes.values()) - causes["wait_ns"] + kept_ns,
            inferred_ns=guessed_ns,
            device_ns=math.nan if unseen else 0,
            scaled=kernels.scaled,
            **causes,
            **self._overhead.of_event(site.id, causes, handed_ns, kernels.total_ns),
        )
        if kernels.ns:
            self._kernel_rows.add(site, path, row, kernels, to_kernels_ns)
        self._kernel_rows.programs.add_unseen(site, row, count)
        if sums["sends"]:
            self._send_row_of[site.id] = self._builder.site(
                path,
                kind=Kind.TRANSFER,
                name=f"arguments of {site.name}",
                scope=site.scope,
                launcher=row,
                listed=recording.keeps("api"),
                count=round(sums["sends"]),
                bytes=round(sums["sent_bytes"]),
                host_ns=round(sums["sent_ns"]),
            )

    def _add_python(self, python_ns: float) -> None:
        for path, columns in python_sites(self._recording, python_ns, self._overhead):
            self._sampled_ns += columns["inferred_ns"]
            self._builder.site(path, kind=Kind.PYTHON, **columns)

    def _track(self, threads: Column) -> Column:
        for index in np.unique(threads[self._track_of[threads] < 0]).tolist():
            self._track_of[index] = self._builder.track(self._recording.threads[index])
        return self._track_of[threads]

    def _add_slices(self) -> None:
        recording = self._recording
        listed = np.array([recording.lists(site) for site in recording.sites], bool)
        for rows in recording.rows():
            kept = np.flatnonzero(rows.is_event & listed[rows.site])
            size = np.where(rows.is_launch, -1, rows.bytes)[kept]
            self._add_rows(
                rows, kept, self._row_of, rows.end[kept], size if size.max(initial=-1) >= 0 else -1
            )
        if recording.keeps("api"):
            for rows, ns in self._sends:
                ends = rows.begin + ns.astype(np.int64)
                self._add_rows(rows, np.arange(len(ns)), self._send_row_of, ends, rows.bytes)

    def _add_rows(
        self, rows: Rows, chosen: Column, row_of: Column, ends: Column, size: Column | int
    ) -> None:
        origin_ns = self._recording.origin_ns
        starts = np.maximum(rows.begin[chosen], origin_ns)
        tracks = self._track(rows.thread[chosen])
        self._builder.slices.append(
            Slices.of(
                len(chosen),
                site=row_of[rows.site[chosen]],
                track=tracks[0] if len(tracks) and not np.ptp(tracks) else tracks,
                start_ns=starts - origin_ns,
                duration_ns=ends - starts,
                bytes=size,
            )
        )

    def _add_stretches(self) -> None:
        recording, builder = self._recording, self._builder
        span_ns = int(recording.active[-1, 1]) - recording.origin_ns if recording.wall_ns else 0

        def times(begin: Column, end: Column) -> dict[str, Column]:
            start_ns, end_ns = np.clip(np.stack([begin, end]) - recording.origin_ns, 0, span_ns)
            return {"start_ns": start_ns, "end_ns": end_ns}

        site, thread, *edges = np.concatenate(self._waits, axis=1)
        where = {"site": self._row_of[site], "track": self._track(thread)}
        builder.set_table(Waits.of(len(site), **where, **times(*edges)))
        windows = self._joined.watched
        builder.set_table(Windows.of(len(windows), **times(*windows.T)))
        ends, resumes = recording.active[:-1, 1], recording.active[1:, 0]
        builder.set_table(Pauses.of(len(ends), **times(ends, resumes)))
        site, *edges, seen = recording.running[self._row_of[recording.running[:, 0]] >= 0].T
        builder.set_table(
            Running.of(
                len(site), site=self._row_of[site], seen=seen == Certainty.SEEN, **times(*edges)
            )
        )

    def _workspace(self, workspace: Workspace) -> dict[str, int]:
        """Where a site's program could be one of several, its kernels may tell which."""
        site, sizes = self._recording.sites[workspace.site], {n for _, n in workspace.candidates}
        if len(sizes) > 1:
            joined = self._joined
            ran = {(run.program, run.program_id) for run, _ in joined.runs.get(site.id, ())}
            found = [joined.programs[joined.modules[key]] for key in ran & joined.modules.keys()]
            sizes &= {program.memory.temp_bytes for program in found}
        nbytes, stack = sizes.pop() if len(sizes) == 1 else -1, self._builder.stack(site.path)
        return self._builder.row(program=site.name, stack=stack, bytes=nbytes)

    def _notes(self) -> list[str]:
        recording, notes = self._recording, []
        enough_ns = _WORTH_A_NOTE * recording.wall_ns
        if self._scaled_ns > enough_ns and recording.kernels_option == "all":
            notes.append(
                "Not every kernel could be traced. Those seen were scaled up to all calls."
            )
        elif self._scaled_ns > enough_ns:
            notes.append(
                "Kernels were traced in windows, to keep the cost low, and scaled up to all "
                'calls. kernels="all" traces every one.'
            )
        if recording.is_traced and self._unseen_ns > enough_ns:
            notes.append(
                f"{self._unseen_ns / recording.wall_ns:.0%} of the time went to work whose "
                "kernels were not seen. It is on the lines that launched it."
            )
        if self._sampled_ns > enough_ns:
            notes.append("Python time is sampled where lines were too hot to time each one.")
        return notes
