"""Notes when the work of each step has finished, which can be long after the host ended the step.

A step whose work goes on leaves an array that is ready once that work is done. `Launches` looks at
these whenever it looks at its own, and waits for them in order.
"""

import math
from array import array
from collections import deque
from collections.abc import Callable
from time import perf_counter_ns
from typing import TYPE_CHECKING, Any

import numpy as np

from nbprof._jax import arrays
from nbprof._model.table import Column

if TYPE_CHECKING:
    from nbprof._record.launches import Launch


class StepEnd:
    """The last launch of a step, and of any steps after it that launched nothing."""

    __slots__ = ("launch", "result", "steps")

    def __init__(self, launch: "Launch", result: Any) -> None:
        self.launch, self.result = launch, result
        self.steps: list[tuple[int, int]] = []  # The row of each, and when the host ended it.


class StepEnds:
    def __init__(self) -> None:
        self.pending: deque[StepEnd] = deque()
        self.has_lost_one = False  # A call took its result by donation, so it told nothing.
        # For each step, the least and the most time by which its work outlasted it.
        self._lags = array("f")
        self._seen_ns = 0  # The oldest of `pending` was unfinished until then.
        self._found: tuple[list[tuple[int, int]], int] = (
            [],
            0,
        )  # The last to finish alone, and when.

    def add(self, row: int, end_ns: int, end: StepEnd | None) -> None:
        """Take note of a step whose work goes on. With no `end`, nothing will tell how long."""
        self._write(row, 0, math.inf)
        if end is not None:
            end.steps.append((row, end_ns))
            if len(end.steps) == 1:
                self.pending.append(end)

    def look(self, *, waited: bool = False) -> None:
        """Let go of those that have finished. With `waited`, the thread has just been woken."""
        finished = []
        while end := self.pending[0] if self.pending else None:
            if (is_ready := arrays.is_ready(end.result)) is False:
                break
            if self.pending and self.pending[0] is end:  # Atomic with the next.
                del self.pending[0]
                self.has_lost_one |= is_ready is None
                finished += [end] if is_ready else []
        now_ns = perf_counter_ns()
        seen_ns, self._seen_ns = self._seen_ns, now_ns
        for end in finished:
            self._settle(end.steps, now_ns if waited and len(finished) == 1 else seen_ns, now_ns)
        if finished:
            self._found = finished[0].steps if len(finished) == 1 else [], now_ns

    def look_after_full_queue(self, begin_ns: int) -> None:
        """A call that found the queue full went on when a launch finished, whatever else it did."""
        self.look()
        steps, found_ns = self._found
        if found_ns > begin_ns and self.pending:
            self._settle(steps, found_ns, found_ns)

    def wait_for_oldest(self, may_wait: Callable[["Launch"], bool]) -> bool:
        if (end := self.pending[0] if self.pending else None) is None or not may_wait(end.launch):
            return False
        arrays.wait_for(end.result)
        return True

    def lags(self, steps: int) -> Column:
        """Return a row of the least and the most for each step. Any thread may."""
        known = np.array(self._lags[: 2 * steps], np.float32)
        return np.pad(known, (0, 2 * steps - len(known))).reshape(-1, 2)

    def clear(self) -> None:
        self.pending.clear()
        self._lags = array("f")

    def _settle(self, steps: list[tuple[int, int]], earliest_ns: int, latest_ns: int) -> None:
        for row, end_ns in steps:
            self._write(row, max(earliest_ns - end_ns, 0), max(latest_ns - end_ns, 0))

    def _write(self, row: int, least_ns: float, most_ns: float) -> None:
        lags = self._lags
        if (missing := 2 * row + 2 - len(lags)) > 0:
            lags.frombytes(bytes(missing * lags.itemsize))
        lags[2 * row], lags[2 * row + 1] = least_ns, most_ns
