"""Follows each wait of the profiled thread to the lines, or the process, that it waited for."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from nbprof._record.lines.paths import NOWHERE, Paths
from nbprof._record.threads.followed import Who
from nbprof._record.threads.line_rows import Spent
from nbprof._record.threads.positions import State
from nbprof._record.threads.totals import Totals, Waiter
from nbprof._record.threads.wakers import likely_wakers

MOST = 0.5  # A thread has to have worked for this share of the waiting that it is blamed for.
MAX_RELAYS = 4  # Threads that only pass results on.


class _Blame(NamedTuple):
    reason: str
    name: str
    path: int
    ns: float
    is_inferred: bool


def rows(totals: Totals, spent: list[Spent], paths: Paths) -> Iterator[dict[str, Any]]:
    evidence = _Evidence(totals, spent)
    blames: defaultdict[tuple[int, str, str, int, bool], float] = defaultdict(float)
    for (at, state), ns in totals.blocked.items():
        direct = [_Blame("process", "", NOWHERE, ns, False)]
        for one in evidence.follow(at, [at], ns) if state is State.IDLE else direct:
            blames[at, one.reason, one.name, one.path, one.is_inferred] += one.ns
    for (at, who, path), ns in totals.starved.items():
        blames[at, "gil", who.name, path, False] += ns
    for (at, reason, name, path, is_inferred), ns in blames.items():
        if ns > 0:
            yield {
                "stack": paths[at],
                "reason": reason,
                "thread": name,
                "thread_stack": paths[path],
                "waited_ns": ns,
                "inferred": is_inferred,
            }


class _Evidence:
    def __init__(self, totals: Totals, spent: list[Spent]) -> None:
        self._totals = totals
        self._during: defaultdict[tuple[int, Who], list[Spent]] = defaultdict(list)
        for one in spent:
            self._during[one.waiting_at, one.who].append(one)
        self._woken: defaultdict[Waiter, dict[Who, float]] = defaultdict(dict)
        for (waiter, who), ns in totals.woken.items():
            self._woken[waiter][who] = ns

    def follow(
        self, at: int, waiters: list[Waiter], ns: float, depth: int = 0, is_inferred: bool = False
    ) -> Iterator[_Blame]:
        """Share `ns` of the waiting at path `at` among those for whom `waiters` waited."""
        for wakers, share, is_guess in self._wakers(waiters):
            lines = [one for who in wakers for one in self._during[at, who]]
            part_ns, is_guess = ns * share, is_guess or is_inferred
            working_ns = sum(one.working_ns for one in lines)
            on_process_ns = sum(one.on_process_ns for one in lines)
            if (busy_ns := working_ns + on_process_ns) >= MOST * part_ns > 0:
                for who, path, _, working_ns, _, on_process_ns in lines:
                    if not path and on_process_ns > working_ns:  # It only passes results on.
                        working_ns, on_process_ns = 0, working_ns + on_process_ns
                    yield _Blame("thread", who.name, path, part_ns * working_ns / busy_ns, is_guess)
                    name, process_ns = who.name if path else "", part_ns * on_process_ns / busy_ns
                    yield _Blame("process", name, path, process_ns, is_guess)
            elif depth < MAX_RELAYS:
                yield from self.follow(at, [*wakers], part_ns, depth + 1, is_guess)

    def _wakers(self, waiters: list[Waiter]) -> list[tuple[list[Who], float, bool]]:
        """Return the pools that ended the waits, their shares, and whether each is inferred."""
        woken: defaultdict[str, dict[Who, float]] = defaultdict(lambda: defaultdict(float))
        for waiter in waiters:
            for who, ns in self._woken[waiter].items():
                woken[who.pool][who] += ns
        total_ns = sum(sum(pool.values()) for pool in woken.values())
        # Some waits end by their time limit, and the end of others is missed.
        if isinstance(at := waiters[0], int):
            blocked_ns = self._totals.blocked[at, State.IDLE]
            total_ns = blocked_ns if total_ns < MOST * blocked_ns else total_ns
        if woken and total_ns:
            return [([*pool], sum(pool.values()) / total_ns, False) for pool in woken.values()]
        likely = {who: None for waiter in waiters for who in likely_wakers(self._totals, waiter)}
        return [([*likely], 1, True)] if len({who.pool for who in likely}) == 1 else []
