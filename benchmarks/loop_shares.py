"""Compares each line's share of a one-kernel loop, estimated and split, with that by ablation.

    python -m benchmarks.loop_shares [NAME ...]

Ablation leaves one line out and takes the time that this saves, with no profiler. All shares
count only the marked lines. "Slower" is the split loop's time over that of the single kernel.
"""

import sys

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

import nbprof
from benchmarks.fusion_shares import small_system, uniform
from benchmarks.oracle import seconds, time_of_parts

ROUNDS = 9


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
    found, loops = np.array(time_of_parts(profile, parts)), profile.loops()
    return 100 * found / found.sum(), loops.device_s[0], loops.one_kernel[0]


def compare(program, parts, x):
    choices = [parts, *(parts.replace(part, "") for part in parts)]
    variants = [jax.jit(lambda x, on=on: program(on, x)) for on in choices]
    times = [[seconds(variant, [x]) for variant in variants] for _ in range(ROUNDS)]
    whole, *without = np.min(times, axis=0)
    saved = np.maximum(whole - np.array(without), 0)
    estimated, plain_s, is_one_kernel = profiled(variants[0], x, parts)
    split, split_s, _ = profiled(variants[0], x, parts, split=True)
    shares = {"ablation": 100 * saved / saved.sum(), "estimated": estimated, "split": split}
    texts = [f"{name} {'/'.join(f'{x:.0f}' for x in one):9}" for name, one in shares.items()]
    slower = f"{split_s / plain_s:.2f}x slower" if is_one_kernel else "not one kernel"
    print(f"{program.__name__:16}", *texts, slower, flush=True)


def main():
    x = jnp.asarray(uniform(4096, 256))
    for program, parts in PROGRAMS.items():
        if program.__name__ in sys.argv[1:] or not sys.argv[1:]:
            compare(program, parts, x)


if __name__ == "__main__":
    main()
