"""Live capture on GPUs and TPUs: from kernels to their calls, programs and lines."""

import threading
import time

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._formats.xplane.host import Host
from nbprof._formats.xplane.space import Plane, number
from nbprof._jax import tracer
from nbprof._record.kernels import program_ids
from nbprof._record.kernels.budget import Budget
from tests.formats import xspaces
from tests.helpers import events, row


@jax.jit
def layer(m):
    m = m @ m  # the product
    return jnp.sort(m, axis=0)  # the sort


def eye(size):
    return jax.device_put(np.eye(size, dtype=np.float32)).block_until_ready()


def fresh_square():
    def square(m):
        return m @ m  # the square

    return jax.jit(square)


def profile_two_sites():
    m = eye(200)
    layer(m).block_until_ready()
    with nbprof.profile(kernels="all") as p:
        time.sleep(0.003)
        for _ in range(3):
            m = layer(m)  # thrice
        layer(m)  # once
    return p


def flops_of(p, code):
    return p.kernels().query(f"line == {row(p, code).line}").flops.sum()


def check_joined(p, platform):
    assert not [note for note in p.notes if "failed" in note or "cache" in note]
    assert set(events(p, "kernel").device) == {f"{platform}:0"}
    assert row(p, "the sort").device_s > 0
    assert flops_of(p, "the product") == pytest.approx(4 * 2 * 200**3, rel=0.05)
    slices = p._trace.slices
    assert set(slices.launch_ns[slices.launch_ns >= 0]) == set(events(p, "op").start_ns)
    assert p.lines().cost_s.sum() == pytest.approx(p.wall_s, rel=1e-3)
    assert p.devices().set_index("device").busy_s[f"{platform}:0"] > 0


def test_kernels_get_their_calls_and_lines(platform):
    check_joined(profile_two_sites(), platform)


def test_runs_of_a_tpu_find_their_calls_with_no_events_that_link_them(tpu):
    tpu.has_flows = False
    check_joined(profile_two_sites(), "tpu")


def test_calls_that_compile_keep_their_kernels_and_each_its_own_program(platform):
    square, sizes = fresh_square(), (64, 256, 128)
    inputs = list(map(eye, sizes))
    with nbprof.profile() as p:
        for m in inputs:
            square(m).block_until_ready()
    products = p.kernels().query("flops > 0")
    assert products.flops.sum() == pytest.approx(sum(2 * n**3 for n in sizes), rel=0.01)
    assert set(products.line) == {row(p, "the square").line}
    assert "gemm_fusion" not in set(p.kernels().name)  # The compiler's own trial.
    assert len(p._trace.programs) == 3


def test_the_kernels_of_the_autotuner_are_not_idle_time(gpu):
    square, m = fresh_square(), eye(64)
    with nbprof.profile() as p:
        square(m)
    windows = p._trace.windows
    assert (windows.start_ns[1:] - windows.end_ns[:-1]).tolist() == pytest.approx([500_000], 0.05)


def test_a_call_that_compiles_is_traced_whatever_the_tracer_has_cost(gpu, monkeypatch):
    square, m = fresh_square(), eye(64)
    with nbprof.profile() as p:
        layer(m)
        p.lines()  # This closes the window.
        monkeypatch.setattr(Budget, "credit", lambda _: -1e12)
        square(m)
    assert flops_of(p, "the square") == 2 * 64**3


@pytest.fixture(scope="module")
def warm():
    """One function with three programs, which all have the same ops."""
    square, inputs = fresh_square(), [eye(size) for size in (64, 512, 128)]
    jax.block_until_ready(list(map(square, inputs)))
    return square, inputs


def test_a_run_is_matched_to_its_own_program_among_those_of_one_name(platform, warm):
    square, inputs = warm
    with nbprof.profile(kernels="all") as p:
        square(inputs[1])
    assert flops_of(p, "the square") == pytest.approx(2 * 512**3, rel=0.05)
    assert not [note for note in p.notes if "cache" in note]


def test_the_tracer_tells_the_programs_that_one_line_has_run(gpu, warm):
    square, inputs = warm
    for _ in range(2):
        with nbprof.profile(kernels="all") as p:
            for m in inputs:
                square(m)
        assert p.kernels().flops.sum() == sum(2 * size**3 for size in (64, 128, 512))


def test_a_program_that_nothing_tells_is_not_guessed(gpu, warm, monkeypatch):
    monkeypatch.setattr(program_ids, "MAX_BYTES", 0)
    square, inputs = warm
    with nbprof.profile(kernels="all") as p:
        for m in inputs:
            square(m)
    assert p.kernels().flops.isna().all()
    assert any("Several programs are named jit_square" in note for note in p.notes)


def test_programs_that_do_not_run_are_fetched_once_in_a_process(gpu, warm, monkeypatch):
    asked, open_one = [], tracer.Tracer.open

    def noting(self, *, with_programs):
        asked.append(with_programs)
        return open_one(self, with_programs=with_programs)

    monkeypatch.setattr(tracer.Tracer, "open", noting)
    profile_two_sites()
    assert gpu.fetched["jit_square"] >= 3
    gpu.fetched.clear()
    profile_two_sites()
    assert not gpu.fetched["jit_square"]
    assert asked == [True, False]


def test_a_gpu_whose_tracer_says_nothing_is_unknown_and_not_idle(gpu):
    gpu.edit = without_the_device
    p = profile_two_sites()
    assert any("no kernels of the GPU" in note for note in p.notes)
    assert p.devices()[["busy_s", "idle_s"]].isna().all(axis=None)
    assert p.ops().device_s.isna().all()
    assert not len(p._trace.windows)


