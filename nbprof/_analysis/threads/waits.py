"""What each line of the profiled thread waited for: another thread's lines, or a process."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from nbprof._analysis.lines import line_frames, site_frames
from nbprof._analysis.threads import callbacks
from nbprof._analysis.threads.lines import pools, weights
from nbprof._model import CAUSES, Location, Trace
from nbprof._model.table import in_rows
from nbprof._model.threads import CALLBACKS

THREAD, CALLBACK, PROCESS, GIL = "thread", "callback", "process", "gil"
SMALLEST_SHARE = 0.1  # Of the waiting line's time. Less can be a matter of a few samples.
SMALLEST_NS = 10e6
MAX_TARGETS = 3


class Target(NamedTuple):
    """A part of a line's time, and what it went to. That is an estimate."""

    reason: str
    thread: str  # As `pools` names it. For a process, the thread that waits for it, if one does.
    frame: int
    location: Location
    ns: float
    is_inferred: bool  # The thread was not seen to end the waits, but it alone fits them.


class Wait(NamedTuple):
    frame: int
    line_ns: float  # All the time of the waiting line.
    targets: list[Target]  # The longest first.

    @property
    def ns(self) -> float:
        return sum(target.ns for target in self.targets)

    @property
    def main_targets(self) -> list[Target]:
        return [one for one in self.targets[:MAX_TARGETS] if one.ns >= SMALLEST_SHARE * self.ns]


def waits(trace: Trace) -> dict[int, Wait]:
    """Return the waits by the frame of the waiting line, the longest first."""
    return trace.derived(_waits)


def _waits(trace: Trace) -> dict[int, Wait]:
    table, sites = trace.thread_waits, trace.sites
    if not (len(table) or len(trace.thread_lines)):
        return {}
    same_line, strings = line_frames(trace), trace.strings
    pool_of = {name: pool.name for pool in trace.derived(pools) for name in pool.members}
    sums: defaultdict[int, defaultdict[tuple[str, str, int, bool], float]]
    sums = defaultdict(lambda: defaultdict(float))
    waited_ns = table.waited_ns * weights(trace, table.process)
    columns = table.stack, table.reason, table.thread, table.thread_stack, table.inferred
    for stack, reason, thread, its_stack, is_inferred, ns in in_rows(*columns, waited_ns):
        frame, its_frame = same_line[[trace.line_of(stack), trace.line_of(its_stack)]].tolist()
        name = pool_of.get(strings[thread], strings[thread])
        sums[frame][strings[reason], name, its_frame, is_inferred] += ns
    for frame, stack, ns in callbacks.waits(trace):
        sums[frame][CALLBACK, CALLBACKS, int(same_line[trace.line_of(stack)]), False] += ns

    slots, size = same_line[site_frames(trace)] + 1, len(trace.frames) + 1
    cost_ns = np.bincount(slots, sites.cost_ns, size)
    stood_ns = np.bincount(slots, sum(getattr(sites, f"{cause}_ns") for cause in CAUSES), size)
    found = []
    for frame, parts in sums.items():
        is_callback = any(reason == CALLBACK for reason, *_ in parts)
        line_ns, total_ns = (cost_ns if is_callback else stood_ns)[frame + 1], sum(parts.values())
        # Samples can add up to more than the line took, and callbacks can run unawaited.
        if frame >= 0 and min(total_ns, line_ns) >= max(SMALLEST_SHARE * line_ns, SMALLEST_NS):
            scale = min(line_ns / total_ns, 1)
            targets = [
                Target(reason, name, its_frame, trace.location(its_frame), ns * scale, is_inferred)
                for (reason, name, its_frame, is_inferred), ns in parts.items()
            ]
            found.append(Wait(frame, float(line_ns), sorted(targets, key=lambda one: -one.ns)))
    return {wait.frame: wait for wait in sorted(found, key=lambda wait: -wait.ns)}
