"""Finds the call that launched each run."""

import functools
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable

from nbprof._attribute.kernels.runs import Call, Run
from nbprof._formats.xplane.kernel import function_of, function_of_program

_CLOCK_ERROR_NS = 3_000


def match(runs: Iterable[Run], calls: Iterable[Call]) -> list[tuple[Run, Call]]:
    """Pair each run with the call that launched it, in the order of their starts."""
    runs = sorted(runs, key=lambda run: run.start_ns)
    ran = {function_of_program(run.program) for run in runs}
    by_name: defaultdict[str, list[Call]] = defaultdict(list)
    name_in_xla = functools.cache(function_of)
    for call in sorted(calls, key=lambda call: call.begin_ns):
        name = name_in_xla("_fun" if call.site.is_pmap else call.site.name)  # As `pmap` does.
        by_name[name if name in ran else ""].append(call)
    queues = defaultdict(deque, {name: deque(named) for name, named in by_name.items()})
    pairs, taken = [], set[int]()
    for run in runs:
        # A program that was renamed on its way to XLA is among the calls that match nothing.
        name = function_of_program(run.program)
        if run.launch_ns >= 0:
            found = _around(by_name.get(name) or by_name[""], run.launch_ns)
        else:
            found = _oldest(queues.get(name) or queues[""], run, taken)
        if found and found.begin_ns not in taken:
            taken.add(found.begin_ns)
            pairs.append((run, found))
    return pairs


def _around(calls: list[Call], time_ns: int) -> Call | None:
    at = bisect_right(calls, time_ns + _CLOCK_ERROR_NS, key=lambda call: call.begin_ns) - 1
    return calls[at] if at >= 0 and calls[at].finished_ns + _CLOCK_ERROR_NS >= time_ns else None


def _oldest(queue: deque[Call], run: Run, taken: set[int]) -> Call | None:
    """Take the oldest call that began before `run`, and had not finished by its last kernel.

    This is exact, except when threads or devices run functions of one name at the same time.
    """
    start_ns, last_ns = run.start_ns, int(run.pieces[-1].start_ns.max())
    while queue and (
        queue[0].finished_ns + _CLOCK_ERROR_NS < start_ns or queue[0].begin_ns in taken
    ):
        queue.popleft()
    possible: list[Call] = []
    for call in queue:
        if call.begin_ns > start_ns + _CLOCK_ERROR_NS or len(possible) > 16:
            break
        if call.finished_ns + _CLOCK_ERROR_NS >= last_ns:
            possible.append(call)
    if not possible:
        return None
    call = next((call for call in possible if run.device in call.site.devices), possible[0])
    queue.remove(call)
    return call
