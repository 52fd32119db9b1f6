from functools import partial

import jax
import jax.numpy as jnp

from tests.findings.cases.registry import case, healthy, normal


@case("loop-copy", "`table`", "f32[8000,64]", "copied on each pass", "600 passes", "Read after")
def old_value_read_beside_the_write():
    @jax.jit
    def slow(table, slots, rows):
        def swap(table, job):
            i, row = job
            evicted = table[i]
            return table.at[i].set(row), evicted  # here

        return jax.lax.scan(swap, table, (slots, rows))[1]

    @jax.jit
    def fixed(table, slots, rows):
        def swap(carry, job):
            (table, evicted), (i, following, row) = carry, job
            table = table.at[i].set(row)
            return (table, table[following]), evicted

        return jax.lax.scan(swap, (table, table[slots[0]]), (slots, jnp.roll(slots, -1), rows))[1]

    given = normal(8000, 64), jnp.arange(600) * 5, normal(600, 64)
    return partial(slow, *given), partial(fixed, *given)


@case("loop-copy", "stacked again", "one array for each layer")
def cache_sliced_and_stacked_again():
    def attend(layers, row, i):
        updated = []
        for keys in layers:
            updated.append(keys := keys.at[i].set(row))
            row = jax.nn.softmax(keys @ row) @ keys
        return updated, row

    def stacked(i, carry):
        cache, row = carry
        layers, row = attend([cache[layer] for layer in range(4)], row, i)
        return jnp.stack(layers), row  # here

    def listed(i, carry):
        return attend(*carry, i)

    @partial(jax.jit, static_argnums=0)
    def decode(step, cache, row):
        return jax.lax.fori_loop(0, 300, step, (cache, row))[1]

    cache, row = normal(4, 1000, 64), normal(64)
    return partial(decode, stacked, cache, row), partial(decode, listed, list(cache), row)


@healthy
def carry_read_after_its_write():
    @jax.jit
    def decode(cache, x):
        def step(t, carry):
            cache, x = carry
            cache = cache.at[t].set(x)
            return cache, jax.nn.softmax(cache @ x) @ cache

        return jax.lax.fori_loop(0, 800, step, (cache, x))[1]

    cell = partial(decode, normal(4000, 64), normal(64))
    cell().block_until_ready()
    return cell
