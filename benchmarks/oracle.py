"""Compares each part's share of a compiled program with its share by ablation.

    python -m benchmarks.oracle [--rounds N] [--no-peer] [NAME ...]

Ablation times the program with one part alone, and no profiler. A profiler's share of a part is
the total of the line that calls it. Rounds alternate, and each figure is their median. The peer is
the times in a trace of `jax.profiler`, as they stand. Where every kernel is traced, the program is
an eighth as long, since its trace would take gigabytes. The goal is an error of 10 points at most.
"""

import argparse
import tempfile
import time
from collections import defaultdict

import jax
import numpy as np

import nbprof
from benchmarks.oracle_programs import PROGRAMS

GOAL = 10
SHORT = 1 / 8
ABLATIONS = {1: 1, SHORT: 3}  # In each round, by size.


def seconds(function, args):
    began = time.perf_counter()
    jax.block_until_ready(function(*args))
    return time.perf_counter() - began


def warm(program, on, size):
    function, args = program(on, size)
    args = jax.tree.map(jax.numpy.asarray, args)
    seconds(function, args)
    return function, args


def with_nbprof(function, args, kernels):
    with nbprof.profile(kernels=kernels) as profile:
        seconds(function, args)
    return profile


def with_jax_profiler(function, args):
    options = jax.profiler.ProfileOptions()
    options.python_tracer_level = 0
    with tempfile.TemporaryDirectory() as folder:
        with jax.profiler.trace(folder, profiler_options=options):
            seconds(function, args)
        return nbprof.load(folder)


def time_of_parts(profile, parts):
    lines = profile.lines()
    return [lines.total_s[lines.code.str.endswith(f"# part: {part}")].sum() for part in parts]


def shares(rounds):
    times = np.array(rounds)
    return 100 * np.median(times / np.maximum(times.sum(1, keepdims=True), 1e-12), axis=0)


def compare(program, rounds, has_peer):
    """Return each method's shares beside those by ablation, and the slowdown by "auto"."""
    parts, times, slowdowns = PROGRAMS[program], defaultdict(list), []
    alone = {size: [warm(program, {part}, size) for part in parts] for size in (1, SHORT)}
    whole, short = warm(program, parts, 1), warm(program, parts, SHORT)
    for _ in range(rounds):
        for size, programs in alone.items():
            times[size] += [[seconds(*one) for one in programs] for _ in range(ABLATIONS[size])]
        bare_s, profile = seconds(*whole), with_nbprof(*whole, "auto")
        slowdowns.append(profile.wall_s / bare_s)
        times["auto"].append(time_of_parts(profile, parts))
        times["all"].append(time_of_parts(with_nbprof(*short, "all"), parts))
    if has_peer:
        times["jax.profiler"] = [time_of_parts(with_jax_profiler(*short), parts)]
    sizes = {"auto": 1, "all": SHORT, "jax.profiler": SHORT}
    found = {one: (shares(times[one]), shares(times[sizes[one]])) for one in sizes if times[one]}
    return found, np.median(slowdowns)


def spelled(share):
    return "/".join(f"{one:.0f}" for one in share)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true")
    args = parser.parse_args()
    jax.config.update("jax_num_cpu_devices", 2)
    worst = {}
    for program in PROGRAMS:
        if args.names and program.__name__ not in args.names:
            continue
        found, slowdown = compare(program, args.rounds, not args.no_peer)
        cells = []
        for method, (share, true) in found.items():
            error = abs(share - true).max()
            worst[method] = max(worst.get(method, (0, "")), (error, program.__name__))
            text = f"{spelled(share)} for {spelled(true)}" + "!" * int(error > GOAL)
            cells.append(f"{method} {text:22}")
        print(f"{program.__name__:28}", *cells, f"slowdown {slowdown:.2f}×", flush=True)
    for method, (error, name) in worst.items():
        print(f"Worst error of {method}: {error:.0f} points, on {name}. The goal is {GOAL}.")


if __name__ == "__main__":
    main()
