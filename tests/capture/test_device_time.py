import time

import diffrax
import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec

import nbprof
from tests.helpers import MEASURES_TIME, events, heavy, here, matrix, needs_jax, row, run_script

BOTH = pytest.mark.parametrize("kernels", ["auto", "off"])


@BOTH
@pytest.mark.parametrize("read", [np.asarray, jax.block_until_ready, jax.device_get])
def test_the_launch_is_blamed_and_not_the_later_read(kernels, read, recorded):
    def live():
        m = matrix(1000)
        (m + 1).sum().block_until_ready()
        with nbprof.profile(kernels=kernels):
            y = heavy(m)
            z = (y + 1).sum()
            read(z)

    p = recorded(live)
    # Not shares of the wall time: XLA's threads can keep Python off the CPU for milliseconds.
    reading, waited_s = row(p, "read(z)"), p.breakdown()["wait"]
    assert row(p, "y = heavy(m)").total_s > 0.8 * waited_s > 0.01
    assert reading.wait_s > 0.7 * waited_s
    assert reading.total_s - reading.python_s - reading.transfer_s < 0.1 * waited_s


@BOTH
def test_work_that_finished_while_the_host_slept_is_not_blamed(kernels, recorded):
    def live():
        m = matrix(1200)
        with nbprof.profile(kernels=kernels):
            unseen = heavy(m)
            while not unseen.is_ready():
                time.sleep(0.005)
            awaited = heavy(m)
            awaited.block_until_ready()

    p = recorded(live)
    assert row(p, "unseen = heavy").total_s < row(p, "awaited = heavy").total_s / 5


@BOTH
def test_a_compute_bound_loop_is_wait_and_not_dispatch(kernels, recorded):
    def live():
        m = matrix(200)
        with nbprof.profile(kernels=kernels):
            for _ in range(300):
                m = heavy(m)

    p = recorded(live)
    assert p.breakdown()["wait"] > 0.75 * p.wall_s
    assert p.breakdown()["dispatch"] < 0.1 * p.wall_s
    assert row(p, "m = heavy(m)").total_s > 0.9 * p.wall_s


@BOTH
def test_a_program_that_runs_inline_is_wait(kernels, recorded):
    def live():
        count = jax.jit(lambda x: jax.lax.fori_loop(0, 2_000_000, lambda i, a: jnp.sin(a) + 1, x))
        x = count(jnp.float32(0)).block_until_ready()
        with nbprof.profile(kernels=kernels):
            count(x)

    p = recorded(live)
    assert p.breakdown()["wait"] > 0.8 * p.wall_s


def test_tiny_ops_are_not_wait(recorded):
    def live():
        x = jnp.ones(4)
        with nbprof.profile():
            for _ in range(20_000):
                x = x * x

    p = recorded(live)
    assert p.breakdown()["wait"] < p.breakdown()["dispatch"] / 2


@MEASURES_TIME
def test_the_profile_waits_for_a_dropped_result_but_not_for_earlier_work():
    m = matrix(1000)
    with nbprof.profile() as dropped:
        heavy(m)
    earlier = heavy(m)
    with nbprof.profile() as after:
        earlier.block_until_ready()
    (m[0, 0] + 1).block_until_ready()
    heavy(m)
    with nbprof.profile() as after_a_dropped_one:
        (m[0, 0] + 1).block_until_ready()

    assert after_a_dropped_one.breakdown()["wait"] < dropped.wall_s / 3
    assert dropped.wall_s >= dropped.kernels().device_s.sum() > 0.005
    assert after.wall_s < dropped.wall_s / 3


@MEASURES_TIME
@needs_jax("0.8", "older ones wait when a donated array is freed")
def test_donating_steps_are_waited_for_and_blamed():
    step = jax.jit(lambda m: jnp.tanh(m @ m), donate_argnums=0)
    m = step(jnp.eye(500)).block_until_ready()
    with nbprof.profile(kernels="off") as p:
        for _ in range(30):
            m = step(m)

    assert m.is_ready()
    assert row(p, "m = step(m)").total_s > 0.9 * p.wall_s


class Block(nn.Module):
    @nn.compact
    def __call__(self, x):
        x = nn.Dense(256, name="widen")(x)
        x = jnp.sort(x, axis=-1)
        return nn.Dense(8, name="narrow")(x)


