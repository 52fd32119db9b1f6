"""When a session was recording. Any thread may pause or resume it."""

import threading
from array import array
from time import perf_counter_ns

import numpy as np

from nbprof._model.table import Column

MAX_PAUSES = 1_000_000


class ActiveTime:
    def __init__(self) -> None:
        self.is_recording = False
        self.others_count = False  # Even though the profiled thread, which makes this, does not.
        self._profiled = threading.get_ident()
        self.clear()

    def clear(self) -> None:
        """Only while it is not recording."""
        self._edges = array("q")  # When recording began, ended, began again...
        self.unlisted_pause_ns = 0
        self.latest_edge_ns = 0
        self._earlier_ns = 0  # The time recorded before the latest edge.

    def counts(self) -> bool:
        """Tell whether what the calling thread does now is to be recorded."""
        return self.is_recording or (self.others_count and threading.get_ident() != self._profiled)

    def until(self, now_ns: int) -> int:
        """Return the time that has been recorded."""
        return self._earlier_ns + (now_ns - self.latest_edge_ns if self.is_recording else 0)

    def switch(self, is_recording: bool, at_ns: int = 0) -> None:
        edge, is_full = array("q", [at_ns or perf_counter_ns()]), len(self._edges) > 2 * MAX_PAUSES
        # Atomic from here on.
        if is_recording == self.is_recording:
            return
        if edge[0] < self.latest_edge_ns:
            edge[0] = self.latest_edge_ns
        since_ns = edge[0] - self.latest_edge_ns
        if is_recording and is_full:
            self.unlisted_pause_ns += since_ns
            del self._edges[-1]
        else:
            self._edges += edge
            self._earlier_ns += 0 if is_recording else since_ns
        self.is_recording, self.latest_edge_ns = is_recording, edge[0]

    def stretches(self) -> Column:
        """Return the begin and the end of each stretch that was recorded, up to now."""
        edges = self._edges[:]
        if len(edges) % 2:
            edges.append(perf_counter_ns())
        return np.array(edges, np.int64).reshape(-1, 2)
