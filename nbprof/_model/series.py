"""Thins a long series of samples."""

import numpy as np

from nbprof._model.table import Column


def outline(times_ns: Column, values: Column, limit: int) -> Column:
    """Return the indices of at most `limit` samples that keep a series' peaks, dips and end.

    The samples must be in time order.
    """
    if len(values) <= limit:
        return np.arange(len(values))
    width_ns = (times_ns[-1] - times_ns[0]) // max(limit // 3, 1) + 1
    bucket = (times_ns - times_ns[0]) // width_ns
    firsts = np.flatnonzero(np.append(True, np.diff(bucket) != 0))
    extremes = [np.lexsort((signed, bucket))[firsts] for signed in (values, -values)]
    return np.unique(np.concatenate([*extremes, np.append(firsts[1:], len(values)) - 1]))
