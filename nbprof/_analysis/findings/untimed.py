"""The findings of a program that was never run. They rest on bytes, or on its compile."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nbprof._analysis.compiles import wall_ns
from nbprof._analysis.findings import copy, reshard, slow_compile, target_memory
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import USUAL_SHARE, Ledger
from nbprof._analysis.findings.program_memory import review as program_memory
from nbprof._analysis.findings.rules import Rule
from nbprof._analysis.kernel_kinds import RESHARD
from nbprof._model import Kind, Trace
from nbprof._model.table import Column
from nbprof._units import size

SMALLEST_BYTES = 1e6


def ledger_of(trace: Trace) -> Ledger:
    """Return a ledger of the compile, which is all that took time."""
    ns = np.where(trace.sites.kind == Kind.COMPILE, wall_ns(trace).sum(), 0.0)  # It has one site.
    sites = replace(trace.sites, compile_ns=ns, cost_ns=ns)
    return Ledger(replace(trace, sites=sites, wall_ns=round(ns.sum())))


def _copies(ledger: Ledger) -> Iterator[Finding]:
    sites = ledger.trace.sites
    if len(kernels := _heaviest(ledger, sites.copied != 0, sites.moved_bytes)):
        copied = size(sites.moved_bytes[kernels].sum() / 2)  # Each byte is read and written.
        yield copy.finding(ledger, kernels, f"Each call copies {copied} of its arguments.", None)


def _reshards(ledger: Ledger) -> Iterator[Finding]:
    sites = ledger.trace.sites
    is_reshard = np.array([ledger.text(name) == RESHARD for name in sites.operation], bool)
    if len(kernels := _heaviest(ledger, is_reshard & (sites.collective != 0), sites.bytes)):
        title = f"Arrays change their sharding in each call ({size(sites.bytes[kernels].sum())})."
        yield reshard.inside_program(ledger, kernels, title, None)


def _heaviest(ledger: Ledger, is_chosen: Column, sizes: Column) -> Column:
    """Return the chosen kernels by size, if they are a real part of all that the program moves."""
    rows = np.flatnonzero(is_chosen & (sizes > 0))
    least = max(SMALLEST_BYTES, USUAL_SHARE * np.nansum(ledger.trace.sites.moved_bytes))
    return rows[np.argsort(-sizes[rows])] if sizes[rows].sum() >= least else rows[:0]


RULES = [
    Rule(program_memory.KIND, "avoidable memory", target_memory.find),
    Rule("slow-compile", "unrolled loops", slow_compile.find, lambda t: len(t.compiles) > 0),
    Rule("copy", "copied arguments", _copies),
    Rule("reshard", "resharding", _reshards, lambda t: int(np.count_nonzero(t.tracks.device)) > 1),
]
