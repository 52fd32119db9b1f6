"""Ctrl-C, signal handlers and finalizers can enter the user's program anywhere."""

import _thread
import gc
import itertools
import operator
import signal
import sys
import threading
import time
import traceback
import weakref
from concurrent.futures import ThreadPoolExecutor

import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._frames import OWN_DIRECTORY
from nbprof._interrupts import atomic_entry, call_on_main_thread
from nbprof._jax.tracer import Tracer
from nbprof._record.active_time import ActiveTime
from nbprof._record.kernels import budget
from tests.harm.state import differences, state_of_process
from tests.helpers import calls, heavy, matrix, run_script

# Each script has a watchdog, so that a hang fails the test and prints the stacks.
PRELUDE = """
import faulthandler, gc, random, signal, time
import jax, jax.numpy as jnp, numpy as np, nbprof
faulthandler.enable()
faulthandler.dump_traceback_later(100, exit=True)
rng, layer, m = random.Random(0), jax.jit(lambda m: jnp.tanh(m @ m)), jnp.eye(128)
float(layer(m).sum())
"""


@pytest.mark.parametrize("error", ["KeyboardInterrupt", "TimeoutError"])
@pytest.mark.parametrize("work", ["float(layer(m).sum())", "np.asarray(m)", "np.asarray(narrow)"])
def test_every_interrupt_ends_the_loop_and_leaves_a_profile(tmp_path, work, error):
    script = f"""
narrow, struck, lost, empty = m.astype(jnp.bfloat16), [], 0, 0
def strike(number, frame):
    struck.append(1)
    raise {error}
def loop():  # Some Pythons skip a `try` that is right around a `while`.
    while len(struck) < 50:
        {work}
        struck.extend(struck[:1])
signal.signal(signal.SIGALRM, strike)
gc.disable()  # JAX's own callback of the collector would drop some.
for _ in range(60):
    struck.clear()
    try:
        with nbprof.profile() as p:
            signal.setitimer(signal.ITIMER_REAL, rng.uniform(0.001, 0.005))
            loop()
        lost += 1
    except {error}:
        empty += not p.wall_s or any("failed" in note for note in p.notes)
print(lost, empty)
"""
    assert run_script(tmp_path, PRELUDE + script) == "0 0\n"


@pytest.mark.parametrize("place", ["start", "finalizer", "stop"])
def test_an_interrupt_in_a_collection_arrives_after_it_and_other_errors_stay(tmp_path, place):
    script = f"""
import sys
finalized, reported, armed = [], [], []
def strike(place):
    if place == {place!r} and armed and armed.pop():
        signal.raise_signal(signal.SIGINT)
class Cycle:
    def __init__(self):
        self.me = self
    def __del__(self):
        finalized.append(1)
        strike("finalizer")
        if len(finalized) == 3:
            raise ValueError
sys.unraisablehook = hook = lambda report: reported.append(report.exc_type.__name__)
gc.callbacks.insert(0, lambda phase, details: strike(phase))
gc.disable()
try:
    with nbprof.profile():
        Cycle(), Cycle(), Cycle(), armed.append(1)
        gc.collect()
        print("lost")
except KeyboardInterrupt:
    print(len(finalized), reported, sys.unraisablehook is hook)
"""
    assert run_script(tmp_path, PRELUDE + script) == "3 ['ValueError'] True\n"


