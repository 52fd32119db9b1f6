"""A call that is well known takes a shortcut. None of these may change what is recorded."""

import gc
import threading
import weakref
from unittest import mock

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._capture import process
from tests.helpers import calls, events, heavy, matrix


def test_a_known_call_that_compiles_or_fails_is_heard_in_full():
    double, arrays = (
        jax.jit(lambda x: x + x[::-1]),
        [jnp.ones(3)] * 50 + [jnp.ones(5), jnp.ones(())],
    )
    with nbprof.profile() as p, pytest.raises(IndexError):  # noqa: PT012
        for x in arrays:
            double(x)

    assert calls(p) == {"<lambda>": 51}
    assert len(events(p, "compile")) == 2


@pytest.mark.parametrize("function", [jnp.sin, jax.jit(lambda x: jnp.tanh(x @ x))])
def test_one_numpy_argument_among_hundreds_of_arrays_is_found(function):
    host = np.ones((20, 20) if function is jnp.sin else (200, 200), np.float32)
    x = function(function(host))
    with nbprof.profile() as p:
        for argument in [x] * 300 + [host] + [x] * 300:
            function(argument)

    assert (p.ops().calls.sum(), events(p, "transfer").bytes.tolist()) == (601, [host.nbytes])


def test_one_line_keeps_its_functions_scopes_and_shapes_apart():
    x = jnp.cos(jnp.sin(jnp.ones(4)))
    for shapes in (False, True):
        with nbprof.profile(shapes=shapes) as p:
            for function, scope, value in [
                (jnp.sin, "a", 1.0),
                (jnp.sin, "a", x),
                (jnp.cos, "a", x),
            ]:
                for name in (scope, "b"):
                    with jax.named_scope(name):
                        for _ in range(30):
                            function(value)
        counts = events(p, "op").groupby(["name", "scope"]).size().to_dict()
        assert counts == {("sin", "a"): 60, ("sin", "b"): 60, ("cos", "a"): 30, ("cos", "b"): 30}
    assert sorted(p.ops(by="shape").calls) == [60, 60, 60]


def test_a_large_operand_after_tiny_ones_is_waited_for():
    scalar, large = jnp.float32(1) + 0, jnp.ones(20_000_000)
    jax.block_until_ready([jnp.linalg.norm(scalar), jnp.linalg.norm(large)])
    with nbprof.profile(kernels="off"):
        for x in [scalar] * 300 + [large] * 8:
            norm = jnp.linalg.norm(x)

    assert norm.is_ready()


def test_a_known_function_launches_nothing_while_jit_is_disabled():
    same, x = jax.jit(lambda x: x), jnp.ones(3)
    with nbprof.profile() as p:
        for is_disabled in [False] * 30 + [True] * 30:
            with jax.disable_jit(is_disabled):
                same(x)

    assert calls(p) == {"<lambda>": 30}


def test_a_wait_is_not_held_up_by_another_device_that_the_same_line_has_used():
    first, second = (jax.device_put(matrix(300), device) for device in jax.devices()[:2])
    slow = jax.jit(lambda m: jax.lax.fori_loop(0, 3000, lambda _, m: jnp.tanh(m @ m), m))
    slow = slow.lower(first).compile()
    jax.block_until_ready([heavy(first), heavy(second)])
    with nbprof.profile(kernels="off"):
        running = slow(first)
        results = [heavy(m) for m in (first, second)]
        results[1].block_until_ready()
        assert not running.is_ready()


def test_reading_a_running_profile_loses_no_call_of_another_thread():
    x, done, made = jnp.sin(jnp.ones(3)), threading.Event(), []

    def work():
        while not done.is_set():
            made.append(jnp.sin(x).shape)

    with nbprof.profile(kernels="off") as p:
        (worker := threading.Thread(target=work)).start()
        for _ in range(3):
            p.ops()
        done.set()
        worker.join()

    assert calls(p) == {"sin": len(made)}


def test_an_annotation_that_outlasts_a_profile_does_not_keep_its_session():
    with nbprof.profile():
        (annotation := jax.profiler.TraceAnnotation("open")).__enter__()
        session = weakref.ref(process.running.session)
    annotation.__exit__(None, None, None)
    gc.collect()

    assert session() is None


def test_a_patch_of_the_users_that_is_undone_inside_a_profile_does_not_blind_later_ones():
    x = jnp.ones(3)
    with mock.patch.object(type(x), "block_until_ready", lambda array: array):
        nbprof.start()
    nbprof.stop()
    with nbprof.profile() as p:
        x.block_until_ready()

    assert len(events(p, "sync")) == 1
