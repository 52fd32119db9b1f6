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
        history, t = state
        written = history.at[i].set(t)  # part: a
        if "a" in on:  # Reading the old history after the write is what makes XLA copy it.
            t = t * 0.5 + history[i - 1] + written[i + 3]  # part: a
        if "b" in on:
            t = jnp.sin(t + x[:32]).mean()  # part: b
        return written, t

    return lax.fori_loop(0, 400, body, (x[:512].ravel(), x[0, 0]))


def recurrent_cell(on, x):
    def step(h, row):
        if "a" in on:
            h = h @ x[:256] / 256  # part: a
        if "b" in on:
            h = h + jnp.sin(h * x[:64]).mean(0)  # part: b
        if "c" in on:
            h = h + jnp.sort(h)  # part: c
        return h * 0.1 + row, None

    return lax.scan(step, x[0], x[:600])[0]


def stacked_layers(on, x):
    def token(i, state):
        def layer(q, keys):
            if "b" in on:
                q = jnp.tanh(jax.nn.softmax(keys @ q) @ keys)  # part: b
            if "c" in on:
                q = q + jnp.cos(keys[:256] * q).mean(0)  # part: c
            return q * 0.5, keys.at[i].set(q)

        return lax.scan(layer, *state)

    return lax.fori_loop(0, 40, token, (x[0, :64], x[:1024].reshape(4, 1024, 64)))


PROGRAMS = {copied_history: "ab", recurrent_cell: "abc", stacked_layers: "bc", small_system: "abc"}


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
