"""How often the parts of a program ran, and what their kernels took."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from nbprof._model import Trace
from nbprof._program.costs import trips_of
from nbprof._program.graph import Computation, Instruction
from nbprof._program.saved import Launch, SavedProgram


class Count(NamedTuple):
    value: float  # NaN if it is unknown.
    is_estimated: bool = False

    def times(self, factor: float) -> "Count":
        # Nothing, done an unknown number of times, is still nothing.
        return Count(self.value and factor and self.value * factor, self.is_estimated)


UNKNOWN = Count(math.nan)


class Calls:
    """Some or all of the calls of one program. Counts are those on each of its devices."""

    def __init__(self, trace: Trace, alike: list[SavedProgram], launches: list[Launch]) -> None:
        """`alike` holds the program once for each time that it was compiled."""
        self.trace, self.program, self.site = trace, alike[0], launches[0].site
        self._launches, self._counts = launches, dict[Computation, Count]()
        self._sites = self.program.kernels
        if alike[1:] or len(launches) < len(self.program.launches):
            ours, launcher = {launch.site for launch in launches}, trace.sites.launcher
            self._sites = {}
            for name, sites in chain.from_iterable(one.kernels.items() for one in alike):
                if kept := [site for site in sites if launcher[site] in ours]:
                    self._sites.setdefault(name, []).extend(kept)

    def sites(self, op: Instruction) -> list[int]:
        """Return the rows of the kernels that an instruction was seen as."""
        return self._sites.get(op.name, [])

    @property
    def all_sites(self) -> list[int]:
        return [site for sites in self._sites.values() for site in sites]

    def count(self, computation: Computation) -> Count:
        """Return how often a computation ran. For the body of a loop, these are its passes."""
        unknown = [computation]
        while (last := unknown[-1]) not in self._counts and last.caller is not None:
            if len(unknown) > len(self.program.module.graph.computations):
                return UNKNOWN
            unknown.append(last.caller.computation)
        for one in reversed(unknown):
            if one not in self._counts:
                self._counts[one] = self._count(one)
        return self._counts[computation]

    @cached_property
    def is_whole(self) -> bool:
        """Whether every kernel of every call was seen."""
        sites = [launch.site for launch in self._launches if launch.site >= 0]
        is_partial = self.trace.is_inspection or self.trace.sites.scaled[sites].any()
        return bool(self._sites) and not is_partial

    def _count(self, computation: Computation) -> Count:
        if (caller := computation.caller) is None:
            return self._runs(computation)
        outer = self._counts[caller.computation]
        if caller.opcode == "call":
            return outer
        if caller.opcode == "while" and computation is caller.called[1]:
            passes = self.count(caller.called[0])
            return Count(passes.value + outer.value, passes.is_estimated or outer.is_estimated)
        known = outer.times(trips_of(caller) if caller.opcode == "while" else math.nan)
        # A trace file may have begun or ended in the middle of a run.
        if math.isnan(known.value) or self.trace.origin:
            seen = self._counted(computation)
            if seen.value < known.value or (math.isnan(known.value) and seen.value > 0):
                return seen
        if math.isnan(known.value) and self.is_whole and self._would_show(computation):
            return Count(0)
        return known

    def _runs(self, entry: Computation) -> Count:
        if math.isnan(runs := sum(launch.runs for launch in self._launches)):
            return self._counted(entry)
        # A call that ran several programs, and was not always seen, is shared among them.
        table, sites = self.trace.launches, [launch.site for launch in self._launches]
        is_shared = np.isin(table.site, sites).sum() > len(sites)
        return Count(runs, bool(is_shared) and not (self.is_whole or self.trace.is_inspection))

    def _would_show(self, computation: Computation) -> bool:
        """Tell whether the tracer would have seen a kernel of `computation`, had it run."""
        caller, places = computation.caller, self.program.module.loops.places
        if caller is None or not self.sites(caller):
            return False
        return any(op.name in places for op in computation.instructions)

    def _counted(self, computation: Computation) -> Count:
        counts = [self._calls(op) for op in computation.instructions if op.name in self._sites]
        if not (counts := [count for count in counts if not math.isnan(count)]):
            return UNKNOWN
        return Count(statistics.median(counts) / self._devices, not self.is_whole)

    def _calls(self, op: Instruction) -> float:
        """One op may launch several kernels on a GPU, and each of them has the op's count."""
        table, by_call = self.trace.sites, defaultdict[tuple[int, int], float](float)
        for site in self.sites(op):
            count = table.count[site] if table.count[site] >= 0 else table.likely_count[site]
            by_call[table.launcher[site], table.name[site]] += float(count)
        most: dict[int, float] = {}
        for (call, _), count in by_call.items():
            most[call] = max(count, most.get(call, 0))
        return sum(most.values())

    @cached_property
    def _devices(self) -> int:
        """The counts of kernels are summed over the devices."""
        trace, module = self.trace, self.program.module
        runs = sum(launch.runs for launch in self._launches)
        once = (op for op in module.graph.entry.instructions if op.name in self._sites)
        ratios = [ratio for op in once if runs and (ratio := self._calls(op) / runs) > 0]
        if ratios and not trace.origin:
            return max(round(statistics.median(ratios)), 1)
        tracks = np.unique(trace.slices.track[np.isin(trace.slices.site, self.all_sites)])
        devices = max(len(np.unique(trace.tracks.device[tracks])), 1)
        return min(devices, max(round(max(ratios, default=devices)), 1))


def by_line(trace: Trace, alike: list[SavedProgram]) -> Iterable[list[Launch]]:
    """An eager op has the line of its call, and several lines may share its program."""
    groups, sites = defaultdict(list), trace.sites
    for launch in (launch for program in alike for launch in program.launches):
        is_eager = launch.site >= 0 and sites.eager[launch.site]
        groups[trace.line_of(int(sites.stack[launch.site])) if is_eager else -1].append(launch)
    return groups.values()
