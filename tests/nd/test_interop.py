import collections

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pandas as pd
import pytest

from nbprof import nd
from tests.nd.helpers import real_order, refused, same

GRID = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.fixture(params=["C", "F", "view"])
def x(request):
    return nd.array(GRID.T).T if request.param == "view" else nd.array(GRID, order=request.param)


def test_it_passes_through_jit_and_vmap(x):
    doubled = jax.jit(lambda a: a * 2)(x)
    assert isinstance(doubled, nd.NDArray)
    assert doubled.order == real_order(doubled)
    doubled[0] += 1
    same(doubled, GRID * 2 + [[1], [0]])
    same(jax.jit(lambda a: jnp.tanh(a.T @ a).at[0].set(0))(x)[1:], np.tanh(GRID.T @ GRID)[1:])
    same(jax.vmap(lambda row: row[::-1].cumsum())(x), GRID[:, ::-1].cumsum(1))
    assert jax.eval_shape(nd.transpose, x).shape == (3, 2)


@pytest.mark.parametrize(
    "loss",
    [lambda a: (a * a).sum(), lambda a: jnp.sum(a**2), lambda a: nd.dot(a.ravel(), a.ravel())],
)
def test_it_passes_through_grad(x, loss):
    gradient = jax.grad(loss)(x)
    assert isinstance(gradient, nd.NDArray)
    same(gradient, 2 * GRID)
    same(x, GRID)


def test_a_traced_function_can_write_to_its_own_copy(x):
    def loss(a):
        a[0, 1:] *= a[1, 0]
        scratch = nd.zeros(2)
        scratch[0] = a[0, 2]
        return scratch.sum()

    for gradient in (jax.grad(loss), jax.jit(jax.grad(loss))):
        same(gradient(x), [[0, 0, 3], [2, 0, 0]])
    same(x, GRID)


def test_it_is_a_carry_with_traced_positions():
    def body(i, carry):
        carry[i] = carry[i - 1] + 2
        return carry

    assert jax.lax.fori_loop(1, 4, body, nd.zeros(4)).tolist() == [0, 2, 4, 6]


def test_a_traced_write_to_an_outside_array_is_refused_and_leaves_it_usable(x):
    def leak(value):
        x[0] = value
        return value

    for transform in (jax.jit, jax.grad):
        with refused(RuntimeError, "cannot reach an array from outside"):
            transform(leak)(1.0)
    same(x + 1, GRID + 1)


def test_optax_trains_a_tree_of_them():
    params, optimizer = {"w": nd.ones(3)}, optax.adam(0.5)
    gradients = jax.grad(lambda p: (p["w"] ** 2).sum())(params)
    updates, _ = optimizer.update(gradients, optimizer.init(params))
    same(optax.apply_updates(params, updates)["w"], [0.5] * 3, 1e-4)
    same(jax.jacobian(nd.square)(nd.array([1.0, 2.0])), [[2, 0], [0, 4]])


def test_jnp_and_numpy_take_it_and_give_their_own_arrays(x):
    for module, kind in ((jnp, jax.Array), (np, np.ndarray)):
        made = [module.sin(x), module.sum(x, axis=0), module.concatenate([x, x]), module.asarray(x)]
        expected = [np.sin(GRID), GRID.sum(0), np.concatenate([GRID, GRID]), GRID]
        for ours, theirs in zip(made, expected, strict=True):
            assert isinstance(ours, kind)
            same(ours, theirs)
    same(jnp.ones(3) + x, GRID + 1)
    same(x + jnp.ones(3), GRID + 1)
    same(np.stack(collections.deque([x, x]))[1], GRID)
    assert np.allclose(x, GRID)
    assert np.shape(x) == pd.DataFrame(np.asarray(x)).shape == (2, 3)


def test_adding_it_to_a_numpy_array_in_place_writes_to_that_array(x):
    total = before = np.ones((2, 3), np.float32)
    total += x
    assert total is before
    same(total, GRID + 1)


def test_it_behaves_as_a_python_sequence(x):
    assert [row.tolist() for row in x] == GRID.tolist()
    assert (len(x), 4 in x, 9 in x, x == None) == (2, True, False, False)  # noqa: E711
    assert repr(nd.array([1, 2])) == "NDArray([1, 2], dtype=int32, device=cpu(0))"
    assert str(x) == str(GRID)
