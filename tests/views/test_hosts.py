"""The timeline of a merged profile in Chromium. The numbers are those of cluster/traces.py."""

import pytest
from playwright.sync_api import expect

import nbprof
from tests.cluster.traces import process

LANES = ["steps", "MainThread", "cpu:0"]


@pytest.fixture
def show(show):
    def show_merged(size):
        ranks = [process(rank, size=size, load_ms=30, unix_ms=50 * rank) for rank in range(size)]
        return show(nbprof.merge(ranks))

    return show_merged


def test_lanes_are_grouped_by_process_and_a_range_is_not_multiplied(show):
    report = show(2)
    names = report.root.locator(".name")
    expect(names).to_have_text(["process 0", *LANES, "process 1", *LANES])
    report.root.get_by_role("button", name="process 1").click()
    expect(names).to_have_text(["process 0", *LANES, "process 1"])
    report.hover(50 + 490, "process 1")  # In its last step, after process 0 has ended.
    expect(report.tooltip).to_contain_text("block_until_ready")

    report.tab("Kernels")
    whole = report.rows()
    report.root.locator(".frame").press("m")
    expect(report.chips).to_have_count(1)
    # At least as much: each device was seen in only a part of the range.
    assert [row.replace("≥", "") for row in report.rows()] == whole


def test_many_processes_start_closed_and_a_search_opens_the_one_that_it_finds(show):
    report = show(6)
    names = report.root.locator(".name")
    expect(names).to_have_text([f"process {rank}" for rank in range(6)])
    search = report.root.get_by_role("searchbox", name="Search events")
    search.fill("all-reduce")
    search.press("Enter")
    expect(names).to_have_count(6 + len(LANES))
    expect(names.nth(3)).to_have_text("cpu:0")
    report.root.get_by_role("button", name="process 1").click(modifiers=["Shift"])
    expect(names).to_have_count(6 * (1 + len(LANES)))
