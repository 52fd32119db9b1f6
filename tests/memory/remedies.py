"""Programs that need much memory, each with the fix that its finding gives, and their arguments.

The line that the finding points at is marked.
"""

import re
from functools import partial

import jax
import jax.numpy as jnp
from jax import lax

CASES = {}
_UNITS = {"kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12}


def case(function):
    CASES[function.__name__] = function
    return function


def like(*shape, dtype=jnp.float32):
    return jax.ShapeDtypeStruct(shape, dtype)


def needed_bytes(function, arguments):
    jitted = function if hasattr(function, "lower") else jax.jit(function)
    x = jitted.lower(*arguments).compile().memory_analysis()
    given = x.argument_size_in_bytes + x.output_size_in_bytes - x.alias_size_in_bytes
    return given + x.temp_size_in_bytes


def estimated_bytes(finding):
    number, unit = re.search(r"saves about ([\d,.]+) (\w+)", finding.cause).groups()
    return float(number.replace(",", "")) * _UNITS[unit]


def unchanged(function):
    return function


@case
def scan_residuals():
    def loss(wrap, up, down, state):
        def advance(state, _):
            hidden = jnp.tanh(state @ up)  # here
            return state + hidden @ down, None

        return lax.scan(wrap(advance), state, length=200)[0].sum()

    large, fixed = (jax.grad(partial(loss, wrap), (0, 1)) for wrap in (unchanged, jax.checkpoint))
    return large, fixed, (like(8, 512), like(512, 8), like(256, 8))


@case
def scan_of_large_carry():
    def run(state, length):
        return lax.scan(lambda state, _: (jnp.sin(state), None), state, length=length)[0]  # here

    def nested(state):
        inner = jax.checkpoint(lambda state, _: (run(state, 20), None))
        return lax.scan(inner, state, length=20)[0].sum()

    return jax.grad(lambda state: run(state, 400).sum()), jax.grad(nested), (like(512, 512),)


@case
def layers():
    def block(weights, x):
        return x + jnp.tanh(x @ weights[0]) @ weights[1]  # here

    def loss(wrap, params, x):
        for weights in params:
            x = wrap(block)(weights, x)
        return (x**2).sum()

    large, fixed = (jax.grad(partial(loss, wrap)) for wrap in (unchanged, jax.checkpoint))
    return large, fixed, ([(like(64, 256), like(256, 64))] * 8, like(16384, 64))


def attend(queries, keys, values):
    scores = jnp.einsum("...hd,khd->h...k", queries, keys) / 8  # here
    return jnp.einsum("h...k,khd->...hd", jax.nn.softmax(scores), values)


@case
def attention():
    def chunked(queries, keys, values):
        one = jax.checkpoint(lambda query: attend(query, keys, values))
        return lax.map(one, queries, batch_size=256).var()

    large = jax.grad(lambda *arrays: attend(*arrays).var(), (0, 1, 2))
    return large, jax.grad(chunked, (0, 1, 2)), (like(4096, 4, 32),) * 3


@case
def logits():
    def losses(head, hidden, labels):
        logits = hidden @ head  # here
        return -jnp.take_along_axis(jax.nn.log_softmax(logits), labels[..., None], -1)

    def chunked(head, hidden, labels):
        one = jax.checkpoint(lambda row: losses(head, *row))
        return lax.map(one, (hidden, labels), batch_size=256).mean()

    arguments = like(64, 16000), like(4096, 64), like(4096, dtype=jnp.int32)
    return jax.grad(lambda *arrays: losses(*arrays).mean()), jax.grad(chunked), arguments


@case
def one_hot():
    def large(table, ids):
        return jax.nn.one_hot(ids, len(table)) @ table  # here

    return large, lambda table, ids: table[ids], (like(8000, 16), like(8000, dtype=jnp.int32))


@case
def broadcast():
    def nearest(a, b):
        distances = jnp.abs(a[..., None] - b)  # here
        return jnp.sort(distances)[..., 1]

    def chunked(a, b):
        return lax.map(lambda row: nearest(row, b), a, batch_size=256)

    return nearest, chunked, (like(8000), like(4000))


@case
def vmap():
    def without(data, i):
        return data.at[i].set(0).sum()  # here

    def large(data):
        return jax.vmap(without, (None, 0))(data, jnp.arange(4000))

    def chunked(data):
        return lax.map(partial(without, data), jnp.arange(4000), batch_size=128)

    return large, chunked, (like(10_000),)


@case
def hessian():
    def loss(x, data):
        return jnp.tanh(data @ x.reshape(16, 32)).var()  # here

    def chunked(x, data):
        def column(v):
            return jax.jvp(lambda x: jax.grad(loss)(x, data), (x,), (v,))[1]

        return lax.map(column, jnp.eye(512), batch_size=32)

    return lambda x, data: jax.hessian(loss)(x, data), chunked, (like(512), like(4000, 16))


@case
def scan_outputs():
    def large(state):
        _, history = lax.scan(lambda x, _: (jnp.sin(x), jnp.sin(x)), state, length=500)  # here
        return history[-1]

    def fixed(state):
        return lax.scan(lambda x, _: (jnp.sin(x), None), state, length=500)[0]

    return large, fixed, (like(256, 256),)


@case
def noise_drawn_ahead():
    def large(key, state):
        noise = jax.random.normal(key, (500, *state.shape))  # here
        return lax.scan(lambda x, kick: (jnp.sin(x) + kick, None), state, noise)[0]

    def fixed(key, state):
        def advance(x, key):
            return jnp.sin(x) + jax.random.normal(key, x.shape), None

        return lax.scan(advance, state, jax.random.split(key, 500))[0]

    return large, fixed, (like(2, dtype=jnp.uint32), like(256, 256))


@case
def donation():
    def step(params, moments, x):
        gradients = jax.grad(lambda params: (jnp.tanh(x @ params[0]) @ params[1]).var())(params)
        moments = jax.tree.map(lambda m, g: 0.9 * m + g, moments, gradients)
        return jax.tree.map(lambda p, m: p - 0.1 * m, params, moments), moments

    params = [like(4096, 4096)] * 2
    fixed = jax.jit(step, donate_argnames=("params", "moments"))
    return jax.jit(step), fixed, (params, params, like(8, 4096))
