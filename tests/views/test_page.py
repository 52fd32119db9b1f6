"""The views in Chromium, on the page that `save` writes. The numbers are those of traces.py."""

import dataclasses
import time

import jax
import numpy as np
import pytest
from playwright.sync_api import expect

import nbprof
from nbprof._analysis.findings import Review
from nbprof._views import summary
from tests.figures.page import rows_of, views_of
from tests.figures.shown import Figure
from tests.helpers import heavy, matrix
from tests.views.reader import Reader
from tests.views.test_report import HOT, RECOMPILE
from tests.views.traces import MS, NASTY, storm, training, two_devices

TABS = ("Source", "Branches", "Flame", "Ops", "Kernels")


@pytest.fixture
def report(show):
    return show(training())


def about(*times_ms):
    return pytest.approx(times_ms, abs=3)


def test_choosing_a_finding_shows_its_line_in_the_other_views(show, monkeypatch):
    monkeypatch.setattr(summary, "review", lambda trace: Review([HOT, RECOMPILE], [], True))
    report = show(training())
    first, second = report.root.locator(".finding").all()

    expect(first).to_contain_text("1. One line is hot.600 ms (60%) at stake")
    expect(first.get_by_text("Pass it as an array.")).to_be_visible()
    expect(second.get_by_text("Pass it as an array.")).to_be_hidden()
    second.get_by_text("A fix saves about 250 ms (25%)").click()
    expect(second.locator("code", has_text="lr")).to_be_visible()
    expect(report.marked).to_contain_text("loss = step(x)")
    expect(report.status).to_have_text("20 events highlighted")
    second.get_by_role("button", name="In[1]:2").click()
    expect(report.marked).to_contain_text("def step(x):")


def test_a_findings_link_opens_its_entry_of_the_manual(show, monkeypatch):
    monkeypatch.setattr(summary, "review", lambda trace: Review([RECOMPILE], [], True))
    finding = show(training()).root.locator(".finding")

    expect(finding.get_by_text("# Fixed.")).to_be_hidden()
    finding.get_by_role("button", name="docs/findings.md#recompile").click()
    expect(finding.get_by_text("# Fixed.")).to_be_visible()
    expect(finding.get_by_text("A function compiled again and again")).to_be_visible()


def test_the_source_has_each_lines_cost_inside_the_jitted_function_too(report):
    rows = report.rows()

    assert "~600 ms 60% ~600 ms ~600 ms 3 y = jnp.sort(x)" in rows
    assert "100 ms 10% ~800 ms 10 4 loss = step(x)" in rows
    assert "200 ms 20% 200 ms unknown 10 3 x = jnp.sin(load(i))" in rows
    assert "1 %%opprof" in rows
    causes = report.row("jnp.sin").locator(".meter i")
    assert [i.get_attribute("title") for i in causes.all()] == [
        *("python: 100 ms", "dispatch: 100 ms")
    ]
    expect(report.row("return net").locator(".keyword")).to_have_text("return")
    report.choose("show", "lines by cost")
    assert report.rows()[0].endswith("In[1]:3 y = jnp.sort(x)")


def test_the_branch_tree_folds_turns_over_and_filters(report):
    report.tab("Branches")
    assert report.rows()[:3] == [
        "~800 ms 80% 100 ms 10 In[2]:4 loss = step(x)",
        "~600 ms 60% ~600 ms In[1]:3 step y = jnp.sort(x)",
        "~600 ms 60% ~600 ms ~10 kernelsort",
    ]
    report.row("loss = step(x)").locator(".twisty").click()
    assert "jnp.sin" in report.rows()[1]

    report.choose("kind", "kernel")
    report.choose("from", "bottom up")
    assert [row.split()[-1] for row in report.rows()] == ["kernelsort", "kerneldot"]

    report.choose("from", "top down")
    for text in ("loss = step(x)", "return net(y)"):
        if report.row(text).get_attribute("aria-expanded") == "false":
            report.row(text).locator(".twisty").click()
    expect(report.row("wrapper")).to_have_count(1)
    report.root.get_by_label("library frames").check()
    expect(report.row("wrapper")).to_have_count(2)


