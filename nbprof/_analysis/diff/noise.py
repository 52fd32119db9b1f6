"""How far apart two runs of the same code can lie. benchmarks/diff_noise.py checks this."""

import math
from typing import NamedTuple

from nbprof._analysis.lines import breakdown_ns
from nbprof._analysis.ops import ops
from nbprof._model import Trace

DRIFT = 0.25  # Of the shorter time: clocks, caches, and neighbours on the same hardware.
SAME_WORK_DRIFT = 0.5  # More for time on the CPU, where nothing else says that the work differs.
JITTER_NS = 2e6
# A part is less sure than the whole, since waits and samples move between lines.
PART_DRIFT = 0.4
PART_SHARE = 0.1  # Of the shorter whole.
COLD_SHARE = 0.1  # Of the compile time, for the first calls of the new programs.


class Run(NamedTuple):
    steady_ns: float
    compile_ns: float
    parts_ns: float  # What the parts add up to. Another tool's file may be idle for the most part.
    held_up: float  # The share of its threads' time in which other processes had their cores.
    held_up_ns: float  # The most for any one thread.
    on_cpu: float  # The share of the wall time in which it computed; 1 if that is unknown.

    @classmethod
    def of(cls, trace: Trace) -> "Run":
        compile_ns = 0.0 if trace.origin else breakdown_ns(trace)["compile"]
        threads = trace.threads
        wanted_ns = int(threads.running_ns.sum() + threads.held_up_ns.sum())
        return cls(
            steady_ns := max(trace.wall_ns - compile_ns, 0),
            compile_ns,
            sum(op.cost_ns for op in ops(trace)) if trace.origin else steady_ns,
            int(threads.held_up_ns.sum()) / max(wanted_ns, 1),
            float(threads.held_up_ns.max(initial=0)),
            min(wanted_ns / max(trace.wall_ns, 1), 1) if len(threads) else 1,
        )


class Noise:
    """Noise only adds time, so each test asks how short the longer one might have been."""

    def __init__(self, before: Trace, after: Trace, *, is_same_work: bool) -> None:
        self.runs = Run.of(before), Run.of(after)
        times = self.runs[0].steady_ns, self.runs[1].steady_ns
        is_after = times[1] > times[0]
        self._extra = SAME_WORK_DRIFT * self.runs[is_after].on_cpu * is_same_work
        # The largest difference in steady time that is put down to noise.
        self.whole_ns = (DRIFT + self._extra) * min(times) + JITTER_NS + self._doubt_ns(is_after)
        self.moves_whole = abs(times[1] - times[0]) > self.whole_ns

    def moves_part(self, before_ns: float, after_ns: float, *, has_reason: bool) -> bool:
        """Tell whether the steady time of a cause, a line, an op or a branch has changed.

        A stall can fall on a single part. With a reason for a change, such as an edit, a part
        is suspected only of its share.
        """
        is_after, (shorter_ns, longer_ns) = after_ns > before_ns, sorted((before_ns, after_ns))
        drift, doubt_ns = PART_DRIFT + self._extra, self._doubt_ns(is_after)
        if has_reason or self.moves_whole:
            drift = PART_DRIFT
            doubt_ns *= min(longer_ns / max(self.runs[is_after].steady_ns, 1), 1)
        floor_ns = JITTER_NS + PART_SHARE * min(run.parts_ns for run in self.runs)
        return longer_ns > (1 + drift) * shorter_ns + floor_ns + doubt_ns

    def moves_compile(self, before_ns: float, after_ns: float) -> bool:
        """The same for compile time. No noise makes a compile out of nothing."""
        shorter_ns, longer_ns = sorted((before_ns, after_ns))
        lost_ns = self._lost_ns(after_ns > before_ns, longer_ns) if shorter_ns else 0
        return longer_ns - lost_ns > 2 * shorter_ns + JITTER_NS

    def _doubt_ns(self, is_after: bool) -> float:
        longer = self.runs[is_after]
        cold_ns = min(COLD_SHARE * longer.compile_ns, longer.steady_ns / 2)
        return cold_ns + self._lost_ns(is_after, longer.steady_ns)

    def _lost_ns(self, is_after: bool, ns: float) -> float:
        """Return how much of `ns` the longer run may owe to a busier machine than the other's."""
        longer, shorter = self.runs[is_after], self.runs[not is_after]
        free = 1 - longer.held_up
        # Threads that lose their cores also lose their caches, and wait for each other.
        kept = min(free / max(1 - shorter.held_up, 0.01), 1) * math.sqrt(free)
        return min(ns * (1 - kept), 2 * longer.held_up_ns)
