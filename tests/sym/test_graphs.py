import operator
import random

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from nbprof import nd, sym
from tests.helpers import counting_compiles, here
from tests.nd.helpers import refused, same

RNG = np.random.default_rng(0)
LEFT, RIGHT = RNG.normal(size=(2, 3)).astype("f"), RNG.normal(size=(3, 4)).astype("f")
A, B = sym.var("A"), sym.var("B")


@pytest.fixture
def product():
    return sym.dot(A, B).bind(nd.cpu(1), A=(2, 3), B=(3, 4))


def test_forward_and_backward_run_on_the_bound_device(product):
    cotangent = RNG.normal(size=(2, 4))
    out = product.forward(B=nd.array(RIGHT, order="F"), A=LEFT.tolist())
    gradients = product.backward(cotangent)

    same(out, LEFT @ RIGHT)
    same(gradients["A"], cotangent @ RIGHT.T)
    same(gradients["B"], LEFT.T @ cotangent)
    same(product.backward()["B"], LEFT.T @ np.ones((2, 4)))
    assert {(type(x), x.device) for x in (out, *gradients.values())} == {(nd.NDArray, nd.cpu(1))}


def test_bind_compiles_once_and_backward_once_more():
    a, b, cotangent = nd.array(LEFT), nd.array(RIGHT), nd.ones((2, 4))
    with counting_compiles() as compiled:
        run = sym.tanh(A @ B).bind(nd.cpu(0), A=a, B=(3, 4))
        after_bind = len(compiled)
        for _ in range(3):
            run.forward(A=a, B=jnp.asarray(b))
        assert len(compiled) == after_bind
        for _ in range(3):
            run.backward(cotangent)
    names = [name for event, name in compiled if event.endswith("backend_compile_duration")]
    assert names == ["jit(forward)", "jit(backward)"]


def random_expression(rng, module, terms):
    for _ in range(8):
        x, y = rng.choice(terms), terms[-1]
        builders = [
            lambda x, y: rng.choice([operator.add, operator.sub, operator.mul])(x, y),
            lambda x, y: module.tanh(x @ y.T),
            lambda x, y: 1 / (2 + y**2) - x.mean(axis=0),
            lambda x, y: module.where(x > 0.1, y, -x).clip(-1, 2),
            lambda x, y: module.concatenate([x[:1], y[::-1][1:]]),
            lambda x, y: y.reshape(-1)[np.array([[0, 1, 8]])] * x,
        ]
        terms.append(rng.choice(builders)(x, y))
    return terms[-1] + terms[0] * terms[1]


@pytest.mark.parametrize("seed", range(4))
def test_a_random_graph_agrees_with_jax_and_its_gradients(seed):
    a, b = np.random.default_rng(seed).normal(size=(2, 3, 3)).astype("f")
    run = random_expression(random.Random(seed), sym, [A, B]).bind(nd.cpu(), A=(3, 3), B=(3, 3))
    function = jax.jit(lambda *terms: random_expression(random.Random(seed), jnp, list(terms)))
    expected, pull_back = jax.vjp(function, a, b)

    same(run.forward(A=a, B=b), expected, 1e-4)
    for name, gradient in zip("AB", pull_back(a), strict=True):
        same(run.backward(a)[name], gradient, 1e-4)


def test_writes_after_forward_change_neither_the_gradient_nor_a_constant():
    a, constant = nd.full(2, 3.0), nd.full(2, 10.0)
    graph = constant * A**2
    constant += 1
    run = graph.bind(nd.cpu(0), A=2)
    out = run.forward(A=a)
    a += 1
    out += 1
    assert (out.tolist(), run.backward()["A"].tolist()) == ([91, 91], [60, 60])
    assert graph.bind(nd.cpu(2), A=2).forward(A=a).tolist() == [160, 160]


def test_a_graph_of_one_variable_returns_a_copy():
    x = nd.ones(2)
    out = sym.var("device").bind(nd.cpu(0), device=(2,)).forward(device=x)
    out += 1
    assert x.tolist() == [1, 1]


def test_variables_have_dtypes_and_integers_have_no_gradient():
    graph = (sym.var("table")[sym.var("rows")] * 2).sum()
    run = graph.bind(
        nd.cpu(),
        table=jax.ShapeDtypeStruct((3, 2), jnp.bfloat16),
        rows=jax.ShapeDtypeStruct((2,), jnp.int32),
    )
    assert run.forward(table=np.ones((3, 2)), rows=[2, 2]).dtype == jnp.bfloat16
    assert {k: v.tolist() for k, v in run.backward().items()} == {"table": [[0, 0], [0, 0], [4, 4]]}
    with refused(TypeError, "rows.*float32.*int32"):
        run.forward(table=np.ones((3, 2)), rows=[0.5, 1])


def test_variables_of_one_name_are_one_input():
    run = (sym.var("x") * sym.var("x")).bind(nd.cpu(), x=())
    assert (run.forward(x=3).item(), run.backward(1)["x"].item()) == (9, 6)


def test_a_shape_error_names_the_node_and_its_line():
    hidden, line = sym.dot(sym.tanh(A, name="squashed"), B, name="hidden"), here()
    graph = hidden.sum(axis=1)
    assert graph.infer_shape(A=(2, 3), B=(3, 4)) == (2,)
    said = rf"node hidden, built at .*py:{line}: .*float32\[2,3\] and float32\[4,4\].*squashed, B"
    with refused(ValueError, said):
        graph.infer_shape(A=(2, 3), B=(4, 4))
    with refused(ValueError, said):
        graph.bind(nd.cpu(), A=(2, 3), B=(4, 4))
    for node, kind in [
        (A[5], IndexError),
        (A.take([9]), IndexError),
        (A.sum(2), ValueError),
        (A * [1, 2], ValueError),
        (A.reshape(5), ValueError),
    ]:
        with refused(kind, f"node {node.name},"):
            node.infer_shape(A=(2, 3))


def test_misuse_is_explained(product):
    for call, kind, said in [
        (product.backward, RuntimeError, "Call forward first"),
        (lambda: product.forward(A=LEFT), TypeError, "No array was given for B"),
        (lambda: product.forward(A=LEFT, B=RIGHT, b=1), TypeError, "no variable b"),
        (lambda: product.forward(A=LEFT, B=LEFT), ValueError, r"B has the shape \(2, 3\)"),
        (lambda: jax.jit(lambda a: product.forward(A=a, B=RIGHT))(LEFT), RuntimeError, "jit"),
        (lambda: A.bind("cpu", A=1), ValueError, "not a device"),
        (lambda: A.infer_shape(A=(2, -1)), ValueError, "variable A"),
        (lambda: bool(A > 0), TypeError, "no values yet"),
        (lambda: list(A), TypeError, "no values yet"),
        (lambda: nd.sin(A), TypeError, "functions of sym"),
        (lambda: sym.var(3), ValueError, "A name is a string"),
    ]:
        with refused(kind, said):
            call()


def test_a_long_chain_and_a_wide_diamond_need_no_recursion():
    chain = diamond = A
    for _ in range(1500):
        chain = -chain
    for _ in range(60):
        diamond = diamond + diamond
    assert (chain + diamond).infer_shape(A=(2,)) == (2,)
