import io

import jax.numpy as jnp
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import nbprof
from tests.views.traces import storm, training

PLOTS = ("timeline", "flame", "lines", "ops")


def draw(profile, what):
    """Return the axes, once they have been rendered."""
    ax = Figure(figsize=(7, 3), layout="constrained").add_subplot()
    assert profile.plot(what, ax) is ax
    ax.figure.savefig(io.BytesIO(), format="png")
    return ax


def rows(ax):
    return [label.get_text().strip() for label in ax.get_yticklabels()]


def words(ax):
    return [text.get_text().strip() for text in ax.texts]


def spans(collection):
    return [(path.vertices[0, 0], path.vertices[1, 0]) for path in collection.get_paths()]


def test_the_timeline_has_its_lanes_and_hatches_what_was_not_traced():
    ax = draw(training(), "timeline")

    assert rows(ax) == ["steps", "MainThread", "cpu:0", "loss"]
    assert (ax.get_xlim(), ax.get_xlabel()) == ((0, 1), "time (s)")
    assert [spans(each) for each in ax.collections if each.get_hatch()] == [[(0.5, 1)]]
    assert "not traced" in [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_flame_graph_is_as_wide_as_the_costs():
    ax = draw(training(), "flame")

    widths = [right - left for left, right in spans(ax.collections[0])]
    assert widths[:3] == pytest.approx([0.8, 0.2, 0.6])
    assert "In[1]:3  y = jnp.sort(x)" in words(ax)


def test_the_lines_are_ranked_and_split_by_cause():
    ax = draw(training(), "lines")

    assert rows(ax)[:2] == ["In[1]:3  y = jnp.sort(x)", "In[2]:3  x = jnp.sin(load(i))"]
    assert [bar.get_width() for bar in ax.patches][:3] == pytest.approx([600, 100, 100])
    assert words(ax)[0] == "~600 ms, 60%"


def test_the_ops_keep_unknown_device_time_unknown():
    ax = draw(training(), "ops")

    assert rows(ax) == ["step ×10", "sin ×10"]
    assert words(ax) == ["host 100 ms", "device ~700 ms", "host 100 ms", "device unknown"]


def test_a_long_timeline_is_drawn_with_few_shapes_from_end_to_end():
    ax = draw(storm(200_000), "timeline")

    drawn = np.concatenate([spans(each) for each in ax.collections if not each.get_hatch()])
    assert len(drawn) <= 8_000
    assert (drawn.min(), drawn.max()) == pytest.approx(ax.get_xlim(), abs=1e-4)


@pytest.mark.parametrize("what", PLOTS)
def test_dollar_signs_are_not_formulas(what):
    assert draw(training(name="$\\broken{$"), what).has_data()


@pytest.mark.parametrize("what", PLOTS)
def test_an_empty_profile_says_so(what):
    with nbprof.profile(steps=(5, 6)) as p:
        pass
    assert words(draw(p, what))[0].startswith("No")


@pytest.mark.parametrize("what", PLOTS)
def test_a_real_profile_makes_a_figure_of_its_own(what):
    pyplot.switch_backend("agg")
    with nbprof.profile() as p:
        nbprof.counter("loss", float(jnp.sin(1.0)))
    ax = p.plot(what)
    ax.figure.savefig(io.BytesIO(), format="pdf")
    pyplot.close(ax.figure)

    assert ax.has_data()


def test_a_wrong_argument_names_the_right_ones():
    with pytest.raises(nbprof.Error, match="timeline, flame, lines, ops"):
        training().plot("flames")
    with pytest.raises(nbprof.Error, match="one matplotlib Axes, not a Figure"):
        training().plot(ax=Figure())


def test_plots_that_share_axes_keep_each_other_in_view_and_no_line_holds_more_than_all():
    x, profiles = jnp.ones(250_000), []
    for count, passes in [(20, 1), (1, 300)]:
        with nbprof.profile(memory=True) as p:
            for _ in range(passes):
                kept = [x + 1 for _ in range(count)]
                del kept
        profiles.append(p)
    axes = Figure().subplots(1, 2, sharex=True, sharey=True)
    for p, ax in zip(profiles, axes, strict=True):
        p.plot("memory", ax)

    for ax in axes:
        whole, *lines = ax.lines
        assert max(whole.get_ydata()) < ax.get_ylim()[1]
        assert max(whole.get_xdata()) <= ax.get_xlim()[1]
        for line in lines:
            at = np.searchsorted(whole.get_xdata(), line.get_xdata(), "right") - 1
            is_last = np.diff(line.get_xdata(), append=np.inf) > 0
            assert (line.get_ydata() <= whole.get_ydata()[at])[is_last].all()
