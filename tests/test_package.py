import ast
import os
import subprocess
import sys
import zipfile

import pytest

import nbprof
from tests.helpers import ROOT, run_script

SOURCES = sorted((ROOT / "nbprof").rglob("*.py"))


def test_every_public_name_loads_and_has_a_docstring():
    assert all(getattr(nbprof, name).__doc__ for name in nbprof.__all__)
    with pytest.raises(AttributeError):
        nbprof.no_such_name  # noqa: B018


def test_one_module_alone_reaches_into_jax():
    def reaches_in(path):
        names = [
            getattr(node, "module", "") or "" for node in ast.walk(ast.parse(path.read_text()))
        ]
        return "jax._src" in path.read_text() or any(name.startswith("jaxlib") for name in names)

    assert [path.name for path in SOURCES if reaches_in(path)] == ["jax_internals.py"]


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
    assert "nbprof = nbprof._cli:main" in next(site.glob("*/entry_points.txt")).read_text()
    assert (site / "nbprof" / "_tutorials" / "01-first-profile.ipynb").is_file()
