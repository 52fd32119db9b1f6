import json
import os
import subprocess
import sys

import jax.numpy as jnp
import pytest

import nbprof
from tests.cli.helpers import command, python

WITHOUT_JAX = (
    "import sys; sys.modules['jax'] = sys.modules['jaxlib'] = None\n"
    "from nbprof._cli import main; sys.exit(main())"
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "run.nbprof"
    with nbprof.profile(kernels="off", save=path):
        jnp.sin(1.0)
    return path


def test_report_prints_and_converts(saved, tmp_path, capsys):
    assert command("report", saved, "-o", tmp_path / "page.html") == 0
    assert capsys.readouterr().out == f"{nbprof.load(saved)}\n"
    assert "<html" in (tmp_path / "page.html").read_text()

    assert command("report", "-q", saved, "-o", tmp_path / "copy", "--format", "nbprof") == 0
    assert capsys.readouterr().out == ""
    assert nbprof.load(tmp_path / "copy").wall_s == nbprof.load(saved).wall_s


def test_report_needs_neither_jax_nor_a_unicode_terminal(saved, tmp_path):
    done = python(tmp_path, "-c", WITHOUT_JAX, "report", saved, env={"PYTHONIOENCODING": "ascii"})

    assert (done.returncode, done.stderr) == (0, "")
    assert "jnp.sin(1.0)" in done.stdout


def test_diff_needs_no_jax_and_run_can_compare_too(saved, tmp_path):
    (tmp_path / "empty.py").touch()
    ran = python(tmp_path, "-m", "nbprof", "run", "-qob.nbprof", "--vs", saved, "empty.py")
    done = python(tmp_path, "-c", WITHOUT_JAX, "diff", saved, "b.nbprof", "-o", "diff.html")
    assert 'class="nbprof-diff' in (tmp_path / "diff.html").read_text()

    assert ran.returncode == done.returncode == 0
    assert ran.stderr == done.stdout == f"{nbprof.diff(saved, tmp_path / 'b.nbprof')}\n"


def test_the_page_of_a_run_with_vs_has_the_diff_above_the_report(saved, tmp_path):
    (tmp_path / "empty.py").touch()
    python(tmp_path, "-m", "nbprof", "run", "--vs", saved, "-o", "page.html", "empty.py")
    page = (tmp_path / "page.html").read_text()

    assert page.index('class="nbprof-diff') < page.index("data-nbprof=")


@pytest.mark.parametrize("module", ["no_such_module", "broken"])
def test_a_module_that_never_begins_leaves_the_saved_profile_alone(module, tmp_path):
    (tmp_path / "broken.py").write_text("1 +")
    (tmp_path / "keep.nbprof").write_text("the baseline")
    done = python(tmp_path, "-m", "nbprof", "run", "-o", "keep.nbprof", "-m", module)

    assert (done.returncode, module in done.stderr) == (1, True)
    assert (tmp_path / "keep.nbprof").read_text() == "the baseline"


def test_every_output_is_written_and_a_script_may_have_any_name(tmp_path):
    (tmp_path / (script := os.fsdecode(b"caf\xe9.py"))).write_text("sum(range(100_000))")
    done = python(tmp_path, "-m", "nbprof", "run", "-o", "a.nbprof", "-o", "a.html", script)
    assert done.returncode == 0, done.stderr
    assert "<title>caf\\udce9.py: " in (tmp_path / "a.html").read_text()

    saved, outputs = tmp_path / "a.nbprof", [tmp_path / name for name in ("b.html", "b.json")]
    for words in (["report", saved], ["diff", saved, saved]):
        assert command(*words, "-o", outputs[0], "-o", outputs[1]) == 0
        for output in outputs:
            output.unlink()


def test_json_has_the_figures_and_nothing_else_is_printed(saved, capsys):
    p = nbprof.load(saved)
    assert command("report", saved, "--json") == 0
    report = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert (report["wall_s"], report["notes"]) == (p.wall_s, p.notes)
    assert [line["cost_s"] for line in report["lines"]] == list(p.lines().cost_s)
    assert report["ops"][0]["device_s"] is None

    assert command("diff", saved, saved, "--json") == 0
    assert json.loads(capsys.readouterr().out)["verdict"] == "same"


def test_a_reader_that_has_left_is_no_error_to_print(saved):
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "-m", "nbprof", "report", saved]
    done = subprocess.run(words, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)

    assert (done.returncode, done.stderr) == (141, b"")


def test_bad_input_gets_one_line_and_nothing_is_lost(saved, tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("not a trace")
    before = saved.read_bytes()
    for words, status, reason in [
        ([tmp_path / "absent"], 1, "absent"),
        ([tmp_path / "notes.txt"], 1, "notes.txt"),
        ([saved, "-o", tmp_path / "out.xyz"], 2, "which format"),
        ([saved, "-o", saved], 2, "is the input"),
    ]:
        assert command("report", *words) == status
        (line,) = capsys.readouterr().err.splitlines()
        assert line.startswith("nbprof report: ")
        assert reason in line
    assert saved.read_bytes() == before


def test_the_commands_are_listed(capsys):
    assert command("--version") == command() == 0
    assert capsys.readouterr().out.startswith(f"nbprof {nbprof.__version__}\nusage: nbprof")
    assert command("reprot") == 2
    assert "report" in capsys.readouterr().err
