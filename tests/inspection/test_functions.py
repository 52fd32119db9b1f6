"""What `inspect` takes, and that it leaves all as it was."""

import functools
import math

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flax import linen, nnx
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

import nbprof
from nbprof._record import session

N = 64
PRODUCT = 2 * N**3
BYTES = 4 * N * N


def square(*, dtype=jnp.float32, **options):
    return jax.ShapeDtypeStruct((N, N), dtype, **options)


def figures(p):
    return p._trace.programs.figures(0)


def flops(p):
    return p.kernels().flops.sum()


def by_rows():
    return NamedSharding(Mesh(np.array(jax.devices()), ("rows",)), P("rows"))


def power(x, times, how="matmul"):
    y = x
    for _ in range(times):
        y = y @ x if how == "matmul" else y * x
    return y


@pytest.mark.parametrize("make", [square, lambda: np.ones((N, N)), lambda: jnp.ones((N, N))])
def test_a_plain_function_takes_any_kind_of_array_and_keeps_the_rest_static(make):
    p = nbprof.inspect(power)(make(), 3, how="matmul")
    assert flops(p) == 3 * PRODUCT
    assert figures(p).argument_bytes == BYTES
    assert p.ops().name.tolist() == ["power"]


def test_the_memory_is_what_xla_states_for_the_jitted_function():
    jitted = jax.jit(power, static_argnames=("times", "how"))
    stated = jitted.lower(square(), times=4).compile().memory_analysis()
    found = figures(nbprof.inspect(jitted)(square(), times=4))
    assert found.temp_bytes == stated.temp_size_in_bytes > 0
    assert found.result_bytes == stated.output_size_in_bytes


def test_donation_counts_and_deletes_nothing():
    x = jnp.ones((N, N))
    p = nbprof.inspect(jax.jit(lambda x: x + 1, donate_argnums=0))(x)
    assert figures(p).aliased_bytes == BYTES
    assert not x.is_deleted()


def test_partials_and_methods_keep_the_options_of_their_jit():
    class Trainer:
        @functools.partial(jax.jit, static_argnums=(0, 2), donate_argnums=1)
        def step(self, x, times):
            return power(x, times)

    p = nbprof.inspect(functools.partial(Trainer().step, times=2))(square())
    assert (flops(p), figures(p).aliased_bytes) == (2 * PRODUCT, BYTES)


def test_the_arrays_of_a_partial_are_arguments():
    p = nbprof.inspect(functools.partial(jnp.matmul, square()))(square())
    assert figures(p).argument_bytes == 2 * BYTES


def test_a_decorator_around_a_jitted_function_is_not_skipped():
    inner = jax.jit(lambda x: x @ x)

    @functools.wraps(inner)
    def twice(x):
        return inner(inner(x))

    assert flops(nbprof.inspect(twice)(square())) == 2 * PRODUCT


@pytest.mark.parametrize("stage", ["trace", "lower", "compile"])
def test_a_stage_needs_no_arguments(stage):
    staged = jax.jit(power, static_argnums=1).trace(square(), 2)
    staged = staged if stage == "trace" else staged.lower()
    p = nbprof.inspect(staged.compile() if stage == "compile" else staged)()
    assert flops(p) == 2 * PRODUCT
    assert set(p.kernels().file) == {__file__}


def test_a_stage_says_that_it_ignores_arguments():
    inspected = nbprof.inspect(jax.jit(jnp.sin).lower(square()).compile())
    assert "are ignored" in inspected(np.ones(3)).notes[-1]
    assert "are ignored" not in inspected().notes[-1]


@pytest.mark.parametrize("where", ["argument", "jit"])
def test_shardings_divide_the_memory_and_not_the_flops(where):
    def product(x, w):
        return x @ w

    if where == "jit":
        p = nbprof.inspect(jax.jit(product, in_shardings=(by_rows(), None)))(square(), square())
    else:
        p = nbprof.inspect(product)(square(sharding=by_rows()), square())
    assert figures(p).result_bytes == BYTES / 4
    assert flops(p) == PRODUCT
    assert len(p.devices()) == 4


def test_a_model_far_too_large_takes_no_memory():
    def loss(weights, x):
        for w in weights:
            x = jnp.tanh(x @ w)
        return x.sum()

    wide = jax.ShapeDtypeStruct((400_000, 400_000), jnp.float32)
    before = len(jax.live_arrays())
    p = nbprof.inspect(jax.grad(loss))([wide] * 3, wide)
    assert len(jax.live_arrays()) <= before
    assert figures(p).total_bytes > 7 * 4 * 400_000**2


def test_an_equinox_function_takes_shapes_and_keeps_its_donation():
    @eqx.filter_jit(donate="all")
    def scale(layer, factor):
        return jax.tree.map(lambda w: w * factor, layer)

    layer = eqx.filter_eval_shape(eqx.nn.Linear, N, N, use_bias=False, key=jax.random.key(0))
    p = nbprof.inspect(scale)(layer, 0.5)
    assert figures(p).aliased_bytes == BYTES
    assert p.ops().name.tolist() == ["scale"]


