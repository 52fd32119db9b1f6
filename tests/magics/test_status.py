import jax
import jax.numpy as jnp

import nbprof
from nbprof._capture import Progress
from tests.helpers import events


def test_the_live_counts_are_those_of_the_finished_profile():
    with (capture := nbprof.profile()) as p:
        x = jax.jit(lambda x: jnp.tanh(x) * 3)(jnp.arange(7.0))
        for _ in range(3000):
            x = -x
        float(x[0])
        seen = capture.progress()

    assert seen == Progress(len(events(p, "op")), len(events(p, "compile")))
    assert capture.progress() is None
