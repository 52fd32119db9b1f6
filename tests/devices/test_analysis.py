"""Traces of several devices in which every time is known."""

import numpy as np
import pytest

import nbprof
from nbprof._analysis.kernel_kinds import collective_of, holds_others, shared_ns
from nbprof._analysis.lanes import bands
from nbprof._model import Frame, Kind, TraceBuilder
from nbprof._model.trace import Pauses, Running, Slices, Windows

MS = 1_000_000


def runs(work_ms, *, meet=True, windows=None, running=None, pause=None):
    """Each row of `work_ms` is a run, in which each device computes that long and then waits."""
    work = np.array(work_ms) * MS
    ends = np.cumsum(work.max(axis=1) + MS)
    starts, wall_ns = ends - work.max(axis=1) - MS, int(ends[-1])
    builder = TraceBuilder()
    builder.track("MainThread")
    call, inner = (Frame("In[1]", 9, "<module>", ""),), Frame("In[1]", 3, "step", "")
    launcher = builder.site(call, kind=Kind.OP, name="step", count=len(work), wait_ns=wall_ns)
    kernel = {"kind": Kind.KERNEL, "launcher": launcher, "count": work.size}
    dot = builder.site((*call, inner), name="dot", cost_ns=wall_ns, device_ns=wall_ns, **kernel)
    path = (*call, inner._replace(line=4))
    total = builder.site(path, name="psum.1", collective="all-reduce", **kernel)
    for device, own in enumerate(work.T):
        track = builder.track(f"cpu:{device}", device=f"cpu:{device}")
        parts = [(dot, starts, own), (total, starts + own, ends - starts - own)]
        for site, first, length in parts[: 1 + meet]:
            times = {"start_ns": first, "duration_ns": length, "launch_ns": starts}
            seen = np.ones(len(first), bool)
            if windows:
                seen = np.any(
                    [(a * MS <= first) & (first + length <= b * MS) for a, b in windows], 0
                )
            times = {name: values[seen] for name, values in times.items()}
            builder.slices.append(Slices.of(seen.sum(), site=site, track=track, **times))
    edges = np.array(windows or [(0, wall_ns / MS)]) * MS
    builder.set_table(Windows.of(len(edges), start_ns=edges[:, 0], end_ns=edges[:, 1]))
    if running:
        builder.set_table(Running.of(1, start_ns=running[0] * MS, end_ns=running[1] * MS))
    if pause:
        builder.set_table(Pauses.of(1, start_ns=pause[0] * MS, end_ns=pause[1] * MS))
        wall_ns -= (pause[1] - pause[0]) * MS
    return nbprof.Profile(builder.build(wall_ns, has_kernels=True))


def imbalances(p):
    assert "failed" not in repr(p)
    return [finding for finding in p.findings if finding.kind == "imbalance"]


def split_ms(p, device):
    return (p.devices().loc[device, ["busy_s", "idle_s", "unknown_s"]] * 1000).tolist()


def test_a_device_that_is_always_slower_is_priced_at_what_even_shares_would_save():
    (finding,) = imbalances(runs([[10, 10, 30, 10]] * 5))
    assert "cpu:2" in finding.title
    assert (finding.location.line, finding.related[0].line, finding.count) == (3, 4, 5)
    assert finding.seconds == pytest.approx(5 * 0.015)


def test_devices_that_are_far_behind_by_turns_matter_only_where_they_meet():
    work = [[100, 10], [10, 100]] * 3
    (finding,) = imbalances(runs(work))
    assert "by turns" in finding.title
    assert imbalances(runs(work, meet=False)) == []


@pytest.mark.parametrize(
    "work",
    [
        [[10, 11, 12, 13]] * 10,
        [[20, 10, 10, 10], [10, 20, 10, 10], [10, 10, 20, 10], [10, 10, 10, 20]] * 3,
        [[10, 10, 10, 10]] * 5 + [[10, 900, 10, 10]],
        [[10, 30, 10, 10]],
        [[50]] * 10,
    ],
    ids=["nearly even", "sharing cores", "one stall", "one short run", "one device"],
)
def test_noise_is_no_imbalance(work):
    assert imbalances(runs(work)) == []


def test_a_device_is_idle_only_where_a_window_saw_it_so():
    work = [[10, 39]] * 5
    assert split_ms(runs(work, meet=False), 0) == pytest.approx([50, 150, 0])
    assert split_ms(runs(work, meet=False, windows=[(0, 80)]), 0) == pytest.approx([20, 60, 120])
    assert split_ms(runs(work, meet=False, pause=(5, 25)), 0) == pytest.approx([45, 135, 0])


def test_the_kernel_that_a_windows_edge_cut_is_unknown_and_not_idle():
    p = runs([[10, 39]] * 5, meet=False, windows=[(20, 140)], running=(0, 200))
    assert split_ms(p, 1) == pytest.approx([78, 1, 121])


def test_a_loop_gets_what_its_body_leaves_and_a_collective_what_compute_leaves():
    # One device runs a loop around a kernel and a collective; the other, a loop made one kernel.
    starts, ends = np.array([[0, 100], [0, 20], [20, 90], [0, 60], [60, 90]]).T
    holds = holds_others(starts, ends, np.array([0, 0, 0, 1, 1]), np.array([1, 0, 0, 1, 0], bool))
    own = shared_ns(starts, ends, holds, np.array([0, 0, 1, 0, 1], bool))
    assert own.tolist() == [10, 10, 15, 50, 15]


def test_a_range_of_the_report_counts_the_devices_once():
    trace = runs([[10, 10], [10, 30]], meet=False)._trace
    lanes = [band.bars for band in bands(trace) if band.kind == "kernels"]
    assert [((b.own_ns - b.overlap_ns) / MS).tolist() for b in lanes] == [[5, 5], [5, 25]]


@pytest.mark.parametrize(
    ("name", "collective"),
    [
        ("all-reduce-start.12", "all-reduce"),
        ("all_gather.7", "all-gather"),
        ("ppermute.3", "collective-permute"),
        ("ncclDevKernel_ReduceScatter_Sum_f32_RING_LL(ncclDevComm*)", "reduce-scatter"),
        ("ncclKernel_Broadcast_RING_LL", "collective-broadcast"),
        ("ncclDevKernel_Generic(Args)", "collective"),
        ("reduce.4", ""),
        ("broadcast_add_fusion", ""),
        ("gather", ""),
    ],
)
def test_collectives_are_known_by_name(name, collective):
    assert collective_of(name) == collective
