"""A run that an error or an interrupt cut short is marked, in its file and in every view."""

import contextlib
import gc
import signal
import weakref

import jax.numpy as jnp
import pytest

import nbprof
from nbprof._record.launches import Launches
from tests.cli.helpers import python
from tests.helpers import ROOT, here, run
from tests.views.test_report import texts


def mark(p):
    """Return the name of the exception that all views agree on, or ""."""
    name = p._trace.ended_by
    assert sum("The run did not finish" in note for note in p.notes) == bool(name)
    for text in texts(p):
        assert (f"cut short by {name}" in text) == bool(name)
        assert (f"The run did not finish: {name} cut it short, so" in text) == bool(name)
    return name


@pytest.mark.parametrize(
    ("error", "name"),
    [
        (ValueError("<b>"), "ValueError"),
        (KeyboardInterrupt(), "KeyboardInterrupt"),
        (SystemExit(2), "SystemExit"),
        (SystemExit(0), ""),
        (SystemExit(), ""),
        (GeneratorExit(), ""),
    ],
    ids=repr,
)
def test_a_block_that_raises_is_saved_with_the_mark(error, name, tmp_path):
    with contextlib.suppress(type(error)), nbprof.profile(save=tmp_path / "run.nbprof") as p:
        jnp.ones(3)
        raise error

    assert mark(p) == mark(nbprof.load(tmp_path / "run.nbprof")) == name
    assert not name or f"at test_unfinished.py:{here() - 3}." in " ".join(p.notes)


def test_an_error_that_the_code_handles_leaves_no_mark():
    try:
        raise ValueError
    except ValueError:
        p = nbprof.start()
        with contextlib.suppress(KeyError):
            raise KeyError from None
        nbprof.stop()
    assert mark(p) == ""


def test_a_stop_in_a_finally_sees_the_error():
    with contextlib.suppress(ValueError):
        p = nbprof.start()
        try:
            raise ValueError
        finally:
            nbprof.stop()
    assert mark(p) == "ValueError"


def test_an_interrupt_in_the_last_wait_for_the_device_is_marked(monkeypatch):
    with pytest.raises(KeyboardInterrupt), nbprof.profile() as p:
        monkeypatch.setattr(Launches, "drain", lambda self: signal.raise_signal(signal.SIGINT))
    assert mark(p) == "KeyboardInterrupt"


def test_the_mark_keeps_nothing_of_the_failed_code_alive():
    def fail(array):
        raise ValueError

    with contextlib.suppress(ValueError), nbprof.profile():
        array = jnp.ones(3)
        alive = weakref.ref(array)
        fail(array)
    del array
    gc.collect()
    assert alive() is None


def test_the_magic_marks_a_cell_that_raises(shell):
    with pytest.raises(ZeroDivisionError):
        run(shell, "%%opprof -q\njnp.ones(3)\n1 / 0")
    assert mark(nbprof.last()) == "ZeroDivisionError"
    assert "at In[3]:3." in " ".join(nbprof.last().notes)


@pytest.mark.parametrize(("last", "name"), [("pass", "KeyError"), ("nbprof.reset()", "")])
def test_a_cell_that_fails_between_start_and_stop_is_marked_until_a_reset(shell, last, name):
    run(shell, "import nbprof; nbprof.start()")
    shell.run_cell("{}[0]")
    run(shell, last)
    assert mark(run(shell, "nbprof.stop()")) == name


@pytest.mark.parametrize(
    ("ending", "name"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import signal; signal.raise_signal(2)", "KeyboardInterrupt"),
        ("raise SystemExit(0)", ""),
    ],
)
def test_nbprof_run_marks_a_script_that_fails(tmp_path, ending, name):
    (tmp_path / "a.py").write_text(ending)
    done = python(tmp_path, "-m", "nbprof", "run", "-o", "run.nbprof", "a.py")

    assert mark(nbprof.load(tmp_path / "run.nbprof")) == name
    assert ("cut short by" in done.stderr) == bool(name)


def test_a_capture_that_is_saved_as_the_process_crashes_is_marked(tmp_path):
    python(tmp_path, "-c", "import nbprof; nbprof.start(save='run.nbprof'); 1 / 0")
    assert mark(nbprof.load(tmp_path / "run.nbprof")) == "ZeroDivisionError"


def test_one_failed_process_marks_the_merged_profile(tmp_path):
    with nbprof.profile() as whole:
        pass
    with contextlib.suppress(ValueError), nbprof.profile() as cut:
        raise ValueError
    nbprof.merge([whole, cut]).save(tmp_path / "job.nbprof")

    for text in texts(nbprof.load(tmp_path / "job.nbprof")):
        assert "cut short by ValueError" in text
        assert "In process 1: The run did not finish" in text


def test_a_file_that_was_saved_before_the_end_says_so(tmp_path):
    with nbprof.profile() as p:
        p.save(tmp_path / "early.nbprof")

    assert all("A snapshot:" in text for text in texts(nbprof.load(tmp_path / "early.nbprof")))
    assert not any("A snapshot:" in text for text in texts(p))


def test_a_file_from_before_the_mark_has_none():
    assert mark(nbprof.load(ROOT / "tests/formats/version-1.nbprof")) == ""
