"""The finding says what a hot line's kernels are, and no more than the profile shows."""

import dataclasses
import math

import jax
import jax.numpy as jnp
import pytest

import nbprof
from nbprof._model import Kind, TraceBuilder
from nbprof._model.kernel_lines import KernelLines
from nbprof._model.trace import Peaks
from tests.views.traces import MS, cell


def hot(*kernels, option="auto", device="cpu:0", is_calibrated=False, **call):
    """Return the finding for two calls of `step` that take a second, in `kernels` if any."""
    builder = TraceBuilder()
    builder.track("MainThread")
    builder.track(device, device=device)
    rest = {"cost_ns": 0 if kernels else 1000 * MS, "wait_ns": 1000 * MS}
    step = builder.site((cell(1),), kind=Kind.OP, name="step", count=2, **rest | call)
    for kernel in kernels:
        ns = 1000 * MS / len(kernels)
        times = {"device_ns": ns, "cost_ns": ns, "count": 2}
        builder.site((cell(2),), kind=Kind.KERNEL, launcher=step, **times | kernel)
    if is_calibrated:
        names = {"platform": builder.string("cpu"), "precision": builder.string("f32")}
        builder.set_table(Peaks.of(1, **names, flops_per_s=100e9, bytes_per_s=10e9))
    trace = builder.build(1000 * MS, has_kernels=option != "off")
    [finding] = nbprof.Profile(dataclasses.replace(trace, kernels_option=option)).findings
    assert finding.kind == "hot-kernel"
    return finding


def kernel(operation, runs=2, flops=0, size=1e6, **columns):
    work = {"flops": flops * runs, "moved_bytes": size * runs}
    return {"operation": operation, "count": runs, **work, **columns}


@pytest.mark.parametrize(
    ("kernels", "cause", "fix"),
    [
        ([kernel("copy")], "only move data, and compute nothing: 2 runs of 500 ms", "not known"),
        ([kernel("copy", 2000)], "move data in a compiled loop", "loop's carry"),
        ([kernel("dot", flops=5e9)], "products: 2 runs of 500 ms, at 10 GFLOP/s", "cannot tell"),
        (
            [kernel("dot", 10**5, 900, 2000), kernel("fusion", 10**5, 100, 2000)],
            "tiny kernels in a compiled loop: 200,000 runs of 5.00 µs, each on about 2.0 kB",
            "`jax.vmap`",
        ),
        ([kernel("while")], "a compiled loop as a whole", "loop's body"),
        ([kernel("fusion", collective="all-reduce")], "`all-reduce`", "Shard"),
    ],
    ids=["copy", "copies in a loop", "product", "tiny", "loop", "collective"],
)
def test_the_kind_of_the_kernels_is_named(kernels, cause, fix):
    finding = hot(*kernels)

    assert finding.cause.startswith("100% of that is")
    assert cause in finding.cause
    assert fix in finding.fix


@pytest.mark.parametrize(
    "one",
    [
        kernel("dynamic-update-slice", flops=1e6),  # With arithmetic fused into it.
        kernel("eigh", 2000, flops=1e7, size=2000),
        kernel("custom-call", 2000, flops=math.nan, size=2000),
        kernel("fusion", -1, flops=math.nan, size=math.nan),
    ],
    ids=lambda one: one["operation"],
)
def test_without_evidence_kernels_are_neither_copies_nor_tiny(one):
    finding = hot(one)

    assert not [
        word for word in ("move data", "tiny", "nan", "unknown") if word in str(finding)[9:]
    ]
    assert "cannot tell whether this work is needed" in finding.fix


@pytest.mark.parametrize(
    ("one", "cause", "fix"),
    [
        (kernel("dot", flops=4e10), "compute-bound, at 80% of the device's peak", "fewer FLOPs"),
        (kernel("add", flops=1e6, size=4e9), "memory-bound, at 80% of", "fewer bytes"),
        (kernel("add", flops=1e6, size=1e8), "memory-bound, at 2% of", "could be faster"),
    ],
    ids=["compute", "memory", "far below"],
)
def test_with_peaks_it_says_what_bounds_the_line_and_how_near_it_comes(one, cause, fix):
    finding = hot(one, is_calibrated=True)

    assert cause in finding.cause
    assert fix in finding.fix
    assert "calibrate" not in str(finding)


