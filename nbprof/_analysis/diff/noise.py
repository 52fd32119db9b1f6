"""How far apart two runs of the same code can lie. benchmarks/diff_noise.py checks this."""

import math
from typing import NamedTuple

import numpy as np

from nbprof._analysis.devices import has_accelerator
from nbprof._analysis.diff.samples import Spread, spread
from nbprof._analysis.lines import breakdown_ns
from nbprof._analysis.merging.identity import span_ns
from nbprof._analysis.ops import ops
from nbprof._model import Kind, Trace

# A machine's speed drifts between runs, which no sample within a run can show.
DRIFT = 0.05
CPU_DRIFT = 0.55  # More for time on the CPU: clocks, caches, and neighbours on the same cores.
SAME_CODE_DRIFT = 0.2  # And more again where nothing says that the work differs.
JITTER_NS = 2e6
# Where exact counts show that the work changed, the time need only bear them out.
MORE_WORK = 0.15
# A part is less sure than the whole, since waits and samples move between lines.
PART_DRIFT = 0.15
PART_SHARE = 0.1  # Of the shorter whole.
COLD_SHARE = 0.1  # Of the compile time, for the first calls of the new programs.


class Run(NamedTuple):
    steady_ns: float
    compile_ns: float
    parts_ns: float  # What the parts add up to. Another tool's file may be idle for the most part.
    held_up: float  # The share of its threads' time in which other processes had their cores.
    held_up_ns: float  # The most for any one thread.
    on_cpu: float  # The share of the wall time in which it computed; 1 if that is unknown.
    in_kernels: float  # The share of the steady time.
    calls: int
    flops: float  # Of the kernels that have a count.
    spread: Spread

    @classmethod
    def of(cls, trace: Trace, *, apart_from_compiling: bool) -> "Run":
        compile_ns = breakdown_ns(trace)["compile"] if apart_from_compiling else 0.0
        steady_ns = max(trace.wall_ns - compile_ns, 0)
        sites, threads = trace.sites, trace.threads
        wanted_ns = int(threads.running_ns.sum() + threads.held_up_ns.sum())
        on_cpu = min(wanted_ns / max(trace.wall_ns, 1), 1) if len(threads) else 1
        in_kernels = min(
            float(sites.cost_ns[sites.kind == Kind.KERNEL].sum()) / (steady_ns or 1), 1
        )
        return cls(
            steady_ns=steady_ns,
            compile_ns=compile_ns,
            parts_ns=sum(op.cost_ns for op in ops(trace)) if trace.origin else steady_ns,
            held_up=int(threads.held_up_ns.sum()) / max(wanted_ns, 1),
            held_up_ns=float(threads.held_up_ns.max(initial=0)),
            # A host that waits for an accelerator may spin, but does not set the pace.
            on_cpu=min(on_cpu, 1 - in_kernels) if has_accelerator(trace) else on_cpu,
            in_kernels=in_kernels,
            calls=int(sites.count[sites.kind == Kind.OP].clip(0).sum()),
            flops=float(np.nansum(sites.flops)),
            spread=spread(trace, steady_ns),
        )


class Noise:
    """Noise only adds time, so each test asks how short the longer one might have been."""

    def __init__(self, before: Trace, after: Trace, *, is_same_code: bool) -> None:
        is_split = not (before.origin or after.origin)
        self.runs = before_run, after_run = tuple(
            Run.of(trace, apart_from_compiling=is_split) for trace in (before, after)
        )
        is_after = after_run.steady_ns > before_run.steady_ns
        shorter, longer = self.runs if is_after else self.runs[::-1]
        work = _work_ratio(shorter, longer) if is_split else 1
        self._drift = DRIFT + longer.on_cpu * (CPU_DRIFT + SAME_CODE_DRIFT * is_same_code)
        errors = (run.spread.error for run in self.runs)
        self._factor = math.exp(math.hypot(math.log1p(self._drift), *errors))
        if work >= 1 + MORE_WORK:
            factor, doubt_ns = (
                min(self._factor, work**0.25),
                self._lost_ns(is_after, longer.steady_ns),
            )
        else:
            factor, doubt_ns = self._factor, self._doubt_ns(is_after)
        # The largest difference in steady time that is put down to noise.
        self.whole_ns = (factor - 1) * shorter.steady_ns + JITTER_NS + doubt_ns
        if before.origin != after.origin:  # An export's time goes on through the pauses.
            self.whole_ns += sum(span_ns(trace) - trace.wall_ns for trace in (before, after))
        self.moves_whole = longer.steady_ns - shorter.steady_ns > self.whole_ns
        wall_ns = self.whole_ns + self._compile_noise_ns(*(r.compile_ns for r in self.runs))
        self.moves_wall = abs(after.wall_ns - before.wall_ns) > wall_ns

    def moves_part(self, before_ns: float, after_ns: float, *, has_reason: bool) -> bool:
        """Tell whether the steady time of a cause, a line, an op or a branch has changed.

        A stall can fall on a single part. With a reason for a change, such as another number of
        calls, a part is suspected only of its share.
        """
        is_after, (shorter_ns, longer_ns) = after_ns > before_ns, sorted((before_ns, after_ns))
        factor, doubt_ns = self._factor * (1 + PART_DRIFT), self._doubt_ns(is_after)
        if has_reason or self.moves_whole:
            factor = 1 + PART_DRIFT + self._drift / 2
            doubt_ns *= min(longer_ns / max(self.runs[is_after].steady_ns, 1), 1)
        floor_ns = JITTER_NS + PART_SHARE * min(run.parts_ns for run in self.runs)
        return longer_ns > factor * shorter_ns + floor_ns + doubt_ns

    def moves_compile(self, before_ns: float, after_ns: float) -> bool:
        """The same for compile time."""
        return abs(after_ns - before_ns) > self._compile_noise_ns(before_ns, after_ns) + JITTER_NS

    def _compile_noise_ns(self, before_ns: float, after_ns: float) -> float:
        """No noise makes a compile out of nothing."""
        shorter_ns, longer_ns = sorted((before_ns, after_ns))
        return shorter_ns and shorter_ns + self._lost_ns(after_ns > before_ns, longer_ns)

    def _doubt_ns(self, is_after: bool) -> float:
        longer, shorter = self.runs[is_after], self.runs[not is_after]
        cold_ns = min(COLD_SHARE * longer.compile_ns, longer.steady_ns / 2)
        stalls_ns = max(longer.spread.stalls_ns - shorter.spread.stalls_ns, 0)
        return cold_ns + max(stalls_ns, self._lost_ns(is_after, longer.steady_ns))

    def _lost_ns(self, is_after: bool, ns: float) -> float:
        """Return how much of `ns` the longer run may owe to a busier machine than the other's."""
        longer, shorter = self.runs[is_after], self.runs[not is_after]
        free = 1 - longer.held_up
        # Threads that lose their cores also lose their caches, and wait for each other.
        kept = min(free / max(1 - shorter.held_up, 0.01), 1) * math.sqrt(free)
        return min(ns * (1 - kept), 2 * longer.held_up_ns)


def _work_ratio(shorter: Run, longer: Run) -> float:
    """Return how much more the longer run did, by the counts that bear on its time.

    Fewer calls of larger ops, or the other way round, may well take as long. So it is the least
    of the ratios that count.
    """
    flops = longer.flops / shorter.flops if shorter.flops and longer.flops else None
    if flops is not None and min(shorter.in_kernels, longer.in_kernels) >= 0.5:
        return flops
    calls = longer.calls / shorter.calls if shorter.calls >= 8 else 1
    return calls if flops is None else min(calls, flops)
