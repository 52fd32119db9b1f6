"""Splits the profiled thread's Python time among its lines.

Line events are exact, but each costs a microsecond, so they are paid for from a credit that
grows with time. When hot lines use it up, an *untimed* stretch begins: events are silenced, and
the time is shared like that of the last few events, with the corrections of `sampler.py`. It ends
at a line that is not among the hot ones, at the end of a JAX event, or after a sample.
"""

import random
import sys
import threading
from collections import defaultdict
from time import perf_counter_ns

from nbprof._attribute.recording import LineTime, Recording
from nbprof._frames import walk_here
from nbprof._interrupts import call_on_main_thread
from nbprof._jax import stacks
from nbprof._jax.threads import local
from nbprof._model import Path
from nbprof._record.collector import Collector
from nbprof._record.launches import DEEP_QUEUE
from nbprof._record.lines.events import OtherThreads, choose_events
from nbprof._record.lines.jax_time import JaxTime
from nbprof._record.lines.paths import NOWHERE, Paths
from nbprof._record.lines.sampler import PERIOD_S, RARE_PERIOD_S, RAREST_PERIOD_S, Sampler, Untimed
from nbprof._record.log import ThreadLog
from nbprof._record.session import Session

OVERHEAD_SHARE = 0.025
MAX_CREDIT_NS = 2_000_000
RESERVE_NS = 400_000  # Kept for looking at what follows a hot loop.
MIN_CREDIT_NS = -600_000
COLD_SURCHARGE = 2  # An event costs this much more after JAX has emptied the CPU's caches.
KNOWN_LOOP_HEAT = 10  # Its events cost this many times what the credit gains meanwhile.
BATCH = 20  # Events between two looks at the credit.
DISPATCHING_PAUSE_NS = 30_000_000  # Among lines that call JAX all the time, one more is no news.

_FEW_LINES = BATCH // 4
_SLACK = 10 * BATCH  # Events in other threads and in hooks, before they are silenced.


