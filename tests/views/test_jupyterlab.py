"""The report in a real JupyterLab, with a real kernel. Most tests share both, to save time."""

import subprocess
import sys

import ipywidgets
import nbformat
import pytest
from playwright.sync_api import expect

from tests.helpers import ROOT
from tests.lab import KERNEL_STATUS, PANEL, Notebook, new_page, serve, write_notebook
from tests.views.reader import Reader
from tests.views.traces import NASTY, training

TRACES = f"import sys; sys.path.append({str(ROOT)!r})\nfrom tests.views.traces import *\n"
SETUP = f"""{TRACES}
%load_ext nbprof
import gc, os, time, weakref
import flax.linen as nn, ipywidgets, jax, jax.numpy as jnp, nbprof, optax
from tests.helpers import MEASURES_TIME


class Net(nn.Module):
    @nn.compact
    def __call__(self, x):
        x = jnp.sort(nn.Dense(256)(x))  # costs $5 or $6 <b>a go</b>
        return nn.Dense(1)(x)

net, tx, x = Net(), optax.adam(1e-3), jax.random.normal(jax.random.key(0), (256, 16))
params = net.init(jax.random.key(1), x)
state = tx.init(params)

@jax.jit
def step(params, state):
    updates, state = tx.update(jax.grad(lambda p: net.apply(p, x).mean())(params), state)
    return optax.apply_updates(params, updates), state

def wait_for_test():
    while not os.path.exists("go"):
        time.sleep(0.02)
    os.remove("go")
"""
TRAIN = "%%opprof --warmup 1\nfor _ in range(40):\n    params, state = step(params, state)"
LESS = "This shows less than was recorded"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def server(folder):
    with serve(folder) as address:
        yield address


@pytest.fixture(scope="module")
def opened(browser, folder, server, problems):
    write_notebook(folder / "live.ipynb", [SETUP])
    notebook = Notebook(new_page(browser, problems), server, "live.ipynb")
    notebook.run(0)
    return notebook


@pytest.fixture
def notebook(opened, problems):
    problems.clear()
    yield opened
    assert not problems


@pytest.fixture
def page(browser):
    """A page of the test's own."""
    with new_page(browser, problems := []) as page:
        yield page
    # The widget manager itself stumbles over a notebook that has no kernel.
    assert not [problem for problem in problems if "of null (reading 'kernel')" not in problem]


def show(notebook, *cells):
    """Make these the notebook's cells, and return the report of the first."""
    notebook.set_cells(*cells)
    return Reader(notebook.run(0))


def assert_is_interactive(report):
    report.click(260, "cpu:0")
    expect(report.marked).to_contain_text("y = jnp.sort(x)")


def test_a_training_cell_shows_its_hot_line_in_both_themes(notebook):
    report = show(notebook, TRAIN)
    report.root.locator(".finding", has_text="jnp.sort").locator(".title").click()

    expect(report.marked).to_contain_text(
        "jnp.sort(nn.Dense(256)(x))  # costs $5 or $6 <b>a go</b>"
    )
    expect(notebook.cell(0).locator(".nbprof")).to_be_hidden()
    notebook.command("apputils:change-theme", theme="JupyterLab Dark")
    expect(report.root).to_contain_class("dark")
    notebook.command("apputils:change-theme", theme="JupyterLab Light")
    expect(report.root).not_to_contain_class("dark")
    expect(notebook.page.locator("#jupyterlab-splash")).to_have_count(0)


def test_the_notebook_keeps_its_scroll_and_its_keys(notebook):
    report, page = show(notebook, "training()", *["pass"] * 40), notebook.page
    scrolled, cells = f"{PANEL}.content.outerNode.scrollTop", f"{PANEL}.model.cells.length"

    report.hover(500, "MainThread")
    before = page.evaluate(scrolled)
    page.mouse.wheel(0, 40)
    page.wait_for_function(f"{scrolled} >= {before + 39}")
    assert report.view_ms() == [0, 1000]

    report.click(505, "MainThread")
    before = page.evaluate(scrolled)
    page.mouse.wheel(0, -200)
    expect(report.root.locator(".frame")).not_to_have_attribute("data-start", "0")
    page.keyboard.type("aaddwm/bbxdd")  # Outside the report these add, cut and delete cells.
    expect(report.root.get_by_label("Search events")).to_have_value("bbxdd")
    assert (page.evaluate(cells), page.evaluate(scrolled)) == (41, before)

    notebook.cell(1).locator(".jp-InputPrompt").click()
    page.keyboard.press("a")
    page.wait_for_function(f"{cells} === 42")