class Model(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.tanh(Block(name="block")(x))


@MEASURES_TIME
def test_a_hot_line_inside_a_jitted_flax_model_is_found_with_its_scope_and_phase():
    model, tx, x = Model(), optax.sgd(0.1), jax.random.normal(jax.random.key(0), (512, 8))
    params = model.init(jax.random.key(1), x)

    @jax.jit
    def train(params, state):
        grads = jax.grad(lambda params: model.apply(params, x).sum())(params)
        updates, state = tx.update(grads, state)
        return optax.apply_updates(params, updates), state

    state = jax.block_until_ready(train(params, tx.init(params)))
    with nbprof.profile() as p:
        for _ in range(20):
            state = train(*state)

    assert p.lines().code[0] == "x = jnp.sort(x, axis=-1)"
    assert p.lines().function[0] == "Block.__call__"
    assert row(p, "state = train(*state)").total_s > 0.9 * p.wall_s
    kernels = p.kernels()
    assert tuple(kernels.loc[0, ["program", "scope", "calls"]]) == ("jit_train", "Model/block", 20)
    assert set(kernels.phase[kernels.scope == "Model/block/narrow"]) == {"forward", "backward"}
    assert "Model/block/widen" in set(p.ops(by="scope").scope)
    assert kernels.name[0] in p.hlo("train")
    assert p.hlo("train") == p.hlo("jit_train")


def test_recomputed_kernels_are_marked():
    layer = jax.checkpoint(lambda m: jnp.sin(jnp.sin(m @ m) @ m))
    grad, m = jax.jit(jax.grad(lambda m: layer(m).sum())), jnp.eye(64)
    with nbprof.profile() as p:
        grad(m)

    assert {"backward", "recomputed"} <= set(p.kernels().phase)


def test_one_jnp_function_on_two_lines_of_a_program_is_on_both():
    @jax.jit
    def twice(a, b):
        first = jnp.sort(a)
        second = jnp.sort(b)
        return first, second

    a = jax.random.normal(jax.random.key(0), (100_000,))
    with nbprof.profile() as p:
        twice(a, -a)

    assert row(p, "first = ").device_s > 0.001
    assert row(p, "second = ").device_s > 0.001


def test_one_function_called_from_two_lines_is_split_between_them(recorded):
    def live():
        small, large = matrix(300), matrix(900)
        with nbprof.profile():
            for _ in range(3):
                heavy(small)
                heavy(large)

    p = recorded(live)
    assert row(p, "heavy(large)").total_s > 5 * row(p, "heavy(small)").total_s
    assert p.lines().code[0].endswith("the hot line of heavy")


def test_a_redefined_function_gets_its_own_lines(shell):
    define = (
        "@jax.jit\ndef f(m):\n{}    return jnp.sort(m)\nm = jnp.arange(1e5); old.append(f); f(m)"
    )
    shell.run_cell("old = []", store_history=True)
    for padding in ("", "    pass\n"):
        shell.run_cell(define.format(padding), store_history=True)
    shell.run_cell("%%opprof -q\nf(m)", store_history=True)

    assert tuple(nbprof.last().kernels().loc[0, ["file", "line"]]) == ("In[5]", 4)


@MEASURES_TIME
@pytest.mark.parametrize("same_line", [False, True])
def test_a_hot_kernel_after_20000_tiny_ops_is_found(same_line):
    m, x = matrix(1000), jnp.ones(4)
    with nbprof.profile() as p:
        if same_line:
            for a in [x] * 20_000 + [m] * 8:
                line, y = here(), a @ a
        else:
            for _ in range(20_000):
                x = x + 1
            y = heavy(m)
        y.block_until_ready()

    if same_line:
        waited = p.breakdown()["wait"]
        assert row(p, "y.block_until_ready()").cost_s < waited / 5
        assert set(events(p, "op").line) == {line}
    else:
        assert row(p, "the hot line of heavy").cost_s > 0.8 * row(p, "y = heavy(m)").total_s
        assert p.kernels().query("program == 'jit_heavy'").device_s.sum() > 0


@jax.jit
def dense_loop(m, count):
    def body(_, a):
        ordered = jnp.sort(a, axis=1)
        return jnp.tanh(ordered @ m)

    return jax.lax.fori_loop(0, count, body, m)


@MEASURES_TIME
def test_a_dense_loop_is_sampled_and_its_body_still_gets_the_time():
    m = jax.random.normal(jax.random.key(0), (16, 16))
    dense_loop(m, 1).block_until_ready()
    with nbprof.profile() as p:
        dense_loop(m, 100_000).block_until_ready()

    assert len(events(p, "kernel")) < 100_000
    assert p.lines().code[0] == "ordered = jnp.sort(a, axis=1)"
    assert p.lines().estimated[0]
    assert np.isnan(p.kernels().calls[0])  # The data decide how often the loop runs.
    assert 0.4 * p.wall_s < p.kernels().device_s.sum() < 1.05 * p.wall_s


def test_all_kernels_are_traced_on_request_and_a_loop_counts_once():
    # A sort of a few microseconds would be near the tracer's own cost, and so an estimate.
    m = jax.random.normal(jax.random.key(0), (48, 48))
    dense_loop(m, 1).block_until_ready()
    with nbprof.profile(kernels="all") as p:
        dense_loop(m, 3000).block_until_ready()

    kernels = p.kernels()
    assert not kernels.calls.isna().any()
    assert 3000 in set(kernels.calls)
    assert not kernels.estimated[kernels.name.str.startswith("sort")].any()
    assert kernels.device_s.sum() <= p.wall_s


def test_devices_that_work_together_count_once(recorded):
    def live():
        rows = NamedSharding(Mesh(jax.devices(), "d"), PartitionSpec("d"))
        x = jax.device_put(jax.random.normal(jax.random.key(0), (4, 100_000)), rows)
        order = jax.jit(lambda x: jnp.sort(x, axis=1))
        order(x).block_until_ready()
        with nbprof.profile():
            order(x)

    p = recorded(live)
    assert set(events(p, "kernel").device) == {f"cpu:{i}" for i in range(4)}
    assert 0.5 * p.wall_s < p.kernels().device_s.sum() <= p.wall_s


def test_the_body_of_an_eager_scan_gets_its_lines(recorded):
    def live():
        def body(m, _):
            return jnp.sort(m @ m), None

        m = jnp.eye(300)
        with nbprof.profile():
            jax.lax.scan(body, m, length=10)

    p = recorded(live)
    assert row(p, "jnp.sort(m @ m)").device_s > 0.5 * p.kernels().device_s.sum()


def test_a_throwaway_function_keeps_its_lines():
    a = jnp.arange(1e5)
    with nbprof.profile() as p:
        for _ in range(2):

            def throwaway(a):
                return jnp.sort(-a)

            jax.jit(throwaway)(a).block_until_ready()
            jax.clear_caches()

    assert row(p, "jnp.sort(-a)").device_s > 0


def test_with_kernels_off_device_time_is_unknown_not_zero():
    m = matrix(100)
    with nbprof.profile(kernels="off") as p:
        heavy(m)

    assert p.kernels().empty
    assert p.lines().device_s.isna().all()
    assert p.ops().device_s.isna().all()


def solve():
    term = diffrax.ODETerm(lambda t, y, args: -y)
    return diffrax.diffeqsolve(term, diffrax.Tsit5(), 0, 1, 0.002, jnp.ones(50_000)).ys


@MEASURES_TIME
def test_the_report_goes_on_into_a_library_that_does_the_work():
    solver = jax.jit(solve)
    solver().block_until_ready()
    with nbprof.profile() as folded:
        solver()
    with nbprof.profile(include="diffrax") as included:
        solver()

    assert "diffeqsolve" in folded.lines().code[0]
    assert "> diffrax: " in repr(folded)
    assert "diffrax" in included.lines().file[0]


@MEASURES_TIME
@BOTH
def test_costs_and_causes_each_sum_to_the_wall_time(kernels):
    m, host = matrix(300), np.ones(1000)
    for size in range(3):  # What nbprof does around a compile is left out of the wall time.
        float(heavy(m).sum() + jnp.asarray(host)[:size].sum())
    with nbprof.profile(kernels=kernels) as p:
        began = time.perf_counter()
        for size in range(3):
            time.sleep(0.03)
            float(heavy(m).sum() + jnp.asarray(host)[:size].sum())
        elapsed = time.perf_counter() - began

    assert p.wall_s == pytest.approx(elapsed, rel=0.1)
    assert p.lines().cost_s.sum() == pytest.approx(p.wall_s)
    assert p.breakdown().sum() == pytest.approx(p.wall_s)
    assert list(p.breakdown().index) == ["python", "compile", "dispatch", "transfer", "wait"]
    assert (p.lines().total_s >= p.lines().cost_s - 1e-9).all()


def test_tracing_does_not_strand_the_memory_of_freed_arrays(tmp_path):
    printed = run_script(
        tmp_path,
        """
        import resource, sys, jax, jax.numpy as jnp, nbprof
        step = jax.jit(lambda x, i: x.at[i].set(1))
        def run():
            x = jnp.zeros(2_000_000)
            for i in range(150):
                x = step(x, i).block_until_ready()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            return peak / (1e6 if sys.platform == "darwin" else 1e3)
        before_mb = run()
        with nbprof.profile():
            print(run() - before_mb)
        """,
    )
    assert float(printed) < 300  # Of the 1,200 MB that the results add up to.


@MEASURES_TIME
@pytest.mark.parametrize("read", [lambda z: z.block_until_ready(), lambda z: np.asarray(z[0])])
def test_with_no_tracer_a_wait_finds_the_slow_launch_among_dropped_results(read):
    m = matrix(1600)
    both = jax.jit(lambda m: (m + 1, m + 2))
    read(both(m * 2)[0])
    with nbprof.profile(kernels="off") as p:
        y = heavy(m)
        y = y * 2
        z, _ = both(y)
        read(z)

    assert row(p, "y = heavy(m)").total_s > 0.8 * p.breakdown()["wait"] > 0.01
