"""The kernels that ran on the CPU. XLA writes them among the events of the host's threads."""

import functools
import re
from bisect import bisect_right
from collections.abc import Collection
from typing import Any

from nbprof._formats.xplane.kernel import Kernel, Lane
from nbprof._formats.xplane.space import Plane, identifier, number

END = "end: "
_EXECUTE = "ThunkExecutor::Execute"  # Around the kernels that a thread runs in one go.
_WAIT = f"{_EXECUTE} (wait for completion)"  # Follows the kernels of the thread that began a run.
_AT_ONCE_NS = 50_000
_AT_ONCE_SHARE = 0.01  # Of the kernels before an end mark. Long ones leave the caches cold.
_FIRST_ENDS, _ENDS_STRIDE = 1000, 7
_INSTRUCTION = re.compile(r"[\w.-]+")
_IN_PLACE = ("sort", "dynamic-update-slice", "dynamic_update_slice")
_NUMBERS = ("run_id", "device_ordinal", "_p")


def read(
    plane: Plane, host_events: Collection[str] = ()
) -> tuple[list[Kernel], dict[str, list[tuple[int, int]]]]:
    """Return the kernels, and the start and end of the host events with the given names.

    The name `END` stands for some of the empty events that mark the ends of kernels.
    """
    kernels: list[Kernel] = []
    host: dict[str, list[tuple[int, int]]] = {name: [] for name in host_events}
    ids = plane.stat_ids
    names = {
        key: name
        for key, name in plane.event_names.items()
        if name in (*host, _EXECUTE, _WAIT) or _INSTRUCTION.fullmatch(name.removeprefix(END))
    }
    consumer, numbered = ids.get("_c", -1), [ids.get(stat, -1) for stat in _NUMBERS]
    by_flow: dict[int, int] = {}
    unended, ends = set[int](), host.get(END, [])
    late_ends: list[tuple[int, int, list[Kernel], int]] = []
    run_ends: dict[tuple[int, Lane], int] = {}
    for line in plane.lines:
        origin_ns, latest_name, latest_end_ns = line.timestamp_ns, "", 0
        # The first kernel of each outermost event, since this thread last did something else.
        chain: list[Kernel] = []
        reach_ns, is_first = 0, False
        for event in line.events:
            if (name := names.get(event.metadata_id)) is None:
                continue
            offset_ps = event.offset_ps
            start_ns = origin_ns + offset_ps // 1000
            if name.startswith(END):
                # An asynchronous kernel returns early, and ends here, maybe on another thread.
                if start_ns > latest_end_ns or name[len(END) :] != latest_name:
                    flows = [number(stat) for stat in event.stats if stat.metadata_id == consumer]
                    late_ends += [(flow, start_ns, chain, reach_ns) for flow in flows]
                else:
                    unended.discard(len(kernels) - 1)
                    if len(ends) < _FIRST_ENDS or len(kernels) % _ENDS_STRIDE == 0:
                        ends.append((start_ns, start_ns + event.duration_ps // 1000))
                continue
            end_ns = origin_ns + (offset_ps + event.duration_ps) // 1000
            if name in host:
                host[name].append((start_ns, end_ns))
                continue
            if name == _WAIT:
                if latest_name:
                    run_ends[kernels[-1].run_id, kernels[-1].lane] = end_ns
                continue
            if start_ns >= reach_ns:
                chain, is_first = chain if start_ns - reach_ns < _AT_ONCE_NS else [], True
            reach_ns = max(reach_ns, end_ns)
            stats = {stat.metadata_id: stat for stat in event.stats}
            if end_ns < start_ns or not is_kernel(plane, name, stats):
                continue
            run_id, ordinal, flow = [number(stats.get(key)) for key in numbered]
            if name == latest_name and _is_same_op(kernels[-1], run_id, ordinal):
                by_flow[flow], latest_end_ns = len(kernels) - 1, end_ns
                kernels[-1] = kernels[-1]._replace(end_ns=max(end_ns, kernels[-1].end_ns))
                continue
            by_flow[flow] = len(kernels)
            unended.add(len(kernels))
            program = plane.text(stats.get(ids.get("hlo_module")))
            run = program, identifier(stats.get(ids.get("program_id"))), run_id
            kernels.append(Kernel(name, name, *run, _lane(ordinal), start_ns, end_ns))
            if is_first:
                chain.append(kernels[-1])
            latest_name, latest_end_ns, is_first = name, end_ns, False
    for flow, end_ns, before, reach_ns in late_ends:
        if (row := by_flow.get(flow)) is None:
            continue
        kernel = kernels[row]
        unended.discard(row)
        # The thread that finishes a kernel runs those that waited for it, and marks its end last.
        at = bisect_right(before, kernel.start_ns, key=lambda one: one.start_ns)
        if at < len(before) and before[at].run_id == kernel.run_id:
            # It may lose its core to the caller that it wakes, and then mark the end far too late.
            run_end_ns = run_ends.get((kernel.run_id, kernel.lane), end_ns)
            done_ns = min(end_ns, run_end_ns) if run_end_ns >= reach_ns else end_ns
            slack_ns = max(_AT_ONCE_NS, _AT_ONCE_SHARE * (reach_ns - before[at].start_ns))
            if done_ns - reach_ns < slack_ns:
                end_ns = min(end_ns, before[at].start_ns)
        if end_ns > kernel.end_ns:
            kernels[row] = kernel._replace(end_ns=end_ns, ended_late=True)
    for row in unended:
        kernels[row] = kernels[row]._replace(has_end=False)
    return kernels, host


def is_kernel(plane: Plane, name: str, stats: dict[int, Any]) -> bool:
    """The call that launches a GPU's kernel names an op too, but is not named after it."""
    return plane.text(stats.get(plane.stat_ids.get("hlo_op", -1))) == name != ""


def _is_same_op(before: Kernel, run_id: int, ordinal: int) -> bool:
    """An op that works in place first copies its operand, in a kernel of the same name."""
    is_in_place = before.name.startswith(_IN_PLACE) and "fusion" not in before.name
    return is_in_place and (before.run_id, before.lane.ordinal) == (run_id, ordinal) != (0, 0)


@functools.lru_cache(maxsize=1024)
def _lane(ordinal: int) -> Lane:
    return Lane(f"cpu:{ordinal}", f"cpu:{ordinal}", ordinal)
