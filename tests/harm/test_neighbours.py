"""Other tools, the interpreter's settings and the user's files are as they are with no profile."""

import cProfile
import gc
import io
import itertools
import os
import pdb
import pstats
import re
import stat
import subprocess
import sys

import jax
import jax.numpy as jnp
import pytest

import nbprof
from tests.harm.state import differences, state_of_process
from tests.helpers import calls, heavy, matrix, run_script


def spin_then_break(x):
    answer = 6 * 7
    for _ in range(100_000):
        answer += 0
    commands = io.StringIO("p answer, x.tolist()\nreturn\np x.tolist()\ncontinue\n")
    printed = io.StringIO()
    debugger = pdb.Pdb(stdin=commands, stdout=printed, nosigint=True, readrc=False)
    debugger.use_rawinput = False
    debugger.set_trace()
    x = x + x
    x = x + x
    x = x + x
    return printed


def answers(printed):
    return re.findall(r"\(Pdb\) ([(\[].*)", printed.getvalue())


def test_a_debugger_stops_and_steps_after_a_hot_loop_as_it_does_bare():
    x = jnp.ones(1) + jnp.ones(1)
    bare = answers(spin_then_break(x))
    for _ in range(5):
        with nbprof.profile() as p:
            profiled = answers(spin_then_break(x))
        assert (profiled, calls(p)) == (bare, {"add": 3})
    assert bare == ["(42, [2.0])", "[16.0]"]


@pytest.mark.parametrize("core", ["ctrace", "pytrace", "sysmon"])
@pytest.mark.parametrize("order", ["measure, profile", "profile, measure"])
def test_coverage_sees_the_same_lines(tmp_path, core, order):
    if core == "sysmon" and sys.version_info < (3, 12):
        pytest.skip("Python 3.11 has no sys.monitoring.")
    (tmp_path / "covered.py").write_text(
        "def work(x):\n    for i in range(20_000):\n        y = i\n    x = x + x\n"
        "    if y < 0:\n        x = -x\n    return x + x\n"
    )
    script = f"""
        import contextlib, coverage, jax.numpy as jnp, nbprof, covered
        for profile in (contextlib.nullcontext, nbprof.profile):
            tool, x = coverage.Coverage(data_file=None, include="covered.py"), jnp.ones(3)
            measure = tool.collect
            with contextlib.ExitStack() as stack:
                for manager in ({order}):
                    stack.enter_context(manager())
                covered.work(x)
            print(sorted(tool.get_data().lines(covered.__file__)))
    """
    assert run_script(tmp_path, script, {"COVERAGE_CORE": core}) == "[2, 3, 4, 5, 7]\n" * 2


def test_cprofile_counts_the_same_calls():
    def leaf():
        pass

    with nbprof.profile(), cProfile.Profile() as theirs:
        for _ in range(30_000):
            leaf()

    counts = {name: row[0] for (*_, name), row in pstats.Stats(theirs).stats.items()}
    assert counts["leaf"] == 30_000


def test_the_interpreters_settings_are_the_users_inside_and_after():
    before, seen = (sys.getswitchinterval(), gc.isenabled()), set()
    x = jnp.ones(3)
    try:
        with nbprof.profile():
            for at in range(300_000):
                seen.add((sys.getswitchinterval(), gc.isenabled()))
                x = x + x if at % 100 == 0 else x
            sys.setswitchinterval(0.02)
            gc.disable()
            for _ in range(1000):
                x = x + x
        assert (seen, sys.getswitchinterval(), gc.isenabled()) == ({before}, 0.02, False)
    finally:
        sys.setswitchinterval(before[0])
        gc.enable()


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_profile_an_expect_and_an_observer_end_in_any_order(order):
    x, heard = jnp.sin(jnp.ones(3)), []
    before = state_of_process()
    p = nbprof.start(check="nan", memory=True)
    (expectation := nbprof.expect(memory_bytes=1e9, ops=3)).__enter__()
    observer = nbprof.subscribe(heard.append)
    ends = [nbprof.stop, lambda: expectation.__exit__(None, None, None), observer.close]
    for which in order:
        jnp.sin(x)
        ends[which]()

    assert differences(before) == []
    assert (calls(p)["sin"], len(heard)) == (order.index(0) + 1, order.index(2) + 1)


def test_a_wrapper_of_the_users_own_is_left_in_place_and_each_call_counts_once(monkeypatch):
    x, kind = jnp.ones(3), type(jnp.ones(3))
    before = state_of_process()
    with monkeypatch.context() as patch:
        with nbprof.profile():
            inner = kind.block_until_ready
            patch.setattr(kind, "block_until_ready", theirs := lambda array: inner(array))
        with nbprof.profile() as p:
            x.block_until_ready()
        assert kind.block_until_ready is theirs
    with nbprof.profile():
        pass

    assert p.branches("sync").total_events == 1
    assert differences(before) == []


@pytest.mark.usefixtures("no_collections")
def test_live_arrays_are_the_same_while_work_is_queued():
    m = matrix(500)
    before = len(jax.live_arrays())
    with nbprof.profile():
        kept = heavy(heavy(m))
        assert len(jax.live_arrays()) == before + 1
    del kept


@pytest.mark.parametrize("save", [None, "at-exit.nbprof"])
def test_a_script_that_never_stops_its_profile_exits_quietly(tmp_path, save):
    script = f"""
import os, jax.numpy as jnp, nbprof
class Journal:
    def __del__(self, write=os.write):
        write(1, b"closed")
journal = Journal()
nbprof.subscribe(lambda event: None), nbprof.start(save={save!r})
jnp.sin(1.0)
raise SystemExit(3)
"""
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    assert (done.returncode, done.stdout, done.stderr) == (3, "closed", "")
    assert not save or calls(nbprof.load(tmp_path / save)) == {"sin": 1}


@pytest.mark.parametrize("name", ["run.nbprof", "run.html", "run.json.gz"])
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_saving_over_a_file_keeps_who_may_read_it(tmp_path, name, mode):
    with nbprof.profile() as p:
        pass
    (path := tmp_path / name).touch()
    os.chmod(path, mode)
    p.save(path)

    assert stat.S_IMODE(path.stat().st_mode) == mode
    assert path.stat().st_size
