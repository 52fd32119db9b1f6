"""Compiled programs made of parts that can be left out, for `oracle.py`.

A program is a function of `on`, the names of the parts to keep, and `size`, by which its loops
grow. It returns a jitted function and its arguments. Each part is called on one line, which ends
in `# part: NAME`. Parts hand a number on to each other, so that XLA runs them in turn.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.sharding import Mesh, NamedSharding, PartitionSpec

KEY = jax.random.PRNGKey


def noise(seed, *shape):
    return (np.random.default_rng(seed).normal(size=shape) / shape[-1] ** 0.5).astype("float32")


def repeat(count, body, state):
    return lax.scan(lambda state, _: (body(state), None), state, None, max(round(count), 1))[0]


def repeat_until(count, body, state):
    """The compiler cannot tell how often this loop runs."""
    leaf = jax.tree.leaves(state)[-1].ravel()[0]
    count = max(round(count), 1) + jnp.isnan(leaf)
    return lax.while_loop(lambda c: c[0] < count, lambda c: (c[0] + 1, body(c[1])), (0, state))[1]


def after(x, earlier):
    return x + 0 * jax.tree.leaves(earlier)[-1].ravel()[0]


def tiny_pass(state):
    key, w, x = state
    key, sub = jax.random.split(key)
    return key, w, jnp.tanh(x @ w) + jax.random.normal(sub, x.shape)


def large_pass(m):
    return jnp.tanh(m @ m) + 0.01


def tiny_start():
    return KEY(0), noise(0, 64, 64), noise(1, 4, 64)


def tiny_and_large(on, rounds, passes, *, loop=repeat, outer=repeat, large_first=False):
    def tiny(small, m):
        if "tiny" in on:
            small = loop(250 * passes, tiny_pass, (*small[:2], after(small[2], m)))  # part: tiny
        return small, m

    def large(small, m):
        if "large" in on:
            m = loop(8 * passes, large_pass, after(m, small))  # part: large
        return small, m

    def both(state):
        return tiny(*large(*state)) if large_first else large(*tiny(*state))

    return jax.jit(lambda *state: outer(rounds, both, state)), (tiny_start(), noise(2, 192, 192))


def alternating(on, size):
    return tiny_and_large(on, 200 * size, 1)


def tiny_then_large(on, size):
    return tiny_and_large(on, 1, 200 * size)


def large_then_tiny(on, size):
    return tiny_and_large(on, 1, 200 * size, large_first=True)


def alternating_while_loops(on, size):
    return tiny_and_large(on, 200 * size, 1, loop=repeat_until, outer=repeat_until)


def while_loop_then_while_loop(on, size):
    return tiny_and_large(on, 1, 200 * size, loop=repeat_until)


def many_short_calls(on, size):
    step, state = tiny_and_large(on, 1, 0.5)

    def run(*state):
        for _ in range(round(400 * size)):
            state = step(*state)
        return state

    return run, state


def one_kernel_loop(on, size):
    def run(small, t):
        if "tiny" in on:
            small = repeat(50_000 * size, tiny_pass, small)  # part: tiny
        if "scalar" in on:
            t = repeat(1e7 * size, lambda t: jnp.sin(t) + 1, after(t, small))  # part: scalar
        return small, t

    return jax.jit(run), (tiny_start(), np.float32(0))


def random_numbers(on, size):
    def once(state):
        key, drawn, m = state
        if "draw" in on:
            key = jax.random.fold_in(key, jnp.isnan(m[0, 0]))
            drawn = drawn / 2 + jax.random.normal(key, drawn.shape)  # part: draw
        if "large" in on:
            m = repeat(8, large_pass, after(m, drawn))  # part: large
        return key, drawn, m

    start = KEY(0), noise(0, 500, 500), noise(2, 192, 192)
    return jax.jit(lambda *state: repeat(150 * size, once, state)), start


def callbacks(on, size):
    def on_host(x):
        return np.float32(np.sort(np.sin(np.arange(40_000.0) + float(x)))[0])

    def once(state):
        small, t = state
        if "tiny" in on:
            small = repeat(300, tiny_pass, (*small[:2], after(small[2], t)))  # part: tiny
        if "host" in on:
            t = jax.pure_callback(on_host, jax.typeof(t), after(t, small))  # part: host
        return small, t

    start = tiny_start(), np.float32(0)
    return jax.jit(lambda *state: repeat(200 * size, once, state)), start


def mlp(weights, x):
    for w in weights[:-1]:
        x = jnp.tanh(x @ w)
    return x @ weights[-1]


def descend(loss, weights):
    return jax.tree.map(lambda w, g: w - 1e-3 * g, weights, jax.grad(loss)(weights))


def gradients(on, size):
    def recurrent(w, inputs):
        return lax.scan(lambda h, x: (jnp.tanh(h @ w + x), None), inputs[0], inputs)[0].sum()

    def once(state):
        inputs, batch, w, deep = state
        if "rnn" in on:
            w = descend(lambda w: recurrent(w, inputs), after(w, deep))  # part: rnn
        if "mlp" in on:
            deep = descend(lambda ws: (mlp(ws, after(batch, w)) ** 2).mean(), deep)  # part: mlp
        return inputs, batch, w, deep

    deep = [noise(seed, 128, 128) for seed in range(3)]
    start = noise(3, 300, 4, 32), noise(4, 256, 128), noise(5, 32, 32), deep
    return jax.jit(lambda *state: repeat(200 * size, once, state)), start


def two_devices(on, size):
    mesh, rows = Mesh(jax.devices()[:2], "d"), PartitionSpec("d")
    one, (small, m) = tiny_and_large(on, 120 * size, 1)

    def run(*state):
        return jax.tree.map(lambda x: x[None], one(*jax.tree.map(lambda x: x[0], state)))

    stacked = jax.tree.map(lambda x: np.stack([x, x]), (small, m))
    sharded = jax.shard_map(run, mesh=mesh, in_specs=rows, out_specs=rows)
    return jax.jit(sharded), jax.device_put(stacked, NamedSharding(mesh, rows))


def reinforcement_learning(on, size):
    """A policy gradient on four pendulums: a rollout of small steps, and then minibatches."""

    def act(weights, state, _):
        key, world = state
        key, choice, restart = jax.random.split(key, 3)
        action = jax.random.categorical(choice, mlp(weights, world))
        speed = world[:, 1] + 0.05 * (jnp.sin(world[:, 0]) + 2 * action - 1)
        moved = jnp.stack([world[:, 0] + 0.05 * speed, speed], 1)
        fresh = jax.random.uniform(restart, world.shape, minval=-0.1, maxval=0.1)
        return (key, jnp.where(abs(moved[:, :1]) > 1, fresh, moved)), (world, action)

    def learn(weights, seen, actions):
        def loss(weights, seen, actions):
            chosen = jax.nn.log_softmax(mlp(weights, seen)) * jax.nn.one_hot(actions, 2)
            return -(chosen.sum(-1) * jnp.cos(seen[:, 0])).mean()

        def minibatch(weights, batch):
            return descend(lambda weights: loss(weights, *batch), weights), None

        batches = seen.reshape(4, -1, 2), actions.reshape(4, -1)
        return repeat(4, lambda weights: lax.scan(minibatch, weights, batches)[0], weights)

    def once(state):
        actor, trail, weights = state
        if "rollout" in on:
            actor, trail = lax.scan(lambda *a: act(weights, *a), actor, None, 128)  # part: rollout
        if "update" in on:
            weights = learn(weights, *trail)  # part: update
        return actor, trail, weights

    weights = [noise(0, 2, 64), noise(1, 64, 64), noise(2, 64, 2)]
    trail = noise(3, 128, 4, 2), np.zeros((128, 4), "int32")
    start = (KEY(0), noise(4, 4, 2)), trail, weights
    return jax.jit(lambda *state: repeat(150 * size, once, state)), start


def sampler(on, size):
    """Hamiltonian steps of random length on a regression, then Gibbs sweeps over its scales."""

    def hamiltonian(key, w, data):
        def leap(state):
            count, w, p = state
            p -= 1e-3 * jax.grad(lambda w: jax.nn.softplus(data @ w).sum() + w @ w)(w)
            return count - 1, w + 1e-3 * p, p

        length, push = jax.random.split(key)
        start = jax.random.randint(length, (), 4, 28), w, jax.random.normal(push, w.shape)
        return lax.while_loop(lambda state: state[0] > 0, leap, start)[1]

    def gibbs(key, scales):
        def update(at, scales):
            draw = jax.random.normal(jax.random.fold_in(key, at), (16,))
            return scales.at[at].set(jnp.tanh(jnp.sort(draw + scales[at - 1])))

        return lax.fori_loop(0, len(scales), update, scales)

    def once(state):
        key, data, w, scales = state
        key, first, second = jax.random.split(key, 3)
        if "leapfrog" in on:
            w = hamiltonian(first, after(w, scales), data)  # part: leapfrog
        if "gibbs" in on:
            scales = gibbs(second, after(scales, w))  # part: gibbs
        return key, data, w, scales

    start = KEY(0), noise(0, 2000, 32), noise(1, 32), noise(2, 100, 16)
    return jax.jit(lambda *state: repeat(400 * size, once, state)), start


def ode(on, size):
    """Adaptive solves of a small system, and then of a large one."""

    def solve(coupling, y, until):
        def slope(y):
            return jnp.sin(y @ (coupling - coupling.T)) - 0.001 * y

        def step(state):
            t, dt, y = state
            first = slope(y)
            second = slope(y + dt * first)
            error = abs(dt * (second - first)).max() / 1e-3 + 1e-3
            moved = jnp.where(error < 1, y + dt * (first + second) / 2, y)
            return t + dt * (error < 1), jnp.minimum(0.9 * dt / error**0.5, 0.05), moved

        return lax.while_loop(lambda state: state[0] < until, step, (0.0, 0.01, y))[2]

    def run(a, small, b, large):
        if "small" in on:
            small = solve(a, small, 3000 * size)  # part: small
        if "large" in on:
            large = solve(b, after(large, small), 40 * size)  # part: large
        return small, large

    return jax.jit(run), (noise(0, 24, 24), noise(1, 4, 24), noise(2, 256, 256), noise(3, 32, 256))


def decode(on, size):
    """Token by token: attention over a cache, a feed-forward block, and top-k sampling."""

    def attend(cache, x, at):
        cache = cache.at[at % len(cache)].set(x)
        return cache, x + jax.nn.softmax(cache @ x) @ cache

    def sample(key, x, table):
        best, tokens = lax.top_k(table @ x, 20)
        return table[tokens[jax.random.categorical(key, best)]]

    def run(cache, block, table, x):
        def token(state):
            at, cache, x = state
            if "attention" in on:
                cache, x = attend(cache, jnp.tanh(x), at)  # part: attention
            if "block" in on:
                x = jnp.tanh(mlp(block, x))  # part: block
            if "sampling" in on:
                x = sample(jax.random.fold_in(KEY(0), at), x, table)  # part: sampling
            return at + 1, cache, x

        return repeat_until(6000 * size, token, (0, cache, x))

    block = [noise(1, 128, 512), noise(2, 512, 128)]
    return jax.jit(run), (noise(0, 512, 128), block, noise(3, 1000, 128), noise(4, 128))


TWO_SIZES = ("tiny", "large")
PROGRAMS = {
    alternating: TWO_SIZES,
    tiny_then_large: TWO_SIZES,
    large_then_tiny: TWO_SIZES,
    alternating_while_loops: TWO_SIZES,
    while_loop_then_while_loop: TWO_SIZES,
    many_short_calls: TWO_SIZES,
    one_kernel_loop: ("tiny", "scalar"),
    random_numbers: ("draw", "large"),
    callbacks: ("tiny", "host"),
    gradients: ("rnn", "mlp"),
    two_devices: TWO_SIZES,
    reinforcement_learning: ("rollout", "update"),
    sampler: ("leapfrog", "gibbs"),
    ode: ("small", "large"),
    decode: ("attention", "block", "sampling"),
}
