import importlib.metadata
import sys

from nbprof._cli.lab import copy_tutorials
from tests.cli.helpers import command, python
from tests.helpers import ROOT


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text()
        for path in folder.rglob("*")
        if path.is_file()
    }


def test_what_is_missing_is_copied_and_edits_are_kept(tmp_path):
    source, folder = tmp_path / "source", tmp_path / "new" / "folder"
    names = ["01.ipynb", "02.ipynb", "data/op.cc"]
    for name in [*names, ".ipynb_checkpoints/01.ipynb", "__pycache__/a.pyc"]:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text("theirs")

    assert "Copied 3 files" in copy_tutorials(source, folder)
    (folder / "01.ipynb").write_text("mine")
    (folder / "02.ipynb").unlink()
    said = copy_tutorials(source, folder)

    assert files_in(folder) == dict.fromkeys(names, "theirs") | {"01.ipynb": "mine"}
    assert "Copied 1 file " in said
    assert "Kept your own 01.ipynb." in said


def test_jupyterlab_is_started_with_the_other_options(tmp_path):
    done = python(tmp_path, "-m", "nbprof", "lab", "--port", "1", "--version")

    assert done.stdout.splitlines()[-1] == importlib.metadata.version("jupyterlab")
    copied = {path.name for path in (tmp_path / "nbprof-tutorials").glob("*.ipynb")}
    assert copied == {path.name for path in (ROOT / "notebooks").glob("*.ipynb")}


def test_without_jupyterlab_the_copies_stay_and_the_way_out_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "jupyterlab", None)

    assert command("lab", tmp_path) == 1
    assert "pip install 'nbprof[lab]'" in capsys.readouterr().err
    assert any(tmp_path.glob("*.ipynb"))


def test_a_file_is_no_place_for_them(tmp_path, capsys):
    (tmp_path / "file").touch()

    assert command("lab", "--copy-only", tmp_path / "file") == 1
    assert "not a folder" in capsys.readouterr().err
