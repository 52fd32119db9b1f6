"""The notes of a profile: those that it was saved with, and those that today's rules add."""

import numpy as np

from nbprof._analysis.findings import review
from nbprof._model import Kind, Trace
from nbprof._units import duration, percent

# Of the time, which a thread has to have waited for a note. That alone could make a finding.
BUSY_SHARE = 0.25
BUSY_NS = 50_000_000  # Several of the scheduler's time slices: any machine can lose one or two.

_NOTICEABLE = 0.05
_BUSY = "The machine was busy"


def notes(trace: Trace) -> list[str]:
    # The first release saved its judgements among the notes.
    is_judged = bool(trace.parts) or any(note.startswith(_BUSY) for note in trace.notes)
    busy = [] if is_judged else _busy_machine(trace)
    return list(dict.fromkeys([*busy, *trace.notes, *_without_lines(trace), *review(trace).notes]))


def _without_lines(trace: Trace) -> list[str]:
    """Where a file names only some kernels' lines, those must not pass for the whole."""
    sites = trace.sites
    kernels_ns = sites.cost_ns * (sites.kind == Kind.KERNEL) * bool(trace.origin)
    whole_ns, lacking_ns = kernels_ns.sum(), kernels_ns[sites.stack < 0].sum()
    if not _NOTICEABLE * whole_ns < lacking_ns < whole_ns:
        return []
    return [
        f"The file names no line for {percent(lacking_ns, whole_ns)} of the kernels' time "
        f"({duration(lacking_ns)}). The table of kernels has them."
    ]


def _busy_machine(trace: Trace) -> list[str]:
    """Only what other processes can explain counts: our own threads may compete as well."""
    threads, wall_ns = trace.threads, trace.wall_ns
    if not len(threads):
        return []
    worst = int(np.argmax(threads.run_queue_ns))
    waited_ns = min(int(threads.run_queue_ns[worst]), wall_ns)
    if waited_ns < max(BUSY_NS, BUSY_SHARE * wall_ns) or threads.held_up_ns.sum() < waited_ns / 2:
        return []
    return [
        f"{_BUSY}: the thread {trace.strings[threads.name[worst]]} waited in the run queue for "
        f"{duration(waited_ns)}, {percent(waited_ns, wall_ns)} of the time, while other processes "
        "had the CPU. That wait is inside the times here, and is not the code's fault."
    ]