def test_the_flame_graph_is_to_scale_and_zooms(report):
    report.tab("Flame")
    whole = report.root.locator(".boxes").bounding_box()["width"]
    box = report.root.locator(".box", has_text="y = jnp.sort(x)")

    assert box.bounding_box()["width"] == pytest.approx(0.6 * whole, abs=1)
    box.dblclick()
    report.settle()
    assert box.bounding_box()["width"] == pytest.approx(whole, abs=1)
    report.tab("Source")
    expect(report.marked).to_contain_text("y = jnp.sort(x)")


def test_the_tables_sort_search_and_group(report):
    def names():
        return [row.split()[-1] for row in report.rows()]

    report.tab("Ops")
    assert report.rows()[0] == "~800 ms 100 ms ~700 ms 10 10.0 ms 10.0 ms 10.0 ms step"
    report.root.get_by_role("button", name="name").click()
    assert names() == ["sin", "step"]
    for _ in range(2):  # What is unknown is neither the most nor the least.
        report.root.get_by_role("button", name="device").click()
        assert names() == ["step", "sin"]
    report.root.get_by_label("Filter").fill("SI")
    assert names() == ["sin"]

    report.tab("Kernels")
    assert len(report.rows()) == 2
    report.choose("group by", "program")
    assert report.rows() == ["~700 ms ~20 35.0 ms jit_step"]


def test_an_op_that_is_chosen_shows_in_every_view(report):
    report.tab("Ops")
    report.row("sin").click()

    expect(report.status).to_have_text("10 events highlighted")
    assert report.pixels(15, "MainThread")[0][3] == 255
    assert report.pixels(25, "MainThread")[0][3] < 100
    for tab, text in [("Source", "x = jnp.sin"), ("Branches", "opsin")]:
        report.tab(tab)
        expect(report.marked).to_contain_text(text)
    report.chips.click()
    expect(report.marked).to_have_count(0)


def test_the_timeline_has_every_lane_and_says_what_is_under_the_pointer(report):
    expect(report.root.locator(".name")).to_have_text(["steps", "MainThread", "cpu:0", "loss"])
    for place, text in [
        ((250, "steps"), "step 2"),
        ((225, "MainThread"), "op step10.0 ms from 220.0 msIn[2]:4 loss = step(x)launched 2 k"),
        ((260, "MainThread", 1), "waiting in float"),
        ((260, "cpu:0"), "launched by step, 10.0 ms earlier"),
        ((250, "loss"), "loss = 8"),
    ]:
        report.hover(*place)
        expect(report.tooltip).to_contain_text(text)


def test_time_without_kernel_detail_is_unknown_and_not_idle(report):
    assert not any(opacity for *_, opacity in report.pixels(108, "cpu:0", width=14))
    assert any(opacity for *_, opacity in report.pixels(908, "cpu:0", width=14))
    report.hover(908, "cpu:0")
    expect(report.tooltip).to_contain_text("Kernels were not traced here")
    report.hover(112, "cpu:0")
    expect(report.tooltip).to_contain_text("Nothing on cpu:030.0 ms from 100.0 ms")
    expect(report.tooltip).to_contain_text("33% op sin, at In[2]:3")
    expect(report.tooltip).to_contain_text("33% Python")


def test_a_pause_is_drawn_and_the_timeline_goes_on_after_it(show):
    with nbprof.profile() as p:
        nbprof.mark("before")
        nbprof.pause()
        time.sleep(0.2)
        nbprof.resume()
    report = show(p)
    _, end = report.view_ms()

    assert end > 200
    report.hover(p.events().start_ns[0] / MS + 100, "MainThread", 1)
    expect(report.tooltip).to_contain_text("not recorded")


def test_a_launch_points_to_its_kernels(report):
    def ink_above_the_first_kernel():
        return max(opacity for *_, opacity in report.pixels(230, "cpu:0", -0.55, width=8))

    assert ink_above_the_first_kernel() < 100
    report.click(225, "MainThread")
    expect(report.marked).to_contain_text("loss = step(x)")
    assert ink_above_the_first_kernel() > 200


