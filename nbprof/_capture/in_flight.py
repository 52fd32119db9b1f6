"""Launches whose work has not finished, and when each was seen running."""

import contextlib
import threading
from array import array
from collections import deque
from time import perf_counter_ns
from typing import Any, NamedTuple

from nbprof._capture.readiness import is_ready, wait_quietly
from nbprof._events import Site

MAX_PENDING = 512
MAX_QUEUED = 32  # XLA holds a launch back while a device has this many.
MAX_STRETCHES = 2_000_000  # Over an hour of polls.


class Launch(NamedTuple):
    site: Site
    begin_ns: int
    output: Any  # Held only while the runtime holds its buffer too.
    first: bool  # Of a program that no window has seen yet.


class InFlight:
    def __init__(self) -> None:
        self.pending: deque[Launch] = deque(maxlen=MAX_PENDING)
        self.busy = array("q")  # Site id, begin and end of each stretch that a poll saw.
        # By their begin, a time by which launches had finished: only those before `traced_ns`.
        self.finished: dict[int, int] = {}
        self.traced_ns = 0
        self.given_up: dict[int, int] = {}  # Of those, when a call took the output by donation.
        self._lock = threading.RLock()
        self._polled_ns = 0
        self._polls = 0
        self._lost: list[Launch] = []  # The latest launch, if its result was dropped unfinished.
        # Begins and times of the latest launches that could no longer be asked.
        self._gone: deque[tuple[int, int]] = deque()

    def add(self, launch: Launch) -> None:
        with self._lock:
            # Those that went during this call gave it their outputs, and may still be queued.
            if self._gone and not self.pending and self._gone[-1][1] < launch.begin_ns:
                self._gone.clear()
            self._settle(keep=MAX_QUEUED)
            self.pending.append(launch)

    def release(self) -> int:
        """Let go of the finished launches at the head, and return how far the running one may be.

        An output that a later call took by donation can't be asked. It has finished if one
        behind it has, and otherwise any of them may be running.
        """
        with self._lock:
            pending, unknown = self.pending, 0
            while unknown < len(pending):
                ready = is_ready(pending[unknown].output)
                if ready is None:
                    unknown += 1
                    continue
                if not ready:
                    return unknown
                self._settle(keep=0)
                self._finish(unknown + 1)
                unknown = 0
            if unknown:  # With all of them gone, there is nothing left to ask.
                self._gone.extend(
                    (pending[at].begin_ns, perf_counter_ns()) for at in range(unknown)
                )
                self._finish(unknown)
            return 0

    def poll(self) -> None:
        """Note which launch is running now."""
        with self._lock:
            unknown = self.release()
            since_ns, self._polled_ns = self._polled_ns, perf_counter_ns()
            if not self.pending:
                return
            self._polls += 1
            site = self.pending[self._polls % (unknown + 1)].site
            since_ns = max(since_ns, self.pending[0].begin_ns)
            if self.busy and self.busy[-3] == site.id and self.busy[-1] == since_ns:
                self.busy[-1] = self._polled_ns
            elif len(self.busy) < 3 * MAX_STRETCHES:
                self.busy.extend((site.id, since_ns, self._polled_ns))

    def launches(self) -> list[Launch]:
        with self._lock:
            return list(self.pending)

    def unfinished(self) -> list[Launch]:
        with self._lock:
            return [*self.pending] or self._lost

    def drain(self) -> None:
        """Wait for everything. A failed computation is left for the user's own read to raise."""
        for launch in self.unfinished():
            with contextlib.suppress(Exception):
                wait_quietly(launch.output)
        self.release()
        self._lost = []

    def note_finished(self, launch: Launch) -> None:
        if launch.begin_ns <= self.traced_ns:
            self.finished[launch.begin_ns] = perf_counter_ns()

    def finished_by(self, now_ns: int) -> dict[int, int]:
        """Return `finished`, with `now_ns` for the launches that may still be running."""
        with self._lock:
            self._settle(keep=0 if self.pending else len(self._gone))
            return self.finished | {launch.begin_ns: now_ns for launch in self.pending}

    def _settle(self, keep: int) -> None:
        """Note that the launches whose outputs were donated have finished, but for the latest."""
        while len(self._gone) > keep:
            begin_ns, gone_ns = self._gone.popleft()
            if begin_ns <= self.traced_ns:
                self.finished[begin_ns], self.given_up[begin_ns] = perf_counter_ns(), gone_ns

    def _finish(self, count: int) -> None:
        for _ in range(count):
            self.note_finished(launch := self.pending.popleft())
            self._lost = [launch] if getattr(launch.output, "is_lost", False) else []
