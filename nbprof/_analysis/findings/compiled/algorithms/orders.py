"""The cheapest order in which to multiply some arrays, as an `einsum` would write them."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

Labels = frozenset[int]  # One for each axis. Axes that are summed or batched together share one.

# A thin product is bound by memory. Moving an element takes about as long as this many FLOPs.
FLOPS_PER_ELEMENT = 24


class Order(NamedTuple):
    cost: float  # In FLOPs, with the elements that are moved.
    flops: float
    factors: tuple[int, ...]
    halves: tuple["Order", ...] = ()


def cheapest(factors: Sequence[Labels], result: Labels, sizes: Mapping[int, int]) -> Order:
    """Try every order, so the time triples with each factor."""
    everything = 2 ** len(factors) - 1

    def members(chosen: int) -> tuple[int, ...]:
        return tuple(at for at in range(len(factors)) if chosen >> at & 1)

    @cache
    def kept(chosen: int) -> Labels:
        own, others = (
            Labels().union(*(factors[at] for at in members(part)))
            for part in (chosen, everything ^ chosen)
        )
        return own & (others | result)

    @cache
    def size(labels: Labels) -> int:
        return math.prod(sizes[label] for label in labels)

    def joined(left: int, right: int) -> Order:
        halves = best(left), best(right)
        flops, made = 2 * size(kept(left) | kept(right)), size(kept(left | right))
        moved = size(kept(left)) + size(kept(right)) + made
        return Order(
            flops + FLOPS_PER_ELEMENT * moved + halves[0].cost + halves[1].cost,
            flops + halves[0].flops + halves[1].flops,
            halves[0].factors + halves[1].factors,
            halves,
        )

    @cache
    def best(chosen: int) -> Order:
        lowest = chosen & -chosen
        if chosen == lowest:
            return Order(0, 0, members(chosen))
        lefts = (left for left in range(lowest, chosen, 2 * lowest) if left & chosen == left)
        return min(joined(left, chosen ^ left) for left in lefts)

    return best(everything)
