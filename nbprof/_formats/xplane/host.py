"""The events of the host's threads, and the calls among them that launched programs."""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property

import numpy as np

from nbprof._formats.containment import nearest, parents_of
from nbprof._formats.xplane import cpu
from nbprof._formats.xplane.kernel import function_of, function_of_program
from nbprof._formats.xplane.space import Plane, Stats, identifier, number
from nbprof._model.table import Column

HOST_PLANE = "/host:CPU"
CALL = re.compile(r"PjitFunction\((?:jit\((.*)\)|(.*))\)", re.DOTALL)
_EXECUTE = re.compile(r"Executable(::|_)Execute|^ExecuteReplicated")
_REPLICATED = re.compile("^ExecuteReplicated")
_TELLING = ("_p", "_c", "correlation_id", "run_id", "step_num", "bytes_allocated", "hlo_op")
_MAX_LINKS = 200

Flow = tuple[int, int]
"""The type and the id that tie an event to the one that caused it, maybe on another thread."""


def flow_into(stats: Stats) -> Flow | None:
    return (number(stats.get("_ct")), identifier(stats["_c"])) if "_c" in stats else None


class Host:
    """The events in columns, without the CPU's kernels. Each is known by its row."""

    def __init__(self, plane: Plane) -> None:
        self.plane = plane
        self.by_correlation: dict[int, int] = {}  # The calls of a GPU's driver.
        self.by_flow: dict[Flow, int] = {}
        self.by_run: dict[int, int] = {}
        self.steps: dict[int, int] = {}  # The number of each event that is a step.
        self.memory: list[tuple[int, str, int]] = []  # Event, allocator and bytes in use.
        self.in_kernels = 0  # Events that the CPU's kernels stand for.
        self._consumed: dict[int, Flow | None] = {}
        codes: dict[str, int] = {}
        telling = {plane.stat_ids[name] for name in _TELLING if name in plane.stat_ids}
        rows: list[int] = []
        for thread, line in enumerate(plane.lines):
            for event, name, start_ns, end_ns in plane.events(line):
                if name[:1] != "$" and (stats := {s.metadata_id: s for s in event.stats}):
                    if cpu.is_kernel(plane, name, stats) or name.startswith(cpu.END):
                        self.in_kernels += 1
                        continue
                    if not telling.isdisjoint(stats):
                        self._note(len(rows) // 4, plane.stats(event))
                rows += thread, codes.setdefault(name, len(codes)), start_ns, end_ns
        self.names = list(codes)
        self.thread, self.name, self.start_ns, self.end_ns = (
            np.array(rows, np.int64).reshape(-1, 4).T
        )
        self.parent = parents_of(self.thread, self.start_ns, self.end_ns)
        self.calls = self._find_calls()

    def matching(self, pattern: re.Pattern[str]) -> Column:
        """Tell for each event whether its name holds `pattern`."""
        return np.array([bool(pattern.search(name)) for name in self.names], bool)[self.name]

    def call_behind(self, event: int) -> int:
        """Return the call that `event` lies in or was caused by, or -1."""
        for _ in range(_MAX_LINKS):
            if event < 0 or event in self.calls:
                return event
            cause = self.by_flow.get(self._consumed.get(event) or (-1, -1), event)
            event = cause if cause != event else int(self.parent[event])
        return -1

    def execution(self, call: int) -> int:
        """Return the event in which a call launched its program, or else the call.

        A call that compiles spends most of its time before that, and its autotuner runs kernels.
        """
        return self._executions.get(call, call)

    @cached_property
    def _executions(self) -> dict[int, int]:
        is_call, executes = np.zeros(len(self.name), bool), self.matching(_EXECUTE)
        is_call[list(self.calls)] = True
        events = np.flatnonzero(executes)
        events = events[nearest(self.parent, executes, self.parent[events]) < 0]
        events = events[np.argsort(self.start_ns[events], kind="stable")]
        return dict(
            zip(nearest(self.parent, is_call, events).tolist(), events.tolist(), strict=True)
        )

    def calls_of(self, program: str) -> list[int]:
        """Return in order the calls that may have launched `program`."""
        named = self._by_function
        return named.get(function_of_program(program)) or named.get("", [])

    def call_before(self, program: str, time_ns: int) -> int:
        """Return the last call of `program` that began by `time_ns`, or the one under way."""
        calls = self._by_function.get(function_of_program(program)) if program else None
        if calls and (at := bisect_right(calls, time_ns, key=self.start_ns.__getitem__)):
            return calls[at - 1]
        at = bisect_right(calls := self._in_order, time_ns, key=self.start_ns.__getitem__)
        return calls[at - 1] if at and self.end_ns[calls[at - 1]] >= time_ns else -1

    @cached_property
    def _in_order(self) -> list[int]:
        return sorted(self.calls, key=self.start_ns.__getitem__)

    @cached_property
    def _by_function(self) -> dict[str, list[int]]:
        calls = defaultdict(list)
        for event in self._in_order:
            calls[function_of(self.calls[event])].append(event)
        return dict(calls)

    def _note(self, event: int, stats: Stats) -> None:
        if "_p" in stats:
            self.by_flow.setdefault((number(stats.get("_pt")), identifier(stats["_p"])), event)
        if "_c" in stats:
            self._consumed[event] = flow_into(stats)
        if "correlation_id" in stats:
            self.by_correlation.setdefault(number(stats["correlation_id"]), event)
        if "run_id" in stats and ("_p" in stats or number(stats["run_id"]) not in self.by_run):
            self.by_run[number(stats["run_id"])] = event
        if "step_num" in stats:
            self.steps[event] = number(stats["step_num"])
        if "bytes_allocated" in stats:
            allocator = self.plane.text(stats.get("allocator_name"))
            allocator = allocator or f"device {number(stats.get('index_on_host'))}"
            self.memory.append((event, allocator, number(stats["bytes_allocated"])))

    def _find_calls(self) -> dict[int, str]:
        """Return the events that launched a program, each with its function's name or "".

        JAX writes each call twice, one inside the other, and also those that are only traced.
        A program that was compiled ahead of time may run with no call around it.
        """
        is_call, executes = self.matching(CALL), self.matching(_EXECUTE)
        around = nearest(self.parent, is_call, launches := np.flatnonzero(executes))
        inner = np.unique(around[around >= 0]) if len(launches) else np.flatnonzero(is_call)
        above = self.parent[inner]
        is_twin = (above >= 0) & (self.name[above] == self.name[inner])
        calls = {}
        for event in np.where(is_twin, above, inner).tolist():
            if match := CALL.search(self.names[self.name[event]]):
                calls[event] = match[1] or match[2]
        # The runtime's own threads execute too, but only what a thread of Python's handed them.
        in_python = np.isin(self.thread, self.thread[is_call | self.matching(_REPLICATED)])
        bare = launches[(around < 0) & in_python[launches]]
        bare = bare[nearest(self.parent, executes, self.parent[bare]) < 0]
        return calls | dict.fromkeys(bare.tolist(), "")
