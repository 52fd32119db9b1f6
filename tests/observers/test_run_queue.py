import os
import subprocess
import sys
import threading
import time

import pytest

import nbprof
from nbprof._model import TraceBuilder
from nbprof._model.trace import Threads
from nbprof._record import run_queue
from tests.helpers import MEASURES_TIME

MS = 1_000_000
on_linux = pytest.mark.skipif(
    not os.path.exists("/proc/self/schedstat"), reason="The kernel has no scheduler statistics."
)


@pytest.fixture(autouse=True)
def notes_heed_the_machines_load(monkeypatch):
    monkeypatch.setattr("nbprof._analysis.notes.BUSY_NS", 50 * MS)


def compute(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


@pytest.mark.parametrize(
    ("wall", "waited", "others", "noted"),
    [(1000, 400, 900, True), (1000, 400, 30, False), (1000, 100, 900, False), (40, 30, 80, False)],
)
def test_only_a_long_wait_for_other_processes_is_noted(wall, waited, others, noted):
    builder = TraceBuilder()
    names, held_up = list(map(builder.string, ["main", "worker"])), min(waited, others)
    times = {"run_queue_ns": [MS, waited * MS], "held_up_ns": [0, held_up * MS]}
    builder.set_table(Threads.of(2, name=names, **times))
    notes = nbprof.Profile(builder.build(wall * MS)).notes

    assert len(notes) == noted
    assert all("worker waited in the run queue for 400 ms, 40%" in note for note in notes)


@on_linux
@MEASURES_TIME
def test_threads_keep_their_times_when_they_end_and_pauses_are_left_out(tmp_path):
    def work():
        nbprof.mark("here")
        compute(0.05)

    with nbprof.profile(kernels="off", save=tmp_path / "p.nbprof"):
        (worker := threading.Thread(target=work, name="worker")).start()
        worker.join()
        nbprof.pause()
        compute(0.2)
        nbprof.resume()

    threads = nbprof.load(tmp_path / "p.nbprof").threads().set_index("name")
    assert threads.running_s["worker"] > 0.04
    assert threads.running_s["MainThread"] < 0.15
    assert (threads.run_queue_s >= 0).all()
    assert not threads.index.str.startswith("nbprof").any()


@on_linux
@MEASURES_TIME
def test_a_busy_machine_is_noted():
    cores = os.sched_getaffinity(0)
    code = "import time; print(flush=True)\nwhile time.process_time() < 5: pass"
    spin = [sys.executable, "-S", "-c", code]
    os.sched_setaffinity(0, {min(cores)})  # The rivals inherit it.
    rivals = [subprocess.Popen(spin, stdout=subprocess.PIPE) for _ in range(5)]
    try:
        for rival in rivals:
            rival.stdout.readline()
        with nbprof.profile(kernels="off") as p:
            compute(0.08)
    finally:
        os.sched_setaffinity(0, cores)
        for rival in rivals:
            rival.kill()
            rival.communicate()

    assert "The machine was busy" in p.notes[0]
    assert p.threads().set_index("name").run_queue_s["MainThread"] > 0.08


def test_without_the_statistics_nothing_is_claimed(monkeypatch, tmp_path):
    monkeypatch.setattr(run_queue, "_TASKS", os.fspath(tmp_path / "absent"))
    with nbprof.profile(kernels="off") as p:
        pass

    assert p.threads().empty
    assert list(p.threads()) == ["name", "process", "running_s", "run_queue_s"]
