import math
from dataclasses import replace

import jax
import jax.numpy as jnp
import pytest
from IPython.core.error import UsageError
from IPython.utils.capture import capture_output

import nbprof
from nbprof._model.steps import Steps
from tests.diff.profiles import profile
from tests.formats.samples import event, loaded
from tests.helpers import run, run_script
from tests.views.traces import NASTY, storm, training


def timed(ms, code=None, **options):
    return profile({"In[1]": f"{code or f'work({ms})'} @ {ms}"}, **options)


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        (timed(100), timed(112), "same"),
        (timed(100), timed(180), "slower"),
        (timed(100, "work()"), timed(180, "work()  # again"), "same"),
        (timed(100, "work()"), timed(220, "work()"), "slower"),
        (timed(180), timed(100), "faster"),
        (timed(0.3), timed(1.5), "same"),
        (timed(100), timed(300, held_up=0.66), "same"),
        (timed(100, held_up=0.66), timed(300), "slower"),
        (timed(2000, held_up=0.7), timed(200, held_up=0.7), "faster"),
    ],
)
def test_only_what_noise_cannot_explain_is_a_change(before, after, verdict):
    d = nbprof.diff(before, after)
    assert d.verdict == verdict
    assert list(d.lines().changed) == [d.breakdown().changed["python"]] == [verdict != "same"]
    assert ("no change beyond noise" in repr(d)) == (verdict == "same")
    is_busy = any(p._trace.threads.held_up_ns.any() for p in (before, after))
    assert ("The machine was busy" in repr(d)) == is_busy


def test_on_a_busy_machine_the_lines_that_lost_their_calls_have_changed():
    eager = "\n".join(f"x = op{at}(x) @ 300 dispatch" for at in range(6))
    d = nbprof.diff(profile({"In[1]": eager}, held_up=0.75), timed(200, held_up=0.8))
    assert d.lines().query("status == 'removed'").changed.tolist() == [True] * 6


def test_a_warm_run_is_not_faster_for_having_no_compiles():
    cold = profile({"In[1]": "f(x) @ 900 compile\ng(x) @ 100 dispatch"})
    d = nbprof.diff(cold, profile({"In[2]": "f(x)\ng(x) @ 95 dispatch"}))
    assert (d.wall_s, d.steady_s, d.verdict) == ((1, 0.095), (0.1, 0.095), "same")
    assert list(d.breakdown().query("changed").index) == ["compile"]
    first = d.lines().iloc[0]
    assert (first.code, first.before_compile_s, first.delta_s) == ("f(x)", 0.9, -0.9)
    assert first.status == "same"
    assert "100 ms → 95.0 ms, within the noise" in repr(d)


