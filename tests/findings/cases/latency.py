from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental.ode import odeint

from tests.findings.cases.registry import case, healthy, normal


@case("callback", "every pass", "`jax.debug.callback`", "1,000 callbacks", "jax.lax.cond")
def callback_in_each_pass_of_a_scan():
    def logged(x, step):
        jax.debug.callback(float, x)  # here
        return jnp.cos(x), None

    def thinned_out(x, step):
        lax.cond(step % 100 == 0, lambda: jax.debug.callback(float, x), lambda: None)
        return jnp.cos(x), None

    def run(body):
        return jax.jit(lambda: lax.scan(body, 1.0, jnp.arange(1000)))

    return run(logged), run(thinned_out)


@case("callback", "each of the 500 items of a `vmap`", "vmap_method")
def callback_for_each_item_of_a_vmap():
    x = normal(500)

    def run(method):
        def on_host(value):
            return jax.pure_callback(np.sin, value, value, vmap_method=method)  # here

        return partial(jax.jit(jax.vmap(on_host)), x)

    return run("sequential"), run("broadcast_all")


@case("loop-latency", "2,000,000 passes", "element by element", "`jnp.sum`")
def sum_taken_element_by_element():
    x = normal(2_000_000)

    def term(value):
        return jnp.exp(jnp.sin(value)) * jnp.log1p(value**2)

    @jax.jit
    def by_elements(x):
        return lax.fori_loop(0, len(x), lambda i, total: total + term(x[i]), 0.0)  # here

    return partial(by_elements, x), partial(jax.jit(lambda x: term(x).sum()), x)


@case("hot-kernel", "`odeint`", "stiff", "Kvaerno5", "`rtol`")
def solver_with_a_tight_tolerance():
    start, times = jnp.array([1.0, 0.0]), jnp.linspace(0, 10_000, 20)

    def swing(state, _):
        return jnp.array([state[1], -jnp.sin(state[0])])

    def run(tolerance):
        def solve(start):
            return odeint(swing, start, times, rtol=tolerance, atol=tolerance)  # here

        return partial(jax.jit(solve), start)

    return run(1e-9), run(1e-4)


@healthy
def recurrent_network_that_reports_now_and_then():
    inputs, w, u = normal(10_000, 32), normal(32, 32), normal(32, 32)

    def advance(state, given):
        step, x = given
        lax.cond(step % 500 == 0, lambda: jax.debug.callback(float, state[0]), lambda: None)
        return jnp.tanh(x @ w + state @ u), None

    run = jax.jit(lambda inputs: lax.scan(advance, inputs[0], (jnp.arange(10_000), inputs)))
    jax.block_until_ready(run(inputs))
    return partial(run, inputs)
