"""On a GPU a window closes only on a launching thread, with nothing running, and never hangs."""

import itertools
import threading
import time

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._jax import hooks, tracer
from nbprof._jax.calls import Call
from nbprof._record.kernels import budget, draining, windows
from nbprof._record.launches import Launches
from tests.helpers import events, row


@jax.jit
def step(m):
    return jnp.tanh(m @ m)  # the step


@pytest.fixture(scope="module")
def m():
    m = jax.device_put(np.eye(400, dtype=np.float32))
    step(m).block_until_ready()
    return m


@pytest.fixture
def short_windows(monkeypatch):
    """Have each window hold some twenty launches, and the next one open at once."""
    monkeypatch.setattr(windows.Windows, "_allowance", lambda self: 60 * self._bytes_per_leaf)
    monkeypatch.setattr(budget.Budget, "allows_reopening", lambda self: True)
    monkeypatch.setattr("nbprof._record.session.TICK_NS", 0)


def queue(m, count=12):
    for _ in range(count):
        m = step(m)
    return m


def check_closes(gpu, *threads):
    assert gpu.closes
    assert {close.thread for close in gpu.closes} <= {threading.current_thread(), *threads}
    assert not any(close.unfinished for close in gpu.closes)
    assert not tracer.any_is_open()
    assert not hooks._listeners.present


def test_windows_in_a_deep_queue_close_drained_and_each_holds_whole_runs(gpu, m, short_windows):
    with nbprof.profile() as p:
        queue(m, 90)
    check_closes(gpu)
    assert len(gpu.closes) >= 3
    starts, trace = events(p, "kernel").start_ns.to_numpy(), p._trace
    assert all(
        ((a <= starts) & (starts < b)).any()
        for a, b in zip(*trace.windows.columns().values(), strict=True)
    )
    assert set(p.kernels().calls) == {90}


def test_work_that_was_queued_before_a_window_is_not_idle_time(gpu, m, long_run, monkeypatch):
    monkeypatch.setattr(budget.Budget, "allows_reopening", lambda self: False)
    with nbprof.profile() as p:
        queue(m, 1)
        p.lines()  # This closes the first window.
        with monkeypatch.context() as patch:
            patch.setattr(budget.Budget, "credit", lambda self: -1e12)
            untraced = long_run()
        step(untraced)
    _, (start_ns, _) = zip(*p._trace.windows.columns().values(), strict=True)
    kernels = events(p, "kernel")
    first_ns = kernels.start_ns[kernels.start_ns > events(p, "op").start_ns.max()].min()
    assert events(p, "op").start_ns.max() < start_ns <= first_ns


@pytest.mark.parametrize("error", [None, ValueError, KeyboardInterrupt])
@pytest.mark.parametrize("is_paused", [False, True])
def test_the_last_window_closes_drained_however_the_code_ends(gpu, m, error, is_paused):
    try:
        with nbprof.profile(kernels="all") as p:
            kept = queue(m)
            if is_paused:
                nbprof.pause()
                kept = queue(kept)
            if error:
                raise error
    except (ValueError, KeyboardInterrupt):
        pass
    check_closes(gpu)
    assert row(p, "the step").device_s > 0


def test_a_window_closes_drained_to_be_read_reset_or_to_make_way(gpu, m, tmp_path):
    with nbprof.profile(kernels="all") as p:
        kept = queue(m)
        p.lines()
        kept = queue(kept)
        nbprof.reset()
        kept = queue(kept)
        with jax.profiler.trace(tmp_path):
            pass
    assert len(gpu.closes) == 3
    check_closes(gpu)


