"""The steps of a loop, and the window of them that `steps=` asks for."""

from collections.abc import Mapping
from time import perf_counter_ns

import numpy as np

from nbprof._attribute.recording import Recording
from nbprof._jax.calls import Call, Handler, Topic
from nbprof._record.collector import Collector
from nbprof._record.launches import Launches
from nbprof._record.lines.clock import LineClock
from nbprof._record.session import Session
from nbprof._record.slow_steps import SlowSteps
from nbprof._record.step_work import StepWork

MAX_STEPS = 4_000_000

_OUTSIDE = "outside the steps"


class Steps(Collector):
    def __init__(
        self, session: Session, launches: Launches, lines: LineClock, window: tuple[int, int] | None
    ) -> None:
        self._session, self._launches, self._lines, self._window = session, launches, lines, window
        self._restart()

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.STEP: self._on_step}

    def start(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._restart()
        is_early = self._window is not None and self._window[0] > 0
        (self._session.hold if is_early else self._session.release)(_OUTSIDE)

    def read(self, recording: Recording, *, in_background: bool) -> None:
        steps = np.array(self._session.logs.steps[:], np.int64).reshape(-1, 3)
        lags = np.nan_to_num(self._launches.step_ends.lags(len(steps)), posinf=-1)
        steps = np.hstack([steps, lags.astype(np.int64)])
        # A step that has ended since the logs were read would lack some of its events.
        end_ns = recording.active[-1, 1] if len(recording.active) else 0
        recording.steps = steps[(steps[:, 2] <= end_ns) | (not self._session.active.is_recording)]
        recording.unlisted_steps = self._unlisted
        recording.add_rows("delays", self._slow.rows())
        if self._unlisted:
            recording.notes.append(
                f"steps() lacks the last {self._unlisted:,} steps, which came after the limit of "
                f"{len(steps):,}. Counts and totals include them."
            )
        if self._window and self._number < self._window[1]:
            recording.notes.append(
                f"steps={self._window} asks for more than the {self._number} steps that "
                "ended. nbprof.step() ends a step, and so does jax.profiler.StepTraceAnnotation."
            )

    def stop(self) -> None:
        self._work.stop()

    def _restart(self) -> None:
        self._launches.step_ends.clear()
        self._work = StepWork(self._session, self._launches)
        self._number, self._begin_ns, self._unlisted = 0, perf_counter_ns(), 0
        self._slow = SlowSteps(self._session.sites, self._lines)

    def _on_step(self, call: Call) -> None:
        session, active = self._session, self._session.active
        first, after_last = self._window or (0, None)
        if self._number + 1 == first or (self._number + 1 == after_last and active.is_recording):
            self._launches.drain()  # The window holds its own work, and no other.
        now_ns, number, begin_ns = perf_counter_ns(), self._number, self._begin_ns
        self._number, self._begin_ns = number + 1, now_ns
        if active.is_recording or active.latest_edge_ns > begin_ns:
            self._add(call, number, begin_ns, now_ns)
        if self._number == after_last:
            session.hold(_OUTSIDE)
            self._begin_ns = perf_counter_ns()
        elif self._number == first:
            session.release(_OUTSIDE)

    def _add(self, call: Call, number: int, begin_ns: int, end_ns: int) -> None:
        steps, log = self._session.logs.steps, self._session.logs.profiled
        if len(steps) >= 3 * MAX_STEPS:
            self._unlisted += 1
            return
        steps.extend((number, begin_ns, end_ns))
        log.sums_short_rows = True
        if call.thread is log.thread:
            log.catch_up()
        own_by_site = log.own_by_site.copy()
        log.own_by_site.clear()
        self._slow.end_step(number, end_ns - begin_ns, end_ns, own_by_site)
        self._work.follow(call, len(steps) // 3 - 1, end_ns)
