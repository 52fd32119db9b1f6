"""From a finding, a row or a bar to its place in the other views."""

import dataclasses

import numpy as np
from playwright.sync_api import expect

import nbprof
from nbprof import _units
from nbprof._analysis.findings import Review
from nbprof._views import payload, summary
from nbprof._views.interactive import script
from tests.formats.samples import event, loaded
from tests.views.test_report import HOT
from tests.views.traces import storm, training


def test_a_findings_link_keeps_it_selected_and_brings_up_its_line(show, monkeypatch):
    hot = dataclasses.replace(HOT, location=nbprof.Location("In[1]", 3, "step", "y = jnp.sort(x)"))
    twin = dataclasses.replace(hot, title="The same line again.")
    monkeypatch.setattr(summary, "review", lambda trace: Review([hot, twin], [], True))
    report = show(training())
    second, keyboard = report.root.locator(".finding").last, report.page.keyboard

    report.tab("Ops")
    second.locator(".title").click()
    second.locator("summary .link").click()
    expect(report.root.get_by_role("tab", name="Source")).to_have_attribute("aria-selected", "true")
    expect(report.marked).to_contain_text("y = jnp.sort(x)")
    expect(report.root.locator(".finding.marked")).to_have_count(1)
    expect(second).to_contain_class("marked")

    keyboard.press("f")
    start, end = report.view_ms()
    assert start < 30 < 90 < end < 200
    keyboard.press("ArrowDown")
    expect(report.root.locator(".cursor")).to_contain_text("return net(y)")


def test_a_row_of_a_grouping_marks_only_itself(show):
    trace = training()._trace
    strings = [*trace.strings, "backward"]
    is_dot = trace.sites.name == strings.index("dot")
    sites = dataclasses.replace(
        trace.sites, phase=np.where(is_dot, len(strings) - 1, trace.sites.phase)
    )
    report = show(nbprof.Profile(dataclasses.replace(trace, sites=sites, strings=strings)))

    report.tab("Kernels")
    report.choose("group by", "phase")
    report.row("forward").click()
    expect(report.marked).to_have_count(1)
    expect(report.chips).to_have_text("forward")
    expect(report.status).to_have_text("5 events highlighted")
    report.row("forward").click()
    expect(report.marked).to_have_count(0)


def test_arrows_leave_no_step_as_a_filter(show):
    report = show(training())
    report.click(150, "steps")
    report.page.keyboard.press("ArrowRight")
    expect(report.chips).to_have_text("100 ms from 200 ms")
    for key in ("ArrowDown", "ArrowUp", "ArrowRight"):
        report.page.keyboard.press(key)
        expect(report.chips.filter(has_text=" from ")).to_have_count(0)
    expect(report.status).to_contain_text("100 ms from")


def test_a_gpus_streams_kernels_and_gaps_tell_what_they_are(show, tmp_path):
    long = "void kernel<" + "float, " * 50
    events = [
        event("X", "aten::mm", 0, 10_000, cat="cpu_op", args={"correlation": 1}),
        event("X", "aten::item", 40_000, 45_000, cat="cpu_op"),
        event("X", f"{long}A>", 10_000, 30_000, 0, 17, cat="kernel", args={"correlation": 1}),
        event("X", f"{long}B>", 90_000, 10_000, 0, 17, cat="kernel"),
        event("X", "other", 0, 100_000, 0, 23, cat="kernel"),
    ]
    report = show(loaded(tmp_path, events), 420)

    assert report.page.title().startswith("trace: ")
    expect(report.root.locator("header")).to_contain_text("trace")
    for number in (17, 23):
        end = report.root.locator(".name .end", has_text=str(number)).bounding_box()
        assert end["x"] + end["width"] <= report.canvas.bounding_box()["x"]
    report.click(20, "stream 17")
    when = report.status.locator(".when").bounding_box()
    assert when["x"] + when["width"] <= 420
    expect(report.root.locator(".details")).to_contain_text("launched by aten::mm")
    report.hover(60, "stream 17")
    expect(report.tooltip).to_contain_text("50.0 ms from 40.0 ms")
    expect(report.tooltip).to_contain_text("90% op aten::item")
    report.tab("Kernels")
    assert [sum(end in row for row in report.rows()) for end in ("A>", "B>")] == [1, 1]
    report.tab("Devices")
    expect(report.root.get_by_role("tabpanel")).to_contain_text("100%")


def test_a_saved_page_names_its_cell_and_does_not_advise_saving(show, monkeypatch):
    monkeypatch.setattr(payload, "FULL", payload.FULL._replace(bars=100))
    report = show(storm(5000))

    assert report.page.title().startswith("In[2]: ")
    expect(report.root).to_contain_text("This shows less than was recorded")
    expect(report.root).not_to_contain_text(".save(")


def test_the_page_writes_numbers_as_python_does(page):
    rng = np.random.default_rng(0)
    values = [0, 0.4, 999.4, 999.6, 9994, 9996, 99_949, 99_951, *10 ** rng.uniform(0, 14, 300)]
    page.goto("about:blank")
    written = page.evaluate(
        """async ([code, values]) => {
            const units = await import(`data:text/javascript,${encodeURIComponent(code)}`);
            return values.map(x => [units.duration(x), units.size(x), units.percent(x, 1e6)]);
        }""",
        [script("units.js"), values],
    )
    assert written == [[_units.duration(x), _units.size(x), _units.percent(x, 1e6)] for x in values]
