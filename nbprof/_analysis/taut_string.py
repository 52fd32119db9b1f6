"""The most even series that stays within bounds."""

import numpy as np

from nbprof._model.table import Column

_MAX_ROUNDS = 24


def taut_string(x: Column, low: Column, high: Column) -> Column:
    """Return the shortest path between `low` and `high`, which must agree at both ends.

    `x` must rise. Each round pins, between any two pins, the point that strays furthest.
    """
    low, high = low.copy(), high.copy()
    path, left = low.copy(), np.arange(len(x))
    for _ in range(_MAX_ROUNDS):
        is_free = low[left] < high[left]
        left = left[is_free | np.roll(is_free, 1) | np.roll(is_free, -1)]
        if not len(left):
            break
        is_pin = low[left] >= high[left]
        path[left] = line = np.interp(x[left], x[left[is_pin]], low[left[is_pin]])
        stray = np.maximum(low[left] - line, line - high[left]).clip(0)
        worst = np.maximum.reduceat(stray, np.flatnonzero(is_pin))[np.cumsum(is_pin) - 1]
        pinned = left[(stray == worst) | (worst == 0)]
        low[pinned] = high[pinned] = path[pinned] = path[pinned].clip(low[pinned], high[pinned])
    return np.asarray(path.clip(low, high))
