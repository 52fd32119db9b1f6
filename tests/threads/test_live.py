"""Real threads, pools, processes and callbacks."""

import contextlib
import multiprocessing
import os
import queue
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import jax
import jax.numpy as jnp
import nbclient
import nbformat
import numpy as np
import pytest
from jax.experimental import io_callback

import nbprof
from nbprof._analysis.threads.waits import waits
from nbprof._jax import stacks
from nbprof._jax.threads import local
from nbprof._record import system
from nbprof._record.lines.blocking import Blocking
from tests.helpers import MEASURES_TIME

HAS_EVENTS = sys.version_info >= (3, 12)
PASSES = 15
DATA = np.random.default_rng(0).random(200_000)


def read(number):
    time.sleep(0.02)  # the read
    return number


@contextlib.contextmanager
def beside(work, name):
    """Have a thread repeat `work`, from before the block until its end."""

    def repeat():
        while not is_over:
            work()

    is_over = False
    (thread := threading.Thread(target=repeat, name=name)).start()
    try:
        yield
    finally:
        is_over = True
        thread.join()


def of(lines, marker, column="cost_s"):
    return lines[lines.code.str.endswith(f"# {marker}")][column].sum()


def awaited(p):
    """Return what the longest wait was for."""
    found = waits(p._trace)
    assert found, p
    target = next(iter(found.values())).targets[0]
    return target.reason, target.thread, target.location.code.partition("# ")[2]


def from_queue(ready):
    def load():
        for number in range(PASSES):
            ready.put(read(number))

    threading.Thread(target=load, name="loader").start()
    return [ready.get() for _ in range(PASSES)]


def from_pool():
    with ThreadPoolExecutor(2, "loader") as pool:
        return list(pool.map(read, range(2 * PASSES)))


def by_joining():
    thread = threading.Thread(target=lambda: [*map(read, range(PASSES))], name="loader")
    thread.start()
    thread.join()


@MEASURES_TIME
@pytest.mark.parametrize(
    "wait",
    [
        lambda: from_queue(queue.Queue()),
        lambda: from_queue(queue.SimpleQueue()),
        from_pool,
        by_joining,
    ],
    ids=["queue", "queue in C", "pool", "join"],
)
def test_a_wait_leads_to_the_loaders_line_and_not_to_a_busy_bystander(wait):
    with beside(lambda: DATA**1.7, "bystander"), nbprof.profile(kernels="off") as p:
        wait()

    reason, thread, marker = awaited(p)
    assert (reason, thread.partition("_")[0], marker) == ("thread", "loader", "the read")
    assert p.findings[0].related[0].code.endswith("# the read")
    assert "bystander" in set(p.lines(thread="all").thread)
    assert "bystander" not in p.findings[0].cause
    assert p.lines().cost_s.sum() == pytest.approx(p.wall_s)


@MEASURES_TIME
@pytest.mark.parametrize("pause", [time.sleep, threading.Event().wait], ids=["sleep", "timeout"])
def test_nobody_is_blamed_for_a_pause_although_a_thread_fills_a_queue(pause):
    ready = queue.Queue()
    with beside(lambda: ready.put((DATA**1.7)[0]), "bystander"), nbprof.profile(kernels="off") as p:
        for _ in range(PASSES):
            pause(0.02)

    assert not waits(p._trace)


@MEASURES_TIME
@pytest.mark.skipif(not HAS_EVENTS, reason="Python 3.11 does not tell who wakes whom.")
def test_of_two_producers_the_one_with_the_awaited_queue_is_blamed():
    other = queue.Queue()
    with beside(lambda: other.put(read(0)), "bystander"), nbprof.profile(kernels="off") as p:
        from_queue(queue.Queue())

    assert {one.thread for wait in waits(p._trace).values() for one in wait.targets} == {"loader"}


def run_a_program():
    subprocess.run([sys.executable, "-S", "-c", "import time; time.sleep(0.3)"], check=True)


def map_in_processes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(time.sleep, [0.02] * PASSES))


def map_in_a_pool():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.map(time.sleep, [0.02] * PASSES)


