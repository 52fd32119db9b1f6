"""The time split of each step."""

import numpy as np

from nbprof._analysis.intervals import covering, overlap_ns
from nbprof._capture.host_time import Split
from nbprof._capture.log import Rows
from nbprof._capture.recording import Recording
from nbprof._model.trace import Steps


class StepTotals:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._number, self._begin, self._end = np.array(recording.steps, np.int64).reshape(-1, 3).T
        names = ("calls", "python", "compile", "dispatch", "transfer", "wait")
        self._sums = {name: np.zeros(len(self._number)) for name in names}
        self._logged_until_ns = 0

    def add(self, rows: Rows, parts: Split) -> None:
        if not len(self._number):
            return
        self._logged_until_ns = int(rows.end[rows.is_launch].max(initial=self._logged_until_ns))
        step = covering(self._begin, self._end, rows.end - 1)
        inside, ours = step >= 0, rows.thread == self._recording.profiled_thread
        values = {"calls": rows.is_launch} | {k: part * ours for k, part in vars(parts).items()}
        for name, weights in values.items():
            self._sums[name] += np.bincount(step[inside], weights[inside], len(self._number))

    def table(self) -> Steps:
        recording = self._recording
        wall_ns = overlap_ns(recording.active, self._begin, self._end)
        lost = (self._end > self._logged_until_ns) & bool(recording.dropped)
        sums = {name: np.where(lost, np.nan, values) for name, values in self._sums.items()}
        calls = sums.pop("calls")
        del sums["python"]  # It is whatever the others leave.
        return Steps.of(
            len(self._number),
            number=self._number,
            start_ns=np.maximum(self._begin - recording.origin_ns, 0),
            end_ns=self._end - recording.origin_ns,
            wall_ns=wall_ns,
            calls=calls,
            python_ns=np.maximum(wall_ns - sum(sums.values()), 0),
            **{f"{name}_ns": values for name, values in sums.items()},
        )
