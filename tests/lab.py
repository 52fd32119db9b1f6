"""A private Jupyter on loopback, and a Chromium that reaches nothing else."""

import ast
import contextlib
import importlib.util
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import require_program

PATIENCE_MS = 60_000
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}
PANEL = "window.jupyterapp?.shell.currentWidget"
KERNEL_STATUS = f"{PANEL}?.sessionContext?.session?.kernel?.status"


def require_package(name):
    """A package's absence skips the test, except in CI."""
    if importlib.util.find_spec(name) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {name} installed.")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serve(folder, app="jupyterlab"):
    """Serve `folder` with "jupyterlab" or "notebook", and yield the server's address and token."""
    private = Path(folder, ".private")
    for plugin, values in SETTINGS.items():
        file = private / "lab/user-settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    options = [
        *("--no-browser", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        *["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ]
    env = os.environ | {
        f"JUPYTER_{name}_DIR": str(private) for name in ("CONFIG", "DATA", "RUNTIME")
    }
    with (private / "log").open("w") as log:
        command = [sys.executable, "-m", app, *options]
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 60
        while not any(private.glob("jpserver-*-open.html")):
            assert server.poll() is None, (private / "log").read_text()
            assert time.monotonic() < deadline, f"{app} did not start"
            time.sleep(0.1)
        info = json.loads(next(private.glob("jpserver-*.json")).read_text())
        yield info["url"], info["token"]
    finally:
        server.terminate()
        server.wait(30)


@contextlib.contextmanager
def chromium():
    program = require_program("chromium", "chromium-browser", "google-chrome")
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=program, args=flags) as browser,
    ):
        yield browser


def new_page(browser, problems, width=1300, height=1100, **options):
    """Return a page that adds its uncaught errors and its alerts to `problems`."""
    page = browser.new_page(viewport={"width": width, "height": height}, **options)
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: problems.append(error.stack))

    def on_dialog(dialog):
        if dialog.type != "beforeunload":
            problems.append(f"{dialog.type}: {dialog.message}")
        dialog.accept()

    page.on("dialog", on_dialog)
    return page


def write_notebook(path, cells):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)


class Notebook:
    """A notebook that is open in JupyterLab, or in the app that serves `route`."""

    def __init__(self, page, server, name, route=None):
        url, token = server
        self.page = page
        route = route or f"lab/workspaces/{Path(name).stem}/tree"
        page.goto(f"{url}{route}/{name}?token={token}")
        self.wait_until_idle()

    def wait_until_idle(self):
        self.page.wait_for_function(f"{KERNEL_STATUS} === 'idle'")
        # Until then JupyterLab may still scroll by itself.
        self.page.evaluate(f"window.jupyterapp.restored.then(() => {PANEL}.revealed)")

    def command(self, name, **arguments):
        script = "([name, given]) => window.jupyterapp.commands.execute(name, given).then(() => 0)"
        self.page.evaluate(script, [name, arguments])

    def cell(self, index):
        """Scroll to a cell, and return it."""
        self.page.evaluate(f"at => {PANEL}.content.scrollToItem(at, 'start')", index)
        return self.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]:visible')

    def set_cells(self, *sources):
        self.page.evaluate(
            f"""sources => {{
                const cells = {PANEL}.model.sharedModel, old = cells.cells.length;
                cells.insertCells(old, sources.map(source => ({{cell_type: "code", source}})));
                cells.deleteCellRange(0, old);
            }}""",
            sources,
        )

    def start(self, index):
        """Run a cell without waiting for it."""
        self._activate(index)
        self.page.evaluate("void window.jupyterapp.commands.execute('notebook:run-cell')")

    def run(self, index):
        self._activate(index)
        self.command("notebook:run-cell")
        assert not [output for output in self.outputs(index) if output["output_type"] == "error"]
        return self.cell(index)

    def outputs(self, index):
        return self.page.evaluate(f"at => {PANEL}.model.cells.get(at).toJSON().outputs", index)

    def evaluate(self, expression):
        """Return the `repr` of an expression in the kernel, without touching any cell."""
        result = self.page.evaluate(
            f"""async value => {{
                const request = {{code: "", silent: true, user_expressions: {{value}}}};
                const {{ kernel }} = {PANEL}.sessionContext.session;
                const reply = await kernel.requestExecute(request).done;
                return reply.content.user_expressions.value;
            }}""",
            f"repr({expression})",
        )
        assert result["status"] == "ok", result
        return ast.literal_eval(result["data"]["text/plain"])

    def wait_for(self, condition):
        """Wait until an expression is true in the kernel."""
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while self.evaluate(f"bool({condition})") != "True":
            assert time.monotonic() < deadline, f"Still false: {condition}"
            time.sleep(0.05)

    def save(self):
        self.page.evaluate(f"{PANEL}.context.save()")

    def reopen(self):
        path = self.page.evaluate(f"{PANEL}.context.path")
        self.save()
        self.command("application:close-all")
        self.command("docmanager:open", path=path)
        self.page.evaluate(f"{PANEL}.revealed")

    def _activate(self, index):
        self.page.evaluate(f"at => {{ ({PANEL}.content).activeCellIndex = at }}", index)
