"""A background thread that looks where the profiled thread is while its lines are not timed.

Time in such a stretch is shared among the hot lines. A sample that finds the thread elsewhere
moves one sampling period to that line. The periods are random and memoryless, which makes this
correction unbiased.
"""

import math
import random
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter_ns
from typing import NamedTuple

from nbprof._frames import RawFrames
from nbprof._jax import stacks
from nbprof._record.lines.blocking import Blocking
from nbprof._record.lines.paths import Paths
from nbprof._record.session import Session
from nbprof._record.ticker import Ticker

# A sample costs the thread about 0.1 ms, so it is rare where other means find a long line.
PERIOD_S = 0.003
RARE_PERIOD_S = 0.012
# While it waits for the GIL it also slows each JAX call, which has to signal it.
RAREST_PERIOD_S = 0.05
FOLLOW_UP_S = 0.001  # While the thread stays away from the hot lines.
IDLE_S = 0.05

_PROMPT_NS = 500_000
_JUST_NOW_NS = 50_000
_MAX_IDLE_TICKS = 10


@dataclass(frozen=True, eq=False)
class Untimed:
    """A stretch in which lines are too hot to be timed."""

    shares: dict[int, float]  # Of each path, in the last few events before it.
    hot: frozenset[int]
    affordable_ns: int  # When the credit allows timing again.
    tick_ns: int  # When the end of a JAX event ends the stretch.
    period_s: float  # The mean time between samples.
    # The hot lines call JAX, and only samples will tell when the thread has left them.
    ends_at_last_event: bool


class Sample(NamedTuple):
    untimed: Untimed
    time_ns: int
    progress: int  # Of the thread's log.
    frames: RawFrames
    path: int
    is_away: bool  # The thread was not running through the hot lines.
    doubtful_ns: float  # Moved to its path on weak evidence.


