"""Counts in real captures, calibration and its cache, and what the views say."""

import json
import math
import os

import jax
import jax.numpy as jnp
import pytest
from jax import lax
from matplotlib.figure import Figure

import nbprof
from nbprof._analysis.findings.compiled import rates
from nbprof._analysis.roofline import advice, points
from nbprof._model import Frame, Kind, TraceBuilder
from nbprof._model.trace import Peaks, Slices
from nbprof._record import calibration, peaks
from tests.helpers import MEASURES_TIME, counting_compiles, here
from tests.views.traces import MS, NASTY

PEAKS = peaks.Calibration("cpu", {"f32": 100e9, "f64": 50e9}, 10e9)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache, and a calibration that is real but brief."""
    monkeypatch.setenv("XDG_CACHE_HOME", os.fspath(tmp_path / "cache"))
    monkeypatch.setattr(calibration, "SECONDS_EACH", 0)
    monkeypatch.setattr(calibration, "MATRIX_SIZES", (64,))
    monkeypatch.setattr(calibration, "STREAM_BYTES", 1 << 20)
    return tmp_path / "cache"


@jax.jit
def product(a):
    return a @ a


def profile_of_product():
    a = jnp.ones((200, 200))
    product(a).block_until_ready()
    with nbprof.profile(kernels="all") as p:
        for _ in range(5):
            product(a)
    return p


def test_the_counts_of_a_kernel_are_those_of_all_its_calls():
    (kernel,) = profile_of_product().kernels().itertuples()
    assert (kernel.calls, kernel.flops, kernel.bytes) == (5, 5 * 2 * 200**3, 5 * 2 * 4 * 200**2)


@MEASURES_TIME
@pytest.mark.parametrize(("size", "passes"), [(8, 50), (64, 20_000)], ids=["whole", "sampled"])
def test_a_loop_counts_all_its_passes_however_few_were_seen(size, passes):
    loop = jax.jit(lambda a: lax.fori_loop(0, passes, lambda _, x: x @ a, a))
    a, line = jnp.eye(size), here() - 1
    loop(a).block_until_ready()
    with nbprof.profile() as p:
        loop(a)
    kernels = p.kernels()
    assert kernels[kernels.line == line].flops.sum() == passes * 2 * size**3


def test_the_gradients_of_an_eager_convolution_count_as_much_as_it_does():
    x, w = jnp.ones((2, 4, 10, 10)), jnp.ones((6, 4, 3, 3))
    with nbprof.profile(kernels="all") as p:
        y, pull = jax.vjp(lambda x, w: lax.conv(x, w, (1, 1), "VALID"), x, w)
        pull(y)
    assert p.kernels().flops.sum() == 3 * 2 * y.size * (4 * 3 * 3)


def test_shards_add_up_to_the_whole_product():
    mesh = jax.sharding.Mesh(jax.devices(), ("rows",))
    a = jax.device_put(jnp.ones((256, 64)), jax.NamedSharding(mesh, jax.P("rows")))
    b = jax.device_put(jnp.ones((64, 96)), jax.NamedSharding(mesh, jax.P()))
    with nbprof.profile(kernels="all") as p:
        a @ b
    assert p.kernels().flops.sum() == 2 * 256 * 64 * 96


def test_calibration_measures_once_and_later_profiles_and_their_files_carry_it(cache, tmp_path):
    before = profile_of_product()
    assert not cache.exists()
    with nbprof.profile() as p:
        measured = nbprof.calibrate()
    assert p.ops().empty
    assert set(measured.flops_per_s) == {"f32", "bf16", "i8", "f64"}
    assert not jax.config.jax_enable_x64
    with counting_compiles() as compiled:
        assert nbprof.calibrate() == nbprof.calibrate("cpu") == measured
        assert nbprof.calibrate(jax.devices()[1]) == measured
    assert not compiled
    profile_of_product().save(tmp_path / "p.nbprof")
    (file,) = cache.rglob("*.*")
    file.unlink()
    assert "-bound" in repr(nbprof.load(tmp_path / "p.nbprof"))
    assert "-bound" not in repr(before)


def test_a_damaged_cache_counts_as_none_and_is_measured_anew(cache):
    device = jax.devices()[0]
    peaks.remember(device, PEAKS)
    (file,) = cache.rglob("*.json")
    good = file.read_text()
    file.write_text("\ufeff" + good.replace("\n", "\r\n"))
    assert nbprof.calibrate() == PEAKS
    wrong = [{"bytes_per_s": rate} for rate in (0, -1, "1", None, math.nan, math.inf, 10**400)]
    wrong += [{"flops_per_s": rates} for rates in ({}, [], 3, "f32", {"f32": True})]
    texts = [json.dumps(json.loads(good) | change) for change in wrong]
    for text in ["", good[:30], "[]", "null", "\0" * 99, "[" * 9000, *texts]:
        file.write_text(text)
        assert peaks.recall(device) is None, text
    assert not len(profile_of_product()._trace.peaks)
    assert nbprof.calibrate() == peaks.recall(device)


def test_a_cache_that_cannot_be_written_leaves_the_peaks_to_this_process(cache):
    cache.write_text("a file where the folder should be")
    with pytest.warns(UserWarning, match="only as long as this process.*XDG_CACHE_HOME") as warned:
        measured = nbprof.calibrate()
    assert warned[0].filename == __file__
    assert nbprof.calibrate() == measured
    assert "-bound" in repr(profile_of_product())


def test_force_replaces_the_cached_peaks_whatever_the_users_settings():
    peaks.remember(jax.devices()[0], PEAKS)
    mesh = jax.sharding.Mesh(jax.devices(), ("rows",))
    with jax.set_mesh(mesh), jax.disable_jit(), jax.transfer_guard("disallow"):
        assert nbprof.calibrate(force=True) == nbprof.calibrate() != PEAKS


@pytest.mark.parametrize(("device", "message"), [(0, "local_devices"), ("abacus", "no abacus")])
def test_a_wrong_device_is_refused(device, message):
    with pytest.raises(nbprof.Error, match=message):
        nbprof.calibrate(device)


def known(*, calibrated=True):
    """Return a profile whose lines take 100 ms each, beneath 100 GFLOP/s and 10 GB/s."""
    kernels = [
        ("a @ b", {"flops": 8e9, "moved_bytes": 1e8}),
        (f"a + b  # $x^$ {NASTY}", {"flops": 1e8, "moved_bytes": 3e8}),
        ("wide @ wide", {"flops": 2e9, "moved_bytes": 1e8, "precision": "f64"}),
        ("a.T", {"flops": 0, "moved_bytes": 2e9}),
        ("jnp.sort(a)", {"moved_bytes": 1e8, "operation": "sort"}),
        ("tiny + 1", {"flops": 1e6, "moved_bytes": 1e7, "count": 10**6}),
    ]
    builder = TraceBuilder(lambda file: (file, [f"{code}\n" for code, _ in kernels]))
    builder.track("MainThread"), builder.track("cpu:0", device="cpu:0")
    for line, (_, columns) in enumerate(kernels, 1):
        columns = {"precision": "f32", "count": 1, "device_ns": 100 * MS} | columns
        builder.site((Frame("In[1]", line, "f", ""),), kind=Kind.KERNEL, name="k", **columns)
    builder.set_table(
        Peaks.from_rows(
            builder.row(platform="cpu", precision=name, flops_per_s=rate, bytes_per_s=10e9)
            for name, rate in PEAKS.flops_per_s.items()
            if calibrated
        )
    )
    return nbprof.Profile(builder.build(600 * MS, has_kernels=True))


VERDICTS = [
    "compute-bound, 80% of peak",
    "memory-bound, 30% of peak",
    "compute-bound, 40% of peak",
    "memory-bound, above the peak",
    "unknown: sort has no FLOP count",
    "memory-bound, 1% of peak, in tiny kernels",
]


def test_the_report_says_what_bounds_each_line_and_how_near_it_comes():
    bundle = known()._repr_mimebundle_()
    rows = bundle["text/plain"].partition("Roofline")[2].splitlines()[2:]
    for line, (verdict, row) in enumerate(zip(VERDICTS, rows, strict=False), 1):
        assert verdict in row
        assert f"In[1]:{line}" in row
        assert verdict in bundle["text/html"]
    assert "80 GFLOP/s   1.0 GB/s" in rows[0]
    assert "stays in a cache" in rows[6]
    assert NASTY not in bundle["text/html"]


def test_only_a_line_far_below_its_roof_is_told_that_it_could_be_faster():
    trace = known()._trace
    said = [advice(trace, point.location) for point in points(trace, 6)]
    assert said[:5] == [""] * 5
    assert "only 1% of the device's peak bandwidth" in said[5]


def test_peaks_from_a_busy_machine_say_so_also_from_the_cache():
    peaks.remember(jax.devices()[0], PEAKS._replace(was_busy=True))
    assert "force=True" in repr(nbprof.calibrate())
    assert repr(PEAKS) == "cpu: 100 GFLOP/s in f32, 50 GFLOP/s in f64; bandwidth 10 GB/s"


def test_without_peaks_the_report_and_the_plot_say_how_to_get_them():
    p = known(calibrated=False)
    assert "nbprof.calibrate()" in repr(p)
    assert "-bound" not in repr(p)
    ax = p.plot("roofline", Figure().add_subplot())
    assert "nbprof.calibrate()" in ax.get_title()
    assert (len(ax.collections), len(ax.lines)) == (4, 0)


def test_the_plot_puts_lines_by_intensity_and_speed_beneath_a_roof_for_each_precision():
    ax = known().plot("roofline", Figure().add_subplot())
    ax.figure.draw_without_rendering()
    drawn = {dots.get_label(): tuple(dots.get_offsets()[0]) for dots in ax.collections}
    assert drawn == {
        "In[1]:1": (80, 80),
        "In[1]:2": (1 / 3, 1),
        "In[1]:3": (20, 20),
        "In[1]:6": (0.1, 0.01),
    }
    ridges = {roof.get_label(): tuple(roof.get_xydata()[1]) for roof in ax.lines}
    assert ridges == {"cpu f32": (10, 100), "cpu f64": (5, 50)}
    assert [text.get_text().rpartition("  ")[2] for text in ax.get_legend().texts] == VERDICTS


def test_kernels_that_run_side_by_side_are_held_to_the_peak_of_one_device():
    builder = TraceBuilder()
    work = {"flops": 2 * 8e9, "moved_bytes": 1e8, "count": 2, "device_ns": 100 * MS}
    site = builder.site((), kind=Kind.KERNEL, name="gemm", precision="f16", **work)
    builder.site((), kind=Kind.KERNEL, name="psum", collective="all-reduce", device_ns=MS)
    tracks = [builder.track("stream", device=name) for name in ("cpu:0", "gpu:0", "gpu:1")]
    builder.slices.append(Slices.of(2, site=site, track=tracks[1:], duration_ns=100 * MS))
    builder.set_table(
        Peaks.from_rows(
            builder.row(platform=platform, precision=name, flops_per_s=rate, bytes_per_s=1e10)
            for platform, name, rate in [
                ("cpu", "bf16", 1e9),
                ("gpu", "f32", 1e9),
                ("gpu", "bf16", 1e11),
            ]
        )
    )
    (point,) = points(builder.build(100 * MS), 5)
    assert (str(point.location), point.bound, point.share) == (
        "gemm",
        "compute",
        pytest.approx(0.8),
    )


def on_a_gpu(kind, precision, measured=None):
    """Return a profile of a kernel that does 50 TFLOP/s."""
    builder = TraceBuilder()
    builder.track("stream", device="gpu:0")
    work = {"flops": 5e12, "moved_bytes": 1e8, "count": 1, "device_ns": 100 * MS}
    builder.site((), kind=Kind.KERNEL, name="gemm", precision=precision, **work)
    rows = peaks.rows_of("gpu", kind, measured)
    builder.set_table(Peaks.from_rows(builder.row(**row) for row in rows))
    return nbprof.Profile(builder.build(100 * MS, has_kernels=True))


@pytest.mark.parametrize(
    ("kind", "precision", "teraflops"),
    [
        ("NVIDIA H100 80GB HBM3", "f32", 67),
        ("NVIDIA H100 80GB HBM3", "tf32", 495),
        ("NVIDIA H100 80GB HBM3", "f8", 1979),
        ("NVIDIA H100 80GB HBM3", "u4", 1979),
        ("NVIDIA A100-SXM4-40GB", "f8", 312),
        ("NVIDIA A100-SXM4-40GB", "i8", 624),
        ("Tesla T4", "f16", 65),
        ("Tesla T4", "bf16", 8.1),
        ("Tesla T4", "tf32", 8.1),
        ("TPU v5 lite", "f32", 197),
    ],
)
def test_each_type_is_held_to_the_published_peak_of_the_units_that_run_it(
    kind, precision, teraflops
):
    (point,) = points(on_a_gpu(kind, precision)._trace, 5)
    assert point.share == pytest.approx(50 / teraflops)


def test_published_peaks_are_marked_also_in_a_file_and_give_way_to_measured_ones(tmp_path):
    on_a_gpu("NVIDIA L4", "bf16").save(tmp_path / "p.nbprof")
    assert "published peak compute 121 TFLOP/s bf16" in repr(nbprof.load(tmp_path / "p.nbprof"))
    measured = peaks.Calibration("NVIDIA L4", {"f32": 20e12, "bf16": 100e12}, 250e9)
    assert "Roofline: peak compute 100 TFLOP/s bf16" in repr(
        on_a_gpu("NVIDIA L4", "bf16", measured)
    )
    assert "published peak compute 242 TFLOP/s f8" in repr(on_a_gpu("NVIDIA L4", "f8", measured))


def test_only_a_measured_peak_prices_a_fix():
    measured = peaks.Calibration("NVIDIA L4", {"f32": 20e12}, 250e9)
    for reference in (rates.compute, rates.memory):
        assert reference(on_a_gpu("NVIDIA L4", "f32")._trace, "gpu").origin != rates.PEAK
        assert reference(on_a_gpu("NVIDIA L4", "f32", measured)._trace, "gpu").origin == rates.PEAK


@pytest.mark.parametrize("kind", ["NVIDIA A100-SXM4-40GB MIG 1g.5gb", "NVIDIA L40", "cpu"])
def test_a_device_that_is_only_named_like_a_known_one_has_no_peaks(kind):
    assert "-bound" not in repr(on_a_gpu(kind, "f32"))


def test_an_empty_profile_has_an_empty_plot():
    ax = nbprof.Profile(TraceBuilder().build(0)).plot("roofline", Figure().add_subplot())
    assert [text.get_text() for text in ax.texts] == ["No kernels were recorded."]
