"""What nbprof itself has added to each site, which no fix of the user's can save."""

from collections.abc import Mapping

import numpy as np

from nbprof._attribute.host_time import PROFILED_THREAD, Split
from nbprof._attribute.recording import Recording
from nbprof._attribute.rows import Rows
from nbprof._model.intervals import overlap_ns
from nbprof._model.table import Column

MIN_UNTRACED = 3  # Events of a site outside the windows, to tell how long they usually take.


class Overhead:
    """The hooks have timed themselves. The tracer's cost shows beside a site's untraced events."""

    def __init__(self, recording: Recording, windows: Column) -> None:
        self._size, self._lookup_ns = len(recording.sites), recording.lookup_ns
        self._windows = windows
        site, *times = recording.hooks.T
        self._around_ns, self._inside_ns = (np.bincount(site, ns, self._size) for ns in times)
        self.launches = np.zeros(self._size)  # Of the profiled thread, by site.
        # By site, outside and inside windows: events, their host time, and their inline work.
        self._sums = np.zeros((3, self._size, 2))

    def add(self, rows: Rows, parts: Split) -> None:
        ours = rows.thread == PROFILED_THREAD
        self.launches += np.bincount(rows.site, ours & rows.is_launch, self._size)
        cell = 2 * rows.site.astype(np.int64) + (
            overlap_ns(self._windows, rows.begin, rows.end) > 0
        )
        values = rows.is_event, parts.dispatch + parts.transfer, parts.wait * rows.is_launch
        for sums, weights in zip(self._sums, values, strict=True):
            sums += np.bincount(cell, weights * ours, 2 * self._size).reshape(-1, 2)

    @property
    def around_ns(self) -> Column:
        """By site, the overhead that lies in the Python time of its line."""
        return self._around_ns + self._lookup_ns * self.launches

    def of_event(
        self, site: int, causes: Mapping[str, float], handed_ns: float, kernels_ns: float
    ) -> dict[str, float]:
        """Return the columns of a site's overhead, given its time by cause and its work."""
        (untraced, traced), *times = self._sums[:, site].tolist()
        slowed_ns = waited_ns = 0.0
        if untraced >= MIN_UNTRACED:
            slowed_ns, waited_ns = (max(ns - traced * usual / untraced, 0) for usual, ns in times)
        # Some of the waiting may have been given to the tracer, or to other work, already.
        waited_ns -= max(sum(times[1]) - handed_ns, 0)
        host_ns = sum(causes.values()) - causes["wait_ns"]
        return {
            "overhead_ns": min(self._inside_ns[site] + slowed_ns, host_ns),
            "wait_overhead_ns": min(max(waited_ns, 0), handed_ns),
        }
