"""A program that has something for each view of the inside."""

import functools
from unittest import mock

import jax
import jax.numpy as jnp
from IPython.display import display

import nbprof
from nbprof._views import payload


def attend(_, x):
    for number in range(2):
        with jax.named_scope(f"block_{number}"), jax.named_scope("attention"):
            scores = jax.nn.softmax(x @ x.T)  # the scores
            x = jnp.tanh(scores @ x) + jnp.cumsum(scores, axis=0)[:, :8]  # the mix
    return x


@functools.cache
def attending():
    function, x = jax.jit(lambda x: jax.lax.fori_loop(0, 2, attend, x)), jnp.ones((1300, 8))
    with nbprof.profile(kernels="all") as profile:
        function(x).block_until_ready()
    return profile


def display_little(profile):
    """Show a report as if the program were far too large for a notebook's copy."""
    with mock.patch.object(payload, "INLINE", payload.INLINE._replace(lines=4)):
        display(profile)
