"""Which lines wrote each kernel of a compiled program, and how much of its work each did."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from nbprof._formats import hlo_effort
from nbprof._formats.hlo_cost import Costs, trips_of
from nbprof._formats.hlo_graph import Graph
from nbprof._formats.hlo_names import phase_of, scope_of
from nbprof._formats.hlo_shares import (
    BRANCH_RUNS,
    PASSES,
    ByRegions,
    Efforts,
    Region,
    Source,
    shares_of,
)
from nbprof._formats.hlo_stacks import Stacks
from nbprof._formats.hlo_traced import TracedOps, has_callers_metadata, is_heavy_opcode

_MAX_NEIGHBOURS = 200
_REWRITE_REACH = 8
_NO_WORK = ("bitcast", "constant", "get-tuple-element", "parameter", "tuple")
# Another XLA may write an op in another way.
_UNEXPECTED = (LookupError, ValueError, TypeError, ArithmeticError, RecursionError)


class Sources:
    def __init__(self, graph: Graph, costs: Costs, stacks: Stacks) -> None:
        self._graph, self._costs, self._stacks = graph, costs, stacks
        self._traced = TracedOps(graph, self._stacks)
        self._own: dict[str, list[Source]] = {}

    def own(self, op: Any) -> list[Source]:
        """Return where an op came from: several places if they can't be told apart, or none."""
        if (found := self._own.get(op.name)) is None:
            found = self._own[op.name] = self._find(op)
        return found

    def _stated(self, op: Any) -> Source | None:
        metadata = op.metadata
        if not (metadata.stack_frame_id or metadata.source_file):
            return None
        stack, _, is_inferred = self._stacks.of(metadata)
        op_name = metadata.op_name.partition(";")[0]
        # Only the traced ops can tell that its stack is not that of a call in another program.
        if metadata.stack_frame_id and "threefry" in op_name:
            is_inferred |= not self._stacks.are_traced
        return Source(stack, scope_of(op_name), phase_of(op_name), is_inferred)

    def _find(self, op: Any) -> list[Source]:
        if (stated := self._stated(op)) and not has_callers_metadata(op):
            return [stated]
        try:
            match = self._traced.match(op)
        except _UNEXPECTED:
            match = None
        if match is None:
            return []
        stack_of = self._stacks.ending_in
        found = dict.fromkeys(Source(stack_of(x.frame), x.scope, x.phase) for x in match.labels)
        return [one._replace(is_inferred=len(found) > 1 or not match.is_backed) for one in found]

    def borrowed(self, computation: Any, instruction: Any) -> list[Source]:
        """Return the sources of the op that an instruction with none was most likely made for."""
        lender = self._lender(computation, instruction)
        found = self.own(lender) if lender else []
        if call := self._stated(instruction):  # It is known to lie inside that call.
            inside = [one for one in found if one.stack[: len(call.stack)] == call.stack]
            if all(one.stack == call.stack for one in inside):
                is_heavy = is_heavy_opcode(self._graph.main_op(instruction).opcode)
                return [call._replace(is_inferred=call.is_inferred or is_heavy)]
            found = inside
        return [source._replace(is_inferred=True) for source in found]

    def shares(self, computation: Any, instruction: Any) -> Efforts:
        """Return each source's share of a kernel, largest first.

        They add up to less than 1 if the data decide who has the rest, or if nothing is known.
        """
        efforts: ByRegions = defaultdict(lambda: defaultdict(float))
        try:
            self._add_efforts(efforts, computation, instruction, (), 1)
        except _UNEXPECTED:
            return {}
        return shares_of(efforts)

    def _add_efforts(
        self,
        efforts: ByRegions,
        computation: Any,
        op: Any,
        regions: tuple[Region, ...],
        times: float,
    ) -> None:
        if op.opcode not in ("call", "conditional", "while"):
            _add(efforts[regions], self._of_kernel(computation, op), times)
            return
        if op.opcode == "while":
            if math.isnan(trips := trips_of(op)):
                regions, trips = (*regions, Region(op.name, PASSES)), 1
            times *= trips
        for called in self._graph.called(op):
            branch = [Region(f"{op.name}/{called.id}", BRANCH_RUNS)]
            inside = (*regions, *branch) if op.opcode == "conditional" else regions
            for inner in called.instructions:
                if inner.opcode not in _NO_WORK:
                    self._add_efforts(efforts, called, inner, inside, times)

    def _of_kernel(self, computation: Any, op: Any) -> Efforts:
        steps, written = self._costs.steps(computation, op)
        inside = self._graph.called(op)[0] if op.opcode == "fusion" else None
        efforts: defaultdict[Source, float] = defaultdict(float)
        heirs, rest = self._heirs(inside) if inside else {}, self.own(op)
        for step in steps:
            if inside and step.op.opcode == "fusion":
                _add(efforts, self._of_kernel(inside, step.op))
                continue
            sources = heirs.get(step.op.name)
            if not sources:
                sources = rest = rest or self.borrowed(computation, op)
            for source in sources:
                efforts[source] += hlo_effort.of_step(step) / len(sources)
        # Some result would be written without any one of the lines, so all of them pay for it.
        scale = 1 + hlo_effort.of_bytes(written) / (sum(efforts.values()) or 1)
        return {source: effort * scale for source, effort in efforts.items()}

    def _heirs(self, fused: Any) -> dict[str, list[Source]]:
        """Give each op of a fusion its own sources, or else those of an op there that uses it."""
        heirs: dict[str, list[Source]] = {}
        for op in reversed(fused.instructions):
            if not (sources := op.opcode != "parameter" and self.own(op)):
                users = (heirs.get(user.name) for user in self._graph.users(fused, op))
                sources = next(filter(None, users), [])
                if is_heavy_opcode(op.opcode):
                    sources = sources or self.own(self._graph.callers[fused.id][1])
                    sources = [source._replace(is_inferred=True) for source in sources]
            heirs[op.name] = sources
        return heirs

    def _lender(self, computation: Any, instruction: Any) -> Any:
        """Return the nearest part, consumer, producer or enclosing op that has a source."""
        graph = self._graph
        if part := next(filter(self.own, graph.parts(instruction)), None):
            return part
        consumer = self._nearest(computation, instruction, _MAX_NEIGHBOURS, before=False)
        if consumer and self._is_rewritten(consumer):
            return consumer
        reach = _REWRITE_REACH if consumer else _MAX_NEIGHBOURS
        producer = self._nearest(computation, instruction, reach, before=True)
        if producer and (not consumer or self._is_rewritten(producer)):
            return producer
        if consumer or computation.id not in graph.callers:
            return consumer
        return self._lender(*graph.callers[computation.id])

    def _is_rewritten(self, op: Any) -> bool:
        """XLA puts ops of its own on both sides of these, as to change the layout and back."""
        is_recovered = not self._stated(op) or has_callers_metadata(op)
        return bool(is_recovered or op.opcode == "convolution")

    def _nearest(self, computation: Any, instruction: Any, reach: int, *, before: bool) -> Any:
        graph, todo, seen = self._graph, deque([instruction]), {instruction.id}
        while todo and len(seen) < reach:
            reached = todo.popleft()
            for neighbour in (graph.operands if before else graph.users)(computation, reached):
                if neighbour.id not in seen:
                    seen.add(neighbour.id)
                    todo.append(neighbour)
                    readers = () if before else self._readers(neighbour, reached)
                    if found := next(filter(self.own, readers), None):
                        return found
                    if found := next(filter(self.own, graph.parts(neighbour)), None):
                        return found
        return None

    def _readers(self, fusion: Any, operand: Any) -> Iterator[Any]:
        """Yield the ops of a fusion that depend on one of its operands, the nearest first."""
        if fusion.opcode == "fusion":
            todo = deque(self._graph.parameters_for(fusion, operand))
            seen = set[str]()
            while todo and len(seen) < _MAX_NEIGHBOURS:
                fused, op = todo.popleft()
                for user in self._graph.users(fused, op):
                    if user.name not in seen:
                        seen.add(user.name)
                        todo.append((fused, user))
                        yield user


def is_one_kernel(call: Any) -> bool:
    return bool(call.opcode == "call" and b"xla_cpu_small_call" in call.attributes)


def _add(efforts: defaultdict[Source, float], more: Efforts, times: float = 1) -> None:
    for source, effort in more.items():
        efforts[source] += effort * times
