"""Counts how often `nbprof.compare` tells equal code apart, and how often it finds a 10% change.

    python benchmarks/compare_trials.py [TRIALS] [idle | busy]

The workloads take turns, and each variant is a function of its own, compiled apart. The busy
neighbour is a process that sorts in bursts of random length, with a thread for each core. The peer
is what `%timeit` prints: one variant after the other, called different if the ranges of one
standard deviation do not meet. Unlike `%timeit`, it is told to wait for the work.
"""

import contextlib
import itertools
import statistics
import subprocess
import sys
import time
import timeit

import jax
import jax.numpy as jnp
import numpy as np

import nbprof

MOST_FALSE, LEAST_FOUND = 0.02, 0.95
UNITS, MORE_UNITS = 20, 22
NEIGHBOUR = """
import os, random, threading, time, numpy as np
def work():
    values = np.random.random(200_000)
    while True:
        until = time.monotonic() + random.uniform(0.1, 2)
        while time.monotonic() < until:
            np.sort(values)
        time.sleep(random.uniform(0, 1))
for _ in range(os.cpu_count()):
    threading.Thread(target=work).start()
"""
small, square = jnp.ones(8), jnp.eye(128) + 0.001
unsorted = jax.random.normal(jax.random.key(0), (2000,))


def compiled_loop(units):
    run = jax.jit(lambda x: jax.lax.fori_loop(0, units, lambda _, y: jnp.tanh(y @ x), x))
    return lambda: run(square)


def sorting(units):
    run = jax.jit(lambda x: jax.lax.fori_loop(0, units, lambda _, y: jnp.sin(9 * jnp.sort(y)), x))
    return lambda: run(unsorted)


def jitted_steps(units):
    step = jax.jit(lambda w: w - 0.01 * jax.grad(lambda w: jnp.tanh(square @ w).mean())(w))

    def run():
        w = square
        for _ in range(units):
            w = step(w)
        return w

    return run


def eager_ops(units):
    def run():
        x = small
        for _ in range(5 * units):
            x = jnp.sin(x)
        return x

    return run


def python_and_numpy(units):
    return lambda: np.sum([i * i for i in range(1000 * units)])


WORKLOADS = [compiled_loop, sorting, jitted_steps, eager_ops, python_and_numpy]


def peer(before, after):
    ranges = []
    for variant in (before, after):
        times = timeit.repeat(lambda run=variant: jax.block_until_ready(run()), number=5, repeat=7)
        mean, deviation = statistics.mean(times), statistics.stdev(times)
        ranges.append((mean - deviation, mean + deviation))
    (low, high), (other_low, other_high) = ranges
    return "slower" if other_low > high else "faster" if other_high < low else "same"


def trials(count, units):
    pairs = [(make(UNITS), make(units)) for make in WORKLOADS]
    for before, after in itertools.islice(itertools.cycle(pairs), count):
        began = time.monotonic()
        verdict = nbprof.compare({"before": before, "after": after}).table().verdict[1]
        yield verdict, time.monotonic() - began, peer(before, after)


def report(machine, name, results, is_counted):
    verdicts, seconds, peers = zip(*results, strict=True)
    ours, theirs = (statistics.mean(map(is_counted, each)) for each in (verdicts, peers))
    counts = ", ".join(f"{verdicts.count(one)} {one}" for one in sorted(set(verdicts)))
    print(
        f"{machine}, {name}: {ours:.1%} (peer {theirs:.1%}); {counts}; "
        f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s",
        flush=True,
    )
    return ours


@contextlib.contextmanager
def neighbour():
    process = subprocess.Popen([sys.executable, "-c", NEIGHBOUR])
    try:
        yield
    finally:
        process.kill()
        process.wait()


def main(count, machines):
    is_met = True
    for machine in machines:
        with neighbour() if machine == "busy" else contextlib.nullcontext():
            equal = trials(count, UNITS)
            false = report(machine, "equal but different", equal, ("faster", "slower").__contains__)
            found = report(machine, "10% found", trials(count, MORE_UNITS), "slower".__eq__)
        is_met &= false <= MOST_FALSE and found >= LEAST_FOUND
    print(
        f"The goals of {MOST_FALSE:.0%} and {LEAST_FOUND:.0%} are {'met' if is_met else 'MISSED'}."
    )
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 200, sys.argv[2:] or ["idle", "busy"]))
