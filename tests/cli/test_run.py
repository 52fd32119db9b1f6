import signal
import textwrap

import pytest

import nbprof
from nbprof import _flags
from tests.cli.helpers import command, python
from tests.helpers import calls

RUN = ("-m", "nbprof", "run")
WHO_AM_I = """
    import atexit, pickle, sys, __main__
    class Mine: ...
    print(sys.argv, sys.path, __name__, __file__, __package__, __spec__ and __spec__.name)
    print(sorted(name for name in vars(__main__) if name != "__annotations__"), input())
    print("jax" in sys.modules, "IPython" in sys.modules, type(__loader__).__name__)
    atexit.register(lambda: print(pickle.loads(pickle.dumps(Mine))))
    sys.exit(3)
"""
OUTLIVED = """
    import os, sys, time
    from concurrent.futures import ThreadPoolExecutor
    if not os.fork():
        sys.exit()
    os.wait()
    pool = ThreadPoolExecutor()
    pool.submit(lambda: (time.sleep(0.1), print("late")))
    sys.stderr = open(os.devnull, "w")
"""
CASES = {
    "script": (WHO_AM_I, ["app/__main__.py", "-q", "--", "--save", "a b"], 3),
    "module": (WHO_AM_I, ["-m", "app", "-h", "-m"], 3),
    "folder": (WHO_AM_I, ["app"], 3),
    "error": ("def f():\n    print(1); 1 / 0\nf()", ["app/__main__.py"], 1),
    "message": ("raise SystemExit('no data')", ["app/__main__.py"], 1),
    "interrupt": ("import signal\nsignal.raise_signal(2)", ["app/__main__.py"], -signal.SIGINT),
    "threads and forks": (OUTLIVED, ["app/__main__.py"], 0),
}


def both_ways(folder, source, words):
    (folder / "app").mkdir()
    (folder / "app" / "__main__.py").write_text(
        textwrap.dedent(source), encoding="utf-8-sig", newline="\r\n"
    )
    # nbprof has threads, and Python warns of a fork beside them.
    options = {"input": "typed", "env": {"PYTHONWARNINGS": "ignore:This process"}}
    return python(folder, *words, **options), python(folder, *RUN, *words, **options)


@pytest.mark.parametrize(("source", "words", "status"), CASES.values(), ids=CASES)
def test_it_is_python_and_then_one_report(tmp_path, source, words, status):
    plain, profiled = both_ways(tmp_path, source, words)

    assert profiled.returncode == plain.returncode == status
    assert profiled.stdout == plain.stdout
    assert profiled.stderr.startswith(plain.stderr + "nbprof: ")
    assert profiled.stderr.count("0 JAX calls") == 1


@pytest.mark.parametrize("words", [["app/__main__.py"], ["-m", "absent"]])
def test_what_cannot_start_gets_pythons_error_and_no_report(tmp_path, words):
    plain, profiled = both_ways(tmp_path, "x = (", words)

    assert (profiled.returncode, profiled.stderr) == (plain.returncode, plain.stderr)


def test_a_script_may_configure_jax_and_its_profile_is_saved_where_it_started(tmp_path):
    (tmp_path / "train.py").write_text(
        "import os\nos.environ['JAX_ENABLE_X64'] = '1'\nos.chdir('/')\n"
        "import jax.numpy as jnp\nprint(jnp.sin(1.0).dtype)\n"
    )
    done = python(tmp_path, *RUN, "-q", "--warmup", "1", "--shapes", "-o", "p.nbprof", "train.py")
    p = nbprof.load(tmp_path / "p.nbprof")

    assert (done.returncode, done.stdout, done.stderr) == (0, "float64\n" * 2, "")
    assert calls(p) == {"sin": 1}
    assert "compile" not in set(p.events().kind)
    assert set(p.events().query("kind == 'op'").line) == {5}
    assert len(p.ops(by="shape")) == 1


def test_it_takes_every_option_of_the_magic(capsys):
    assert command("run", "--help") == 0
    shown = capsys.readouterr().out.replace(",", " ").split()

    assert set(_flags._ACTIONS) <= set(shown)


@pytest.mark.parametrize(
    ("words", "status", "reason"),
    [
        ([], 2, "give a script"),
        (["absent.py"], 2, "Cannot open"),
        (["--kernels", "al", "ran.py"], 2, "Did you mean all"),
        (["--shape", "ran.py"], 2, "--shape"),
        (["-o", "absent/p.nbprof", "ran.py"], 1, "there is no folder"),
    ],
)
def test_a_wrong_use_is_refused_before_the_script_runs(
    tmp_path, monkeypatch, capsys, words, status, reason
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ran.py").write_text("print('ran')")

    assert command("run", *words) == status
    printed = capsys.readouterr()
    assert reason in printed.err
    assert not printed.out
