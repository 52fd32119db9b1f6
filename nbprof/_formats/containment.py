"""Works out which events lie inside which, from their times alone."""

import numpy as np

from nbprof._formats import limits
from nbprof._model.table import Column


def parents_of(tracks: Column, starts: Column, ends: Column) -> Column:
    """Return for each interval the innermost one on its track that holds all of it, or -1.

    Of two that coincide, the first holds the second. An instant holds nothing.
    """
    order = np.lexsort((-ends, starts, tracks))
    tracks, ends = tracks[order], ends[order]
    needed = np.maximum(ends, starts[order] + 1)
    above = np.arange(-1, len(order) - 1)
    above[1:][tracks[1:] != tracks[:-1]] = -1
    left = np.flatnonzero(above >= 0)
    rounds = 0
    while len(left := left[ends[above[left]] < needed[left]]):
        limits.check_nesting(rounds := rounds + 1)
        # What is too short to hold the candidate is too short for this one as well.
        above[left] = above[above[left]]
        left = left[above[left] >= 0]
    parents = np.empty(len(order), np.int64)
    parents[order] = np.append(order, -1)[above]
    return parents


def innermost_ns(tracks: Column, starts: Column, ends: Column) -> Column:
    """Return how long each interval is the last one to have begun of those that are open."""
    on, times = np.tile(tracks, 2), np.append(starts, ends)
    order = np.lexsort((times, on))
    on, times = on[order], times[order]
    owners = parents_of(np.append(tracks, on), np.append(starts, times), np.append(ends, times))
    return np.bincount(owners[len(tracks) : -1] + 1, np.diff(times), len(tracks) + 1)[1:]


def depths_of(parents: Column) -> Column:
    depths, above = (parents >= 0).astype(np.int32), parents.copy()
    left = np.flatnonzero(above >= 0)
    while len(left):
        depths[left] += depths[above[left]]
        above[left] = above[above[left]]
        left = left[above[left] >= 0]
    limits.check_nesting(int(depths.max(initial=0)))
    return depths


def nearest(parents: Column, is_wanted: Column, events: Column) -> Column:
    """Return for each of `events` itself or the nearest wanted one around it, or -1."""
    found = events.copy()
    left = np.flatnonzero(found >= 0)
    while len(left := left[~is_wanted[found[left]]]):
        found[left] = parents[found[left]]
        left = left[found[left] >= 0]
    return found
