"""What the views of a program's inside have in common, in Chromium."""

from playwright.sync_api import expect

from tests.views.programs import attending


def test_each_view_says_what_a_range_means_to_it(show):
    _, end = (report := show(attending())).view_ms()
    report.drag(report.point(end / 4), report.point(end / 2))
    hint = report.root.locator(".views > .hint")
    for tab, words in {
        "Loops": "whole profile",
        "Buffers": "the same in any range",
        "Compiles": "shown whole",
        "Layers": "Events in the range only",
    }.items():
        report.tab(tab)
        expect(hint).to_be_visible()
        expect(hint).to_contain_text(words)


def test_a_narrow_pane_holds_all_the_tabs(show):
    report = show(attending(), width=420)
    for tab in report.root.get_by_role("tab").all():
        box = tab.bounding_box()
        assert box["x"] + box["width"] <= 420


def test_a_layer_is_selected_both_ways_between_layers_and_buffers(show):
    (report := show(attending())).tab("Layers")
    report.row("block_0…1").locator(".strong").click()
    report.tab("Buffers")
    assert report.root.locator(".buffers .picked").get_attribute("d")
    report.choose("group by", "layer")
    expect(report.row("arguments")).to_have_attribute("aria-selected", "false")

    (layer := report.marked.first).locator(".number").first.click()
    name = report.chips.inner_text()
    assert name in ("block_0/attention", "block_1/attention")
    expect(layer).to_contain_text(name)
    report.tab("Layers")
    expect(report.marked.locator(f'[title="{name}"]')).to_have_count(1)


def test_a_button_that_is_drawn_again_leaves_the_focus_in_its_view(show):
    (report := show(attending())).tab("Layers")
    report.root.get_by_role("button", name="show all 2").press("Enter")
    expect(report.root.get_by_role("treegrid")).to_be_focused()
