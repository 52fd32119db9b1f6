import itertools
import json
import math
import random
import time

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from tests.harm.state import differences, state_of_process
from tests.helpers import MEASURES_TIME, counting_compiles, heavy, matrix
from tests.views.traces import NASTY

BRIEF = 0.02  # Seconds, for tests of all but the verdict.


def compared(seconds=BRIEF, **variants):
    c = nbprof.compare(variants, seconds=seconds)
    return c, c.table().set_index("name")


def words(shown):
    return " ".join(repr(shown).split())


@MEASURES_TIME
def test_work_is_waited_for_whether_it_is_returned_or_not_and_the_compile_is_kept_apart():
    m, kept = matrix(300), {}
    quick = jax.jit(lambda m: m + 1)
    c, table = compared(
        1.5,
        returned=lambda: heavy(m),
        stored=lambda: kept.update(result=heavy(m)),
        quick=lambda: quick(m),
    )
    assert 0.7 < table.ratio.stored < 1.4
    assert table.verdict.quick == "faster"
    assert table.ratio_low.quick <= table.ratio.quick <= table.ratio_high.quick < 0.5
    assert table.first_call_s.quick > 10 * table.median_s.quick
    assert list(table.same_result) == [True, None, False]
    assert "faster" in repr(c.diff("quick")).splitlines()[0]


def test_it_stops_once_the_answer_is_clear():
    c, table = compared(100, slow=lambda: time.sleep(0.02), quick=lambda: None)
    assert table.verdict.quick == "faster"
    assert 12 <= table.rounds.quick < 500
    assert "quick is" in words(c).partition("faster than slow")[0]


def test_the_order_is_random_and_nothing_of_the_users_is_disturbed():
    x, order = jnp.ones(3), []
    double = jax.jit(lambda x: x * 2)
    double(x)
    with nbprof.profile() as p:
        pass

    def variant(name):
        return lambda: (order.append(name), time.sleep(0.002), double(x))[-1]

    before, generator = state_of_process(), random.getstate()
    with counting_compiles() as compiles:
        compared(0.3, a=variant("a"), b=variant("b"))
    runs = {len(list(run)) for _, run in itertools.groupby(order[8:-2])}
    assert len(runs) > 1
    assert (differences(before), compiles) == ([], [])
    assert random.getstate() == generator
    assert nbprof.last() is p


@jax.jit
def wasteful(x):
    return jnp.sort(x[:, None] * x)[:, 0]


def test_the_peak_has_the_temporaries():
    x = jnp.ones(1000)
    c, table = compared(before=lambda: wasteful(x), after=lambda: x * x)
    temporaries = wasteful.lower(x).compile().memory_analysis().temp_size_in_bytes
    assert temporaries >= 4_000_000
    assert list(table.peak_bytes) == [temporaries + 4000, 4000]
    assert table.same_result.after
    assert c.diff("after").peak_bytes == tuple(table.peak_bytes)
    with pytest.raises(nbprof.Error, match="Did you mean after"):
        c.diff("aftr")


@MEASURES_TIME
def test_the_diff_has_the_line_that_changed():
    x = jnp.ones(3000)  # The host can lose its core for the whole of a sort of a few milliseconds.
    c, _ = compared(before=lambda: wasteful(x), after=lambda: x * x)
    assert c.diff().lines().query("changed").code.str.contains("sort").any()


def test_a_result_that_differs_is_in_the_title_with_its_place():
    x = jnp.zeros(4)
    c, table = compared(before=lambda: {"w": x}, after=lambda: {"w": x.at[2].set(0.5)})
    assert list(table.loc["after", "same_result":"difference_at"]) == [False, 0.5, "result['w'][2]"]
    assert "but its result differs" in repr(c).splitlines()[0]
    assert "result[&#x27;w&#x27;][2]" in c._repr_html_()


def test_a_result_that_changes_by_itself_is_not_blamed_on_the_variant(capsys):
    counter = itertools.count()

    def count():
        print("called")
        return next(counter)

    c, table = compared(a=count, b=count)
    assert table.same_result.b is None
    assert "b gives another result each time" in words(c)
    assert capsys.readouterr().out == "called\n" * 2


def test_a_variant_that_compiles_on_every_round_is_reported():
    x = jnp.ones(3)
    c, table = compared(once=lambda: x * 3, always=lambda: jax.jit(lambda x: x * 3)(x))
    assert list(table.compiling_rounds) == [0, table.rounds.always]
    assert "always compiles `<lambda>` on every round" in words(c)


