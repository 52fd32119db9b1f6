"""The Buffers view in Chromium, on a saved page."""

import jax
import jax.numpy as jnp
import pytest
from playwright.sync_api import expect

import nbprof
from nbprof._units import size
from tests.memory.models import train_step, transformer
from tests.views.traces import NASTY


@pytest.fixture(scope="module")
def profile():
    step, shapes = train_step(transformer)
    return nbprof.inspect(step)(*shapes)


@pytest.fixture
def reader(show, profile):
    (reader := show(profile)).tab("Buffers")
    return reader


def test_the_lines_of_the_peak_are_those_of_the_table(reader, profile):
    table = profile.memory(by="buffer")
    made = table[table.role != "argument"].groupby("code").bytes.sum().nlargest(3)
    for row, (code, nbytes) in zip(reader.rows(), made.items(), strict=False):
        assert row.startswith(size(nbytes))
        assert code in row
    expect(reader.root.locator(".buffers .legend")).to_contain_text(
        f"{size(table.bytes.sum())} at the peak"
    )
    reader.row("softmax").locator(".twisty").click()
    expect(reader.row("f32[8,4,256,256] softmax").first).to_contain_text("block_")


def test_the_chart_shows_what_is_alive_at_another_position(reader):
    chart, legend = reader.root.get_by_role("slider"), reader.root.locator(".buffers .legend")
    chart.hover()
    expect(reader.tooltip).to_contain_text("f32[")
    chart.click(position={"x": 1, "y": 50})
    expect(legend).to_contain_text("at op 1 of")
    assert not any("softmax" in row for row in reader.rows())
    chart.press("ArrowRight")
    expect(legend).to_contain_text("at op 2 of")
    reader.root.get_by_role("button", name="Peak", exact=True).click()
    assert "softmax" in reader.rows()[0]


def test_layers_form_a_tree(reader):
    reader.choose("group by", "layer")
    expect(reader.root.locator('.row[aria-level="1"]', has_text="block_")).to_have_count(2)
    reader.choose("group by", "nothing")
    assert "f32[8,4,256,256]" in reader.rows()[0]


def test_the_selection_goes_both_ways(reader):
    reader.row("softmax").click()
    expect(reader.chips).to_contain_text("models.py:")
    reader.tab("Source")
    expect(reader.marked.first).to_contain_text("softmax")
    reader.row("jax.nn.gelu").first.click()
    reader.tab("Buffers")
    expect(reader.marked).to_contain_text("jax.nn.gelu")
    assert reader.root.locator(".buffers .picked").get_attribute("d")


def test_a_program_is_chosen_from_the_menu_or_by_a_line_of_it(show):
    @jax.jit
    def wide(x):
        with jax.named_scope(NASTY):
            return jnp.cumsum(x[:, None] * x[None, :], axis=0)[:, 0] + jnp.sort(jnp.outer(x, x))[0]

    @jax.jit
    def narrow(x):
        return jnp.sort(x[:600, None] + x[None, :600], axis=0)[0]

    x = jnp.ones(1700)
    with nbprof.profile() as p:
        jax.block_until_ready([wide(x), narrow(x)])
    (reader := show(p)).tab("Buffers")
    headline = reader.root.locator(".buffers .needs")
    expect(headline).to_contain_text("wide needs")
    reader.root.get_by_role("combobox", name="program").select_option(index=1)
    expect(headline).to_contain_text("narrow needs")
    reader.tab("Source")
    reader.row("jnp.cumsum").first.click()
    reader.tab("Buffers")
    expect(headline).to_contain_text("wide needs")
