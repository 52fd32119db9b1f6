"""What a real kernel answers to Colab's requests, in a stand-in for Colab's frames."""

import nbformat
import pytest
from jupyter_client.manager import run_kernel
from playwright.sync_api import expect

from tests.lab import PATIENCE_MS
from tests.views.hosted.frames import DARK_PAPER, write_page
from tests.views.reader import Reader
from tests.views.test_jupyterlab import LESS, TRACES, assert_is_interactive

CELLS = {
    "setup": f"{TRACES}%load_ext nbprof\nimport time, jax, jax.numpy as jnp, nbprof",
    "live": "%%opprof -o first\nx = jax.jit(jnp.sort)(jnp.ones(9))\ntime.sleep(1.5)",
    "versus": "%%opprof --vs first\ntime.sleep(0.1)",
    "known": "training()",
    "again": "training()",
    "twice": "display(training(), training())",
    "chatty": "print('line\\n' * 500)\ntraining()",
    "large": "storm(100_000)",
    "widget": "display(nbprof.widgets.Timeline(training()))",
}
_OUTPUTS = ("stream", "display_data", "execute_result")


def run_cell(client, name, source):
    """Return all that the kernel publishes for a cell."""
    content = {"code": source, "silent": False, "store_history": True}
    request = client.session.msg("execute_request", content, metadata={"colab": {"cell_id": name}})
    client.shell_channel.send(request)
    messages = []
    while not messages or messages[-1]["content"].get("execution_state") != "idle":
        message = client.get_iopub_msg(timeout=PATIENCE_MS / 1000)
        assert message["msg_type"] != "error", message["content"]["traceback"]
        if message["parent_header"].get("msg_id") == request["msg_id"]:
            messages.append(message)
    return messages


def saved_outputs(messages):
    outputs, by_id = [], {}
    for message in messages:
        display_id = message["content"].get("transient", {}).get("display_id")
        if message["msg_type"] == "update_display_data":
            by_id[display_id].data = message["content"]["data"]
        elif message["msg_type"] in _OUTPUTS:
            outputs.append(nbformat.v4.output_from_msg(message))
            by_id[display_id] = outputs[-1]
    return outputs


@pytest.fixture(scope="module")
def published():
    with run_kernel() as client:
        return {name: run_cell(client, name, source) for name, source in CELLS.items()}


@pytest.fixture
def reopen(published, page, problems, tmp_path):
    """Show some of the cells. The kernel has gone, as it has when a notebook is opened again."""

    def reopen(*names):
        cells = {name: saved_outputs(published[name]) for name in names}
        page.goto(write_page(tmp_path / "notebook.html", cells))
        return [page.frame_locator(f"#{name}") for name in names]

    problems.clear()
    yield reopen
    assert not problems


def wait_until_it_fits(report):
    """Wait until a frame has no scroll bar and no room to spare, and return its height."""
    frame = report.root.element_handle().owner_frame()
    frame.wait_for_function("Math.abs(document.body.offsetHeight - innerHeight) <= 1")
    return frame.evaluate("innerHeight")


def test_each_report_and_a_diff_work_in_frames_of_their_own(reopen):
    live, versus, *same = reopen("live", "versus", "known", "again")

    expect(Reader(live).row("time.sleep(1.5)")).to_have_count(1)
    expect(versus.locator(".nbprof-diff")).to_contain_text("faster")
    expect(Reader(versus).row("time.sleep(0.1)")).to_have_count(1)
    for frame in same:
        frame.owner.scroll_into_view_if_needed()  # A browser draws no frame that is out of view.
        expect(Reader(frame).marked).to_have_count(0)
        assert_is_interactive(Reader(frame))
        expect(frame.locator(".nbprof")).to_be_hidden()


def test_the_timeline_and_the_tabs_take_the_mouse_and_the_keys(reopen, page):
    report = Reader(*reopen("known"))
    wait_until_it_fits(report)
    with report.holding("Shift"):
        report.drag(report.point(100, "MainThread"), report.point(300, "MainThread"))
    page.keyboard.press("f")
    start, end = report.view_ms()
    assert 50 < start <= 102
    assert 298 <= end < 350

    page.keyboard.type("0/sort\n")
    expect(report.status).to_have_text("kernel sort · 60.0 ms from 30.0 ms")
    page.keyboard.press("Escape")
    report.root.get_by_role("tab", name="Source").press("ArrowRight")
    expect(report.root.get_by_role("tab", selected=True)).to_have_text("Branches")
    expect(report.row("loss = step(x)").first).to_be_visible()


def test_a_frame_grows_and_shrinks_with_its_reports_but_long_text_still_scrolls(reopen, page):
    twice, chatty = reopen("twice", "chatty")
    expect(twice.locator(".report")).to_have_count(2)
    report = Reader(twice.locator("[data-nbprof]").first)
    height = wait_until_it_fits(report)
    assert height > 1200

    report.root.get_by_role("button", name="Timeline").click()
    assert wait_until_it_fits(report) < height - 100

    chatty.owner.scroll_into_view_if_needed()
    Reader(chatty).tab("Ops")
    assert 1000 < page.locator("#chatty").bounding_box()["height"] < 2000


def test_the_report_follows_the_theme(reopen, page):
    report = Reader(*reopen("known"))
    page.evaluate("setTheme('dark')")
    expect(report.root).to_contain_class("dark")
    expect(report.root.locator(".head").first).to_have_css("background-color", DARK_PAPER)
    page.evaluate("setTheme('light')")
    expect(report.root).not_to_contain_class("dark")


def test_a_large_report_makes_no_hidden_widget_and_says_how_to_see_the_rest(reopen, published):
    assert "comm_open" not in [message["msg_type"] for message in published["large"]]
    footer = Reader(*reopen("large")).root.locator("footer")
    expect(footer).to_contain_text(LESS)
    expect(footer).to_contain_text("cannot reach the kernel. For all of it, use nbprof.widgets")


def test_a_widget_works_where_no_widget_manager_is_loaded(reopen):
    report = Reader(*reopen("widget"))
    report.hover(260, "cpu:0")
    expect(report.tooltip).to_contain_text("sort")


def test_a_long_cell_shows_a_status_that_goes_away(published):
    assert "Profiling: 1 s" in str([message["content"] for message in published["live"]])
    status, report = saved_outputs(published["live"])
    assert status.data == {"text/plain": ""}
    assert set(report.data) == {"text/plain", "text/html"}
