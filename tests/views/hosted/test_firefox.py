"""The report in a real Firefox. The numbers are those of traces.py.

Playwright drives only its own build of Firefox, so this uses Mozilla's Marionette.
"""

import time

import pytest

from tests.helpers import require_program
from tests.lab import PATIENCE_MS, free_port, require_package
from tests.views.hosted.frames import write_page
from tests.views.programs import attending
from tests.views.traces import MS, training

# Marionette leaves a socket open for each try, while it waits for Firefox to start.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Exception ignored.*socket:pytest.PytestUnraisableExceptionWarning"
)

SHIFT = "\ue008"  # Its code in WebDriver.
_NEXT_PAINT = "requestAnimationFrame(() => requestAnimationFrame(() => arguments[0]()))"
_ROOT = "document.querySelector('[data-nbprof] > :last-child')?.shadowRoot"


class Reader:
    """Uses the report of the current page or frame."""

    def __init__(self, firefox):
        self._firefox = firefox
        self.wait_for("root?.querySelector('.frame[data-start]')")
        self.run("window.problems = [], addEventListener('error', (e) => problems.push(e.message))")

    def run(self, expression):
        self._firefox.execute_async_script(_NEXT_PAINT, sandbox=None)
        script = f"const root = {_ROOT}; return ({expression})"
        return self._firefox.execute_script(script, sandbox=None)

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not self.run(condition):
            assert time.monotonic() < deadline, f"Still false: {condition}"

    def all(self, selector):
        return self.run(f"[...root.querySelectorAll({selector!r})]")

    def texts(self, selector):
        texts = self.run(f"[...root.querySelectorAll({selector!r})].map((one) => one.innerText)")
        return [" ".join(text.split()) for text in texts]

    def view_ms(self):
        edges = self.run("({...root.querySelector('.frame').dataset})")
        return [float(edges[edge]) / MS for edge in ("start", "end")]

    def point(self, ms, lane):
        start, end = self.view_ms()
        canvas = self.run("root.querySelector('canvas.lanes').getBoundingClientRect().toJSON()")
        name = self.all(".name")[self.texts(".name").index(lane)]
        top = self._firefox.execute_script(
            "return arguments[0].getBoundingClientRect().top", [name]
        )
        return round(canvas["x"] + (ms - start) / (end - start) * canvas["width"]), round(top + 10)

    def mouse(self):
        return self._firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})

    def keys(self):
        return self._firefox.actions.sequence("key", "keyboard")

    def assert_is_interactive(self):
        self.mouse().pointer_move(*self.point(260, "cpu:0")).click().perform()
        [marked] = self.texts('[role="row"][aria-selected="true"]')
        assert "y = jnp.sort(x)" in marked


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = require_program("firefox-esr", "firefox")
    require_package("marionette_driver")
    from marionette_driver.marionette import Marionette

    folder = str(tmp_path_factory.mktemp("firefox"))
    offline = {"network.dns.disabled": True, "network.proxy.type": 0}
    places = {"port": free_port(), "workspace": folder, "gecko_log": folder}
    driver = Marionette(app="fxdesktop", bin=program, headless=True, prefs=offline, **places)
    try:
        driver.start_session()
        driver.set_window_rect(width=1300, height=1100)
        yield driver
    finally:
        driver.cleanup()


@pytest.fixture
def show(firefox, tmp_path):
    def show(profile):
        profile.save(path := tmp_path / "report.html")
        firefox.navigate(path.as_uri())
        return Reader(firefox)

    yield show
    assert firefox.execute_script("return window.problems", sandbox=None) == []


def test_the_timeline_is_drawn_and_takes_the_mouse_the_wheel_and_the_keys(show, firefox):
    report = show(training())
    report.assert_is_interactive()
    assert "sort" in report.texts(".tooltip")[0]

    wheel = firefox.actions.sequence("wheel", "wheel")
    wheel.scroll(*report.point(500, "MainThread"), 0, -200).perform()
    report.wait_for("root.querySelector('.frame').dataset.start > 0")
    assert sum(report.view_ms()) / 2 == pytest.approx(500, abs=3)
    report.keys().send_keys("0").perform()
    assert report.view_ms() == [0, 1000]

    start, end = (report.point(ms, "MainThread") for ms in (100, 300))
    report.keys().key_down(SHIFT).perform()
    report.mouse().pointer_move(*start).pointer_down().pointer_move(*end).pointer_up().perform()
    report.keys().key_up(SHIFT).perform()
    length_ms, _, _, start_ms, _ = report.texts(".chip")[0].split()
    assert (float(length_ms), float(start_ms)) == pytest.approx((200, 100), abs=3)

    report.keys().send_keys("/sort").perform()  # Firefox has a search of its own on this key.
    assert report.run("root.activeElement.value") == "sort"


def test_every_view_of_a_real_program_has_its_rows_and_fits(show, firefox):
    report = show(attending())
    names = report.texts('[role="tab"]')
    assert {"Source", "Flame", "Kernels", "Loops", "Layers", "Buffers", "Compiles"} <= set(names)
    for name, tab in zip(names, report.all('[role="tab"]'), strict=True):
        tab.click()
        assert report.texts('[role="tab"][aria-selected="true"]') == [name]
        assert any(report.texts(".body .row, .box")), name
        assert report.run("document.documentElement.scrollWidth <= innerWidth"), name


def test_an_output_works_in_a_sandboxed_frame_and_follows_its_theme(firefox, tmp_path):
    cells = {"cell": [{"data": training()._repr_mimebundle_()}]}
    firefox.navigate(write_page(tmp_path / "notebook.html", cells))
    firefox.switch_to_frame(0)
    report = Reader(firefox)
    report.wait_for("Math.abs(document.body.offsetHeight - innerHeight) <= 1")
    report.assert_is_interactive()
    report.run("document.documentElement.setAttribute('theme', 'dark')")
    report.wait_for("root.querySelector('.report.dark')")
    assert report.run("problems") == []
