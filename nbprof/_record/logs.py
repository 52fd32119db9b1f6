"""The logs of all threads, and the limits on what they keep together."""

from array import array
from collections.abc import Callable

import numpy as np

from nbprof._attribute.dropped import Dropped
from nbprof._attribute.host_time import dispatch_limit_ns
from nbprof._attribute.recording import Recording
from nbprof._attribute.rows import Chunk, Role, Rows
from nbprof._jax.threads import ThreadState, local, own_name
from nbprof._model import Kind
from nbprof._record.active_time import ActiveTime
from nbprof._record.log import ROW, ThreadLog, decode_rows
from nbprof._record.sites import Sites

MAX_EVENTS = 10_000_000
MAX_BYTES = 250_000_000
CHUNK_BYTES = 1 << 18
MAX_THREADS = 200  # After these, a new thread goes on with the log of one that has ended.
SEVERAL_THREADS = "(several threads)"


class Logs:
    def __init__(
        self, sites: Sites, active: ActiveTime, on_thread_end: Callable[[ThreadLog], None]
    ) -> None:
        self.all: list[ThreadLog] = []
        self._sites, self._active, self._on_thread_end = sites, active, on_thread_end
        self._of_thread: dict[ThreadState, ThreadLog] = {}
        self._ended: dict[int, ThreadLog] = {}  # By the system's id of the thread.
        self._is_open = False
        self.profiled = self.of(local.thread)
        self.clear()

    def clear(self) -> None:
        self.steps = array("q")  # The number, the begin and the end of each step.
        self._kept = self._kept_bytes = 0
        self._dropped = Dropped()
        for log in self.all[:]:
            log.clear()

    def of(self, thread: ThreadState) -> ThreadLog:
        """Return the log of the calling thread."""
        return self._of_thread.get(thread) or self._add(thread)

    def open(self) -> None:
        self._is_open, self.profiled.thread.on_end[self] = True, self._end

    def close(self) -> None:
        self._is_open = False
        for thread in list(self._of_thread):
            thread.on_end.pop(self, None)

    def seal(self, log: ThreadLog) -> None:
        """Pack the calling thread's buffers if they are large, or drop them past the limit."""
        short, full, before = log.short, log.full, self._dropped
        if len(short) + len(full) < CHUNK_BYTES:
            return
        parts, dropped, chunks = log.decode(short[:], full[:]), before, []
        if self._kept < MAX_EVENTS and self._kept_bytes < MAX_BYTES:
            chunks = list(map(Chunk.of, parts))
            self._kept += sum(int(np.count_nonzero(rows.is_event)) for rows in parts)
            self._kept_bytes += sum(chunk.nbytes for chunk in chunks)
        else:
            for rows in parts:
                dropped = self._drop(dropped, rows)
        empty = bytearray(), bytearray()
        # Atomic. If another thread has dropped rows or reset the session, this is tried later.
        if log.full is full and self._dropped is before:
            log.chunks += chunks
            (log.short, log.full), self._dropped = empty, dropped

    def read(self, recording: Recording) -> None:
        dropped = None
        while dropped is not self._dropped:  # Or some rows would count twice.
            dropped, logs = self._dropped, self.all[:]
            recording.events = [chunk for log in logs for chunk in log.read()]
        recording.dropped = dropped
        if dropped.count:
            recording.notes.append(
                f"events() lacks the last {dropped.count:,} events, which came after the limit of "
                f"{MAX_EVENTS:,} or {MAX_BYTES // 10**6} MB. Counts, totals and steps() include "
                "them."
            )
        # A reset on another thread may have left the recording with no time at all.
        is_open = self._active.is_recording and len(recording.active) > 0
        if is_open and (running := self._running_event(recording)):
            recording.events.append(Chunk.of(running))

    def _running_event(self, recording: Recording) -> Rows | None:
        """Return the time so far of the event that the profiled thread stands in."""
        log, (resumed_ns, now_ns) = self.profiled, recording.active[-1].tolist()
        if known := log.thread.known_call and log.thread.known_call[:2]:
            site, begin_ns = self._sites.all[known[0].number], known[1]
        elif log.thread.call is not None and (event := log.open) is not None:
            site, begin_ns = event.site, event.begin_ns
        else:
            return None
        role = Role.PHASE if site.kind is Kind.COMPILE else Role.WAIT
        if (begin_ns := max(begin_ns, log.ended_ns, resumed_ns)) >= now_ns:
            return None
        return decode_rows(ROW.pack(site.id, 0, role, begin_ns, now_ns, now_ns - begin_ns, -1))

    def _drop(self, dropped: Dropped, rows: Rows) -> Dropped:
        limits = [dispatch_limit_ns(site.leaves, len(site.devices)) for site in self._sites.all[:]]
        return dropped.plus(rows, np.array(limits), np.array(self.steps[2::3], np.int64))

    def _add(self, thread: ThreadState) -> ThreadLog:
        name = own_name(thread)
        # For each host callback, a thread of XLA's enters Python as if it were a new one.
        log = self._ended.pop(thread.native_id, None)
        if log is None and len(self.all) >= MAX_THREADS and self._ended:
            log, name = self._ended.popitem()[1], SEVERAL_THREADS
        if log is None:
            self.all.append(log := ThreadLog(thread, -1, self._sites, self._active))
            log.index = self.all.index(log)
        log.thread, log.name, log.spans, log.open = thread, name, (), None
        self._of_thread[thread] = log
        if self._is_open:
            thread.on_end[self] = self._end
        return log

    def _end(self, thread: ThreadState) -> None:
        log = self._of_thread.pop(thread)
        self._on_thread_end(log)
        if log is not self.profiled:
            self._ended[thread.native_id] = log
