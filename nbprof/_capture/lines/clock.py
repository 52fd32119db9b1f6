"""Splits the profiled thread's Python time among its lines.

Line events are exact, but each costs a microsecond, so they are paid for from a credit that
grows with time. When hot lines use it up the clock goes *blind*: events are silenced, and
the time is shared like that of the last few events. Sight returns at a line that was not
among those, at the end of a JAX event, or when a sampling thread looks. A sample that finds
the thread on some other line moves one sampling period to that line. The periods are random
and memoryless, which makes this correction unbiased.
"""

import math
import random
import sys
import threading
from collections import defaultdict
from collections.abc import Hashable
from time import perf_counter_ns

from nbprof._capture.lines.events import choose_events
from nbprof._capture.lines.other_thread import stack_of
from nbprof._capture.ticker import Ticker
from nbprof._events import NEVER, Hub, Site, raw_frames
from nbprof._frames import Classifier, RawFrames, walk_here
from nbprof._model import Path

OVERHEAD_SHARE = 0.025
MAX_CREDIT_NS = 2_000_000
RESERVE_NS = 400_000  # Kept for looking at what follows a hot loop.
MIN_CREDIT_NS = -600_000
COLD_SURCHARGE = 2  # An event costs this much more after JAX has emptied the CPU's caches.
BATCH = 20  # Events between two looks at the credit.
# A sample costs the thread about 0.1 ms, so it is rare where other means find a long line.
SAMPLE_PERIOD_S = 0.002
RARE_SAMPLE_PERIOD_S = 0.008
# How long a sample waits for the GIL. The longer, the more samples land on what releases it.
SWITCH_INTERVAL_S = 0.00005

_MAX_IDLE_TICKS = 10  # After these the sampler sleeps until the clock goes blind again.
_NOWHERE = 0
_OWN_FRAMES = 2  # `on_line` and the event callback.


