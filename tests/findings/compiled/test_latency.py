"""Loops of tiny passes, solvers and callbacks, each with the fix that fits it."""

import math

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.experimental import io_callback
from jax.experimental.ode import odeint

from nbprof._analysis.findings.compiled import latency
from tests.findings.compiled.helpers import MAX_FIX_CHARACTERS, array, program_of, words

N = 2000


def found_in(function, *arguments):
    found = list(latency.diagnose(program_of(function, *arguments)))
    assert all(len(one.fix) <= MAX_FIX_CHARACTERS for one in found)
    assert not [one for one in found if "nan " in words(one) or "unknown" in words(one)]
    return found


def check_marks(function, *arguments, marks):
    """Each line that ends in one of `marks` gets its words, and no other line gets any."""
    found = found_in(function, *arguments)
    said = [(one.location.code.rpartition("# ")[2], words(one)) for one in found]
    assert {mark for mark, _ in said} == set(marks)
    assert [(mark, text) for mark, text in said if marks[mark] not in text] == []
    return found


def test_independent_passes_get_the_op_on_whole_arrays():
    def loops(x, index, n):
        def write(i, out):
            return out.at[i].set(jnp.sin(x[i]))

        def in_place(i, out):
            return out.at[i].set(jnp.sin(out[i]))

        def count(bins, at):
            return bins.at[at].add(1), None

        def add_positive(i, total):
            return lax.cond(x[i] > 0, lambda: total + x[i], lambda: total)

        def add_row(i, total):
            return lax.fori_loop(0, 50, lambda j, total: total + x[i] * x[j], total)

        def largest(top, value):
            return jnp.maximum(top, value), None

        return (
            lax.fori_loop(0, N, write, x),  # write
            lax.fori_loop(0, n, in_place, x),  # in place
            lax.scan(count, jnp.zeros(8), index),  # scatter
            lax.fori_loop(0, N, add_positive, 0.0),  # branch
            lax.fori_loop(0, 50, add_row, 0.0),  # nested
            lax.scan(largest, 0.0, x),  # max
        )

    marks = {"write": "`out = f(x)`", "in place": "`out = f(x)`", "scatter": "segment_sum"}
    marks |= {"branch": "`jnp.sum`", "nested": "`jnp.sum`", "max": "`jnp.max`"}
    whole = {"dtype": jnp.int32}
    found = check_marks(loops, array(N), array(N, **whole), array(**whole), marks=marks)
    assert len(found) == len(marks)


def test_passes_that_need_each_other_are_not_called_independent():
    def loops(x, matrix):
        def average(mean, value):
            return (0.9 * mean + 0.1 * value,) * 2

        def turn(state, value):
            return matrix @ state + value, state

        def squash(state, value):
            return jnp.tanh(state + value), None

        def from_previous(i, out):
            return out.at[i].set(jnp.sin(out[i - 1]))

        def add_until_full(total, value):
            return jnp.where(total < 9, total + value, total), None

        def is_short(state):
            return state[1] < 9

        def add_next(state):
            return state[0] + 1, state[1] + x[state[0]]

        return (
            lax.scan(average, 0.0, x),  # linear
            lax.scan(turn, x[:2], x),  # matrix
            lax.scan(squash, 0.0, x),  # sequential
            lax.fori_loop(1, N, from_previous, x),  # sequential
            lax.scan(add_until_full, 0.0, x),  # sequential
            lax.while_loop(is_short, add_next, (0, 0.0)),  # while
        )

    marks = {"linear": "associative_scan(lambda", "matrix": "`a @ carry + b`"}
    marks |= {"sequential": "bound by latency", "while": "looser tolerance"}
    found = check_marks(loops, array(N), array(2, 2), marks=marks)
    assert len(found) == 6
    assert all(math.isnan(one.saving) and one.is_general for one in found)


def test_few_passes_large_passes_and_loops_of_jax_are_left_alone():
    def loops(x, large):
        return (
            lax.fori_loop(0, 20, lambda i, total: total + x[i], 0.0),
            lax.fori_loop(0, N, lambda _, state: jnp.tanh(state @ large), large),
            lax.scan(lambda total, value: (total + jnp.sin(large * value), None), large, x),
            jnp.searchsorted(x, x[0]),
        )

    assert found_in(loops, array(N), array(128, 128)) == []


