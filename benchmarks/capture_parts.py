"""Where the cost of a capture goes, by adding one part of it after the other.

The variants run in random order, round by round. Each figure is the median over the rounds of
the process's CPU time beyond that of the bare cell, for one call.
"""

import contextlib
import random
import statistics
import time
from unittest import mock

import jax
import jax.numpy as jnp

import nbprof
from benchmarks.capture_cost import EAGER_SETUP, TRAIN, TRAIN_SETUP, eager
from nbprof._record.lines.clock import LineClock

WORKLOADS = {
    "tiny eager ops": (EAGER_SETUP, eager(20_000), 20_000, 21),
    "train steps": (TRAIN_SETUP, TRAIN, 200, 61),
}


@contextlib.contextmanager
def without_lines():
    idle = dict.fromkeys(["start", "tick"], lambda *args: None)
    with mock.patch.multiple(LineClock, **idle), nbprof.profile(kernels="off"):
        yield


VARIANTS = {
    "the bare call": contextlib.nullcontext,
    "the hook, the log and the launches": without_lines,
    "and Python's lines": lambda: nbprof.profile(kernels="off"),
    "and the tracer's windows": nbprof.profile,
}


def main():
    rng = random.Random(0)
    for name, (setup, cell, calls, rounds) in WORKLOADS.items():
        variables, code = {"jax": jax, "jnp": jnp}, compile(cell, "cell.py", "exec")
        exec(setup, variables)
        exec(code, variables)
        seconds = {variant: [] for variant in VARIANTS}
        for _ in range(rounds):
            for variant in rng.sample(list(VARIANTS), len(VARIANTS)):
                with VARIANTS[variant]():
                    began_s = time.process_time()
                    exec(code, variables)
                    seconds[variant].append(time.process_time() - began_s)
        bare, *others = VARIANTS
        print(
            f"{name}: {bare} takes {statistics.median(seconds[bare]) / calls * 1e6:.1f} µs of CPU"
        )
        for variant in others:
            pairs = zip(seconds[variant], seconds[bare], strict=True)
            extra_s = statistics.median(ours - theirs for ours, theirs in pairs)
            print(f"  {variant}: {extra_s / calls * 1e6:+.2f} µs")


if __name__ == "__main__":
    main()