def test_no_plain_key_reaches_the_notebook_from_any_part_of_the_report(notebook):
    report, page = show(notebook, "p = training()\np", "pass"), notebook.page
    kinds = f"{PANEL}.model.toJSON().cells.map(cell => cell.cell_type)"
    names = "Zoom in (W)", "all", "Keys, gestures and colours", "Timeline"
    parts = [report.root.get_by_role("button", name=name, exact=True) for name in names]
    parts = [report.canvas, *parts, report.root.locator("summary").first, report.row("net(y)")]

    for part in parts:
        part.click()
        for key in ("d", "d", "m", "0", "0", "Shift+M", "x", "a"):
            page.keyboard.press(key)
        assert page.evaluate(kinds) == ["code", "code"]
        expect(page.locator(".jp-Dialog")).to_have_count(0)

    expect(report.root.locator("footer")).to_contain_text("nbprof.last().selection")
    notebook.wait_for("p.selection.get('line') == 4")
    for key in ("Escape", "Escape", "b"):  # Clear, leave, and add a cell.
        page.keyboard.press(key)
    page.wait_for_function(f"{kinds}.length === 3")


@pytest.mark.skipif(ipywidgets.__version__ < "8", reason="JupyterLab 4 cannot draw its HBox.")
def test_a_selection_goes_both_ways_and_links_widgets(notebook):
    notebook.set_cells(
        "p, seen = training(), []\n"
        "timeline, table = nbprof.widgets.Timeline(p), nbprof.widgets.OpTable(p)\n"
        "timeline.observe(lambda change: seen.append(change['new']), 'selection')\n"
        "ipywidgets.link((timeline, 'selection'), (table, 'selection'))\n"
        "ipywidgets.HBox([timeline, table])"
    )
    views = notebook.run(0).locator(".nbprof-widget")
    timeline, table = Reader(views.first), Reader(views.last)

    assert table.row("step").locator(".code").bounding_box()["width"] >= 150
    timeline.click(15, "MainThread")
    expect(table.marked).to_contain_text("sin")
    assert notebook.evaluate("sorted(seen[-1].values(), key=str)") == "[3, 'In[2]', 'sin']"

    notebook.evaluate("setattr(table, 'selection', {'start_ns': 1e8, 'end_ns': 3e8})")
    expect(timeline.chips).to_have_text("200 ms from 100 ms")
    expect(table.row("step")).to_contain_text("140 ms")


@pytest.mark.parametrize("name", ["Report", "BranchTree"])
def test_a_widget_fetches_the_events_that_a_range_needs(notebook, name):
    report = show(notebook, f"widget = nbprof.widgets.{name}(storm(100_000))\nwidget")
    expect(report.root).to_contain_text(LESS)

    notebook.evaluate("setattr(widget, 'selection', {'end_ns': 1e6})")
    expect(report.root).not_to_contain_text(LESS)
    count = notebook.evaluate("int((storm(100_000).events().start_ns < 1e6)[::2].sum())")
    expect(report.row("x = op0(x)").locator(".short")).to_have_text(count)


def test_a_widget_starts_with_what_was_selected_in_the_report(notebook):
    show(notebook, "p = training()\np").row("jnp.sort").click()
    notebook.wait_for("nbprof.widgets.BranchTree(p).selection == {'file': 'In[1]', 'line': 3}")


def test_a_large_report_zooms_while_the_kernel_is_busy_and_gets_the_rest_after(notebook, folder):
    report = show(notebook, "storm(100_000)", "print('busy', flush=True); wait_for_test()")
    expect(report.root).to_contain_text(LESS)
    expect(report.root.get_by_role("button", name="Load the rest")).to_be_visible()
    notebook.start(1)
    expect(notebook.cell(1).locator(".jp-OutputArea")).to_contain_text("busy")

    for _ in range(40):
        report.root.get_by_role("button", name="Zoom in").click()
    start, end = report.view_ms()
    assert end - start < 1
    report.hover((start + end) / 2, "thread 0")
    expect(report.tooltip).to_contain_text("merged")

    (folder / "go").touch()
    expect(report.root).not_to_contain_text(LESS)
    assert report.view_ms() == [start, end]
    report.hover((start + end) / 2, "thread 0")
    expect(report.tooltip).to_contain_text("op op")


