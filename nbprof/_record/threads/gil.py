"""What the sampler's own wait for the GIL tells about the threads that hold it."""

import sys
import threading
from time import perf_counter_ns
from typing import NamedTuple

from nbprof._record import system
from nbprof._record.log import ThreadLog
from nbprof._record.threads.followed import Followed

_WAKING_NS = 100_000
_BRIEF_NS = 250_000
_LONG_NS = 500_000
_TURNS_PER_WAIT = 3  # A thread wakes, gives up waiting for the GIL and asks for it, and gets it.


class Delay(NamedTuple):
    """What a sample went through to get the GIL."""

    ns: int = 0
    has_waited: bool = False
    has_forced: bool = False  # Its holder was made to let go, wherever it was.


class Alarm:
    """Made by a thread that is about to sleep."""

    def __init__(self, sleep_s: float) -> None:
        self._schedule, self._sleeps = _own_schedule(), system.own_sleeps()
        self._due_ns = perf_counter_ns() + int(sleep_s * 1e9)

    def delay(self) -> Delay:
        """A thread sleeps once more to wait for the GIL, and again after it has asked for it."""
        late_ns = max(perf_counter_ns() - self._due_ns, 0)
        if not system.IS_LINUX:
            return Delay(late_ns, late_ns > _LONG_NS, late_ns >= _switch_ns())
        if (sleeps := system.own_sleeps() - self._sleeps) <= 1:
            return Delay()
        late_ns = max(late_ns - _own_schedule().since(self._schedule).queued_ns, 0)
        return Delay(late_ns, late_ns > _WAKING_NS, late_ns >= _switch_ns() and sleeps > 2)


def holders(
    others: list[Followed], profiled: Followed, delay: Delay, wakes: float = 1
) -> list[Followed]:
    """Return the other threads that the sample may have waited for, the likeliest first.

    The profiled thread ran in `wakes` stretches, and only one of them can have delayed the sample.
    """
    if not delay.has_waited or not delay.ns:
        return []
    # Around JAX's calls the GIL is let go at once, so only a short wait is theirs.
    lets_go = profiled.is_in_jax or profiled.position.state
    if profiled.ran_ns / wakes >= delay.ns / 2 and (delay.ns < _BRIEF_NS or not lets_go):
        return []
    least_ns = delay.ns / 2 if delay.has_forced else min(delay.ns / 2, _LONG_NS)
    suspects = [one for one in others if one.ran_ns >= least_ns]
    # One that stands where it stood is more likely to run in C, without the GIL.
    suspects.sort(key=lambda one: (one.has_moved, one.ran_ns), reverse=True)
    return suspects[:1] + [one for one in suspects[1:] if one.has_moved]


def may_starve(profiled: Followed, delay: Delay, interval_ns: int) -> bool:
    """Tell whether the profiled thread has woken but hardly run, while the GIL was hard to get."""
    return system.IS_LINUX and delay.ns > _LONG_NS and 1 < profiled.ran_ns < interval_ns / 4


class Starving:
    """Estimates how long the profiled thread waits for the GIL from one sample to the next."""

    def __init__(self, log: ThreadLog) -> None:
        self._log, self._progress, self._schedule = log, 0, system.Schedule()
        self.wakes = 1.0  # Of the profiled thread, before the latest sample.

    def sample(self, profiled: Followed, delay: Delay, interval_ns: int) -> float:
        before, self._schedule = self._schedule, system.schedule(profiled.task)
        calls, self._progress = self._log.progress - self._progress, self._log.progress
        queued_ns, turns = self._schedule.since(before)
        self.wakes = wakes = max(turns / _TURNS_PER_WAIT, 1)
        # Without a core, it may have been holding the GIL itself.
        if queued_ns / wakes >= delay.ns / 2 or not may_starve(profiled, delay, interval_ns):
            return 0
        # Each call of JAX lets go of the GIL. A sample joins a wait halfway, on average.
        waits, each_ns = max(calls, wakes), min(2 * delay.ns, _switch_ns())
        return min(waits * each_ns, max(interval_ns - profiled.ran_ns - queued_ns, 0))


def _own_schedule() -> system.Schedule:
    return system.schedule(threading.get_native_id())


def _switch_ns() -> float:
    return sys.getswitchinterval() * 1e9
