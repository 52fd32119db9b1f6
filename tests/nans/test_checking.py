"""What a check leaves alone, how it raises, and how it ends up in a profile."""

import gc
import threading
import weakref
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from IPython.core.error import UsageError
from jax.experimental import io_callback

import nbprof
from nbprof._jax import names
from nbprof._nans import lineage, replay
from tests.helpers import counting_compiles, run, run_script
from tests.nans.cases import BAD, HARMLESS, KEEP, X

checking = partial(nbprof.profile, check="nan", kernels="off")


def found(profile):
    return [finding for finding in profile.findings if finding.kind == "nan"]


@jax.jit
def root(x):
    return jnp.sqrt(x)  # the root


def test_results_are_the_same_and_nothing_is_traced_or_compiled_again():
    traces = []

    @partial(jax.jit, donate_argnums=0)
    def step(x):
        traces.append(x)
        return jnp.log(x) * 1.1

    expected, x = np.array(step(jnp.array(X))), jnp.array(X)
    with counting_compiles() as compiled, checking() as p:
        y = step(x)
    assert np.array(y).tobytes() == expected.tobytes()
    assert x.is_deleted()
    assert len(traces) == 1
    assert not [name for _, name in compiled if "step" in name]
    assert "log of -0.5" in found(p)[0].title
    assert list(p.events().name) == ["step"]


def test_callbacks_and_prints_run_once(capsys):
    feed, doubled = iter([4.0, 1.0, -9.0, 16.0]), []
    scalar = jax.ShapeDtypeStruct((), np.float32)

    def double(x):
        doubled.append(float(x))
        return x * 2

    def body(total, _):
        x = io_callback(lambda: np.float32(next(feed)), scalar, ordered=True)
        jax.debug.print("got {}", x, ordered=True)
        return total + jnp.sqrt(jax.pure_callback(double, scalar, x)), None

    with checking() as p:
        jax.jit(lambda: jax.lax.scan(body, 0.0, length=4)[0])()
    assert doubled == [4, 1, -9, 16]
    assert capsys.readouterr().out.count("got") == 4
    assert "sqrt of -18" in found(p)[0].title


def test_nan_that_a_callback_returns_is_reported_as_its_own():
    with checking() as p:
        jax.jit(lambda x: jax.pure_callback(lambda x: x * np.nan, x, x) + 1)(X)
    assert "a host callback" in found(p)[0].title


def test_nan_that_lives_on_keeps_few_inputs_and_no_array():
    step = jax.jit(lambda x: jnp.sqrt(x) + 1)
    with checking() as p:
        x = jnp.array(X)
        first = weakref.ref(x)
        for _ in range(40):
            x = step(x)
        gc.collect()
        kept = sum(type(each) is lineage.Call for each in gc.get_objects())
        assert first() is None
    assert kept <= 3 * lineage.MAX_ALIKE
    assert "sqrt of -0.5" in found(p)[0].title


def test_each_line_gets_one_finding_that_counts_its_results():
    with checking() as p:
        for _ in range(7):
            root(X)
        jnp.log(X)
    assert [(finding.title[:12], finding.count) for finding in found(p)] == [
        ("NaN from sqr", 7),
        ("NaN from log", 1),
    ]


def test_other_threads_are_checked():
    with checking() as p:
        thread = threading.Thread(target=root, args=[X])
        thread.start()
        thread.join()
    assert found(p)[0].location.code.endswith("# the root")


def test_snapshot_pause_and_reset():
    with checking() as p:
        root(X)
        assert len(found(p)) == 1
        nbprof.reset()
        nbprof.pause()
        root(X)
        nbprof.resume()
    assert not found(p)


def test_flaw_that_was_not_asked_for_gets_a_note():
    with checking() as p:
        jnp.exp(X * 100)
    assert not found(p)
    assert any('check="any"' in note for note in p.notes)