def test_an_interrupt_at_a_jump_of_nbprofs_leaves_a_traceback_whose_frames_all_have_lines():
    def hook():
        signal.raise_signal(signal.SIGINT)

    no_lines = b"\xf8" * (len(hook.__code__.co_code) // 2)  # One entry for each instruction.
    hook.__code__ = hook.__code__.replace(co_filename=OWN_DIRECTORY + "h.py", co_linetable=no_lines)
    with pytest.raises(KeyboardInterrupt) as bare:
        hook()
    with pytest.raises(KeyboardInterrupt) as profiled, nbprof.profile():
        hook()
    assert [bool(line) for _, line in traceback.walk_tb(bare.tb)] == [True, False]
    assert [bool(line) for _, line in traceback.walk_tb(profiled.tb)] == [True]


def test_a_signal_handler_may_use_jax_and_steer_the_profile(tmp_path):
    script = """
def handler(number, frame):
    float(m.sum())
    nbprof.pause(), nbprof.resume(), p.save("so-far.nbprof")
signal.signal(signal.SIGALRM, handler)
for _ in range(25):
    with nbprof.profile() as p:
        signal.setitimer(signal.ITIMER_REAL, rng.uniform(0.001, 0.004))
        for _ in range(100):
            m = layer(m)
        while signal.getitimer(signal.ITIMER_REAL)[0]:
            time.sleep(0.001)
print(nbprof.load("so-far.nbprof").wall_s > 0)
"""
    assert run_script(tmp_path, PRELUDE + script) == "True\n"


def test_finalizers_and_suspended_generators_in_the_collector_are_safe(tmp_path):
    script = """
class Batch:
    def __init__(self):
        self.me, self.m, self.rows = self, layer(m), self.read()
        next(self.rows)
    def read(self):
        try:
            yield
        finally:
            self.rows = None
    def __del__(self):
        self.m + 1
m + 1
until = time.monotonic() + 4
while time.monotonic() < until:
    with nbprof.profile():
        for _ in range(500):
            Batch()
            [[] for _ in range(rng.randrange(60))]
print("survived")
"""
    if sys.version_info < (3, 12):  # There JAX can hang, with no profiler, if a finalizer calls it.
        script = script.replace("self.m + 1", "self.m = None")
    assert run_script(tmp_path, PRELUDE + script) == "survived\n"


def test_nothing_is_recorded_inside_a_callback_of_the_collector_that_was_there_first():
    """On Python 3.11 a collection can start while JAX reads the stack, which must not be nested."""
    x, phases = jnp.sin(jnp.ones(3)), []

    def callback(phase, details):
        phases.append(phase)
        jnp.sin(x)

    gc.disable()
    gc.callbacks.insert(0, callback)
    try:
        with nbprof.profile() as p:
            gc.collect(0)
    finally:
        gc.callbacks.remove(callback)
        gc.enable()

    assert phases[:2] == ["start", "stop"]
    assert calls(p) == {}


def test_the_collector_may_run_inside_pythons_own_functions(tmp_path):
    script = """
import sys, weakref
class Cycle:
    def __init__(self):
        self.me, self.reference = self, weakref.ref(m, id)
def arm(lists):  # With Python's spare lists used up, the next new one starts a collection.
    Cycle(), held.append([[] for _ in range(lists)])
def after_collection(phase, details):
    if phase == "stop":
        arm(100)
def before_function_in_c(frame, event, function):
    if event == "c_call" and frame.f_code.co_filename.endswith("tracker.py"):
        gc.disable(), arm(1000), gc.enable()
held = []
with nbprof.profile(memory=True, kernels="off") as p:
    gc.callbacks.append(after_collection), gc.set_threshold(1, 10**6)
    for _ in range(3):
        layer(m)
    gc.set_threshold(700, 10), gc.callbacks.remove(after_collection)
    sys.setprofile(before_function_in_c), layer(m), sys.setprofile(None)
print(p.ops().calls.tolist(), [note for note in p.notes if "failed" in note])
"""
    assert run_script(tmp_path, PRELUDE + script) == "[4] []\n"


def test_a_dropped_result_is_finalized_at_once_on_the_thread_that_drops_it():
    m, threads = matrix(400), []
    with nbprof.profile():
        for count in range(1, 9):
            weakref.finalize(heavy(m), lambda: threads.append(threading.current_thread()))
            assert threads == [threading.current_thread()] * count


def strike_at_call(number):
    """Have a real SIGINT arrive just after nbprof's `number`th call of a function in C."""
    counter, struck = itertools.count(), []

    def count(frame, event, arg):
        is_ours = frame.f_code.co_filename.startswith(OWN_DIRECTORY)
        if event == "c_return" and is_ours and next(counter) == number:
            struck.append(frame.f_code.co_name)
            signal.raise_signal(signal.SIGINT)

    sys.setprofile(count)
    return struck


def test_an_interrupt_anywhere_in_a_profiles_end_arrives_and_the_profile_is_whole(tmp_path):
    x, places = jnp.sin(jnp.ones(3)), set()
    before = state_of_process()
    for number in [*range(0, 300, 7), *range(300, 6000, 190)]:
        try:
            with nbprof.profile(save=tmp_path / f"{number}.nbprof") as p:
                jnp.sin(x).block_until_ready()
                struck = strike_at_call(number)
            sys.setprofile(None)
            time.sleep(0)
        except KeyboardInterrupt:
            sys.setprofile(None)
            places.update(struck)
        else:
            assert not struck
        assert differences(before) == [], struck
        assert calls(p) == calls(nbprof.load(tmp_path / f"{number}.nbprof")) == {"sin": 1}, struck
    assert len(places) > 10


def test_an_interrupt_anywhere_in_a_profiles_start_leaves_nothing_behind():
    jnp.ones(3)
    before, places = state_of_process(), set()
    for number in range(0, 900, 9):
        struck = strike_at_call(number)
        try:
            nbprof.start()
            sys.setprofile(None)
            time.sleep(0)
        except KeyboardInterrupt:
            sys.setprofile(None)
            places.update(struck)
        else:
            assert not struck
        if nbprof._capture.process.running:  # The interrupt was put off until it had started.
            nbprof.stop()
        assert differences(before) == [], struck
    assert len(places) > 10


def test_a_pending_signal_does_not_strike_before_the_first_statement_of_an_atomic_entry():
    def catches():
        try:
            time.sleep(0)
        except KeyboardInterrupt:
            return "caught"

    def call_with_signal_pending(function):
        # No signal handler runs between these two calls, since C makes both.
        return list(map(operator.call, [_thread.interrupt_main, function]))[1]

    with pytest.raises(KeyboardInterrupt):
        call_with_signal_pending(catches)
    assert call_with_signal_pending(atomic_entry(catches)) == "caught"


def test_an_interrupt_while_the_tracer_starts_or_stops_arrives():
    jnp.ones(3)
    tracer = Tracer()
    extend = tracer._extend

    def extend_with_signal_pending(items, more):
        nothing = filter(None, map(operator.call, [_thread.interrupt_main]))
        extend(items, itertools.chain(nothing, more))
        time.sleep(0)

    tracer._extend, were_open = extend_with_signal_pending, []
    for step in (tracer.open, tracer.close):
        with pytest.raises(KeyboardInterrupt):
            step()
        were_open.append(tracer.is_open)

    assert were_open == [True, False]


def test_an_interrupt_in_a_line_event_does_not_skip_the_exit_of_a_with(monkeypatch):
    lock, armed = threading.Lock(), []

    def interrupted(self, returning):
        if armed:
            armed.clear()
            raise KeyboardInterrupt
        return False

    monkeypatch.setattr("nbprof._record.lines.clock.LineClock.on_line", interrupted)
    with pytest.raises(KeyboardInterrupt), nbprof.profile():  # noqa: PT012
        with lock:
            armed += [True]
        time.sleep(0)

    assert not lock.locked()


def test_the_profile_ends_even_if_python_skips_the_exit_of_its_with():
    x, capture = jnp.sin(jnp.ones(3)), nbprof.profile()
    before = state_of_process()
    bound_exit, p = capture.__exit__, capture.__enter__()  # As a `with` statement does.
    jnp.sin(x)
    del bound_exit
    jnp.sin(x)

    assert (calls(p), differences(before)) == ({"sin": 1}, [])


def test_reading_an_array_through_numpy_is_unchanged():
    x = jnp.arange(4.0)
    bare = np.asarray(x)
    with nbprof.profile():
        profiled = np.asarray(x)

    assert np.shares_memory(bare, profiled)
    assert not profiled.flags.writeable


def test_a_profile_takes_no_lock_that_a_new_thread_needs(tmp_path):
    printed = run_script(
        tmp_path,
        """
        import sys, threading, jax.numpy as jnp, nbprof
        class Forbidden:
            def __enter__(self):
                print("taken by", sys._getframe(2).f_code.co_qualname)
            def __exit__(self, *error):
                pass
        x = jnp.ones(3) + 1
        lock, threading._active_limbo_lock = threading._active_limbo_lock, Forbidden()
        with nbprof.profile() as p:
            float((x + 1)[0])
            p.lines()
        threading._active_limbo_lock = lock
        """,
    )
    assert printed == ""


def test_a_read_that_a_reset_overtakes_gives_an_empty_profile(monkeypatch):
    with nbprof.profile() as p:
        jnp.ones(3) + 1
        with monkeypatch.context() as patch, ThreadPoolExecutor() as pool:
            # This is what a thread sees between the reset and the resuming.
            patch.setattr(ActiveTime, "stretches", lambda self: np.zeros((0, 2), np.int64))
            wall_s, notes = pool.submit(lambda: (p.wall_s, p.notes)).result()

    assert wall_s == 0
    assert not [note for note in notes if "failed" in note]


def test_a_reset_just_after_the_budget_has_read_the_clock_leaves_it_whole(monkeypatch):
    allowance = budget.Budget(unlimited=False)
    before_ns = time.perf_counter_ns() - 1
    allowance.reset()
    monkeypatch.setattr(budget, "perf_counter_ns", lambda: before_ns)

    assert allowance.credit() == budget.FIRST_BYTES


def test_requests_to_the_main_thread_run_there_and_do_not_fill_pythons_queue():
    ran_on = []

    def ask():
        for _ in range(100):  # The queue of Python 3.11 holds 32.
            call_on_main_thread(lambda: ran_on.append(threading.current_thread()))

    for _ in range(2):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(ask).result()
        time.sleep(0)
        assert set(ran_on) == {threading.main_thread()}
        assert len(ran_on) < 10
        ran_on.clear()


@pytest.mark.parametrize("hook", ["settrace", "setprofile"])
def test_a_request_to_the_main_thread_may_start_tracing_while_another_waits(tmp_path, hook):
    source = f"""
        import faulthandler, sys, time
        from nbprof._interrupts import call_on_main_thread
        faulthandler.dump_traceback_later(20, exit=True)
        ran, heard = [], []

        def note(name):
            ran.append(name)

        def first():
            sys.{hook}(lambda frame, event, arg: heard.append(frame.f_code.co_name))
            call_on_main_thread(lambda: note("second"))
            note("first")

        def afterwards():
            pass

        call_on_main_thread(first)
        time.sleep(0)
        afterwards()
        print(ran, "afterwards" in heard)
    """
    assert run_script(tmp_path, source) == "['first', 'second'] True\n"
