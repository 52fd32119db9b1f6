"""What `check="nan"` costs on healthy code, and how long it takes to find a NaN's birth.

    python benchmarks/check_cost.py

Each slowdown is the median over the rounds of a ratio to the bare loop in the same round.
"""

import statistics
import time
from functools import partial
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np

import nbprof

ROUNDS = 5
WIDTHS = (256, 512, 512, 10)
WATCHERS = {
    "profile()": nbprof.profile,
    'check="nan"': partial(nbprof.profile, check="nan"),
    "jax.debug_nans": partial(jax.debug_nans, True),
}


def loss(layers, x):
    for weights, bias in layers:
        x = jnp.tanh(x @ weights + bias)
    return jnp.linalg.norm(x, axis=1).mean()


def update(layers, x):
    value, gradients = jax.value_and_grad(loss)(layers, x)
    return jax.tree.map(lambda old, gradient: old - 0.01 * gradient, layers, gradients), value


def start():
    rng = np.random.default_rng(0)
    shapes = pairwise(WIDTHS)
    layers = [(jnp.asarray(rng.normal(size=s) / 20), jnp.zeros(s[1])) for s in shapes]
    return layers, jnp.asarray(rng.normal(size=(128, WIDTHS[0])))


def training(step):
    layers, x = start()

    def cell():
        state = jax.tree.map(jnp.copy, layers)
        for _ in range(50):
            state, _ = step(state, x)
        return state

    return cell


def tiny_ops(x):
    for _ in range(5000):
        x = x + x
    return x


def seconds(cell):
    begin = time.perf_counter()
    jax.block_until_ready(cell())
    return time.perf_counter() - begin


def compare(name, cell):
    seconds(cell)
    ratios = {watcher: [] for watcher in WATCHERS}
    for _ in range(ROUNDS):
        bare = seconds(cell)
        for watcher, watching in WATCHERS.items():
            with watching():
                ratios[watcher].append(seconds(cell) / bare)
    figures = "".join(f"{statistics.median(each):15.2f}×" for each in ratios.values())
    print(f"{name:32}{bare * 1e3:6.0f} ms{figures}", flush=True)


def search(step):
    layers, x = start()
    x = x.at[0].set(0)  # Its output is 0, where the norm has no gradient.
    with nbprof.profile(check="nan") as p:
        for _ in range(50):
            layers, _ = step(layers, x)
        begin = time.perf_counter()
    print(f"Found in {time.perf_counter() - begin:.1f} s: {p.findings[0].title}")


def main():
    step, donating = jax.jit(update), jax.jit(update, donate_argnums=0)
    print(f"{'':32}{'bare':>9}" + "".join(f"{watcher:>16}" for watcher in WATCHERS))
    compare("50 jitted train steps", training(step))
    compare("The same, with donation", training(donating))
    compare("5,000 tiny eager ops", partial(tiny_ops, jnp.zeros(8)))
    search(donating)


if __name__ == "__main__":
    main()
