"""Merges of made-up processes, whose every number is known."""

import dataclasses
import os
import pickle
from dataclasses import replace

import numpy as np
import pytest

import nbprof
from nbprof._analysis.merging import clocks
from nbprof._analysis.merging.identity import named
from nbprof._model.trace import TABLES
from tests.cluster.traces import HOUR, MS, process, tickets
from tests.helpers import ROOT, row
from tests.views.traces import storm, training


def imbalances(*profiles):
    return [f for f in nbprof.merge(profiles).findings if f.kind == "imbalance"]


def test_totals_are_means_and_events_are_everyones():
    p = nbprof.merge([process(1, load_ms=50, wait_ms=10), process(0, load_ms=10, wait_ms=50)])
    assert p.wall_s == pytest.approx(0.7)
    assert p.breakdown()[["python", "wait"]].tolist() == pytest.approx([0.3, 0.4])
    assert row(p, "load(").cost_s == pytest.approx(0.3)
    assert p.ops().calls.tolist() == [10]
    assert p.steps().python_s.tolist() == pytest.approx([0.03] * 10)
    events = p.events()
    assert events.start_ns.is_monotonic_increasing
    assert events[events.kind == "op"].groupby("process").start_ns.min().tolist() == [
        10 * MS,
        50 * MS,
    ]
    assert p.devices().process.tolist() == [0, 1]


def test_copies_of_one_profile_merge_into_the_same_tables():
    one = training()
    p = nbprof.merge([one] * 3)
    for table in ("lines", "ops", "kernels", "steps"):
        expected, found = (getattr(each, table)().round(9) for each in (one, p))
        assert found.equals(expected), table
    assert p.findings == one.findings
    assert len(p.events()) == 3 * len(one.events())


def test_every_table_of_the_schema_survives_a_merge():
    """Each table gets rows that point at the last row of whatever they refer to."""
    trace = training()._trace
    empty = [t for t in TABLES if not len(getattr(trace, t)) and t not in ("processes", "tickets")]
    sizes = {t: len(getattr(trace, t)) or 2 for t in TABLES} | {"strings": len(trace.strings)}

    def filled(table):
        fields = dataclasses.fields(TABLES[table])
        last = {f.name: sizes.get(f.metadata["refers"], 1) - 1 for f in fields}
        return TABLES[table].of(2, **last)

    full = replace(trace, **{table: filled(table) for table in empty})
    merged = nbprof.merge([nbprof.Profile(full), storm(10)])._trace
    for table in empty:
        assert len(getattr(merged, table)) >= 2, table
        for field in dataclasses.fields(TABLES[table]):
            if target := field.metadata["refers"]:
                values = getattr(getattr(merged, table), field.name)
                assert target == "kinds" or values.max() < len(getattr(merged, target))
            if target == "strings":
                assert merged.strings[values[0]] == trace.strings[-1]


def test_a_file_with_another_name_on_another_host_is_the_same_file():
    p = nbprof.merge([process(0, file="/a/train.py"), process(1, file="/b/train.py")])
    assert set(p.lines().file) == {"/a/train.py"}
    assert len({(f.kind, f.location) for f in p.findings}) == len(process(0).findings)


def test_the_slow_processes_are_named_once_with_the_time_that_the_others_lose():
    loads = [10, 10, 50, 10, 50, 10]
    ranks = [process(at, size=6, load_ms=ms, wait_ms=52 - ms) for at, ms in enumerate(loads)]
    finding = nbprof.merge(ranks).findings[0]
    assert (finding.kind, finding.location.line, finding.count) == ("imbalance", 2, 10)
    assert "processes 2 and 4" in finding.title
    assert finding.seconds == pytest.approx(0.4)
    assert len(imbalances(*ranks)) == 1
    assert all("all-reduce" not in f.cause for f in nbprof.merge(ranks).findings)


def test_only_the_part_of_a_slow_line_that_no_kernel_hides_is_lost():
    slow = process(1, load_ms=90, compute_ms=60, hidden_ms=60, wait_ms=1)
    (finding,) = imbalances(process(0, compute_ms=60, wait_ms=21), slow)
    assert (finding.location.line, finding.seconds) == (2, pytest.approx(0.2))


