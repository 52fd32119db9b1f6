"""From the work that each source does in a kernel to its share of the kernel's time."""

import math
from collections import Counter, defaultdict
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from nbprof._program.stacks import SourceStack

_MAX_SOURCES = 256  # Of one kernel.
_SMALLEST_SHARE = 0.0005
ROUNDING = 1e-6
_MAX_EXCEPTIONS = 32  # The regions with most work. Trying every one would take quadratic time.
# Where the data decide how often a part of a kernel runs, both of these counts are tried.
PASSES, BRANCH_RUNS = (1, 32), (1 / 32, 1)


class Source(NamedTuple):
    stack: SourceStack
    scope: str
    phase: str
    is_inferred: bool = False  # The program does not name it for this work.


Efforts = dict[Source, float]


class Region(NamedTuple):
    """A loop or a branch whose count depends on the data."""

    name: str
    counts: tuple[float, float]


ByRegions = defaultdict[tuple[Region, ...], defaultdict[Source, float]]


def shares_of(efforts: ByRegions) -> Efforts:
    """Return the shares, largest first. What the data decide is left out of them."""
    shares = _least_shares(efforts)
    large = [pair for pair in shares.items() if pair[1] > _SMALLEST_SHARE]
    kept = sorted(large, key=lambda pair: -pair[1])[:_MAX_SOURCES]
    scale = sum(shares.values()) / (sum(share for _, share in kept) or 1)
    return {source: share * scale for source, share in kept}


def _least_shares(efforts: ByRegions) -> Efforts:
    """Return the least share of each source, over the counts that its regions may have."""
    if len(efforts) == 1:
        [part] = efforts.values()
        total = sum(part.values())
        return {source: work / total for source, work in part.items() if total > 0}
    sources = list(dict.fromkeys(source for part in efforts.values() for source in part))
    weights = Counter[Region]()
    for around, part in efforts.items():
        weights.update(dict.fromkeys(around, sum(part.values())))
    # All have their low count, or all their high one, with the exception of one at most.
    odd_ones = (None, *(region for region, _ in weights.most_common(_MAX_EXCEPTIONS)))
    trials = [(is_high, odd) for is_high in (False, True) for odd in odd_ones]
    row_of = {source: row for row, source in enumerate(sources)}
    totals = np.zeros((len(sources), len(trials)))
    for around, part in efforts.items():
        counts = [math.prod(x.counts[high != (x == odd)] for x in around) for high, odd in trials]
        totals[[row_of[source] for source in part]] += np.outer(list(part.values()), counts)
    shares = totals / np.maximum(totals.sum(axis=0), 1e-30)
    least = defaultdict(float, zip(sources, shares.min(axis=1).tolist(), strict=True))
    # A line that is called from several regions can have a sure share, although its calls don't.
    by_line = defaultdict(list)
    for at, source in enumerate(sources):
        by_line[source.stack[-1:]].append(at)
    for rows in by_line.values():
        more = shares[rows].sum(axis=0).min() - shares[rows].min(axis=1).sum()
        if more > _SMALLEST_SHARE:
            stack = _common_ends([sources[at].stack for at in rows])
            least[sources[rows[0]]._replace(stack=stack)] += float(more)
    return least


def _common_ends(stacks: list[SourceStack]) -> SourceStack:
    """Return the frames that all stacks begin with, and those that all end with."""

    def common(stacks: list[SourceStack]) -> SourceStack:
        levels = takewhile(lambda frames: len(set(frames)) == 1, zip(*stacks, strict=False))
        return tuple(frames[0] for frames in levels)

    outer = common(stacks)
    return outer + common([stack[len(outer) :][::-1] for stack in stacks])[::-1]
