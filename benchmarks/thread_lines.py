"""How close the lines of other threads come to their true times, and what following them costs.

python -m benchmarks.thread_lines [errors | cost]
"""

import argparse
import contextlib
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from unittest import mock

import jax
import jax.experimental
import jax.numpy as jnp
import numpy as np

import nbprof
from nbprof._record.threads.collector import ThreadClock

PASSES = 120
PARTS = ("busy", "numpy", "sleep")
A = np.random.default_rng(0).random(300_000)


def work(true):
    """Each line is marked with the part that it belongs to, and `true` gets their times."""
    began = perf_counter()
    while perf_counter() < began + 0.003:  # busy
        pass  # busy
    spun = perf_counter()
    _ = A**1.7  # numpy
    computed = perf_counter()
    time.sleep(0.002)  # sleep
    true.append((spun - began, computed - spun, perf_counter() - computed))


def repeat(true):
    for _ in range(PASSES):
        work(true)


def in_a_thread(true):
    (thread := threading.Thread(target=repeat, args=[true])).start()
    thread.join()


def beside_eager_ops(true):
    (thread := threading.Thread(target=repeat, args=[true])).start()
    x = jnp.ones(8)
    while thread.is_alive():
        x = x * x


def in_a_pool(true):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, [true] * PASSES))


def in_short_threads(true):
    for _ in range(PASSES):
        (thread := threading.Thread(target=work, args=[true])).start()
        thread.join()


def in_callbacks(true):
    def body(_, m):
        jax.experimental.io_callback(lambda: work(true), None)
        return m @ m

    jax.lax.fori_loop(0, PASSES, body, jnp.eye(100)).block_until_ready()
    jax.effects_barrier()


def errors():
    print(f"{'attributed / true':20}", *(f"{name:>6}" for name in (*PARTS, "other", "all")))
    for run in (in_a_thread, beside_eager_ops, in_a_pool, in_short_threads, in_callbacks):
        true = []
        with nbprof.profile(kernels="off") as p:
            run(true)
        lines, seen = p.lines(thread="all"), Counter()
        for line in lines[lines.thread != "MainThread"].itertuples():
            seen[line.code.rpartition("# ")[2]] += line.cost_s
        true_s, seen_s = np.sum(true, axis=0), np.array([seen[part] for part in PARTS])
        rest = np.array([seen.total() - seen_s.sum(), seen.total()]) / true_s.sum()
        print(f"{run.__name__:20}", *(f"{ratio:6.2f}" for ratio in (*seen_s / true_s, *rest)))


def eager_ops():
    x = jnp.ones(8)
    for _ in range(5000):
        x = x * x


def python_in_a_thread():
    def count():
        total = 0
        for number in range(1_000_000):
            total += number

    (thread := threading.Thread(target=count)).start()
    thread.join()


def tiny_tasks():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda size: A[:size].sum(), [1000] * 8000))


def without_threads():
    """This is the peer: a profile in which other threads' events are silenced at once."""
    quiet = dict.fromkeys(["start", "visit", "on_line", "on_condition"], lambda *_, **__: True)
    return mock.patch.multiple(ThreadClock, **quiet)


def cost(rounds=7):
    is_over = threading.Event()
    for _ in range(8):
        threading.Thread(target=is_over.wait).start()
    print("With 8 idle threads, CPU time over that of a profile which does not follow threads:")
    for run in (eager_ops, python_in_a_thread, tiny_tasks):
        run()
        times = [[], []]
        for turn in range(2 * rounds):
            with (contextlib.nullcontext, without_threads)[turn % 2](), nbprof.profile():
                began = time.process_time()
                run()
                times[turn % 2].append(time.process_time() - began)
        print(f"{run.__name__:20} {statistics.median(np.divide(*times)):.3f}")
    is_over.set()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["errors", "cost"])
    chosen = parser.parse_args().part
    for part in (errors, cost):
        if chosen in (None, part.__name__):
            part()