def test_a_process_with_slower_kernels_is_named_with_their_line():
    (finding,) = imbalances(process(0, wait_ms=41), process(1, compute_ms=50, wait_ms=1))
    assert "process 1 (host-1)" in finding.title
    assert "x @ w" in finding.location.code
    assert "kernels" in finding.cause


@pytest.mark.parametrize(
    "ranks",
    [
        pytest.param([{}, {}], id="balanced"),
        pytest.param([{"wait_ms": 60}, {"wait_ms": 1}], id="one began early"),
        pytest.param([{}, {"load_ms": 60}], id="nobody waits for it"),
        pytest.param([{"wait_ms": 41}, {"load_ms": 50, "job": "another"}], id="two jobs"),
        pytest.param(
            [{"compute_ms": 60}, {"compute_ms": 60, "load_ms": 50, "hidden_ms": 40}],
            id="behind its device's work",
        ),
    ],
)
def test_there_is_no_imbalance_where_no_process_holds_the_others_up(ranks):
    assert not imbalances(*(process(rank, **options) for rank, options in enumerate(ranks)))


def test_kernels_that_one_process_did_not_see_do_not_make_the_other_one_slow():
    seen = process(0, compute_ms=50, wait_ms=1)
    trace = process(1, compute_ms=50, wait_ms=1)._trace
    cost_ns = trace.sites.cost_ns * [1, 0, 0, 0, 0] + [0, 510 * MS, 0, 0, 0]
    sites = replace(trace.sites, cost_ns=cost_ns, device_ns=np.array([0, np.nan, 0, 0, 0]))
    assert not imbalances(seen, nbprof.Profile(replace(trace, sites=sites)))


def test_a_finding_of_some_processes_says_which():
    p = nbprof.merge([process(0, load_ms=1, wait_ms=1), process(1, load_ms=100, wait_ms=1)])
    (python,) = [finding for finding in p.findings if finding.kind == "python"]
    assert python.cause.endswith("Seen in process 1.")


def test_a_slow_step_gets_its_cause_from_the_process_that_held_it_up():
    ranks = [process(rank, size=3, stall=("wait", "python", "wait")[rank]) for rank in range(3)]
    steps = nbprof.merge(ranks).steps()
    assert steps[steps.outlier][["step", "cause"]].values.tolist() == [[5, "Python in process 1"]]


def test_an_unfinished_capture_is_shown_but_left_out_of_the_means():
    p = nbprof.merge([process(0), process(1, steps=2, finished=False)])
    assert p.wall_s == process(0).wall_s
    assert p.ops().calls.tolist() == [10]
    assert set(p.events().process) == {0, 1}
    assert "had not ended in process 1" in p.notes[0]


