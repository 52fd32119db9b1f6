"""How far a layer's share in `scopes()` is from the time that is saved without that layer.

Run from the repository's root: python -m benchmarks.layer_shares
"""

import statistics
import time

import jax

import nbprof
from tests.layers import models

SIZES = models.Sizes(tokens=256, width=128, hidden=768, blocks=3, words=512)
ROUNDS = 15


def seconds(step, *args):
    began = time.perf_counter()
    jax.block_until_ready(step(*args))
    return time.perf_counter() - began


def compare(make, **options):
    """Return the share of the MLPs by `scopes()`, and by making them one unit wide."""
    whole, ablated = make(SIZES, **options), make(SIZES._replace(hidden=1), **options)
    ratios = [seconds(*ablated) / seconds(*whole) for _ in range(ROUNDS + 1)]
    with nbprof.profile(kernels="all") as p:
        for _ in range(ROUNDS):
            seconds(*whole)
    table = p.scopes()
    inside = table[table.scope.str.contains(r"/MLP(?:_0)?$")].device_s.sum()
    return inside / table[table.depth == 0].device_s.sum(), 1 - statistics.median(ratios[1:])


def main():
    for make in (models.linen, models.with_nnx, models.with_equinox):
        for options in ({}, {"remat": True, "scan": True}):
            said, saved = compare(make, **options)
            print(f"{make.__name__:13} {'+'.join(options):11} {said:.0%} said, {saved:.0%} saved")


if __name__ == "__main__":
    main()
