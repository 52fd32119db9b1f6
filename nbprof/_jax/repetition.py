"""Tells when JAX, and not its caller, is what repeats a call."""

from types import CodeType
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
        backward |= runs_backward_pass(code)
        if code.co_name in TREE_MAPS and code.co_filename.startswith(context.directory()):
            leaves *= len(frame.f_locals.get(TREE_MAPS[code.co_name], [[None]])[0])
    return Repetition(leaves, backward)


def runs_backward_pass(code: CodeType) -> bool:
    is_named = code.co_name.startswith("backward_pass")
    return is_named and code.co_filename.startswith(context.directory())
