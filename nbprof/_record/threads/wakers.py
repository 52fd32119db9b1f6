"""Finds the thread that ends each wait.

Python 3.12 and later tell who notifies a condition, on which `queue.Queue`, futures and events
are built. For any other wait, a thread has to name the call that would end it, and to have run
whenever it ended.
"""

from collections import defaultdict
from typing import NamedTuple

from nbprof._record.threads.followed import Followed, Who
from nbprof._record.threads.positions import END, RESULT, Position, State
from nbprof._record.threads.totals import Totals, Waiter

# The other names are common ones, so they count only where the timing speaks for them too.
_SUPPLIES = frozenset({"put", "put_nowait", RESULT})
_MIN_WAKES = 5
_USUALLY = 0.5
_CLEAR_LEAD = 0.3  # In how much more often a thread has run at the end of a wait than during it.


class _Wait(NamedTuple):
    waiter: Waiter
    position: Position
    ns: int


class Wakers:
    """The sampler's thread uses it."""

    def __init__(self, *, hears_conditions: bool) -> None:
        self._hears_conditions = hears_conditions
        self._waits: dict[Followed, _Wait] = {}
        self._just_ended: list[Who] = []

    def has_waits(self, one: Followed) -> bool:
        return one in self._waits

    def sample(
        self,
        totals: Totals,
        waiters: dict[Followed, Waiter],
        ended: list[Followed],
        interval_ns: int,
    ) -> None:
        """`waiters` has the threads that were looked at. Some have `ended` since the last time."""
        offers: defaultdict[str, set[str]] = defaultdict(set)
        for one, waiter in waiters.items():
            if one.ran_ns and isinstance(waiter, Who):
                offers[waiter.pool] |= one.offers
                for call in one.offers:
                    totals.offered.add((waiter, call), 1)
        # A sample can fall between the end of a thread and the waking of the one that joins it.
        joined = [one.who for one in ended] or self._just_ended
        self._just_ended = [one.who for one in ended]
        for one, waiter in waiters.items():
            wait, waker, one.woken_by = self._waits.pop(one, None), one.woken_by, None
            if wait is not None:
                is_joining = END in wait.position.awaits
                wakers = [waker] if waker else joined if is_joining and one.ran_ns else []
                for who in wakers:
                    totals.woken.add((wait.waiter, who), wait.ns / len(wakers))
                is_heard = self._hears_conditions and wait.position.is_on_condition
                if not (is_heard or is_joining):
                    _count(totals, wait, offers, has_ended=one.ran_ns > 0)
                if wakers or wait.position != one.position:
                    wait = None
            if one.position.state is State.IDLE and one not in ended and one.frames:
                self._waits[one] = _Wait(
                    waiter, one.position, interval_ns + (wait.ns if wait else 0)
                )


def _count(totals: Totals, wait: _Wait, offers: dict[str, set[str]], *, has_ended: bool) -> None:
    totals.coincided.add((wait.waiter, "", has_ended), 1)
    for call in wait.position.awaits:
        totals.awaited.add((wait.waiter, call), 1)
    for pool, calls in offers.items():
        if calls & wait.position.awaits:
            totals.coincided.add((wait.waiter, pool, has_ended), 1)


def likely_wakers(totals: Totals, waiter: Waiter) -> list[Who]:
    """Return the threads of the pool that fits the ends of the waits, if just one clearly does."""

    def rate(pool: str, has_ended: bool) -> float:
        every = totals.coincided.get((waiter, "", has_ended), 0)
        return totals.coincided.get((waiter, pool, has_ended), 0) / every if every else 1

    if not (wakes := totals.coincided.get((waiter, "", True), 0)):
        return []
    pools: defaultdict[str, dict[Who, bool]] = defaultdict(dict)
    for who, call in totals.offered:
        if (waiter, call) in totals.awaited and who != waiter:
            pools[who.pool][who] = pools[who.pool].get(who) or call in _SUPPLIES
    leads = {pool: rate(pool, True) - rate(pool, False) for pool in pools}
    fitting = [
        pool
        for pool, members in pools.items()
        if rate(pool, True) >= _USUALLY
        and (any(members.values()) or (leads[pool] >= _CLEAR_LEAD and wakes >= _MIN_WAKES))
    ]
    if not fitting:
        return []
    best, *others = sorted(fitting, key=leads.__getitem__, reverse=True)
    is_clear = not others or (leads[best] - leads[others[0]] >= _CLEAR_LEAD and wakes >= _MIN_WAKES)
    return list(pools[best]) if is_clear else []
