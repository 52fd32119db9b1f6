"""A private JupyterLab on loopback, and a Chromium that reaches nothing else."""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.helpers import require_program

SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
KERNEL_STATUS = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"


@contextlib.contextmanager
def serve(folder):
    """Serve `folder`, and yield the server's address and token."""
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
        command = [sys.executable, "-m", "jupyterlab", *options]
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 60
        while not any(private.glob("jpserver-*-open.html")):
            assert server.poll() is None, (private / "log").read_text()
            assert time.monotonic() < deadline, "JupyterLab did not start"
            time.sleep(0.1)
        info = json.loads(next(private.glob("jpserver-*.json")).read_text())
        yield info["url"], info["token"]
    finally:
        server.terminate()
        server.wait(30)


@contextlib.contextmanager
def notebook_page(folder, name):
    """Open a notebook of `folder` in JupyterLab, and yield the page once its kernel is idle."""
    chromium = require_program("chromium", "chromium-browser", "google-chrome")
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with serve(folder) as (url, token), sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=flags)
        page = browser.new_page(viewport={"width": 1300, "height": 1600})
        page.set_default_timeout(120_000)
        page.goto(f"{url}lab/tree/{name}?token={token}")
        page.wait_for_function(f"{KERNEL_STATUS} === 'idle'")
        yield page
        browser.close()


def run_all(page):
    page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells').then(() => 0)")