class Sampler:
    def __init__(
        self,
        session: Session,
        paths: Paths,
        rearm: Callable[[], None],
        on_away: Callable[[Untimed], None],
        visit_others: Callable[[bool], None],
    ) -> None:
        self.untimed: Untimed | None = None  # The profiled thread sets this.
        # These are the sampler's own.
        self.latest: Sample | None = None
        self.corrections: defaultdict[int, float] = defaultdict(float)
        self._active, self._log = session.active, session.logs.profiled
        self.blocking = Blocking(self._log.thread)
        self._paths, self._rearm, self._visit_others = paths, rearm, visit_others
        self._on_away = on_away
        self._random = random.Random()  # The shared one's sequence is the user's.
        self._period_s, self._due_ns, self._idle_ticks = PERIOD_S, 0, 0
        self._woken_ns = 0  # When this tick was due.
        self.ticker = Ticker("nbprof-lines", self._tick, session.notes.add_fault)

    def wake(self) -> None:
        if self._idle_ticks > _MAX_IDLE_TICKS:
            self._idle_ticks = 0
            self.ticker.wake()

    def _tick(self) -> float:
        is_prompt = perf_counter_ns() - self._woken_ns < _PROMPT_NS
        sleep_s = self._sample_lines()
        if sleep_s != FOLLOW_UP_S or self._random.random() < FOLLOW_UP_S / RARE_PERIOD_S:
            began_ns = perf_counter_ns()
            self._sample_blocking(is_prompt)
            self._visit_others(is_prompt)
            if self._due_ns:  # A wait for the GIL here does not make the next sample late.
                self._due_ns += perf_counter_ns() - began_ns
        self._woken_ns = perf_counter_ns() + int(sleep_s * 1e9)
        return sleep_s

    def _sample_blocking(self, is_prompt: bool) -> None:
        if not self.blocking.has_been_busy() and self._is_in_python(perf_counter_ns()):
            frames, progress = stacks.stack_of(self._log.thread.ident), self._log.progress
            path = self._paths.number(frames)
            if path and self.blocking.sample(path, frames, progress, is_prompt=is_prompt):
                self._idle_ticks = 0  # A sample costs a blocked thread nothing.

    def _sample_lines(self) -> float:
        now_ns, untimed = perf_counter_ns(), self.untimed
        if untimed is None:
            self._rearm()  # An event may have been silenced just as timing resumed.
            self._idle_ticks, self._due_ns = self._idle_ticks + 1, 0
            if self._idle_ticks > _MAX_IDLE_TICKS:
                return IDLE_S
        elif self._is_in_python(now_ns) and not self._has_collected_since(self._due_ns):
            self._idle_ticks = 0
            if self._sample(untimed, now_ns):
                self._on_away(untimed)
                self._period_s = FOLLOW_UP_S  # What it stands for if a new stretch has begun.
                self._due_ns = perf_counter_ns() + int(FOLLOW_UP_S * 1e9)
                return FOLLOW_UP_S
        self._period_s = untimed.period_s if untimed else RARE_PERIOD_S
        sleep_s = self._random.expovariate(1 / self._period_s)
        self._due_ns = perf_counter_ns() + int(sleep_s * 1e9)
        return sleep_s

    def _is_in_python(self, now_ns: int) -> bool:
        """Just after an event the thread is not stalled, and a sample would tell nothing."""
        thread = self._log.thread
        is_elsewhere = thread.has_ended or thread.is_in_event or thread.is_collecting
        is_just_back = now_ns - self._last_event_ns() < _JUST_NOW_NS
        return self._active.is_recording and not (is_elsewhere or is_just_back)

    def _has_collected_since(self, since_ns: int) -> bool:
        """A long garbage collection has a row of its own, so no line is to get its time as well."""
        return self._log.collected_ns > since_ns

    def _last_event_ns(self) -> int:
        log, edge_ns = self._log, self._active.latest_edge_ns
        return max([log.ended_ns, log.collected_ns, edge_ns, *log.shortcuts.records[-1:]])

    @staticmethod
    def _with_missed(length_ns: int, untimed: Untimed) -> float:
        """Divide the length of a stall by the chance that a sample hits one so long."""
        length_ns = max(length_ns, 1)
        return length_ns / -math.expm1(-length_ns / (untimed.period_s * 1e9))

    def _sample(self, untimed: Untimed, now_ns: int) -> bool:
        """Take a sample, and return whether the next one should follow soon."""
        frames, progress = stacks.stack_of(self._log.thread.ident), self._log.progress
        path, late_ns = self._paths.number(frames), max(now_ns - self._due_ns, 0)
        if not path or self.untimed is not untimed:
            return False
        before = self.latest
        if before is not None and (
            (before.untimed, before.progress) != (untimed, progress)
            or self._has_collected_since(before.time_ns)
        ):
            before = None
        is_prompt = late_ns < _PROMPT_NS
        is_stalled = before is not None and frames == before.frames and is_prompt
        is_away = path not in untimed.hot or is_stalled
        moved_ns = doubtful_ns = 0.0
        if untimed.ends_at_last_event and is_away:
            # The length of this stall is known. It also stands for its like that no sample hit.
            since_ns = self._last_event_ns()
            moved_ns = self._with_missed(now_ns - since_ns, untimed)
            if before is not None and before.is_away:
                moved_ns -= self._with_missed(before.time_ns - since_ns, untimed)
        elif before is not None and before.is_away and is_away:
            moved_ns = now_ns - before.time_ns - (before.doubtful_ns if is_stalled else 0)
        elif path not in untimed.hot and self._due_ns and is_prompt:
            moved_ns = self._period_s * 1e9
        elif path not in untimed.hot and self._due_ns and late_ns >= sys.getswitchinterval() * 1e9:
            # A sample that waits for the GIL lands on whatever releases it, which tells nothing of
            # the time before. After this long the thread was probably forced to give it up, unless
            # the next sample finds it standing in the same place.
            moved_ns = doubtful_ns = self._period_s * 1e9 + late_ns
        for other, share in untimed.shares.items() if moved_ns else ():
            self.corrections[other] -= moved_ns * share
        self.corrections[path] += moved_ns
        self.latest = Sample(untimed, now_ns, progress, frames, path, is_away, doubtful_ns)
        self._rearm()
        return is_away
