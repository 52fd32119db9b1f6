"""The sources that turn what JAX does into events. Importing this package imports JAX."""

import jax

from nbprof._capture.hooks import (
    callbacks,
    calls,
    compiles,
    context,
    elements,
    jax_annotations,
    reshards,
    syncs,
    transfers,
)
from nbprof._capture.jax_internals import MissingName
from nbprof._capture.patches import Patches
from nbprof._events import Hub

# Each hook, with what a profile lacks without it.
_HOOKS = [
    (context.attach_stacks, "Stacks are read more slowly, which inflates the cost of small ops"),
    (context.attach_scopes, "Eager ops have no named scopes"),
    (context.hide_own_frames, "Functions traced here may name nbprof as their source"),
    (syncs.guard_deletion, "Deleting an array that is still being computed is not safe"),
    (calls.attach, "Ops and compiled calls are not recorded; their time shows as python"),
    (compiles.attach, "Compiles are not recorded"),
    (compiles.attach_lowering, "Unrolled loops are not found"),
    (syncs.attach, "Host syncs are not recorded; their time shows as python"),
    (syncs.attach_buffer, "np.asarray(x) is not seen as a sync; its time shows as python"),
    (elements.attach, "Indexing a jax.Array does not count among the scalar branches"),
    (reshards.attach, "Arrays that move between devices are not found"),
    (transfers.attach, "device_put is not recorded; its time shows as python"),
    (callbacks.attach, "Host callbacks show as syncs and transfers"),
    (jax_annotations.attach, "JAX's trace annotations are not recorded"),
]


def attach(hub: Hub, patches: Patches) -> None:
    for attach_one, loss in _HOOKS:
        own = Patches()
        patches.on_undo(own.undo)
        try:
            attach_one(hub, own)
        except Exception as error:
            own.undo()
            hub.lack(f"{loss}: {explain(error)}.")


def explain(error: Exception) -> str:
    if isinstance(error, MissingName):
        return f"JAX {jax.__version__} has no {error}"
    return f"nbprof failed with {error!r}"
