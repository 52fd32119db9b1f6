import gzip
import random
import re
import socket
import time

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec

import nbprof
from nbprof._formats import xplane
from nbprof._formats.xplane import space as spaces
from tests.formats import xspaces
from tests.helpers import events, here, run

US = 1e-6


def step(x):
    with jax.named_scope("head"):
        return jnp.sort(x)


SORT_LINE = here() - 3


def opened(*files):
    data = [one if isinstance(one, bytes) else one.SerializeToString() for one in files]
    return nbprof.Profile(xplane.read([(f"host{at}.pb", one) for at, one in enumerate(data)]))


def kernel(profile, name):
    (found,) = profile.kernels().query("name == @name").itertuples()
    return found


def launches(profile):
    """Return the start, in µs, of the call behind each kernel that has one."""
    slices = profile._trace.slices
    return sorted((slices.launch_ns[slices.launch_ns >= 0] // 1000).tolist())


@pytest.fixture(scope="module")
def hlo():
    text, proto = xspaces.hlo_proto(step, jnp.ones(8))
    return proto, re.search(r"%(sort[\w.]*) = \S+ sort\(", text)[1]


@pytest.fixture(scope="module")
def log_folder(tmp_path_factory):
    """What JAX writes for three steps on four devices, each followed by a call on one."""
    rows = NamedSharding(Mesh(jax.devices("cpu"), "d"), PartitionSpec("d"))
    x, small = jax.device_put(np.ones((8, 64), "f"), rows), jnp.ones(8)
    total, order = jax.jit(lambda x: x.sum(0)), jax.jit(step)
    jax.block_until_ready([total(x), order(small)])
    with jax.profiler.trace(folder := tmp_path_factory.mktemp("log")):
        for number in range(3):
            with jax.profiler.StepTraceAnnotation("train", step_num=number):
                total(x).block_until_ready()
                with jax.profiler.TraceAnnotation("rest"):
                    order(small).block_until_ready()
    return folder


def test_a_log_folder_of_jaxs_opens_with_lines_launches_and_steps(log_folder):
    p = nbprof.load(log_folder)
    assert dict(zip(p.ops().name, p.ops().calls, strict=True)) == {"<lambda>": 3, "step": 3}
    assert p.steps().step.tolist() == [0, 1, 2]
    assert set(events(p, "span").name) == {"train", "rest"}
    kernels = events(p, "kernel")
    sorts = kernels[kernels.name.str.startswith("sort")]
    assert sorts.step.tolist() == [0, 1, 2]
    assert {*zip(sorts.file, sorts.line, strict=True)} == {(__file__, SORT_LINE)}
    assert sorts.scope.str.endswith("head").all()
    assert set(launches(p)) == set(events(p, "op").start_ns // 1000)
    assert len(launches(p)) == len(kernels)
    (reduction,) = p.kernels().query("collective == 'all-reduce'").itertuples()
    assert (reduction.calls, reduction.sent_bytes) == (12, 12 * 64 * 4)
    assert p.devices().device.tolist() == [f"cpu:{number}" for number in range(4)]
    assert p.kernels().device_s.sum() <= p.wall_s


def test_source_text_is_shown_only_if_it_is_this_machines_and_older_than_the_trace(hlo):
    def code(**recorded):
        lines = opened(xspaces.gpu(*hlo, **recorded)).lines()
        return lines[lines.line == SORT_LINE].code.item()

    now_ns, this_host = time.time_ns(), socket.gethostname()
    assert code(hostname=this_host, began_ns=now_ns) == "return jnp.sort(x)"
    assert code(hostname=this_host, began_ns=10**17) == ""
    assert code(hostname=f"not-{this_host}", began_ns=now_ns) == ""


def test_a_trace_of_this_kernels_cells_names_them(shell, tmp_path):
    run(shell, "order = jax.jit(lambda x: jnp.sort(x)); x = jnp.ones(9); order(x)")
    run(shell, f"with jax.profiler.trace({str(tmp_path)!r}): order(x).block_until_ready()")
    first = nbprof.load(tmp_path).lines().iloc[0]
    assert (first.file[:3], first.code[:5]) == ("In[", "order")


@pytest.mark.parametrize("driver_on_own_thread", [False, True], ids=["cuda", "rocm"])
def test_a_gpus_kernels_are_on_their_streams_under_their_calls(hlo, driver_on_own_thread):
    p = opened(xspaces.gpu(*hlo, driver_on_own_thread=driver_on_own_thread))
    kernels = events(p, "kernel")
    assert set(kernels.track) == {f"gpu:{d} stream {s}" for d in (0, 1) for s in (13, 14)}
    assert len(kernels) == 13
    assert launches(p) == [100] * 6 + [300] * 6
    assert events(p, "op").name.tolist() == ["PjitFunction(step)"] * 2
    assert kernels[kernels.name == "MemcpyH2D"].bytes.tolist() == [4096]
    sort = kernel(p, "cub::Sort")
    assert (sort.file, sort.line, sort.program, sort.calls) == (__file__, SORT_LINE, "jit_step", 4)
    assert sort.scope.endswith("head")
    assert p.counters().value.tolist() == [512]
    assert any("launch of 1 kernel" in note for note in p.notes)


def test_the_work_of_an_op_is_counted_once_on_its_longest_kernel(hlo):
    p = opened(xspaces.gpu(*hlo))
    assert kernel(p, "cub::Sort").bytes == 4 * (32 + 32)
    assert np.isnan(kernel(p, "cub::Count").bytes)


def test_two_gpus_at_work_count_once_and_a_collective_gets_what_compute_leaves(hlo):
    p = opened(xspaces.gpu(*hlo))
    assert kernel(p, "cub::Sort").device_s == pytest.approx(600 * US)
    reduction = kernel(p, "ncclDevKernel_AllReduce_Sum_f32(Args)")
    assert reduction.device_s == pytest.approx(200 * US)
    assert (reduction.collective, reduction.overlap) == ("all-reduce", pytest.approx(2 / 3))
    assert np.isnan(reduction.sent_bytes)
    second = p.devices().set_index("device").loc["gpu:1"]
    times = second[["busy_s", "idle_s", "unknown_s", "compute_s", "collective_s", "overlap_s"]]
    assert times.tolist() == pytest.approx(np.array([1000, 1000, 0, 800, 600, 400]) * US)


def test_a_tpus_ops_have_their_own_lines_and_work_and_its_other_lines_add_no_time():
    p = opened(xspaces.tpu())
    fusion = kernel(p, "fusion.3")
    assert (fusion.file, fusion.line, fusion.scope) == ("model.py", 12, "mlp")
    assert (fusion.phase, fusion.program) == ("backward", "jit_f")
    assert (fusion.calls, fusion.flops, fusion.bytes) == (4, 4000, 4 * 4096)
    assert p.kernels().device_s.sum() == pytest.approx(600 * US)
    assert launches(p) == [0] * 12
    assert p.devices().busy_s.tolist() == pytest.approx([600 * US] * 2)
    assert p.devices().sent_bytes.tolist() == [8 * 128 * 2] * 2
    assert p.devices().overlap_s.tolist() == pytest.approx([398 * US] * 2)
    assert re.search(r"4.1 kB +66% +all-gather +model.py:20", repr(p))
    assert p._trace.peaks.flops_per_s.tolist() == [900e12]


def test_a_folder_gives_its_newest_run_with_each_host_on_its_clock(tmp_path):
    runs = tmp_path / "plugins" / "profile"
    for name in ("2025_01_02_00_00_00", "2025_01_01_00_00_00"):
        (runs / name).mkdir(parents=True)
    newest = runs / "2025_01_02_00_00_00"
    first, second = (
        xspaces.gpu(began_ns=17 * 10**17 + late_ns, hostname=name).SerializeToString()
        for name, late_ns in [("node2", 0), ("node10", 500_000)]
    )
    (newest / "node2.xplane.pb").write_bytes(first)
    (newest / "node10.xplane.pb.gz").write_bytes(gzip.compress(second))
    (newest / "node11.xplane.pb").write_bytes(first[:40])
    (runs / "2025_01_01_00_00_00" / "old.xplane.pb").write_bytes(first)
    p = nbprof.load(tmp_path)
    assert events(p, "op").groupby("process").start_ns.min().tolist() == [100_000, 600_000]
    assert p.devices().process.tolist() == [0, 0, 1, 1]
    assert any("1 other run" in note for note in p.notes)
    assert any("node11" in note and "cut short" in note for note in p.notes)


def test_a_file_that_is_cut_short_keeps_its_whole_planes_or_says_why_not():
    data = xspaces.gpu().SerializeToString()
    p = opened(data[: data.index(b"/host:CPU") + 200])
    assert len(events(p, "kernel")) == 13
    assert any("cut short" in note for note in p.notes)
    with pytest.raises(nbprof.Error, match=r"host0\.pb is cut short"):
        opened(data[:100])
    with pytest.raises(nbprof.Error, match="holds no events"):
        opened(spaces.XSpace(hostnames=[b"node"]))


def test_damaged_hlo_and_unsound_events_cost_only_themselves():
    space = xspaces.gpu(b"\x0a\x05\xff\xff\xff\xff\xff")
    space.warnings.append(b"Too many events")
    host = xspaces.plane(space, "/host:CPU")
    host.event(host.line("backwards"), "a", 10, 5)
    host.event(host.line("far", 2**63 - 1), "b", 10, 15)
    host.line("nameless").events.add(metadata_id=12345)
    p = opened(space)
    assert len(events(p, "kernel")) == 13
    for words in ("HLO of jit_step is damaged", "3 events", "Too many events", "no source line"):
        assert any(words in note for note in p.notes), p.notes


def test_a_file_past_protobufs_limit_is_refused(monkeypatch):
    monkeypatch.setattr(spaces, "MAX_BYTES", 1000)
    with pytest.raises(nbprof.Error, match="Record a shorter stretch"):
        opened(xspaces.gpu())


@pytest.mark.parametrize("head", [b"", b"\n\n{}", b"\n# tracer: nop\n", b"PK\x03\x04", b"\n[{}]"])
def test_other_formats_are_not_taken_for_it(head):
    assert not xplane.looks_like(head)
    assert xplane.looks_like(xspaces.tpu().SerializeToString()[:64])


@pytest.mark.parametrize("platform", ["gpu", "tpu"])
def test_a_mangled_file_opens_or_is_refused(platform, hlo):
    data = (xspaces.gpu(*hlo) if platform == "gpu" else xspaces.tpu()).SerializeToString()
    dice, outcomes = random.Random(0), set()
    for _ in range(120):
        mangled = bytearray(data[: dice.choice([None, None, dice.randrange(len(data))])])
        for _ in range(dice.randrange(6) * bool(mangled)):
            mangled[dice.randrange(len(mangled))] = dice.choice([0, 1, 255, dice.randrange(256)])
        try:
            p = opened(bytes(mangled))
        except nbprof.Error:
            outcomes.add("refused")
        else:
            assert "failed" not in repr(p)
            outcomes.add("opened")
    assert outcomes == {"opened", "refused"}
