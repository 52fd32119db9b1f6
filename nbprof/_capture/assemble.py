"""Turns a Recording into a Trace."""

import math

import numpy as np

from nbprof._analysis.findings import review
from nbprof._capture import log
from nbprof._capture.evidence_rows import add_compiles, add_delays, add_elements, add_sends
from nbprof._capture.handover import Handover, Shares
from nbprof._capture.host_time import Split, split
from nbprof._capture.kernels.estimates import SiteKernels, estimate
from nbprof._capture.kernels.join import Joined, join
from nbprof._capture.kernels.rows import KernelRows
from nbprof._capture.memory.rows import add_memory
from nbprof._capture.peaks import add_peaks
from nbprof._capture.recording import Recording
from nbprof._capture.step_totals import StepTotals
from nbprof._events import Site, mixes_orders
from nbprof._frames import read_source
from nbprof._model import CAUSES, Kind, Trace, TraceBuilder
from nbprof._model.table import Column
from nbprof._model.trace import Counters, Pauses, Running, Slices, Threads, Waits, Windows

_WORTH_A_NOTE = 0.05  # Of the wall time.
_POLL_ERROR_NS = 10_000_000
_SHORTEST_WAIT_NS = 50_000


def assemble(recording: Recording) -> Trace:
    try:
        joined = join(recording)
    except Exception as error:
        recording.traced = False
        joined = Joined(notes=[f"Kernels could not be read: nbprof failed with {error!r}."])
    trace = recording.member.stamp(_Assembly(recording, joined).trace(), recording.origin_ns)
    trace.notes.extend(review(trace).notes)
    return trace


