"""The Layers view and the include menu, in Chromium. The numbers are those of traces.py."""

import pytest
from playwright.sync_api import expect

from tests.layers import traces


@pytest.fixture
def layers(show):
    report = show(traces.model())
    report.tab("Layers")
    return report


def test_numbered_layers_are_folded_and_come_apart(layers):
    assert layers.rows()[1:4] == [
        "840 ms 84% 240 ms 600 ms 840 MFLOP layer_0…10show all 3In[1]:3",
        "540 ms 54% 180 ms 360 ms 540 MFLOP mlpIn[1]:3",
        "300 ms 30% 60.0 ms 240 ms 300 MFLOP attnIn[1]:2",
    ]
    assert "onerror" in layers.rows()[4]
    layers.root.get_by_role("button", name="show all 3").click()
    assert [row.split()[-1] for row in layers.rows()[2:5]] == [
        f"layer_{number}In[1]:3" for number in (0, 1, 10)
    ]
    expect(layers.chips).to_have_count(0)
    layers.row("layer_10In").locator(".twisty").click()
    assert layers.rows()[5].startswith("180 ms 18% 60.0 ms 120 ms")
    layers.root.get_by_role("button", name="fold").click()
    assert layers.rows()[2].startswith("540 ms")


def test_choosing_a_layer_selects_its_kernels_and_lines(layers):
    layers.row("attn").click()

    expect(layers.chips).to_have_text("GPT/layer_0…10/attn")
    expect(layers.status).to_contain_text("6 events")
    layers.tab("Source")
    expect(layers.marked).to_contain_text("attention(x)")
    layers.tab("Kernels")
    expect(layers.marked).to_have_count(6)


def test_choosing_a_line_marks_its_innermost_layers(layers):
    layers.tab("Source")
    layers.row("x = mlp(x)").click()
    layers.tab("Layers")

    expect(layers.marked).to_contain_text("540 ms")


def test_a_range_keeps_what_ran_in_it(layers):
    layers.drag(layers.point(305), layers.point(890))
    expect(layers.row("(in no layer)")).to_have_count(0)

    assert [row.split()[-1][:3] for row in layers.rows()] == ["GPT", "3In", "mlp", "att"]
    expect(layers.root.get_by_role("columnheader", name="forward")).to_have_count(0)


def test_a_package_unfolds_into_the_lines_that_the_table_has(show):
    p = traces.solver()
    report = show(p)
    report.choose("include", "ode")
    report.choose("show", "lines by cost")

    table = p.lines(include="ode")[:3]
    for row, line in zip(report.rows(), table.itertuples(), strict=False):
        assert row.startswith(f"{line.cost_s * 1000:.0f} ms")
        assert row.endswith(line.code)
    report.tab("Kernels")
    assert "steps.py:4" in report.rows()[0]
    report.tab("Branches")
    expect(report.row("k = a @ y")).to_contain_text("600 ms")
    report.choose("include", "no package")
    expect(report.row("k = a @ y")).to_have_count(0)


def test_the_branches_hide_wrappers_until_they_are_asked_for(show):
    report = show(traces.solver())
    report.tab("Branches")
    report.root.get_by_label("library frames").check()

    expect(report.row("stages")).to_contain_text("600 ms")
    expect(report.row("fun_wrapped")).to_have_count(0)
    report.root.get_by_label("wrappers").check()
    expect(report.row("fun_wrapped")).to_have_count(2)
