"""Arithmetic on arrays of time intervals."""

import numpy as np

from nbprof._model.table import Column


def exclusive_ns(starts: Column, ends: Column, is_container: Column) -> Column:
    """Share out the time that the intervals cover, so that each instant counts once.

    Overlapping intervals split an instant evenly. Containers, such as a loop around its body,
    get only the instants in which nothing else runs.
    """
    edges = np.unique(np.concatenate([starts, ends]))
    first, last = np.searchsorted(edges, starts), np.searchsorted(edges, ends)

    def active(chosen: Column) -> Column:
        opened = np.bincount(first[chosen], minlength=len(edges))
        return np.cumsum(opened - np.bincount(last[chosen], minlength=len(edges)))[:-1]

    def gained(shares: Column) -> Column:
        total = np.concatenate([[0], np.cumsum(shares)])
        return np.asarray(total[last] - total[first])

    widths, leaves, containers = np.diff(edges), active(~is_container), active(is_container)
    to_containers = np.where(leaves == 0, widths / np.maximum(containers, 1), 0)
    return np.where(is_container, gained(to_containers), gained(widths / np.maximum(leaves, 1)))


def covering(starts: Column, ends: Column, times: Column) -> Column:
    """Return for each time the index of an interval that holds it, or -1."""
    if not len(starts):
        return np.full(len(times), -1)
    order = np.argsort(starts, kind="stable")
    # Where intervals overlap, the one that began first keeps the time until it ends.
    reach = np.maximum.accumulate(ends[order])
    at = np.minimum(np.searchsorted(reach, times, side="right"), len(order) - 1)
    return np.where((starts[order][at] <= times) & (times < reach[at]), order[at], -1)


def overlap_ns(stretches: Column, begins: Column, ends: Column) -> Column:
    """Return how much of each interval lies in `stretches`: sorted, disjoint rows of begin, end."""
    return np.asarray(_covered_before(stretches, ends) - _covered_before(stretches, begins))


def _covered_before(stretches: Column, times: Column) -> Column:
    starts, ends = stretches.T
    if not len(starts):
        return np.zeros(len(times), np.int64)
    total = np.concatenate([[0], np.cumsum(ends - starts)])
    begun = np.searchsorted(starts, times, side="right")
    unfinished = np.maximum(ends[np.maximum(begun - 1, 0)] - times, 0) * (begun > 0)
    return np.asarray(total[begun] - unfinished)


def united(starts: Column, ends: Column) -> Column:
    """Return the stretches that any of the intervals covers."""
    order = np.argsort(starts, kind="stable")
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    is_first = np.append(True, starts[1:] > reach[:-1])[: len(starts)]
    return np.stack([starts[is_first], reach[np.roll(is_first, -1)]], axis=1)


def without(stretches: Column, holes: Column) -> Column:
    """Return the time of `stretches` that lies in none of the stretches `holes`."""
    edges = np.concatenate([[0], holes.ravel(), [np.iinfo(np.int64).max // 2]])
    return intersection(stretches, edges.reshape(-1, 2))


def intersection(first: Column, second: Column) -> Column:
    """Return the time that lies in both, as stretches like theirs."""
    edges = np.unique(np.concatenate([first.ravel(), second.ravel()]))
    begins, ends = edges[:-1], edges[1:]
    is_shared = (overlap_ns(first, begins, ends) > 0) & (overlap_ns(second, begins, ends) > 0)
    return np.stack([begins[is_shared], ends[is_shared]], axis=1)
