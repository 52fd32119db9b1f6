"""Steps of loops in which the host runs ahead of the device."""

import threading
import time

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._record import logs
from tests.helpers import MEASURES_TIME, needs_jax

# A woken host can wait some milliseconds for a core. A shorter step would end unseen meanwhile.
USUAL, SLOW = 12, 360
FREES_AT_ONCE = needs_jax("0.8", "older ones wait when a donated array is freed")


def work(x, passes, batch=None):
    x = x if batch is None else x + batch[0]
    return jax.lax.fori_loop(0, passes, lambda _, x: jnp.tanh(x @ x), x)


plain, donating = jax.jit(work), jax.jit(work, donate_argnums=0)


def loop(step, count, slow_at=-1, *, batch=None, read_every=0, **options):
    usual, slow = jnp.int32(USUAL), jnp.int32(SLOW)
    x = step(jnp.ones((400, 400)), usual, batch).block_until_ready()
    with nbprof.profile(**options) as p:
        for at in range(count):
            x = step(x, slow if at == slow_at else usual, batch)  # the launch
            if read_every and (at + 1) % read_every == 0:
                x.block_until_ready()
            nbprof.step()
    return p


@MEASURES_TIME
@pytest.mark.parametrize(
    ("step", "count", "options"),
    [
        pytest.param(plain, 20, {}, id="shorter than the queue"),
        pytest.param(donating, 60, {}, id="donated", marks=FREES_AT_ONCE),
        pytest.param(donating, 30, {"read_every": 10}, id="read now and then", marks=FREES_AT_ONCE),
        pytest.param(plain, 60, {"batch": np.zeros(9, np.float32)}, id="with NumPy batches"),
    ],
)
def test_the_slow_step_is_found_though_the_host_waits_in_another(step, count, options):
    p = loop(step, count, 13, kernels="off", **options)
    steps = p.steps()
    worst = steps.loc[steps.wall_s.idxmax()]

    assert (worst.step, worst.outlier, worst.cause) == (13, True, "wait for the device")
    assert worst.line == loop.__code__.co_firstlineno + 5
    assert steps.wall_s.sum() == pytest.approx(p.wall_s, rel=0.05)
    usual_s = (p.wall_s - worst.wall_s) / (count - 1)
    assert steps.wall_s.median() == pytest.approx(usual_s, rel=0.5)


@MEASURES_TIME
def test_a_step_that_reads_one_of_its_results_does_not_give_its_time_to_the_one_before():
    step = jax.jit(lambda x: ((y := work(x, USUAL)).sum(), y))
    loss, x = step(jnp.ones((400, 400)))
    with nbprof.profile(kernels="off") as p:
        for at in range(40):
            loss, x = step(x)
            if at % 4 == 3:
                float(loss)
            nbprof.step()
    wall_s = p.steps().wall_s

    assert wall_s[3::4].median() == pytest.approx(wall_s[2::4].median(), rel=0.5)


@MEASURES_TIME
def test_it_is_found_when_its_events_are_dropped(monkeypatch):
    monkeypatch.setattr(logs, "MAX_EVENTS", 10)
    monkeypatch.setattr(logs, "CHUNK_BYTES", 500)
    p = loop(plain, 100, 55, kernels="off")

    assert 55 not in set(p.events().step)
    assert p.steps().wall_s.idxmax() == 55
    assert p.steps().outlier[55]


@MEASURES_TIME
def test_a_step_is_done_just_after_xlas_tracer_saw_its_last_kernel():
    p = loop(donating, 20, kernels="all")
    kernels = p.events().query("kind == 'kernel'")
    # The tracer can mark an end late, but not a start.
    last_ns = kernels.start_ns.groupby(kernels.step).max()
    recorded = p._trace.steps  # Before the kernels have had any say.
    late_ns = recorded.end_ns + recorded.most_lag_ns - last_ns.to_numpy()

    assert late_ns.min() > -100_000
    assert np.median(late_ns) < p.steps().wall_s.median() * 1e9 / 2


def test_steps_do_not_stop_a_thread_that_a_callback_waits_for():
    go_on, timed_out = threading.Event(), []

    def wait(x):
        timed_out.append(not go_on.wait(20))
        return x

    @jax.jit
    def held_up(x):
        return jax.pure_callback(wait, x, work(x, 2))

    def run(x):
        x = held_up(x)
        is_queued = not x.is_ready()
        time.sleep(0.2)
        for _ in range(25):
            x = donating(x, 1)
            nbprof.step()
        go_on.set()
        return is_queued, x.block_until_ready()

    go_on.set()
    is_queued, x = run(jnp.ones((400, 400)))
    if is_queued:  # Some versions of JAX run a program with a callback inside its call.
        go_on.clear()
    with nbprof.profile(kernels="off") as p:
        run(x)
    assert not any(timed_out)
    assert len(p.steps()) == 25


def test_following_steps_keeps_no_array_alive():
    x = plain(jnp.ones((300, 300)), 2).block_until_ready()
    before = len(jax.devices()[0].client.live_arrays())
    with nbprof.profile(kernels="off") as p:
        for _ in range(10):
            x = donating(x, 2)
            nbprof.step()
    assert len(jax.devices()[0].client.live_arrays()) <= before
    assert len(p.steps()) == 10