def without_the_device(space):
    xspaces.plane(space, "/device:GPU:0").message.Clear()


def profile_two_halves(between=lambda p: None):
    """Each half has a run and a sleep of 50 ms."""
    m = eye(200)
    layer(m).block_until_ready()
    with nbprof.profile(kernels="all") as p:
        layer(m).block_until_ready()
        time.sleep(0.05)
        between(p)
        layer(m).block_until_ready()  # second half
        time.sleep(0.05)
    return p


def check_second_half_is_unknown(p):
    second_ns = events(p, "op").start_ns.max()
    assert p._trace.windows.end_ns.max() <= second_ns
    [device] = p.devices().itertuples()
    assert device.unknown_s >= 0.05
    assert device.idle_s < second_ns / 1e9


def test_a_window_in_which_the_tracer_did_not_start_is_unknown(gpu):
    def end_the_window(p):
        p.lines()
        gpu.edit = without_the_device

    p = profile_two_halves(end_the_window)
    assert any("did not start in 1 of 2 windows" in note for note in p.notes)
    check_second_half_is_unknown(p)


@pytest.mark.parametrize("plane", ["/device:GPU:0", "/host:CPU"])
def test_dropped_events_are_reported_and_not_taken_for_idle_time(gpu, plane):
    def drop_second_half(space):
        planes = {one.name: one for one in map(Plane, space.planes)}
        host, losing = Host(planes["/host:CPU"]), planes[plane]
        since_ns = host.start_ns[host.calls_of("jit_layer")[-1]]
        lost = {key for key, call in host.by_correlation.items() if host.start_ns[call] > since_ns}
        for line in losing.lines:
            keys = [number(losing.stats(event).get("correlation_id")) for event in line.events]
            for at in reversed([at for at, key in enumerate(keys) if key in lost]):
                del line.events[at]

    gpu.edit = drop_second_half
    p = profile_two_halves()
    assert any("lost its last events" in note for note in p.notes)
    [device] = p.devices().itertuples()
    assert device.unknown_s >= 0.05
    assert p._trace.windows.end_ns.max() <= p._trace.wall_ns - 50_000_000 + pauses_ns(p)
    assert flops_of(p, "the product") == (2 if plane == "/host:CPU" else 1) * 2 * 200**3


def pauses_ns(p):
    return int((p._trace.pauses.end_ns - p._trace.pauses.start_ns).sum())


def test_a_tracer_that_fails_to_start_is_reported_with_its_reason(gpu, monkeypatch):
    init = tracer.Tracer.__init__

    class Failing:
        """As XLA's session, which keeps the status of its start until it is stopped."""

        def __init__(self, options):
            self.raises = options.raise_error_on_start_failure

        def stop(self):
            assert self.raises
            raise jax.errors.JaxRuntimeError("PERMISSION_DENIED: CUPTI needs privileges")

    def with_failing_session(self):
        init(self)
        self._session_type = Failing

    monkeypatch.setattr(tracer.Tracer, "__init__", with_failing_session)
    p = profile_two_sites()
    assert any("failed to start" in note and "CUPTI needs privileges" in note for note in p.notes)
    assert p.devices()[["busy_s", "idle_s"]].isna().all(axis=None)
    assert p.ops().calls.sum() == 4


@pytest.mark.parametrize("on_worker", [False, True])
def test_the_stall_of_opening_a_window_is_on_no_line(gpu, monkeypatch, on_worker):
    open_one, stalls_s = tracer.Tracer.open, []

    def slowly(self, **options):
        began_s = time.perf_counter()
        time.sleep(0.2)
        stalls_s.append(time.perf_counter() - began_s)
        return open_one(self, **options)

    monkeypatch.setattr(tracer.Tracer, "open", slowly)
    m = eye(200)
    layer(m).block_until_ready()
    worker = threading.Thread(target=layer, args=[m])
    with nbprof.profile() as p:
        began_s = time.perf_counter()
        if on_worker:
            worker.start()
            worker.join()
        else:
            layer(m)
        passed_s = time.perf_counter() - began_s
    assert row(p, "the sort").device_s > 0
    assert pauses_ns(p) / 1e9 >= stalls_s[0]
    lines = p.lines()
    assert lines[lines.code.isin(["layer(m)", "worker.join()"])].python_s.sum() < passed_s - 0.15


def test_a_file_from_a_real_accelerator_opens_with_its_lines(tmp_path):
    if jax.default_backend() == "cpu":
        pytest.skip("This test needs a GPU or a TPU.")
    m = layer(jnp.eye(200)).block_until_ready()
    with jax.profiler.trace(tmp_path):
        layer(m).block_until_ready()
    p = nbprof.load(tmp_path)
    kernels = events(p, "kernel")
    assert set(kernels.device) == {f"{jax.default_backend()}:0"}
    assert __file__ in set(kernels.file)
    assert not [note for note in p.notes if "lost" in note]


def test_a_tracer_that_is_slow_to_start_gets_fewer_and_longer_windows():
    budget = Budget(unlimited=False)
    budget.pay_for_tracer(60 * 10**9, opening=True)
    assert budget.allows_reopening()
    budget.has_accelerator = True
    budget.pay_for_tracer(60 * 10**9, opening=True)
    assert not budget.allows_reopening()
    assert budget.credit() < 0 < budget.for_window()
