"""Four real CPU devices."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

import nbprof
from nbprof._jax import names
from tests.helpers import calls, events, row

CPUS = [f"cpu:{number}" for number in range(4)]


def sharding(*axes):
    return NamedSharding(Mesh(jax.devices("cpu"), "d"), P(*axes))


def profiled(cell, **options):
    jax.block_until_ready(cell())
    with nbprof.profile(**options) as p:
        jax.block_until_ready(cell())
    assert not [note for note in p.notes if "failed" in note]
    return p


def found(p, kind):
    return [finding for finding in p.findings if finding.kind == kind]


def with_jit(x):
    return jnp.sort(x, axis=1).sum(0)  # summed by jit


def mapped(x):
    return jax.lax.psum(jnp.sort(x.reshape(-1)), "d")  # summed by hand


@pytest.mark.parametrize("way", ["jit", "shard_map", "pmap"])
def test_each_device_has_a_lane_and_a_collective_has_its_bytes_and_line(way):
    x = jax.device_put(np.ones((4, 5000), "f"), sharding("d"))
    function = {
        "jit": lambda: jax.jit(with_jit),
        "shard_map": lambda: jax.jit(
            jax.shard_map(mapped, mesh=sharding().mesh, in_specs=P("d"), out_specs=P())
        ),
        "pmap": lambda: jax.pmap(mapped, "d", devices=jax.devices("cpu")),
    }[way]()
    p = profiled(lambda: [function(x) for _ in range(3)], kernels="all")

    assert calls(p) == {"with_jit" if way == "jit" else "mapped": 3}
    kernels, devices = p.kernels(), p.devices()
    assert sorted(set(events(p, "kernel").track)) == devices.device.tolist() == CPUS
    (collective,) = kernels.dropna(subset="collective").itertuples()
    assert (collective.collective, collective.sent_bytes) == ("all-reduce", 3 * 4 * 20_000)
    assert collective.line == row(p, "# summed").line
    assert 0 <= collective.overlap <= 1
    assert devices.sent_bytes.tolist() == [3 * 20_000] * 4
    assert (devices[["compute_s", "collective_s"]] > 0).all(axis=None)
    whole = devices.busy_s + devices.idle_s + devices.unknown_s
    assert whole.tolist() == pytest.approx([p.wall_s] * 4)
    assert kernels.device_s.sum() <= p.wall_s
    assert p.lines().cost_s.sum() == pytest.approx(p.wall_s, rel=1e-3)
    for report in (repr(p), p._repr_mimebundle_()["text/html"]):
        assert "cpu:3" in report
        assert "240 kB" in report


def test_a_pmap_and_a_jit_of_the_same_name_each_keep_their_kernels():
    x = jax.device_put(np.ones((4, 8), "f"), sharding("d"))
    mapped = jax.pmap(lambda x: jnp.sin(x), devices=jax.devices("cpu"))  # by pmap
    jitted = jax.jit(lambda x: jnp.cos(x))  # by jit
    p = profiled(lambda: [mapped(x), jitted(x)], kernels="all")
    assert set(p.kernels().line) == {row(p, "# by pmap").line, row(p, "# by jit").line}


def test_combined_collectives_have_the_scope_of_one_of_them():
    def loss(w, x):
        with jax.named_scope("net"):
            return ((x @ w) ** 2).mean()

    x = jax.device_put(np.ones((64, 128), "f"), sharding("d"))
    w, step = jax.device_put(np.ones(128, "f"), sharding()), jax.jit(jax.value_and_grad(loss))
    kernels = profiled(lambda: step(w, x), kernels="all").kernels()
    assert set(kernels.dropna(subset="collective").scope) == {"net"}


def test_without_kernels_the_devices_are_unknown():
    x = jax.device_put(np.ones((4, 8), "f"), sharding("d"))
    p = profiled(lambda: x + x, kernels="off")
    assert p.devices().device.tolist() == CPUS
    assert p.devices()[["busy_s", "idle_s", "collective_s"]].isna().all(axis=None)
    assert p.devices().unknown_s.tolist() == [p.wall_s] * 4


def churn(m, passes):
    def body(_, m):
        return jnp.sort(jnp.sin(7 * m), axis=-1)  # uneven

    m = jax.lax.fori_loop(0, passes, body, m)
    return jax.lax.psum(m, "d")  # meet


def test_the_device_that_the_others_wait_for_is_named_with_its_line(recorded):
    def live(passes, calls):
        function = jax.pmap(churn, "d", devices=jax.devices("cpu"))
        m = jax.device_put(np.random.default_rng(0).random((4, 16, 512), "f"), sharding("d"))
        passes = jax.device_put(np.array(passes), sharding("d"))
        profiled(lambda: [function(m, passes) for _ in range(calls)])

    p = recorded(lambda: live([1, 1, 40, 1], 2), "uneven-devices")
    first = p.findings[0]
    assert (first.kind, first.location.line) == ("imbalance", row(p, "# uneven").line)
    assert "cpu:2" in first.title
    assert first.related[0].code.endswith("# meet")
    assert row(p, "# uneven").cost_s > row(p, "# meet").cost_s
    assert found(recorded(lambda: live([4] * 4, 10), "even-devices"), "imbalance") == []


@pytest.fixture(scope="module")
def big():
    return jax.device_put(np.ones((1024, 1024), "f"), sharding("d"))


def test_an_array_that_goes_back_and_forth_is_one_finding(big, recorded):
    def cell(x=big):
        for _ in range(5):
            x = jax.device_put(x, sharding(None, "d"))  # moved
            x = jax.device_put(x, sharding("d"))  # moved
        return x

    (finding,) = found(p := recorded(lambda: profiled(cell)), "reshard")
    assert finding == p.findings[0]
    assert finding.count == 10
    assert [at.code[-7:] for at in (finding.location, finding.related[0])] == ["# moved"] * 2
    assert "`P(None, 'd')`" in finding.cause
    assert found(p, "transfer") == []


def test_an_argument_that_a_call_has_to_move_is_named(recorded):
    corner = jax.jit(lambda weights: weights["w"][0, 0], in_shardings=sharding(None, "d"))
    weights = {"w": jnp.ones((1024, 1024))}
    p = recorded(lambda: profiled(lambda: [corner(weights) for _ in range(30)]))
    (finding,) = found(p, "reshard")
    assert finding.count == 30
    assert "`weights['w']`" in finding.cause
    assert "from cpu:0 to `P(None, 'd')`" in finding.cause
    assert "once before the loop" in finding.fix

    live = profiled(lambda: [corner(weights) for _ in range(5)])
    assert events(live, "transfer").bytes.tolist() == [4 << 20] * 5
    assert [live._trace.strings[at] for at in live._trace.sends.argument] == ["weights['w']"]
    weights = jax.device_put(weights, sharding(None, "d"))
    fixed = profiled(lambda: [corner(weights) for _ in range(5)])
    assert events(fixed, "transfer").empty
    assert found(fixed, "reshard") == []


def test_a_program_that_only_changes_the_sharding_is_found(big, recorded):
    gather = jax.jit(lambda x: x, out_shardings=sharding())
    p = recorded(lambda: profiled(lambda: [gather(big) for _ in range(5)]))
    (finding,) = found(p, "reshard")
    assert finding.count == 5
    assert "`all-gather`" in finding.cause


def test_moving_once_staying_put_and_asking_for_a_collective_are_healthy(big):
    swap = jax.jit(
        jax.shard_map(
            lambda x: jax.lax.all_to_all(x, "d", 1, 0, tiled=True),
            mesh=sharding().mesh,
            in_specs=P("d"),
            out_specs=P(None, "d"),
        )
    )

    def cell():
        jax.device_put(big, sharding(None, "d"))
        return [swap(jax.device_put(big, sharding("d", None))) for _ in range(5)]

    p = profiled(cell)
    assert "all-to-all" in set(p.kernels().collective)
    assert found(p, "reshard") == []


def test_a_failed_move_raises_as_it_does_without_nbprof_and_the_hook_is_removed():
    handlers = names.find("shard_arg_handlers")
    before = dict(handlers)
    with nbprof.profile() as p, pytest.raises(ValueError, match=r"divi(sible|de)"):
        jax.device_put(jnp.ones(7), sharding("d"))
    assert handlers == before
    assert not [note for note in p.notes if "failed" in note]
