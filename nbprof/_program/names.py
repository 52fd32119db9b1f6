"""Reads the scope and the phase of an op from the name that JAX gave it."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import TypeVar

T = TypeVar("T")

RECOMPUTED = "rematted_computation"
"""The scope in which JAX computes a checkpoint again."""

_CALL = re.compile(r"\bp?jit\((?:[^()]|\([^()]*\))*\)")
_TRANSFORMATION = re.compile(r"\b(?:jvp|transpose|vmap|pmap|remat)\(((?:[^()]|\([^()]*\))*)\)")
# The scopes that JAX opens by itself. The last two are the subscripts of an einsum.
_JAX_SCOPES = re.compile(
    r"(?<![^/])(?:while(?:/body_pred|/body|/cond)?|cond/branch_\d+_fun|platform|closed_call"
    r"|checkpoint|shard_map|rematted_computation|custom_[jv]\w+_call\w*"
    r"|[^/]*->[^/]*|[a-zA-Z.]*(?:,[a-zA-Z.]*)+)(?![^/])"
)
_CHECKPOINT = re.compile(r"(?<![^/])(?:checkpoint|remat2?)(?![^/])")
_ENDS_IN_CALL = re.compile(
    r"(?:\)|(?<![^/])(?:while|body(?:_pred)?|cond|branch_\d+_fun|platform|closed_call|checkpoint"
    r"|remat\w*|shard_map|custom_[jv]\w+_call\w*))/?$"
)


@lru_cache(maxsize=4096)
def names_a_call(op_name: str) -> bool:
    """Tell whether this is the name of a call, a loop or a branch, and not of an op inside one."""
    return bool(_ENDS_IN_CALL.search(op_name))


@lru_cache(maxsize=4096)
def scope_of(op_name: str) -> str:
    """Return the named scopes of an op: `jit(f)/transpose(jvp(MLP))/head/mul` gives `MLP/head`."""
    whole = _CALL.sub("", op_name)
    outer, is_backward, transposed = whole.partition("transpose(")
    if not is_backward:
        return "/".join(_names(_untransformed(whole).rpartition("/")[0]))
    # The backward pass of a checkpoint, or of a custom rule, says again which scopes it lies in.
    *around, inside = _CHECKPOINT.split(_untransformed(whole))
    names = [name for part in around for name in _without_repeat(_names(part))]
    names += _names(inside.rpartition("/")[0])
    if transposed.startswith("jvp("):
        before, again, _ = transposed.partition("/jvp(")
        outer = _untransformed(f"{outer}transpose({before}") if again else ""
    if (first := _names(outer)) * 2 == names[: 2 * len(first)]:
        names = names[len(first) :]
    return "/".join(names)


def _untransformed(path: str) -> str:
    changed = 1
    while changed:
        path, changed = _TRANSFORMATION.subn(r"\1", path)
    return path


def _names(path: str) -> list[str]:
    return list(filter(None, _JAX_SCOPES.sub("", path).split("/")))


def _without_repeat(names: list[str]) -> list[str]:
    """Drop the longest ending that repeats what stands before it."""
    sizes = range(len(names) // 2, 0, -1)
    return next((names[:-n] for n in sizes if names[-n:] == names[-2 * n : -n]), names)


def common_start(paths: Iterable[Sequence[T]]) -> tuple[T, ...]:
    levels = takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))
    return tuple(level[0] for level in levels)


def spanning(scopes: list[str]) -> str:
    """Name several scopes as one: `net/a`, `net/b` and `net/c` give `net/a+…+c`."""
    paths = [scope.split("/") for scope in scopes]
    shared = len(common_start(paths))
    names = list(dict.fromkeys(path[shared] for path in paths if path[shared:] and path[shared]))
    if len(names) < 2:  # The others lie directly in the shared scope.
        return "/".join(paths[0][:shared])
    names[1:-1] = ["…"] * (len(names) > 2)
    return "/".join([*paths[0][:shared], "+".join(names)])


@lru_cache(maxsize=4096)
def phase_of(op_name: str) -> str:
    if RECOMPUTED in op_name:
        return "recomputed"
    if "transpose(" in _CALL.sub("", op_name):
        return "backward"
    return "forward" if op_name else ""


def phase_in(outer: str, phase: str) -> str:
    """Return the phase of an op, whose program was called in the phase `outer`.

    Outside `jit`, a backward pass has programs of its own, whose ops do not say what they are.
    """
    return phase if phase == "recomputed" else outer or phase
