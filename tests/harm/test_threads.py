"""Following other threads keeps nothing of theirs, changes nothing in them, and is bounded."""

import gc
import queue
import sys
import threading
import time
import weakref

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._capture import process
from nbprof._jax import stacks
from nbprof._record.threads import followed, totals
from nbprof._record.threads.collector import ThreadClock
from tests.harm.state import differences, state_of_process
from tests.helpers import run_script


def run_thread(target, **options):
    (thread := threading.Thread(target=target, **options)).start()
    thread.join()


def running_clock():
    return next(one for one in process.running.session._collectors if type(one) is ThreadClock)


def test_a_threads_variables_are_freed_at_once_and_by_itself():
    def hold():
        batch = np.ones(3)
        weakref.finalize(batch, lambda: freed_by.append(threading.get_ident()))
        time.sleep(0.001)

    def work():
        for count in range(200):
            hold()
            late.append(freed_by[count:] != [threading.get_ident()])

    freed_by, late = [], []
    with nbprof.profile(kernels="off"):
        run_thread(work)

    assert late == [False] * 200


def test_reading_several_stacks_keeps_no_frame():
    def wait():
        batch = np.ones(3)
        kept.append(weakref.ref(batch))
        is_over.wait()

    kept, is_over = [], threading.Event()
    (thread := threading.Thread(target=wait)).start()
    while not kept:
        time.sleep(0.001)
    its, none, own = stacks.stacks_of([thread.ident, 1, threading.get_ident()])
    is_over.set(), thread.join()

    assert (wait.__code__ in dict(its), none, sys._getframe().f_code in dict(own)) == (
        True,
        (),
        True,
    )
    assert kept[0]() is None


def test_neither_a_thread_nor_its_queue_outlives_its_use():
    with nbprof.profile(kernels="off"):
        ready = queue.Queue()
        (thread := threading.Timer(0.05, ready.put, [1])).start()
        ready.get(), thread.join()
        kept = [weakref.ref(one) for one in (thread, ready, ready.not_empty)]
        del thread, ready
        gc.collect()
        assert [one() for one in kept] == [None] * 3


def test_ever_new_threads_and_lines_are_bounded(monkeypatch):
    monkeypatch.setattr(followed, "MAX_NAMES", 3)
    monkeypatch.setattr(totals, "MAX_KEYS", 5)
    with nbprof.profile(kernels="off") as p:
        for letter in "abcdefghijklmnopqrstuvwxyz":
            run_thread(lambda: time.sleep(0.01), name=letter)
        clock = running_clock()
        clock._sampler.catch_up()
        assert not [one for one in clock.followed.values() if len(one.who.name) == 1]
        assert max(map(len, vars(clock._sampler.totals).values())) <= 5 + 7

    assert 1 < p.lines(thread="all").thread.nunique() <= 8


@pytest.mark.parametrize("size", [2, 300])
def test_a_callback_that_raises_does_so_as_usual_and_leaves_nothing_behind(size):
    def fail(x):
        traces.append(sys.gettrace())
        raise ValueError("from the callback")

    step, traces = jax.jit(lambda x: jax.pure_callback(fail, x, x @ x)), []
    x, before = jnp.eye(size), state_of_process()
    with nbprof.profile() as p, pytest.raises(Exception, match="from the callback"):
        step(x).block_until_ready()
    with pytest.raises(Exception, match="from the callback"):
        step(x).block_until_ready()

    assert (differences(before), traces[-1]) == ([], None)
    assert not [note for note in p.notes if "failed" in note]


def test_a_threads_own_trace_function_stays_during_a_callback():
    def work():
        sys.settrace(own := lambda *event: None)
        jax.debug.callback(lambda: seen.append(sys.gettrace() in (own, None)))
        jax.jit(lambda: jax.debug.callback(time.sleep, 0))(), jax.effects_barrier()
        seen.append(sys.gettrace() is own)

    seen = []
    with nbprof.profile(kernels="off"):
        run_thread(work)

    assert seen == [True, True]


@pytest.mark.parametrize("method", ["booking.Booking.add", "followed.Followed.time"])
def test_a_fault_of_our_own_costs_a_note_and_never_the_thread(method, monkeypatch):
    def broken(*args, **kwargs):
        raise ZeroDivisionError("planted")

    monkeypatch.setattr(f"nbprof._record.threads.{method}", broken)
    step, results = jax.jit(lambda x: jax.pure_callback(lambda x: x, x, x)), []
    with nbprof.profile(kernels="off") as p:
        run_thread(lambda: results.append((time.sleep(0.1), int(step(7)))))

    assert results == [(None, 7)]
    assert any("planted" in note for note in p.notes)


def test_collections_with_finalizers_do_not_deadlock_the_sampler(tmp_path):
    """On Python 3.11, `sys._current_frames` can start a collection while it holds a lock."""
    script = """
        import faulthandler, gc, threading, time, nbprof
        from nbprof._record.threads import sampler
        faulthandler.dump_traceback_later(60, exit=True)
        sampler.PERIOD_S, sampler.COST_SHARE = 0.0002, 1
        class Cycle:
            def __init__(self):
                self.me, self.local = self, threading.local()
            def __del__(self):
                time.sleep(0)
        def litter():
            for _ in range(20):
                Cycle(), time.sleep(0.0001)
        gc.set_threshold(1)
        with nbprof.profile(kernels="off") as p:
            for _ in range(15):
                threads = [threading.Thread(target=litter) for _ in range(4)]
                [one.start() for one in threads], [one.join() for one in threads]
            gc.set_threshold(700)
        print([note for note in p.notes if "failed" in note])
    """
    assert run_script(tmp_path, script) == "[]\n"
