"""The steps of a capture, and the time split of each."""

import bisect
from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nbprof._analysis.intervals import overlap_ns
from nbprof._capture.host_time import Split
from nbprof._capture.log import Rows
from nbprof._capture.packed import Packed
from nbprof._model.table import Column
from nbprof._model.trace import Steps

MAX_STEPS = 4_000_000

_SUMS = ("calls", "compile", "dispatch", "transfer", "wait")  # Python is whatever they leave.


class _Sums(NamedTuple):
    """Of some rows, by step. The last may be of a step that has yet to end."""

    first: int
    columns: list[Packed]

    @property
    def extent(self) -> tuple[int, int]:
        return self.first, len(self.columns[0].rest)

    @classmethod
    def of(cls, rows: Rows, parts: Split, thread: int, ends: Sequence[int]) -> "_Sums":
        first = bisect.bisect_left(ends, int(rows.end.min()))
        last = bisect.bisect_left(ends, int(rows.end.max()))
        step, ours = (
            np.searchsorted(np.array(ends[first:last], np.int64), rows.end),
            rows.thread == thread,
        )
        weights = [rows.is_launch, *(getattr(parts, name) * ours for name in _SUMS[1:])]
        return cls(first, [Packed.of(np.rint(np.bincount(step, each))) for each in weights])


class StepLog:
    """Events are recorded only in steps that are, so an event's end tells its step."""

    def __init__(self) -> None:
        self.numbers, self.begins, self.ends = array("q"), array("q"), array("q")
        self.unlisted = 0
        self.folded: list[_Sums] = []

    def add(self, number: int, begin_ns: int, end_ns: int) -> None:
        if len(self.ends) < MAX_STEPS:
            self.numbers.append(number)
            self.begins.append(begin_ns)
            self.ends.append(end_ns)
        else:
            self.unlisted += 1

    def fold(self, rows: Rows, parts: Split, profiled_thread: int) -> None:
        """Keep the sums of rows that are dropped."""
        sums = _Sums.of(rows, parts, profiled_thread, self.ends)
        if self.folded and self.folded[-1].extent == sums.extent:  # A long step, or no steps.
            pairs = zip(self.folded.pop().columns, sums.columns, strict=True)
            sums = _Sums(sums.first, [Packed.of(a.unpack() + b.unpack()) for a, b in pairs])
        self.folded.append(sums)

    def copy(self) -> "StepLog":
        twin = StepLog()
        twin.numbers, twin.begins, twin.ends = self.numbers[:], self.begins[:], self.ends[:]
        twin.unlisted, twin.folded = self.unlisted, list(self.folded)
        return twin


class StepTotals:
    def __init__(self, steps: StepLog, profiled_thread: int) -> None:
        self._steps, self._thread = steps, profiled_thread
        self._sums = np.zeros((len(_SUMS), len(steps.ends) + 1))
        for sums in steps.folded:
            self._add(sums)

    def add(self, rows: Rows, parts: Split) -> None:
        if len(self._steps.ends) and len(rows.end):
            self._add(_Sums.of(rows, parts, self._thread, self._steps.ends))

    def table(self, active: Column, origin_ns: int) -> Steps:
        steps = self._steps
        number, begin, end = (
            np.array(v, np.int64) for v in (steps.numbers, steps.begins, steps.ends)
        )
        calls, *times = self._sums[:, :-1]
        wall_ns = overlap_ns(active, begin, end)
        return Steps.of(
            len(number),
            number=number,
            start_ns=np.maximum(begin - origin_ns, 0),
            end_ns=end - origin_ns,
            wall_ns=wall_ns,
            calls=calls,
            python_ns=np.maximum(wall_ns - sum(times), 0),
            **{f"{name}_ns": values for name, values in zip(_SUMS[1:], times, strict=True)},
        )

    def _add(self, sums: _Sums) -> None:
        for total, column in zip(self._sums, sums.columns, strict=True):
            values = column.unpack()
            total[sums.first : sums.first + len(values)] += values
