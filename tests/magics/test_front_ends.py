"""The magic in a real Jupyter kernel and in a real terminal."""

import re
import sys
import time

import IPython
import nbformat
import pexpect
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError


def plain(text):
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel()

    def execute(cell, interrupt_on=None):
        outputs = []

        def collect(message):
            if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                outputs.append((message["msg_type"], message["content"]))
                if interrupt_on and interrupt_on in message["content"].get("text", ""):
                    time.sleep(0.2)  # An interrupt inside `print` can break one of its locks.
                    manager.interrupt_kernel()

        # By default, the kernel skips a cell that arrives just after one has failed.
        options = {"output_hook": collect, "timeout": 120, "stop_on_error": False}
        return client.execute_interactive(cell, **options)["content"], outputs

    execute("%load_ext nbprof\nimport asyncio, time, jax, jax.numpy as jnp")
    yield execute
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_output_comes_first_then_the_report_then_the_value(kernel):
    reply, outputs = kernel("%%opprof\nprint('hi')\nawait asyncio.sleep(0.3)\n6 * 7")

    assert [kind for kind, _ in outputs] == ["stream", "display_data", "execute_result"]
    report = outputs[1][1]["data"]
    assert set(report) == {"text/plain", "text/html"}
    first_line = report["text/plain"].partition("mostly")[2].splitlines()[1]
    assert first_line.endswith(f"In[{reply['execution_count']}]:3  await asyncio.sleep(0.3)")
    assert outputs[2][1]["data"]["text/plain"] == "42"
    assert [kind for kind, _ in kernel("%%opprof -q\n6 * 7;")[1]] == []


@pytest.mark.parametrize("first", ["pass", "await asyncio.sleep(0)"])
def test_a_traceback_points_at_the_cells_own_line(kernel, first):
    reply, outputs = kernel(f"%%opprof\n{first}\njnp.ones(2) + jnp.ones(3)")

    assert [kind for kind, _ in outputs] == ["display_data", "error"]
    shown = plain("\n".join(reply["traceback"]))
    assert "----> 3 jnp.ones(2) + jnp.ones(3)" in shown
    if IPython.version_info >= (8,):  # Before that, no traceback names a cell.
        assert f"Cell In[{reply['execution_count']}], line 3" in shown
    assert "nbprof/" not in shown


def test_an_interrupt_stops_the_cell_and_the_next_profile_works(kernel):
    cell = "%%opprof\nx = jnp.ones(3) + 1\nprint('looping', flush=True)\nwhile True:\n    x = x + 1"
    reply, outputs = kernel(cell, interrupt_on="looping")
    assert reply["ename"] == "KeyboardInterrupt"
    assert "display_data" in [kind for kind, _ in outputs]

    _, outputs = kernel("%%opprof\nx + 1;")
    assert "1 JAX call\n" in outputs[0][1]["data"]["text/plain"]


def test_an_error_stops_run_all():
    cells = ["%load_ext nbprof", "%%opprof\nraise ValueError('planted')", "print('not reached')"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    with pytest.raises(CellExecutionError, match="planted"):
        NotebookClient(notebook).execute()

    assert notebook.cells[1].outputs[0].output_type == "display_data"
    assert notebook.cells[2].outputs == []


def test_terminal_ipython_prints_the_report():
    arguments = ["-m", "IPython", "--simple-prompt", "--colors=nocolor", "--no-banner"]
    with pexpect.spawn(sys.executable, arguments, encoding="utf-8", timeout=60) as terminal:
        terminal.expect_exact("In [1]:")
        terminal.sendline("%load_ext nbprof")
        terminal.expect_exact("In [2]:")
        terminal.sendline("%opprof import time; time.sleep(0.05); 6 * 7")
        terminal.expect(r"python +In\[2\]:1 ")
        assert terminal.expect_exact(["Out[2]: 42", "In [3]:"]) == 0
        terminal.sendline("exit")
        terminal.expect(pexpect.EOF)
