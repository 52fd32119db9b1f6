import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

import nbprof
from tests.helpers import ROOT, run_script

SOURCES = sorted((ROOT / "nbprof").rglob("*.py"))


def test_every_public_name_loads_and_has_a_docstring():
    assert all(getattr(nbprof, name).__doc__ for name in nbprof.__all__)
    with pytest.raises(AttributeError):
        nbprof.no_such_name  # noqa: B018


def test_installing_beside_colabs_versions_upgrades_none_of_them():
    pins = dict(re.findall(r"(.+)==(.+)", (ROOT / ".ci/oldest.txt").read_text()))
    colabs = {"ipython": "7.34.0", "ipywidgets": "7.7.1", "traitlets": "5.7.1", "jax": "0.7.2"}
    assert colabs.items() <= pins.items()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert pins[needed.name] in needed.specifier, needed


def test_only_the_package_for_it_names_a_private_part_of_jax():
    trees = {path: ast.parse(path.read_text()) for path in SOURCES}
    nodes = [(path, node) for path, tree in trees.items() for node in ast.walk(tree)]
    # An underscored attribute is nbprof's own if nbprof defines it, and else someone else's.
    ours = {getattr(node, "name", None) for _, node in nodes}
    for _, node in nodes:
        if isinstance(getattr(node, "ctx", None), ast.Store):
            ours.add(getattr(node, "attr", None) or getattr(node, "id", None))
    pythons = {"_replace", "_asdict", "_fields", "_getframe", "_actions", "_shutdown"}
    outside = [(path, node) for path, node in nodes if "_jax" not in path.parts]

    def is_foreign(name):
        return name.startswith("_") and not name.endswith("_") and name not in ours | pythons

    assert not {
        f"{path.name}: {ast.unparse(node)}"
        for path, node in outside
        if (isinstance(node, ast.Attribute) and is_foreign(node.attr))
        or (isinstance(node, ast.Call) and ast.unparse(node.func) == "names.find")
        or (isinstance(node, ast.ImportFrom) and re.search(r"_jax.* find", ast.unparse(node)))
        or (isinstance(node, ast.Import | ast.ImportFrom) and "jaxlib" in ast.unparse(node))
        if path.name != "script.py"  # It uses the insides of runpy.
    }
    assert not [
        path for path in SOURCES if "jax._src" in path.read_text() and "_jax" not in path.parts
    ]


def test_capture_has_no_lock_but_the_alarm_of_a_sleeping_thread():
    live = {"_jax", "_record", "_observe", "_nans", "_capture.py", "_api.py"}
    locking = [path for path in SOURCES if live & {*path.parts} and "Lock(" in path.read_text()]
    assert [path.name for path in locking] == ["ticker.py"]


def test_loaded_but_idle_nothing_is_imported_hooked_or_running(tmp_path):
    printed = run_script(
        tmp_path,
        """
        import gc, sys, threading
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell.instance()
        def state():
            return threading.active_count(), sys.gettrace(), sys.meta_path[:], gc.callbacks[:]
        before = state()
        shell.run_line_magic("load_ext", "nbprof")
        print(state() == before, "jax" in sys.modules, "pandas" in sys.modules)
        """,
    )
    assert printed == "True False False\n"


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site-packages")

    printed = run_script(
        tmp_path,
        """
        import jax.numpy as jnp, nbprof
        with nbprof.profile() as p:
            jnp.sin(1.0)
        print(nbprof.__file__, p.lines().code[0], p.kernels().line[0])
        """,
        {"PYTHONPATH": os.fspath(site)},
    )
    assert printed == f"{site / 'nbprof' / '__init__.py'} jnp.sin(1.0) 4\n"
    assert list(site.glob("nbprof/_jax/_call_hook*")) or not shutil.which("cc")
    assert "nbprof = nbprof._cli:main" in next(site.glob("*/entry_points.txt")).read_text()
    assert (site / "nbprof" / "_tutorials" / "01-first-profile.ipynb").is_file()
    assert (site / "nbprof" / "_manual" / "findings.md").is_file()


def test_without_a_compiler_the_wheel_is_pure_python_and_profiles(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True, env=os.environ | {"CC": "no-such-cc"})
    with zipfile.ZipFile(next(tmp_path.glob("*-py3-none-any.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site-packages")

    printed = run_script(
        tmp_path,
        """
        import sys, jax.numpy as jnp, nbprof
        with nbprof.profile() as p:
            for _ in range(100):
                jnp.sin(1.0)
        print(p.ops().calls[0], "nbprof._jax._call_hook" in sys.modules)
        """,
        {"PYTHONPATH": os.fspath(site)},
    )
    assert printed == "100 False\n"
