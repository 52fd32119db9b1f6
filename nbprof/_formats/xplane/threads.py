"""Adds the host's threads of a file to a Trace, and tells what kind of event each one is."""

import re

import numpy as np

from nbprof._formats.containment import nearest
from nbprof._formats.foreign import ForeignBuilder
from nbprof._formats.xplane.host import Host
from nbprof._formats.xplane.space import decoded
from nbprof._model import Kind
from nbprof._model.table import Column

HOST_KINDS = {
    Kind.COMPILE: re.compile(r"^backend_compile(_and_load)?$"),
    Kind.SYNC: re.compile(r"^np\.asarray\(jax\.Array\)$|^\$api\.py:\d+ block_until_ready$"),
    Kind.TRANSFER: re.compile(r"^(Batched)?DevicePut(WithSharding)?$"),
}
_JAXS_OWN = re.compile(r"^\$|::|^PjitFunction|^(shard_args|cpp_pjit_|ExecuteRepl|trace_to_|lower_)")


def add_threads(builder: ForeignBuilder, host: Host) -> Column:
    """Add the events, steps and allocators' counters. Return the numbers of the events."""
    keys, at = np.unique(host.name * len(Kind) + _kinds(host), return_inverse=True)
    pairs = (divmod(key, len(Kind)) for key in keys.tolist())
    labels = np.array([builder.label(host.names[n], Kind(k)) for n, k in pairs], np.int64)[at]
    for event, function in host.calls.items():
        labels[event] = builder.label(host.names[host.name[event]], Kind.OP, operation=function)
    # The thread that made the most calls comes first, as the profiled one does in a capture.
    lines = host.plane.lines
    calls = np.bincount(host.thread[list(host.calls)], minlength=len(lines))
    track_of = np.zeros(len(lines), np.int64)
    for thread in sorted(set(host.thread.tolist()), key=lambda thread: (-calls[thread], thread)):
        track_of[thread] = builder.lane(decoded(lines[thread].name) or f"thread {thread}")
    tracks, starts, ends = track_of[host.thread], host.start_ns, host.end_ns
    for event, step in host.steps.items():
        builder.add_step(step, int(starts[event]), int(ends[event]))
    if host.memory:
        events, allocators, values = map(list, zip(*host.memory, strict=True))
        names = [builder.string(f"{allocator} bytes in use") for allocator in allocators]
        builder.add_samples(names, tracks[events], starts[events], values)
    return builder.add(labels, tracks, starts, ends - starts)


def _kinds(host: Host) -> Column:
    kinds = np.full(len(host.name), Kind.OTHER, np.int64)
    for kind, pattern in HOST_KINDS.items():
        is_one = host.matching(pattern)
        kinds[is_one & (nearest(host.parent, is_one, host.parent) < 0)] = kind
    # Nothing marks the user's annotations, but XLA's own do not lie around calls.
    around = np.zeros(len(kinds), bool)
    level = np.array(list(host.calls), np.int64)
    while len(level := np.unique(host.parent[level])):
        level = level[(level >= 0) & ~around[level]]
        around[level] = True
    kinds[around & (kinds == Kind.OTHER) & ~host.matching(_JAXS_OWN)] = Kind.SPAN
    kinds[list(host.steps)] = Kind.SPAN
    return kinds
