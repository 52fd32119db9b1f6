"""Statistics of the times that windows saw, which one stall does not move."""

import numpy as np

from nbprof._model.table import Column

_STALL = 3  # Times the median.
_MOST_PULL = 0.1  # By how much of the median one value may move the mean of a small group.
_RARE = 0.95  # A long time that is more common than this quantile is no accident.


def quantiles(groups: Column, values: Column, size: int, quantile: float) -> Column:
    """Return a quantile of each of `size` groups, rounded down to a value. An empty one has 0."""
    counts = np.bincount(groups, minlength=size)
    ordered = np.append(values[np.lexsort((values, groups))], 0)
    at = np.cumsum(counts) - counts + (quantile * (counts - 1)).astype(np.int64)
    return np.asarray(ordered[np.where(counts > 0, at, -1)], np.float64)


def clipped(groups: Column, values: Column, size: int) -> Column:
    """Return `values`, with each stall cut down to what is still usual in its group."""
    usual, rare = (quantiles(groups, values, size, quantile) for quantile in (0.5, _RARE))
    factor = np.minimum(1 + _MOST_PULL * np.bincount(groups, minlength=size), _STALL)
    return np.asarray(np.minimum(values, np.maximum(factor * usual, rare)[groups]))


def mirrored(
    lengths: Column, firsts: Column, before: Column, after: Column, longest_head: float = np.inf
) -> Column:
    """Return how much of the gaps around blocks of items each item stands for.

    The blocks begin at the indices `firsts`. A gap is taken to be like the same length of the
    block that it touches, or like all of the block if that is shorter. A gap before a block goes
    by no more of it than `longest_head`.
    """
    reach = np.concatenate([[0], np.cumsum(lengths)])
    lasts = np.append(firsts[1:], len(lengths))
    heads = np.clip(
        np.searchsorted(reach, reach[firsts] + np.minimum(before, longest_head)), firsts + 1, lasts
    )
    tails = np.clip(np.searchsorted(reach, reach[lasts] - after, "right") - 1, firsts, lasts - 1)
    begins, ends = np.concatenate([firsts, tails]), np.concatenate([heads, lasts])
    factors = np.concatenate([before, after]) / np.maximum(reach[ends] - reach[begins], 1e-9)
    steps = np.bincount(begins, factors, len(reach)) - np.bincount(ends, factors, len(reach))
    return np.asarray(np.maximum(np.cumsum(steps)[:-1], 0) * lengths)