def test_replay_that_takes_too_long_names_the_call_and_says_why(monkeypatch):
    monkeypatch.setattr(replay, "MAX_SECONDS", 0)
    with checking() as p:
        root(X)
    (finding,) = found(p)
    assert finding.location.code == "root(X)"
    assert "took more than 0 s" in finding.cause


def test_check_blames_none_of_its_own_time_on_the_code():
    x = jnp.ones(3)
    with checking() as p:
        for _ in range(500):
            float((x := x + 1)[0])
    assert not {finding.kind for finding in p.findings} & {"eager-loop", "host-sync", "python"}
    assert p.notes[0].startswith("Times are distorted")
    assert "cannot be checked along with NaNs" in " ".join(str(p).split())


def test_check_that_failed_does_not_call_the_results_clean(monkeypatch):
    monkeypatch.setitem(names.NAMES, "ad", "jax._src.gone:")
    with checking() as p:
        root(X)
    assert any(note.startswith("Nothing was checked") for note in p.notes)
    assert "reached a result" not in str(p)


def test_jax_is_put_back():
    owners = jax.stages.Compiled, type(root), type(jnp.ones(1))
    before = [dict(vars(owner)) for owner in owners]
    with checking():
        root(X)
    assert [dict(vars(owner)) for owner in owners] == before


@pytest.mark.parametrize(
    "name", ["eager_chain", "nested_jit", "where_trap_in_an_eager_grad", "nd_arrays"]
)
def test_panic_raises_before_the_next_line(name):
    cell, went_on = BAD[name].prepare(), []
    with pytest.raises(FloatingPointError, match="# born") as caught, checking(panic=True) as p:
        went_on.append(cell())
    assert isinstance(caught.value, nbprof.Error)
    assert not went_on
    assert found(p)[0].title in str(caught.value)


@pytest.mark.parametrize("name", HARMLESS)
def test_panic_lets_harmless_values_pass(name):
    with checking(check="any", panic=True) as p:
        HARMLESS[name].prepare()()
    assert not found(p)


def test_panic_raises_at_the_end_if_a_mask_did_not_help():
    with pytest.raises(FloatingPointError, match=r"sqrt of -0\.5"), checking(panic=True):
        jnp.where(~KEEP, jnp.sqrt(X), 0)


def test_magic_takes_the_options_and_panic_fails_the_cell(shell):
    run(shell, "x = jnp.array([-0.5, 1, 4])")
    run(shell, "%%opprof -q --check any\ny = x + 0\nz = jnp.log(y)")
    assert str(nbprof.last().findings[0].location).endswith("]:3")
    for body in ("y = jnp.log(x)\nwent_on = 1", "y = jnp.where(x < 0, jnp.log(x), 0)"):
        with pytest.raises(FloatingPointError):
            run(shell, f"%%opprof -q --panic\n{body}")
    assert "went_on" not in shell.user_ns
    run(shell, "%%opprof -q --panic\ny = jnp.log(x)\njnp.where(x > 0, y, 0)")
    with pytest.raises(UsageError, match="Did you mean nan"):
        run(shell, "%%opprof --check nans\nx")


@pytest.mark.parametrize("options", [{"check": True}, {"check": "NaN"}, {"panic": "yes"}])
def test_bad_options_are_refused(options):
    with pytest.raises(nbprof.Error, match=next(iter(options))):
        nbprof.profile(**options)


def test_check_waits_for_the_import_of_jax_and_its_finding_opens_without_it(tmp_path):
    checked = """
        import sys, nbprof
        with nbprof.profile(check="nan", save="run.nbprof") as p:
            assert "jax" not in sys.modules
            import jax.numpy as jnp
            jnp.log(-1.0)
        print(p.findings[0])
    """
    loaded = """
        import sys, nbprof
        print(nbprof.load("run.nbprof").findings[0])
        assert "jax" not in sys.modules
    """
    printed = run_script(tmp_path, checked)
    assert "log of -1" in printed
    assert run_script(tmp_path, loaded) == printed
