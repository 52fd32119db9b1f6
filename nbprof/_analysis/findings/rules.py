"""The rules in their order. Each claims its time from the ledger, so specific causes go first."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings import (
    call_overhead,
    compile_cache,
    copy,
    debug_flag,
    eager_loop,
    host_sync,
    hot_kernel,
    imbalance,
    memory,
    mixed_order,
    python,
    recompile,
    reshard,
    slow_compile,
    transfer,
)
from nbprof._analysis.findings.compiled import review as compiled
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import Ledger
from nbprof._model import Trace


class Rule(NamedTuple):
    kind: str
    sought: str  # Completes "checked for".
    find: Callable[[Ledger], Iterable[Finding]]
    # Whether the profile holds what a full check needs. Without it, the rule finds what it can.
    has_evidence: Callable[[Trace], bool] = lambda trace: True


def _has_several_devices(trace: Trace) -> bool:
    return len(np.unique(trace.tracks.device[trace.tracks.device != 0])) > 1


def _has_call_facts(trace: Trace) -> bool:
    """Older files have none, and nor has a run without a jitted function."""
    return len(trace.call_facts) > 0


def _hot_kernels(ledger: Ledger) -> Iterable[Finding]:
    """Those with a known cause go first."""
    yield from compiled.find_at_stake(ledger)
    yield from hot_kernel.find(ledger)


MEMORY = Rule("memory-growth", "memory growth", memory.find, lambda trace: trace.has_memory)
OF_COMPILES = [
    Rule("recompile", "recompiles", recompile.find),
    Rule("slow-compile", "unrolled loops", slow_compile.find),
]
# These need no time split, which another tool's file lacks.
OF_DEVICES = [
    Rule("reshard", "resharding", reshard.find, _has_several_devices),
    Rule("imbalance", "imbalance", imbalance.find, _has_several_devices),
]
OF_STEADY_TIME = [
    Rule("debug-flag", "debugging flags", debug_flag.find, _has_call_facts),
    Rule("copy", "missed donations", copy.find, lambda trace: trace.has_kernels),
    Rule("mixed-order", "mixed orders", mixed_order.find, lambda t: t.has_kernels and t.has_shapes),
    *OF_DEVICES,
    Rule("compiled", "known traps in compiled code", compiled.find, compiled.has_evidence),
    Rule("transfer", "transfers", transfer.find),
    Rule("call-overhead", "costly calls", call_overhead.find, _has_call_facts),
    Rule("eager-loop", "eager loops", eager_loop.find),
    Rule("host-sync", "host syncs", host_sync.find),
]
# These point at time without judging it: no known fix is sure to recover any of it.
OF_TIME_AT_STAKE = [
    Rule("hot-kernel", "hot kernels", _hot_kernels),
    Rule("python", "slow Python", python.find),
]
# Its time is at stake too, but in the next process, and it is no part of the steady time.
COMPILE_CACHE = Rule("compile-cache", "a missing compilation cache", compile_cache.find)
