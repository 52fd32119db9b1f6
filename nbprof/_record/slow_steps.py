"""Notes what a slow step did more of than the steps before it.

This is done as each step ends, since Python's lines have only totals, and events may be dropped.
"""

import heapq
from collections.abc import Iterator
from typing import Any, NamedTuple

from nbprof._model import Kind, Path
from nbprof._record.lines.clock import LineClock
from nbprof._record.sites import Site, Sites

MAX_SLOW_STEPS = 20_000  # The slowest are kept.

# More steps pass these tests than count as outliers in the end.
_SLOW_FACTOR, _SLOW_NS = 1.2, 1_000_000
_FIRST_STEPS = 3
_LINES_EVERY_NS = 10_000_000
_WHOLE_STEP = 0.8


class Delay(NamedTuple):
    """The time beyond the usual that an event, a span or a line of Python took."""

    where: Site | Path
    ns: float


class SlowSteps:
    def __init__(self, sites: Sites, lines: LineClock) -> None:
        self._sites, self._lines = sites, lines
        self._slowest: list[tuple[float, int, list[Delay]]] = []  # A heap.
        self._steps = 0
        self._usual_ns = 0.0
        self._usual_sites: dict[int, int] = {}
        self._usual_lines: dict[int, float] = {}  # For each step.
        self._lines_then: dict[int, float] = {}
        self._step_then = self._then_ns = 0

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield the rows of the table `Delays`."""
        for _, number, delays in sorted(self._slowest[:], key=lambda entry: entry[1]):
            for where, ns in delays:
                if isinstance(where, Site):
                    place = {
                        "kind": where.kind,
                        "name": where.name,
                        "stack": self._sites.path(where),
                    }
                else:
                    place = {"kind": Kind.PYTHON, "name": "", "stack": where}
                yield place | {"step": number, "ns": ns}

    def end_step(self, number: int, wall_ns: int, now_ns: int, recent: dict[int, int]) -> None:
        """`recent` has the own time of each site in this step."""
        self._steps += 1
        usual_ns = self._usual_ns
        is_slow = wall_ns > _SLOW_NS + _SLOW_FACTOR * usual_ns
        if is_slow or (self._steps <= _FIRST_STEPS and wall_ns > _SLOW_NS):
            delays = [*self._in_events(recent, wall_ns - usual_ns), *self._in_lines(now_ns)]
            entry = max((delay.ns for delay in delays), default=0), number, delays
            keep = heapq.heappush if len(self._slowest) < MAX_SLOW_STEPS else heapq.heappushpop
            keep(self._slowest, entry)
        elif now_ns - self._then_ns > _LINES_EVERY_NS:
            steps, grown = self._lines_since(now_ns)
            self._usual_lines = {line: ns / steps for line, ns in grown.items()}
        if self._steps == 1:
            self._usual_ns = wall_ns  # The first step compiles, so it is no measure for events.
            return
        # Quick to fall and slow to rise.
        self._usual_ns = min(wall_ns, 1.1 * usual_ns + 1000)
        if not is_slow:
            self._usual_sites = recent

    def _in_events(self, recent: dict[int, int], excess_ns: float) -> list[Delay]:
        usual = {self._sites.all[key]: ns for key, ns in self._usual_sites.items()}
        events, spans = [], []
        for key, ns in recent.items():
            site = self._sites.all[key]
            delay = Delay(site, ns - usual.get(site, 0))
            if site.kind not in (Kind.SPAN, Kind.CALLBACK):
                events.append(delay)
            elif delay.ns > excess_ns / 2 and not self._is_whole_step(site, usual):
                spans.append(delay)
        # A span ends before those around it.
        return heapq.nlargest(2, events, key=lambda delay: delay.ns) + spans[:1]

    def _is_whole_step(self, span: Site, usual: dict[Site, int]) -> bool:
        """A span around all of a usual step's calls, or most of its time, tells nothing."""
        inside = [f"/{span.name}/" in f"/{site.scope}/" for site in usual if site.kind is Kind.OP]
        return (any(inside) and all(inside)) or usual.get(span, 0) > _WHOLE_STEP * self._usual_ns

    def _in_lines(self, now_ns: int) -> list[Delay]:
        steps, grown = self._lines_since(now_ns)
        more = [(ns - steps * self._usual_lines.get(line, 0), line) for line, ns in grown.items()]
        return [Delay(self._lines.path(line), ns) for ns, line in heapq.nlargest(1, more)]

    def _lines_since(self, now_ns: int) -> tuple[int, dict[int, float]]:
        """Return the steps since the last look at the lines, and the time that each has gained."""
        before, steps = self._lines_then, self._steps - self._step_then
        self._lines_then, self._step_then, self._then_ns = self._lines.so_far(), self._steps, now_ns
        return steps, {line: ns - before.get(line, 0) for line, ns in self._lines_then.items()}
