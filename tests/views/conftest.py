import pytest

from tests.lab import chromium, new_page
from tests.views.reader import Reader


@pytest.fixture(scope="module")
def browser():
    # No longer than a module, since Playwright's event loop would get in the way of nbclient's.
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def problems():
    return []


@pytest.fixture(scope="module")
def page(browser, problems):
    page = new_page(browser, problems, offline=True)
    page.on("request", lambda sent: sent.url.startswith("file:") or problems.append(sent.url))
    page.on("console", lambda said: said.type != "error" or problems.append(said.text))
    return page


@pytest.fixture
def show(page, problems, tmp_path):
    def show(profile, width=1300, height=1100, scheme="light"):
        profile.save(path := tmp_path / "report.html")
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme=scheme)
        page.goto(path.as_uri())
        return Reader(page)

    problems.clear()
    yield show
    assert not problems