@pytest.mark.parametrize("calls", [0, 2, 12])
def test_a_variant_that_raises_drops_out_and_the_others_go_on(calls):
    left = iter(range(calls))

    def pause():
        time.sleep(0.005)

    def failing():
        pause()
        return next(left)

    c, table = compared(0.4, a=pause, bad=failing, b=pause)
    assert "bad raised an error at test_compare.py" in table.error.bad
    assert "StopIteration" in words(c)
    assert table.verdict.bad == "undecided"
    assert table.rounds.b > table.rounds.bad
    assert not math.isnan(table.ratio.b)
    with pytest.raises(nbprof.Error, match="no profile of bad"):
        c.diff("bad")


def test_without_its_baseline_a_variant_keeps_its_time():
    c, table = compared(bad=lambda: 1 / 0, good=lambda: 1)
    assert "No comparison: bad failed" in repr(c)
    assert table.median_s.good > 0
    assert math.isnan(table.ratio.good)


def test_a_donated_array_is_put_back_for_the_others_and_for_the_user():
    x = jnp.arange(1000.0) + 1
    copying, donating = jax.jit(lambda x: x + 1), jax.jit(lambda x: x + 1, donate_argnums=0)
    c, table = compared(copying=lambda: copying(x), donating=lambda: donating(x))
    assert list(table.error) == ["", ""]
    assert table.same_result.donating
    assert list(table.peak_bytes) == [4000, 0]
    assert "donating donates 4.0 kB" in words(c)
    np.testing.assert_array_equal(x, np.arange(1000) + 1)
    assert donating._cache_size() == 1


def test_a_variant_that_carries_its_own_state_needs_nothing_put_back():
    step, state = jax.jit(lambda x: x + 1, donate_argnums=0), {"x": jnp.zeros(9) + 1}
    c, table = compared(a=lambda: state.update(x=step(state["x"])), b=lambda: None)
    assert table.error.a == ""
    assert "donates" not in words(c)


def test_an_array_that_is_gone_already_gets_a_clear_message():
    x = jnp.ones(3) + 1
    jax.jit(lambda x: x + 1, donate_argnums=0)(x)
    _, table = compared(a=lambda: 1, stale=lambda: x + 1, b=lambda: 1)
    assert "stale used an array that had been donated" in table.error.stale
    assert table.rounds.b


def test_an_interrupt_ends_it_with_what_there_is():
    left = iter(range(20))

    def interrupted():
        time.sleep(0.005)
        if next(left, None) is None:
            raise KeyboardInterrupt

    before = state_of_process()
    c, table = compared(100, a=lambda: time.sleep(0.005), b=interrupted)
    assert "b was interrupted in round 17" in words(c)
    assert list(table.rounds) == [16, 16]
    assert differences(before) == []


@pytest.mark.parametrize(
    ("variants", "seconds", "message"),
    [
        ([len, len], 1, "two or more functions by name"),
        ({"a": len}, 1, "two or more"),
        ({"a": int, "b": 3}, 1, "lambda:"),
        ({"a": int, 2: int}, 1, "must be a text"),
        ({"a": int, "b": lambda: (yield)}, 1, "would not run its body"),
        *(({"a": int, "b": int}, bad, "seconds") for bad in (0, math.nan, math.inf, "1", True)),
    ],
)
def test_bad_input_is_refused(variants, seconds, message):
    with pytest.raises(nbprof.Error, match=message):
        nbprof.compare(variants, seconds=seconds)


def test_it_does_not_run_inside_a_profile():
    with nbprof.profile(), pytest.raises(nbprof.Error, match="distort"):
        compared(a=int, b=int)


def test_it_is_saved_as_a_page_or_as_json_and_names_stay_text(tmp_path):
    c = nbprof.compare({"a": int, f"{NASTY}\x1b[2J": int}, seconds=BRIEF)
    c.save(tmp_path / "c.html")
    c.save(tmp_path / "c.json")
    page = (tmp_path / "c.html").read_text()
    assert ("nbprof-comparison" in page, "nbprof-diff" in page, "<img" in page) == (
        True,
        True,
        False,
    )
    assert "\x1b" not in repr(c)
    saved = json.loads((tmp_path / "c.json").read_text())["variants"]
    assert [row["median_s"] for row in saved] == list(c.table().median_s)
    with pytest.raises(nbprof.Error, match=r"\.html or \.json"):
        c.save(tmp_path / "c.nbprof")
