from functools import partial

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
import scipy.optimize
from flax import nnx

from tests.findings.cases.registry import case, descend, normal, on_host


@case("eager-loop", "small ops ran one by one")
def recurrence_written_in_the_loop():
    x0 = normal(8)

    def slow():
        x = x0
        for _ in range(1500):
            x = jnp.cos(x) * 0.5 + x * 0.25  # here
        return x

    def body(x, _):
        return jnp.cos(x) * 0.5 + x * 0.25, None

    scanned = jax.jit(lambda x: jax.lax.scan(body, x, length=1500)[0])
    return slow, lambda: scanned(x0)


@case("eager-loop")
def training_without_jit():
    w0, x = normal(8, 8), normal(4, 8)

    def run(step):
        w = w0
        for _ in range(40):
            w, _ = step(w, x)  # here
        return w

    return partial(run, descend), partial(run, jax.jit(descend))


@case("eager-loop", "inside optax")
def optimiser_outside_jit():
    params = {f"w{i}": normal(8, 8) for i in range(6)}
    optimiser = optax.adam(1e-3)
    state = optimiser.init(params)
    slope = jax.jit(jax.grad(lambda p: sum((w**2).sum() for w in p.values())))

    def run(update):
        for _ in range(30):
            grads = slope(params)
            updates, _ = update(grads, state)  # here
        return updates

    return partial(run, optimiser.update), partial(run, jax.jit(optimiser.update))


@case("eager-loop", "inside equinox")
def equinox_model_for_each_example():
    model, xs = eqx.nn.MLP(4, 2, 8, 3, key=jax.random.key(0)), list(normal(100, 4))

    def run(model):
        return [model(x) for x in xs]  # here

    return partial(run, model), partial(run, jax.jit(lambda x: model(x)))


@case("eager-loop", "calls of `energy`", "jax.vmap")
def jitted_function_for_each_row():
    table = normal(5000, 4)
    rows = list(table)

    @jax.jit
    def energy(row):
        return (row**2).sum()

    def slow():
        return [energy(row) for row in rows]  # here

    mapped = jax.jit(jax.vmap(energy))
    return slow, lambda: mapped(table)


@case("eager-loop")
def pairs_in_nested_loops_inside_a_function():
    points = normal(20, 3)

    def total_distance(points):
        total = 0.0
        for i in range(20):
            for j in range(i):
                total += jnp.abs(points[i] - points[j]).sum()  # here
        return total

    whole = jax.jit(lambda p: jnp.abs(p[:, None] - p).sum() / 2)
    return lambda: total_distance(points), lambda: whole(points)


@case("eager-loop")
def small_array_filled_element_by_element():
    def slow():
        table = jnp.zeros(200)
        for i in range(200):
            table = table.at[i].set(i * i)  # here
        return table

    return slow, lambda: jnp.arange(200.0) ** 2


@case("eager-loop")
def objective_of_a_scipy_optimiser():
    x = normal(4, 8)

    def objective(w):
        return descend(w.reshape(8, 8), x)[1]  # here

    def run(objective):
        def call(w):
            return float(objective(jnp.asarray(w)))  # here

        start, options = on_host(64), {"maxfev": 60}
        return scipy.optimize.minimize(call, start, method="Powell", options=options).x  # here

    return partial(run, objective), partial(run, jax.jit(objective))


@case("eager-loop")
def random_walk_with_keys():
    def move(key, place):
        key, use = jax.random.split(key)
        return key, place + jax.random.normal(use, (2,))

    def run(move):
        key, place = jax.random.key(0), jnp.zeros(2)
        for _ in range(500):
            key, place = move(key, place)  # here
        return place

    return partial(run, move), partial(run, jax.jit(move))


@case("eager-loop")
def recursion():
    def fold(x, depth):
        return jnp.tanh(x) if not depth else fold(x, depth - 1) + fold(x * 2, depth - 1)  # here

    def whole(x):
        return jnp.tanh(x * 2.0 ** jnp.bitwise_count(jnp.arange(2048))[:, None]).sum(0)

    x, jitted = normal(4), jax.jit(whole)
    return lambda: fold(x, 11), lambda: jitted(x)  # here


