"""The timeline may lose detail to stay small, but never time or events."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbprof._analysis.coarsen import fit_bars
from nbprof._analysis.fold_sites import fold_sites
from nbprof._analysis.lanes import bands, unknown_stretches
from nbprof._analysis.lines import breakdown_ns
from nbprof._analysis.nesting import rows_of
from nbprof._model.series import outline
from tests.views.traces import MS, storm, training


@settings(deadline=None)
@given(st.lists(st.tuples(st.integers(0, 60), st.integers(1, 60)), max_size=40))
def test_no_two_intervals_in_a_row_overlap(intervals):
    ordered = sorted(intervals, key=lambda interval: (interval[0], -interval[1]))
    starts, lengths = np.array(ordered, int).reshape(-1, 2).T
    rows = rows_of(starts, starts + lengths)

    for row in set(rows):
        assert ((starts + lengths)[rows == row][:-1] <= starts[rows == row][1:]).all()


def test_a_nested_interval_lies_below_its_parent_at_any_depth():
    assert rows_of(np.arange(30), 100 - np.arange(30)).tolist() == list(range(30))


def test_a_wait_is_taken_out_of_the_event_around_it():
    _, thread, _ = bands(training()._trace)

    assert thread.bars.own_ns[:3].tolist() == [10 * MS, 10 * MS, 1 * MS]
    assert thread.bars.own_ns.sum() == 900 * MS


def test_time_outside_the_tracers_windows_is_unknown():
    assert unknown_stretches(training()._trace, 1000 * MS, 10).tolist() == [[500 * MS, 1000 * MS]]
    assert unknown_stretches(storm(10)._trace, 77, 10).tolist() == [[0, 77]]


@pytest.mark.parametrize("limit", [10, 500, 5_000])
def test_merged_bars_keep_each_sites_count_and_time(limit):
    trace = storm(20_000, names=5)._trace
    bars = fit_bars(bands(trace), limit)[0].bars

    assert len(bars) <= limit
    assert np.bincount(bars.site, bars.count).tolist() == trace.sites.count[:5].tolist()
    assert np.bincount(bars.site, bars.own_ns).tolist() == trace.sites.host_ns[:5].tolist()
    assert (np.diff(bars.start_ns) >= 0).all()
    assert (np.diff(bars.end_ns) >= 0).all()


def test_folded_sites_keep_the_totals_and_the_largest():
    trace = storm(5_000, names=1_000)._trace
    folded, row_of = fold_sites(trace, 100)
    largest = trace.sites.cost_ns[:-1].argmax()

    assert len(folded.sites) <= 100
    assert breakdown_ns(folded) == breakdown_ns(trace)
    assert folded.sites.count.sum() == 5_000
    assert folded.strings[folded.sites.name[row_of[largest]]] == f"op{largest}"


def test_a_thinned_counter_keeps_its_peak_its_dip_and_its_end():
    values = np.zeros(10_000)
    values[[1234, 8765]] = 5, -5
    kept = outline(np.arange(10_000), values, 60)

    assert len(kept) <= 60
    assert {1234, 8765, 9999} <= set(kept)
