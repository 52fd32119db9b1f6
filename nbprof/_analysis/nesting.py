"""Stacks intervals in rows, so that no two in a row overlap."""

import heapq

import numpy as np

from nbprof._model.table import Column

_MAX_PASSES = 12


def rows_of(starts: Column, ends: Column) -> Column:
    """Return the first free row for each interval, so that a nested one lies below its parent.

    The intervals must be sorted by start, with the longer first where they start together.
    """
    rows = np.zeros(len(starts), np.int32)
    left = np.arange(len(starts))
    depth = 0
    while len(left) and depth < _MAX_PASSES:
        reach = np.maximum.accumulate(ends[left])
        is_root = np.append(True, starts[left[1:]] >= reach[:-1])
        family = np.cumsum(is_root) - 1
        # A family in which something outlasts its root is not a tree, and cannot be peeled.
        tangled = np.zeros(family[-1] + 1, bool)
        tangled[family[~is_root & np.append(False, reach[1:] > reach[:-1])]] = True
        odd = left[tangled[family]]
        rows[odd] = depth + _one_by_one(starts[odd], ends[odd])
        left = left[~is_root & ~tangled[family]]
        depth += 1
        rows[left] = depth
    rows[left] = depth + _one_by_one(starts[left], ends[left])
    return rows


def own_ns(rows: Column, starts: Column, ends: Column) -> Column:
    """Return each interval's length less that of those in the next row that begin inside it.

    The intervals must be sorted by row and then by start.
    """
    own = ends - starts
    edges = np.searchsorted(rows, np.arange(rows.max(initial=-1) + 2)).tolist()
    for above, below, last in zip(edges, edges[1:], edges[2:], strict=False):
        begin, end = starts[below:last], ends[below:last]
        parent = above + np.maximum(np.searchsorted(starts[above:below], begin, "right") - 1, 0)
        inside = np.minimum(end, ends[parent]) - np.maximum(begin, starts[parent])
        np.subtract.at(own, parent, np.maximum(inside, 0))
    return np.asarray(own)


def _one_by_one(starts: Column, ends: Column) -> Column:
    busy: list[tuple[int, int]] = []
    free: list[int] = []
    rows = []
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        while busy and busy[0][0] <= start:
            heapq.heappush(free, heapq.heappop(busy)[1])
        rows.append(heapq.heappop(free) if free else len(busy))
        heapq.heappush(busy, (end, rows[-1]))
    return np.array(rows, np.int32)
