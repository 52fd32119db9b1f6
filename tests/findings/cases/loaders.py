"""Loops that read a loss in each pass, behind something else that sets their pace."""

import itertools
import queue
import subprocess
import sys
import threading
import time
from functools import partial

from tests.findings.cases.host import step_and_its_seconds
from tests.findings.cases.registry import case

PASSES = 30
_LOADER = """
import os, sys, time
for line in sys.stdin:
    for _ in range(int(line)):
        time.sleep(float(sys.argv[1]))
        os.write(1, b"x")
"""


def training(batches):
    """Return the slow and the fixed cell. `batches` is given the seconds that one is to take."""
    step, w, seconds = step_and_its_seconds()

    def run(seconds):
        return [float(step(w)[1]) for _ in batches(seconds)]

    return partial(run, 2.5 * seconds), partial(run, 0)


def from_a_thread(ready, seconds):
    def load():
        for batch in range(PASSES):
            time.sleep(seconds)
            ready.put(batch)

    threading.Thread(target=load, name="loader").start()
    for _ in range(PASSES):
        yield ready.get()  # here


@case("python", "the thread `loader`", "`time.sleep(seconds)`", "would save nothing")
def loader_in_a_thread():
    return training(lambda seconds: from_a_thread(queue.Queue(4), seconds))


@case("python", "the thread `loader`", "`time.sleep(seconds)`", "would save nothing")
def loader_behind_a_queue_in_c():
    return training(lambda seconds: from_a_thread(queue.SimpleQueue(), seconds))


@case("python", "a wait for another process", "`nbprof run`", "would save nothing")
def loader_in_a_process():
    def batches(seconds):
        command, pipe = [sys.executable, "-S", "-c", _LOADER, str(seconds)], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe) as loader:
            loader.stdin.write(b"%d\n" % PASSES)
            loader.stdin.close()
            for _ in range(PASSES):
                yield loader.stdout.read(1)  # here

    return training(batches)


@case("python", "sets the pace", "would save nothing")
def sleeping_until_the_next_frame():
    def batches(seconds):
        for due in itertools.islice(itertools.count(time.perf_counter(), seconds), PASSES):
            yield time.sleep(max(due - time.perf_counter(), 0))  # here

    return training(batches)
