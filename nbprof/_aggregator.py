"""Counts events by the call stack that caused them."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any, Self

from nbprof._analysis.branches import Branch
from nbprof._errors import OptionError
from nbprof._frames import Classifier, locate, walk_here
from nbprof._model import Location
from nbprof._units import counted


class StackAggregator:
    """A tree of call stacks, with a count for each.

    A branch holds the user's frames alone, outermost first.
    """

    def __init__(self) -> None:
        self._classifier = Classifier()
        self._lock = threading.Lock()
        self._counts: Counter[Branch] = Counter()
        self._last: Branch = ()

    @classmethod
    def _of(cls, counts: Iterable[tuple[Branch, int]], last: Branch) -> Self:
        aggregator = cls()
        for branch, count in counts:
            aggregator._counts[branch] += count
        aggregator._last = last
        return aggregator

    def increment(self, count: int = 1) -> None:
        """Add `count` events to the branch that ends at the calling line."""
        if not isinstance(count, Integral) or count < 0:
            raise OptionError(f"count must be a whole number that is 0 or more, not {count!r}.")
        if not count:
            return
        path = self._classifier.path(walk_here())
        frames = [frame for frame in path if not frame.library] or path[-1:]
        branch = tuple(map(locate, frames))
        with self._lock:
            self._counts[branch] += int(count)
            self._last = branch

    @property
    def total_events(self) -> int:
        return self._counts.total()

    @property
    def unique_branches(self) -> int:
        return len(self._counts)

    @property
    def last_branch(self) -> list[Location]:
        """The branch of the latest event, outermost frame first."""
        return list(self._last)

    def reset(self) -> None:
        with self._lock:
            self._counts.clear()
            self._last = ()

    def render(self, counts: bool = True) -> str:
        """Return the tree as text, with the busiest branches first."""
        with self._lock:
            branches = list(self._counts.items())
        return "\n".join(
            f"{'  ' * depth}{at} in {at.function}{f' [{count}]' * counts}  {at.code}".rstrip()
            for depth, at, count in _depth_first(branches)
        )

    def __repr__(self) -> str:
        events, count = counted(self.total_events, "event"), self.unique_branches
        return f"<StackAggregator: {events} on {count:,} branch{'' if count == 1 else 'es'}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(f"{self!r}\n{self.render()}".rstrip())

    def _repr_html_(self) -> str:
        from nbprof._views import counts

        with self._lock:
            branches = list(self._counts.items())
        return counts.render(branches, _depth_first(branches))


def _depth_first(branches: list[tuple[Branch, int]]) -> Iterator[tuple[int, Location, int]]:
    # A loop, because the user's recursion may be as deep as Python allows.
    todo = [(-1, branches)]
    while todo:
        depth, group = todo.pop()
        if depth >= 0:
            yield depth, group[0][0][depth], sum(count for _, count in group)
        children: dict[Location, list[tuple[Branch, int]]] = {}
        for branch, count in group:
            if len(branch) > depth + 1:
                children.setdefault(branch[depth + 1], []).append((branch, count))
        ranked = sorted(children.values(), key=lambda rows: -sum(count for _, count in rows))
        todo.extend((depth + 1, rows) for rows in reversed(ranked))
