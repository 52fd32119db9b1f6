"""The Compiles view in Chromium."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import nbprof
from nbprof._views import inside
from nbprof._views.inside.page import Page
from tests.compiles.programs import LAYERS, PASSES, cold_run, spent_in_numpy
from tests.figures.shown import Figure
from tests.helpers import row


@pytest.fixture
def cold(recorded):
    return recorded(cold_run, "a-cold-run-with-slow-tracing")


@pytest.fixture
def report(show, cold):
    report = show(cold)
    report.tab("Compiles")
    return report


def figures(shown):
    return [Figure.of(text) for text in shown.locator(".number").all_inner_texts() if text]


def test_a_compile_shows_its_stages_and_opens_to_its_lines_and_its_ops(report, cold):
    expected = cold.compiles().iloc[0][["total_s", "trace_s", "lower_s", "compile_s", "ops"]]
    shown = figures(report.row("the first call"))
    assert all(figure.shows(value) for figure, value in zip(shown, expected, strict=True))
    expect(report.row("the first call").locator(".meter i")).to_have_count(3)
    assert figures(report.row("a table is read"))[0].shows(row(cold, "a table is read").compile_s)

    *_, estimate, ops = report.row("# unrolled").first.locator(".number").all_inner_texts()
    assert (estimate[0], ops) == ("~", str(3 * PASSES))
    expect(report.row(f"×{LAYERS}").first).to_contain_text("block")


def test_small_eager_compiles_are_folded(show, cold):
    builds = cold._trace.builds
    small = replace(builds, compile_ns=builds.compile_ns // (1 + 50 * builds.eager))
    report = show(nbprof.Profile(replace(cold._trace, builds=small)))
    report.tab("Compiles")
    expect(report.row("negative ")).to_have_count(0)
    report.row("3 small compiles of eager ops").click()
    expect(report.row("jnp.negative")).to_have_count(3)


def test_a_chosen_line_is_marked_in_the_other_views_and_back(report):
    report.row("a table is read").click()
    report.tab("Source")
    expect(report.marked).to_contain_text(["a table is read"])

    report.row("return jax.nn.softmax").click()
    report.tab("Compiles")
    assert "return jax.nn.softmax" in report.marked.first.inner_text()


def test_a_range_keeps_the_compiles_in_it_and_their_traced_lines(report):
    report.row("the first call").get_by_role("button").click()
    expect(report.chips).to_have_count(1)
    expect(report.row("jnp.negative")).to_have_count(0)
    report.tab("Source")
    assert figures(report.row("a table is read"))[0].least == pytest.approx(0.25, rel=0.05)

    report.drag(report.point(10), report.point(80))
    report.tab("Compiles")
    expect(report.root).to_contain_text("Nothing was compiled in this range.")


def test_tracing_inside_a_library_is_marked_as_estimated(show, cold):
    report = show(spent_in_numpy(cold))
    report.tab("Branches")
    report.row("np.apply_along_axis").locator(".twisty").click()
    *_, users, numpys = (text for text in report.rows() if "apply_along_axis" in text)
    assert (users[0].isdigit(), numpys[0]) == (True, "~")

    report.choose("include", "numpy")
    report.tab("Source")
    report.choose("show", "lines by cost")
    assert {text[0] for text in report.rows() if "_shape_base_impl.py" in text} == {"~"}


def test_an_older_file_says_that_its_stages_are_unknown(show):
    report = show(nbprof.load(Path(__file__).parents[1] / "formats" / "version-1.nbprof"))
    report.tab("Compiles")
    assert "unknown unknown unknown" in report.rows()[0]
    expect(report.root).to_contain_text("did not record the stages")


def test_a_notebooks_copy_says_what_it_leaves_out(cold):
    page = Page(False, 2, int, len, left_out := [], np.zeros(0))
    document = inside.compiles.document(cold._trace, page)
    assert (len(document["builds"]), document["rest"]["count"]) == (2, 2)
    assert left_out[0].startswith("Compiles lists 2 of 4")
