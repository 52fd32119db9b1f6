"""Checks `compiles()` against timing each stage by hand, and measures what looking inside costs.

Each round builds a new function three times, in random order: bare, under a profile by a plain
call, and under a profile ahead of time. The figures are medians of ratios within a round.
"""

import argparse
import random
import statistics
import time

import jax
import jax.numpy as jnp

import nbprof

STAGES = ("trace", "lower", "compile")


def new_function(layers):
    def layer(x, w):
        x = (x - x.mean()) / x.std()
        return x + jax.nn.softmax(x @ w) * jnp.tanh(x)

    def loss(w, x):
        for _ in range(layers):
            x = layer(x, w)
        return x.sum()

    return jax.jit(jax.grad(loss))


def by_hand(function, *args):
    """Return the seconds of `.trace()`, `.lower()` and `.compile()`."""
    seconds, stage = [], function
    for method in STAGES:
        began = time.perf_counter()
        stage = getattr(stage, method)(*args if method == "trace" else ())
        seconds.append(time.perf_counter() - began)
    return seconds


def profiled(action):
    """Return what `action` does, and the stages that `compiles()` has of it."""
    with nbprof.profile(kernels="off") as p:
        result = action()
    return result, [p.compiles()[f"{stage}_s"].sum() for stage in STAGES]


def one_round(layers, x):
    ways = {
        "bare": lambda f: by_hand(f, x, x),
        "call": lambda f: profiled(lambda: f(x, x))[1],
        "ahead": lambda f: profiled(lambda: by_hand(f, x, x)),
    }
    done = {name: ways[name](new_function(layers)) for name in random.sample(list(ways), 3)}
    stopwatch, shown = done["ahead"]
    return {
        "compiles() of a plain call / bare, by hand": (done["call"], done["bare"]),
        "compiles() ahead of time / bare, by hand": (shown, done["bare"]),
        "compiles() / by hand, in the same profile": (shown, stopwatch),
        "by hand under a profile / bare (the cost)": (stopwatch, done["bare"]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=9)
    options, x = parser.parse_args(), jnp.ones((16, 16))
    profiled(lambda: by_hand(new_function(1), x, x))
    rounds = [one_round(options.layers, x) for _ in range(options.rounds)]
    print(f"{'':44}", *(f"{stage:>8}" for stage in (*STAGES, "all")))
    for name in rounds[0]:
        ratios = [
            [
                *(a / b for a, b in zip(*one[name], strict=True)),
                sum(one[name][0]) / sum(one[name][1]),
            ]
            for one in rounds
        ]
        print(f"{name:44}", *(f"{statistics.median(c):8.2f}" for c in zip(*ratios, strict=True)))


if __name__ == "__main__":
    main()
