"""Hears the line events of other threads, their callbacks, and who wakes whom."""

from collections.abc import Iterator
from time import perf_counter_ns
from types import CodeType

from nbprof._jax.calls import Call
from nbprof._jax.threads import ACTIVE, ThreadState, local, own_name
from nbprof._model.threads import CALLBACKS
from nbprof._record.lines.events import LineEvents
from nbprof._record.lines.paths import NOWHERE, Paths
from nbprof._record.session import Session
from nbprof._record.threads.followed import ABSENT, EVENT_NS, REARM_NS, Credit, Followed, Names, Who

LINES_SHARE, WAITS_SHARE = 0.03, 0.01

_MAX_REMEMBERED = 50_000


class ThreadEvents:
    """Each thread changes its own `Followed`, under its re-entry guard."""

    def __init__(self, session: Session, paths: Paths) -> None:
        self.events = LineEvents()
        self.names = Names()
        self.followed: dict[tuple[int, str], Followed] = {}  # By the system's id and the callback.
        thread = session.logs.profiled.thread
        self.profiled = Followed(Who(""), thread.ident, thread.native_id)
        self.profiled.thread = thread
        self.is_in_callback = False
        self._active, self._paths = session.active, paths
        self._credit, self._credit_for_waits = Credit(LINES_SHARE), Credit(WAITS_SHARE)
        self._in_callback: dict[ThreadState, Followed] = {}
        self._running: dict[int, dict[Followed, None]] = {}  # Who times lines of each code.
        self._jumps: set[tuple[int, int]] = set()  # From one path to the next.
        self._waiting: dict[int, Followed] = {}  # By the id of a condition.

    def on_line(self, code: CodeType, returning: bool) -> bool:
        thread = local.thread
        if thread.busy:
            return not self._credit.lasts()
        thread.busy += 1
        try:
            one = self._of(thread)
            path, cost_ns = (one.path, 0) if thread.compiling else self._paths.here(returning)
            path = self._paths.without_outer(path, one.base) if one.base else path
            self._credit.ns -= EVENT_NS + cost_ns
            if is_silenced := self._on_line(one, code, path):
                self._lose_events(code, path)
            return is_silenced
        finally:
            thread.busy -= 1

    def on_overhead(self) -> bool:
        if (one := self._in_callback.get(local.thread)) is None:
            return True
        self._credit.ns -= EVENT_NS / 4
        # JAX's own code around the callback is short, and the user's is still to come.
        if one.path == NOWHERE or self._credit.lasts():
            return False
        one.stop_timing(self._now_ns(), {})
        return True

    def on_silenced(self, code: CodeType) -> None:
        self._lose_events(code, None)

    def on_condition(self, condition: int, *, is_waiting: bool) -> bool:
        # A thread that is only just starting notifies the one that started it, and has no name yet.
        if (thread := local.thread).busy or not (thread.ident in ACTIVE or thread.callbacks):
            return False
        thread.busy += 1
        try:
            if is_waiting:
                self._on_wait(self._of(thread), condition)
            elif waiter := self._waiting.pop(condition, None):
                waiter.woken_by = self._of(thread).who
            self._credit_for_waits.ns -= EVENT_NS
            return not self._credit_for_waits.lasts()
        finally:
            thread.busy -= 1

    def on_callback(self, call: Call) -> Iterator[None]:
        thread, is_profiled = call.thread, call.thread is self.profiled.thread
        # Outside a program it is a plain call, and its lines are those of the thread that made it.
        is_plain = not thread.is_in_event and (is_profiled or own_name(thread) != CALLBACKS)
        if is_plain or thread in self._in_callback:
            yield
            return
        key, who = (thread.native_id, call.name), Who(CALLBACKS, call.name)
        one = self.followed.get(key) or Followed(who, thread.ident, thread.native_id)
        one.thread, one.base = thread, len(self._paths[self._paths.here()[0]])
        one.hot = frozenset()
        untrace = None
        try:
            self._in_callback[thread] = one
            self.is_in_callback |= is_profiled
            one.time(self._now_ns(), NOWHERE)
            self.followed[key] = one  # Only now, since the sampler drops one that is absent.
            if (untrace := self.events.follow_this_thread()) is None:
                one.stop_timing(self._now_ns(), {})
            yield
        finally:
            self.is_in_callback &= not is_profiled
            del self._in_callback[thread]
            if untrace is not None:
                untrace()
            one.hot = frozenset()
            one.time(self._now_ns(), ABSENT)

    def forget(self, key: tuple[int, str], one: Followed) -> None:
        if not one.steps and (one.path == ABSENT or not one.who.callback):
            del self.followed[key]  # Atomic with the test.
            self._waiting.pop(one.condition, None)
            for timed in list(self._running.values()):
                timed.pop(one, None)

    def _on_line(self, one: Followed, code: CodeType, path: int) -> bool:
        now_ns, credit = self._now_ns(), self._credit
        one.is_ignored = False
        if one.hot and path in one.hot:
            return True
        if not credit.lasts():
            if one.hot is None or one.has_shares:
                one.path = path or one.path
                one.stop_timing(now_ns, {})
            return True
        if one.hot is not None or self.events.is_silenced(code):
            credit.ns -= REARM_NS
            self.events.rearm_from_any_thread()
        if len(self._jumps) < _MAX_REMEMBERED:
            self._jumps.add((one.path, path))
        if len(self._running) < _MAX_REMEMBERED:
            self._running.setdefault(id(code), {})[one] = None
        if not (is_hot := one.time(now_ns, path)):
            return False
        if not self.events.silences_each_line:  # No event will tell when the loop has ended.
            one.stop_timing(now_ns, {})
        return is_hot

    def _lose_events(self, code: CodeType, path: int | None) -> None:
        """Stop timing the threads whose next event may be the one that has been silenced."""
        for one in list(self._running.get(id(code), ())):
            if one.hot is None:
                is_lost = one.path != ABSENT and (path is None or (one.path, path) in self._jumps)
            else:
                is_lost = one.has_shares and path not in one.hot
            if is_lost:
                one.stop_timing(self._now_ns(), {})

    def _on_wait(self, one: Followed, condition: int) -> None:
        if self._waiting.get(one.condition) is one:
            self._waiting.pop(one.condition, None)
        one.condition = condition
        if self._waiting.get(condition) is not self.profiled:
            self._waiting[condition] = one

    def _of(self, thread: ThreadState) -> Followed:
        key = thread.native_id, ""
        if one := self._in_callback.get(thread) or self.followed.get(key):
            one.thread = thread
            return one
        if thread is self.profiled.thread:
            return self.profiled
        one = Followed(Who(self.names.get(own_name(thread))), thread.ident, key[0])
        one.thread = thread
        return self.followed.setdefault(key, one)

    def _now_ns(self) -> int:
        return self._active.until(perf_counter_ns())
