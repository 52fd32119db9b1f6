"""Compares each line's share of a fused kernel with its share by ablation.

    python -m benchmarks.fusion_shares [NAME ...]

Ablation leaves one line out and takes the time that this saves, with no profiler. Both kinds of
share count only the marked lines.
"""

import sys

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from benchmarks.oracle import seconds, time_of_parts, with_nbprof

ROUNDS = 15


def uniform(*shape):
    return np.random.default_rng(0).uniform(0.1, 1, shape).astype("float32")


def power_and_arithmetic(on, x):
    if "a" in on:
        x = x**1.7  # part: a
    if "b" in on:
        x = (x * 3 + 1) * x  # part: b
    return x


def three_functions(on, x):
    if "a" in on:
        x = jnp.sin(x) + jnp.cos(x)  # part: a
    if "b" in on:
        x = jnp.exp(x)  # part: b
    if "c" in on:
        x = jnp.log1p(x) * jnp.tanh(x)  # part: c
    return x


def noise_and_activation(on, x):
    if "a" in on:
        x = x + jax.random.normal(jax.random.key(0), x.shape)  # part: a
    if "b" in on:
        x = jax.nn.gelu(x)  # part: b
    return x


def products_and_softmax(on, x):
    w = x[:256] / 256
    if "a" in on:
        x = x @ w @ w  # part: a
    if "b" in on:
        x = jax.nn.softmax(x)  # part: b
    return x


def scalar_loop(on, x):
    def body(_, t):
        if "a" in on:
            t = jnp.sin(t)  # part: a
        if "b" in on:
            t = lax.fori_loop(0, 3, lambda _, t: jnp.exp(-t), t)  # part: b
        if "c" in on:
            t = jnp.sqrt(t * t + 0.5)  # part: c
        return t * 0.99

    return lax.fori_loop(0, 100_000, body, x[0, 0])


def small_system(on, x):
    def body(_, y):
        if "a" in on:
            y = x[:16, :16] @ y  # part: a
        if "b" in on:
            y = jnp.sin(y)  # part: b
        if "c" in on:
            y = y / jnp.linalg.norm(y)  # part: c
        return y * 0.1 + 0.1

    return lax.fori_loop(0, 50_000, body, x[0, :16])


PROGRAMS = {
    power_and_arithmetic: "ab",
    three_functions: "abc",
    noise_and_activation: "ab",
    products_and_softmax: "ab",
    scalar_loop: "abc",
    small_system: "abc",
}


def compare(program, parts, x):
    choices = [parts, *(parts.replace(part, "") for part in parts)]
    variants = [jax.jit(lambda x, on=on: program(on, x)) for on in choices]
    times = [[seconds(variant, [x]) for variant in variants] for _ in range(ROUNDS)]
    whole, *without = np.min(times, axis=0)
    saved = np.maximum(whole - np.array(without), 0)
    found = np.array(time_of_parts(with_nbprof(variants[0], [x], "all"), parts))
    return 100 * saved / saved.sum(), 100 * found / found.sum()


def main():
    x, errors = jnp.asarray(uniform(4096, 256)), {}
    for program, parts in PROGRAMS.items():
        if program.__name__ in sys.argv[1:] or not sys.argv[1:]:
            ablation, found = compare(program, parts, x)
            errors[program.__name__] = abs(ablation - found).max()
            texts = ("/".join(f"{one:.0f}" for one in shares) for shares in (ablation, found))
            print("{:24} ablation {:10} nbprof {}".format(program.__name__, *texts), flush=True)
    worst = max(errors, key=errors.get)
    print(f"Worst error: {errors[worst]:.0f} points, on {worst}.")


if __name__ == "__main__":
    main()