@pytest.fixture
def little(notebook, folder):
    """A report that leaves most of its program out, with a kernel that is busy until `go`."""
    cell = "from tests.views.programs import *\ndisplay_little(attending())"
    report = show(notebook, cell, "print('busy', flush=True); wait_for_test()")
    expect(report.root.get_by_role("button", name="Load the rest")).to_be_visible()
    notebook.start(1)
    expect(notebook.cell(1).locator(".jp-OutputArea")).to_contain_text("busy")
    yield Reader(notebook.cell(0))
    if not notebook.page.evaluate(f"{KERNEL_STATUS} === 'idle'"):
        (folder / "go").touch()  # The test has failed, and the next one needs the kernel.
    notebook.wait_until_idle()
    (folder / "go").unlink(missing_ok=True)


def let_the_rest_come(report, folder):
    expect(report.root).to_contain_text("The rest will come when the kernel is free.")
    (folder / "go").touch()
    expect(report.root).not_to_contain_text(LESS)


def test_a_kernel_that_was_left_out_is_fetched_and_stays_open(little, folder):
    little.tab("Kernels")
    little.root.locator(".body .row").nth(12).click()
    pane = little.root.get_by_role("region", name="Kernel")
    expect(pane).to_contain_text("Its ops will come")
    title = pane.locator(".heading").locator("b, .muted").all_inner_texts()

    let_the_rest_come(little, folder)
    expect(pane.locator(".ops tbody tr").first).to_be_visible()
    expect(pane.locator(".heading").locator("b, .muted")).to_have_text(title)


def test_a_loops_parts_are_fetched_and_the_views_keep_their_keys(little, folder, notebook):
    little.tab("Loops")
    (loop := little.root.locator(".is-loop").first).click()
    expect(little.row("smaller part")).to_have_count(1)

    let_the_rest_come(little, folder)
    expect(loop).to_have_attribute("aria-selected", "true")
    expect(little.row("smaller part")).to_have_count(0)
    expect(little.row("the scores")).to_have_count(1)
    for tab in ("Source", "Loops", "Layers", "Buffers"):
        little.tab(tab)
        little.root.locator(".grid").first.focus()
        little.page.keyboard.type("ab")  # Outside the report each adds a cell.
    assert notebook.page.evaluate(f"{PANEL}.model.cells.length") == 2


def test_buffers_are_fetched_and_keep_their_position_and_open_rows(little, folder):
    little.tab("Buffers")
    chart = little.root.get_by_role("slider")
    peak = chart.get_attribute("aria-valuenow")
    expect(little.row("smaller buffers")).to_have_count(1)
    little.root.locator(".body .twisty").first.click()
    chart.press("Home")
    position = chart.get_attribute("aria-valuenow")

    let_the_rest_come(little, folder)
    little.settle()
    assert chart.get_attribute("aria-valuenow") == position != peak
    little.root.get_by_role("button", name="Peak", exact=True).click()
    expect(little.row("smaller buffers")).to_have_count(0)
    expect(little.root.locator('.row[aria-expanded="true"]')).to_have_count(1)


def test_running_a_cell_again_frees_its_old_report(notebook):
    cell = "p = storm(100_000)\ntraces.append(weakref.ref(p._trace))\ndisplay(p)\ndel p"
    notebook.evaluate("globals().update(traces=[])")
    report, page = show(notebook, cell), notebook.page
    report.root.get_by_role("button", name="Load the rest").click()
    expect(report.root).not_to_contain_text(LESS)
    # The store is held by the report's listeners, so it goes when the report does.
    report.root.evaluate("root => { window.oldReport = new WeakRef(root) }")

    expect(Reader(notebook.run(0)).root).to_contain_text(LESS)
    page.mouse.click(5, 5)  # The browser holds what was last under the pointer.
    notebook.wait_for("gc.collect() >= 0 and [bool(t()) for t in traces] == [False, True]")
    for _ in range(50):
        page.request_gc()
        if page.evaluate("!window.oldReport.deref()"):
            return
        page.wait_for_timeout(100)
    pytest.fail("The browser still holds the old report.")


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        ("", "", ["display_data"]),
        ("print('one', end=' ', flush=True)", "print('line')", ["stream", "display_data"]),
        ("", "1 / 0", ["display_data", "error"]),
    ],
    ids=["quiet", "printing", "failing"],
)
def test_a_long_cell_shows_a_status_that_goes_away(notebook, folder, before, after, kinds):
    notebook.set_cells(f"%%opprof\n{before}\njax.jit(lambda x: x + 1)(1)\nwait_for_test()\n{after}")
    notebook.start(0)
    status = notebook.cell(0).locator(".nbprof-status")
    expect(status).to_contain_text(" s · 1 JAX call · 1 compile")

    (folder / "go").touch()
    report = Reader(notebook.cell(0))
    expect(status).to_have_count(0)
    expect(report.row("wait_for_test()")).not_to_have_count(0)
    notebook.wait_until_idle()
    shown = [output for output in notebook.outputs(0) if output.get("data") != {"text/plain": ""}]
    assert [output["output_type"] for output in shown] == kinds
    assert "Profiling" not in str(shown)