def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans(report):
    report.hover(800, "MainThread")
    with report.holding("Control"):
        report.page.mouse.wheel(0, -300)
    expect(report.root.locator(".frame")).not_to_have_attribute("data-start", "0")
    start, end = report.view_ms()
    assert end - start < 500
    assert start + 0.8 * (end - start) == pytest.approx(800, abs=3)

    report.drag(report.point(600, "cpu:0"), report.point(700, "cpu:0"))
    assert report.view_ms() == about(start - 100, end - 100)


def test_the_overview_chooses_and_moves_the_view(report):
    y = report.root.locator(".overview").bounding_box()["y"] + 10
    at = {ms: (report.point(ms)[0], y) for ms in (200, 300, 400, 800)}

    report.drag(at[200], at[400])
    assert report.view_ms() == about(200, 400)
    report.drag(at[300], at[800])
    assert report.view_ms() == about(700, 900)


def test_a_range_filters_the_other_views(report):
    with report.holding("Shift"):
        report.drag(report.point(105, "cpu:0"), report.point(305, "cpu:0"))
    report.tab("Ops")
    assert sorted(report.rows())[0] == "20.0 ms 140 ms 2 10.0 ms step"

    report.drag(report.point(405), report.point(705))
    assert sorted(report.rows())[1] == "30.0 ms ≥70.0 ms 3 10.0 ms step"
    report.page.keyboard.press("Escape")
    assert report.rows()[0].startswith("~800 ms")


def test_on_several_devices_a_run_has_its_full_length_and_a_range_its_own_shares(show):
    report = show(two_devices())
    report.tab("Kernels")
    report.choose("group by", "name")
    assert report.rows()[:2] == ["~300 ms ≥3 100 ms pass", "300 ms 4 125 ms dot"]

    # Both devices multiply in the first 100 ms, one alone in the next, and both after that.
    for first, last, device_ms in [(10, 90, 80), (110, 190, 80), (50, 250, 200)]:
        report.drag(report.point(first), report.point(last))
        [row] = rows_of(views_of(report), "Kernels", group_by="name")
        assert float(row["device"].removesuffix(" ms")) == pytest.approx(device_ms, abs=2)
        report.page.keyboard.press("Escape")


def test_a_count_that_is_unknown_is_not_added_as_nothing(show):
    [row] = rows_of(views_of(show(two_devices())), "Kernels", group_by="scope")
    assert row["count"] == "≥7"


def test_a_sync_and_a_compile_are_as_long_as_all_their_parts(show):
    x, batch = matrix(), np.ones((700, 700), np.float32)
    with nbprof.profile() as p:
        for size in (3, 4):
            float(jax.jit(lambda m, size=size: m[size, size])(heavy(x)))
            heavy(batch).block_until_ready()
    views, events = views_of(show(p)), p.events()

    for kind, name, slack in [("sync", "float", 0.02), ("compile", "<lambda>", 0.5)]:
        [row] = [r for r in rows_of(views, "Ops", kind=kind, group_by="name") if r["name"] == name]
        lengths_s = events.duration_ns[(events.kind == kind) & (events.name == name)] / 1e9
        assert Figure.of(row["min"]).most == pytest.approx(lengths_s.min(), rel=slack)
        assert Figure.of(row["max"]).most == pytest.approx(lengths_s.max(), rel=slack)
    [sent] = rows_of(views, "Ops", kind="transfer", group_by="name")
    assert Figure.of(sent["cost"]).shows(events.duration_ns[events.kind == "transfer"].sum() / 1e9)


def test_a_search_goes_from_match_to_match(report):
    report.root.get_by_label("Search events").fill("dot")
    expect(report.status).to_contain_text("5 events highlighted")
    for keys, start in [("Enter", "90.0"), ("Enter", "190.0"), ("Shift+Enter", "90.0")]:
        report.page.keyboard.press(keys)
        expect(report.status).to_have_text(f"kernel dot · 10.0 ms from {start} ms")


