"""The scopes as a tree, in which each has all that lies beneath it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from nbprof._analysis.event_times import event_times
from nbprof._analysis.foreign import large_parents
from nbprof._analysis.instructions.rows import outer_scope, scope_in
from nbprof._analysis.kernel_lines import split_kernels
from nbprof._analysis.lines import ESTIMATED_SHARE
from nbprof._analysis.scopes import pieces
from nbprof._model import Kind, Trace
from nbprof._model.table import Column
from nbprof._program.saved import programs

PHASES = ("forward", "backward", "recomputed")


def _by_phase() -> defaultdict[str, float]:
    return defaultdict(float)


@dataclass(eq=False)
class Amounts:
    """Device time and FLOPs are by phase, where "" is an unknown one."""

    device_ns: defaultdict[str, float] = field(default_factory=_by_phase)
    flops: defaultdict[str, float] = field(default_factory=_by_phase)
    rough_ns: float = 0  # The part of the device time that is estimated.
    host_ns: float = 0
    lacks_kernels: bool = False  # Some of its calls have kernels that were never timed.
    calls: set[int] = field(default_factory=set)  # Sites, or -1 for one that is unknown.

    def add(self, other: "Amounts") -> None:
        for own, more in ((self.device_ns, other.device_ns), (self.flops, other.flops)):
            for phase, amount in more.items():
                own[phase] += amount
        self.rough_ns += other.rough_ns
        self.host_ns += other.host_ns
        self.lacks_kernels |= other.lacks_kernels
        self.calls |= other.calls

    @property
    def total_ns(self) -> float:
        """The device time, or NaN if none of it is known."""
        return sum(self.device_ns.values()) or (math.nan if self.lacks_kernels else 0)

    @property
    def total_flops(self) -> float:
        return sum(self.flops.values()) if self.flops else math.nan

    @property
    def is_estimated(self) -> bool:
        total_ns = self.total_ns
        return total_ns > 0 and (self.lacks_kernels or self.rough_ns > ESTIMATED_SHARE * total_ns)

    def phase_ns(self, phase: str) -> float:
        """Return NaN if most of the time has no known phase."""
        if not self.device_ns.get("", 0) <= self.total_ns / 2:
            return math.nan
        return self.device_ns.get(phase, 0)


@dataclass(eq=False)
class Scope:
    name: str
    parent: "Scope | None" = None
    children: dict[str, "Scope"] = field(default_factory=dict)
    amounts: Amounts = field(default_factory=Amounts)
    repeats: float = math.nan  # How many times over it was traced, in one program.

    def __post_init__(self) -> None:
        outer = self.parent
        self.depth: int = outer.depth + 1 if outer else -1
        self.path: str = f"{outer.path}/{self.name}" if outer and outer.path else self.name

    @property
    def copies(self) -> int:
        """Its repeats for each of those of the scopes around it. It is 1 if they are unknown."""
        outer = self.parent
        while outer and math.isnan(outer.repeats):
            outer = outer.parent
        around = outer.repeats if outer else 1
        return int(self.repeats // around) if self.repeats > around else 1

    def walk(self) -> Iterator["Scope"]:
        """Yield the scopes beneath this one, each before those in it."""
        todo = list(reversed(self.children.values()))
        while todo:
            yield (scope := todo.pop())
            todo += reversed(scope.children.values())


class Tree:
    """Its root has everything. What lies in no scope is the root's child with an empty name."""

    def __init__(self, trace: Trace, *, with_flops: bool) -> None:
        self.root, self._by_path = Scope(""), dict[str, Scope]()
        self._add_times(trace)
        for (path, phase), count in pieces.flops(trace).items() if with_flops else ():
            self.scope(path).amounts.flops[phase] += count
        for scope in reversed(list(self.root.walk())):
            assert scope.parent
            scope.parent.amounts.add(scope.amounts)
        self._add_repeats(trace)
        self.measure = _measure(trace, self.root)
        for scope in (self.root, *self.root.walk()):
            ranked = sorted(
                scope.children.values(), key=lambda x: (not x.name, -self.weight(x.amounts))
            )
            scope.children = {child.name: child for child in ranked}

    @property
    def has_scopes(self) -> bool:
        return any(self.root.children)

    def scope(self, path: str) -> Scope:
        if (scope := self._by_path.get(path)) is None:
            scope = self.root
            for name in filter(None, path.split("/")) if path.strip("/") else [""]:
                if name not in scope.children:
                    scope.children[name] = Scope(name, scope)
                scope = scope.children[name]
            self._by_path[path] = scope
        return scope

    def weight(self, amounts: Amounts) -> float:
        """Return the amount by which scopes are ranked."""
        if self.measure == "host":
            return amounts.host_ns
        by_phase = amounts.flops if self.measure == "flops" else amounts.device_ns
        return sum(amount for amount in by_phase.values() if amount > 0)

    def _add_repeats(self, trace: Trace) -> None:
        known = {scope.path: scope for scope in self.root.walk() if scope.name}
        for program in programs(trace) if known else ():
            callers = {outer_scope(trace, launch.site) for launch in program.launches}
            for layer, count in program.module.sources.layers.repeats.items():
                for outer in callers if layer else ():
                    if scope := known.get(scope_in(trace, outer, layer)):
                        scope.repeats = max(count, scope.repeats)  # NaN is never the larger.

    def _add_times(self, trace: Trace) -> None:
        sites, whole = split_kernels(trace).trace.sites, split_kernels(trace).whole
        is_kernel = sites.kind == Kind.KERNEL
        calls = np.where(is_kernel, sites.launcher, np.arange(len(sites))).tolist()
        device_ns = np.where(trace.has_kernels, sites.device_ns, np.nan).tolist()
        is_scaled, on_host = trace.sites.scaled[whole].tolist(), host_ns(trace).tolist()
        for site, path, phase, share, is_guess in pieces.pieces(trace):
            amounts, ns = self.scope(path).amounts, device_ns[site] * share
            amounts.calls.add(calls[site])
            amounts.host_ns += on_host[site]
            if math.isnan(ns):
                amounts.lacks_kernels = True
            elif ns:
                amounts.device_ns[phase] += ns
                amounts.rough_ns += ns * (is_guess or is_scaled[site])


