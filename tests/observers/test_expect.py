import functools
import gc
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from tests.helpers import calls, events, here


def failure(work, **bounds):
    with pytest.raises(AssertionError) as caught, nbprof.expect(**bounds):
        work()
    assert isinstance(caught.value, nbprof.Error)
    return str(caught.value)


def test_a_block_at_its_bounds_passes_and_one_past_them_fails(x):
    def work():
        for _ in range(3):
            float(jnp.sin(x).sum())

    line = here() - 2
    with nbprof.expect(compiles=0, syncs=3, ops=6):
        work()
    message = failure(work, compiles=0, syncs=2, ops=5)

    assert "at most 2 syncs, but the block made 3" in message
    assert "at most 5 ops, but the block made 6" in message
    assert f"{__file__}:{line} in " in message
    assert "3 syncs from `float`\n    float(jnp.sin(x).sum())" in message
    assert "compile" not in message


@pytest.mark.parametrize(
    ("again", "cause"),
    [
        ((np.ones(5, "f4"), 1), "The shape of `batch` changed: `f32[4]`, `f32[5]`."),
        ((np.ones(4, "i4"), 1), "The dtype of `batch` changed: `f32[4]`, `i32[4]`."),
        ((np.ones(4, "f4"), 2), "Its static argument `depth` changed: `1`, `2`."),
    ],
)
def test_a_recompile_names_the_argument_that_changed_since_the_warm_up(again, cause):
    @functools.partial(jax.jit, static_argnums=1)
    def step(batch, depth):
        return batch * depth

    step(np.ones(4, "f4"), 1)
    message = failure(lambda: step(*again), compiles=0)

    assert "1 compile from `step`" in message
    assert cause in message
    assert "Fix: " in message


def test_a_first_compile_is_told_from_a_function_that_is_made_each_time(x):
    kept = jax.jit(lambda x: x + 3)

    assert "Run it once before the block" in failure(lambda: kept(x), compiles=0)
    assert "new function object" in failure(lambda: jax.jit(lambda x: x + 4)(x), compiles=0)


def test_a_jitted_function_comes_before_the_eager_ops_that_follow_it(x):
    step = jax.jit(lambda x: x[:7] + 5)

    def work():
        y = step(x)
        jnp.arcsinh(jnp.log1p(y))

    lines = failure(work, compiles=0).splitlines()

    assert lines[2].strip() == "y = step(x)"
    assert lines[5].endswith("2 compiles from `log1p`, `arcsinh`")
    assert "outside `jit`" in lines[7]


def test_it_nests_in_a_profile_and_in_itself_and_counts_as_a_profile_does(x):
    bound = nbprof.expect(ops=2, syncs=1)
    with nbprof.profile(kernels="off") as p:
        jnp.sin(x)
        with bound:
            jnp.sin(x)
            assert "block made 1" in failure(lambda: np.asarray(jnp.cos(x)), ops=0)
        with bound:
            jnp.cos(x)
    with nbprof.expect(ops=0):
        pass

    assert calls(p) == {"sin": 2, "cos": 2}
    assert len(events(p, "sync")) == 1
    assert nbprof.last() is p


def test_it_counts_through_a_profile_inside_it_and_on_other_threads(x):
    def work():
        jnp.sin(x)
        with nbprof.profile(kernels="off"), ThreadPoolExecutor(1) as pool:
            pool.submit(jnp.sin, x).result()
            nbprof.pause()
            jnp.sin(x)
        jnp.sin(x)

    assert "block made 4" in failure(work, ops=3)
    assert calls(nbprof.last()) == {"sin": 1}


def test_memory_is_bounded_at_its_peak_above_what_was_there(x):
    held = jnp.ones(250_000)

    def work():
        results = [jnp.sin(held) for _ in range(3)]
        with nbprof.profile(kernels="off"), nbprof.expect(memory_bytes=1e6):
            results.append(jnp.cos(held))
        results.clear()

    gc.collect()
    with nbprof.expect(memory_bytes=4_000_000):
        work()
    heading, first, code, second, _ = failure(work, memory_bytes=3.5e6).splitlines()

    assert "at most 3.5 MB of new arrays at once, but the block held 4.0 MB" in heading
    assert first.endswith("3.0 MB from `sin`")
    assert code.strip() == "results = [jnp.sin(held) for _ in range(3)]"
    assert second.endswith("1.0 MB from `cos`")


def test_the_blocks_own_error_comes_first(x):
    with pytest.raises(ZeroDivisionError), nbprof.expect(ops=0):
        jnp.sin(x), 1 / 0


@pytest.mark.parametrize(
    ("bounds", "reason"),
    [
        ({}, "needs a bound"),
        ({"compile": 0}, "Did you mean compiles"),
        *[({"ops": wrong}, "ops must be") for wrong in (-1, True, "3", float("nan"))],
    ],
)
def test_a_bound_that_could_not_fail_is_refused(bounds, reason):
    with pytest.raises(nbprof.Error, match=reason):
        nbprof.expect(**bounds)
