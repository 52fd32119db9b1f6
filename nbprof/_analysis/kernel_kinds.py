"""Tells collectives and loops from the kernels that compute, and shares time among them."""

import re
from functools import lru_cache

import numpy as np

from nbprof._model.intervals import exclusive_ns
from nbprof._model.table import Column

RESHARD = "reshard"  # The operation of a collective that only changes an array's sharding.

_CONTAINER = re.compile(r"(while|call|conditional|cond)([._]|$)")
# By XLA's opcodes, JAX's primitives and NCCL's kernels, in lower case and without separators.
_COLLECTIVES = {
    "reduce-scatter": ("reducescatter", "allreducescatter", "psumscatter"),
    "all-reduce": ("allreduce", "psum", "psuminvariant", "pmax", "pmin"),
    "all-gather": ("allgather", "allgatherinvariant"),
    "all-to-all": ("alltoall", "raggedalltoall"),
    "collective-permute": ("collectivepermute", "ppermute"),
    "send-recv": ("sendrecv",),  # NCCL runs both a collective-permute and an all-to-all as this.
    "collective-broadcast": ("collectivebroadcast", "pbroadcast"),
}
_OF_SPELLING = {word: name for name, words in _COLLECTIVES.items() for word in words}
_SUFFIXES = re.compile(r"(-start|-update|-done)?([. ].*)?$", re.DOTALL)
_LIBRARY = re.compile(r"(void )?(nccl|rccl|msccl)\w*kernel", re.IGNORECASE)


def is_container(name: str) -> bool:
    """Tell whether a kernel, such as a loop, may hold others."""
    return bool(_CONTAINER.match(name))


@lru_cache(maxsize=1024)
def collective_of(name: str) -> str:
    """Return the collective that an opcode or a kernel's name stands for, or ""."""
    if _LIBRARY.match(name):
        plain = name.partition("(")[0].lower().replace("broadcast", "pbroadcast")
        return next((kind for word, kind in _OF_SPELLING.items() if word in plain), "collective")
    return _OF_SPELLING.get(re.sub("[-_]", "", _SUFFIXES.sub("", name, count=1)), "")


def shared_ns(starts: Column, ends: Column, holds: Column, communicates: Column) -> Column:
    """Share out the time of kernels on any number of devices, so that each instant counts once.

    A device in a collective is waiting for those that still compute, so a collective gets only
    the instants in which none does. One that `holds` others gets those in which nothing else runs.
    """
    own_ns = exclusive_ns(starts, ends, holds)
    if (communicates & ~holds).any():
        own_ns[~holds] = exclusive_ns(starts[~holds], ends[~holds], communicates[~holds])
    return own_ns


def holds_others(starts: Column, ends: Column, lanes: Column, may_hold: Column) -> Column:
    """Tell which of the kernels that `may_hold` others do. XLA makes some loops a single kernel."""
    if not may_hold.any():
        return may_hold
    order = np.lexsort((-ends, starts, lanes))
    this, following = order[:-1], order[1:]
    holds = np.zeros(len(starts), bool)
    holds[this] = (lanes[following] == lanes[this]) & (ends[following] <= ends[this])
    return np.asarray(holds & may_hold)
