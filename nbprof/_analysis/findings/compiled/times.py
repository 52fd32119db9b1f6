"""Shares the time of a program's kernels among the ops that were written."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings.ledger import DEVICE, Claim, Ledger
from nbprof._analysis.loops.counts import Calls
from nbprof._program.graph import Instruction
from nbprof._program.jaxpr import work
from nbprof._program.jaxpr.graph import Jaxpr, Op
from nbprof._program.jaxpr.kernels import Alike, WrittenOps
from nbprof._program.stacks import SourceStack


class Part(NamedTuple):
    """The share of one written op in one kernel."""

    site: int
    op: Op | None
    ns: float  # That the host waited for it, and that no earlier finding has claimed.
    device_ns: float


@dataclass(frozen=True)
class Time:
    """What some ops took in all their runs. Joining and parting never count anything twice."""

    parts: frozenset[Part] = frozenset()

    @property
    def ns(self) -> float:
        """The wall time that it cost."""
        return math.fsum(part.ns for part in self.parts)

    @property
    def device_ns(self) -> float:
        """How long it ran, of which some may be hidden. Rates follow from this."""
        return math.fsum(part.device_ns for part in self.parts)

    def __or__(self, other: "Time") -> "Time":
        return Time(self.parts | other.parts)

    def __sub__(self, other: "Time") -> "Time":
        return Time(self.parts - other.parts)

    def claims(self) -> list[Claim]:
        by_site = defaultdict[int, float](float)
        for part in self.parts:
            by_site[part.site] += part.ns
        return [Claim(np.array([site]), (DEVICE,), ns) for site, ns in by_site.items()]


class OpTimes:
    """Rules ask about few ops of a large program, so each stack is worked out on demand."""

    def __init__(self, ledger: Ledger, calls: Calls, jaxpr: Jaxpr) -> None:
        self._calls, self._written = calls, WrittenOps(calls.program.module, jaxpr)
        self._waited_ns, self._device_ns = ledger.left_by_site(DEVICE), ledger.trace.sites.device_ns
        self._known: dict[SourceStack, dict[Op, list[Part]]] = {}

    def of_op(self, op: Op) -> list[Part]:
        return self._of_stack(op.stack).get(op, [])

    @property
    def total_ns(self) -> float:
        return float(self._waited_ns[[x for sites in self._sites.values() for x in sites]].sum())

    def of_all(self) -> Iterator[Part]:
        for stack in self._kernels_of:
            for parts in self._of_stack(stack).values():
                yield from parts
        for kernel, sites in self._sites.items():
            share = self._written.shares(kernel)[None]
            yield from (self._part(site, None, share) for site in sites)

    def _of_stack(self, stack: SourceStack) -> dict[Op, list[Part]]:
        if (found := self._known.get(stack)) is None:
            found = {}
            for (site, op), share in self._shares(stack).items():
                found.setdefault(op, []).append(self._part(site, op, share))
            self._known[stack] = found
        return found

    def _shares(self, stack: SourceStack) -> dict[tuple[int, Op], float]:
        sites_of = defaultdict[Alike, list[tuple[int, float]]](list)
        for kernel in self._kernels_of.get(stack, ()):
            for ops, share in self._written.shares(kernel).items():
                if ops and ops.ops[0].stack == stack:
                    sites_of[ops] += [(site, share) for site in self._sites[kernel]]
        shares = defaultdict[tuple[int, Op], float](float)
        for ops, sites in sites_of.items():
            amounts = [self._part(site, None, share).device_ns for site, share in sites]
            for at, op, part in ops.divide(amounts, _weight):
                site, share = sites[at]
                shares[site, op] += share * part
        return shares

    def _part(self, site: int, op: Op | None, share: float) -> Part:
        waited_ns, device_ns = float(self._waited_ns[site]), float(self._device_ns[site])
        return Part(site, op, waited_ns * share, device_ns * share if device_ns > 0 else 0)

    @cached_property
    def _sites(self) -> dict[Instruction, list[int]]:
        saved = self._calls.program
        kernels = filter(None, map(saved.module.graph.instructions.get, saved.kernels))
        return {kernel: sites for kernel in kernels if (sites := self._calls.sites(kernel))}

    @cached_property
    def _kernels_of(self) -> dict[SourceStack, list[Instruction]]:
        found = defaultdict[SourceStack, list[Instruction]](list)
        for kernel in self._sites:
            for stack in self._written.stacks(kernel):
                found[stack].append(kernel)
        return found


def _weight(op: Op) -> float:
    return work.effort(op) * math.prod(loop.params.get("length", 1) for loop in op.enclosing)
