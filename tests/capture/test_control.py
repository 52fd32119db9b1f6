import asyncio
import time

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._record import logs
from tests.helpers import MEASURES_TIME, calls, events, heavy, here, matrix, row


@pytest.fixture
def x():
    x = jnp.ones(4)
    jax.block_until_ready([jnp.sin(x), jnp.cos(x), jnp.tan(x)])
    return x


def test_a_running_profile_gives_snapshots_and_stop_gives_the_same_object(x):
    p = nbprof.start()
    jnp.sin(x)
    early = calls(p)
    jnp.cos(x)
    assert nbprof.stop() is p is nbprof.last()
    jnp.tan(x)

    assert early == {"sin": 1}
    assert calls(p) == {"sin": 1, "cos": 1}


@MEASURES_TIME
def test_a_pause_leaves_out_events_and_time(x):
    with nbprof.profile() as p:
        jnp.sin(x)
        nbprof.pause()
        nbprof.pause()
        jnp.cos(x)
        time.sleep(0.3)
        nbprof.resume()
        jnp.tan(x)

    assert calls(p) == {"sin": 1, "tan": 1}
    assert p.wall_s < 0.2
    assert not p.lines().code.str.contains("sleep").any()


@MEASURES_TIME
def test_reset_forgets_what_came_before_and_kernels_are_found_again():
    m = matrix(300)
    with nbprof.profile() as p:
        for warming_up in (True, False):
            heavy(m)
            nbprof.counter("warm", warming_up)
            if warming_up:
                time.sleep(0.3)
                nbprof.reset()

    assert calls(p) == {"heavy": 1}
    assert p.wall_s < 0.2
    assert list(p.counters().value) == [0]
    assert row(p, "the hot line").device_s > 0


def test_controls_and_annotations_do_nothing_without_a_capture():
    for control in (nbprof.pause, nbprof.resume, nbprof.reset, nbprof.step):
        assert control() is None
    with nbprof.span("alone"):
        nbprof.mark("here")
        nbprof.counter("n", 1)
    with pytest.raises(nbprof.Error, match=r"nbprof\.start"):
        nbprof.stop()


@pytest.mark.parametrize("annotated", [False, True])
@MEASURES_TIME
def test_a_window_of_steps_records_just_those(annotated):
    m = matrix(400)
    with nbprof.profile(steps=(50, 70)) as p:
        for i in range(100):
            if annotated:
                with jax.profiler.StepTraceAnnotation("train", step_num=i):
                    m = heavy(m)
            else:
                m = heavy(m)
                nbprof.step()

    steps = p.steps()
    assert calls(p) == {"heavy": 20}
    assert list(steps.step) == list(events(p, "op").step) == list(range(50, 70))
    assert set(steps.calls) == {1}
    assert set(events(p, "kernel").step) <= set(range(50, 70))
    assert steps.wall_s.sum() == pytest.approx(p.wall_s, rel=0.05)
    assert steps.wait_s.sum() == pytest.approx(p.breakdown()["wait"])
    assert p.lines().code[0].endswith("the hot line of heavy")


def test_a_window_that_is_never_reached_says_so(x):
    with nbprof.profile(steps=(5, 8)) as p:
        jnp.sin(x)

    assert p.wall_s == 0
    assert p.lines().empty
    assert "0 steps" in repr(p)


@pytest.mark.parametrize(
    ("mode", "ops", "has_api"),
    [
        ("all", {"sin", "heavy"}, True),
        ("imperative", {"sin"}, False),
        ("symbolic", {"heavy"}, False),
        ("api", set(), True),
        ("symbolic,api", {"heavy"}, True),
    ],
)
def test_mode_keeps_some_events_and_all_of_the_time(mode, ops, has_api, x, recorded):
    def live():
        m = matrix()
        with nbprof.profile(mode=mode):
            jnp.sin(x)
            heavy(m).block_until_ready()

    p = recorded(live)
    assert set(p.ops().name) == set(events(p, "op").name) == ops
    assert set(p.kernels().program) == {f"jit_{name}" for name in ops}
    assert len(events(p, "sync")) == has_api
    assert p.breakdown()["wait"] > 0.5 * p.wall_s
    assert p.lines().code[0].endswith("the hot line of heavy")


def test_shapes_split_an_op_and_are_asked_for_when_missing(x):
    wide = jnp.ones((2, 3), jnp.bfloat16)
    with nbprof.profile(shapes=True) as p:
        for a in (x, wide, wide):
            jnp.sin(a)
    with nbprof.profile() as without:
        jnp.sin(x)

    table = p.ops(by="shape")
    assert dict(zip(table["shape"], table.calls, strict=True)) == {"f32[4]": 1, "bf16[2,3]": 2}
    with pytest.raises(nbprof.Error, match="shapes=True"):
        without.ops(by="shape")