class _Assembly:
    def __init__(self, recording: Recording, joined: Joined) -> None:
        self._recording, self._joined = recording, joined
        self._builder = TraceBuilder(read_source)
        self._builder.notes += recording.notes + joined.notes
        self._builder.has_gaps = recording.has_gaps
        self._kernel_rows = KernelRows(recording, joined, self._builder)
        self._totals = recording.folded
        self._totals.grow(len(recording.sites))
        # The Trace's rows for each site, and for the NumPy arguments that it sent.
        self._row_of = np.full(len(recording.sites), -1, np.int32)
        self._send_row_of = np.full(len(recording.sites), -1, np.int32)
        self._track_of = np.full(len(recording.threads), -1, np.int32)
        self._sends: list[tuple[log.Rows, Column]] = []
        self._waits = [np.zeros((4, 0), np.int64)]  # Site, thread, begin and end.
        polled, begin, end = recording.busy.T
        self._polled_ns = np.bincount(polled, end - begin, len(recording.sites))
        self._scaled_ns = self._unseen_ns = self._sampled_ns = 0.0

    def trace(self) -> Trace:
        recording, builder = self._recording, self._builder
        self._track(np.array([recording.profiled_thread]))
        shares = self._sum_events()
        # Events that straddle a pause made on another thread can add up to more than the wall.
        in_events_ns = sum(self._totals.sums[cause].sum() for cause in CAUSES)
        scale = min(1.0, recording.wall_ns / in_events_ns) if in_events_ns else 1.0
        used = (self._totals.sums["host"] + self._totals.sums["count"] + shares.handed) > 0
        for key in np.flatnonzero(used[: len(recording.sites)]).tolist():
            self._add_site(recording.sites[key], shares, scale)
        self._add_python(recording.wall_ns - in_events_ns * scale)
        self._add_slices()
        self._kernel_rows.add_unseen_devices()
        self._add_stretches()
        self._add_counters()
        add_compiles(recording, builder)
        add_delays(recording, builder)
        add_elements(recording, builder)
        recording.add_check(builder)
        builder.threads = Threads.from_rows(
            builder.row(**times._asdict()) for times in recording.thread_times
        )
        add_peaks(builder)
        add_memory(recording, self._joined, builder)
        add_sends(recording, builder, self._row_of)
        for name, text in self._joined.texts:
            builder.program(name, text)
        builder.notes += self._kernel_rows.notes() + self._notes()
        return builder.build(
            recording.wall_ns, has_kernels=recording.traced, has_shapes=recording.options.shapes
        )

    def _sum_events(self) -> Shares:
        recording = self._recording
        unplaced_ns = self._totals.sums["wait"].copy()
        handover = Handover(len(unplaced_ns), recording.profiled_thread)
        steps = StepTotals(recording.steps, recording.profiled_thread)
        for rows in recording.read_log():
            parts: Split = split(rows, recording.sites, self._joined.measured)
            self._totals.add(rows, parts, recording.profiled_thread)
            handover.add(rows, parts.wait)
            steps.add(rows, parts)
            if (long := np.flatnonzero(parts.wait >= _SHORTEST_WAIT_NS)).size:
                begin = rows.end[long] - parts.wait[long].astype(np.int64)
                self._waits.append(
                    np.stack([rows.site[long], rows.thread[long], begin, rows.end[long]])
                )
            if (sends := np.flatnonzero(rows.is_launch & (rows.bytes > 0))).size:
                self._sends.append((rows.take(sends), parts.transfer[sends]))
        self._builder.steps = steps.table(recording.active, recording.origin_ns)
        return handover.resolve([self._joined.evidence, recording.busy], unplaced_ns)

    def _add_site(self, site: Site, shares: Shares, scale: float) -> None:
        recording, totals = self._recording, self._totals
        sums = {name: float(values[site.id]) for name, values in totals.sums.items()}
        causes = {f"{cause}_ns": sums[cause] * scale for cause in CAUSES}
        path, count = recording.path(site), round(sums["count"])
        handed_ns = float(shares.handed[site.id]) * scale
        kernels = SiteKernels()
        if pairs := self._joined.runs.get(site.id):
            limit_ns = sums["host"]
            if sums["queued"]:
                # Traced runs can be slower than the others. Polls and waits have seen them all.
                seen_ns = max(limit_ns + self._polled_ns[site.id], handed_ns) + _POLL_ERROR_NS
                limit_ns = min(seen_ns * max(len(site.devices), 1), recording.wall_ns)
            kernels = estimate(pairs, recording.windows, count, limit_ns)
        # What the kernels do not explain stays with the call.
        to_kernels_ns = min(handed_ns, kernels.total_ns)
        kept_ns = handed_ns - to_kernels_ns
        unseen = site.kind is Kind.OP and not kernels.ns and (count > 0 or handed_ns > 0)
        guessed_ns = kept_ns if kernels.scaled else min(float(shares.guessed[site.id]), kept_ns)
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
            mixed_order=mixes_orders(site),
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
        )
        if kernels.ns:
            self._kernel_rows.add(site, path, row, kernels, to_kernels_ns)
        if sums["sends"]:
            self._send_row_of[site.id] = self._builder.site(
                path,
                kind=Kind.TRANSFER,
                name=f"arguments of {site.name}",
                scope=site.scope,
                launcher=row,
                listed=recording.options.keeps("api"),
                count=round(sums["sends"]),
                bytes=round(sums["sent_bytes"]),
                host_ns=round(sums["sent_ns"]),
            )

    def _add_python(self, python_ns: float) -> None:
        lines = self._recording.python
        # The line clock starts and stops microseconds apart from the wall clock.
        seen_ns = sum(timed + inferred for _, timed, inferred in lines)
        if seen_ns < python_ns / 2:
            lines, seen_ns = [*lines, ((), python_ns - seen_ns, 0)], python_ns
        placed = [line for line in lines if line[0] or line[1] + line[2] > seen_ns / 100]
        scale = python_ns / max(sum(timed + inferred for _, timed, inferred in placed), 1)
        for path, timed_ns, inferred_ns in placed:
            if (ns := (timed_ns + inferred_ns) * scale) > 0:
                self._sampled_ns += inferred_ns * scale
                self._builder.site(
                    path,
                    kind=Kind.PYTHON,
                    python_ns=ns,
                    cost_ns=ns,
                    inferred_ns=inferred_ns * scale,
                )

    def _track(self, threads: Column) -> Column:
        for index in np.unique(threads[self._track_of[threads] < 0]).tolist():
            self._track_of[index] = self._builder.track(self._recording.threads[index].name)
        return self._track_of[threads]

    def _add_slices(self) -> None:
        recording = self._recording
        listed = np.array([recording.lists(site) for site in recording.sites], bool)
        for rows in recording.read_log():
            kept = np.flatnonzero(rows.is_event & listed[rows.site])
            size = np.where(rows.is_launch, -1, rows.bytes)[kept]
            self._add_rows(
                rows, kept, self._row_of, rows.end[kept], size if size.max(initial=-1) >= 0 else -1
            )
        if recording.options.keeps("api"):
            for rows, ns in self._sends:
                ends = rows.begin + ns.astype(np.int64)
                self._add_rows(rows, np.arange(len(ns)), self._send_row_of, ends, rows.bytes)

    def _add_rows(
        self, rows: log.Rows, chosen: Column, row_of: Column, ends: Column, size: Column | int
    ) -> None:
        origin_ns = self._recording.origin_ns
        starts = np.maximum(rows.begin[chosen], origin_ns)
        self._builder.slices.append(
            Slices.of(
                len(chosen),
                site=row_of[rows.site[chosen]],
                track=self._track(rows.thread[chosen]),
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
        builder.waits = Waits.of(
            len(site), site=self._row_of[site], track=self._track(thread), **times(*edges)
        )
        builder.windows = Windows.of(
            len(self._joined.measured.windows), **times(*self._joined.measured.windows.T)
        )
        ends, resumes = recording.active[:-1, 1], recording.active[1:, 0]
        builder.pauses = Pauses.of(len(ends), **times(ends, resumes))
        site, *edges = recording.busy[self._row_of[recording.busy[:, 0]] >= 0].T
        builder.running = Running.of(len(site), site=self._row_of[site], **times(*edges))

    def _add_counters(self) -> None:
        recording, builder, samples = self._recording, self._builder, self._recording.samples
        ids, at = np.unique(samples.site, return_inverse=True)
        sites = [recording.sites[key] for key in ids.tolist()]
        builder.counters = Counters.of(
            len(at),
            name=np.array([builder.string(site.name) for site in sites], np.int32)[at],
            track=self._track(samples.thread),
            stack=np.array([builder.stack(recording.path(site)) for site in sites], np.int32)[at],
            time_ns=samples.time_ns - recording.origin_ns,
            value=samples.value,
        )

    def _notes(self) -> list[str]:
        recording, notes = self._recording, []
        enough_ns = _WORTH_A_NOTE * recording.wall_ns
        if recording.dropped:
            notes.append(
                f"events() lacks the last {recording.dropped:,} events, which came after the "
                f"limit of {log.MAX_EVENTS:,} or {log.MAX_BYTES // 10**6} MB. Counts, totals and "
                "steps() include them."
            )
        if unlisted := recording.steps.unlisted:
            self._builder.unlisted_steps = unlisted
            notes.append(
                f"steps() lacks the last {unlisted:,} steps, which came after the limit of "
                f"{len(recording.steps.ends):,}. Counts and totals include them."
            )
        if thinned := recording.samples.thinned:
            notes.append(f"counters() lacks {thinned:,} values. Their peaks and dips were kept.")
        if recording.options.kernels == "off":
            notes.append(
                "Kernels were off, so device times are unknown, and waiting inside a call is "
                "told from dispatch by the call's length."
            )
        if self._scaled_ns > enough_ns:
            notes.append(
                "Kernels were traced in windows, to keep the cost low, and scaled up to all "
                'calls. kernels="all" traces every one.'
            )
        if recording.traced and self._unseen_ns > enough_ns:
            notes.append(
                f"{self._unseen_ns / recording.wall_ns:.0%} of the time went to work whose "
                "kernels were not seen. It is on the lines that launched it."
            )
        if self._sampled_ns > enough_ns:
            notes.append("Python time is sampled where lines were too hot to time each one.")
        return notes