@pytest.mark.parametrize("transform", [lambda f: f, jax.grad], ids=["forward", "gradient"])
def test_only_the_product_with_the_input_can_leave_a_recurrent_loop(transform):
    def run(w, u, inputs):
        def advance(state, x):
            given = jnp.einsum("i,ij->j", 2 * x, w)  # input
            return jnp.tanh(given + state @ u), None

        return lax.scan(advance, inputs[0], inputs)[0].sum()

    [found] = found_in(transform(run), array(16, 16), array(16, 16), array(64, 16))
    assert found.location.code.endswith("# input")
    assert "64 passes" in found.title
    assert math.isnan(found.saving)


def test_callbacks_are_priced_only_where_the_fix_is_sure():
    def calls(x):
        def each_pass(state, i):
            jax.debug.print("{}", state)  # pass
            lax.cond(i % 50 == 0, lambda: io_callback(print, None, i), lambda: None)  # rare
            return jax.pure_callback(np.sin, state, state), None  # needed

        def each_chunk(_, state):
            jax.debug.callback(print, state)  # chunk
            return lax.fori_loop(0, 20, lambda _, state: jnp.cos(state), state)

        def each_item(value):
            batched = jax.pure_callback(np.cos, value, value, vmap_method="expand_dims")
            return jax.pure_callback(np.sin, value, batched, vmap_method="sequential")  # item

        def printed(value):
            jax.debug.print("{}", value)  # printed

        jax.debug.print("{}", x)
        jax.vmap(printed)(x[:6])
        state = lax.scan(each_pass, x[0], jnp.arange(N))[0]
        return lax.fori_loop(0, 200, each_chunk, state), jax.vmap(each_item)(x)

    marks = {"pass": "every 100th pass", "rare": "some passes", "needed": "`jax.numpy`"}
    marks |= {"chunk": "more rarely", "item": "2,000 items", "printed": "6 items"}
    found = check_marks(calls, array(N), marks=marks)
    priced = [one.location.code.rpartition("# ")[2] for one in found if one.saving > 0]
    assert sorted(priced) == ["item", "pass"]


def test_a_check_of_equinox_is_no_callback_in_each_pass():
    def checked(x):
        return lax.fori_loop(0, N, lambda _, x: eqx.error_if(jnp.cos(x), x > 2, "large"), x)

    [found] = found_in(checked, array())
    assert found.kind == "loop-latency"
    assert "EQX_ON_ERROR" in found.fix


def test_the_loops_of_odeint_are_one_solver():
    [found] = found_in(lambda y, times: odeint(lambda y, _: -y, y, times), array(2), array(N))
    assert "`odeint`" in found.title
    assert "implicit" in found.fix
    assert math.isnan(found.saving)


# Diffrax and NumPyro are told by the names of their functions, so these stand in for them.
class PIDController:
    def adapt_step_size(self, y):
        return y / 2


def root_find(y):
    return jnp.cos(y)


def diffeqsolve(y, *parts, rows=1):
    def step(state):
        count, y, saved = state
        for part in parts:
            y = part(y)
        return count + 1, y, saved.at[count].set(y)

    def goes_on(state):
        return (state[1] > 0) & (state[0] < 4096)

    return lax.while_loop(goes_on, step, (0, y, jnp.zeros(rows)))


def _iterative_build_subtree(y):
    return lax.while_loop(lambda y: y > 0, jnp.log, y)


def build_tree(y):
    return lax.while_loop(lambda y: y < 9, lambda y: _iterative_build_subtree(y) + 1, y)


@pytest.mark.parametrize(
    ("solve", "fixes"),
    [
        (lambda y: diffeqsolve(y, PIDController().adapt_step_size), ["likely stiff"]),
        (lambda y: diffeqsolve(y, root_find, PIDController().adapt_step_size), ["Tsit5"]),
        (lambda y: diffeqsolve(y, jnp.sin, rows=4096), ["SaveAt(ts=ts)", "raise `dt0`"]),
        (build_tree, ["LocScaleReparam"]),
    ],
    ids=["explicit", "implicit", "fixed steps that are all saved", "NUTS"],
)
def test_a_solver_gets_the_advice_for_its_parts(solve, fixes):
    found = found_in(solve, array())
    assert len(found) == len(fixes)
    assert all(fix in one.fix for one, fix in zip(found, fixes, strict=True))
    assert all(math.isnan(one.saving) for one in found)