class LineClock(Collector):
    """Only the profiled thread changes it, under the re-entry guard."""

    def __init__(self, session: Session, others: OtherThreads) -> None:
        self._session, self._log = session, session.logs.profiled
        self._paths = Paths(session.classifier)
        self._timed: defaultdict[int, float] = defaultdict(float)
        self._inferred: defaultdict[int, float] = defaultdict(float)
        self._current = NOWHERE
        self._since_ns = 0  # On the Python clock, which stands still during events and pauses.
        self._batch: list[tuple[int, int]] = []
        self._hot_batch: list[tuple[int, int]] | None = None
        self._last_hot: frozenset[int] = frozenset()
        self._left: float = BATCH
        self._credit_ns: float = MAX_CREDIT_NS
        self._credited_ns, self._batch_calls = perf_counter_ns(), 0
        self._random = random.Random()
        self._jax = JaxTime(
            session, lambda jax: choose_events(self, jax, others, session.classifier)
        )
        self._events = self._jax.events
        others.use(self._events)
        rearm = self._events.rearm_from_any_thread
        self._sampler = Sampler(session, self._paths, rearm, self._on_away, others.visit)
        self._resumes_by_pending_call = False

    def start(self) -> None:
        self._current, self._since_ns = self._paths.number(walk_here()), self._python_ns()
        self._sampler.ticker.start()
        self._events.start()
        self._jax.offer(self._current)
        if self._events.silences_each_line:
            self._log.rearm_lines = self._events.rearm_from_any_thread
        elif self._events.is_exact:
            self._resumes_by_pending_call = threading.get_ident() == threading.main_thread().ident
        if not self._events.is_exact:
            self._session.notes.add(
                "Python time by line is sampled, not timed, because a debugger or a coverage "
                "tool is using Python's line events."
            )
            self._stop_timing([], frozenset(), dispatching=False)

    def stop(self) -> None:
        self._resumes_by_pending_call = False
        if not self._events.stop():
            self._session.notes.add(
                "A debugger took over Python's line events partway. Some Python time after that "
                "is on the last line that was seen."
            )
        self._sampler.ticker.stop()

    def abandon(self) -> None:
        self._resumes_by_pending_call = False
        self._events.stop()

    def reset(self) -> None:
        self._timed, self._inferred = defaultdict(float), defaultdict(float)
        self._sampler.corrections, self._sampler.latest = defaultdict(float), None
        self._batch, self._since_ns = [], self._python_ns()
        self._sampler.blocking.reset()
        self._jax.reset()

    def tick(self, log: ThreadLog) -> None:
        if log is self._log:
            began_ns = max(log.ended_ns, self._session.active.latest_edge_ns)
            if (untimed := self._sampler.untimed) is None:
                self._events.rearm()
            elif perf_counter_ns() > untimed.tick_ns:
                self._resume_timing(untimed, self._path_here(False))
            if self._sampler.untimed is None:
                self._jax.offer(self._current, hook_began_ns=began_ns)

    def read(self, recording: Recording, *, in_background: bool) -> None:
        timed, inferred = self._totals()
        # Corrections can overdraw a line. The others then give back what it could not pay.
        positive = sum(ns for ns in inferred.values() if ns > 0)
        scale = max(sum(inferred.values()), 0) / positive if positive else 0
        recording.python = [
            LineTime(
                *(self._paths[path], timed[path], max(inferred[path], 0) * scale),
                *self._jax.of(path),
                blocked_share=self._sampler.blocking.share(path),
            )
            for path in sorted(timed.keys() | inferred.keys())
        ]

    def so_far(self) -> dict[int, float]:
        """Return the time of each stack until now. `path` tells what its key stands for."""
        timed, inferred = self._totals()
        return {path: timed[path] + inferred[path] for path in timed.keys() | inferred.keys()}

    def path(self, key: int) -> Path:
        return self._paths[key]

    def on_line(self, returning: bool) -> bool:
        """The user's code has reached a line, or is leaving a frame."""
        thread = self._log.thread
        if (on_traced_line := self._log.on_traced_line) and not thread.busy:
            return on_traced_line(returning)
        if thread.busy or thread.call is not None or thread.known_call is not None:
            return self.on_overhead(1)
        thread.busy += 1
        try:
            event_ns = perf_counter_ns() if self._jax.is_measuring else 0
            now_ns, path = self._python_ns(), self._path_here(returning)
            if (untimed := self._sampler.untimed) is not None:
                sample = self._sampler.latest
                if not (sample and sample.untimed is untimed) and (
                    path in untimed.hot or perf_counter_ns() < untimed.affordable_ns
                ):
                    return True
                self._resume_timing(untimed, path)
                if self._sampler.untimed is None:
                    self._jax.offer(self._current, returning=returning)
                return False
            if path:
                if self._current:
                    self._batch.append((self._current, now_ns - self._since_ns))
                    self._since_ns = now_ns
                self._current = path
            if event_ns:
                self._jax.on_line(event_ns, self._current, returning)
            self._left -= 1
            if self._left <= 0:
                self._check_credit()
            return self._sampler.untimed is not None
        finally:
            thread.busy -= 1

    def on_overhead(self, weight: float = 0.5) -> bool:
        """An event on any thread has cost time without telling anything."""
        self._left -= weight
        if (thread := local.thread) is not self._log.thread or thread.busy:
            is_untimed = self._sampler.untimed is not None
            return is_untimed or (self._left < -_SLACK and self._events.silences_each_line)
        if self._left <= 0 and self._sampler.untimed is None:
            thread.busy += 1
            try:
                self._check_credit()
            finally:
                thread.busy -= 1
        return self._sampler.untimed is not None

    def on_fault(self, error: Exception) -> None:
        self._session.notes.add_fault(error)

    def _on_away(self, untimed: Untimed) -> None:
        """A sample has found the thread away from the hot lines. This runs on the sampler's thread.

        Python 3.11 has no event for the end of that line. Samples cannot tell it either: one that
        waits for the GIL can miss a whole short loop, and find the thread on the same line again.
        """
        is_affordable = perf_counter_ns() > untimed.affordable_ns
        if self._resumes_by_pending_call and is_affordable and not untimed.ends_at_last_event:
            call_on_main_thread(self._resume_after_sample)

    def _resume_after_sample(self) -> None:
        thread = self._log.thread
        # A trace function is a debugger's, or our own that is just about to take itself off.
        if thread.busy or thread.is_in_event or sys.gettrace() is not None:
            return
        thread.busy += 1
        try:
            is_wanted = self._resumes_by_pending_call and self._session.active.is_recording
            if is_wanted and (untimed := self._sampler.untimed) is not None:
                self._resume_timing(untimed, self._path_here(False), has_stayed=True)
                if self._sampler.untimed is None:
                    self._jax.offer(self._current)
        except Exception as error:
            self.on_fault(error)
        finally:
            thread.busy -= 1

    def _python_ns(self) -> int:
        log = self._log
        if (log.shortcuts.records or log.collections) and local.thread is log.thread:
            log.catch_up()
        return log.python_ns(perf_counter_ns())

    def _path_here(self, returning: bool) -> int:
        path, ns = self._paths.here(returning)
        self._credit_ns -= ns
        self._log.thread.site_hook_ns[0] += ns
        return path

    def _totals(self) -> tuple[defaultdict[int, float], defaultdict[int, float]]:
        """Return the timed and the inferred nanoseconds, and change nothing."""
        log, untimed = self._log, self._sampler.untimed
        timed, inferred = self._timed.copy(), self._inferred.copy()
        for path, ns in self._batch[:]:
            timed[path] += max(ns, 0)
        for path, correction_ns in self._sampler.corrections.copy().items():
            inferred[path] += correction_ns
        if not log.thread.is_in_event:
            records = log.shortcuts.records[:]
            now_ns = log.python_ns(perf_counter_ns()) - sum(records[2::3]) + sum(records[1::3])
            if untimed is None:
                timed[self._current] += max(now_ns - self._since_ns, 0)
            else:
                self._share(untimed, now_ns - self._since_ns, inferred)
        return timed, inferred

    def _share(
        self,
        untimed: Untimed,
        ns: float,
        inferred: defaultdict[int, float],
        *,
        has_stayed: bool = False,
    ) -> None:
        """Share the time of an untimed stretch. What follows its last sample goes to that line."""
        sample, ns = self._sampler.latest, max(ns, 0)
        # Only where the sampler has brought the next event back is the end of that line known.
        if (
            (self._events.silences_each_line or has_stayed)
            and sample is not None
            and (sample.untimed, sample.progress) == (untimed, self._log.progress)
        ):
            rest_ns = min(perf_counter_ns() - sample.time_ns, ns)
            inferred[sample.path] += rest_ns
            ns -= rest_ns
        for path, share in untimed.shares.items():
            inferred[path] += ns * share

    def _earn(self) -> float:
        now_ns = perf_counter_ns()
        earned_ns, self._credited_ns = (now_ns - self._credited_ns) * OVERHEAD_SHARE, now_ns
        self._credit_ns = min(max(self._credit_ns, MIN_CREDIT_NS) + earned_ns, MAX_CREDIT_NS)
        return earned_ns

    def _check_credit(self) -> None:
        begin_ns = perf_counter_ns()
        self._spend_credit()
        self._jax.leave_out(perf_counter_ns() - begin_ns)

    def _spend_credit(self) -> None:
        # Walking the stack in Python, as happens until JAX is imported, costs far more. So does
        # any event while a deep queue of work has the cores and the caches.
        is_slow = stacks.read is walk_here or len(self._log.shortcuts.pending) >= DEEP_QUEUE
        event_ns = 12_000 if is_slow else 1500
        cost_ns, self._left = (BATCH - self._left) * event_ns, BATCH
        earned_ns = self._earn()
        is_hot = earned_ns < cost_ns
        self._credit_ns -= cost_ns
        now_ns = self._python_ns()
        if not self._log.thread.is_in_event and now_ns - self._since_ns >= 2 * event_ns:
            self._batch.append((self._current, now_ns - self._since_ns))
            self._since_ns = now_ns
        batch, self._batch = self._batch, []
        for path, ns in batch:
            self._timed[path] += max(ns, 0)
        dispatching, self._batch_calls = self._batch_calls != self._log.calls, self._log.calls
        if is_hot and dispatching:
            self._credit_ns -= COLD_SURCHARGE * cost_ns
        # The first hot batch may still hold the lines that led into the loop.
        paths = {path for path, _ in batch}
        loops = len(batch) > 2 * len(paths)
        # More events tell nothing new of a loop that is known, and quicker than they are.
        is_known = loops and paths <= self._last_hot and earned_ns < cost_ns / KNOWN_LOOP_HEAT
        is_spent = is_known or self._credit_ns < RESERVE_NS * loops
        if is_hot and self._hot_batch is not None and is_spent:
            self._last_hot = frozenset({*paths, *(path for path, _ in self._hot_batch)})
            hot = self._last_hot | {self._current}
            if loops and not (dispatching or self._events.silences_each_line):
                # Only samples will find the lines around this loop, and they pass over hot ones.
                hot = frozenset({*paths, self._current})
            if 0 < len(batch) <= _FEW_LINES:
                # Overhead has used the credit, so only samples can tell which lines follow.
                batch, hot = [(self._current, 1)], frozenset([self._current])
            self._stop_timing(batch, hot, dispatching=dispatching)
        else:
            self._hot_batch = batch if is_hot else None

    def _stop_timing(
        self, batch: list[tuple[int, int]], hot: frozenset[int], *, dispatching: bool
    ) -> None:
        # Most of a cheap line's measured time is the event itself.
        overhead_ns = 0.9 * min(ns for _, ns in batch) if len(batch) > BATCH // 2 else 0
        weights: defaultdict[int, float] = defaultdict(float)
        for path, ns in batch or [(self._current, 1)]:
            weights[path] += max(ns - overhead_ns, 1)
        total = sum(weights.values())
        debt_ns = max(MIN_CREDIT_NS / 2 - self._credit_ns, 0)
        affordable_ns = self._credited_ns + int(debt_ns / OVERHEAD_SHARE)
        pause_ns = self._random.expovariate(1 / DISPATCHING_PAUSE_NS) if dispatching else 0
        is_in_jax_loop = dispatching and bool(batch)
        periods_s = PERIOD_S, RARE_PERIOD_S, RAREST_PERIOD_S
        self._hot_batch = None
        self._jax.stop()
        self._sampler.untimed = Untimed(
            shares={path: weight / total for path, weight in weights.items()},
            hot=hot,
            affordable_ns=affordable_ns,
            tick_ns=affordable_ns + int(pause_ns),
            period_s=periods_s[self._events.silences_each_line + is_in_jax_loop],
            ends_at_last_event=is_in_jax_loop and not self._events.silences_each_line,
        )
        self._sampler.wake()
        if not dispatching and self._events.is_exact:
            self._log.due_ns = self._log.shortcuts.due_ns = 0  # The next event may end it.

    def _resume_timing(self, untimed: Untimed, path: int, *, has_stayed: bool = False) -> None:
        """End an untimed stretch, with the thread at `path`.

        With `has_stayed`, the thread is known to have been on one line since the last sample.
        """
        since_ns, self._since_ns = self._since_ns, self._python_ns()
        self._sampler.untimed = None
        self._share(untimed, self._since_ns - since_ns, self._inferred, has_stayed=has_stayed)
        self._current, self._left = path or self._current, BATCH
        self._earn()
        if not self._events.rearm():
            self._stop_timing([], frozenset(), dispatching=True)
