"""What an observer, `atrace` and `expect` cost, beside the bare loop.

The variants alternate, and each figure is the median over the rounds of a ratio within one round.
"""

import contextlib
import os
import statistics
import tempfile
import time

import jax
import jax.numpy as jnp

import nbprof

ROUNDS = 9


def seconds(work, context):
    with context():
        began = time.perf_counter()
        work()
        return time.perf_counter() - began


def repeating(function, x, count):
    def work():
        y = x
        for _ in range(count):
            y = function(y)
        y.block_until_ready()

    work()
    return work


def main():
    step = jax.jit(lambda m: jnp.tanh(m @ m))
    workloads = {
        "5,000 tiny eager ops": repeating(jnp.sin, jnp.ones(8), 5000),
        "100 jitted steps": repeating(step, jnp.eye(320), 100),
    }
    with tempfile.TemporaryDirectory() as folder:
        variants = {
            "subscribe, with empty functions": lambda: nbprof.subscribe(id, id),
            "atrace, to a file": lambda: nbprof.atrace(os.path.join(folder, "out")),
            "expect": lambda: nbprof.expect(syncs=1),
        }
        for title, work in workloads.items():
            print(title)
            for name, context in variants.items():
                rounds = [
                    (seconds(work, contextlib.nullcontext), seconds(work, context))
                    for _ in range(ROUNDS)
                ]
                ratio = statistics.median(ours / bare for bare, ours in rounds)
                bare_s = statistics.median(bare for bare, _ in rounds)
                print(f"  {name}: {ratio:.2f}x (bare: {bare_s:.3f} s)", flush=True)


if __name__ == "__main__":
    main()
