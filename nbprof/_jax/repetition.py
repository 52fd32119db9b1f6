"""Tells when JAX, and not its caller, is what repeats a call."""

from typing import NamedTuple

from nbprof._frames import foreign_frames
from nbprof._jax import context

# JAX's maps over a pytree, each with its variable that has a list of leaves for each tree.
TREE_MAPS = {"tree_map": "all_leaves", "tree_map_with_path": "all_keypath_leaves"}


class Repetition(NamedTuple):
    leaves: int = 1  # Of the pytrees that are being mapped over, multiplied if maps are nested.
    backward: bool = False  # It is in the backward pass of an eager `grad`.


def around_call() -> Repetition:
    """Look at the stack of the running call."""
    leaves, backward = 1, False
    for frame in foreign_frames():
        code = frame.f_code
        if code.co_filename.startswith(context.directory()):
            backward |= code.co_name.startswith("backward_pass")
            if code.co_name in TREE_MAPS:
                leaves *= len(frame.f_locals.get(TREE_MAPS[code.co_name], [[None]])[0])
    return Repetition(leaves, backward)
