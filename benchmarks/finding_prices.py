"""Compares each finding's `seconds` with the time that its fix really saves.

    python benchmarks/finding_prices.py [NAME ...]

The saving is the median time of the slow cell less that of the fixed one, both with no profiler.
The goal is a price within 2× of it, on 80% of the cases.
"""

import statistics
import sys
import time
from pathlib import Path

import jax

import nbprof

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.findings.cases import CASES, WASTE

ROUNDS = 3


def seconds(cell):
    begin = time.perf_counter()
    jax.block_until_ready(cell())
    return time.perf_counter() - begin


def one_round(case):
    """Return the price and the saving. Each cell starts from the state that the case sets up."""
    slow, fixed = case.cells()
    saving = seconds(slow)
    if case.compiles:
        _, fixed = case.cells()
    saving -= seconds(fixed)
    if case.compiles:
        slow, _ = case.cells()
    with nbprof.profile() as p:
        jax.block_until_ready(slow())
    return sum(f.seconds for f in p.findings if f.kind == case.kind), saving


def main():
    jax.config.update("jax_num_cpu_devices", 2)
    chosen = sys.argv[1:] or [name for name, case in CASES.items() if case.kind in WASTE]
    close = 0
    print(f"{'case':48}{'kind':14}{'price':>9}{'saving':>9}{'ratio':>7}")
    for name in chosen:
        case = CASES[name]
        rounds = [one_round(case) for _ in range(ROUNDS)]
        price, saving = map(statistics.median, zip(*rounds, strict=True))
        close += (is_close := saving / 2 <= price <= saving * 2)
        figures = f"{price * 1e3:6.0f} ms{saving * 1e3:6.0f} ms{price / saving:7.2f}"
        print(f"{name:48}{case.kind:14}{figures}{'' if is_close else '  missed'}", flush=True)
    print(f"Within 2×: {close} of {len(chosen)} ({close / len(chosen):.0%}). The goal is 80%.")


if __name__ == "__main__":
    main()
