"""What an array takes on each device, and whether two arrays share it. Nothing here waits."""

import math
import operator
from typing import Any, NamedTuple

from nbprof._interrupts import ignoring
from nbprof._jax import arrays
from nbprof._jax.names import find, jax, private

sharding_of = operator.attrgetter("_sharding")
"""This is `array.sharding`, without the cost of a property."""


class Place(NamedTuple):
    device: Any
    kind: str  # Of the memory, if it is not the device's usual one.

    def __str__(self) -> str:
        return f"{self.device.platform}:{self.device.id} {self.kind}".rstrip()


def among(tree: Any) -> list[Any]:
    """Return the arrays of a pytree, those behind random keys included."""
    array_type = private.Array
    leaves: list[Any] = jax.tree_util.tree_leaves(tree)
    if {array_type}.issuperset(map(type, leaves)):
        return leaves
    return [leaf for leaf in map(arrays.without_key_type, leaves) if type(leaf) is array_type]


def shard_bytes(array: Any) -> int:
    aval, sharding = array.aval, array.sharding
    # The cache behind `shard_shape` compares shardings in Python, and drops an interrupt meanwhile.
    is_whole = sharding.num_devices == 1
    shape = aval.shape if is_whole else sharding.shard_shape(aval.shape)
    return int(math.prod(shape) * aval.dtype.itemsize)


def sizes(array: Any) -> dict[Place, int]:
    sharding, nbytes = array.sharding, shard_bytes(array)
    devices = sorted(sharding.addressable_devices, key=lambda device: device.id)
    return {_place(device, sharding): nbytes for device in devices}


def addresses(array: Any) -> dict[Place, int]:
    """Return where the finished shards are. Asking one that is not would wait for it."""
    found = {}
    with ignoring(RuntimeError):
        # An array keeps its shards once it is asked for them, and they count as live.
        is_whole = len(array.sharding.device_set) == 1
        if (alias := array if is_whole else arrays.alias_of(array)) is not None:
            for shard in [alias] if is_whole else find("Array", "_arrays").fget(alias):
                if arrays.is_ready(shard):
                    [device] = shard.sharding.device_set
                    found[_place(device, array.sharding)] = shard.unsafe_buffer_pointer()
    return found


def in_common(made: Any, source: Any, *, may_differ: bool) -> list[Place]:
    """Return where `made` uses the buffer of `source`, from which it was made."""
    theirs = sizes(source)
    places = [at for at, nbytes in sizes(made).items() if theirs.get(at) == nbytes]
    if not places or not may_differ:
        return places
    # An alias is finished just when its source is. Until then, JAX's habit is the best guess.
    before, ours, after = map(addresses, (source, made, source))
    return [at for at in places if ours.get(at) in (before.get(at), after.get(at))]


def copies_asked_for(args: tuple[Any, ...]) -> list[bool]:
    """Tell for each array of a batched move whether the caller has ruled out an alias."""
    return [str(manner).endswith("ALWAYS_COPY") for manner in args[-1]]


def _place(device: Any, sharding: Any) -> Place:
    kind = sharding.memory_kind
    return Place(device, "" if kind in (None, device.default_memory().kind) else kind)
