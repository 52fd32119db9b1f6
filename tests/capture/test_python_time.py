"""Each test times its own lines, so that a busy machine moves both sides of a comparison."""

import collections
import functools
import gc
import sys
import time
from time import perf_counter as now

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._record.launches import Launches
from nbprof._record.lines.clock import LineClock
from tests.helpers import MEASURES_TIME, busy, events, heavy, here, matrix, row


@MEASURES_TIME
def test_known_lengths_between_dispatches_get_their_lines_within_a_tenth():
    """A pass is long enough to pay for its line events, even on a quick machine."""
    f, x, A = jax.jit(lambda x: x + 1), jnp.ones(4), np.random.default_rng(0).random(1_000_000)
    haystack = list(range(400_000))
    f(x)
    true = collections.Counter()
    with nbprof.profile() as p:
        for _ in range(200):  # Some passes are only sampled, so it takes many.
            x, t = f(x), now()
            busy(0.006)
            true["busy(0.006)"] += now() - t
            x, t = f(x), now()
            time.sleep(0.005)
            true["time.sleep(0.005)"] += now() - t
            x, t = f(x), now()
            _ = A**1.7
            true["A**1.7"] += now() - t
            x, t = f(x), now()
            _ = -1 in haystack
            true["-1 in haystack"] += now() - t

    lines = p.lines()
    lines = lines[~lines.code.str.startswith("true[")]
    for code, seconds in true.items():
        (total_s,) = lines.total_s[lines.code.str.endswith(code)]
        assert total_s == pytest.approx(seconds, rel=0.1), code


@MEASURES_TIME
def test_a_sleep_after_a_hot_loop_is_not_given_to_the_loop():
    slept = 0.0
    with nbprof.profile() as p:
        for _ in range(80):
            total = 0
            for i in range(200_000):
                total += i
            t = now()
            time.sleep(0.02)
            slept += now() - t

    assert row(p, "time.sleep").cost_s == pytest.approx(slept, rel=0.1)
    assert row(p, "total += i").estimated


@MEASURES_TIME
def test_a_loop_that_is_shorter_than_a_wait_for_the_gil_is_not_given_to_the_sleep_after_it():
    slept = 0.0
    with nbprof.profile() as p:
        for _ in range(250):
            total = 0
            for i in range(80_000):
                total += i
            t = now()
            time.sleep(0.003)
            slept += now() - t

    assert row(p, "time.sleep").cost_s == pytest.approx(slept, abs=0.1 * p.wall_s)


@MEASURES_TIME
def test_a_sleep_after_a_storm_of_ops_gets_its_line():
    x = jnp.ones(4)
    with nbprof.profile() as p:
        for _ in range(20_000):
            x = x + x
        t = now()
        time.sleep(0.1)
        slept = now() - t

    assert row(p, "time.sleep").cost_s == pytest.approx(slept, rel=0.1)


@MEASURES_TIME
def test_two_hot_loops_share_the_time_as_they_took_it():
    def spin(count):
        total = 0
        for i in range(count):
            total += i

    with nbprof.profile() as p:
        t0 = now()
        spin(6_000_000)
        t1 = now()
        spin(2_000_000)
        t2 = now()

    assert row(p, "spin(6_000_000)").total_s == pytest.approx(t1 - t0, rel=0.1)
    assert row(p, "spin(2_000_000)").total_s == pytest.approx(t2 - t1, rel=0.2)


@MEASURES_TIME
def test_time_after_a_call_returns_belongs_to_the_caller():
    def quick():
        return 0.05

    def batches():
        yield 0.05

    with nbprof.profile() as p:
        time.sleep(quick())
        for pause in batches():
            time.sleep(pause)

    assert row(p, "time.sleep(quick())").cost_s >= 0.05
    assert row(p, "time.sleep(pause)").cost_s >= 0.05
    assert row(p, "return 0.05").cost_s < 0.01
    assert not row(p, "time.sleep(pause)").estimated


@MEASURES_TIME
def test_a_total_includes_what_the_line_called_and_recursion_counts_once():
    def descend(depth):
        time.sleep(0.01)
        return depth and descend(depth - 1)

    with nbprof.profile() as p:
        descend(4)

    slept = row(p, "time.sleep").cost_s
    outer, inner = row(p, "descend(4)"), row(p, "return depth")
    assert outer.total_s == pytest.approx(outer.cost_s + inner.cost_s + slept)
    assert outer.cost_s < slept / 2
    assert inner.total_s < outer.total_s


