"""The report in a real Notebook 7."""

from playwright.sync_api import expect

from tests.lab import Notebook, new_page, require_package, serve, write_notebook
from tests.views.reader import Reader
from tests.views.test_jupyterlab import LESS, TRACES, assert_is_interactive

CELLS = [
    f"{TRACES}%load_ext nbprof\nimport time\ntraining()",
    "%%opprof\ntime.sleep(0.1)",
    "storm(100_000)",
]


def test_reports_reach_the_kernel_keep_their_keys_and_outlive_a_reload(browser, tmp_path):
    require_package("notebook")
    write_notebook(tmp_path / "seven.ipynb", CELLS)
    with serve(tmp_path, "notebook") as server, new_page(browser, problems := []) as page:
        notebook = Notebook(page, server, "seven.ipynb", route="notebooks")
        assert page.evaluate("window.jupyterapp.name") == "Jupyter Notebook"
        report = Reader(notebook.run(0))
        assert_is_interactive(report)
        page.keyboard.type("aaddw")  # Outside the report these add and delete cells.
        start, end = report.view_ms()
        assert end - start < 1000
        page.keyboard.type("/bbxdd")
        page.keyboard.press("Shift+Enter")  # Here it goes to the previous match.
        expect(report.root.get_by_label("Search events")).to_have_value("bbxdd")
        expect(page.locator(".jp-Cell")).to_have_count(len(CELLS))

        timed = Reader(notebook.run(1))
        timed.row("time.sleep(0.1)").click()
        page.keyboard.press("Shift+Enter")  # Here it is the notebook's, and runs the cell again.
        expect(notebook.cell(1).locator(".jp-InputPrompt")).to_have_text("[3]:")
        large = Reader(notebook.run(2))
        large.root.get_by_role("button", name="Load the rest").click()
        expect(large.root).not_to_contain_text(LESS)

        notebook.save()
        page.reload()
        notebook.wait_until_idle()
        assert_is_interactive(report := Reader(notebook.cell(0)))
        notebook.command("apputils:change-theme", theme="JupyterLab Dark")
        expect(report.root).to_contain_class("dark")
    # Notebook 7 itself stumbles over its settings as it starts.
    assert not [problem for problem in problems if "(reading 'schema')" not in problem]
