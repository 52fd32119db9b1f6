"""A small network whose figures can be worked out by hand."""

import functools

import jax
import jax.numpy as jnp

import nbprof

ROWS, WIDTH, WIDE, LAYERS = 2048, 32, 256, 4
PRODUCT = 2 * ROWS * WIDTH * WIDE
HIDDEN_BYTES = 4 * ROWS * WIDE


def block(layer, x):
    hidden = jnp.tanh(x @ layer["up"])  # widen
    return hidden @ layer["down"]  # narrow


def loss(layers, x, remat):
    """On the CPU, JAX 0.10 undoes a checkpoint that is not in a loop."""
    for number, layer in enumerate(layers):
        with jax.named_scope(f"layer_{number}"):
            x = jax.lax.map(functools.partial(jax.checkpoint(block) if remat else block, layer), x)
    return jnp.sum(x**2)


@functools.partial(jax.jit, static_argnames="remat")
def gradient(layers, x, remat=False):
    return jax.grad(loss, argnums=(0, 1))(layers, x, remat)


def arguments(make=lambda shape: jax.ShapeDtypeStruct(shape, jnp.float32)):
    layers = [{"up": make((WIDTH, WIDE)), "down": make((WIDE, WIDTH))} for _ in range(LAYERS)]
    return layers, make((8, ROWS // 8, WIDTH))


@functools.cache
def plain():
    return nbprof.inspect(gradient)(*arguments())


@functools.cache
def checkpointed():
    return nbprof.inspect(gradient)(*arguments(), remat=True)


@functools.cache
def run(remat=False):
    given = arguments(jnp.zeros)
    jax.block_until_ready(gradient(*given, remat=remat))
    with nbprof.profile(kernels="all") as p:
        for _ in range(2):
            jax.block_until_ready(gradient(*given, remat=remat))
    return p


def stated_bytes(remat=False):
    stats = gradient.lower(*arguments(), remat=remat).compile().memory_analysis()
    return stats.argument_size_in_bytes + stats.output_size_in_bytes + stats.temp_size_in_bytes