@MEASURES_TIME
@pytest.mark.parametrize("wait", [run_a_program, map_in_processes, map_in_a_pool])
def test_a_wait_for_another_process_is_called_that(wait):
    with nbprof.profile(kernels="off") as p:
        wait()

    assert awaited(p)[0] == "process"
    assert "another process" in p.findings[0].cause


@MEASURES_TIME
def test_a_thread_that_keeps_the_gil_from_the_profiled_one_is_named():
    def count():
        for _ in range(10_000):  # the count
            pass  # the count

    with beside(count, "counter"), nbprof.profile(kernels="off") as p:
        for _ in range(200):
            time.sleep(0.0001)

    if p.threads().run_queue_s.max() > 0.3 * p.wall_s:
        pytest.skip("Without a core, a thread's wait for the GIL cannot be shown.")
    assert awaited(p) == ("gil", "counter", "the count")


@MEASURES_TIME
def test_python_numpy_and_sleeps_get_their_own_time_in_a_thread_that_ran_before():
    times = []

    def work():
        began = time.perf_counter()
        while time.perf_counter() < began + 0.003:  # spin
            pass  # spin
        spun = time.perf_counter()
        _ = DATA**1.7  # numpy
        computed = time.perf_counter()
        time.sleep(0.003)  # sleep
        times.append((spun - began, computed - spun, time.perf_counter() - computed))

    with beside(work, "worker"), nbprof.profile(kernels="off") as p:
        first = len(times)
        time.sleep(0.8)
        spin_s, numpy_s, sleep_s = np.sum(times[first:], axis=0)

    lines = p.lines(thread="worker")
    assert lines.cost_s.sum() == pytest.approx(p.wall_s, rel=0.1)
    if HAS_EVENTS:
        seen = [of(lines, marker) for marker in ("spin", "numpy", "sleep")]
        assert seen == pytest.approx([spin_s, numpy_s, sleep_s], rel=0.2)
    else:
        assert of(lines, "sleep") == pytest.approx(sleep_s, abs=0.2 * p.wall_s)
        assert lines[lines.cost_s > 0].estimated.all()
        assert any("only sampled" in note for note in p.notes)


@MEASURES_TIME
@pytest.mark.parametrize("kind", [queue.Queue, queue.SimpleQueue])
def test_waiting_on_a_queue_is_idling_and_a_sleep_is_work(kind):
    def serve():
        while seconds := tasks.get():  # the get
            time.sleep(seconds)  # the task

    tasks = kind()
    with nbprof.profile(kernels="off") as p:
        (thread := threading.Thread(target=serve, name="server")).start()
        for seconds in (0.1, 0.1, 0):
            tasks.put(seconds)
            time.sleep(3 * seconds)
        thread.join()

    lines = p.lines(thread="server")
    seen = [of(lines, at, name) for at in ("the get", "the task") for name in ("cost_s", "idle_s")]
    assert seen == pytest.approx([0, 0.4, 0.2, 0], abs=0.09)


def test_the_jax_calls_of_a_thread_are_on_its_lines():
    def compute():
        for _ in range(7):
            y = jnp.sin(x)  # the op
        np.asarray(y)

    x = jnp.sin(jnp.ones(3))
    with nbprof.profile(kernels="off") as p:
        jnp.sin(x)
        (thread := threading.Thread(target=compute, name="worker")).start()
        thread.join()

    lines = p.lines(thread="all")
    assert lines.groupby("thread").calls.sum().to_dict() == {"MainThread": 1, "worker": 7}
    assert of(p.lines(thread="worker"), "the op", "dispatch_s") > 0


def test_threads_that_idle_or_sleep_all_along_are_not_listed():
    is_over = threading.Event()
    with ThreadPoolExecutor(2) as pool:
        pool.submit(lambda: is_over.wait()), pool.submit(int).result()
        for thread in pool._threads:
            while stacks.stack_of(thread.ident)[0][0].co_name not in ("wait", "_worker"):
                time.sleep(0.001)
        with nbprof.profile(kernels="off") as p:
            time.sleep(0.1)
        is_over.set()

    assert set(p.lines(thread="all").thread) == {"MainThread"}


