"""The page of a program that never ran."""

from playwright.sync_api import expect

from nbprof._units import amount, size
from tests.helpers import row
from tests.inspection.models import plain, stated_bytes


def test_it_opens_on_the_buffers_and_has_nothing_about_time(show):
    report = show(plain())
    tabs = report.root.get_by_role("tab").all_inner_texts()

    expect(report.root.locator("header")).to_contain_text(f"{size(stated_bytes())} of memory")
    assert tabs[:3] == ["Buffers", "Source", "Kernels"]
    assert not {"Branches", "Flame", "Ops"} & set(tabs)
    expect(report.root.locator("canvas.lanes, .split")).to_have_count(0)
    for name in tabs:
        report.tab(name)
        expect(report.root.get_by_role("alert")).to_have_count(0)
        headings = report.root.get_by_role("columnheader").all_inner_texts()
        assert not {"cost", "device", "host", "mean"} & set(headings)


def test_source_has_the_figures_of_the_table_and_ranks_by_them(show):
    report, line = show(plain()), row(plain(), "# widen")
    report.tab("Source")
    report.choose("show", "lines by share")

    figures = f"{amount(line.flops, 'FLOP')} {size(line.bytes)} {size(line.peak_bytes)} "
    assert report.rows()[0].startswith(figures)
    assert "# widen" in report.rows()[0]


def test_kernels_sort_filter_and_select_their_line(show):
    report, kernels = show(plain()), plain().kernels()
    report.tab("Kernels")
    report.root.get_by_role("button", name="FLOPs").click()
    assert report.rows()[0].startswith(amount(kernels.flops.max(), "FLOP"))

    report.root.get_by_role("searchbox").fill("layer_1 narrow forward")
    assert len(report.rows()) == 1
    report.row("# narrow").click()
    report.tab("Source")
    expect(report.marked).to_contain_text("# narrow")
