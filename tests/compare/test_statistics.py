"""The intervals and the agreement of results, on made-up numbers."""

import dataclasses
import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from nbprof import nd
from nbprof._analysis.comparison import ratios
from nbprof._analysis.comparison.agreement import agreement
from nbprof._compare.results import leaves_of


def rounds(seed, count, ratio):
    """The machine drifts, a fifth of the calls stall, and the second of a round is quicker."""
    rng = np.random.default_rng(seed)
    times = np.exp(rng.normal(0, 0.05, count).cumsum() + rng.normal(0, 0.05, (2, count)))
    times *= np.where(rng.random((2, count)) < 0.2, 3, 1)
    times[rng.integers(2, size=count), np.arange(count)] *= 0.95
    return ratio * times[0], times[1]


def test_looking_after_every_round_seldom_loses_the_true_ratio():
    def is_ever_wrong(seed):
        ours, theirs = rounds(seed, 200, 1.3)
        looks = (ratios.at_any_time(ours[:count], theirs[:count]) for count in range(10, 200, 5))
        return any(look.low > 1.3 or look.high < 1.3 for look in looks)

    assert sum(map(is_ever_wrong, range(100))) <= 1


@pytest.mark.parametrize("count", [3, 5, 9, 40])
def test_the_last_look_seldom_tells_equal_code_apart(count):
    verdicts = [ratios.at_the_end(*rounds(seed, count, 1)).verdict(0.02) for seed in range(200)]
    assert verdicts.count("faster") + verdicts.count("slower") <= 2


@pytest.mark.parametrize(("ratio", "verdict"), [(1.1, "slower"), (0.9, "faster"), (1, "same")])
def test_enough_rounds_give_a_clear_verdict(ratio, verdict):
    found = ratios.at_any_time(*rounds(0, 2000, ratio))
    assert found.low < ratio < found.high
    assert (found.verdict(0.02), found.is_clear(0.02)) == (verdict, True)


def test_a_few_rounds_decide_only_a_large_change_and_say_that_they_assume():
    assert ratios.at_the_end([1, 1.01, 1], [16] * 3).verdict(0.02) == "faster"
    assert ratios.at_the_end([1, 1.01, 1], [16] * 3).estimated
    assert ratios.at_the_end([1] * 3, [1.5] * 3).verdict(0.02) == "undecided"
    assert math.isnan(ratios.at_the_end([1] * 2, [16] * 2).low)


@dataclasses.dataclass
class State:
    weights: object


NOISE = np.random.default_rng(0).normal(size=(3, 4)).astype(np.float32)


def nudged(by):
    return NOISE + np.float32(by) * (np.arange(12).reshape(3, 4) == 6)


@pytest.mark.parametrize(
    ("old", "new", "is_same", "place"),
    [
        ({"a": [NOISE, 1]}, {"a": (nudged(1e-6), 1)}, True, "result['a'][0][1, 2]"),
        ({"a": [NOISE, 1]}, {"a": [nudged(0.01), 1]}, False, "result['a'][0][1, 2]"),
        (State(NOISE), State(nudged(1)), False, "result.weights[1, 2]"),
        ([1e6, 0.5], [1e6, 1.0], False, "result[1]"),
        (np.float32([1e6, 1e-3, 0]), np.float32([1e6 + 1, 2e-3, 0]), False, "result[1]"),
        ([NOISE, np.float32(1e-9)], [NOISE, np.float32(-2e-9)], True, "result[1]"),
        (np.float32(1.2345), np.float32(1.2345).astype(jnp.bfloat16), True, "result"),
        ([np.nan, np.inf], [np.nan, np.inf], True, ""),
        ([1.0, 2.0], [1.0, np.nan], False, "result[1]"),
        (2**60, 2**60 + 1, False, "result"),
        (10**30, 10**30 + 1, False, "result"),
        (1 + 1j, 1 - 1j, False, "result"),
        (np.ones(3), np.ones((3, 1)), False, "result"),
        (np.ones(0), np.ones(0), True, ""),
        ({"a": 1}, {"a": 1, "b": None}, False, "result['b']"),
        (["x", {1, 2}], ["x", {2, 1}], True, ""),
        ([jax.nn.relu, 1], [jax.nn.relu, 1], True, ""),
        (["x"], ["y"], False, "result[0]"),
        ([1, object()], [1, object()], None, "result[1]"),
        ([1, object()], [2, object()], False, "result[0]"),
        ({1: 1, "a": 1}, {1: 1, "a": 1}, None, "result"),
        (None, None, None, ""),
    ],
)
def test_results_agree_up_to_rounding_and_the_worst_place_is_named(old, new, is_same, place):
    found = agreement(leaves_of(old), leaves_of(new))
    assert (found.is_same, found.place) == (is_same, place)


def test_keys_and_nd_arrays_are_compared_by_their_values():
    def leaves(seed):
        return leaves_of([jax.random.key(seed), nd.ones(3)])

    assert agreement(leaves(0), leaves(0)).is_same
    assert agreement(leaves(0), leaves(1)).place.startswith("result[0]")
