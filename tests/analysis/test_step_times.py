"""Step times from bounds, checked against a simulated host and device whose times are known."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

import nbprof
from nbprof._analysis.taut_string import taut_string
from nbprof._model import CAUSES, TraceBuilder
from nbprof._model.steps import Steps
from nbprof._model.trace import Pauses, Running, Waits

MS = 1_000_000
QUEUE = 32
SPLIT = [f"{cause}_s" for cause in CAUSES]


def simulate(host_ms, device_ms, *, sync_every=0, followed=None, sleep_after_ms=0):
    """Return a profile of a loop with one launch in each step, and the true time of each step.

    The host looks after each launch, and sees the very moment only of what it waits for.
    """
    host_ms, device_ms = np.broadcast_arrays(host_ms, device_ms)
    count, now, finishes, ends, waits, looks = len(host_ms), 0.0, [], [], [], []
    for at in range(count):
        now += host_ms[at]
        looks.append((now, now))
        until = finishes[at - QUEUE] if at >= QUEUE else 0
        finishes.append(max(now, until, *finishes[-1:]) + device_ms[at])
        until = finishes[-1] if sync_every and (at + 1) % sync_every == 0 else until
        waits.append(max(until - now, 0))
        looks.append((now, now := max(now, until)))
        ends.append(now)
    now += sleep_after_ms
    looks.append((now, max(now, finishes[-1])))
    begins, stops = np.array(looks).T
    finishes, ends, waits = map(np.array, (finishes, ends, waits))
    look = np.searchsorted(stops, finishes)
    was_waiting = begins[look] <= finishes
    least, most = (np.where(was_waiting, finishes, ms) for ms in (stops[look - 1], begins[look]))
    if followed is not None:
        least, most = np.where(followed, least, 0), np.where(followed, most, np.inf)
    ends_ns = np.rint(ends * MS).astype(np.int64)
    builder = TraceBuilder()
    builder.set_table(
        Steps.of(
            count,
            number=range(count),
            start_ns=np.append(0, ends_ns[:-1]),
            end_ns=ends_ns,
            wall_ns=np.diff(ends_ns, prepend=0),
            calls=1,
            python_ns=host_ms * MS,
            wait_ns=waits * MS,
            least_lag_ns=(least - ends).clip(0) * MS,
            most_lag_ns=(most - ends).clip(0) * MS,
        )
    )
    profile = nbprof.Profile(builder.build(round(stops[-1] * MS)))
    return profile, np.diff(np.maximum(finishes, ends), prepend=0) / 1000


def with_one(count, usual_ms, at, slow_ms):
    return np.where(np.arange(count) == at, slow_ms, float(usual_ms))


@pytest.mark.parametrize("sync_every", [0, 1, 10])
def test_the_step_whose_work_was_slow_is_the_outlier_and_not_the_one_that_waited(sync_every):
    p, true_s = simulate(0.05, with_one(100, 16, 43, 200), sync_every=sync_every)
    steps = p.steps()

    assert steps.wall_s.tolist() == pytest.approx(true_s, abs=1e-6)
    assert not steps.estimated.any()
    assert steps.query("outlier")[["step", "cause"]].values.tolist() == [
        [43, "wait for the device"]
    ]
    assert "The median is 16." in repr(p)
    assert steps.host_s.sum() == pytest.approx(p._trace.steps.end_ns[-1] / 1e9)
    assert steps.done_ns.iloc[-1] == pytest.approx(p.wall_s * 1e9)


def test_a_stall_of_the_host_counts_only_as_far_as_the_queue_does_not_hide_it():
    host_ms = with_one(200, 0.05, 60, 100) + with_one(200, 0, 150, 2000)
    p, true_s = simulate(host_ms, 16)
    steps = p.steps()

    assert steps.query("outlier")[["step", "cause"]].values.tolist() == [[150, "Python"]]
    assert steps.wall_s.tolist() == pytest.approx(true_s, abs=1e-4)
    assert steps.estimated[120:151].all()
    assert steps.host_s[60] >= 0.1
    assert "~1.50 s" in repr(p)


def test_a_loop_that_the_host_limits_has_the_hosts_pace():
    p, true_s = simulate(with_one(50, 20, 30, 300), 3)
    steps = p.steps()

    assert steps.wall_s.tolist() == pytest.approx(true_s, abs=1e-4)
    assert steps.step[steps.cause == "Python"].tolist() == [30]


def test_a_slow_step_among_those_that_were_not_followed_is_not_named():
    followed = np.arange(200) % 4 == 3
    p, _ = simulate(0.05, with_one(200, 16, 101, 400), followed=followed)

    assert not p.steps().outlier.any()
    assert "Between steps 100 and 103 the work took ~384 ms more than usual" in repr(p)
    assert "None stands out" not in repr(p)


def test_work_that_nothing_saw_end_has_no_time():
    p, _ = simulate(np.full(20, 0.05), 16, sleep_after_ms=1000)

    assert p.steps().wall_s.isna().all()
    assert not p.steps().outlier.any()
    assert "Their times are unknown" in repr(p)
    assert "median" not in repr(p)
    assert not p.plot("steps", Figure().add_subplot()).lines


def test_an_older_file_shares_the_time_in_which_work_was_seen_running():
    trace = simulate(np.full(20, 0.05), 16)[0]._trace
    unknown = np.full(20, np.nan, np.float32)
    builder = TraceBuilder()
    builder.site(())
    builder.set_table(replace(trace.steps, least_lag_ns=unknown, most_lag_ns=unknown))
    builder.set_table(Running.of(1, start_ns=40_000, end_ns=trace.wall_ns))
    builder.set_table(Waits.of(1, start_ns=trace.steps.end_ns[-1], end_ns=trace.wall_ns))
    builder.track("MainThread")
    p = nbprof.Profile(builder.build(trace.wall_ns))

    assert p.steps().wall_s.tolist() == pytest.approx([0.016] * 20, rel=0.01)
    assert "The median is ~16.0 ms" in repr(p)


def test_a_pause_while_the_work_goes_on_is_in_no_step():
    trace = simulate(np.full(5, 0.05), 16)[0]._trace
    paused = replace(trace, pauses=Pauses.of(1, start_ns=20 * MS, end_ns=25 * MS))
    steps = nbprof.Profile(paused).steps()

    assert steps.wall_s.tolist() == pytest.approx([0.01605, 0.011, 0.016, 0.016, 0.016])
    assert steps.done_ns.tolist() == pytest.approx(nbprof.Profile(trace).steps().done_ns, abs=10)


@pytest.mark.parametrize("seed", range(25))
def test_what_is_not_marked_is_right_in_any_loop(seed):
    random = np.random.default_rng(seed)
    count = random.integers(3, 300)
    host_ms, device_ms = (
        10 ** random.uniform(-1.5, 1.5)
        * random.uniform(0.8, 1.2, count)
        * random.choice([1, 50], count, p=[0.98, 0.02])
        for _ in range(2)
    )
    followed = (random.random(count) < random.choice([0.3, 1])) | (np.arange(count) == count - 1)
    p, true_s = simulate(host_ms, device_ms, sync_every=random.choice([0, 7]), followed=followed)
    steps = p.steps()
    known = steps.dropna(subset="wall_s")
    measured = known[~known.estimated]

    assert measured.wall_s.tolist() == pytest.approx(true_s[measured.index], rel=0.2)
    assert known[SPLIT].sum(axis=1).tolist() == pytest.approx(known.wall_s.tolist(), abs=1e-8)
    assert known.wall_s.sum() <= p.wall_s * (1 + 1e-6)
    assert steps.python_s.sum() == pytest.approx(host_ms.sum() / 1000)
    waited = steps.index[steps.cause == "wait for the device"]
    assert (true_s[waited] > np.median(true_s)).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_taut_string_stays_within_its_bounds_and_bends_only_at_them(seed):
    random = np.random.default_rng(seed)
    x, middle = np.cumsum(random.random((2, 500)), axis=1)
    slack = random.random((2, 500)) * (random.random(500) < 0.95) * 3
    slack[:, [0, -1]] = 0
    low, high = middle - slack[0], middle + slack[1]
    path = taut_string(x, low, high)
    bends = np.diff(np.diff(path) / np.diff(x))

    assert ((low <= path) & (path <= high)).all()
    assert (path == high)[1:-1][bends > 1e-6].all()
    assert (path == low)[1:-1][bends < -1e-6].all()