def test_an_equinox_function_takes_sharded_shapes_and_says_what_is_lost():
    p = nbprof.inspect(eqx.filter_jit(lambda x: x * 2))(square(sharding=by_rows()))
    assert figures(p).argument_bytes == BYTES / 4
    assert any("donates" in note for note in p.notes)


@pytest.mark.parametrize("library", ["equinox", "nnx", "linen"])
def test_a_model_is_a_function_whose_weights_are_arguments(library):
    key, x = jax.random.key(0), square()
    if library == "equinox":
        p = nbprof.inspect(eqx.nn.Linear(N, N, use_bias=False, key=key))(x)
    elif library == "nnx":
        p = nbprof.inspect(nnx.eval_shape(nnx_layer))(x)
    else:
        model = linen.Dense(N, use_bias=False)
        p = nbprof.inspect(model.apply)(jax.eval_shape(model.init, key, x), x)
    assert (flops(p), figures(p).argument_bytes) == (PRODUCT, 2 * BYTES)


def nnx_layer():
    return nnx.Linear(N, N, use_bias=False, rngs=nnx.Rngs(0))


@pytest.mark.parametrize("jit", [nnx.jit, lambda function: function], ids=["jitted", "plain"])
def test_what_a_step_changes_in_place_is_counted_and_not_changed(jit):
    def step(model, optimizer, x):
        loss, gradients = nnx.value_and_grad(lambda model: (model(x) ** 2).sum())(model)
        optimizer.update(model, gradients)
        return loss

    model = nnx_layer()
    optimizer = nnx.Optimizer(model, optax.sgd(0.1), wrt=nnx.Param)
    before = np.array(model.kernel[...])
    p = nbprof.inspect(jit(step))(model, optimizer, square())
    assert flops(p) >= 2 * PRODUCT
    assert (model.kernel[...] == before).all()
    assert optimizer.step[...] == 0


def test_nothing_runs():
    heard = []

    def noisy(x):
        jax.debug.callback(heard.append, x)

    p = nbprof.inspect(noisy)(jnp.ones(3))
    jax.effects_barrier()
    assert heard == []
    assert len(p.kernels())


def test_a_later_call_is_traced_as_if_nothing_had_happened():
    settings = {"factor": 2}

    def scale(x):
        return x * settings["factor"]

    jitted, x = jax.jit(scale), jnp.ones(3)
    nbprof.inspect(scale)(x)
    nbprof.inspect(jitted)(x)
    settings["factor"] = 5
    with nbprof.profile() as p:
        y = jitted(x)
    assert y.tolist() == [5, 5, 5]
    assert not p._trace.compiles.change.any()


def test_a_function_that_has_run_does_not_compile_again_and_is_still_measured():
    jitted, x = jax.jit(lambda x: x * 3), jnp.ones(3)
    jitted(x)
    p = nbprof.inspect(jitted)(x)
    assert len(p._trace.compiles) == 1
    assert p.findings == []
    with nbprof.expect(compiles=0):
        jitted(x)


def test_a_running_profile_does_not_see_it():
    x = jnp.ones((N, N))
    x + x
    with nbprof.profile() as outer:
        inner = nbprof.inspect(power)(x, 2)
        x + x
    assert outer.ops().name.tolist() == ["add"]
    assert outer.breakdown()["compile"] == 0
    assert flops(inner) == 2 * PRODUCT
    assert math.isnan(inner.wall_s)
    assert nbprof.last() is outer


@pytest.mark.parametrize("use", [lambda x: x if x.sum() > 0 else -x, np.sort, lambda x: x[x > 0]])
def test_a_plain_function_that_needs_values_is_refused_with_its_line(use):
    def needy(x):
        return use(x)

    with pytest.raises(nbprof.Error, match=r"cannot compile needy.* at test_functions.py:\d+"):
        nbprof.inspect(needy)(square())


def test_a_refusal_names_the_line_that_needs_values_and_not_the_cleanup_after_it():
    def needy(x):
        try:
            return np.sort(x)
        finally:
            del x

    with pytest.raises(nbprof.Error, match=r"\(return np.sort\(x\)\)"):
        nbprof.inspect(needy)(square())


@pytest.mark.parametrize("jit", [jax.jit, eqx.filter_jit, nnx.jit, lambda function: function])
def test_the_users_own_error_passes_unchanged(jit):
    def broken(x):
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine") as caught:
        nbprof.inspect(jit(broken))(square())
    assert type(caught.value) is KeyError
    assert not session.running


@pytest.mark.parametrize("given", [None, 3, np.ones(3)])
def test_what_is_not_a_function_is_refused(given):
    with pytest.raises(nbprof.Error, match="takes a function"):
        nbprof.inspect(given)
