"""Live capture on GPUs and TPUs.

Without one, real captures on the CPU have their windows rewritten as the other tracers write them.
"""

import itertools

import jax
import jax.numpy as jnp
import pytest

import nbprof
from nbprof._formats.xplane import cpu, launches
from nbprof._formats.xplane.host import Host
from nbprof._formats.xplane.space import XSpace, parse
from nbprof._jax import context
from nbprof._jax.tracer import Tracer
from nbprof._record.kernels.budget import Budget
from tests.formats import xspaces
from tests.helpers import events, row


@jax.jit
def layer(m):
    m = m @ m  # the product
    return jnp.sort(m, axis=0)  # the sort


def as_gpu(space, host, kernels, launch_us):
    device, driver = xspaces.plane(space, "/device:GPU:0"), host.line("Host Threads/1")
    stream = device.line("Stream #13(Compute)")
    for number, k in enumerate(kernels, 1):
        stats = {"hlo_op": k.op, "hlo_module": k.program, "program_id": k.program_id}
        host.event(driver, "cuLaunchKernel", *[launch_us[k.launch]] * 2, correlation_id=number)
        middle = (k.start_ns + k.end_ns) / 2
        for name, *times in [("first_half", k.start_ns, middle), ("second", middle, k.end_ns)]:
            device.event(stream, name, *(ns / 1000 for ns in times), correlation_id=number, **stats)


def as_tpu(space, host, kernels, launch_us):
    device = xspaces.plane(space, "/device:TPU:0")
    programs, ops = device.line("XLA Modules"), device.line("XLA Ops")
    python = next(line for line in host.message.lines if line.name == b"caller")
    in_order = sorted(kernels, key=lambda k: k.start_ns)
    for launch, run in itertools.groupby(in_order, lambda k: k.launch):
        run = list(run)
        at = launch_us[launch] - python.timestamp_ns / 1000
        host.event(python, "DoEnqueueProgram", at, at, _pt=12, _p=launch)
        # The clock of a TPU can be so far behind that a run seems to come before its call.
        times = [(k.start_ns / 1000 - 300, k.end_ns / 1000 - 300) for k in run]
        name = f"{run[0].program}(9646411105960254074)"
        device.event(programs, name, times[0][0], times[-1][1], _ct=12, _c=launch)
        for k, time in zip(run, times, strict=True):
            device.event(ops, f"%{k.op} = f32[] fusion(f32[] %x)", *time)


def rewrite_windows(monkeypatch, write):
    close = Tracer.close

    def close_and_rewrite(tracer):
        xspace = close(tracer)
        host = Host(plane := parse(xspace).plane("/host:CPU"))
        kernels = [k for k in launches.link(cpu.read(plane)[0], host) if k.launch >= 0]
        space = XSpace.FromString(xspace)
        writer = xspaces.plane(space, "/host:CPU")
        for call in host.calls:
            writer.message.lines[host.thread[call]].name = b"caller"
        for entry in writer.message.stat_metadata:
            entry.value.name = entry.value.name.replace(b"hlo_op", b"gone")
        middles = (host.start_ns + host.end_ns) / 2000
        if kernels:
            write(space, xspaces.plane(space, "/host:CPU"), kernels, middles)
        return space.SerializeToString()

    monkeypatch.setattr(Tracer, "close", close_and_rewrite)


def profile_two_sites(device):
    m = jax.device_put(jnp.eye(200), device)
    layer(m).block_until_ready()
    with nbprof.profile(kernels="all") as p:
        for _ in range(3):
            m = layer(m)  # thrice
        layer(m)  # once
    return p


def check(p, platform):
    assert not [note for note in p.notes if "failed" in note or "cache" in note]
    kernels = events(p, "kernel")
    assert set(kernels.device) == {f"{platform}:0"}
    assert row(p, "the product").device_s > 0
    assert row(p, "the sort").device_s > 0
    slices = p._trace.slices
    assert set(slices.launch_ns[slices.launch_ns >= 0]) == set(events(p, "op").start_ns)
    assert p.lines().cost_s.sum() == pytest.approx(p.wall_s, rel=1e-3)
    assert p.devices().set_index("device").busy_s[f"{platform}:0"] > 0


@pytest.mark.parametrize(("platform", "write"), [("gpu", as_gpu), ("tpu", as_tpu)])
def test_windows_in_an_accelerators_form_are_joined_to_calls_and_lines(
    platform, write, monkeypatch
):
    rewrite_windows(monkeypatch, write)
    p = profile_two_sites(jax.devices("cpu")[0])
    check(p, platform)
    product = p.kernels().query(f"line == {row(p, 'the product').line}")
    assert product.calls.tolist() == [4]
    assert product.flops.tolist() == [4 * 2 * 200**3]


def test_a_gpu_whose_tracer_says_nothing_is_unknown_and_not_idle(monkeypatch):
    rewrite_windows(monkeypatch, lambda *_: None)
    monkeypatch.setattr(context, "default_devices", lambda: [(0, "gpu", 0)])
    p = profile_two_sites(jax.devices("cpu")[0])
    assert any("no kernels of the GPU" in note for note in p.notes)
    assert p.devices()[["busy_s", "idle_s"]].isna().all(axis=None)
    assert p.ops().device_s.isna().all()


@pytest.mark.parametrize("platform", ["gpu", "tpu"])
def test_kernels_of_a_real_accelerator_get_their_calls_and_lines(platform):
    if jax.default_backend() != platform:
        pytest.skip(f"This test needs a {platform.upper()}.")
    check(profile_two_sites(jax.devices()[0]), platform)


def test_a_file_from_a_real_accelerator_opens_with_its_lines(tmp_path):
    if jax.default_backend() == "cpu":
        pytest.skip("This test needs a GPU or a TPU.")
    m = layer(jnp.eye(200)).block_until_ready()
    with jax.profiler.trace(tmp_path):
        layer(m).block_until_ready()
    kernels = events(nbprof.load(tmp_path), "kernel")
    assert set(kernels.device) == {f"{jax.default_backend()}:0"}
    assert __file__ in set(kernels.file)


def test_a_tracer_that_is_slow_to_start_gets_fewer_and_longer_windows():
    budget = Budget(unlimited=False)
    budget.pay_for_tracer(60 * 10**9, opening=True)
    assert budget.allows_reopening()
    budget.has_accelerator = True
    budget.pay_for_tracer(60 * 10**9, opening=True)
    assert not budget.allows_reopening()
    assert budget.credit() < 0 < budget.for_window()
