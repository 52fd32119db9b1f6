"""The tree of loops in Chromium."""

import functools

import jax
import numpy as np
import pytest
from jax import lax
from playwright.sync_api import expect

import nbprof
from nbprof._views.inside import loops
from nbprof._views.inside.page import Page
from tests.loops.programs import decode, recurrence

CACHE, QUERY = np.ones((4096, 64), np.float32), np.ones(64, np.float32)


def twice(cache, query):
    def again(_, state):
        return decode(*state, reads_old=True)

    return lax.fori_loop(0, 2, again, (cache, query))  # twice <b>


@functools.cache
def decoding():
    function = jax.jit(twice)
    jax.block_until_ready(function(CACHE, QUERY))
    with nbprof.profile(kernels="all") as profile:
        jax.block_until_ready(function(CACHE, QUERY))
    return profile


@pytest.fixture
def report(show):
    report = show(decoding())
    report.tab("Loops")
    return report


def test_a_loop_opens_to_its_lines_and_a_line_to_its_ops(report):
    expect(report.row("# twice <b>").first).to_have_attribute("aria-level", "1")
    inner = report.root.locator(".is-loop", has_text="the decoding")
    expect(inner).to_have_attribute("aria-level", "2")
    expect(inner.locator(".passes")).to_have_text("24")
    expect(inner.locator(".copied")).to_have_text("2.1 MB")
    expect(report.row("copy of the carry")).to_have_count(0)
    report.row("the write").locator(".twisty").click()
    expect(report.row("copy of the carry cache, f32[4096,64]").first).to_contain_text("1.0 MB")
    inner.locator(".twisty").click()
    expect(report.row("the write")).to_have_count(0)


def test_the_selection_goes_both_ways(report):
    report.row("the write").locator(".twisty").click()
    report.row("slice update in f32[4096,64]").click()
    report.tab("Kernels")
    expect(report.marked).to_have_count(1)
    expect(report.marked).to_contain_text("update")
    report.page.keyboard.press("Escape")

    report.tab("Loops")
    report.root.locator(".is-loop .twisty").first.click()
    report.tab("Source")
    report.choose("show", "lines by cost")  # Only the rows in view are drawn.
    report.row("the attention").locator(".code").click(position={"x": 200, "y": 8})
    report.tab("Loops")
    expect(report.marked).to_have_count(1)
    expect(report.marked).to_contain_text("the attention")


def test_one_kernel_has_estimated_shares_and_names_the_flag(show):
    function, x = recurrence(), np.ones(2, np.float32)
    function(x)
    with nbprof.profile(kernels="all") as profile:
        function(x).block_until_ready()
    report = show(profile)
    report.tab("Loops")
    expect(report.row("one kernel")).to_contain_text("the small loop")
    expect(report.row("the sine").locator(".share")).to_contain_text("~")
    expect(report.root.locator(".loops .hint")).to_contain_text("--split compiles it again")


def test_an_inspection_has_no_times_and_a_plain_program_no_tab(show):
    report = show(nbprof.inspect(twice)(CACHE, QUERY))
    report.tab("Loops")
    headings = report.root.locator(".loops").get_by_role("columnheader").all_inner_texts()
    assert [text for text in headings if text] == ["share", "passes", "copied"]
    report = show(nbprof.inspect(lambda key: jax.random.normal(key, 9))(jax.random.key(0)))
    expect(report.root.get_by_role("tab", name="Loops")).to_have_count(0)


def test_a_notebooks_copy_keeps_to_its_rows_and_says_so():
    left_out = []
    small = loops.document(decoding()._trace, Page(False, 6, int, len, left_out, np.zeros(0, int)))
    assert 2 <= len(small["rows"]) <= 6
    assert left_out == ["Loops has only the larger parts"]
    whole = loops.document(
        decoding()._trace, Page(True, 5000, int, len, left_out, np.zeros(0, int))
    )
    assert len(whole["rows"]) > 10
    assert not whole["isCut"]
