"""The Python side of the widgets. test_jupyterlab.py has them in a browser."""

import gc
import weakref

import ipywidgets
import numpy as np
import pytest

import nbprof
from nbprof import widgets
from tests.views.traces import storm, training


@pytest.fixture(autouse=True)
def no_widget_is_left():
    yield
    ipywidgets.Widget.close_all()


@pytest.mark.parametrize("name", widgets.__all__)
def test_a_widget_fits_in_a_layout_and_has_a_form_for_where_widgets_cannot_run(name):
    widget = getattr(widgets, name)(training(), layout={"width": "400px"})
    data, _ = widget._repr_mimebundle_()

    assert ipywidgets.HBox([widget]).children == (widget,)
    assert "application/vnd.jupyter.widget-view+json" in data
    assert "y = jnp.sort(x)" in data["text/html"]
    assert "y = jnp.sort(x)" in data["text/plain"]


def test_a_selection_is_observed_as_plain_values():
    timeline, seen = widgets.Timeline(training()), []
    timeline.observe(lambda change: seen.append(change["new"]), "selection")
    timeline.selection = {"start_ns": 1e6, "line": np.int64(3), "name": None}

    assert seen == [{"start_ns": 1_000_000, "line": 3}]
    assert set(map(type, seen[0].values())) == {int}


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        (None, "must be a dict"),
        ({"start": 0}, "Did you mean start_ns"),
        ({"start_ns": 5, "end_ns": 5}, "before its end_ns"),
        ({"end_ns": float("nan")}, "must be a number"),
        ({"line": 1.5}, "whole number"),
        ({"name": 3}, "must be a string"),
    ],
)
def test_a_wrong_selection_is_explained_and_changes_nothing(selection, message):
    table = widgets.OpTable(training(), selection={"name": "sin"})
    with pytest.raises(nbprof.Error, match=message):
        table.selection = selection
    assert table.selection == {"name": "sin"}


def test_a_widget_needs_a_profile():
    with pytest.raises(nbprof.Error, match="takes a Profile, not a str"):
        widgets.Report("run.nbprof")


def test_closing_a_widget_lets_go_of_the_profile():
    p = storm(50_000)
    trace, report = weakref.ref(p._trace), widgets.Report(p)
    del p
    gc.collect()
    assert trace() is not None

    report.close()
    gc.collect()
    assert trace() is None
