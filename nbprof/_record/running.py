"""The log of whose work was unfinished when. See `Recording.running`."""

import itertools
from array import array
from collections.abc import Collection

import numpy as np

from nbprof._attribute.recording import Certainty
from nbprof._model.table import Column

MAX_ROWS = 1_000_000


class RunningLog:
    def __init__(self) -> None:
        self._rows = array("q")

    def add(self, sites: Collection[int], since_ns: int, until_ns: int, *, is_seen: bool) -> None:
        """Share a stretch evenly among `sites`, of which any may have had it."""
        rows, count = self._rows, len(sites)
        certainty = Certainty.ONE_OF_SEVERAL if is_seen and count > 1 else int(is_seen)
        edges = [since_ns + (until_ns - since_ns) * at // count for at in range(count + 1)]
        for site, (begin_ns, end_ns) in zip(sites, itertools.pairwise(edges), strict=True):
            if rows and rows[-4] == site and rows[-2] == begin_ns and rows[-1] == certainty:
                rows[-2] = end_ns
            elif len(rows) < 4 * MAX_ROWS:
                rows.extend((site, begin_ns, end_ns, certainty))

    def read(self) -> Column:
        return np.array(self._rows[:], np.int64).reshape(-1, 4)
