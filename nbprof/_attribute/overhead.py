"""What nbprof itself has added to each site, which no fix of the user's can save."""

from collections.abc import Mapping

import numpy as np

from nbprof._attribute.host_time import PROFILED_THREAD, Split
from nbprof._attribute.recording import Recording
from nbprof._attribute.rows import Rows
from nbprof._model.table import Column


class Overhead:
    """The hooks have timed themselves."""

    def __init__(self, recording: Recording, windows: Column) -> None:
        self._size, self._lookup_ns = len(recording.sites), recording.lookup_ns
        self._windows = windows
        site, *times = recording.hooks.T
        self._around_ns, self._inside_ns = (np.bincount(site, ns, self._size) for ns in times)
        self.launches = np.zeros(self._size)  # Of the profiled thread, by site.

    def add(self, rows: Rows, parts: Split) -> None:
        ours = rows.is_launch & (rows.thread == PROFILED_THREAD)
        self.launches += np.bincount(rows.site, ours, self._size)

    @property
    def around_ns(self) -> Column:
        """By site, the overhead that lies in the Python time of its line."""
        return self._around_ns + self._lookup_ns * self.launches

    def of_event(
        self, site: int, causes: Mapping[str, float], handed_ns: float, kernels_ns: float
    ) -> dict[str, float]:
        """Return the columns of a site's overhead, given its time by cause and its work."""
        host_ns = sum(causes.values()) - causes["wait_ns"]
        return {"overhead_ns": min(self._inside_ns[site], host_ns)}
