"""A line opens to its kernels, in Chromium."""

import jax.numpy as jnp
import pytest
from playwright.sync_api import expect

import nbprof
from nbprof._views.inside import instructions
from nbprof._views.inside.page import Page
from tests.instructions.programs import arguments, model, profiled


@pytest.fixture
def report(show):
    report = show(profiled())
    report.choose("show", "all lines")
    return report


def pane_of(report):
    return report.root.get_by_role("region", name="Kernel")


def test_a_line_opens_to_its_kernel_with_its_ops_and_its_hlo(report):
    pane = pane_of(report)
    expect(pane).to_be_hidden()
    report.row("# sine").click()

    expect(report.root.locator(".kernel-row")).to_contain_text("f32[96,64] + multiply")
    expect(pane.locator(".heading")).to_contain_text("3 runs · 18 kFLOP in each · 74 kB read")
    expect(pane.locator("tr", has_text="exponential")).to_contain_text("f32[96,64]")
    expect(pane.locator("tr", has_text="exponential")).to_contain_text("# gate")
    pane.get_by_text("HLO", exact=True).click()
    expect(pane.locator("pre")).to_contain_text(" sine(%")
    expect(pane.locator("pre")).not_to_contain_text("metadata")
    report.row("# sine").click()
    expect(pane).to_be_hidden()


def test_the_other_lines_of_a_kernel_are_links(report):
    report.row("# sine").click()
    pane = pane_of(report)
    pane.locator(".sharers button:not(.picked)").click()

    expect(report.marked).to_contain_text("# gate")
    expect(report.marked).to_have_attribute("aria-expanded", "true")
    expect(report.root.locator(".kernel-row.shown")).to_contain_text("shared")
    expect(pane.locator(".heading")).to_contain_text("multiply")


def test_the_graph_is_walked_from_the_arguments_to_the_result(report):
    report.row("# product").click()
    pane = pane_of(report)
    inputs, consumers = (pane.get_by_role("group", name=name) for name in ("Inputs", "Consumers"))

    expect(inputs.locator(".node")).to_have_text(["argument xf32[96,64]", "argument wf32[64,64]"])
    consumers.get_by_role("button").click()
    consumers.get_by_role("button", name="sort f32[96,64]").click()
    expect(report.marked).to_contain_text("# order")
    expect(consumers).to_contain_text("the program's result")
    inputs.get_by_role("button").click()
    expect(inputs.get_by_role("button")).to_contain_text("matmul f32[96,64]")
    report.page.keyboard.press("Escape")
    expect(pane).to_be_hidden()


def test_the_twisty_and_the_arrow_keys_open_a_line_without_selecting_it(report):
    report.row("# order").locator(".twisty").click()
    expect(pane_of(report)).to_contain_text("sort f32[96,64]")
    expect(report.chips).to_have_count(0)
    report.page.keyboard.press("ArrowLeft")
    expect(pane_of(report)).to_be_hidden()
    report.page.keyboard.press("ArrowRight")
    expect(pane_of(report)).to_be_visible()


def test_kernels_go_by_what_they_do_and_are_selected_by_their_names(report):
    [name] = profiled().kernels().query("description == 'matmul f32[96,64]'").name
    report.tab("Kernels")
    report.row("matmul f32[96,64]").click()

    expect(report.chips.last).to_have_text(name)
    expect(pane_of(report).locator(".heading")).to_contain_text(name)
    report.tab("Branches")
    expect(report.marked).to_contain_text(f"matmul f32[96,64] {name}")
    report.tab("Source")
    expect(report.root.locator(".kernel-row.shown")).to_contain_text(name)
    report.root.locator(".timeline").get_by_role("searchbox").fill("matmul f32")
    expect(report.status).to_contain_text("3 events highlighted")


def test_an_inspection_opens_too_and_has_no_times(show):
    report = show(nbprof.inspect(model)(*arguments()))
    report.tab("Source")
    report.choose("show", "all lines")
    report.root.locator(".row[aria-expanded]", has_text="# sine").click()

    expect(pane_of(report).locator("th").first).to_have_text("FLOPs/run")
    expect(pane_of(report).locator("tr", has_text="exponential")).to_contain_text("6.1 k")


def test_names_stay_text(show):
    def function(given):
        return jnp.sin(given["<b>x</b>"])

    report = show(nbprof.inspect(function)({"<b>x</b>": jnp.ones(8)}))
    report.tab("Source")
    report.root.locator(".twisty").first.click()

    expect(pane_of(report)).to_contain_text("argument given['<b>x</b>']")


def test_a_notebooks_copy_opens_the_costliest_kernels_and_says_so():
    def function(x):
        return [jnp.sort(x[: 8 + at]) for at in range(12)] + [x @ x.T]

    trace, left_out = nbprof.inspect(function)(jnp.ones((64, 64)))._trace, []
    document = instructions.document(trace, Page(False, 10, int, len, left_out, None))
    opened = document["kernels"]["site"]

    assert trace.sites.flops[opened[0]] == 2 * 64**3
    assert left_out == [f"{len(opened)} of the {len(trace.kernel_ops)} kernels open to their ops"]
