"""Tells the library frames that only lead to other code, so that trees can leave them out."""

import re
from collections.abc import Sequence

from nbprof._model import Trace

_PASSES_ON = re.compile(r"[(, ]\*_?(?:args|a)\b|\b_?args, _?kw\w*\)")


def true_callers(trace: Trace, parents: Sequence[int], frames: Sequence[int]) -> list[int]:
    """Return for each node of a tree the nearest one above it that is no wrapper, or -1.

    A parent comes before its children, and a node that is no frame has the frame -1. Wrappers are

    - a line that passes on whatever arguments it was given,
    - the frames of a package that end in such a line, on the way from the user to another package,
    - and those of a package that only calls back to the one that called it, as a loop does.
    """
    libraries, passes_on = trace.derived(_of_frames)
    callers: list[int] = []

    def library(node: int) -> str:
        return libraries[frames[node]] if node >= 0 else ""

    def above_run(node: int) -> int:
        package = library(node)
        while library(node) == package:
            node = callers[node]
        return node

    for parent, frame in zip(parents, frames, strict=True):
        caller, package = parent, libraries[frame]
        if parent >= 0 and passes_on[frames[parent]]:
            caller = callers[parent]
            leaves_package = frame >= 0 and package not in ("", library(parent))
            if leaves_package and not library(outer := above_run(parent)):
                caller = outer
        outer = caller
        while package and library(outer) not in ("", package):
            outer = above_run(outer)
        callers.append(outer if package and library(outer) == package else caller)
    return callers


def called_library(trace: Trace, stack: int) -> str:
    """Return the library that the user's innermost line called, and not one that wraps it."""
    return library_at_end(trace, trace.path(stack))


def library_at_end(trace: Trace, path: Sequence[int]) -> str:
    """Like `called_library`, for frames that need not be a stack of the trace."""
    callers, called = true_callers(trace, range(-1, len(path) - 1), path), ""
    node = len(path) - 1
    while node >= 0 and (library := trace.library(path[node])):
        node, called = callers[node], library
    return called


def _of_frames(trace: Trace) -> tuple[list[str], list[bool]]:
    """Both lists end with the value for no frame."""
    strings, frames = trace.strings, trace.frames
    libraries = [strings[name] for name in trace.files.library[frames.file].tolist()]
    passes_on = [
        bool(library and _PASSES_ON.search(strings[code]))
        for library, code in zip(libraries, frames.code.tolist(), strict=True)
    ]
    return [*libraries, ""], [*passes_on, False]
