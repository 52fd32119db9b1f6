from functools import partial

import jax
import jax.numpy as jnp

from tests.findings.cases.registry import case, healthy, normal


@case("loop-copy", "`table`", "f32[8000,64]", "copied on each pass", "600 passes", "Read after")
def old_value_read_beside_the_write():
    @jax.jit
    def slow(table, slots, rows):
        def swap(table, job):
            slot, row = job
            evicted = table[slot]
            return table.at[slot].set(row), evicted  # here

        return jax.lax.scan(swap, table, (slots, rows))[1]

    @jax.jit
    def fixed(table, slots, rows):
        def swap(carry, job):
            (table, evicted), (slot, following, row) = carry, job
            table = table.at[slot].set(row)
            return (table, table[following]), evicted

        return jax.lax.scan(swap, (table, table[slots[0]]), (slots, jnp.roll(slots, -1), rows))[1]

    given = normal(8000, 64), jnp.arange(600) * 5, normal(600, 64)
    return partial(slow, *given), partial(fixed, *given)


@case("loop-copy", "stacked again", "one array for each layer")
def cache_sliced_and_stacked_again():
    def attend(layers, x, t):
        updated = []
        for keys in layers:
            updated.append(keys := keys.at[t].set(x))
            x = jax.nn.softmax(keys @ x) @ keys
        return updated, x

    def stacked(t, carry):
        cache, x = carry
        layers, x = attend([cache[layer] for layer in range(4)], x, t)
        return jnp.stack(layers), x  # here

    def listed(t, carry):
        return attend(*carry, t)

    @partial(jax.jit, static_argnums=0)
    def decode(step, cache, x):
        return jax.lax.fori_loop(0, 300, step, (cache, x))[1]

    cache, x = normal(4, 1000, 64), normal(64)
    return partial(decode, stacked, cache, x), partial(decode, listed, list(cache), x)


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