@pytest.mark.parametrize("place", ["describe", "prepare"])
def test_a_thread_that_stalls_just_before_its_launch_does_not_launch_into_a_close(
    gpu, m, monkeypatch, place
):
    is_stalled, is_stopping = threading.Event(), threading.Event()
    owner, name = (Call, "_become_event") if place == "describe" else (Launches, "prepare")
    original, passes = getattr(owner, name), itertools.count()

    def stall(*args):
        if threading.current_thread() is worker and next(passes) == 0:
            is_stalled.set()
            is_stopping.wait(0.5)
        return original(*args)

    results = []  # The stand-in misses the work behind a result that another thread drops.
    worker = threading.Thread(target=lambda: results.append(queue(m, 40)))
    monkeypatch.setattr(owner, name, stall)
    gpu.while_stopping = lambda: (is_stopping.set(), time.sleep(0.05))
    with nbprof.profile(kernels="all") as p:
        queue(m, 1)
        worker.start()
        assert is_stalled.wait(20)
        p.lines()
        worker.join()
    check_closes(gpu, worker)


def test_other_threads_launch_nothing_while_a_window_closes(gpu, m, short_windows):
    gpu.while_stopping = lambda: time.sleep(0.01)  # Stopping lets go of the GIL.
    results = []
    workers = [threading.Thread(target=lambda: results.append(queue(m, 40))) for _ in range(2)]
    with nbprof.profile() as p:
        for worker in workers:
            worker.start()
        results.append(queue(m, 40))
        for worker in workers:
            worker.join()
    check_closes(gpu, *workers)
    assert len(gpu.closes) >= 2
    assert p.ops().calls.sum() == 120


@pytest.fixture(scope="module")
def long_run(m):
    """Return a function whose program outlasts a patience of 10 ms many times."""
    loop = jax.jit(lambda m, passes: jax.lax.fori_loop(0, passes, lambda _, m: step(m), m))
    loop(m, 1).block_until_ready()
    return lambda: loop(m, 200)


def test_a_device_that_does_not_drain_keeps_its_window_and_hangs_nothing(
    gpu, long_run, monkeypatch
):
    monkeypatch.setattr(windows, "LAUNCH_PATIENCE_S", 0.01)
    with nbprof.profile(kernels="all") as p:
        result = long_run()
        p.lines()
        assert not gpu.closes
    check_closes(gpu)
    assert result.is_ready()


@pytest.mark.parametrize("closed_by", ["a call", "a trace", "a profile"])
def test_a_window_stays_open_past_an_interrupt_until_the_device_is_done(
    gpu, m, long_run, monkeypatch, tmp_path, closed_by
):
    monkeypatch.setattr(windows, "STOP_PATIENCE_S", 0.01)
    monkeypatch.setattr(draining, "MARKER_PATIENCE_S", 5)
    with pytest.raises(KeyboardInterrupt), nbprof.profile() as p:  # noqa: PT012
        result = long_run()
        raise KeyboardInterrupt
    assert not gpu.closes
    assert any("the last kernels are missing" in note for note in p.notes)
    result.block_until_ready()
    if closed_by == "a call":
        step(m)
    elif closed_by == "a trace":
        with jax.profiler.trace(tmp_path):
            pass
    else:
        with nbprof.profile() as p:
            step(m)
        assert row(p, "the step").device_s > 0
    check_closes(gpu)


def test_a_thread_that_launches_nothing_leaves_the_window_to_one_that_does(gpu, m, monkeypatch):
    monkeypatch.setattr(draining, "MARKER_PATIENCE_S", 5)
    nbprof.start()
    queue(m).block_until_ready()
    (stopper := threading.Thread(target=nbprof.stop)).start()
    stopper.join()
    assert not gpu.closes
    step(m)
    check_closes(gpu)


def test_a_real_gpu_survives_windows_that_close_under_a_deep_queue(m, short_windows):
    if jax.default_backend() != "gpu":
        pytest.skip("This test needs a GPU.")
    expected = np.asarray(queue(m, 500))
    worker = threading.Thread(target=queue, args=[m, 500])
    with nbprof.profile() as p:
        worker.start()
        result = queue(m, 500)
        worker.join()
    np.testing.assert_array_equal(result, expected)
    assert len(p._trace.windows) >= 3
    assert row(p, "the step").device_s > 0
    assert not [note for note in p.notes if "lost" in note or "missing" in note]
