"""What an array takes on each device, and whether two arrays share it. Nothing here waits."""

import contextlib
import math
from typing import Any

import jax

from nbprof._capture import jax_internals
from nbprof._capture.memory.totals import Place
from nbprof._capture.readiness import deletion_lock

_tree_leaves = jax.tree_util.tree_leaves


class Buffers:
    """Make this before the hooks are in place, since it has to get past them."""

    def __init__(self) -> None:
        self.array_type = jax_internals.find("Array")
        self._clone = jax_internals.find("Array", "clone")
        self._shards = jax_internals.find("Array", "_arrays").fget

    def among(self, tree: Any) -> list[Any]:
        """Return the arrays of a pytree, those behind random keys included."""
        array_type = self.array_type
        leaves: list[Any] = _tree_leaves(tree)
        if {array_type}.issuperset(map(type, leaves)):
            return leaves
        bases = (leaf._base_array if _is_key_array(leaf) else leaf for leaf in leaves)
        return [base for base in bases if type(base) is array_type]

    def live(self) -> list[Any]:
        clients = jax_internals.started_backends()
        return [array for client in clients for array in client.live_arrays()]

    def sizes(self, array: Any) -> dict[Place, int]:
        sharding, aval = array.sharding, array.aval
        nbytes = math.prod(sharding.shard_shape(aval.shape)) * aval.dtype.itemsize
        devices = sorted(sharding.addressable_devices, key=lambda device: device.id)
        return {_place(device, sharding): nbytes for device in devices}

    def addresses(self, array: Any) -> dict[Place, int]:
        """Return where the finished shards are. Asking one that is not would wait for it."""
        found = {}
        with deletion_lock, contextlib.suppress(RuntimeError):
            if not array.is_deleted():
                # An array keeps its shards once it is asked for them, and they count as live.
                whole = array if len(array.sharding.device_set) == 1 else self._clone(array)
                for shard in self._shards(whole):
                    if not shard.is_deleted() and shard.is_ready():
                        [device] = shard.sharding.device_set
                        found[_place(device, array.sharding)] = shard.unsafe_buffer_pointer()
        return found

    def in_common(self, made: Any, source: Any, *, may_differ: bool) -> list[Place]:
        """Return where `made` uses the buffer of `source`, from which it was made."""
        theirs = self.sizes(source)
        places = [at for at, nbytes in self.sizes(made).items() if theirs.get(at) == nbytes]
        if not places or not may_differ:
            return places
        # An alias is finished just when its source is. Until then, JAX's habit is the best guess.
        before, ours, after = (self.addresses(array) for array in (source, made, source))
        return [at for at in places if ours.get(at) in (before.get(at), after.get(at))]


def _place(device: Any, sharding: Any) -> Place:
    kind = sharding.memory_kind
    return Place(device, "" if kind in (None, device.default_memory().kind) else kind)


def _is_key_array(leaf: object) -> bool:
    return type(leaf).__name__ == "PRNGKeyArray"
