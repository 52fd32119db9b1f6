import asyncio
import cProfile
import dataclasses
import threading
import warnings
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof import nd, sym
from nbprof._jax import names
from tests.helpers import calls, counting_compiles, here


class Heard(list):
    def subscribe(self):
        return nbprof.subscribe(begin=self.append, end=self.append)

    def story(self):
        return " ".join(f"<{e.name}" if e.duration_ns is None else f"{e.name}>" for e in self)

    def ended(self, kind):
        return [e.name for e in self if e.kind == kind and e.duration_ns is not None]

    def is_balanced(self):
        stacks = defaultdict(list)
        for event in self:
            if event.duration_ns is None:
                stacks[event.thread].append(event)
            elif stacks[event.thread].pop() != dataclasses.replace(event, duration_ns=None):
                return False
        return bool(self) and not any(stacks.values())


@pytest.fixture
def heard():
    return Heard()


def test_events_nest_and_name_the_users_line(x, heard):
    with heard.subscribe(), nbprof.span("outer"):
        total, line = jnp.sin(x).sum(), here()
        nbprof.mark("summed")
        float(total)
        jax.device_put(np.ones(3))
    jnp.sin(x)

    assert heard.story() == (
        "<outer <sin sin> <_reduce_sum _reduce_sum> <summed summed> <float float> "
        "<device_put device_put> outer>"
    )
    kinds = [e.kind for e in heard if e.duration_ns is None]
    assert kinds == ["span", "op", "op", "mark", "sync", "transfer"]
    begin, end = heard[1:3]
    assert (begin.location.file, begin.location.line) == (__file__, line)
    assert begin.thread == threading.get_ident()
    assert 0 < end.duration_ns < heard[-1].duration_ns
    assert heard.is_balanced()


def test_a_begin_comes_before_the_work(x):
    order = []

    @jax.jit
    def work(x):
        order.append("traced")
        jax.debug.callback(lambda: order.append("ran"))
        return jnp.cos(x)

    with nbprof.subscribe(begin=lambda event: order.append((event.kind, event.name))):
        work(x)
        jax.effects_barrier()

    assert order[:7] == [
        *[("op", "work"), ("other", "trace work"), "traced", ("other", "lower work")],
        *[("compile", "work"), ("callback", "debug.callback"), "ran"],
    ]


def test_observers_hear_what_a_profile_counts_and_change_none_of_it(x, heard):
    step = jax.jit(lambda x: jnp.tanh(x) * 2)
    ahead = step.lower(x).compile()
    noisy = jax.jit(lambda x: (jax.debug.callback(lambda: None), x)[1]).lower(x).compile()
    graph = (sym.var("a") + 1).bind(nd.cpu(0), a=(8,))
    a = nd.ones(8)

    def work():
        for _ in range(3):
            jax.vmap(jnp.sin)(step(ahead(x)))
        noisy(x)
        graph.forward(a=a + a)

    work()
    with nbprof.profile() as alone:
        work()
    with counting_compiles() as compiled, heard.subscribe():
        work()
        for _ in range(2):
            with nbprof.profile() as observed:
                work()
        work()

    assert not compiled
    assert calls(observed) == calls(alone)
    assert set(observed.kernels().program) == set(alone.kernels().program)
    assert Counter(heard.ended("op")) == {name: 4 * n for name, n in calls(alone).items()}
    assert heard.is_balanced()


def test_ops_that_only_go_into_a_program_are_not_told(x, heard):
    with heard.subscribe():
        jax.lax.cond(x[0] > 0, lambda x: jax.vmap(jnp.sin)(x), lambda x: x, x)
        jax.eval_shape(lambda x: jnp.sin(x), x)
        jax.vmap(jnp.cos)(x)

    assert heard.ended("op")[-2:] == ["cond", "cos"]
    assert "sin" not in heard.ended("op")


def test_an_error_ends_its_sections_and_keeps_its_traceback(x, heard):
    @jax.jit
    def broken(x):
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine") as caught, heard.subscribe(), nbprof.span("s"):
        broken(x)

    assert heard.story() == "<s <broken <trace broken trace broken> broken> s>"
    assert not [entry for entry in caught.traceback if "_capture" in str(entry.path)]


def test_subscribing_or_closing_midway_keeps_the_balance(x, heard):
    with nbprof.profile(kernels="off") as p, nbprof.span("before"):
        with nbprof.span("around"):
            handle = heard.subscribe()
        with nbprof.span("a"), nbprof.span("b"):
            handle.close()
            jnp.sin(x)
        handle.close()

    assert heard.story() == "<a <b b> a>"
    assert calls(p) == {"sin": 1}


