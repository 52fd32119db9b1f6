"""What a capture holds after an hour's number of steps, which are tiny so that they come quickly.

Each step opens a span with a new name, sends a batch, calls a jitted function, reads its loss and
records a counter. The exit status is 1 if a count is wrong, a planted outlier is missed, or the
capture outgrows its bound.
"""

import argparse
import os
import resource
import sys
import time

import jax
import jax.numpy as jnp
import numpy as np

import nbprof

BOUND_MB = 600


@jax.jit
def train(w, batch):
    return w * 0.5 + batch, w.sum()


def resident_mb():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def load(step, slow_step):
    if step == slow_step:
        time.sleep(1)
    return np.ones(8, np.float32)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=360_000, help="an hour, at 10 ms each")
    parser.add_argument("--memory", action="store_true", help="profile with memory=True")
    args = parser.parse_args()
    steps, slow_step = args.steps, args.steps - 1000
    w, _ = train(jnp.zeros(8), load(0, -1))
    import pandas  # noqa: F401  (Its own memory is not the capture's.)

    before_mb, held_mb = resident_mb(), []
    with nbprof.profile(memory=args.memory) as p:
        for step in range(steps):
            with nbprof.span(f"step {step}"):
                w, loss = train(w, load(step, slow_step))
                nbprof.counter("loss", float(loss))
            nbprof.step()
            if (step + 1) % (steps // 10) == 0:
                held_mb.append(resident_mb() - before_mb)
        ended_s = time.perf_counter()
    p._repr_mimebundle_()
    report_s = time.perf_counter() - ended_s
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3 - before_mb

    table = p.steps()
    counts = len(table), table.calls.sum(), p.ops().calls.sum(), p.branches("sync").total_events
    checks = {
        "steps, their calls, ops and syncs are counted exactly": set(counts) == {steps},
        "the steps' waits add up to the profile's": np.isclose(
            table.wait_s.sum(), p.breakdown()["wait"], rtol=1e-3
        ),
        "the slow load is named": table.cause[slow_step] == "Python in `load`",
        f"the capture stays within {BOUND_MB} MB": max(held_mb) <= BOUND_MB,
    }
    print(f"{steps:,} steps in {p.wall_s:.0f} s")
    print("  MB held after each tenth:", *(f"{mb:.0f}" for mb in held_mb))
    print(f"  the report took {report_s:.1f} s, and {peak_mb:.0f} MB at the peak")
    for name, is_met in checks.items():
        print(f"  {name}: {'met' if is_met else 'MISSED'}")
    print(*(f"  Note: {note}" for note in p.notes), sep="\n")
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
