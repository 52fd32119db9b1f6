"""Time that goes around a call, and not into its program."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from tests.findings.cases.registry import case, healthy, normal, on_host


def decay(tree):
    return jax.tree.map(lambda leaf: leaf * 0.99, tree)


@case("debug-flag", "`jax_debug_nans` is on", "remove `with jax.debug_nans(True)`")
def debug_nans_left_on():
    step, first = jax.jit(decay), [normal(8) for _ in range(16)]

    def run():
        state = first
        for _ in range(200):
            state = step(state)  # here
        return state

    def checked():
        with jax.debug_nans(True):
            return run()

    return checked, run


@case("call-overhead", "`vmap` outside `jit`", "jax.jit(jax.vmap(f))")
def vmap_around_a_jitted_function():
    squash, rows = jax.jit(lambda row: jnp.tanh(row) * 2), normal(8, 16)

    def run(step):
        x = rows
        for _ in range(200):
            x = step(x)  # here
        return x

    return partial(run, jax.vmap(squash)), partial(run, jax.jit(jax.vmap(squash)))


@case("call-overhead", "300 separate arrays", "the leaves of `tree`", "jnp.stack")
def pytree_of_many_leaves():
    step, rows = jax.jit(decay), on_host(150, 8)

    def run(state):
        for _ in range(100):
            state = step(state)  # here
        return state

    return partial(run, jax.device_put(list(rows))), partial(run, jax.device_put(rows))


@case("eager-loop", "index data that is on the device", "Keep the data in NumPy")
def batches_stacked_from_rows_on_the_device():
    step, rows = jax.jit(lambda batch: batch.sum()), on_host(640, 16)

    def run(data, stack):
        sums = []
        for start in range(0, len(data), 32):
            batch = stack([data[at] for at in range(start, start + 32)])  # here
            sums.append(step(batch))
        return sums

    return partial(run, jax.device_put(rows), jnp.stack), partial(run, rows, np.stack)


@case("host-sync", "elements or rows were read", "Keep the data in NumPy")
def rows_of_the_device_stacked_by_numpy():
    step, rows = jax.jit(lambda batch: batch.sum()), on_host(640, 16)

    def row(data, at):
        return data[at]  # here

    def run(data):
        sums = []
        for start in range(0, len(data), 32):
            batch = np.stack([row(data, at) for at in range(start, start + 32)])
            sums.append(step(batch))
        return sums

    return partial(run, jax.device_put(rows)), partial(run, rows)


@healthy
def many_leaves_beside_real_work():
    step = jax.jit(lambda tree, x: (decay(tree), jnp.tanh(x @ x)))
    first = jax.device_put(list(on_host(110, 8))), normal(512, 512)
    jax.block_until_ready(step(*first))

    def run():
        state = first
        for _ in range(15):
            state = step(*state)
        return state

    return run
