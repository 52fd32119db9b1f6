"""Compares each line's share of a one-kernel loop, estimated and split, with that by ablation.

    python -m benchmarks.loop_shares [NAME ...]

Ablation leaves one line out and takes the time that this saves, with no profiler. It is done on
the single kernel and on the split program, and "slower" is the ratio of their times. All shares
count only the marked lines.
"""

import sys
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

import nbprof
from benchmarks.fusion_shares import small_system, uniform
from benchmarks.oracle import seconds, time_of_parts

ROUNDS = 9
SPLIT = {"xla_disable_hlo_passes": "small-while-loop-hoisting"}
ROW = "{:16}{:>12}{:>12}{:>18}{:>12}{:>8}"


def copied_history(on, x):
    def body(i, state):
        history, y = state
        written = history.at[i].set(y[0])  # part: a
        if "a" in on:  # Reading the old history after the write is what makes XLA copy it.
            y = y * 0.5 + history[i - 1] + written[i + 3]  # part: a
        if "b" in on:
            y = jnp.sin(y)  # part: b
        return written, y * 0.5

    return lax.fori_loop(0, 300, body, (x[:1024].ravel(), x[:128].ravel()))


def recurrent_cell(on, x):
    def step(h, row):
        if "a" in on:
            h = x[:256] @ h / 256  # part: a
        if "b" in on:
            h = jnp.arctan(h) + jnp.tan(h)  # part: b
        return h * 0.1 + row, None

    return lax.scan(step, x[0], x[:2000])[0]


def wave(on, x):
    def smooth(_, u):
        return (jnp.roll(u, 1) + jnp.roll(u, -1)) / 2

    def step(_, u):
        if "a" in on:
            u = lax.fori_loop(0, 8, smooth, u)  # part: a
        if "b" in on:
            u = jnp.cos(u)  # part: b
        return u * 0.9

    return lax.fori_loop(0, 300, step, x[:64].ravel())


PROGRAMS = {copied_history: "ab", recurrent_cell: "ab", wave: "ab", small_system: "abc"}


def profiled(function, x, parts, **options):
    with nbprof.profile(**options) as profile:
        for _ in range(3):
            jax.block_until_ready(function(x))
    found = np.array(time_of_parts(profile, parts))
    return 100 * found / found.sum()


def ablated(program, parts, x, options=None):
    """Return the whole function, its time, and each part's share."""
    choices = [parts, *(parts.replace(part, "") for part in parts)]
    variants = [jax.jit(partial(program, on), compiler_options=options) for on in choices]
    times = [[seconds(variant, [x]) for variant in variants] for _ in range(ROUNDS)]
    whole, *without = np.min(times, axis=0)
    saved = np.maximum(whole - np.array(without), 0)
    return variants[0], whole, 100 * saved / saved.sum()


def compare(program, parts, x):
    function, plain_s, plain = ablated(program, parts, x)
    _, split_s, split = ablated(program, parts, x, SPLIT)
    shares = [plain, profiled(function, x, parts), split, profiled(function, x, parts, split=True)]
    texts = ("/".join(f"{share:.0f}" for share in one) for one in shares)
    print(ROW.format(program.__name__, *texts, f"{split_s / plain_s:.2f}"), flush=True)


def main():
    x = jnp.asarray(uniform(4096, 256))
    print(ROW.format("", "ablation", "estimated", "ablation, split", "measured", "slower"))
    for program, parts in PROGRAMS.items():
        if program.__name__ in sys.argv[1:] or not sys.argv[1:]:
            compare(program, parts, x)


if __name__ == "__main__":
    main()
