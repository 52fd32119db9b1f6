"""The table, the findings and the text of other threads, with no clock."""

import pickle

import pandas as pd
import pytest

import nbprof
from nbprof._errors import OptionError
from tests.threads.traces import loading
from tests.views.traces import training


def test_a_thread_has_the_columns_of_lines_and_its_name_and_idle_time():
    p = loading()
    lines = p.lines(thread="loader")
    assert list(lines.columns) == ["thread", *p.lines().columns, "idle_s"]
    assert lines.code.tolist() == ["x = read(i)", "q.put(augment(x))"]
    assert lines.cost_s.tolist() == pytest.approx([0.6, 0.21])
    assert lines.idle_s.tolist() == pytest.approx([0, 0.1])
    assert (lines.calls.tolist(), lines.estimated.tolist()) == ([0, 10], [False, True])
    assert lines.device_s.isna().all()


def test_all_threads_begin_with_the_profiled_one_which_alone_makes_the_wall_time():
    p = loading()
    lines = p.lines(thread="all")
    assert lines.thread.unique().tolist() == ["MainThread", "loader", "log-0_0", "log-0_1"]
    pd.testing.assert_frame_equal(p.lines(thread="MainThread")[p.lines().columns], p.lines())
    assert p.lines().cost_s.sum() == p.wall_s == 1


def test_the_name_that_the_report_gives_a_pool_selects_its_threads():
    assert set(loading().lines(thread="log-0_#").thread) == {"log-0_0", "log-0_1"}


@pytest.mark.parametrize("name", ["loadr", "", 3])
def test_an_unknown_name_is_answered_with_the_known_ones(name):
    with pytest.raises(OptionError, match="all, MainThread, loader, log-0_0, log-0_1"):
        loading().lines(thread=name)


def test_a_profile_without_other_threads_has_only_its_own():
    p = training()
    assert set(p.lines(thread="all").thread) == {"MainThread"}
    assert "Threads" not in repr(p)


def test_the_findings_go_on_to_the_thread_and_to_the_process():
    loader, process = loading().findings
    assert loader.location.code == "batch = q.get()"
    assert "Most of this line's time is a wait for the thread `loader`" in loader.cause
    assert "`x = read(i)`" in loader.cause
    assert [at.code for at in loader.related[:2]] == ["x = read(i)", "q.put(augment(x))"]
    assert "another process" in process.cause
    assert "nbprof run" in process.fix


def test_the_text_has_the_awaited_lines_beneath_the_wait_and_other_threads_apart():
    rows = [" ".join(row.split()) for row in repr(loading()).splitlines()]
    at = next(at for at, row in enumerate(rows) if row.startswith("800 ms 80%"))
    assert rows[at + 1] == "~540 ms In[1]:2 > waits for thread loader: x = read(i)"
    assert "~190 ms > waits for another process" in rows
    assert "300 ms log-0_# (2 threads) In[1]:4 log(x)" in rows


def test_threads_are_saved_and_pickled(tmp_path):
    p = loading()
    p.save(path := tmp_path / "p.nbprof")
    for copy in (nbprof.load(path), pickle.loads(pickle.dumps(p))):
        pd.testing.assert_frame_equal(copy.lines(thread="all"), p.lines(thread="all"))
        assert copy.findings == p.findings


def test_a_merged_profile_has_the_means_of_its_processes():
    merged = nbprof.merge([loading(read_ms=600), loading(read_ms=200, workers=0)])
    assert merged.lines(thread="loader").cost_s.tolist() == pytest.approx([0.4, 0.21])
    assert merged.lines(thread="log-0_0").cost_s.sum() == pytest.approx(0.075)
    assert "~540 ms" in repr(merged)
    assert "`x = read(i)`" in merged.findings[0].cause
