"""One small transformer, written with Linen, NNX, Equinox and plain classes."""

from typing import NamedTuple

import equinox as eqx
import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx


class Sizes(NamedTuple):
    tokens: int = 32
    width: int = 16
    hidden: int = 64
    blocks: int = 3
    words: int = 48


def attend(qkv):
    q, k, v = jnp.split(qkv, 3, axis=-1)
    return jax.nn.softmax(q @ k.T) @ v


def linen(sizes, *, remat=False, scan=False):
    class Attention(nn.Module):
        @nn.compact
        def __call__(self, x):
            return attend(nn.Dense(3 * sizes.width, name="qkv")(x))

    class MLP(nn.Module):
        @nn.compact
        def __call__(self, x):
            return nn.Dense(sizes.width)(nn.gelu(nn.Dense(sizes.hidden)(x)))

    class Block(nn.Module):
        @nn.compact
        def __call__(self, x, _=None):
            x = x + Attention(name="attn")(nn.LayerNorm()(x))
            return x + MLP()(x), None

    class GPT(nn.Module):
        @nn.compact
        def __call__(self, x):
            block = nn.remat(Block) if remat else Block
            if scan:
                axes = {"variable_axes": {"params": 0}, "split_rngs": {"params": True}}
                x, _ = nn.scan(block, length=sizes.blocks, **axes)(name="layers")(x, None)
            for number in range(0 if scan else sizes.blocks):
                x, _ = block(name=f"layer_{number}")(x)
            return nn.Dense(sizes.words, name="head")(x)

    model, x = GPT(), _inputs(sizes)
    return _gradient(model.apply), _filled(jax.eval_shape(model.init, jax.random.key(0), x)), x


def with_nnx(sizes, *, remat=False, scan=False):
    class Attention(nnx.Module):
        def __init__(self, rngs):
            self.qkv = nnx.Linear(sizes.width, 3 * sizes.width, rngs=rngs)

        def __call__(self, x):
            return attend(self.qkv(x))

    class MLP(nnx.Module):
        def __init__(self, rngs):
            self.up = nnx.Linear(sizes.width, sizes.hidden, rngs=rngs)
            self.down = nnx.Linear(sizes.hidden, sizes.width, rngs=rngs)

        def __call__(self, x):
            return self.down(nnx.gelu(self.up(x)))

    class Block(nnx.Module):
        def __init__(self, rngs):
            self.norm = nnx.LayerNorm(sizes.width, rngs=rngs)
            self.attn, self.mlp = Attention(rngs), MLP(rngs)

        def __call__(self, x):
            x = x + self.attn(self.norm(x))
            return x + self.mlp(x)

    class GPT(nnx.Module):
        def __init__(self, rngs):
            if scan:
                keys = jax.random.split(rngs.params(), sizes.blocks)
                self.blocks = nnx.vmap(lambda key: Block(nnx.Rngs(key)))(keys)
            else:
                listed = getattr(nnx, "List", list)  # Flax 0.11 takes a plain list.
                self.blocks = listed([Block(rngs) for _ in range(sizes.blocks)])
            self.head = nnx.Linear(sizes.width, sizes.words, rngs=rngs)

        def __call__(self, x):
            def run(block, x):
                return block(x)

            run = nnx.remat(run) if remat else run
            if scan:
                x = nnx.scan(run, in_axes=(0, nnx.Carry), out_axes=nnx.Carry)(self.blocks, x)
            for block in () if scan else self.blocks:
                x = run(block, x)
            return self.head(x)

    graph, state = nnx.split(nnx.eval_shape(lambda: GPT(nnx.Rngs(0))))

    @jax.jit
    def step(state, x):
        return nnx.value_and_grad(lambda model: jnp.mean(model(x) ** 2))(nnx.merge(graph, state))

    return step, _filled(state), _inputs(sizes)


def with_equinox(sizes, *, remat=False, scan=False):
    key = jax.random.key(0)

    class Attention(eqx.Module):
        qkv: eqx.nn.Linear

        def __call__(self, x):
            return attend(jax.vmap(self.qkv)(x))

    class MLP(eqx.Module):
        up: eqx.nn.Linear
        down: eqx.nn.Linear

        def __call__(self, x):
            return self.down(jax.nn.gelu(self.up(x)))

    class Block(eqx.Module):
        norm: eqx.nn.LayerNorm
        attn: Attention
        mlp: MLP

        def __call__(self, x):
            x = x + self.attn(jax.vmap(self.norm)(x))
            return x + eqx.filter_vmap(self.mlp)(x)

    class GPT(eqx.Module):
        blocks: object
        head: eqx.nn.Linear

        def __call__(self, x):
            def run(x, block):
                return (eqx.filter_checkpoint(block) if remat else block)(x), None

            if scan:
                x, _ = jax.lax.scan(run, x, self.blocks)
            for block in () if scan else self.blocks:
                x, _ = run(x, block)
            return jax.vmap(self.head)(x)

    def linear(inputs, outputs):
        return eqx.nn.Linear(inputs, outputs, key=key)

    def block(_):
        width, hidden = sizes.width, sizes.hidden
        mlp = MLP(linear(width, hidden), linear(hidden, width))
        return Block(eqx.nn.LayerNorm(width), Attention(linear(width, 3 * width)), mlp)

    def model():
        numbers = jnp.arange(sizes.blocks)
        blocks = jax.vmap(block)(numbers) if scan else list(map(block, numbers))
        return GPT(blocks, linear(sizes.width, sizes.words))

    return _gradient(lambda model, x: model(x)), _filled(jax.eval_shape(model)), _inputs(sizes)


def _gradient(apply):
    @jax.jit
    def step(weights, x):
        return jax.value_and_grad(lambda weights: jnp.mean(apply(weights, x) ** 2))(weights)

    return step


def _inputs(sizes):
    return _filled(jax.ShapeDtypeStruct((sizes.tokens, sizes.width), "float32"))


def _filled(shapes):
    """Initialising a model would compile a program for each shape."""
    return jax.tree.map(lambda x: jax.device_put(np.full(x.shape, 0.01, x.dtype)), shapes)