@pytest.mark.skipif(not HAS_EVENTS, reason="Python 3.11 only samples other threads.")
def test_even_the_shortest_thread_is_listed():
    with nbprof.profile(kernels="off") as p:
        (thread := threading.Thread(target=lambda: DATA[:3].sum(), name="brief")).start()
        thread.join()

    assert p.lines(thread="brief").cost_s[0] > 0


def echo(x):
    time.sleep(0.01)  # the echo
    return x


def shorter_echo(x):
    time.sleep(0.006)  # the shorter echo
    return x


CALLBACKS = {
    "pure": lambda x: jax.pure_callback(echo, x, x @ x),
    "io": lambda x: io_callback(echo, x, x @ x),
    "debug": lambda x: (jax.debug.callback(echo, x @ x), x)[1],
}


@MEASURES_TIME
@pytest.mark.parametrize("kernels", ["auto", "off"])
@pytest.mark.parametrize(("kind", "size"), [("pure", 4), ("pure", 300), ("io", 300), ("debug", 4)])
def test_the_wait_for_a_callback_leads_to_its_line(kind, size, kernels):
    step, x = jax.jit(CALLBACKS[kind]), jnp.eye(size)
    step(x).block_until_ready(), jax.effects_barrier()
    with nbprof.profile(kernels=kernels) as p:
        for _ in range(PASSES):
            step(x).block_until_ready()
        jax.effects_barrier()

    assert 0.01 * PASSES <= of(p.lines(thread="callbacks"), "the echo") <= p.wall_s
    assert awaited(p) == ("callback", "callbacks", "the echo")
    assert p.findings[0].related[0].code.endswith("# the echo")


@MEASURES_TIME
def test_each_of_two_callbacks_leads_to_its_own_function():
    @jax.jit
    def step(x):
        x = jax.pure_callback(shorter_echo, x, x)
        return jax.pure_callback(echo, x, x + 1)

    x = step(jnp.ones(3)).block_until_ready()
    with nbprof.profile(kernels="all") as p:
        for _ in range(PASSES):
            step(x).block_until_ready()

    found = {
        p._trace.location(frame).code.split()[0]: {one.location.function for one in wait.targets}
        for frame, wait in waits(p._trace).items()
    }
    assert found == {"x": {"shorter_echo"}, "return": {"echo"}}


@MEASURES_TIME
def test_pauses_and_resets_are_left_out():
    with beside(lambda: read(0), "worker"), nbprof.profile(kernels="off") as p:
        time.sleep(0.2)
        nbprof.reset()
        nbprof.pause()
        time.sleep(0.2)
        nbprof.resume()
        time.sleep(0.2)

    assert p.lines(thread="worker").cost_s.sum() == pytest.approx(p.wall_s, rel=0.2)


def test_the_threads_of_a_jupyter_kernel_are_not_listed():
    cell = "import nbprof, time\nwith nbprof.profile() as p:\n"
    cell += "    for _ in range(20):\n        print(flush=True), time.sleep(0.01)\n"
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(f"{cell}set(p.lines(thread='all').thread)")]
    )
    nbclient.execute(notebook)
    assert notebook.cells[0].outputs[-1].data["text/plain"] == "{'MainThread'}"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells what a thread waits in.")
@pytest.mark.parametrize("kind", ["pipe", "lock"])
def test_a_late_sample_still_finds_a_thread_blocked_in_c(kind):
    def wait():
        made.append(Blocking(local.thread))
        os.read(reader, 1) if kind == "pipe" else ready.get()

    def is_blocked():
        time.sleep(0.02)
        frames = stacks.stack_of(thread.ident)
        return any(
            not one.has_been_busy() and one.sample(1, frames, 0, is_prompt=False) for one in made
        )

    made, ready, (reader, writer) = [], queue.SimpleQueue(), os.pipe()
    (thread := threading.Thread(target=wait)).start()
    try:
        assert any(is_blocked() for _ in range(200))
    finally:
        os.write(writer, b"x"), ready.put(1), thread.join(), os.close(reader), os.close(writer)


@pytest.mark.parametrize(
    ("channel", "is_process"),
    [(b"do_wait", True), (b"anon_pipe_read", True), (b"futex_do_wait", False), (b"", False)],
)
def test_a_wait_for_a_lock_is_not_taken_for_one_for_a_process(channel, is_process):
    assert system.waits_for_process(channel) is is_process