def test_the_keyboard_alone_reaches_the_timeline_the_tabs_and_the_rows(report):
    def press(*keys):
        for key in keys:
            report.page.keyboard.press(key)

    def tab_to(selector):
        for _ in range(30):
            press("Tab")
            if report.root.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to(".frame")
    press("w")
    start, end = report.view_ms()
    assert 0 < start < end < 1000
    press("d")
    assert report.view_ms()[0] > start
    press("0", "ArrowRight", "ArrowRight")
    expect(report.status).to_have_text("op step · 10.0 ms from 20.0 ms")
    press("f")
    assert report.view_ms() == about(10, 110)

    tab_to('[role="tab"]')
    press("Escape", "ArrowRight")
    tab_to(".grid")
    press("ArrowDown", "ArrowDown", "Enter")
    expect(report.marked).to_contain_text("y = jnp.sort(x)")


def test_names_and_source_stay_text_in_every_view(show):
    report = show(training(name=NASTY))

    report.hover(25, "MainThread")
    expect(report.tooltip).to_contain_text(NASTY)
    report.click(25, "MainThread")
    expect(report.chips.last).to_have_text(NASTY)
    for tab in TABS:
        report.tab(tab)
        expect(report.root.get_by_role("tabpanel")).to_contain_text(
            {"Source": "# $5 or $6", "Kernels": "jit_step"}.get(tab, NASTY)
        )
        expect(report.page.locator("img")).to_have_count(0)


@pytest.mark.parametrize("width", [600, 2000])
def test_nothing_sticks_out_at_any_width(show, width):
    report = show(training(name="a_long_name_" * 20), width)
    report.click(25, "MainThread")

    for tab in TABS:
        report.tab(tab)
        assert report.page.evaluate("document.documentElement.scrollWidth") == width
    report.tab("Source")
    assert report.row("jnp.sort").locator(".code").bounding_box()["width"] > 200
    assert report.canvas.bounding_box()["width"] > width - 170


def test_the_page_follows_the_systems_theme(show):
    report = show(training(), scheme="dark")
    expect(report.root).to_contain_class("dark")
    report.page.emulate_media(color_scheme="light")
    expect(report.root).not_to_contain_class("dark")


def test_the_page_has_every_event_of_a_long_profile(show):
    report = show(storm(200_000))

    report.root.get_by_label("Search events").fill("op1")
    expect(report.status).to_contain_text("100,000 events highlighted")
    report.page.keyboard.press("Enter")
    expect(report.status).to_contain_text("op op1 · ")
    start, end = report.view_ms()
    assert end - start < 1
    expect(report.root).not_to_contain_text("less than was recorded")


def test_the_page_says_that_a_run_did_not_finish_and_what_was_not_judged(show):
    report = show(nbprof.Profile(dataclasses.replace(training()._trace, ended_by="ValueError")))

    expect(report.root.locator("header")).to_contain_text("cut short by ValueError")
    expect(report.root.locator(".verdict")).to_contain_text("The run did not finish: ValueError")
    expect(report.root.locator(".verdict")).to_contain_text("of the rest: 700 ms in kernels")


@pytest.mark.parametrize("option", ["auto", "all"])
def test_tracing_all_kernels_is_advised_only_where_it_is_off(show, option):
    report = show(nbprof.Profile(dataclasses.replace(training()._trace, kernels_option=option)))
    report.tab("Kernels")
    report.drag(report.point(605), report.point(905))
    said = report.root.locator(".nothing")

    expect(said).to_contain_text("No kernels were traced here.")
    assert ('kernels="all"' in said.inner_text()) == (option != "all")


def test_an_empty_profile_says_what_to_try(show):
    with nbprof.profile(steps=(5, 6)) as p:
        pass
    expect(show(p).root).to_contain_text("No JAX calls were recorded. To profile a function")


def test_a_stack_aggregator_is_a_branch_tree(page):
    counter = nbprof.StackAggregator()

    def often():
        counter.increment(30)

    often()
    counter.increment(10)
    page.goto("about:blank")
    page.set_content(counter._repr_html_())
    rows = Reader(page).rows()

    assert [row.split()[:2] for row in rows] == [["30", "75%"], ["30", "75%"], ["10", "25%"]]
    assert rows[1].endswith("often counter.increment(30)")