def test_spans_nest_and_are_the_scope_of_what_is_inside(x):
    @nbprof.span("inner")
    def inner():
        """Kept."""
        return jnp.sin(x)

    with nbprof.profile() as p:
        with nbprof.span("outer"):
            time.sleep(0.02)
            inner()
            with jax.named_scope("named"), jax.profiler.TraceAnnotation("jax's"):
                jnp.tan(x)
        jnp.cos(x)
        line, _ = here(), nbprof.mark("done")

    assert inner.__doc__ == "Kept."
    assert list(events(p, "span").name) == ["outer", "inner", "jax's"]
    assert events(p, "span").duration_ns.iloc[0] >= 20e6
    assert list(events(p, "op").scope) == ["outer/inner", "outer/jax's/named", ""]
    assert events(p, "mark")[["name", "duration_ns", "line"]].values.tolist() == [["done", 0, line]]


def test_jaxs_annotate_function_is_a_span_but_its_internal_uses_are_not():
    @jax.profiler.annotate_function
    def prepare():
        return float(jax.jit(lambda: jnp.float32(1))())

    with nbprof.profile() as p:
        prepare()

    assert [name.rpartition(".")[2] for name in events(p, "span").name] == ["prepare"]


def test_a_span_under_jit_is_a_named_scope_even_when_compiled_earlier():
    @jax.jit
    def f(m):
        with nbprof.span("square"):
            return m @ m

    m = f(jnp.eye(100))
    with nbprof.profile() as p:
        f(m)
        f(jnp.eye(50))

    assert set(p.kernels().query("program == 'jit_f'").scope) == {"square"}
    assert events(p, "span").empty


def test_spans_of_concurrent_tasks_and_one_left_open_are_all_kept():
    @nbprof.span("fetch")
    async def fetch(seconds):
        await asyncio.sleep(seconds)

    async def both():
        await asyncio.gather(fetch(0.01), fetch(0.03))

    nbprof.start()
    with nbprof.span("unfinished"):
        asyncio.run(both())
        p = nbprof.stop()

    spans = events(p, "span")
    assert list(spans.name) == ["unfinished", "fetch", "fetch"]
    assert spans.duration_ns.iloc[2] >= 30e6


def test_a_counter_takes_a_jax_scalar_without_a_sync():
    m = matrix()
    with nbprof.profile() as p:
        for i in range(2):
            nbprof.counter("i", np.int64(i))
            nbprof.counter("loss", heavy(m).sum() * 0 + i)
            nbprof.step()

    table = p.counters()[["name", "value", "step"]]
    assert table.values.tolist() == [["i", 0, 0], ["loss", 0, 0], ["i", 1, 1], ["loss", 1, 1]]
    assert events(p, "sync").empty


@pytest.mark.parametrize("value", ["3", None, [1], np.ones(2), 1j])
def test_a_counter_refuses_what_is_not_one_number(value):
    with pytest.raises(nbprof.Error, match="one real number"):
        nbprof.counter("n", value)


def test_misused_annotations_say_what_to_do():
    with pytest.raises(nbprof.Error, match="outside"):
        jax.jit(lambda x: nbprof.counter("n", x))(1.0)
    with pytest.raises(nbprof.Error, match=r'@span\("heavy_work"\)'):

        @nbprof.span
        def heavy_work(): ...


def test_past_the_limit_counts_stay_exact_and_the_loss_is_stated(monkeypatch, x):
    assert logs.MAX_EVENTS >= 10_000_000
    monkeypatch.setattr(logs, "MAX_EVENTS", 1000)
    monkeypatch.setattr(logs, "CHUNK_BYTES", 1000)
    with nbprof.profile() as p:
        for _ in range(15_000):
            float(jnp.sin(x).sum())

    kept = len(events(p, "op")) + len(events(p, "sync"))
    assert calls(p) == {"sin": 15_000, "_reduce_sum": 15_000}
    assert p.branches("sync").total_events == 15_000
    assert kept < 40_000
    dropped = sum(p.branches(kind).total_events for kind in ("op", "sync", "compile", "other"))
    dropped -= len(p.events().query("kind != 'kernel'"))
    assert any(f"{dropped:,} events" in note for note in p.notes)
    assert p.lines().cost_s.sum() == pytest.approx(p.wall_s)