@case("copy", "`f32[16000,256]`", "copied 30 times", "donate_argnums=0")
def eager_row_update():
    row = normal(256)

    def write(table, i):
        return table.at[i].set(row)  # here

    def run(write):
        table = jnp.zeros((16_000, 256))
        for i in range(30):
            table = write(table, i)
        return table

    return partial(run, write), partial(run, jax.jit(write, donate_argnums=0))


@case("copy", "`cache['keys']`", "donate_argnames='cache'")
def key_value_cache_is_not_donated():
    def decode(token, cache, at):
        keys = jax.lax.dynamic_update_slice(cache["keys"], token[None], (at, 0))
        return jnp.tanh(token + keys[at - 1]), {"keys": keys}

    def run(decode):
        token, cache = normal(512), {"keys": jnp.zeros((4096, 512))}
        for at in range(60):
            token, cache = decode(token, cache, at)  # here
        return cache

    return partial(run, jax.jit(decode)), partial(run, jax.jit(decode, donate_argnames="cache"))


@case("copy", "`counts`")
def histogram_gets_a_few_counts():
    def add(counts, ids):
        return counts.at[ids].add(1)

    def run(add):
        counts, ids = jnp.zeros(2_000_000, jnp.int32), jnp.arange(64) * 1001
        for _ in range(60):
            counts = add(counts, ids)  # here
        return counts

    return partial(run, jax.jit(add)), partial(run, jax.jit(add, donate_argnames="counts"))


@case("copy", "`state.frozen`")
def frozen_weights_pass_through_a_step():
    class State(eqx.Module):
        frozen: jax.Array
        head: jax.Array

    def step(state):
        return State(state.frozen, state.head + state.frozen[0, :8].sum())

    def run(step):
        state = State(jnp.ones((2048, 1024)), jnp.zeros(8))
        for _ in range(60):
            state = step(state)  # here
        return state

    return partial(run, jax.jit(step)), partial(run, jax.jit(step, donate_argnames="state"))


@case("hot-kernel", "`sort`", "f32[64,4000]", "top_k")
def sort_for_the_largest_few():
    x = normal(64, 4000)

    @jax.jit
    def by_sorting(x):
        scaled = jnp.tanh(x)
        return jnp.sort(scaled)[:, -4:].sum()  # here

    by_top_k = jax.jit(lambda x: jax.lax.top_k(jnp.tanh(x), 4)[0].sum())
    return lambda: [by_sorting(x) for _ in range(5)], lambda: [by_top_k(x) for _ in range(5)]


@case("hot-kernel", "`dot`", "inside `chain`")
def matrices_multiplied_in_the_costly_order():
    a, v = normal(700, 700), normal(700)

    @jax.jit
    def chain(a, v):
        v = jnp.tanh(v)
        square = a @ a.T  # here
        return jnp.tanh(square @ v)

    cheaper = jax.jit(lambda a, v: jnp.tanh(a @ (jnp.tanh(v) @ a)))

    def run(function):
        return [np.asarray(function(a, v)) for _ in range(12)]

    return partial(run, chain), partial(run, cheaper)


@case("copy", 'donate="all"')
def equinox_memory_bank():
    def push(bank, at):
        return bank.at[at].set(1.0)

    def run(push):
        bank = jnp.zeros((8000, 256))
        for at in range(60):
            bank = push(bank, jnp.asarray(at))  # here
        return bank

    return partial(run, eqx.filter_jit(push)), partial(run, eqx.filter_jit(push, donate="all"))


@case("copy", "donate_argnums")
def nnx_cache():
    class Cache(nnx.Module):
        def __init__(self):
            self.keys = nnx.Variable(jnp.zeros((12_000, 256)))

    def push(cache, at):
        cache.keys[...] = cache.keys[...].at[at].set(1.0)

    def run(push):
        cache = Cache()
        for at in range(60):
            push(cache, at)  # here
        return cache.keys[...]

    return partial(run, nnx.jit(push)), partial(run, nnx.jit(push, donate_argnums=0))


@case("hot-kernel", "`eigh`", "f32[200,200]")
def all_eigenvectors_for_one_eigenvalue():
    a = normal(200, 200)

    @jax.jit
    def largest(a):
        square = a + a.T
        return jnp.linalg.eigh(square)[0][-1]  # here

    bound = jax.jit(lambda a: jnp.abs(a + a.T).sum(1).max())
    return lambda: [largest(a) for _ in range(8)], lambda: [bound(a) for _ in range(8)]
