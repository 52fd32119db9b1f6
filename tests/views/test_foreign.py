import pytest
from matplotlib.figure import Figure

from nbprof._analysis.call_tree import call_tree
from nbprof._analysis.fold_sites import fold_sites
from nbprof._model import CAUSES
from tests.formats.samples import FTRACE, JAX, MXNET, PLAIN, TORCH, event, loaded
from tests.views.traces import NASTY, training


@pytest.mark.parametrize("sample", [PLAIN, TORCH, JAX, MXNET, FTRACE], ids=range(5))
def test_a_foreign_trace_has_the_same_tables_and_plots_but_no_time_split(sample, tmp_path):
    p = loaded(tmp_path, sample)
    for table in ("lines", "ops", "kernels", "events", "counters", "steps"):
        assert list(getattr(p, table)()) == list(getattr(training(), table)())
    split = [f"{cause}_s" for cause in CAUSES]
    assert p.breakdown().isna().all()
    assert p.lines()[split].isna().all(axis=None)
    assert p.steps()[split].isna().all(axis=None)
    assert "could not be checked" in " ".join(repr(p).split())
    for what in ("timeline", "flame", "ops"):
        ax = p.plot(what, Figure().subplots())
        assert ax.patches or ax.collections


def test_the_report_ranks_events_by_their_own_time(tmp_path):
    p = loaded(tmp_path, PLAIN)
    assert repr(p).splitlines()[0] == "nbprof: 100 µs, 4 events, 1 thread, 1 counter"
    assert [line.split() for line in repr(p).splitlines()[-2:]] == [
        ["30.0", "µs", "50.0", "µs", "1", "span", "outer"],
        ["20.0", "µs", "20.0", "µs", "1", "span", "inner", "é"],
    ]
    assert p.lines().empty
    assert p.ops().device_s.isna().all()


def test_names_from_a_file_stay_text(tmp_path):
    page = loaded(tmp_path, [event("X", NASTY, 0, 1)])._repr_mimebundle_()["text/html"]
    assert NASTY not in page
    assert "&lt;/script&gt;" in page


def test_small_sites_are_summed_under_the_large_ones_around_them(tmp_path):
    inner = [event("X", f"part {at}", 10 * at + 1, 1) for at in range(100)]
    trace = loaded(tmp_path, [event("X", "main", 0, 2000), *inner])._trace
    folded, _ = fold_sites(trace, 40)
    tree = call_tree(folded)
    assert (tree.steps[0].name, set(tree.parents[1:])) == ("main", {0})
    assert folded.sites.cost_ns.sum() == 2_000_000
