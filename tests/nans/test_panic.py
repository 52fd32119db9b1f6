"""A panic waits for the code that can still drop a bad value, however that is spelled."""

import jax
import jax.numpy as jnp
import pytest

import nbprof
from tests.helpers import run

SET_UP = """
import functools, optax
from jax.numpy import where as pick
x = jnp.array([-0.5, 1, 4])
def clean(y): return jnp.where(x > 0, y, 0)
def outer(y): return clean(y)
jitted = jax.jit(clean)
zeroed = functools.partial(jnp.nan_to_num, nan=0)
steps = [jnp.sin, clean]
class Cleaner:
    def __init__(self): self.act = clean
    def __call__(self, y): return self.act(y)
cleaner = Cleaner()
def select(y): return y
def where(y): return y
"""
DROPS = [
    "jnp.where(x > 0, jnp.log(x), 0)",
    "y = jnp.log(x); z = jnp.where(x > 0, y, 0)",
    "y = jnp.log(x); jnp.where(x > 0, y, 0)",
    "y = jnp.log(x)\npick(x > 0, y, 0)",
    "y = jnp.log(x)\nouter(y)",
    "y = jnp.log(x)\njitted(y)",
    "y = jnp.log(x)\nzeroed(y)",
    "y = jnp.log(x)\ncleaner(y)",
    "y = jnp.log(x)\nfor step in steps:\n    y = step(y)",
    "y = jnp.log(x)\nlist(map(jnp.nan_to_num, [y]))",
    "list(map(clean, map(jnp.log, [x])))",
    "[clean(y) for y in [jnp.log(x)]]",
    "y = jnp.log(x)\ndef later(y):\n    return pick(x > 0, y, 0)\nlater(y)",
    "y = jnp.log(x)\nfrom jax.numpy import nansum as total\ntotal(y)",
    "zero = optax.zero_nans()\ny = jnp.log(x)\nzero.update(y, None)",
]
KEEPS = [
    "y = jnp.log(x)\nwent_on = 'where(x)'",
    "y = jnp.log(x)\nwent_on = 1\nselect(y)",
    "y = jnp.log(x)\nwent_on = 1\nwhere(y)",
    "y = jnp.log(x)\nwent_on = 1\ndef unused(y):\n    return jnp.where(x > 0, y, 0)",
    "y = jnp.log(x)\nwent_on = 1\nif False:\n    jnp.where(x > 0, y, 0)",
    "y = jnp.log(clean(x) - 1)\nwent_on = 1",
]


def start_magic(shell, body):
    run(shell, f"%%opprof -q --panic --kernels off\n{body}")


def start_earlier(shell, body):
    """IPython compiles each statement of a bare cell by itself."""
    run(shell, "import nbprof; nbprof.start(panic=True, kernels='off')")
    try:
        run(shell, body)
    finally:
        nbprof.stop()


def start_in_a_function(shell, body):
    indented = "".join(f"    {line}\n" for line in body.splitlines())
    run(shell, f"def work():\n    global went_on\n{indented}")
    start_magic(shell, "work()")


STARTS = [start_magic, start_earlier, start_in_a_function]


@pytest.mark.parametrize("start", STARTS)
def test_a_value_that_later_code_drops_does_not_raise(shell, start):
    run(shell, SET_UP)
    for body in DROPS:
        start(shell, body)
        assert not [f for f in nbprof.last().findings if f.kind == "nan"], body


@pytest.mark.parametrize("start", STARTS)
def test_what_only_looks_like_a_where_does_not_delay_the_panic(shell, start):
    run(shell, SET_UP)
    for body in KEEPS:
        with pytest.raises(FloatingPointError):
            start(shell, body)
        assert "went_on" not in shell.user_ns, body


def test_a_value_that_was_let_pass_raises_soon_after_it_is_freed():
    x, passes = jnp.array([-0.5, 1]), []

    def work():
        for at in range(50):
            passes.append(at)
            jnp.log(x)
        return jnp.where(x > 0, x, 0)

    with pytest.raises(FloatingPointError, match="log of"), nbprof.profile(panic=True):
        work()
    assert passes == [0, 1]


def test_looking_ahead_runs_none_of_the_users_code():
    touched = []

    class Lazy:
        @property
        def value(self):
            touched.append("property")

        def __getattr__(self, name):
            touched.append(name)

    def work(lazy):
        jnp.log(jnp.array(-1.0))
        return lazy.value, lazy.other.more

    with pytest.raises(FloatingPointError), nbprof.profile(panic=True, kernels="off"):
        work(Lazy())
    assert touched == []


def spelled_out(x):
    return jnp.arccos(x).sum()


def renamed(x, angle=jnp.arccos):
    return angle(x).sum()


def mapped(x):
    return sum(map(jnp.arccos, [x])).sum()


def test_the_cause_of_a_nan_does_not_depend_on_what_the_function_is_called():
    said = set()
    for cost in (spelled_out, renamed, mapped):
        with nbprof.profile(check="any", kernels="off") as p:
            jax.grad(cost)(jnp.ones(2))
        said.add((p.findings[0].title, p.findings[0].fix))
    [(title, fix)] = said
    assert "gradient of `arccos`" in title
    assert "jnp.clip" in fix
