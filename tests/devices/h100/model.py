"""The source of `model.pb`. After any change, even of a line's number, run `make.py` again."""

import jax
import jax.numpy as jnp

SIZE = 256
SHAPES = [(SIZE, SIZE)] * 4 + [(4, 1, 3, 3)]


def model(x, a, b, c, kernel):
    x = x @ a  # first product
    x = jax.nn.softmax(x)  # first softmax
    x = x @ b  # second product
    x = jax.nn.softmax(x)  # second softmax
    x = x @ c  # third product
    x = x @ a  # fourth product
    x = jnp.sort(x, axis=1)  # the sort

    def body(_, x):
        y = x @ b  # product in the loop
        return jnp.tanh(y) + jnp.sin(x).sum(0)  # rest of the loop

    x = jax.lax.fori_loop(0, 3, body, x)  # the loop
    x = jax.lax.conv(x[None, None], kernel, (1, 1), "SAME")  # the convolution
    return x.sum()  # the sum
