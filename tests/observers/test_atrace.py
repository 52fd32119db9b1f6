import asyncio
import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import pytest

import nbprof
from nbprof._observe import atrace
from tests.helpers import events, run_script


@pytest.fixture(autouse=True)
def marker(tmp_path, monkeypatch):
    """Where tracefs is looked for, so that no test writes into the machine's own trace."""
    monkeypatch.setattr(atrace, "MARKERS", (os.fspath(tmp_path / "trace_marker"),))
    return tmp_path / "trace_marker"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.txt"


def story(text):
    return text.replace(f"|{os.getpid()}", "").splitlines()


def test_sections_and_counters_are_appended_to_a_file(x, path):
    path.write_text("earlier\n")
    with nbprof.atrace(path), nbprof.span("step"):
        jax.jit(jnp.flip)(x).block_until_ready()
        for value in (3, 0.25, float("nan"), -1e-7):
            nbprof.counter("loss", value)
    jnp.sin(x)

    assert f"B|{os.getpid()}|step\n" in path.read_text()
    assert story(path.read_text()) == [
        *["earlier", "B|step", "B|flip", "B|trace flip", "E", "B|lower flip", "E"],
        *["B|compile flip", "E", "E", "B|sync block_until_ready", "E"],
        *["C|loss|3", "C|loss|0.25", "C|loss|-1e-07", "E"],
    ]


def test_the_kernel_gets_whole_numbers(marker):
    with nbprof.atrace(marker):
        for name, value in [("n", 3), ("n", 1e30), ("loss", 0.25), ("loss", 2)]:
            nbprof.counter(name, value)

    expected = ["C|n|3", "C|loss (×1e-6)|250000", "C|loss (×1e-6)|2000000"]
    assert story(marker.read_text(encoding="utf-8")) == expected


def test_a_counter_that_is_a_jax_scalar_is_no_sync(x, path):
    with nbprof.atrace(path), nbprof.profile(kernels="off") as p:
        nbprof.counter("total", x.sum())

    assert story(path.read_text()) == ["B|_reduce_sum", "E", "C|total|8"]
    assert events(p, "sync").empty


def test_no_name_can_forge_a_line_or_a_field(path):
    with nbprof.atrace(path):
        for name in ["a|b\nE|1\r\0", "é" * 1000, "", "\udc80"]:
            nbprof.mark(name)

    assert story(path.read_text())[::2] == ["B|a¦b E¦1  ", "B|" + "é" * 450, "B| ", "B|?"]


def test_spans_that_cross_are_cut_so_that_they_nest(path):
    async def task(name):
        with nbprof.span(name):
            await asyncio.sleep(0)

    async def both():
        await asyncio.gather(task("a"), task("b"))

    with nbprof.atrace(path):
        asyncio.run(both())

    assert story(path.read_text()) == ["B|a", "B|b", "E", "E", "B|b", "E"]


@pytest.mark.parametrize(("name", "ends_at_close"), [("file", 2), ("trace_marker", 1)])
def test_closing_ends_all_sections_but_a_marker_needs_each_thread(tmp_path, name, ends_at_close):
    path, inside, closed = tmp_path / name, threading.Event(), threading.Event()

    def work():
        with nbprof.span("theirs"):
            inside.set()
            closed.wait()
            nbprof.mark("too late")

    handle = nbprof.atrace(path)
    with ThreadPoolExecutor(1) as pool, nbprof.span("mine"):
        pool.submit(work)
        inside.wait()
        handle.close()
        at_close = story(path.read_text())
        closed.set()

    assert at_close.count("E") == ends_at_close
    assert story(path.read_text()) == ["B|mine", "B|theirs", "E", "E"]
    assert not handle.writes_to(path)


def test_a_fifo_gets_every_line(x, path):
    os.mkfifo(path)
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(path.read_text)
        with nbprof.atrace(path):
            for _ in range(200):  # More than a pipe holds.
                with nbprof.span("s" * 500):
                    jnp.sin(x)

    assert story(read.result()) == ["B|" + "s" * 500, "B|sin", "E", "E"] * 200


def test_a_reader_that_leaves_stops_the_trace_and_not_the_code(x, path):
    os.mkfifo(path)
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    nbprof.atrace(path)
    os.close(reader)

    with pytest.warns(RuntimeWarning, match="Broken pipe"):
        assert jnp.sin(x).shape == (8,)


def test_a_marker_is_kept_while_the_kernel_is_not_recording(marker, monkeypatch):
    def refuse(file, line):
        raise OSError(errno.EBADF, "Bad file descriptor")

    marker.touch()
    with nbprof.atrace():
        with monkeypatch.context() as patch:
            patch.setattr(os, "write", refuse)
            nbprof.mark("off")
        nbprof.mark("on")

    assert story(marker.read_text()) == ["B|on", "E"]


def test_a_cell_that_runs_again_does_not_double_the_lines(path):
    with nbprof.atrace(path) as handle:
        assert nbprof.atrace(str(path)) is handle


def test_each_refusal_says_what_is_needed(tmp_path, path, monkeypatch):
    os.mkfifo(path)
    monkeypatch.setattr(atrace, "READER_WAIT_S", 0)
    for target, reason in [
        (None, "mount -t tracefs"),
        (tmp_path / "absent" / "trace_marker", "needs tracefs mounted"),
        (path, "nothing reads this FIFO"),
        (tmp_path, "Is a directory"),
        (3, "Give a file name"),
    ]:
        with pytest.raises(nbprof.Error, match=reason):
            nbprof.atrace(target)


def test_the_variable_warns_without_tracefs_and_writes_with_it(marker):
    atrace.start_from_environment("0")
    with pytest.warns(RuntimeWarning, match="NBPROF_ATRACE.*tracefs"):
        atrace.start_from_environment("1")
    marker.touch()
    atrace.start_from_environment("1")
    nbprof.mark("m")
    nbprof.atrace().close()

    assert story(marker.read_text()) == ["B|m", "E"]


def test_the_variable_covers_a_process_from_import_to_exit(tmp_path, path):
    script = """
        import os, sys, nbprof
        assert "jax" not in sys.modules
        with nbprof.span("forks"):
            child = os.fork()
        if not child:
            nbprof.mark("child")
            sys.exit()
        os.wait()
        import jax
        jax.config.update("jax_num_cpu_devices", 2)
        nbprof.span("never ended").__enter__()
        jax.device_put(1.0)
        print(os.getpid())
    """
    pid = run_script(tmp_path, script, {"NBPROF_ATRACE": os.fspath(path)}).strip()

    assert path.read_text().replace(f"|{pid}", "").splitlines() == [
        *["B|forks", "E", "B|never ended", "B|device_put", "E", "E"]
    ]
