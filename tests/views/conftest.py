import pytest

from tests.lab import chromium


@pytest.fixture(scope="module")
def browser():
    # No longer than a module, since Playwright's event loop would get in the way of nbclient's.
    with chromium() as running:
        yield running
