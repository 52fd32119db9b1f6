"""A cold run whose tracing time and ops have known places."""

import time
from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np

import nbprof

LAYERS, PASSES = 6, 15


def slowly(row):
    time.sleep(0.04)  # beneath a library
    return row


def new_model():
    @jax.jit
    def block(x):
        y = jnp.tanh(x @ x)  # three ops
        return jax.nn.softmax(y)

    def model(x):
        time.sleep(0.25)  # a table is read
        np.apply_along_axis(slowly, 1, np.ones((3, 2)))
        for _ in range(LAYERS):
            x = block(x)
        for _ in range(PASSES):
            x = jnp.sin(x) * jnp.cos(x)  # unrolled
        return x

    return jax.jit(model)


def cold_run():
    x = jnp.ones((5, 5))
    jax.clear_caches()
    with nbprof.profile(kernels="off") as p:
        time.sleep(0.1)
        jnp.exp(x), jnp.log(x), jnp.negative(x)
        new_model()(x)  # the first call
    return p


def spent_in_numpy(cold):
    """Return that run with the time of `slowly` in NumPy's function that calls it, all timed."""
    trace, times = cold._trace, cold._trace.tracing_times
    names = [trace.location(trace.line_of(stack)).function for stack in times.stack.tolist()]
    stack = np.where(np.array(names) == "slowly", trace.stacks.parent[times.stack], times.stack)
    times = replace(times, stack=stack, inferred_ns=0 * times.ns)
    return nbprof.Profile(replace(trace, tracing_times=times))
