import json

from tests.cli.helpers import command, python


def compare(folder, *words):
    return python(folder, "-m", "nbprof", "compare", *words)


def test_a_slower_script_fails_the_job_and_each_has_its_own_modules(tmp_path):
    for name, seconds, last in [("old", 0.002, "0.5000001"), ("new", 0.03, "0.5")]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "work.py").write_text(f"PAUSE, LAST = {seconds}, {last}")
        (tmp_path / name / "run.py").write_text(
            "import sys, time, work\nassert 'jax' not in sys.modules or hasattr(work, 'ran')\n"
            "work.ran = True\ntime.sleep(work.PAUSE)\nprint(sys.argv[1], work.LAST)\nsys.exit()"
        )
    words = "--fail-above", "10", "-o", "c.json", "--seconds", "30", "--", "loss"
    done = compare(tmp_path, "old/run.py", "new/run.py", *words)
    assert done.returncode == 3, done.stderr
    assert done.stdout.startswith("nbprof compare: new/run.py is")
    assert done.stderr.splitlines()[:2] == ["loss 0.5000001", "loss 0.5"]
    assert "more than 10% slower" in done.stderr
    _, new = json.loads((tmp_path / "c.json").read_text())["variants"]
    assert (new["verdict"], new["same_result"]) == ("slower", True)


def test_a_function_is_timed_warm_and_a_script_that_dies_costs_only_itself(tmp_path):
    source = "import jax\nf = jax.jit(lambda: jax.numpy.arange(3) * 2)\n"
    (tmp_path / "whole.py").write_text(f"{source}f()")
    (tmp_path / "part.py").write_text(f"{source}if __name__ == '__main__':\n    1 / 0")
    (tmp_path / "dies.py").write_text("import os\nos._exit(7)")
    done = compare(tmp_path, "whole.py", "part.py:f", "dies.py", "--seconds", "0.2", "--json")
    whole, part, dies = json.loads(done.stdout)["variants"]
    assert done.returncode == 1
    assert (whole["compiling_rounds"], part["compiling_rounds"]) == (whole["rounds"], 0)
    assert part["same_result"]
    assert dies["error"] == "dies.py ended its process, with status 7."


def test_a_wrong_use_is_refused_before_anything_runs(tmp_path, capsys):
    (script := tmp_path / "a.py").write_text("")
    assert command("compare", script, tmp_path / "absent.py") == 2
    assert "no file" in capsys.readouterr().err
    assert command("compare", script, script, "-o", tmp_path / "out.txt") == 2
    assert command("compare", script, script, "--fail-above", "much") == 2