def test_a_report_shows_inside_an_output_widget(notebook):
    cell = "out = ipywidgets.Output()\ndisplay(out)\nwith out:\n    %opprof time.sleep(1.2)"
    assert show(notebook, cell).rows()[-1].endswith("4 time.sleep(1.2) # %opprof")
    expect(notebook.cell(0)).not_to_contain_text("Profiling")


def test_one_output_can_be_shown_twice(notebook):
    first = show(notebook, "training()")
    notebook.command("notebook:create-output-view")
    view = notebook.page.locator(".jp-LinkedOutputView")

    expect(view.locator(".report")).to_have_count(1)
    assert_is_interactive(Reader(view))
    assert_is_interactive(first)
    notebook.page.locator(".lm-TabBar-tab", has_text="Output View").locator("svg").last.click()
    notebook.page.locator(".jp-Notebook .jp-InputPrompt").first.click()


def test_twenty_reports_outlive_a_reload_and_their_kernel(page, server, folder):
    write_notebook(folder / "twenty.ipynb", [f"{TRACES}storm(100_000)", *["training()"] * 19])
    notebook = Notebook(page, server, "twenty.ipynb")
    notebook.command("notebook:run-all-cells")
    assert_is_interactive(Reader(notebook.cell(19)))
    notebook.save()
    assert (folder / "twenty.ipynb").stat().st_size < 20 * 300_000

    page.reload()
    notebook.wait_until_idle()
    for index in (1, 19):
        assert_is_interactive(Reader(notebook.cell(index)))
    large = Reader(notebook.cell(0))
    expect(large.root.get_by_role("button", name="Load the rest")).to_be_visible()

    page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    expect(large.root).to_contain_text("For all of it, run the cell again")
    notebook.reopen()
    notebook.wait_until_idle()
    assert_is_interactive(Reader(notebook.cell(10)))

    page.evaluate(f"{PANEL}.sessionContext.shutdown()")
    page.evaluate(f"{PANEL}.model.setMetadata('kernelspec', {{name: 'gone', display_name: ''}})")
    page.evaluate(f"{PANEL}.model.deleteMetadata('language_info')")
    notebook.reopen()
    page.get_by_role("dialog").get_by_role("button", name="No Kernel").click()
    assert_is_interactive(Reader(notebook.cell(10)))
    assert page.evaluate(f"{PANEL}.sessionContext.session") is None


@pytest.fixture(scope="module")
def foreign(folder):
    """A notebook with a report in it, which this Jupyter has not signed."""
    output = nbformat.v4.new_output("display_data", training(name=NASTY)._repr_mimebundle_())
    cells = [nbformat.v4.new_code_cell("p", outputs=[output]) for _ in range(2)]
    write_notebook(folder / "foreign.ipynb", cells)
    return folder / "foreign.ipynb"


def test_an_untrusted_notebook_shows_the_static_layer(page, server, foreign):
    cell = Notebook(page, server, foreign.name).cell(0)

    expect(cell.locator(".nbprof tbody tr").first).to_contain_text("y = jnp.sort(x)")
    expect(cell.locator(".nbprof")).to_contain_text(NASTY)
    assert cell.locator('div[title^="wait:"]').bounding_box()["width"] > 300
    expect(cell.locator(".report, img")).to_have_count(0)
    assert len(cell.inner_text()) < 3000  # Neither the script nor its data has become text.


def test_after_nbconvert_the_reports_work_offline(browser, foreign):
    command = [sys.executable, "-m", "nbconvert", "--to=html", foreign]
    subprocess.run(command, check=True, capture_output=True)
    page = new_page(browser, problems := [], offline=True)
    page.goto(foreign.with_suffix(".html").as_uri())

    expect(page.locator(".report")).to_have_count(2)
    for output in page.locator("[data-nbprof]").all():
        assert_is_interactive(Reader(output))
    assert not problems