def test_a_finding_at_its_threshold_does_not_come_and_go():
    def near(ms):
        others = "\n".join(f"op{at}() @ 10 dispatch" for at in range((100 - ms) // 10))
        return profile({"In[1]": f"load() @ {ms}\n{others}\nlast() @ {(100 - ms) % 10} dispatch"})

    found = [ms for ms in range(11, 60) if any(f.kind == "python" for f in near(ms).findings)]
    below, above = near(found[0] - 1), near(found[0])
    assert not below.findings
    for d in (nbprof.diff(below, above), nbprof.diff(above, below)):
        assert (d.fixed, d.appeared) == ([], [])


def test_a_finding_is_not_fixed_by_a_profile_that_could_not_see_it():
    before = training()
    assert "hot-kernel" in [finding.kind for finding in before.findings]
    d = nbprof.diff(before, timed(10, has_kernels=False))
    assert "hot-kernel" not in [finding.kind for finding in d.fixed]
    assert "could not have shown hot-kernel" in d.notes[-1]
    assert "hot-kernel" in [finding.kind for finding in nbprof.diff(before, timed(10)).fixed]


def test_a_finding_that_a_check_for_nan_hides_is_not_called_fixed():
    before = storm(20_000)
    assert "eager-loop" in [finding.kind for finding in before.findings]
    d = nbprof.diff(before, nbprof.Profile(replace(storm(100)._trace, check="nan")))
    assert not d.fixed
    assert "could not have shown eager-loop" in d.notes[-1]


def test_the_title_says_when_fewer_steps_were_recorded():
    whole = training()
    part = nbprof.Profile(replace(whole._trace, steps=Steps.of(2, number=[0, 1], end_ns=1)))
    assert "over 2 steps instead of 10" in repr(nbprof.diff(whole, part)).splitlines()[0]
    assert "instead of" not in repr(nbprof.diff(whole, whole))


def test_a_profile_without_thread_times_is_not_said_to_have_had_the_machine():
    d = nbprof.diff(timed(100, held_up=0.6), training())
    assert "and an unknown share after" in d.notes[0]


def test_another_tools_file_has_no_split_to_compare():
    foreign = nbprof.Profile(replace(training()._trace, origin="Chrome JSON"))
    d = nbprof.diff(training(), foreign)
    assert all(map(math.isnan, d.breakdown().after_s))
    assert not d.breakdown().changed.any()
    assert not d.fixed
    assert "two files of one kind" in d.notes[0]


def test_the_ops_of_a_trace_that_is_mostly_idle_are_still_compared(tmp_path):
    def trace(microseconds):
        events = [event("X", "conv", 0, microseconds), event("X", "end", 9_000_000, 1)]
        return loaded(tmp_path, events)

    d = nbprof.diff(trace(40_000), trace(10_000))
    assert list(d.ops().query("changed").name) == ["conv"]
    assert "4.0× faster" in repr(d)


def test_ops_and_branches_have_exact_counts():
    x = jnp.ones(3)

    def helper():
        return jnp.sin(x)

    def work(first, second):
        with nbprof.profile() as p:
            for _ in range(first):
                helper()
            for _ in range(second):
                float(helper()[0])
        return p

    d = nbprof.diff(work(5, 1), work(2, 4))
    sin = d.ops().set_index("name").loc["sin"]
    assert (sin.before_calls, sin.after_calls) == (6, 6)
    through = d.branches().query("code == 'return jnp.sin(x)'").sort_values("before_count")
    assert list(zip(through.before_count, through.after_count, strict=True)) == [(1, 4), (5, 2)]
    assert list(d.branches("sync").after_count) == [4]
    assert d.branches("scalar").before_s.isna().all()
    with pytest.raises(nbprof.Error, match="kind"):
        d.branches("ops")


def test_code_stays_text():
    d = nbprof.diff(profile({NASTY: f"{NASTY} @ 500"}), profile({NASTY: f"{NASTY}\x1b[2J @ 5"}))
    assert "<img" not in d._repr_html_()
    assert "\x1b" not in repr(d)


@pytest.mark.parametrize(
    ("given", "message"), [(None, "after must be"), ("absent.nbprof", "absent")]
)
def test_what_is_no_profile_is_refused(given, message):
    with pytest.raises(nbprof.Error, match=message):
        nbprof.diff(timed(1), given)


def test_saved_profiles_are_compared_without_jax(tmp_path):
    training().save(tmp_path / "a.nbprof")
    timed(10).save(tmp_path / "b.nbprof")
    script = """
        import sys
        sys.modules["jax"] = sys.modules["jaxlib"] = None
        import nbprof
        d = nbprof.diff("a.nbprof", nbprof.load("b.nbprof"))
        d.lines(), d.ops(), d.branches(), d._repr_html_()
        print(ascii(repr(d)))
    """
    printed = run_script(tmp_path, script)
    assert printed.strip() == ascii(repr(nbprof.diff(training(), timed(10))))


SLOW = """
    %%opprof -q -o before
    x = np.ones(3, np.float32)
    for i in range(8):
        step = jax.jit(lambda x: x * 2 + 1)
        x = step(x)
"""
FIXED = """
    %%opprof -q -o after --vs before
    x = np.ones(3, np.float32)
    step = jax.jit(lambda x: x * 2 + 1)
    for i in range(8):
        x = step(x)
"""


def test_the_magic_shows_that_a_fix_worked_and_that_undoing_it_does_harm(shell):
    jax.devices()
    run(shell, SLOW)
    with capture_output() as shown:
        run(shell, FIXED)
    (output,) = shown.outputs
    assert "compiles 8 → 1" in output.data["text/plain"]
    assert "Gone: " in output.data["text/html"]
    before, after = shell.user_ns["before"], shell.user_ns["after"]
    d = nbprof.diff(before, after)
    assert "recompile" in [finding.kind for finding in d.fixed]
    assert not [note for note in d.notes if "same lines" in note]
    assert nbprof.diff(after, before).appeared == d.fixed
    moved = d.lines().set_index("code").loc["step = jax.jit(lambda x: x * 2 + 1)"]
    assert (moved.before_line, moved.line, moved.status) == (4, 3, "same")


def test_compiles_that_a_second_run_no_longer_needs_are_said_to_be_cached(shell):
    run(shell, "step = jax.jit(lambda x: x * 2 + 1)")
    for name in ("cold", "warm"):
        run(shell, f"%%opprof -q -o {name}\nfor size in range(1, 13):\n    step(np.ones(size))")
    d = nbprof.diff(shell.user_ns["cold"], shell.user_ns["warm"])
    assert "recompile" in [finding.kind for finding in d.fixed]
    assert "only because JAX had kept the programs" in d.notes[-1]


def test_the_magic_takes_a_file_or_its_own_output_and_shows_the_report_too(shell, tmp_path):
    run(shell, f"%opprof -q -o p --save {tmp_path}/p.nbprof 1")
    for name in ("p", tmp_path / "p.nbprof"):
        with capture_output() as shown:
            assert run(shell, f"%opprof -o p --vs {name} 1 + 1") == 2
        starts = [output.data["text/plain"].partition(":")[0] for output in shown.outputs]
        assert starts[:2] == ["nbprof diff", "nbprof"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("befor", "no profile befor.*before"), ("np", "of type module"), ("no/such.nbprof", "such")],
)
def test_the_magic_refuses_a_wrong_name_before_the_cell_runs(shell, name, message):
    shell.user_ns["before"] = timed(1)
    with pytest.raises(UsageError, match=message):
        shell.run_cell_magic("opprof", f"--vs {name}", "ran = True")
    assert "ran" not in shell.user_ns


def test_a_cell_that_fails_is_not_called_faster(shell):
    shell.user_ns["before"] = timed(1000)
    with capture_output() as shown, pytest.raises(ZeroDivisionError):
        run(shell, "%%opprof -q --vs before\n1 / 0")
    assert not shown.outputs
    assert "has not compared" in shown.stderr


def test_a_time_that_is_estimated_in_its_profile_is_so_in_the_comparison():
    trace = training()._trace
    sites = replace(trace.sites, inferred_ns=trace.sites.cost_ns * trace.sites.scaled)
    p = nbprof.Profile(replace(trace, sites=sites))
    d = nbprof.diff(p, p)

    assert set(d.lines().query("estimated").code) == set(p.lines().query("estimated").code)
    assert d.ops().query("estimated").name.tolist() == ["step"]
    assert d.branches("kernel").estimated.all()
    assert not d.branches("sync").estimated.any()
    assert all("~600 ms" in shown for shown in (repr(d), d._repr_html_()))
    assert "~200 ms" not in repr(d)
