from functools import partial

import jax
import jax.numpy as jnp

from tests.findings.cases.registry import case, normal


@case("batching", "`cond`", "f32[300,300]", "jnp.where")
def cond_under_vmap_copies_weights():
    def branched(w, x):
        return jax.lax.cond(x[0] > 0, lambda: w @ x, lambda: x)  # here

    def selected(w, x):
        return jnp.where(x[0] > 0, w @ x, x)

    given = normal(300, 300), normal(200, 300)
    return [partial(jax.jit(jax.vmap(f, (None, 0))), *given) for f in (branched, selected)]


@case("batching", "Per-example gradients", "`vmap` inside `grad`")
def per_example_gradients_averaged():
    def loss(weights, x):
        return jnp.tanh(jnp.tanh(x @ weights[0]) @ weights[1]).sum()

    @jax.jit
    def slow(weights, xs):
        slopes = jax.vmap(jax.grad(loss), (None, 0))(weights, xs)  # here
        return [slope.mean(0) for slope in slopes]

    fixed = jax.jit(jax.grad(lambda weights, xs: jax.vmap(loss, (None, 0))(weights, xs).mean()))
    given = [normal(256, 256), normal(256, 256)], normal(160, 4, 256)
    return partial(slow, *given), partial(fixed, *given)
