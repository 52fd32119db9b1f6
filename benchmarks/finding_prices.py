"""Compares each finding's `seconds` with the time that its fix really saves.

    python benchmarks/finding_prices.py [--rounds N] [NAME or KIND ...]

The saving is the median time of the slow cell less that of the fixed one, both with no profiler.
The goal is a price within 1.5× of it on 85% of the cases, with misses on both sides. A case that
gets no finding is a miss.
"""

import argparse
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

import jax

import nbprof

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.findings.cases import CASES, WASTE

FACTOR, GOAL = 1.5, 0.85


def seconds(cell):
    begin = time.perf_counter()
    jax.block_until_ready(cell())
    return time.perf_counter() - begin


def price_of(cell, kind):
    with nbprof.profile() as p:
        jax.block_until_ready(cell())
    return sum(f.seconds for f in p.findings if f.kind == kind)


def measure(case, rounds):
    """Return the price and the saving. Where compiling is the point, each cell starts afresh."""
    warm = None if case.compiles else case.cells()
    prices, savings = [], []
    for _ in range(rounds):
        savings.append(seconds((warm or case.cells())[0]) - seconds((warm or case.cells())[1]))
        prices.append(price_of((warm or case.cells())[0], case.kind))
    return statistics.median(prices), statistics.median(savings)


def verdict(price, saving):
    return "high" if price > saving * FACTOR else "low" if price < saving / FACTOR else ""


def summary(label, verdicts):
    close = verdicts.count("")
    return (
        f"{label}: {close} of {len(verdicts)} ({close / len(verdicts):.0%}) within {FACTOR}×, "
        f"{verdicts.count('high')} too high, {verdicts.count('low')} too low"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", help="cases, or kinds of finding; all by default")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    cases = {name: case for name, case in CASES.items() if case.kind in WASTE}
    if unknown := set(options.names) - {*cases, *(case.kind for case in cases.values())}:
        parser.error(f"no case or kind is named {', '.join(sorted(unknown))}")
    jax.config.update("jax_num_cpu_devices", 2)
    by_kind = defaultdict(list)
    print(f"{'case':48}{'kind':14}{'price':>9}{'saving':>9}{'ratio':>7}")
    for name, case in cases.items():
        if options.names and not {name, case.kind} & set(options.names):
            continue
        price, saving = measure(case, options.rounds)
        by_kind[case.kind].append(miss := verdict(price, saving))
        figures = f"{price * 1e3:6.0f} ms{saving * 1e3:6.0f} ms{price / saving:7.2f}"
        print(f"{name:48}{case.kind:14}{figures}  {miss}".rstrip(), flush=True)
    for kind, verdicts in by_kind.items():
        print(summary(kind, verdicts))
    every = [one for verdicts in by_kind.values() for one in verdicts]
    print(f"{summary('All', every)}. The goal is {GOAL:.0%}, with misses on both sides.")


if __name__ == "__main__":
    main()