def test_an_observer_may_close_itself(x, heard):
    def begin(event):
        if event.kind == "op":
            handle.close()
        heard.append(event)

    handle = nbprof.subscribe(begin, heard.append)
    with nbprof.span("s"):
        jnp.cos(jnp.sin(x))

    assert heard.story() == "<s <sin sin> s>"


def test_a_span_outlasts_a_profile_and_a_profile_an_observer(x, heard):
    handle = heard.subscribe()
    with nbprof.span("s"):
        nbprof.start(kernels="off")
        jnp.sin(x)
    handle.close()
    jnp.sin(x)

    assert calls(nbprof.stop()) == {"sin": 2}
    assert heard.story() == "<s <sin sin> s>"


def test_each_thread_is_balanced_while_others_come_and_go(x, heard):
    def work(number):
        for _ in range(100):
            with nbprof.span("round"):
                jnp.sin(x)

    visitors = []
    with heard.subscribe(), ThreadPoolExecutor(3) as pool:
        jobs = [pool.submit(work, number) for number in range(3)]
        for _ in range(20):
            visitors.append(Heard())
            with visitors[-1].subscribe():
                jnp.cos(x)
        for job in jobs:
            job.result()

    assert Counter(heard.ended("op")) == {"sin": 300, "cos": 20}
    assert heard.is_balanced()
    for visitor in visitors:
        assert set(Counter((e.thread, e.name, e.start_ns) for e in visitor).values()) == {2}


def test_the_spans_of_tasks_end_when_they_do(heard):
    async def task(name):
        with nbprof.span(name):
            await asyncio.sleep(0)

    async def both():
        await asyncio.gather(task("a"), task("b"))

    with heard.subscribe():
        asyncio.run(both())

    assert heard.story() == "<a <b a> b>"


def test_the_warning_names_the_line_that_raised_and_not_the_cleanup_after_it(x):
    def faulty(event):
        try:
            raise ValueError("oops")
        finally:
            del event

    with (
        pytest.warns(RuntimeWarning, match=rf"py:{faulty.__code__.co_firstlineno + 2}\)"),
        nbprof.subscribe(faulty),
    ):
        jnp.sin(x)


@pytest.mark.parametrize("side", ["begin", "end"])
def test_an_observer_that_raises_is_removed_with_one_warning(x, heard, side):
    def faulty(event):
        raise ValueError("oops")

    with heard.subscribe(), pytest.warns(RuntimeWarning, match="oops.*faulty") as warned:  # noqa: PT031
        nbprof.subscribe(**{side: faulty})
        y = jnp.cos(jnp.sin(x))

    assert [warning.filename for warning in warned] == [__file__]
    assert heard.story() == "<sin sin> <cos cos>"
    np.testing.assert_allclose(y, np.cos(np.sin(1)), rtol=1e-6)


def test_the_warning_does_not_fail_the_op_where_warnings_are_errors(x):
    nbprof.subscribe(begin=lambda event: 1 / 0)
    with warnings.catch_warnings(record=True, action="error") as warned:
        assert jnp.sin(x).shape == (8,)

    assert "ZeroDivisionError" in str(warned[0].message)


def test_an_interrupt_in_an_observer_reaches_the_user(x, heard):
    def interrupt(event):
        raise KeyboardInterrupt

    with heard.subscribe(), nbprof.subscribe(interrupt), pytest.raises(KeyboardInterrupt):
        jnp.sin(x)

    assert heard.story() == "<sin sin>"


def test_what_an_observer_does_is_not_told(x, heard):
    busy = nbprof.subscribe(lambda event: float(jnp.cos(x).sum()))
    with busy, heard.subscribe(), nbprof.expect(ops=1, syncs=0):
        jnp.sin(x)

    assert heard.story() == "<sin sin>"


def test_a_string_that_a_library_runs_is_not_the_users_line(heard):
    with heard.subscribe():
        cProfile.Profile().runctx("nbprof.mark('m')", {"nbprof": nbprof}, {})

    assert heard[0].location.file == __file__


def test_a_missing_hook_is_warned_of(heard, monkeypatch):
    monkeypatch.setitem(names.NAMES, "ExecuteReplicated", "jax:gone")
    with pytest.warns(RuntimeWarning, match="Observers will miss events"):
        heard.subscribe().close()


@pytest.mark.parametrize("wrong", ["print", asyncio.sleep])
def test_only_plain_functions_can_observe(wrong):
    with pytest.raises(nbprof.Error, match=r"^end "):
        nbprof.subscribe(end=wrong)
