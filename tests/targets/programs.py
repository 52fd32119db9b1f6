"""Training steps of real libraries, as shapes. The benchmark of targets measures all of them."""

import functools

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from jax.sharding import AbstractMesh, AxisType, NamedSharding
from jax.sharding import PartitionSpec as P


def like(*shape, dtype=jnp.float32, sharding=None):
    return jax.ShapeDtypeStruct(shape, dtype, sharding=sharding)


def mesh_of(**sizes):
    return AbstractMesh(tuple(sizes.values()), tuple(sizes), (AxisType.Auto,) * len(sizes))


def fused_attention(query, key, value, **_):
    options = {"is_causal": True, "implementation": "cudnn"}
    return jax.nn.dot_product_attention(query, key, value, **options)  # attends


class Block(nn.Module):
    is_fused: bool = False

    @nn.compact
    def __call__(self, x):
        attend = fused_attention if self.is_fused else nn.dot_product_attention
        attention = nn.SelfAttention(8, attention_fn=attend, dtype=x.dtype)
        x = x + attention(nn.LayerNorm(dtype=x.dtype)(x))
        wide = nn.Dense(4 * x.shape[-1], dtype=x.dtype)(nn.LayerNorm(dtype=x.dtype)(x))  # widens
        return x + nn.Dense(x.shape[-1], dtype=x.dtype)(nn.gelu(wide))


class Transformer(nn.Module):
    depth: int = 2
    remat: bool = False
    is_fused: bool = False
    is_scanned: bool = False

    @nn.compact
    def __call__(self, x):
        block = functools.partial(nn.remat(Block) if self.remat else Block, self.is_fused)
        if self.is_scanned:
            axes = {"variable_axes": {"params": 0}, "split_rngs": {"params": True}}
            scan = nn.scan(lambda layer, x: (layer(x), None), length=self.depth, **axes)
            return scan(block(), x)[0]
        for _ in range(self.depth):
            x = block()(x)
        return x


class Convolutions(nn.Module):
    @nn.compact
    def __call__(self, x):
        for features in 64, 128, 256:
            x = nn.relu(nn.GroupNorm()(nn.Conv(features, (3, 3))(x)))
            x = nn.max_pool(x, (2, 2), (2, 2))
        return x


def train_step(model, batch, *, donate=True, mesh=None, shard_weights=False):
    """Return a jitted step of Adam, and its arguments. `mesh` has an axis `data`."""
    optimizer = optax.adam(1e-3)

    def init(x):
        # Fused attention has the same weights, and traces only where cuDNN is.
        plain = model.clone(is_fused=False) if getattr(model, "is_fused", False) else model
        params = plain.init(jax.random.key(0), x)
        return params, optimizer.init(params)

    def step(state, x):
        params, moments = state
        gradients = jax.grad(lambda p: jnp.mean(model.apply(p, x).astype("f4") ** 2))(params)
        updates, moments = optimizer.update(gradients, moments)
        return optax.apply_updates(params, updates), moments

    def placed(x, is_sharded):
        is_sharded = is_sharded and x.ndim and x.shape[0] % mesh.shape["data"] == 0
        sharding = NamedSharding(mesh, P("data") if is_sharded else P())
        return like(*x.shape, dtype=x.dtype, sharding=sharding)

    state, options = jax.eval_shape(init, batch), {}
    if mesh:
        state, batch = jax.tree.map(lambda x: placed(x, shard_weights), state), placed(batch, True)
        options["out_shardings"] = jax.tree.map(lambda x: x.sharding, state)
    return jax.jit(step, donate_argnums=(0,) if donate else (), **options), (state, batch)
