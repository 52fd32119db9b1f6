"""Shares the time of tracing among the stacks that spent it.

The user's lines are timed by line events, as far as a credit pays for them. A background thread
takes samples, which share the rest, and which divide a line's time among the library's functions.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from time import perf_counter_ns
from types import FrameType
from typing import NamedTuple

from nbprof._frames import RawFrames, walk
from nbprof._jax import stacks
from nbprof._jax.calls import Call
from nbprof._model import Path
from nbprof._record.compiles.paths import InnerPaths, inside, to_users_line
from nbprof._record.log import ThreadLog
from nbprof._record.session import Session
from nbprof._record.ticker import Ticker

OVERHEAD_SHARE = 0.04
MAX_CREDIT_NS = 4_000_000
USEFUL_CREDIT_NS = 1_000_000  # Timing resumes once there is this much again.
# A sample can stop the thread for a millisecond, and waiting for the GIL adds 5 ms to the period.
PERIOD_S = 0.005
RARE_PERIOD_S = 0.02  # While lines are timed, and between the phases of a burst.
LONGEST_PERIOD_S = 0.05
PERIOD_SHARE = 0.02  # Of the time that a long phase has taken so far.
IDLE_S = 3600

_MAX_EVENT_NS = 100_000  # A stall must not end the timing.


class Spent(NamedTuple):
    path: Path  # From the traced function inwards.
    ns: float
    is_sampled: bool  # Which of the user's lines it was.


class Tracing:
    """One phase of tracing. Only the sampler writes `samples` and `sampled_ns`."""

    def __init__(self, call: Call, now_ns: int, *, is_timed: bool) -> None:
        self.call_id, self.stack = id(call), call.stack
        self.line: Path = ()  # Where the thread is, or where it was when timing stopped.
        self.is_timed, self.since_ns = is_timed, now_ns
        self.lines: dict[tuple[int, ...], Path] = {}  # By the codes and offsets of user's frames.
        self.times: defaultdict[tuple[Path, bool], float] = defaultdict(float)  # If timed, or not.
        self.samples: defaultdict[tuple[Path, bool], float] = defaultdict(float)
        self.begin_ns = self.sampled_ns = perf_counter_ns()
        self._outer: RawFrames = ()

    def inner(self, frames: RawFrames) -> RawFrames:
        self._outer = self._outer or stacks.raw_frames(self.stack)
        return inside(frames, self._outer)

    def advance(self, now_ns: int) -> None:
        self.times[self.line, self.is_timed] += max(now_ns - self.since_ns, 0)
        self.since_ns = now_ns

    def spent(self, total_ns: int) -> Iterator[Spent]:
        """Yield times that add up to `total_ns`, which includes what the events have cost."""
        by_line: defaultdict[Path | None, dict[Path, float]] = defaultdict(dict)
        for (path, was_timed), weight in self.samples.copy().items():
            by_line[to_users_line(path) if was_timed else None][path] = weight
        scale = total_ns / max(sum(self.times.values()), 1)
        for (line, was_timed), ns in self.times.items():
            weights = by_line.get(line if was_timed else None) or {line: 1}
            whole = sum(weights.values())
            for path, weight in weights.items():
                if path and ns:
                    yield Spent(path, scale * ns * weight / whole, not was_timed)


class TracingClock:
    def __init__(self, session: Session, paths: InnerPaths) -> None:
        self._session, self._paths, self._log = session, paths, session.logs.profiled
        self._running: dict[ThreadLog, Tracing] = {}
        self._is_users: dict[str, bool] = {}  # By file name.
        self._credit_ns: float = MAX_CREDIT_NS
        self._credited_ns, self._affordable_ns = perf_counter_ns(), 0
        self._is_idle = self._has_begun = False
        self._ticker = Ticker("nbprof-tracing", self._tick, session.notes.add_fault)

    def begin(self, log: ThreadLog, call: Call) -> Tracing:
        if log.rearm_lines:
            log.rearm_lines()
        self._ticker.start()
        return Tracing(call, _clock_ns(log), is_timed=log.rearm_lines is not None)

    def end(self, log: ThreadLog, tracing: Tracing, end_ns: int) -> None:
        tracing.advance(log.python_ns(end_ns))
        if log.rearm_lines:
            log.rearm_lines()

    def follow(self, log: ThreadLog, tracing: Tracing | None) -> Tracing | None:
        """Have the thread's lines count for `tracing`. Return what they have counted for so far."""
        before = self._running.pop(log, None)
        log.on_traced_line = self._on_line if tracing and log.rearm_lines else None
        if tracing:
            self._running[log], self._has_begun = tracing, True
            if self._is_idle:
                self._is_idle = False
                self._ticker.wake()
        return before

    def stop(self) -> None:
        self._running.clear()
        self._ticker.stop()

    def _on_line(self, returning: bool) -> bool:
        """Return whether to silence the event."""
        log, begin_ns = self._log, perf_counter_ns()
        if (tracing := self._running.get(log)) is None or not log.thread.compiling:
            self.follow(log, None)  # An interrupt has cut the end of the phase short.
            return False
        if not tracing.is_timed and begin_ns < self._affordable_ns:
            return True
        log.thread.busy += 1
        try:
            tracing.advance(_clock_ns(log))
            if not tracing.is_timed and log.rearm_lines:
                log.rearm_lines()
            tracing.line = self._line_here(tracing, returning)
            tracing.is_timed = self._pay(begin_ns)
            tracing.since_ns = _clock_ns(log)
            return not tracing.is_timed
        finally:
            log.thread.busy -= 1

    def _line_here(self, tracing: Tracing, returning: bool) -> Path:
        frame: FrameType | None = sys._getframe()
        is_users, places, innermost = self._is_users, list[int](), None
        while frame is not None:
            if (is_user := is_users.get(filename := frame.f_code.co_filename)) is None:
                is_user = is_users[filename] = self._session.classifier.library(filename, "") == ""
            if is_user and returning:
                returning = False
            elif is_user:
                places += id(frame.f_code), frame.f_lasti
                innermost = innermost or frame
            frame = frame.f_back
        if (line := tracing.lines.get(key := tuple(places))) is None:
            line = to_users_line(self._paths.of(tracing.inner(walk(innermost))))
            tracing.lines[key] = line
        return line

    def _pay(self, begin_ns: int) -> bool:
        """Pay for the event that began at `begin_ns`, and return whether any credit is left."""
        now_ns = perf_counter_ns()
        earned_ns, self._credited_ns = (now_ns - self._credited_ns) * OVERHEAD_SHARE, now_ns
        self._credit_ns = min(self._credit_ns + earned_ns, MAX_CREDIT_NS)
        self._credit_ns -= min(now_ns - begin_ns, _MAX_EVENT_NS)
        self._affordable_ns = now_ns + int((USEFUL_CREDIT_NS - self._credit_ns) / OVERHEAD_SHARE)
        return self._credit_ns > 0

    def _tick(self) -> float:
        self._is_idle = True  # From here on, a thread that begins to trace wakes this one.
        periods_s = [RARE_PERIOD_S] if self._has_begun else []
        self._has_begun = False
        for log, tracing in self._running.copy().items():
            if log.thread.compiling:
                self._sample(log, tracing)
                least_s = RARE_PERIOD_S if tracing.is_timed else PERIOD_S
                so_far_s = (tracing.sampled_ns - tracing.begin_ns) / 1e9
                periods_s.append(min(max(PERIOD_SHARE * so_far_s, least_s), LONGEST_PERIOD_S))
        if periods_s:
            self._is_idle = False
        return min(periods_s, default=IDLE_S)

    def _sample(self, log: ThreadLog, tracing: Tracing) -> None:
        thread, now_ns = log.thread, perf_counter_ns()
        weight, tracing.sampled_ns = now_ns - tracing.sampled_ns, now_ns
        is_free = not thread.is_collecting and self._session.active.is_recording
        if is_free and id(thread.call) == tracing.call_id:
            was_timed, frames = tracing.is_timed, stacks.stack_of(thread.ident)
            if self._running.get(log) is tracing:
                tracing.samples[self._paths.of(tracing.inner(frames)), was_timed] += max(weight, 1)
        if not tracing.is_timed and log.rearm_lines and now_ns >= self._affordable_ns:
            log.rearm_lines()


def _clock_ns(log: ThreadLog) -> int:
    """Return a clock that runs during the innermost phase, but not in its pauses and events."""
    if log.shortcuts.records or log.collections:
        log.catch_up()
    return log.python_ns(perf_counter_ns())
