"""Where an event comes from: its stack and its scope."""

from nbprof._capture import jax_internals
from nbprof._capture.patches import Patches
from nbprof._events import Hub, ThreadState
from nbprof._frames import OWN_DIRECTORY


def attach_stacks(hub: Hub, patches: Patches) -> None:
    """Use JAX's tracebacks, which hash by value and cost a tenth of a walk in Python."""
    read_stack = jax_internals.find("Traceback", "get_traceback")
    jax_internals.find("Traceback", "raw_frames")
    if read_stack() is not None:  # None when the user has turned tracebacks off.
        hub.read_stack = read_stack


def attach_scopes(hub: Hub, patches: Patches) -> None:
    source = jax_internals.find("source_info", "_source_info_context")
    jax_internals.named_scopes(source.context)

    def read_scope(thread: ThreadState) -> str:
        return "/".join([*thread.spans, *jax_internals.named_scopes(source.context)])

    hub.read_scope = read_scope


def hide_own_frames(hub: Hub, patches: Patches) -> None:
    jax_internals.exclude_from_source_info(OWN_DIRECTORY)
    patches.on_undo(lambda: jax_internals.include_in_source_info(OWN_DIRECTORY))
