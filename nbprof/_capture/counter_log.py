"""The values that were given to `counter`."""

import math
from array import array
from collections import deque
from typing import Any, NamedTuple

import numpy as np

from nbprof._analysis.coarsen import outline
from nbprof._capture.readiness import is_ready
from nbprof._model.table import Column

MAX_SAMPLES = 1_000_000

_FIELDS = 3  # Site id, thread and time.


class Samples(NamedTuple):
    site: Column
    thread: Column
    time_ns: Column
    value: Column
    thinned: int  # How many more there were.


class CounterLog:
    """Callers take turns."""

    def __init__(self) -> None:
        self._places, self._values = array("q"), array("d")
        self._unread: deque[tuple[tuple[int, int, int], Any]] = deque()  # Values still on a device.
        self._thinned = 0

    def add(self, site: int, thread: int, time_ns: int, value: Any) -> None:
        if type(value) is float:
            self._store((site, thread, time_ns), value)
        else:
            self._unread.append(((site, thread, time_ns), value))

    def read_ready(self) -> None:
        """Turn the values that are JAX scalars into numbers, where that takes no waiting."""
        while self._unread:
            place, scalar = self._unread[0]
            try:
                if is_ready(scalar) is False:
                    break
                value = float(scalar)
            except RuntimeError:  # Donated before its value was there.
                value = math.nan
            self._unread.popleft()
            self._store(place, value)

    def samples(self) -> Samples:
        """Return them in time order, with NaN for those that are still being computed."""
        unread = array("q", [number for place, _ in self._unread for number in place])
        places = np.array(self._places + unread, np.int64).reshape(-1, _FIELDS)
        values = np.append(self._values[:], [math.nan] * len(self._unread))
        order = np.argsort(places[:, 2], kind="stable")
        site, thread, time_ns = places[order].T
        return Samples(site, thread, time_ns, values[order], self._thinned)

    def _store(self, place: tuple[int, int, int], value: float) -> None:
        self._places.extend(place)
        self._values.append(value)
        if len(self._values) > MAX_SAMPLES:
            self._thin()

    def _thin(self) -> None:
        """Keep each counter's extremes in each stretch of time. A rare one stays whole."""
        places, values = np.array(self._places).reshape(-1, _FIELDS), np.array(self._values)
        order = np.lexsort((places[:, 2], places[:, 0]))
        series = np.split(order, np.flatnonzero(np.diff(places[order, 0])) + 1)
        share = max(MAX_SAMPLES // 2 // len(series), 3)
        kept = np.concatenate([own[outline(places[own, 2], values[own], share)] for own in series])
        self._thinned += len(values) - len(kept)
        self._places, self._values = (
            array("q", places[kept].tobytes()),
            array("d", values[kept].tobytes()),
        )
