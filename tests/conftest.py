import gc
import os
import signal
import sys

import jax
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import nbprof
from nbprof._record import ticker

pytest_plugins = ["tests.recordings.plugin", "tests.retries"]

jax.config.update("jax_num_cpu_devices", 4)
# A shell's background jobs ignore SIGINT, and tests that interrupt a loop would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def private_settings(tmp_path_factory):
    """Keep the user's settings and cached peaks out, and leave them untouched."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("IPYTHONDIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
            patch.setenv(name, os.fspath(tmp_path_factory.mktemp("settings")))
        # Playwright looks for its browsers in the cache that is about to be swapped.
        if sys.platform == "linux" and "PLAYWRIGHT_BROWSERS_PATH" not in os.environ:
            cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
            patch.setenv("PLAYWRIGHT_BROWSERS_PATH", os.path.join(cache, "ms-playwright"))
        patch.setenv("XDG_CACHE_HOME", os.fspath(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def notes_ignore_the_machines_load():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("nbprof._analysis.notes.BUSY_NS", float("inf"))
        yield


@pytest.fixture(autouse=True)
def nothing_is_left_running():
    switch_interval = sys.getswitchinterval()
    yield
    try:
        nbprof.stop()
    except nbprof.Error:
        assert not [one.name for one in ticker.running.values()]
        assert sys.getswitchinterval() == pytest.approx(switch_interval, abs=2e-6)
    else:
        pytest.fail("The test left a capture running.")


@pytest.fixture
def no_collections():
    """A collection between two looks at the live arrays would make them differ."""
    gc.collect()
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def shell():
    """A real IPython shell in this process, with the extension loaded."""
    main = sys.modules["__main__"]
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.run_cell("%load_ext nbprof", store_history=True).raise_error()
    shell.run_cell("import time, jax, jax.numpy as jnp, numpy as np, nbprof", store_history=True)
    yield shell
    InteractiveShell.clear_instance()
    sys.modules["__main__"] = main
