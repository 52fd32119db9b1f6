"""Loops that several tests profile."""

import jax
import jax.numpy as jnp
from jax import lax


def recurrence():
    """Return a new function, whose loop is so small that every XLA makes it one kernel."""

    def step(x, _):
        y = jnp.sin(x)  # the sine
        return jnp.roll(y, 1) * 0.5 + x, None  # the rest

    @jax.jit
    def run(x):
        return lax.scan(step, x, length=40)[0]  # the small loop

    return run


def doubling(x):
    def body(state):
        x, count = state
        return x * 2, count + 1

    return lax.while_loop(lambda state: state[0][0] < 1000, body, (x, 0))  # doubling


def decode(cache, query, *, reads_old):
    def step(i, state):
        old, query = state
        new = old.at[i].set(query)  # the write
        keys = old if reads_old else new
        return new, jnp.tanh(jax.nn.softmax(keys @ query) @ keys)  # the attention

    return lax.fori_loop(0, 12, step, (cache, query))  # the decoding


def one(table, code):
    """Return the one row of a table whose source holds `code`."""
    found = table[table.code.str.contains(code, regex=False)]
    assert len(found) == 1, table.to_string()
    return found.iloc[0]