def tree(trace: Trace, *, with_flops: bool = True) -> Tree:
    return trace.derived(_with_flops if with_flops or trace.is_inspection else _without_flops)


def host_ns(trace: Trace) -> Column:
    """Return the time inside the calls of each site of `split_kernels`."""
    sites = trace.sites
    # In another tool's trace, ops may lie inside each other.
    own_ns = _own_ns(trace) if trace.origin else event_times(trace).total_ns
    added = len(split_kernels(trace).whole) - len(sites)
    return np.append(np.where(sites.kind == Kind.OP, own_ns, 0), np.zeros(added))


def _own_ns(trace: Trace) -> Column:
    sites = trace.sites
    around = large_parents(sites.parent, sites.kind != Kind.OP)
    inner = (sites.kind == Kind.OP) & (around >= 0)
    inside_ns = np.bincount(around[inner], sites.host_ns[inner], len(sites))
    return np.asarray(np.maximum(sites.host_ns - inside_ns, 0))


def _with_flops(trace: Trace) -> Tree:
    return Tree(trace, with_flops=True)


def _without_flops(trace: Trace) -> Tree:
    return Tree(trace, with_flops=False)


def _measure(trace: Trace, root: Scope) -> str:
    """An eager model of small ops spends its time on the host, and not in its kernels."""
    if trace.is_inspection:
        return "flops"
    scoped = [scope.amounts for scope in root.children.values() if scope.name]
    device_ns = sum(ns for amounts in scoped for ns in amounts.device_ns.values())
    on_host = sum(amounts.host_ns for amounts in scoped)
    return "host" if on_host > 2 * device_ns else "device"
