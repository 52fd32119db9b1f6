"""The products, convolutions and reductions whose metadata XLA drops."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import pytest
from jax import lax
from jax.scipy.signal import convolve2d

from nbprof._program import proto
from nbprof._program.module import Module
from tests.lines.programs import mark, origins, serialized, shares


def described(found, operation):
    return sorted((mark(x.stack), x.scope, x.phase, x.borrowed) for x in found if operation in x)


def edges(image, first, second):
    with jax.named_scope("across"):
        across = convolve2d(image, first, mode="same")  # across
    down = convolve2d(image, second, mode="same")  # down
    return jnp.sqrt(across**2 + down**2)


def test_convolutions_of_one_size_each_get_their_own_line_and_scope():
    assert described(origins(edges, (300, 300), (5, 5), (5, 5)), "convolution") == [
        ("across", "across", "forward", False),
        ("down", "", "forward", False),
    ]


def train(w, x):
    def loss(w):
        y = x @ w  # product
        return jnp.mean((y - 1) ** 2)

    return w - 0.1 * jax.grad(loss)(w)


@pytest.mark.parametrize(
    "program",
    [
        train,
        lambda w, x: jax.jit(train)(w, x) * 2,
        lambda w, x: lax.fori_loop(0, 9, lambda _, w: train(w, x), w),
    ],
    ids=["plain", "jitted", "in a loop"],
)
def test_a_product_and_its_gradient_keep_their_line_and_their_phases(program):
    module = Module(serialized(program, (300,), (2000, 300)))
    products = [op for op in module.graph.instructions.values() if op.opcode == "dot"]
    assert {
        op.shape.elements: (mark(source.stack), source.phase, source.is_inferred)
        for op in products
        for source in module.sources.own(op)
    } == {2000: ("product", "forward", False), 300: ("product", "backward", False)}


def test_without_the_jaxpr_a_line_is_right_or_marked_as_inferred():
    found = origins(train, (300,), (2000, 300), has_jaxpr=False)
    products = [one for one in found if one.operation == "dot"]
    assert len(products) == 2
    assert all(mark(one.stack) == "product" or one.borrowed for one in products)
    assert all(one.shares[0].is_inferred for one in products if one.borrowed)


def without_metadata(data, names):
    module = proto.parse(data)
    for computation in module.computations:
        for op in computation.instructions:
            if op.name in names:
                op.ClearField("metadata")
    return Module(module.SerializeToString())


def test_products_that_nothing_tells_apart_share_the_time_and_are_marked():
    def both(_, state):
        first, second, w = state
        first = first @ w  # first
        second = second @ w  # second
        return first, second, w

    data = serialized(lambda *state: lax.fori_loop(0, 9, both, state), *[(200, 200)] * 3)
    module = without_metadata(data, Module(data).graph.instructions)
    products = [x for x in map(module.origin, module.loops.places) if x.operation == "dot"]
    assert [(shares(x), x.borrowed) for x in products] == [
        ({"first": 0.5, "second": 0.5}, True)
    ] * 2


def test_all_that_a_cumulative_sum_becomes_is_on_its_line():
    def sums(x):
        x = jnp.cumsum(x)  # first
        x = jnp.sort(x)  # sort
        return jnp.cumsum(x)  # second

    lines = [line for one in origins(sums, (10_000,)) for line in shares(one)]
    count = len(lines) // 2
    assert lines == ["first"] * count + ["sort"] + ["second"] * count


class Net(nn.Module):
    @nn.compact
    def __call__(self, x):
        for _ in range(3):
            x = nn.relu(nn.Conv(8, (3, 3))(x))
        x = x.reshape(len(x), -1, 8)
        for _ in range(2):
            x += nn.SelfAttention(2)(nn.LayerNorm()(x))
        return jnp.mean(nn.Dense(8)(x) ** 2)


def test_the_products_of_a_flax_gradient_are_found_again_once_their_metadata_is_erased():
    x = jax.ShapeDtypeStruct((4, 8, 8, 8), jnp.float32)
    weights = jax.eval_shape(Net().init, jax.random.PRNGKey(0), x)
    data = serialized(jax.grad(Net().apply), weights, x)
    whole = Module(data)
    expected = {
        name: whole.sources.own(op)
        for name, op in whole.graph.instructions.items()
        if op.opcode in ("dot", "convolution") and op.frame
    }
    erased = without_metadata(data, expected)
    assert len(expected) > 30
    assert {x: erased.sources.own(erased.graph.instructions[x]) for x in expected} == expected