class LineClock:
    def __init__(self, hub: Hub, classifier: Classifier) -> None:
        self._hub, self._classifier = hub, classifier
        self._thread = hub.local.thread
        self._paths: list[Path] = [()]
        self._path_ids: dict[Path, int] = {(): _NOWHERE}
        self._path_of: tuple[dict[Hashable, int], ...] = ({}, {})  # By stack, if returning or not.
        self._path_of_site: dict[Site, int] = {}
        self._timed: defaultdict[int, float] = defaultdict(float)
        self._inferred: defaultdict[int, float] = defaultdict(float)
        self._counting = False

        self._current = _NOWHERE
        self._since_ns = 0  # On the Python clock, which stands still during JAX events.
        self._batch: list[tuple[int, int]] = []
        self._hot_batch: list[tuple[int, int]] | None = None
        self._left: float = BATCH
        self._credit_ns: float = MAX_CREDIT_NS
        self._credited_ns = perf_counter_ns()

        self._lock = threading.RLock()
        self._blind = False
        self._shares: dict[int, float] = {}
        self._familiar: set[int] = set()
        self._switch_interval_s = sys.getswitchinterval()
        self._random = random.Random()
        self._affordable_ns = 0  # When the credit allows seeing again.
        self._dispatching = False  # The hot lines cause JAX events.
        self._batch_inside_ns = 0
        self._period_s, self._due_ns, self._lateness_ns = SAMPLE_PERIOD_S, 0, 0.0
        self._idle_ticks = 0
        self._caught: tuple[int, int, float] | None = None
        self._sampler = Ticker("nbprof-lines", self._sample, hub.fail)
        self._events = choose_events(self, classifier)
        self._stopped = False

    def start(self) -> None:
        """Begin with the calling thread's present line."""
        self._thread.wake = self._on_jax_event
        self._current = self._intern(walk_here())
        self._sampler.start()
        self._since_ns = self._python_ns()
        self._events.start()
        if not self._events.exact:
            self._hub.note(
                "Python time by line is sampled, not timed, because a debugger or a coverage "
                "tool is using Python's line events."
            )
            self._go_blind([])

    def stop(self) -> None:
        self._stopped = True
        try:
            if not self._events.stop():
                self._hub.note(
                    "A debugger or an interrupt took over Python's line events partway. "
                    "Python time after that is on the last line that was seen."
                )
        finally:
            self._sampler.stop()
            self.count(False)
            self._see(self._current)

    def abandon(self) -> None:
        """Stop in a forked child, where the sampler is gone and may have held the lock."""
        self._stopped, self._lock = True, threading.RLock()
        self._events.stop()
        self._see(self._current)

    def count(self, counting: bool) -> None:
        """Bring the totals up to date, and choose whether time counts from here on."""
        with self._lock:
            if self._blind:
                self._settle_blind_time()
            else:
                if self._thread.open is None:
                    self._close_interval()
                self._book()
            self._counting = counting

    def clear(self) -> None:
        self._timed.clear()
        self._inferred.clear()

    def so_far(self) -> dict[int, float]:
        """Return the time of each stack until now. `path` tells what its key stands for."""
        self.count(self._counting)
        ns = dict(self._timed)
        for key, inferred_ns in list(self._inferred.items()):
            ns[key] = ns.get(key, 0) + inferred_ns
        return ns

    def path(self, key: int) -> Path:
        return self._paths[key]

    @property
    def left_ns(self) -> int:
        """The earliest time at which the running JAX event can have begun."""
        return self._since_ns + self._thread.inside_ns

    def totals(self) -> list[tuple[Path, float, float]]:
        """Return each stack with its timed and its inferred nanoseconds."""
        timed, inferred = dict(self._timed), dict(self._inferred)
        # Corrections can overdraw a line. The others then give back what it could not pay.
        owed = sum(inferred.values())
        positive = sum(ns for ns in inferred.values() if ns > 0)
        scale = max(owed, 0) / positive if positive else 0
        return [
            (self._paths[path], timed.get(path, 0), max(inferred.get(path, 0), 0) * scale)
            for path in sorted(timed.keys() | inferred.keys())
        ]

    def on_line(self, returning: bool) -> bool:
        try:
            thread = self._thread
            if thread.open is None:
                now_ns = perf_counter_ns() - thread.inside_ns
                stack = self._hub.read_stack()
                path = self._path_of[returning].get(stack)
                if path is None:
                    path = self._learn(stack, returning)
                if self._blind:
                    return self._on_line_while_blind(path)
                if path:
                    if self._current:
                        self._batch.append((self._current, now_ns - self._since_ns))
                        self._since_ns = now_ns
                    self._current = path
            return self.on_overhead(1)
        except Exception as error:
            self._hub.fail(error)
            return True

    def on_overhead(self, weight: float = 0.5) -> bool:
        self._left -= weight
        if self._left <= 0 and not self._blind:
            try:
                self._check_credit()
            except Exception as error:
                self._hub.fail(error)
        return self._blind

    def _python_ns(self) -> int:
        return perf_counter_ns() - self._thread.inside_ns

    def _learn(self, stack: Hashable, returning: bool) -> int:
        begin_ns = perf_counter_ns()
        whole = self._hub.whole(stack)
        path = self._intern(raw_frames(whole)[_OWN_FRAMES + (whole is not stack) + returning :])
        if whole is stack:
            self._path_of[returning][stack] = path
        self._credit_ns -= perf_counter_ns() - begin_ns
        return path

    def _intern(self, raw: RawFrames) -> int:
        path = self._classifier.path(raw)
        while path and path[-1].library:
            path = path[:-1]
        with self._lock:
            if (known := self._path_ids.get(path)) is None:
                known = self._path_ids[path] = len(self._paths)
                self._paths.append(path)
        return known

    def _close_interval(self, at_least_ns: int = 0) -> None:
        now_ns = self._python_ns()
        if now_ns - self._since_ns >= at_least_ns:
            self._batch.append((self._current, now_ns - self._since_ns))
            self._since_ns = now_ns

    def _book(self) -> list[tuple[int, int]]:
        batch, self._batch = self._batch, []
        if self._counting:
            for path, ns in batch:
                self._timed[path] += ns
            if self._caught and batch:
                self._add_missed(batch, *self._caught)
        self._caught = None if batch else self._caught
        return batch

    def _earn(self, now_ns: int) -> float:
        earned_ns = (now_ns - self._credited_ns) * OVERHEAD_SHARE
        self._credited_ns = now_ns
        self._credit_ns = min(max(self._credit_ns, MIN_CREDIT_NS) + earned_ns, MAX_CREDIT_NS)
        return earned_ns

    def _check_credit(self) -> None:
        self._left = BATCH
        with self._lock:
            # Walking the stack in Python, as happens until JAX is imported, costs far more.
            cost_ns = BATCH * (8000 if self._hub.read_stack is walk_here else 1500)
            hot = self._earn(perf_counter_ns()) < cost_ns
            self._credit_ns -= cost_ns
            if self._thread.open is None and threading.get_ident() == self._thread.ident:
                self._close_interval(at_least_ns=cost_ns // BATCH * 2)
            batch = self._book()
            self._dispatching = self._thread.inside_ns != self._batch_inside_ns
            self._batch_inside_ns = self._thread.inside_ns
            if hot and self._dispatching:
                self._credit_ns -= COLD_SURCHARGE * cost_ns
            # The first hot batch may still hold the lines that led into the loop.
            loops = len(batch) > 2 * len({path for path, _ in batch})
            if hot and self._hot_batch is not None and self._credit_ns < RESERVE_NS * loops:
                self._familiar = {path for path, _ in self._hot_batch}
                self._go_blind(batch)
            else:
                self._hot_batch = batch if hot else None

    def _go_blind(self, batch: list[tuple[int, int]]) -> None:
        if self._stopped:
            return
        # Most of a cheap line's measured time is the event itself.
        overhead_ns = 0.9 * min(ns for _, ns in batch) if len(batch) > BATCH // 2 else 0
        weights: defaultdict[int, float] = defaultdict(float)
        for path, ns in batch or [(self._current, 1)]:
            weights[path] += max(ns - overhead_ns, 1)
        total = sum(weights.values())
        self._shares = {path: weight / total for path, weight in weights.items()}
        self._familiar |= {*weights, self._current}
        self._hot_batch = None
        self._switch_interval_s = sys.getswitchinterval()
        sys.setswitchinterval(min(SWITCH_INTERVAL_S, self._switch_interval_s))
        affordable_in_ns = max(MIN_CREDIT_NS / 2 - self._credit_ns, 0) / OVERHEAD_SHARE
        self._affordable_ns = self._credited_ns + int(affordable_in_ns)
        # Among lines that dispatch all the time, one more JAX event is no news.
        pause_ns = self._random.expovariate(0.5 / RARE_SAMPLE_PERIOD_S) * 1e9 * self._dispatching
        self._thread.wake_at_ns = self._affordable_ns + int(pause_ns)
        self._blind = True
        if self._idle_ticks > _MAX_IDLE_TICKS:
            self._idle_ticks = 0
            self._sampler.wake()

    def _settle_blind_time(self) -> None:
        if self._thread.open is None:
            now_ns = self._python_ns()
            self._share(now_ns - self._since_ns)
            self._since_ns = now_ns

    def _share(self, ns: float) -> None:
        if self._counting:
            for path, share in self._shares.items():
                self._inferred[path] += ns * share

    def _see(self, path: int) -> None:
        """End the blind period, with the thread at `path`."""
        with self._lock:
            if self._blind:
                self._settle_blind_time()
                self._current = path or self._current
                self._thread.wake_at_ns = NEVER
                self._earn(perf_counter_ns())
                self._left = BATCH
                sys.setswitchinterval(self._switch_interval_s)
                self._blind = False
                if not self._events.exact:
                    self._familiar = set()
                    self._go_blind([])

    def _on_line_while_blind(self, path: int) -> bool:
        with self._lock:  # Waits for a sample in progress.
            if not self._blind:
                self._current = path or self._current
                return False
            if path in self._familiar or perf_counter_ns() < self._affordable_ns:
                return True
            self._events.rearm()
            self._see(path)
            return False

    def _on_jax_event(self, site: Site) -> None:
        if self._thread.open is None:
            if (path := self._path_of_site.get(site)) is None:
                path = self._path_of_site[site] = self._intern(raw_frames(site.stack))
            with self._lock:
                self._see(path)
                self._events.rearm()

    def _sample(self) -> float:
        now_ns = perf_counter_ns()
        if self._due_ns:
            self._lateness_ns += (max(now_ns - self._due_ns, 0) - self._lateness_ns) / 32
        self._idle_ticks = 0 if self._blind else self._idle_ticks + 1
        if self._idle_ticks > _MAX_IDLE_TICKS:
            self._due_ns = 0
            return 0.05
        if not self._blind:
            self._events.rearm()  # An event may have been silenced just as sight returned.
        elif self._thread.open is None:
            with self._lock:
                if self._blind:
                    self._correct(self._period_s * 1e9 + self._lateness_ns)
        rare = self._events.sees_new_lines or (self._dispatching and self._events.exact)
        self._period_s = RARE_SAMPLE_PERIOD_S if rare else SAMPLE_PERIOD_S
        sleep_s = self._random.expovariate(1 / self._period_s)
        self._due_ns = now_ns + int(sleep_s * 1e9)
        return sleep_s

    def _correct(self, period_ns: float) -> None:
        # Rearming first holds the thread at its next line, so that what is read stays true.
        self._events.rearm()
        path = self._intern(stack_of(self._thread.ident))
        if path and path not in self._familiar and self._counting:
            moved_ns = period_ns
            if self._dispatching:
                # The hot lines were left when their last JAX event ended.
                blind_ns = self._python_ns() - self._since_ns
                moved_ns = min(perf_counter_ns() - self._thread.ended_ns, blind_ns)
                self._caught = path, moved_ns, period_ns
            self._move(path, moved_ns)
        self._see(path)
        self._events.rearm()

    def _add_missed(
        self, batch: list[tuple[int, int]], path: int, before_ns: int, period_ns: float
    ) -> None:
        """Let a line that a sample caught stand for its like that ended between two samples."""
        length_ns = max(before_ns + (batch[0][1] if batch[0][0] == path else 0), 1)
        self._move(path, length_ns / -math.expm1(-length_ns / period_ns) - length_ns)

    def _move(self, path: int, ns: float) -> None:
        self._share(-ns)
        self._inferred[path] += ns
