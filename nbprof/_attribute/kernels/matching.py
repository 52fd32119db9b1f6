"""Finds the call that launched each run."""

import functools
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable

from nbprof._attribute.kernels.runs import Call, Run
from nbprof._formats.xplane.kernel import function_of, function_of_program

_CLOCK_ERROR_NS = 3_000
# Between our marks, the tracer's clock can stray by tens of microseconds and come back.
_CLOCK_DRIFT_NS = 300_000


def match(runs: Iterable[Run], calls: Iterable[Call]) -> list[tuple[Run, Call]]:
    """Pair each run with the call that launched it, in the order of their starts."""
    runs = sorted(runs, key=lambda run: run.start_ns)
    ran = {function_of_program(run.program) for run in runs}
    by_name: defaultdict[str, list[Call]] = defaultdict(list)
    name_in_xla = functools.cache(function_of)
    for call in sorted(calls, key=lambda call: call.begin_ns):
        name = name_in_xla("_fun" if call.site.is_pmap else call.site.name)  # As `pmap` does.
        by_name[name if name in ran else ""].append(call)
    found: dict[int, Call] = {}  # By the run's place in `runs`.
    taken = set[int]()
    for error_ns in (_CLOCK_ERROR_NS, _CLOCK_DRIFT_NS):
        queues = defaultdict(deque, {name: deque(named) for name, named in by_name.items()})
        for at, run in enumerate(runs):
            if at in found:
                continue
            # A program that was renamed on its way to XLA is among the calls that match nothing.
            name = function_of_program(run.program)
            if run.launch_ns >= 0:
                its_call = _around(by_name.get(name) or by_name[""], run.launch_ns)
            else:
                its_call = _oldest(queues.get(name) or queues[""], run, taken, error_ns)
            if its_call and its_call.begin_ns not in taken:
                taken.add(its_call.begin_ns)
                found[at] = its_call
    return [(runs[at], found[at]) for at in sorted(found)]


def _around(calls: list[Call], time_ns: int) -> Call | None:
    at = bisect_right(calls, time_ns + _CLOCK_ERROR_NS, key=lambda call: call.begin_ns) - 1
    return calls[at] if at >= 0 and calls[at].finished_ns + _CLOCK_ERROR_NS >= time_ns else None


def _oldest(queue: deque[Call], run: Run, taken: set[int], error_ns: int) -> Call | None:
    """Take the oldest call that began before `run`, and had not finished by its last kernel.

    This is exact, except when threads or devices run functions of one name at the same time.
    """
    start_ns, last_ns = run.start_ns, int(run.pieces[-1].start_ns.max())
    while queue and (queue[0].finished_ns + error_ns < start_ns or queue[0].begin_ns in taken):
        queue.popleft()
    possible: list[Call] = []
    for call in queue:
        if call.begin_ns > start_ns + error_ns or len(possible) > 16:
            break
        if call.finished_ns + error_ns >= last_ns and call.begin_ns not in taken:
            possible.append(call)
    if not possible:
        return None
    call = next((call for call in possible if run.device in call.site.devices), possible[0])
    queue.remove(call)
    return call
