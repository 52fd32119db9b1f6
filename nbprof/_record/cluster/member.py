"""Who this process is in its job. The profiled code may still join one, or leave it."""

import functools
import hashlib
import itertools
import os
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from time import perf_counter_ns

import numpy as np

from nbprof._attribute.recording import Recording
from nbprof._interrupts import ignoring
from nbprof._jax import context, names
from nbprof._jax.calls import NO_RESULT, Call, Handler, Topic
from nbprof._record.cluster.clock_sync import ClockSync
from nbprof._record.collector import Collector
from nbprof._record.notes import Notes

_BORN_UNIX_NS = time.time_ns() - time.process_time_ns()
_captures = itertools.count(1)


class Member(Collector):
    def __init__(self, notes: Notes, on_join: Callable[[], None]) -> None:
        self._notes, self._on_join = notes, on_join
        self._capture = next(_captures)
        self._rank, self._size = 0, 1
        self._sync: ClockSync | None = None
        self._is_finished = False

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.JOIN_JOB: self._after_joining, Topic.LEAVE_JOB: lambda call: self._leave()}

    def on_jax(self) -> None:
        try:
            job = context.distributed_job()
        except names.MissingName as error:
            self._notes.add(f"nbprof cannot follow jax.distributed: {names.explain(error)}.")
            return
        if job is not None:
            client, self._rank, self._size = job
            self._sync = ClockSync(client, self._size)
            self._sync.start()
            self._on_join()

    def stop(self) -> None:
        self._is_finished = True
        self._leave()

    def abandon(self) -> None:
        self._sync = None

    def read(self, recording: Recording, *, in_background: bool) -> None:
        """Add what a merge needs to know."""
        sync, origin_ns = self._sync, recording.origin_ns
        process = {
            "job": sync.job if sync else "",
            "host": socket.gethostname() if self._size > 1 else "",
            "machine": _machine(),
            "rank": self._rank,
            "size": self._size,
            "capture": self._capture,
            "finished": self._is_finished,
            "monotonic_ns": origin_ns,
            "unix_ns": time.time_ns() - perf_counter_ns() + origin_ns,
            "born_unix_ns": _BORN_UNIX_NS,
        }
        recording.add_rows("processes", [process])
        number, start, end = np.array(sync.tickets[:] if sync else [], np.int64).reshape(-1, 3).T
        times = {"start_ns": start - origin_ns, "end_ns": end - origin_ns}
        recording.tables["tickets"] = {"number": number, **times}

    def _after_joining(self, call: Call) -> Iterator[None]:
        yield
        if call.result is not NO_RESULT:
            self.on_jax()

    def _leave(self) -> None:
        if self._sync is not None:
            self._sync.leave()


@functools.cache
def _machine() -> str:
    """Return a name for the monotonic clock, which is new with each boot and time namespace."""
    with ignoring(OSError), open("/proc/sys/kernel/random/boot_id", "rb") as file:
        name = file.read()
        if os.path.islink(namespace := b"/proc/self/ns/time"):
            name += os.readlink(namespace)
        return hashlib.sha256(name).hexdigest()[:16]
    return ""
