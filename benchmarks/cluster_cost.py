"""What a job of many processes costs. Run it as `python -m benchmarks.cluster_cost`.

Two real processes train a sharded model on loopback, bare and profiled in turn. Their longest
capture is then replayed as many ranks: the same events, with a rank, a clock and tickets of their
own. The exit status is 1 if a goal is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import nbprof
from benchmarks.report_speed import SCRIPTS, figure, frames, verdicts
from tests.cluster.job import SKEW_NS, clock_error_ns, run_job
from tests.cluster.traces import tickets
from tests.lab import chromium, new_page

RANKS, EVENTS = 64, 100_000

OVERHEAD = """
import json
join()
w, x = model(width=256, rows=512)

def fit(w):
    began = time.perf_counter()
    for number in range(150):
        w, loss = train(w, x)
        nbprof.step()
        if number % 10 == 9:
            float(loss)
    return time.perf_counter() - began

rounds = []
for number in range(9):
    fit(w)
    before = fit(w)
    with nbprof.profile(save=f"round-{number}/"):
        profiled = fit(w)
        ended = time.perf_counter()
    rounds.append([profiled / before, time.perf_counter() - ended])
print("\\n" + json.dumps(rounds))
"""
RECORDING = f"""
join()
w, x = model()
local = jnp.sin(jnp.ones(8) + jnp.ones(8))
with nbprof.profile(save="real/"):
    for _ in range({EVENTS} // 100):
        with nbprof.span("prepare"):
            for _ in range(48):
                local = jnp.sin(local + local)
        w, loss = train(w, x)
        nbprof.counter("loss", float(loss))
        nbprof.step()
"""
MERGING = """
import json, sys, time, nbprof
from nbprof._formats import folder
began = time.perf_counter()
for name in folder.find(sys.argv[1]):
    nbprof.load(f"{sys.argv[1]}/{name}")
read = time.perf_counter()
p = nbprof.load(sys.argv[1])
merged = time.perf_counter()
p._repr_mimebundle_()
shown = time.perf_counter()
peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024
print(json.dumps([read - began, merged - read, shown - merged, peak, len(p._trace.slices)]))
"""


def run(folder, source, **options):
    statuses, logs = run_job(folder, 2, source, **options)
    assert statuses == [0, 0], "\n".join(logs)
    return logs[0]


def overhead(folder):
    print("Two processes, the second with its clocks 5 s ahead")
    log = run(folder, OVERHEAD, skews_ns={1: SKEW_NS})
    slowdowns, afters = zip(*json.loads(log.splitlines()[-1]), strict=True)
    figure("slowdown of 150 sharded train steps", statistics.median(slowdowns), "×", 1.1)
    figure("then, to meet, assemble and save", statistics.median(afters), "s")
    errors = np.array([clock_error_ns(each) for each in folder.glob("round-*")]) / 1e6
    figure("true error of the clocks, at worst", errors[:, 0].max(), "ms", 1)
    figure("stated error, at worst", errors[:, 1].max(), "ms")


def replayed(folder, size):
    """Return a folder with the files of `size` ranks, made from those of the two real ones."""
    if (target := folder / f"{size} ranks").exists():
        return target
    if not (folder / "real").exists():
        run(folder, RECORDING)
    real = [nbprof.load(file)._trace for file in sorted((folder / "real").iterdir())]
    random = np.random.default_rng(0)
    drawn = tickets(random.integers(20_000_000, size=size), np.ones(size), [0, 10**9], random)
    for rank in range(size):
        trace = real[rank % 2]
        columns = trace.processes.columns() | {"rank": rank, "size": size, "machine": 0}
        moved = replace(trace, processes=trace.processes.of(1, **columns), tickets=drawn[rank])
        nbprof.Profile(moved).save(f"{target}{os.sep}")
    return target


def merging(folder):
    seconds = {}
    for size in (RANKS // 4, RANKS):
        command = [sys.executable, "-c", MERGING, replayed(folder, size)]
        read_s, seconds[size], shown_s, peak, events = json.loads(subprocess.check_output(command))
        print(f"{size} ranks, {events:,} events")
        figure("load, which reads and merges", seconds[size], "s", 10)
        figure("peer, only reading the files", read_s, "s")
        figure("then the findings and the notebook's report", shown_s, "s")
        figure("peak memory of the process", peak / 1e9, "GB", 2)
    figure(
        "time per rank, against a quarter as many",
        seconds[RANKS] / seconds[RANKS // 4] / 4,
        "×",
        1.5,
    )


def report(folder):
    print(f"The saved page of {RANKS} ranks")
    p, file = nbprof.load(replayed(folder, RANKS)), folder / "report.html"
    began = time.perf_counter()
    p.save(file)
    figure("writing it", time.perf_counter() - began, "s")
    figure("its size", file.stat().st_size / 1e6, "MB")
    with chromium() as browser:
        page = new_page(browser, [])
        page.add_init_script(SCRIPTS)
        page.goto(file.as_uri())
        figure("first paint of the timeline", page.evaluate("bench.painted()") / 1000, "s")
        frames(page)
        print("  with every process open")
        page.get_by_role("button", name="process 0").click(modifiers=["Shift"])
        frames(page)
        ranges = page.evaluate("bench.ranges()")
        figure("median frame while a range is dragged", statistics.median(ranges), "ms")


def main():
    parts = {"overhead": overhead, "merge": merging, "report": report}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"some of: {', '.join(parts)}")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the ranks' files")
    args = parser.parse_args()
    if unknown := set(args.only) - set(parts):
        parser.error(f"no part is named {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as temporary:
        (folder := (args.keep or Path(temporary)).absolute()).mkdir(exist_ok=True)
        for name in args.only or parts:
            parts[name](folder)
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
