"""Training steps whose memory the tests compare with XLA's own figures."""

import jax
import jax.numpy as jnp


def like(*shape):
    return jax.ShapeDtypeStruct(shape, jnp.float32)


def normalised(x):
    centred = x - x.mean(-1, keepdims=True)
    return centred / jnp.sqrt((centred**2).mean(-1, keepdims=True) + 1e-5)


def attention_block(weights, x):
    heads = (normalised(x) @ weights["qkv"]).reshape(*x.shape[:2], 3, 4, -1)
    scores = jnp.einsum("bqhd,bkhd->bhqk", heads[:, :, 0], heads[:, :, 1])
    attended = jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(scores), heads[:, :, 2])
    x = x + attended.reshape(x.shape) @ weights["out"]
    return x + jax.nn.gelu(normalised(x) @ weights["up"]) @ weights["down"]


def transformer(wrap):
    def loss(params, x):
        for number, weights in enumerate(params):
            with jax.named_scope(f"block_{number}"):
                x = wrap(attention_block)(weights, x)
        return (x**2).mean()

    shapes = {"qkv": (64, 192), "out": (64, 64), "up": (64, 256), "down": (256, 64)}
    return loss, [{name: like(*shape) for name, shape in shapes.items()}] * 2, like(8, 256, 64)


def convolution_block(kernels, x):
    for kernel in kernels:
        layout = "NHWC", "HWIO", "NHWC"
        x = jax.lax.conv_general_dilated(x, kernel, (1, 1), "SAME", dimension_numbers=layout)
        x = jax.nn.relu(x)
    return jax.lax.reduce_window(x, -jnp.inf, jax.lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")


def cnn(wrap):
    def loss(params, x):
        for kernels in params:
            x = wrap(convolution_block)(kernels, x)
        return (x**2).mean()

    params = [[like(3, 3, a, b), like(3, 3, b, b)] for a, b in [(3, 32), (32, 64)]]
    return loss, params, like(16, 64, 64, 3)


def recurrent(wrap):
    def loss(params, xs):
        def cell(state, x):
            gate = jax.nn.sigmoid(state @ params["gate"] + x)
            state = gate * jnp.tanh(state @ params["update"])
            return state, state.sum()

        return jax.lax.scan(wrap(cell), jnp.cos(xs[0]), xs)[1].sum()

    return loss, {"gate": like(256, 256), "update": like(256, 256)}, like(100, 64, 256)


def train_step(model, *, remat=False, donate=False):
    """Return a jitted step of gradient descent, and the shapes of its arguments."""
    loss, *shapes = model(jax.checkpoint if remat else lambda function: function)

    def step(params, batch):
        value, gradients = jax.value_and_grad(loss)(params, batch)
        return jax.tree.map(lambda p, g: p - 0.1 * g, params, gradients), value

    return jax.jit(step, donate_argnums=(0,) if donate else ()), shapes
