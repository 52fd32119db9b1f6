"""Takes the tracer's own cost out of the kernels that it timed on the CPU.

XLA writes two events for each kernel, on the thread that runs it. That takes several hundred
nanoseconds, and a small kernel a few tens. The cost varies with the machine and the minute, so it
is read from the same trace: an event with nothing inside, and the shortest kernel, are all cost.
"""

from collections.abc import Mapping

import numpy as np

from nbprof._analysis.kernel_kinds import holds_others, is_container, shared_ns
from nbprof._attribute.kernels.runs import KernelKey, Seen
from nbprof._attribute.kernels.samples import quantiles
from nbprof._formats.xplane.descriptions import Description
from nbprof._model.table import Column

# A kernel's event holds an empty one, and the writing of it. More than this is the kernel's work.
_EMPTY_EVENTS_PER_KERNEL = 3
# The tracer's page faults swamp the mean of times below this many empty events.
_SMALL = 30
_LEAST_NS = 5
_EMPTY_EVENTS_PER_STRETCH = 200
_OFTEN = 0.1  # Of the sightings of the commonest kernel.


def remove_tracer_cost(seen: Seen, descriptions: Mapping[KernelKey, Description]) -> None:
    """Fill in `traced_ns`, `work_ns` and `is_corrected` of all pieces."""
    kernel, lanes, starts, ends = map(seen.column, ("kernels", "lanes", "start_ns", "end_ns"))
    on_cpu = np.array([lane.platform == "cpu" for lane in seen.lanes])[lanes]
    duration_ns, size = ends - starts, len(seen.keys)
    known = [descriptions.get(key) for key in seen.keys]
    may_hold = np.array([is_container(name) for *_, name in seen.keys])[kernel]
    holds = holds_others(starts, ends, lanes, may_hold)
    in_loop = np.array([_is_in_loop(one) for one in known])[kernel] & on_cpu & ~holds

    # The gaps in a loop go to the kernels that they lead up to, so the loop itself keeps nothing.
    lead_ns = _idle_before(seen, holds) * in_loop
    communicates = np.array([bool(one and one.collective) for one in known])[kernel]
    traced_ns = shared_ns(starts - lead_ns, ends, holds, communicates)
    has_module = np.array([bool(one and one.module) for one in known])[kernel]
    traced_ns[holds & has_module & on_cpu] = 0
    # Where kernels overlap, as on several devices, each has only a part of its time.
    part = traced_ns / np.maximum(duration_ns + lead_ns, 1)

    # In empty events, a small kernel's length does not depend on how fast the machine was.
    empty_ns = _empty_event_near(ends, seen.empty_events)
    lengths = quantiles(kernel, duration_ns / np.maximum(empty_ns, 1), size, 0.5)
    sightings = np.bincount(kernel[on_cpu], minlength=size)
    floor = lengths[sightings > _OFTEN * sightings.max()].min(initial=_EMPTY_EVENTS_PER_KERNEL)
    small_ns = _SMALL * np.median(empty_ns)
    is_steady = np.array([_is_in_loop(one) and _is_steady(one) for one in known])
    is_small = (
        in_loop & (is_steady & (quantiles(kernel, duration_ns, size, 0.5) < small_ns))[kernel]
    )
    work_ns = (
        np.where(is_small, lengths[kernel] * empty_ns, duration_ns) - floor * empty_ns * on_cpu
    )
    work_ns = np.maximum(work_ns, np.minimum(duration_ns, _LEAST_NS))

    start_ns = quantiles(kernel, np.maximum(lead_ns - empty_ns, 0), size, 0.5)[kernel]
    # A gap that is always long is a wait for another thread. It stays with the call.
    is_wait = start_ns >= small_ns
    work_ns += start_ns * ~is_wait
    traced_ns -= lead_ns * part * is_wait
    seen.fill(traced_ns=traced_ns, work_ns=work_ns * part, is_corrected=is_small)


def _empty_event_near(times: Column, by_window: list[Column]) -> Column:
    """Return how long an empty event took around each of `times`, or 0 if there was none."""
    stretches = [
        events
        for of_window in by_window
        for events in np.array_split(of_window, len(of_window) // _EMPTY_EVENTS_PER_STRETCH or 1)
    ]
    begins = [events[0, 0] for events in stretches]
    usual_ns = np.array([float(np.median(np.diff(events))) for events in stretches] or [0.0])
    return np.asarray(usual_ns[np.searchsorted(begins[1:], times, side="right")])


def _is_steady(known: Description | None) -> bool:
    """Tell whether a kernel does the same work each time, unlike a callback or a whole loop."""
    return known is not None and not np.isnan(known.work(1)["moved_bytes"])


def _idle_before(seen: Seen, holds: Column) -> Column:
    """Return for each kernel how long its device had idled since an earlier one of its piece."""
    starts, ends, lanes = map(seen.column, ("start_ns", "end_ns", "lanes"))
    piece = np.repeat(np.arange(len(seen.pieces)), [len(one.names) for one in seen.pieces])
    idle_ns = np.zeros(len(starts), np.int64)
    for lane in range(len(seen.lanes)):
        order = np.flatnonzero(~holds & (lanes == lane))
        order = order[np.argsort(starts[order], kind="stable")]
        gaps_ns = starts[order[1:]] - np.maximum.accumulate(ends[order])[:-1]
        idle_ns[order[1:]] = np.maximum(gaps_ns, 0) * (piece[order[1:]] == piece[order[:-1]])
    return idle_ns


def _is_in_loop(known: Description | None) -> bool:
    place = known and known.module and known.module.loops.places.get(known.instruction)
    return bool(place and place.loops)
