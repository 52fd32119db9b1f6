import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbprof._model.intervals import covering, exclusive_ns, overlap_ns

quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)
intervals = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 15), st.booleans()), min_size=1)


def arrays(rows):
    starts, lengths, flags = map(np.array, zip(*rows, strict=True))
    return starts, starts + lengths, flags


@quick
@given(intervals)
def test_each_instant_is_shared_among_what_runs_in_it(rows):
    starts, ends, is_container = arrays(rows)
    expected = np.zeros(len(rows))
    for instant in range(60):
        running = (starts <= instant) & (instant < ends)
        owners = running & ~is_container if (running & ~is_container).any() else running
        expected += owners / max(owners.sum(), 1)

    assert exclusive_ns(starts, ends, is_container) == pytest.approx(expected)


@quick
@given(intervals)
def test_covering_finds_an_interval_wherever_there_is_one(rows):
    starts, ends, _ = arrays(rows)
    for instant, found in enumerate(covering(starts, ends, np.arange(60))):
        running = (starts <= instant) & (instant < ends)
        assert running[found] if found >= 0 else not running.any()


def test_overlap_counts_whole_and_partial_stretches():
    stretches, ends = np.array([[10, 20], [30, 35]]), np.array([12, 15, 25, 32, 99])
    assert list(overlap_ns(stretches, np.full(5, 12), ends)) == [0, 3, 8, 10, 13]
