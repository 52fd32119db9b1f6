"""Which lines wrote each kernel of a compiled program, and how much of its work each did."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from nbprof._formats import hlo_effort
from nbprof._formats.hlo_cost import Costs, trips_of
from nbprof._formats.hlo_graph import Graph
from nbprof._formats.hlo_names import phase_of, scope_of
from nbprof._formats.hlo_stacks import SourceStack, Stacks
from nbprof._formats.hlo_traced import TracedOps, is_heavy_opcode

_MAX_NEIGHBOURS = 200
_MAX_STACKS = 64  # Of one kernel.
_SMALLEST_SHARE = 0.001
_NO_WORK = ("bitcast", "constant", "get-tuple-element", "parameter", "tuple")


class Source(NamedTuple):
    stack: SourceStack
    scope: str
    phase: str
    is_inferred: bool = False  # The program does not name it for this work.


Efforts = dict[Source, float]


class Sources:
    def __init__(self, graph: Graph, costs: Costs) -> None:
        self._graph, self._costs, self._stacks = graph, costs, Stacks(graph)
        self._traced = TracedOps(graph, self._stacks)
        self._own: dict[str, list[Source]] = {}

    def own(self, op: Any) -> list[Source]:
        """Return where an op came from: several places if they can't be told apart, or none."""
        if (found := self._own.get(op.name)) is None:
            found = self._own[op.name] = self._find(op)
        return found

    def _find(self, op: Any) -> list[Source]:
        metadata = op.metadata
        if metadata.stack_frame_id or metadata.source_file:
            stack, _, is_inferred = self._stacks.of(metadata)
            op_name = metadata.op_name.partition(";")[0]
            return [Source(stack, scope_of(op_name), phase_of(op_name), is_inferred)]
        if (match := self._traced.match(op)) is None:
            return []
        found = {(self._stacks.ending_in(frame), *names): 0 for frame, *names in match.labels}
        return [Source(*one, not match.is_backed or len(found) > 1) for one in found]

    def borrowed(self, computation: Any, instruction: Any) -> list[Source]:
        """Return the sources of its nearest consumer, or else producer, or what encloses it."""
        found = next(filter(None, map(self.own, self._relatives(computation, instruction))), [])
        return [source._replace(is_inferred=True) for source in found]

    def shares(self, computation: Any, instruction: Any) -> Efforts:
        """Return each source's share of a kernel, largest first, or nothing if none is known."""
        try:
            efforts = self._of_kernel(computation, instruction)
        except (LookupError, ValueError, TypeError, ArithmeticError, RecursionError):
            return {}  # Another XLA may write an op in another way.
        least = _SMALLEST_SHARE * sum(efforts.values())
        large = sorted((s for s in efforts if efforts[s] > least), key=lambda s: -efforts[s])
        total = sum(efforts[source] for source in large[:_MAX_STACKS])
        return {source: efforts[source] / total for source in large[:_MAX_STACKS]}

    def _of_kernel(self, computation: Any, op: Any) -> Efforts:
        if op.opcode in ("call", "conditional", "while"):
            return self._of_control_flow(op)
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

    def _of_control_flow(self, op: Any) -> Efforts:
        """Cost a loop that runs as one kernel. Each branch is taken to run equally often."""
        called = self._graph.called(op)
        times = 1 / len(called) if op.opcode == "conditional" else 1.0
        if op.opcode == "while" and math.isnan(times := trips_of(op)):
            # Only the outermost loop's count makes no difference to the shares.
            if not self._is_whole_kernel(op):
                raise ArithmeticError("The passes of an inner loop depend on the data.")
            times = 1.0
        efforts: defaultdict[Source, float] = defaultdict(float)
        for computation in called:
            for inner in computation.instructions:
                if inner.opcode not in _NO_WORK:
                    _add(efforts, self._of_kernel(computation, inner), times)
        return efforts

    def _is_whole_kernel(self, loop: Any) -> bool:
        """Tell whether a loop is the only one at the top of a `call` that runs as one kernel."""
        computation = self._graph.instructions[loop.name][0]
        loops = sum(op.opcode == "while" for op in computation.instructions)
        return loops == 1 and is_one_kernel(self._graph.callers[computation.id][1])

    def _relatives(self, computation: Any, instruction: Any) -> Iterator[Any]:
        graph = self._graph
        yield from graph.parts(instruction)
        for neighbours in (graph.users, graph.operands):
            todo, seen = deque([instruction]), {instruction.id}
            while todo and len(seen) < _MAX_NEIGHBOURS:
                for neighbour in neighbours(computation, reached := todo.popleft()):
                    if neighbour.id not in seen:
                        seen.add(neighbour.id)
                        todo.append(neighbour)
                        if neighbours == graph.users:
                            yield from self._readers(neighbour, reached)
                        yield from graph.parts(neighbour)
        if computation.id in graph.callers:
            yield from self._relatives(*graph.callers[computation.id])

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
