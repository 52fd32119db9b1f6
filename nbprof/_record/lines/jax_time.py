"""Measures how much of each line's Python time passes inside JAX, on some of its passes.

While lines are timed, there are also events where the user's code goes into JAX's and where that
returns. They have a small credit of their own, and the clock stands still during hooks.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Callable
from enum import IntEnum
from time import perf_counter_ns
from types import FrameType

from nbprof._frames import foreign_frames
from nbprof._jax import stacks
from nbprof._jax.threads import local
from nbprof._model import Kind
from nbprof._model.sites import CONVERTERS
from nbprof._record.lines.events import EntryListener, LineEvents
from nbprof._record.lines.jax_code import JaxCode
from nbprof._record.lines.paths import NOWHERE
from nbprof._record.session import Session

OVERHEAD_SHARE = 0.004
MAX_CREDIT_NS = 1_500_000
USEFUL_CREDIT_NS = 300_000  # Less would not last for a pass of most loops.
NEW_CODE_GAP_NS = 20_000_000  # New code is measured at once, but no more often than this.
MAX_NEW_SITES = 100  # In a recursion each call is one, though all go in by the same few ways.
MAX_EVENT_NS = 2000  # To deliver an event, which its callback cannot time.


class _Interval(IntEnum):
    """How far the time between two events can be trusted."""

    USUAL = 0
    COMPILING = 1  # Around a compile, JAX does much that it will not do again.
    MISSED = 2  # JAX was entered without an event, so its time has passed for the user's.


class _Sums:
    __slots__ = ("calls", "events", "ns")

    def __init__(self) -> None:
        self.calls = 0
        self.ns, self.events = [0, 0], [0, 0]  # Outside JAX, and inside.


class JaxTime:
    """Only the profiled thread measures, under the re-entry guard. Any may use up the credit."""

    def __init__(self, session: Session, events: Callable[[EntryListener], LineEvents]) -> None:
        self.is_measuring = self._is_inside = False
        self._sites, self._log = session.sites.all, session.logs.profiled
        self._classifier, self._code = session.classifier, JaxCode(session.classifier)
        self._sums: defaultdict[tuple[int, _Interval], _Sums] = defaultdict(_Sums)
        self._path, self._since_ns, self._calls, self._compiles = NOWHERE, 0, 0, 0
        self._credit_ns: float = MAX_CREDIT_NS
        self._credited_ns, self._topped_up_ns = perf_counter_ns(), 0
        self._event_ns = MAX_EVENT_NS  # The shortest time from one event to the next.
        self._known_sites = self._measured_sites = 0
        self.events = events(self)

    def reset(self) -> None:
        self._sums, self._path = defaultdict(_Sums), NOWHERE

    def of(self, path: int) -> tuple[float, float]:
        """Return JAX's share of a line's Python time, and its nanoseconds for each call."""
        usual, compiling, missed = (self._sums.get((path, one), _Sums()) for one in _Interval)
        sums = usual if usual.calls or sum(usual.ns) >= sum(compiling.ns) else compiling
        if not sums.calls and sum(sums.ns) <= sum(missed.ns):
            return math.nan, math.inf
        other_ns, jax_ns = (
            max(ns - events * self._event_ns, 0)
            for ns, events in zip(sums.ns, sums.events, strict=True)
        )
        per_call_ns = jax_ns / sums.calls if sums.calls > 0 else math.inf
        return jax_ns / max(jax_ns + other_ns, 1), per_call_ns

    def offer(self, path: int, *, returning: bool = False, hook_began_ns: int = 0) -> None:
        """Begin to measure if the credit allows. Lines are being timed.

        A hook that calls this will have all of its time taken off the clock, once it ends.
        """
        now_ns = perf_counter_ns()
        earned_ns, self._credited_ns = (now_ns - self._credited_ns) * OVERHEAD_SHARE, now_ns
        self._credit_ns = min(self._credit_ns + earned_ns, MAX_CREDIT_NS)
        if self._measured_sites < len(self._sites) and now_ns > self._topped_up_ns:
            self._measured_sites, self._topped_up_ns = len(self._sites), now_ns + NEW_CODE_GAP_NS
            self._credit_ns = max(self._credit_ns, USEFUL_CREDIT_NS)
        if self.is_measuring and self._known_sites < len(self._sites) and hook_began_ns:
            # A loop on one line has no events until its entries are found.
            self._turn(now_ns, path, is_inside=self._is_in_jax(returning), since_ns=hook_began_ns)
        if self._credit_ns >= USEFUL_CREDIT_NS and self.events.is_exact and not self.is_measuring:
            self._find_entries()
            self.events.rearm_entries(self._code.is_entry)
            self._credit_ns -= min(perf_counter_ns() - now_ns, USEFUL_CREDIT_NS / 2)
            self._path, self._is_inside = path, self._is_in_jax(returning)
            self._restart(hook_began_ns)
            self.is_measuring = True

    def stop(self) -> None:
        if self.is_measuring and not self._log.thread.is_in_event:
            self._turn(perf_counter_ns(), NOWHERE, is_inside=False)
        self.is_measuring = False

    def leave_out(self, ns: int) -> None:
        """The line clock has taken this time for itself."""
        if not self._log.thread.is_in_event:
            self._since_ns += ns

    def on_line(self, event_ns: int, path: int, returning: bool) -> None:
        self._turn(event_ns, path, is_inside=returning and self._is_in_jax(returning))

    def is_called_by_user(self, frame: FrameType) -> bool:
        if not (self._is_free() and self._code.owns(frame.f_code)):
            return False
        return frame.f_back is not None and self._classifier.is_user(frame.f_back.f_code)

    def on_entry(self, frame: FrameType, *, is_leaving: bool) -> None:
        event_ns, thread = perf_counter_ns(), self._log.thread
        if not self._is_free():
            self._pay(event_ns)
            return
        thread.busy += 1
        try:
            if not self._code.is_running(frame.f_back):
                self._turn(event_ns, self._path, is_inside=not is_leaving)
            else:
                self._since_ns += self._pay(event_ns)
                if not self.is_measuring:
                    self._turn(perf_counter_ns(), NOWHERE, is_inside=False)
        finally:
            thread.busy -= 1

    def on_traced_call(self, frame: FrameType) -> bool:
        if not self._is_free():
            return False
        if self._is_inside or not self._code.owns(frame.f_code):
            self._since_ns += self._event_ns  # The line clock has heard it too, and pays for it.
            return False
        self.on_entry(frame, is_leaving=False)
        return True

    def _is_free(self) -> bool:
        """Tell whether this is the profiled thread, outside events and hooks."""
        thread = local.thread
        return thread is self._log.thread and not (thread.busy or thread.is_in_event)

    def _is_in_jax(self, returning: bool) -> bool:
        leaving = next(foreign_frames(), None) if returning else None
        return self._code.is_running(leaving.f_back if leaving else sys._getframe())

    def _turn(self, event_ns: int, path: int, *, is_inside: bool, since_ns: int = 0) -> None:
        """At `event_ns` the thread has come to a line, or into JAX or out of it.

        Inside a hook, the turn counts from the hook's begin, `since_ns`.
        """
        log = self._log
        ns = self._clock_ns(since_ns or event_ns) - self._since_ns
        interval = _Interval.USUAL if log.compiles == self._compiles else _Interval.COMPILING
        if self._known_sites < len(self._sites) and self._find_entries():
            interval = _Interval.MISSED
        if self._path:
            sums = self._sums[self._path, interval]
            sums.calls += log.calls - self._calls
            sums.ns[self._is_inside] += ns
            sums.events[self._is_inside] += 1
            if 0 < ns < self._event_ns and log.calls == self._calls:
                self._event_ns = ns
        self._path, self._is_inside = path, is_inside
        self._pay(event_ns)
        self._restart(since_ns)

    def _pay(self, event_ns: int) -> int:
        """Pay for the event that began at `event_ns`, and return its length."""
        ns = perf_counter_ns() - event_ns + self._event_ns
        self._credit_ns -= min(ns, USEFUL_CREDIT_NS // 10)  # A stall must not end the measuring.
        if self._credit_ns <= 0:
            self.is_measuring = False
        return ns

    def _clock_ns(self, now_ns: int) -> int:
        log = self._log
        if log.shortcuts.records or log.collections:
            log.catch_up()
        return log.python_ns(now_ns) - log.thread.hook_ns

    def _restart(self, since_ns: int = 0) -> None:
        self._since_ns = self._clock_ns(since_ns or perf_counter_ns())
        self._calls, self._compiles = self._log.calls, self._log.compiles

    def _find_entries(self) -> bool:
        """Have the new sites' ways into JAX watched, and return whether any was not."""
        sites, is_new = self._sites[self._known_sites :], False
        self._known_sites += len(sites)
        for site in sites[-MAX_NEW_SITES:]:
            codes = [code for code, _ in stacks.raw_frames(site.stack)]
            if site.kind is Kind.OP and site.name not in CONVERTERS:  # A loader only sends.
                is_new |= self._code.adopt_libraries(codes)
            for code in self._code.entries(codes):
                is_new |= self.events.watch_entry(code)
        return is_new
