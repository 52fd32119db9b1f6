import linecache
import math

import jax
import jax.numpy as jnp
import pytest
from jax import lax

from tests.findings.compiled.helpers import array, diagnoses

WEIGHTS, XS = array(32, 32), array(64, 32)


def batching(function, *arguments):
    return diagnoses(function, *(arguments or (WEIGHTS, XS)), kind="batching")


def each(function):
    return lambda w, xs: jax.vmap(function, (None, 0))(w, xs)


def settle(w, x):
    return lax.while_loop(lambda x: x.sum() > 1, lambda x: w @ x, x)


def count_up(w, x):
    return lax.fori_loop(0, x[0].astype(int), lambda _, x: w @ x, x)


def solve(w, x):
    return jax.scipy.sparse.linalg.cg(w, x)[0]


@pytest.mark.parametrize("function", [settle, jax.jit(count_up), solve])
def test_a_loop_with_a_batched_end_is_at_stake_on_the_line_of_the_vmap(function):
    [found] = batching(each(function))
    assert "slowest of 64 elements" in found.title
    assert "jax.vmap" in linecache.getline(found.location.file, found.location.line)
    assert math.isnan(found.saving)


def test_control_flow_that_is_the_same_for_all_elements_is_left_alone():
    def one(w, x):
        x = lax.while_loop(lambda c: c[0] < w[0, 0], lambda c: (c[0] + 1, w @ c[1]), (0, x))[1]
        x = lax.cond(w[0, 1] > 0, lambda: w @ x, lambda: x)
        return jnp.where(x[0] > 0, w @ x, x)

    assert batching(each(one)) == []


def test_a_batched_switch_runs_all_its_branches():
    [found] = batching(each(lambda w, x: lax.switch(x[0].astype(int), [jnp.sin, jnp.sort, abs], x)))
    assert "runs all 3 branches for each of 64 elements" in found.title
    assert math.isnan(found.saving)


def gated(w, x):
    return lax.cond(x[0] > 0, lambda: jnp.tanh(w @ x), lambda: x)


@pytest.mark.parametrize(
    "function", [each(jax.jit(gated)), jax.grad(lambda w, xs: each(gated)(w, xs).sum())]
)
def test_a_batched_cond_copies_the_weights_that_it_shares(function):
    [priced] = [one for one in batching(function) if one.saving > 0]
    assert "f32[32,32] is broadcast to 262 kB" in priced.cause


def slopes(w, xs):
    return jax.vmap(jax.grad(lambda w, x: jnp.tanh(x @ w).sum()), (None, 0))(w, xs)


def test_per_example_gradients_are_priced_only_if_they_are_summed():
    [summed] = batching(lambda w, xs: (slopes(w, xs) / 8).sum(0), WEIGHTS, array(8, 4, 32))
    [returned] = batching(slopes, WEIGHTS, array(8, 4, 32))
    assert summed.saving > 0
    assert math.isnan(returned.saving)


def test_the_gradients_of_any_shared_weights_are_priced_if_they_are_summed_or_weighted():
    def embed(w, x):
        return jnp.sin(w[x[:, 0].astype(int)]).sum()

    def convolve(w, x):
        return jnp.sin(lax.conv(x[None], w.reshape(8, 4, 32), (1,), "SAME")).sum()

    def recur(w, x):
        return lax.scan(lambda h, row: (jnp.sin(h @ w + row), None), x, x)[0].sum()

    def all_kinds(w, xs, rewards):
        embedded = jax.vmap(jax.grad(embed), (None, 0))(w, xs)
        convolved = jax.vmap(jax.grad(convolve), (None, 0))(w, xs)
        recurred = jax.vmap(jax.grad(recur), (None, 0))(w, xs)
        weighted = (rewards[:, None, None] * convolved).sum(0)
        return jnp.tensordot(rewards, embedded, 1), weighted, recurred.mean(0)

    found = batching(all_kinds, WEIGHTS, array(8, 4, 32), array(8))
    assert [one.saving > 0 for one in found] == [True] * 3


def test_gradients_that_are_clipped_or_of_an_ensemble_are_needed():
    def both(w, ws, xs):
        own = slopes(w, xs)
        clipped = own / jnp.maximum(jnp.linalg.norm(own, axis=(1, 2), keepdims=True), 1)
        return clipped.mean(0), jax.vmap(jax.grad(lambda w: jnp.sin(w @ w).sum()))(ws)

    assert batching(both, WEIGHTS, array(8, 32, 32), array(8, 4, 32)) == []


def test_independent_items_are_priced_if_each_rereads_a_large_matrix():
    def both(w, xs):
        mapped = lax.map(lambda x: w @ x, xs)
        return mapped, lax.fori_loop(0, 64, lambda i, total: total + jnp.sin(xs[i]).sum(), 0.0)

    mapped, summed = batching(both, array(512, 512), array(64, 512))
    assert "`lax.map` works through 64" in mapped.title
    assert mapped.saving > 0
    assert math.isnan(summed.saving)


def test_loops_that_have_a_reason_are_left_alone():
    def loops(w, xs):
        recurrent = lax.scan(lambda h, x: (w @ h + x, h), xs[0], xs)
        ragged = lax.map(lambda x: settle(w, x), xs)
        chunked = lax.map(lambda x: w @ x, xs, batch_size=2)
        large = lax.map(lambda x: jnp.sin(x[:, None, None] * w).sum(), xs)
        return recurrent, ragged, chunked, large

    assert batching(loops) == []


def test_what_vmap_repeats_for_each_element_is_at_stake():
    def repeated(series, experts, at):
        windows = jax.vmap(lambda i: lax.dynamic_slice(series, (i,), (64,)).max())(at)
        routed = jax.vmap(lambda i: experts[i] @ series[:8])(at)
        marked = jax.vmap(lambda i: series.at[i].set(0))(at).sum(0)
        return windows, routed, marked

    given = array(128), array(4, 8, 8), array(32, dtype=jnp.int32)
    found = batching(repeated, *given)
    says = "overlapping windows", "ragged_dot", "one scatter"
    assert [words for words in says if not any(words in one.fix for one in found)] == []
    assert all(math.isnan(one.saving) for one in found)
