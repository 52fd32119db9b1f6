"""The tracker's totals against JAX's own list of arrays, with each buffer counted once."""

import random
import threading
from collections import Counter

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec

import nbprof
from nbprof import nd
from nbprof._model.memory import UNSEEN

SHAPE = (128, 64)


def jax_total():
    """Return the bytes on each device, found by address."""
    buffers = set()
    for array in jax.live_arrays():
        whole = array.clone()  # Or asking for its shards would add them to the list.
        for shard in whole._arrays:
            [device] = shard.devices()
            buffers.add((f"cpu:{device.id}", shard.unsafe_buffer_pointer(), shard.nbytes))
    total = Counter()
    for device, _, nbytes in buffers:
        total[device] += nbytes
    return +total


def our_total(profile):
    table = profile.memory(by="device")
    return +Counter(dict(zip(table.device, table.live_bytes, strict=True)))


@jax.jit
def pair(x):
    return {"twice": x * 2, "rest": (x + 1, x.sum())}


in_place = jax.jit(lambda x: x + 1, donate_argnums=0)


def moves():
    """Return ways to make new things of an array. Some delete it."""
    devices = jax.devices()
    mesh = Mesh(np.array(devices), ("x",))
    split, replicated = (
        NamedSharding(mesh, spec) for spec in (PartitionSpec("x"), PartitionSpec())
    )

    def reassemble(x):
        shards = [shard.data for shard in x.addressable_shards]
        return jax.make_array_from_single_device_arrays(x.shape, x.sharding, shards)

    def one_shard(x):
        return x.addressable_shards[-1].data

    def on_a_thread(x):
        made = []
        thread = threading.Thread(target=lambda: made.append(x + 1))
        thread.start()
        thread.join()
        return made.pop()

    def written(x):
        array = nd.zeros(SHAPE)
        array += 1
        array[0, 0] = 2
        return array

    def delete(x):
        if len(x.devices()) == 1:
            x.delete()

    return [
        *(lambda x: x + 1, pair, in_place, jnp.sum, jnp.asarray, jnp.copy, delete, written),
        *(reassemble, one_shard, on_a_thread, lambda x: x.addressable_data(0)),
        lambda x: jax.device_put(np.ones(SHAPE, np.float32)),
        lambda x: jax.device_put(np.ones(SHAPE, np.float32), split),
        lambda x: jax.device_put(x, devices[0]),
        lambda x: jax.device_put(x, devices[1]),
        lambda x: jax.device_put(x, x.sharding, may_alias=False),
        lambda x: jax.device_put(x, replicated),
        lambda x: jax.device_put(x, split),
        lambda x: jax.random.split(jax.random.key(0), 4),
        lambda x: jax.grad(lambda x: jnp.sin(x).sum())(x),
    ]


def is_whole(array):
    return not array.is_deleted() and not any(s.is_deleted() for s in array.clone()._arrays)


def play(rng, kept, ways):
    usable = [x for x in jax.tree.leaves(kept) if getattr(x, "shape", ()) == SHAPE and is_whole(x)]
    if rng.random() < 0.3 and kept:
        del usable, kept[rng.randrange(len(kept))]
    else:
        kept.append(rng.choice(ways)(rng.choice(usable) if usable else jnp.ones(SHAPE)))
    # JAX itself loses sight of an array that has some of its shards deleted.
    kept[:] = [tree for tree in kept if all(map(is_whole, arrays_of(tree)))] + [
        x for x in kept if isinstance(x, jax.Array) and x.is_deleted()
    ]


def arrays_of(tree):
    return [x for x in jax.tree.leaves(tree) if hasattr(x, "clone")]


@pytest.mark.usefixtures("no_collections")
@pytest.mark.parametrize("seed", range(4))
def test_totals_agree_with_live_arrays_after_any_moves(seed):
    rng, ways = random.Random(seed), moves()
    kept = [jnp.ones(SHAPE)]
    kept.append(jax.device_put(kept[0], jax.devices()[0]))
    with nbprof.profile(memory=True, kernels="off") as p:
        for _ in range(80):
            play(rng, kept, ways)
            # From another thread, so that the tracker cannot look at JAX's list and correct itself.
            ours = []
            reader = threading.Thread(target=lambda: ours.append(our_total(p)))  # noqa: B023
            reader.start()
            reader.join()
            assert ours == [jax_total()]
    assert our_total(p) == jax_total()
    assert UNSEEN not in p.memory().file.tolist()
    assert p.memory().live_bytes.sum() == jax_total().total()