@pytest.mark.parametrize(
    ("kernels", "cause"),
    [
        ([kernel("dot", flops=4e10)], "So compute bounds them. The device's own limit"),
        ([kernel("dot", flops=1e9)], "at 10% of the 20 GFLOP/s that any such device reaches"),
        (
            [kernel("add", flops=1e6, size=4e9), kernel("gather", size=1e6)],
            "memory bounds them, and they run at 50% of this profile's best rate, 16 GB/s",
        ),
    ],
    ids=["the best itself", "no good kernel", "beside a better one"],
)
def test_without_peaks_it_says_what_is_known_and_how_to_learn_the_rest(kernels, cause):
    finding = hot(*kernels)

    assert cause in finding.cause
    assert "not known: `nbprof.calibrate()`" in finding.cause
    assert "near the device's limit" not in finding.fix


def test_advice_for_a_small_part_is_not_given_for_the_line():
    finding = hot(kernel("sort"), kernel("reduce", flops=1e6), kernel("gather", flops=1e6))

    assert finding.cause.startswith("33% of that is `sort`")
    assert "top_k" not in finding.fix


@pytest.mark.parametrize(("device", "is_advised"), [("cpu:0", True), ("gpu:0", False)])
def test_advice_for_a_cpu_is_given_only_there(device, is_advised):
    finding = hot(kernel("depthwise-convolution", flops=1e6), device=device)
    assert ("shifted slices" in finding.fix) == is_advised


def test_an_estimate_is_called_one():
    assert "about 100%" in hot(kernel("dot", inferred_ns=1000 * MS)).title
    assert "about" not in hot(kernel("dot")).title


@pytest.mark.parametrize(
    ("option", "fix"), [("auto", '`kernels="all"`'), ("all", "shorter run"), ("off", "kernels on")]
)
def test_no_option_is_advised_that_is_on(option, fix):
    finding = hot(option=option, device_ns=math.nan)

    assert fix in finding.fix
    assert ('"all"' in str(finding)) == (option == "auto")


def test_kernels_that_were_all_seen_are_not_said_to_be_missing():
    finding = hot(kernel("dot", cost_ns=MS, device_ns=MS), cost_ns=999 * MS)
    assert "take longer than their kernels. Why is not known." in finding.cause


@pytest.mark.parametrize("option", ["auto", "all", "off"])
def test_a_saved_profile_knows_its_option(option, tmp_path):
    with nbprof.profile(kernels=option, save=tmp_path / "run.nbprof"):
        pass
    assert nbprof.load(tmp_path / "run.nbprof")._trace.kernels_option == option


def test_a_history_that_the_gradient_copies_in_each_pass(recorded):
    def live():
        def last(mix):
            def advance(history, t):
                return history.at[t].set(jnp.tanh(history[t - 1] @ mix)), None

            return jax.lax.scan(advance, jnp.ones((200, 48, 48)), jnp.arange(1, 200))[0][-1].sum()

        slope, mix = jax.jit(jax.grad(last)), jnp.eye(48)
        slope(mix).block_until_ready()
        with nbprof.profile(kernels="all"):
            slope(mix).block_until_ready()

    finding = recorded(live).findings[0]
    assert "is `copy`" in finding.cause
    assert "only move data in a compiled loop" in finding.cause


def test_a_line_has_its_share_of_a_fused_kernel_and_is_not_given_its_op():
    builder = TraceBuilder()
    builder.track("MainThread")
    step = builder.site((cell(1),), kind=Kind.OP, name="step", count=2, wait_ns=1000 * MS)
    times = {"device_ns": 1000 * MS, "cost_ns": 1000 * MS}
    fused = builder.site((cell(2),), kind=Kind.KERNEL, launcher=step, **times, **kernel("sort"))
    stacks = [builder.stack((cell(line),)) for line in (2, 3)]
    builder.set_table(KernelLines.of(2, site=fused, stack=stacks, share=[0.7, 0.3]))
    p = nbprof.Profile(builder.build(1000 * MS, has_kernels=True))
    main, other = p.findings

    assert [f.seconds for f in p.findings] == pytest.approx(p.lines().cost_s[:2].tolist())
    assert "about 70%" in main.title
    assert "top_k" in main.fix
    assert "its share of kernels that fuse several lines" in other.cause
    assert "top_k" not in other.fix
