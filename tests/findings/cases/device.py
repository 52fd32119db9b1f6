from functools import partial

import jax
import jax.numpy as jnp

from tests.findings.cases.registry import case, healthy, normal

FIRST, LAST = ("NCHW", "OIHW", "NCHW"), ("NHWC", "HWIO", "NHWC")


def beside_a_product(function, *arguments):
    """Return a cell that also runs a good kernel, whose rate gives the price."""
    square, matrix = jax.jit(lambda x: x @ x), normal(384, 384)
    function = jax.jit(function)
    return lambda: (square(matrix).block_until_ready(), function(*arguments))


def evolve(layout, field, kernel):
    def once(_, x):
        x = jax.lax.conv_general_dilated(x, kernel, (1, 1), "SAME", None, None, layout)  # here
        return jnp.tanh(x)

    return jax.lax.fori_loop(0, 3, once, field)


@case("slow-op", "channels-first", "f32[2,32,32,32]", '("NHWC", "HWIO", "NHWC")')
def channels_first_in_a_loop():
    field = normal(2, 32, 32, 32)
    return (
        beside_a_product(partial(evolve, FIRST), field, normal(32, 32, 3, 3)),
        beside_a_product(partial(evolve, LAST), field, normal(3, 3, 32, 32)),
    )


@case("slow-op", "depthwise", "64 groups", "shifted slices")
def depthwise_convolution():
    convolve = partial(jax.lax.conv_general_dilated, dimension_numbers=LAST)

    def slow(x, w):
        return convolve(x, w, (1, 1), "SAME", feature_group_count=64)  # here

    def fixed(x, w):
        p = jnp.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)))
        return sum(p[:, i : i + 48, j : j + 48] * w[i, j] for i in range(3) for j in range(3))

    arguments = normal(8, 48, 48, 64), normal(3, 3, 1, 64)
    return beside_a_product(slow, *arguments), beside_a_product(fixed, *arguments)


@case("slow-op", "exponent 6.0", "`x ** 6`")
def float_exponent():
    slow = jax.jit(lambda x: (x**6.0).sum())  # here
    fixed, x = jax.jit(lambda x: (x**6).sum()), jnp.abs(normal(2000, 3000))
    return partial(slow, x), partial(fixed, x)


@healthy
def channels_first_outside_a_loop():
    def layer(x, w):
        return jnp.tanh(jax.lax.conv(x, w, (1, 1), "SAME")) ** 2.0

    cell = beside_a_product(layer, normal(16, 64, 48, 48), normal(64, 64, 3, 3))
    jax.block_until_ready(cell())
    return cell
