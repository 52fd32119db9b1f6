"""The time split of each step. An event's end tells which step it belongs to."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from nbprof._attribute.host_time import PROFILED_THREAD, Split
from nbprof._attribute.packed import Packed
from nbprof._attribute.rows import Rows
from nbprof._model.intervals import overlap_ns
from nbprof._model.steps import Steps
from nbprof._model.table import Column

_SUMS = ("calls", "compile", "dispatch", "transfer", "wait")  # Python is whatever they leave.


class StepSums(NamedTuple):
    """Of some rows, by step. The last may be of a step that has yet to end."""

    first: int
    columns: list[Packed]

    @property
    def extent(self) -> tuple[int, int]:
        return self.first, len(self.columns[0].rest)

    @classmethod
    def of(cls, rows: Rows, parts: Split, ends: Column) -> "StepSums":
        step, ours = np.searchsorted(ends, rows.end), rows.thread == PROFILED_THREAD
        first = int(step.min())
        weights = [rows.is_launch, *(getattr(parts, name) * ours for name in _SUMS[1:])]
        return cls(first, [Packed.of(np.rint(np.bincount(step - first, w))) for w in weights])

    def plus(self, other: "StepSums") -> "StepSums":
        pairs = zip(self.columns, other.columns, strict=True)
        return StepSums(self.first, [Packed.of(a.unpack() + b.unpack()) for a, b in pairs])


class StepTotals:
    def __init__(self, steps: Column, dropped: Iterable[StepSums]) -> None:
        """A step has its number, begin and end, and then any bounds on its lag. -1 is no bound."""
        self._number, self._begin, self._end, *lags = np.ascontiguousarray(steps.T)
        bounds = (np.where(ns < 0, np.inf, ns) for ns in lags)
        self._lags = dict(zip(("least_lag_ns", "most_lag_ns"), bounds, strict=False))
        self._sums = np.zeros((len(_SUMS), len(steps) + 1))
        for sums in dropped:
            self._add(sums)

    def add(self, rows: Rows, parts: Split) -> None:
        if len(self._end):
            self._add(StepSums.of(rows, parts, self._end))

    def table(self, active: Column, origin_ns: int) -> Steps:
        calls, *times = self._sums[:, :-1]
        wall_ns = overlap_ns(active, self._begin, self._end)
        return Steps.of(
            len(self._number),
            number=self._number,
            start_ns=np.maximum(self._begin - origin_ns, 0),
            end_ns=self._end - origin_ns,
            wall_ns=wall_ns,
            calls=calls,
            python_ns=np.maximum(wall_ns - sum(times), 0),
            **self._lags,
            **{f"{name}_ns": values for name, values in zip(_SUMS[1:], times, strict=True)},
        )

    def _add(self, sums: StepSums) -> None:
        for total, column in zip(self._sums, sums.columns, strict=True):
            stretch = total[sums.first : sums.first + len(column.rest)]
            stretch += column.unpack()[: len(stretch)]
