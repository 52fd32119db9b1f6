"""Every view in a narrow pane, and under a finger."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

import nbprof
from tests.diff.profiles import profile
from tests.lab import new_page
from tests.views.reader import Reader
from tests.views.traces import training

FORMATS = Path(__file__).parents[1] / "formats"
# Returns the texts that are squeezed, or that lie outside the page where no scrolling reaches them.
UNREADABLE = """root => {
    const faults = [];
    for (const one of root.querySelectorAll("*")) {
        const box = one.getBoundingClientRect(), text = one.textContent.trim();
        if (!box.height || text.length < 12 || one.closest(".name, .box")) continue;
        let up = one.parentElement;
        while (up && getComputedStyle(up).overflowX === "visible") up = up.parentElement;
        const isWord = one.matches(".title, .row > .code, td:last-child, td > div");
        if ((isWord && box.width < 140) || (!up && box.right > innerWidth + 1)) faults.push(text);
    }
    return faults;
}"""


@pytest.mark.parametrize(
    ("width", "scheme"),
    [(280, "light"), (280, "dark"), (420, "dark"), (640, "light"), (2000, "dark")],
)
def test_every_view_reads_at_any_width(show, width, scheme):
    for name in ("programs-version-1.nbprof", "memory-and-nan-version-1.nbprof"):
        report = show(nbprof.load(FORMATS / name), width, scheme=scheme)
        for tab in report.root.get_by_role("tab").all():
            tab.click()
            assert report.root.evaluate(UNREADABLE) == [], tab.inner_text()
            assert report.page.evaluate("document.documentElement.scrollWidth") == width
        assert report.canvas.bounding_box()["width"] > 0.6 * width


def test_the_hot_line_is_in_view_and_the_other_columns_are_a_scroll_away(show):
    report = show(training(name="a_long_name_" * 20), 280)
    row, grid = report.row("jnp.sort"), report.root.locator(".grid")

    assert row.get_by_text("sort").bounding_box()["x"] < 230
    grid.evaluate("grid => grid.scrollLeft = 10_000")
    assert row.locator(".short").bounding_box()["x"] < 280


def test_the_static_outputs_read_in_a_narrow_pane(page):
    code = "y = jnp.einsum('bhqd,bhkd->bhqk', queries, keys) / jnp.sqrt(depth)"
    before, after = (
        profile({"In[1]": "\n".join(f"{code} + {at} @ {ms}" for at in range(8))}) for ms in (90, 9)
    )
    static = nbprof.load(FORMATS / "programs-version-1.nbprof")._repr_mimebundle_()["text/html"]
    compared = nbprof.compare({"before": int, "after": float}, seconds=0.01)
    page.set_viewport_size({"width": 280, "height": 800})
    for html in (static.partition("<script")[0], compared._repr_html_()):
        page.set_content(html)
        assert page.locator("body").evaluate(UNREADABLE.replace(", td > div", "")) == []
    page.set_content(nbprof.diff(before, after)._repr_html_())
    assert page.evaluate("document.documentElement.scrollWidth") == 280
    assert page.evaluate("document.body.offsetHeight") < 1500
    for text in ("python", "In[1]:3", f"{code} + 2", "10× faster"):
        found = page.get_by_text(text).last.bounding_box()
        assert found["x"] + found["width"] < 280, text


def test_a_tap_shows_what_a_hover_shows(browser, tmp_path):
    training().save(path := tmp_path / "report.html")
    with new_page(browser, problems := [], 360, 1400, has_touch=True) as page:
        page.goto(path.as_uri())
        report = Reader(page)
        page.touchscreen.tap(*report.point(60, "cpu:0"))
        expect(report.tooltip).to_contain_text("launched by step")
        report.root.locator(".split .legend span", has_text="dispatch").first.tap()
        expect(report.tooltip).to_have_text("Handing calls to the device")
        report.tab("Flame")
        report.root.locator(".box", has_text="jnp.sort").tap()
        expect(report.tooltip).to_contain_text("cost ~600 ms")
        expect(report.tooltip).not_to_contain_text("object")
        report.root.locator("header").tap()
        expect(report.tooltip).to_be_hidden()
    assert not problems