@pytest.mark.parametrize("size", [2, 5, 64])
@pytest.mark.parametrize("drift", [0, 2e-6])
def test_the_stated_error_holds_the_true_one_at_every_meeting(size, drift):
    random = np.random.default_rng(size)
    starts, meetings = random.integers(0, 300 * MS, size), np.array([0, HOUR // 2, HOUR])
    rates = 1 + drift * random.uniform(-1, 1, size)
    drawn = tickets(starts, rates, meetings + 400 * MS, random)
    traces = [process(at, size=size, tickets=own)._trace for at, own in enumerate(drawn)]
    placed = clocks.align(traces)
    stated = sum(sorted(one.error_ns for one in placed)[-2:])
    for time in meetings + 400 * MS:
        shown = (time - starts) * rates + [one.offset_ns for one in placed]
        assert np.ptp(shown) <= stated
    assert stated < (20 * MS if drift else 2 * MS)


@pytest.mark.parametrize(
    ("other", "offset_ms", "phrase"),
    [
        ({"machine": "one", "monotonic_ms": 30, "unix_ms": 5000}, 30, "error of 0"),
        ({"machine": "two", "monotonic_ms": 5000, "unix_ms": 30}, 30, "error is unknown"),
        ({"machine": "one", "monotonic_ms": 9000, "unix_ms": 9000}, 0, "common start"),
    ],
)
def test_without_a_job_the_best_clock_there_is_is_used_and_named(other, offset_ms, phrase):
    p = nbprof.merge([process(0, size=1, machine="one"), process(0, size=1, **other)])
    assert np.diff(p.events().groupby("process").start_ns.min()) == [offset_ms * MS]
    assert phrase in " ".join(p.notes)


def assert_same(found, expected):
    assert (repr(found), found.notes) == (repr(expected), expected.notes)
    assert found.events().equals(expected.events())


def test_a_merged_profile_is_saved_pickled_and_merged_again(tmp_path):
    ranks = [process(rank, size=3, load_ms=10 + rank) for rank in range(3)]
    p = nbprof.merge(ranks)
    p.save(tmp_path / "all.nbprof")
    p.save(f"{tmp_path}/each/")
    assert_same(nbprof.load(tmp_path / "all.nbprof"), p)
    assert_same(nbprof.load(tmp_path / "each"), p)
    assert_same(pickle.loads(pickle.dumps(p)), p)
    assert_same(nbprof.merge([ranks[1], nbprof.merge([ranks[2], None, ranks[0]])]), p)
    p.save(tmp_path / "each" / "all.nbprof")
    assert nbprof.load(tmp_path / "each").events().equals(p.events())


def test_a_merged_file_of_the_first_release_still_opens():
    p = nbprof.load(ROOT / "tests" / "formats" / "merged-version-1.nbprof")
    assert p.wall_s == pytest.approx(0.7)
    assert p.events().groupby("process").size().tolist() == [40, 40]
    assert "process 1" in p.findings[0].title


def test_the_files_of_an_earlier_and_larger_job_are_left_out(tmp_path):
    for rank in range(4):
        process(rank, size=4, job="earlier", unix_ms=-60_000).save(f"{tmp_path}/")
    for rank in range(2):
        process(rank, load_ms=30).save(f"{tmp_path}/")
    (tmp_path / "._process-0000.nbprof").write_bytes(b"what macOS leaves on a shared disk")
    (tmp_path / "train.log").write_text("loss 0.1")
    p = nbprof.load(tmp_path)
    assert p.wall_s == process(0, load_ms=30).wall_s
    assert p.notes[0].endswith("earlier run: process-0002.nbprof, process-0003.nbprof.")


def test_processes_outside_a_job_share_a_folder_but_not_with_those_of_an_earlier_run(tmp_path):
    for pid, unix_ms in [(1, -60_000), (2, 0), (3, 5)]:
        process(0, size=1, unix_ms=unix_ms).save(tmp_path / f"process-host-pid{pid}.nbprof")
    p = nbprof.load(tmp_path)
    assert set(p.events().process) == {0, 1}
    assert "process-host-pid1.nbprof" in p.notes[0]


def test_one_process_saves_to_a_new_folder_again_and_again(tmp_path):
    for _ in range(2):
        with nbprof.profile(save=f"{tmp_path}/runs/first/") as p:
            sum(range(1000))
    assert len(os.listdir(tmp_path / "runs" / "first")) == 1
    assert_same(nbprof.load(f"{tmp_path}/runs/first/"), p)


def test_a_folder_that_cannot_be_made_or_read_gets_a_clear_error(tmp_path):
    (tmp_path / "process-0000.nbprof").write_bytes(b"")
    with pytest.raises(nbprof.Error, match="it is a file"):
        nbprof.profile(save=f"{tmp_path}/process-0000.nbprof/")
    with pytest.raises(nbprof.Error, match="end it with a slash"):
        nbprof.profile(save=tmp_path)
    with pytest.raises(nbprof.Error, match=r"No profile in .* process-0000.nbprof is empty"):
        nbprof.load(tmp_path)


@pytest.mark.parametrize("given", [[], "run/", ["a.nbprof"], training(), None, [None]])
def test_merge_refuses_what_is_no_list_of_profiles(given):
    with pytest.raises(nbprof.Error, match="list of Profiles"):
        nbprof.merge(given)


def test_foreign_traces_merge_with_each_other_only():
    foreign = nbprof.Profile(replace(training()._trace, origin="a Chrome trace"))
    merged = nbprof.merge([foreign, foreign])._trace
    assert (merged.origin, set(merged.tracks.process)) == ("a Chrome trace", {0, 1})
    with pytest.raises(nbprof.Error, match="each kind by itself"):
        nbprof.merge([foreign, training()])


def test_processes_are_named_briefly():
    assert named([3]) == "process 3"
    assert named([7, 0, 1, 4, 5, 6]) == "processes 0, 1 and 4 to 7"
    assert named(range(0, 64, 2)).endswith("12, 14 and 24 more")
