"""The report in a real marimo editor."""

import contextlib
import os
import socket
import subprocess
import sys
import time

import pytest
from IPython.core.formatters import DisplayFormatter
from playwright.sync_api import expect

from nbprof._views import output
from tests.helpers import ROOT
from tests.lab import free_port, new_page, require_package
from tests.views.reader import Reader
from tests.views.test_jupyterlab import LESS, assert_is_interactive
from tests.views.traces import training

NOTEBOOK = f"""import marimo

app = marimo.App()

with app.setup:
    import sys

    sys.path.append({str(ROOT)!r})
    import jax
    import nbprof
    from tests.views.traces import storm, training


@app.cell
def _():
    training()


@app.cell
def _():
    with nbprof.profile() as p:
        jax.jit(jax.numpy.sin)(1.0)  # déjà vu
    p


@app.cell
def _(p):
    nbprof.diff(training(), p)


@app.cell
def _():
    nbprof.widgets.Report(storm(100_000))
"""
SETTINGS = '[runtime]\nauto_instantiate = true\n[display]\ntheme = "system"\n'


@contextlib.contextmanager
def edit(folder):
    """Run the editor on loopback, and yield its address."""
    (folder / "profiled.py").write_text(NOTEBOOK, encoding="utf-8")
    (folder / ".marimo.toml").write_text(SETTINGS)
    port, token = free_port(), os.urandom(8).hex()
    command = [sys.executable, "-m", "marimo", "edit", "profiled.py", "--headless"]
    command += ["--skip-update-check", "--host=127.0.0.1", f"--port={port}"]
    command += [f"--token-password={token}"]
    env = os.environ | {f"XDG_{name}_HOME": str(folder) for name in ("CONFIG", "CACHE", "STATE")}
    with (folder / "log").open("w") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        server = subprocess.Popen(command, cwd=folder, env=env, **streams)
    try:
        deadline = time.monotonic() + 60
        while not is_listening(port):
            assert server.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline, "marimo did not start"
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/?access_token={token}"
    finally:
        server.terminate()
        server.wait(30)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def editor(browser, tmp_path_factory):
    require_package("marimo")
    with edit(tmp_path_factory.mktemp("marimo")) as url, new_page(browser, problems := []) as page:
        page.goto(url)
        expect(page.locator(".nbprof-widget .report")).to_be_visible()
        yield page
    assert not problems


def frame_of(editor, index):
    return editor.locator(".output-area iframe").nth(index)


def test_a_profile_is_the_whole_report_in_a_frame_of_its_height(editor):
    frame = frame_of(editor, 0)
    report = Reader(frame.content_frame)
    assert_is_interactive(report)

    heights = []
    for _ in range(2):
        report.root.get_by_role("button", name="Timeline").click()
        report.settle()
        heights.append(frame.bounding_box()["height"])
        assert heights[-1] == pytest.approx(report.root.bounding_box()["height"], abs=1)
    assert heights[0] < heights[1] - 100


def test_a_cells_own_lines_are_profiled_and_compared(editor):
    report = Reader(frame_of(editor, 1).content_frame)
    expect(report.row("jax.jit(jax.numpy.sin)(1.0)  # déjà vu")).to_have_count(1)
    code = editor.locator(".nbprof-diff").get_by_text("# déjà vu")
    assert code.bounding_box()["width"] >= 180


def test_a_widget_fetches_the_rest(editor):
    report = Reader(editor.locator(".nbprof-widget"))
    report.root.get_by_role("button", name="Load the rest").click()
    expect(report.root).not_to_contain_text(LESS)


def test_a_frame_and_a_widget_follow_the_theme(editor):
    reports = Reader(frame_of(editor, 0).content_frame), Reader(editor.locator(".nbprof-widget"))
    editor.emulate_media(color_scheme="dark")
    for report in reports:
        report.root.scroll_into_view_if_needed()
        expect(report.root).to_contain_class("dark")
        paper = report.root.evaluate("root => root.style.getPropertyValue('--paper')")
        assert max(map(int, paper.removeprefix("rgb(").removesuffix(")").split(","))) < 64


def test_ipython_still_makes_the_report_once(monkeypatch):
    shown, show = [], output.show
    monkeypatch.setattr(output, "show", lambda *given: shown.append(show(*given)))
    data, _ = DisplayFormatter().format(training())
    assert (set(data), len(shown)) == ({"text/plain", "text/html"}, 1)
