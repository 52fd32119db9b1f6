"""The fixture `recorded`, and the option `--record`."""

import re
from pathlib import Path

import pytest

import nbprof
from nbprof._attribute.attribute import attribute
from tests.recordings import archive

SAVED = Path(__file__).with_name("saved")


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="make the saved recordings anew")


def recording_of(live):
    """Return the recording behind the profile that `live` makes."""
    made = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("nbprof._capture.attribute", lambda one: attribute(made.append(one) or one))
        live()
    return made[-1]


def path_of(name):
    return SAVED / (re.sub(r"\W+", "-", name.removeprefix("test_")).strip("-") + ".xz")


@pytest.fixture
def recorded(request):
    def profile(live, name=request.node.name):
        if request.config.getoption("--record"):
            archive.save(recording_of(live), path_of(name))
        return nbprof.Profile(attribute(archive.load(path_of(name))))

    return profile