@MEASURES_TIME
def test_lines_are_sampled_when_another_tool_holds_the_line_events():
    def tracer(frame, event, arg):
        return None

    if sys.version_info >= (3, 12):
        for tool in (3, 4):
            sys.monitoring.use_tool_id(tool, "other")
    before = sys.gettrace()
    sys.settrace(tracer)
    try:
        with nbprof.profile() as p:
            time.sleep(0.3)
            time.sleep(0.1)
        assert sys.gettrace() is tracer
    finally:
        sys.settrace(before)
        if sys.version_info >= (3, 12):
            for tool in (3, 4):
                sys.monitoring.free_tool_id(tool)

    assert row(p, "time.sleep(0.3)").cost_s == pytest.approx(0.3, rel=0.2)
    assert row(p, "time.sleep(0.3)").estimated
    assert any("sampled" in note for note in p.notes)


def test_a_long_collection_inside_a_call_is_python_time():
    junk = [[i] for i in range(500_000)]

    @jax.jit
    def collects_while_traced(x):
        gc.collect()
        return x

    with nbprof.profile() as p:
        collects_while_traced(len(junk))

    collections_ns = events(p, "other").query("name == 'garbage collection'").duration_ns.sum()
    assert row(p, "gc.collect()").python_s == pytest.approx(collections_ns / 1e9, rel=0.2)


@MEASURES_TIME
@pytest.mark.parametrize("lets_go_of_the_gil", [False, True])
def test_a_long_collection_after_a_hot_loop_is_counted_once(lets_go_of_the_gil):
    class SlowToFree:
        __del__ = staticmethod(functools.partial(time.sleep, 0.1 * lets_go_of_the_gil))

        def __init__(self):
            self.cycle = self

    junk, collected = [[i] for i in range(500_000)], 0.0
    with nbprof.profile() as p:
        for _ in range(4):
            SlowToFree()
            total = 0
            for i in range(4 * len(junk)):
                total += i
            t = now()
            gc.collect()
            collected += now() - t

    lines = p.lines()
    seen = lines.cost_s[lines.code.str.contains("collect")].sum()
    assert seen == pytest.approx(collected, abs=0.1 * p.wall_s)


def test_a_long_collection_is_not_taken_off_the_wait_at_the_end(monkeypatch):
    junk, step, m = [[i] for i in range(500_000)], jax.jit(heavy), matrix(400)
    step(m).block_until_ready()
    ask = Launches.ask

    def collect_and_ask(launches, **options):
        if junk:
            gc.collect()
            junk.clear()
        ask(launches, **options)

    # A result that is dropped and not held has to be waited for at the end.
    monkeypatch.setattr("nbprof._record.launches.MAX_HELD_BYTES", 0)
    monkeypatch.setattr(Launches, "ask", collect_and_ask)
    with nbprof.profile(kernels="off") as p:
        step(m)

    assert p.lines().cost_s.sum() == pytest.approx(p.wall_s)
    assert p.breakdown().min() >= 0


@MEASURES_TIME
def test_work_done_while_a_function_is_traced_keeps_its_callers():
    def body(carry, _):
        time.sleep(0.05)
        with jax.ensure_compile_time_eval():
            return carry + int(jnp.cos(0.0)), None

    with nbprof.profile() as p:
        line, _ = here(), jax.lax.scan(body, 0, length=2)

    assert row(p, "jax.lax.scan").total_s > 0.95 * p.wall_s
    assert {branch[0].line for branch in p.branches()._counts} == {line}


@MEASURES_TIME
def test_a_line_that_begins_as_the_credit_ends_keeps_its_time(monkeypatch):
    """Late samples, as on a busy machine, cannot tell that the thread stands still."""
    read_clock, frame, lines = LineClock._python_ns, sys._getframe(), []

    def use_up_credit(clock):
        if frame.f_lineno in lines:
            lines.clear()
            clock._credit_ns, clock._left, clock._hot_batch = -1e9, -1e6, []
        return read_clock(clock)

    monkeypatch.setattr(LineClock, "_python_ns", use_up_credit)
    monkeypatch.setattr("nbprof._record.lines.sampler._PROMPT_NS", 0)
    lines.append(here() + 3)
    with nbprof.profile() as p:
        time.sleep(0.005)
        time.sleep(0.1)

    assert row(p, "time.sleep(0.1)").estimated
    assert row(p, "time.sleep(0.1)").cost_s > 0.05
