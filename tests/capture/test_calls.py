import functools
import threading

import equinox as eqx
import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec

import nbprof
from nbprof._jax import arrays
from tests.helpers import MEASURES_TIME, calls, events, here, jax_is_before, row


def x4():
    return jnp.arange(4.0)


def sharded():
    mesh = Mesh(jax.devices(), "d")
    spec = PartitionSpec("d")
    total = jax.shard_map(
        lambda a: jax.lax.psum(a, "d"), mesh=mesh, in_specs=spec, out_specs=PartitionSpec()
    )
    return total, jax.device_put(x4(), NamedSharding(mesh, spec))


def with_effect(x):
    jax.debug.callback(lambda value: None, x)
    return x + 1


def scan_body(carry, x):
    return carry + x, carry


class Net(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.relu(nn.Dense(3, name="only")(x))


def linen(wrap):
    return functools.partial(wrap(Net().apply), Net().init(jax.random.key(0), x4())), x4()


def through_nnx():
    nnx = pytest.importorskip("flax.nnx", exc_type=ImportError)  # It fails on JAX 0.12.2.
    return functools.partial(nnx.jit(lambda m, x: m(x)), nnx.Linear(4, 2, rngs=nnx.Rngs(0))), x4()


WORK = {
    "jnp": lambda: (jnp.sin, x4()),
    "operators": lambda: (lambda x: (x + 1) * x - x, x4()),
    "lax": lambda: (lambda x: jax.lax.add(x, x), x4()),
    "indexing": lambda: (lambda x: (x[1], x[1:3], x.at[0].set(2.0)), x4()),
    "iteration": lambda: (list, x4()),
    "random": lambda: (lambda key: jax.random.normal(jax.random.split(key)[0]), jax.random.key(0)),
    "jit": lambda: (jax.jit(lambda x: jnp.sin(x) + jnp.cos(x)), x4()),
    "jit of nothing": lambda: (jax.jit(lambda x: None), x4()),
    "jit with effects": lambda: (jax.jit(with_effect), x4()),
    "aot": lambda: (jax.jit(lambda x: x * 2).lower(x4()).compile(), x4()),
    "aot with effects": lambda: (jax.jit(with_effect).lower(x4()).compile(), x4()),
    "grad": lambda: (jax.grad(lambda x: jnp.sin(x * x).sum()), x4()),
    "grad of jit": lambda: (jax.grad(jax.jit(lambda x: jnp.sin(x * x).sum())), x4()),
    "vmap": lambda: (jax.vmap(lambda x: jnp.sin(x) * x), x4()),
    "scan": lambda: (lambda x: jax.lax.scan(scan_body, 0.0, x), x4()),
    "eval_shape": lambda: (lambda x: (jax.eval_shape(jnp.cumsum, x), x + x)[1], x4()),
    "shard_map": sharded,
    "pmap": lambda: (jax.pmap(lambda x: x * 2), x4()),
    "linen": lambda: linen(lambda apply: apply),
    "linen jit": lambda: linen(jax.jit),
    "nnx": through_nnx,
    "equinox": lambda: (eqx.filter_jit(eqx.nn.MLP(4, 2, 8, 1, key=jax.random.key(0))), x4()),
}


def launches_seen_by_xla(folder, markers):
    """Leave out the empty programs that nbprof queues on one device, to learn when work ends."""
    (file,) = folder.rglob("*.xplane.pb")
    plane = jax.profiler.ProfileData.from_file(str(file)).find_plane_with_name("/host:CPU")
    starts = ("CommonPjRtLoadedExecutable::Execute (", "CommonPjRtLoadedExecutable::ExecuteHelper")
    if jax_is_before("0.8"):
        names = [event.name for line in plane.lines for event in line.events]
        # A launch has a helper for each of its devices. Only `Execute` can be for several.
        several = names.count("PjRtCpuExecutable::Execute")
        return several or names.count("PjRtCpuExecutable::ExecuteHelper") - markers
    return sum(e.name.startswith(starts) for line in plane.lines for e in line.events) - markers


@pytest.mark.parametrize("name", WORK)
def test_counts_equal_those_of_xla_cold_and_warm(name, tmp_path, monkeypatch):
    markers, marker = [], arrays.marker
    monkeypatch.setattr(arrays, "marker", lambda device: markers.append(1) or marker(device))
    function, argument = WORK[name]()
    options = jax.profiler.ProfileOptions()
    options.python_tracer_level = 0
    with jax.profiler.trace(tmp_path, profiler_options=options), nbprof.profile() as p:
        for _ in range(3):
            line, _ = here(), function(argument)

    launches = launches_seen_by_xla(tmp_path, len(markers))
    assert p.ops().calls.sum() == len(events(p, "op")) == launches > 0
    called_from = {branch[0].line for branch in p.branches()._counts}
    assert called_from == {line}


def test_ops_are_named_and_placed():
    x = x4()
    with nbprof.profile() as p:
        for _ in range(7):
            y = x + x
        jnp.sin(y)

    assert calls(p) == {"add": 7, "sin": 1}
    assert row(p, "y = x + x").calls == 7
    assert row(p, "jnp.sin(y)").calls == 1


def test_calls_from_other_threads_are_counted_on_tracks_of_their_own():
    x = x4()

    def work():
        for _ in range(500):
            jnp.cos(x)

    threads = [threading.Thread(target=work, name=f"worker {i}") for i in range(3)]
    with nbprof.profile() as p:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    assert events(p, "op").track.value_counts().to_dict() == {t.name: 500 for t in threads}
    assert row(p, "jnp.cos(x)").calls == 1500
    assert p.breakdown()["dispatch"] == 0
    assert p.breakdown().sum() == pytest.approx(p.wall_s)


def test_a_function_run_with_jit_disabled_shows_its_ops():
    x = x4()
    function = jax.jit(lambda x: jax.lax.sin(jax.lax.cos(x)))
    with nbprof.profile() as p, jax.disable_jit():
        function(x)

    assert calls(p) == {"sin": 1, "cos": 1}


def test_each_compile_is_one_event_at_its_line():
    @jax.jit
    def shift(x):
        return x + 1

    short, long = jnp.ones(3), jnp.ones(5)
    with nbprof.profile() as p:
        first, _ = here(), shift(short)
        shift(short)
        second, _ = here(), shift(long)

    compiles = events(p, "compile")
    assert list(zip(compiles.name, compiles.line, strict=True)) == [
        ("shift", first),
        ("shift", second),
    ]
    assert compiles.duration_ns.sum() / 1e9 == pytest.approx(p.breakdown()["compile"], rel=0.3)
    assert p.ops().host_s[0] < p.breakdown()["compile"] / 2


def test_ahead_of_time_stages_are_compile_time_on_their_own_lines():
    x = x4()
    with nbprof.profile() as p:
        lowered = jax.jit(lambda x: jnp.tanh(x) * 3).lower(x)
        compiled = lowered.compile()
        compiled(x)

    assert row(p, ".lower(x)").compile_s > 0
    assert row(p, "lowered.compile()").compile_s > 0
    assert row(p, "compiled(x)").compile_s == 0
    assert len(events(p, "compile")) == 1


@pytest.mark.parametrize(
    ("read", "name", "nbytes"),
    [
        (float, "float", 4),
        (bool, "bool", 4),
        (str, "str", 4),
        (lambda x: f"{x:.2f}", "format", 4),
        (lambda x: x.item(), "item", 4),
        (lambda x: x.tolist(), "tolist", 4),
        (np.asarray, "asarray", 4),
        (np.array, "asarray", 4),
        (np.from_dlpack, "dlpack", 4),
        (jax.device_get, "device_get", 4),
        (jax.block_until_ready, "block_until_ready", None),
        (lambda x: jax.block_until_ready([x, x]), "block_until_ready", None),
    ],
)
def test_each_read_is_one_sync(read, name, nbytes):
    x = x4().sum()
    with nbprof.profile() as p:
        line, _ = here(), read(x)

    syncs = events(p, "sync")
    assert list(syncs.name) == [name]
    assert list(syncs.bytes.fillna(-1)) == [nbytes or -1]
    assert p.branches("sync").last_branch[0].line == line


def test_an_array_with_no_buffer_is_read_once_and_fails_as_it_does_unprofiled():
    x = jnp.ones(4, jnp.bfloat16)
    with pytest.raises(BufferError) as bare:
        memoryview(x)
    with nbprof.profile() as p:
        values = np.asarray(x)
        with pytest.raises(BufferError) as profiled:
            memoryview(x)

    assert str(profiled.value) == str(bare.value)
    assert values.dtype == jnp.bfloat16
    assert list(events(p, "sync").bytes) == [8]


def test_transfers_have_their_bytes_and_lines():
    host, on_device = np.ones((100, 10), np.float32), x4()
    total = jax.jit(lambda batch: batch["x"].sum())
    with nbprof.profile() as p:
        put, _ = here(), jax.device_put(host)
        converted, _ = here(), jnp.asarray(host[:50])
        passed, _ = here(), total({"x": host[:10]})
        moved, _ = here(), jax.device_put(on_device, jax.devices()[1])
        jax.device_put(on_device)

    transfers = events(p, "transfer")
    found = dict(zip(transfers.line, transfers.bytes, strict=True))
    assert found == {put: 4000, converted: 2000, passed: 400, moved: 16}
    assert len(transfers) == 4


def test_a_note_says_so_where_freeing_a_donated_array_waits():
    step = jax.jit(lambda x: x + 1, donate_argnums=0)
    with nbprof.profile(kernels="off") as p:
        step(x4())
    assert any("donated to it is freed" in note for note in p.notes) == jax_is_before("0.8")


@MEASURES_TIME
@pytest.mark.parametrize("kernels", ["auto", "off"])
def test_sending_a_large_numpy_argument_is_transfer_time(kernels):
    table = np.ones((20_000, 64))
    first = jax.jit(lambda table: table[0])
    first(table).block_until_ready()
    with nbprof.profile(kernels=kernels) as p:
        for _ in range(200):
            first(table).block_until_ready()

    assert p.breakdown().idxmax() == "transfer"


def test_host_callbacks_are_not_the_callers_syncs_or_transfers(capsys):
    @jax.jit
    def chatty(x):
        jax.debug.print("x is {}", x)
        return jax.pure_callback(np.sin, jax.ShapeDtypeStruct(x.shape, x.dtype), x)

    x = x4()
    chatty(x).block_until_ready()
    with nbprof.profile() as p:
        chatty(x)
        chatty(x)

    assert sorted(events(p, "callback").name) == ["debug.callback"] * 2 + ["pure_callback"] * 2
    assert events(p, "sync").empty
    assert events(p, "transfer").empty
    assert capsys.readouterr().out.count("x is") == 3


def test_code_that_equinox_generates_is_not_the_users():
    with nbprof.profile() as p:

        class Pair(eqx.Module):
            left: int
            right: int

        for _ in range(100):
            jax.tree.map(abs, Pair(1, 2))

    assert not p.lines().file.str.contains("<generated").any()


@pytest.mark.parametrize("memory", [False, True])
def test_each_queued_call_has_its_kernel_though_its_result_was_donated(memory):
    step = jax.jit(lambda x: jnp.sin(x), donate_argnums=0)
    x = step(jnp.ones(500_000)).block_until_ready()
    with nbprof.profile(kernels="all", memory=memory) as p:
        for _ in range(20):
            x = step(x)

    assert 15 <= len(events(p, "kernel")) <= 20
