"""The tutorials' first cell, with the real pip in an environment of its own and no network."""

import os
import re
import subprocess
import sys
import venv
import zipfile

import nbformat
import pytest

from tests.helpers import ROOT

NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
COLAB = """import sys, types
sys.modules["google.colab"] = colab = types.ModuleType("google.colab")
colab.output = types.SimpleNamespace(enable_custom_widget_manager=lambda: print("widgets"))
"""
KAGGLE = "import os; os.environ['KAGGLE_KERNEL_RUN_TYPE'] = 'Interactive'\n"


def first_cell(path):
    cells = nbformat.read(path, as_version=4).cells
    return next(cell.source for cell in cells if cell.cell_type == "code")


def write_wheel(folder, name, version, *needs):
    info, path = f"{name}-{version}.dist-info", folder / f"{name}-{version}-py3-none-any.whl"
    fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    fields += [f"Requires-Dist: {need}" for need in needs]
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{name}.py", "")
        wheel.writestr(f"{info}/METADATA", "\n".join(fields))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    return path


class Runtime:
    """A Python with an old IPython and Flax, and an index with newer ones and a false nbprof."""

    def __init__(self, folder, pip):
        self.folder, self._index, self._pip = folder, folder / "index", pip
        self._index.mkdir()
        venv.create(folder / "venv")
        [self._site] = folder.glob("venv/lib/*/site-packages")
        for name in ("ipython", "flax"):
            with zipfile.ZipFile(write_wheel(self._index, name, "7")) as wheel:
                wheel.extractall(self._site)
        for name in ("ipython", "flax", "optax", "anywidget", "nbprof"):
            write_wheel(self._index, name, "9")

    def run(self, host, source="", tutorial=1):
        cell = first_cell(NOTEBOOKS[tutorial - 1]).replace('SOURCE = ""', f"SOURCE = {source!r}")
        env = {"PYTHONPATH": self._pip, "PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1"}
        env |= {"PIP_FIND_LINKS": str(self._index), "PIP_NO_CACHE_DIR": "1"}
        command = [self.folder / "venv/bin/python", "-c", f"{host}{cell}\nimport nbprof"]
        return subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)

    def installed(self):
        return {path.stem for path in self._site.glob("*.dist-info")}


@pytest.fixture(scope="module")
def pip(tmp_path_factory):
    """A folder with pip in it, which is slow to install."""
    venv.create(folder := tmp_path_factory.mktemp("pip"), with_pip=True)
    return str(next(folder.glob("lib/*/site-packages")))


@pytest.fixture
def runtime(tmp_path, pip):
    return Runtime(tmp_path, pip)


def test_it_installs_what_is_missing_and_then_needs_no_source(runtime):
    wheel = write_wheel(runtime.folder, "nbprof", "0.1", "ipython>=7", "anywidget")
    assert runtime.run(KAGGLE, wheel.name).stderr == ""
    assert runtime.installed() == {"ipython-7", "flax-7", "optax-9", "anywidget-9", "nbprof-0.1"}

    again = runtime.run(COLAB, tutorial=4)
    assert (again.stdout, again.stderr) == ("widgets\n", "")


def test_it_fails_rather_than_upgrade(runtime):
    wheel = write_wheel(runtime.folder, "nbprof", "0.1", "ipython>=8")
    assert "ipython>=8" in runtime.run(COLAB, wheel.as_uri()).stderr
    assert runtime.installed() == {"ipython-7", "flax-7"}


@pytest.mark.parametrize("source", ["", "nbprof"])
def test_it_never_takes_nbprof_from_an_index(runtime, source):
    assert "ValueError: Set SOURCE to nbprof's git" in runtime.run(COLAB, source).stderr
    assert runtime.installed() == {"ipython-7", "flax-7"}


def test_it_does_nothing_elsewhere(runtime):
    done = runtime.run("", str(write_wheel(runtime.folder, "nbprof", "0.1")), tutorial=4)
    assert done.stderr.endswith("No module named 'nbprof'\n")
    assert (done.stdout, runtime.installed()) == ("", {"ipython-7", "flax-7"})


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name[:2])
def test_each_tutorial_has_the_same_cell_and_names_what_it_imports(path):
    shared, _, own = first_cell(path).rpartition("    set_up(")
    assert shared == first_cell(NOTEBOOKS[0]).rpartition("    set_up(")[0]
    code = "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells[2:])
    imported = set(re.findall(r"^(?:import|from) (\w+)", code, re.MULTILINE))
    written = set(re.findall(r"^%%writefile (\w+)\.py", code, re.MULTILINE))
    with_nbprof = {"ipywidgets", "jax", "matplotlib", "numpy", "pandas"}
    for module in imported - written - with_nbprof - sys.stdlib_module_names:
        assert f'"{module.replace("PIL", "pillow")}"' in own
    assert ("enable_custom_widget_manager" in own) == ("nbprof.widgets" in code)
