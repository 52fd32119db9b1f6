"""What a capture holds after an hour's number of steps, which are tiny so that they come quickly.

Each step calls a jitted function and records a counter, and every tenth reads its loss inside a
span with a new name. The exit status is 1 if a count is wrong, a planted outlier is missed, or the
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
from nbprof._record import counters, launches, logs, running

BOUND_MB = 1000


@jax.jit
def train(w):
    return w * 0.5 + 1, w.sum()


def resident_mb():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def load(step, slow_step):
    if step == slow_step:
        time.sleep(1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=360_000, help="an hour, at 10 ms each")
    parser.add_argument("--memory", action="store_true", help="profile with memory=True")
    parser.add_argument("--shrink", type=int, default=1, help="divide the limits, to pass them")
    args = parser.parse_args()
    logs.MAX_EVENTS //= args.shrink
    counters.MAX_SAMPLES //= args.shrink
    launches.MAX_ROWS = running.MAX_ROWS = running.MAX_ROWS // args.shrink
    steps, slow_step = args.steps, args.steps - 1000
    w, _ = train(jnp.zeros(8))
    import pandas  # noqa: F401  (Its own memory is not the capture's.)

    before_mb, held_mb = resident_mb(), []
    with nbprof.profile(memory=args.memory) as p:
        for step in range(steps):
            load(step, slow_step)
            w, loss = train(w)
            nbprof.counter("rate", 1 / (step + 1))
            if step % 10 == 9:
                with nbprof.span(f"log {step}"):
                    float(loss)
            nbprof.step()
            if (step + 1) % (steps // 10) == 0:
                held_mb.append(resident_mb() - before_mb)
        ended_s = time.process_time()
    p._repr_mimebundle_()
    report_s = time.process_time() - ended_s
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3 - before_mb

    table = p.steps()
    counts = len(table), table.calls.sum(), p.ops().calls.sum()
    syncs = p.branches("sync").total_events
    checks = {
        "steps, their calls, ops and syncs are counted exactly": (*counts, syncs)
        == (*[steps] * 3, steps // 10),
        "the steps' waits add up to the profile's": np.isclose(
            table.wait_s.sum(), p.breakdown()["wait"], rtol=1e-3
        ),
        "the slow load is named": table.cause[slow_step] == "Python in `load`",
        f"the capture stays within {BOUND_MB} MB": max(held_mb) <= BOUND_MB,
    }
    print(f"{steps:,} steps in {p.wall_s:.0f} s")
    print("  MB held after each tenth:", *(f"{mb:.0f}" for mb in held_mb))
    print(f"  the report took {report_s:.1f} s of CPU, and {peak_mb:.0f} MB at the peak")
    for name, is_met in checks.items():
        print(f"  {name}: {'met' if is_met else 'MISSED'}")
    print(*(f"  Note: {note}" for note in p.notes), sep="\n")
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
