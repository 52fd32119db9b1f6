"""JAX 0.7 writes one stack for all calls of a function, and for all ops in a loop or a branch."""

import linecache

import jax
import jax.numpy as jnp
import pytest
from jax import lax

import nbprof


@jax.jit
def helper(x):
    return lax.erf(x) * x


def elsewhere(x):
    return jnp.where(x > 0, helper(x), 0)


def block(x, w):
    x = lax.tanh(x @ w)  # first layer
    return lax.tanh(x @ w.T)  # second layer


def one_pass(x):
    x = lax.sin(x)  # first sine
    x = lax.exp(x)
    return lax.sin(x)  # second sine


def branch(x):
    return lax.cos(x)  # cosine


def program(x, w, key):
    x = jnp.where(x > 0, x, 0)  # first where
    x = lax.log1p(x)
    x = jnp.where(x > 1, x, 0)  # second where
    x = lax.while_loop(lambda x: x[0, 0] < 1, one_pass, x)
    x = lax.cond(x[0, 1] > 0, branch, lax.neg, x)
    one = jax.random.split(key)  # first split
    other = jax.random.split(one[0])  # second split
    return jax.grad(lambda w: jax.checkpoint(block)(helper(x), w).sum())(w), other


@pytest.fixture(scope="module")
def ops():
    x, w = (jax.ShapeDtypeStruct(shape, jnp.float32) for shape in [(32, 16), (16, 24)])
    jax.eval_shape(elsewhere, x)  # JAX now has the stacks of this call.
    table = nbprof.inspect(program)(x, w, jax.random.key(0)).instructions()
    lines = map(linecache.getline, table.file, table.line)
    return table.assign(mark=[line.partition("# ")[2].strip() for line in lines])


@pytest.mark.parametrize(
    ("op", "marks"),
    [
        ("select", {"first where", "second where"}),
        ("sine", {"first sine", "second sine"}),
        ("cosine", {"cosine"}),
        ("xor", {"first split", "second split"}),
        ("tanh", {"first layer", "second layer"}),
    ],
)
def test_each_op_is_on_the_line_that_wrote_it(ops, op, marks):
    assert set(ops[ops.op == op].mark) == marks


def test_the_products_of_a_checkpoint_keep_their_lines_in_the_backward_pass(ops):
    products = ops[ops.op.isin(["dot", "matmul"]) & (ops.phase == "backward")]
    assert sorted(products.mark) == ["first layer", "second layer", "second layer"]


def test_no_op_is_on_a_line_of_another_program(ops):
    first = elsewhere.__code__.co_firstlineno
    assert not ops.line.isin([first, first + 1]).any()
