"""Which lines wrote each kernel of a compiled program, and how much of its work each did."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from nbprof._program import effort
from nbprof._program.costs import Costs, trips_of
from nbprof._program.graph import NO_WORK, UNEXPECTED, Computation, Graph, Instruction
from nbprof._program.names import names_a_call, phase_of, scope_of
from nbprof._program.op_layers import OpLayers
from nbprof._program.opcodes import CONTROL
from nbprof._program.shares import (
    BRANCH_RUNS,
    PASSES,
    ByRegions,
    Efforts,
    Region,
    Source,
    shares_of,
)
from nbprof._program.stacks import Located, Stacks
from nbprof._program.traced import HEAVY_OPCODES, TracedOps, has_callers_metadata

_MAX_NEIGHBOURS = 200
_REWRITE_REACH = 8
_NOWHERE: list[Source] = []


class Piece(NamedTuple):
    op: Instruction
    sources: list[Source]  # It is as likely to have come from one as from another.
    effort: float


class Sources:
    def __init__(self, graph: Graph, costs: Costs, stacks: Stacks) -> None:
        self._costs, self._stacks = costs, stacks
        self._traced = TracedOps(graph, self._stacks)
        self.layers = OpLayers(graph, stacks)
        self._own: dict[Instruction, list[Source]] = {}
        self._by_metadata: dict[tuple[int, str, bool], list[Source]] = {}
        self._known_parts: dict[Instruction, Instruction | None] = {}
        self._with_sources: dict[Computation, bool] = {}
        self._pieces: dict[Instruction, list[Piece]] = {}
        self._shares: dict[Instruction, Efforts] = {}

    def own(self, op: Instruction) -> list[Source]:
        """Return where an op came from: several places if they can't be told apart, or none."""
        if not op.is_located and op.opcode not in HEAVY_OPCODES:
            return _NOWHERE
        if (found := self._own.get(op)) is None:
            # Many ops say the same about themselves.
            key = op.frame, op.full_op_name, self._stacks.is_guessed(op)
            if (found := self._by_metadata.get(key)) is None:
                found = self._find(op)
                if op.frame and not names_a_call(op.op_name):
                    self._by_metadata[key] = found
            self._own[op] = found
        return found

    def _stated(self, op: Instruction) -> Source | None:
        if not op.is_located:
            return None
        place, op_name = self._stacks.of(op), op.op_name
        is_inferred = place.is_inferred
        # Only the traced ops can tell that its stack is not that of a call in another program.
        if op.frame and "threefry" in op_name:
            is_inferred |= not self._stacks.are_traced
        return self._source(place, scope_of(op_name), phase_of(op_name), is_inferred)

    def _source(self, place: Located, scope: str, phase: str, is_inferred: bool = False) -> Source:
        return Source(place.stack, self.layers.of(place, scope), phase, is_inferred)

    def _find(self, op: Instruction) -> list[Source]:
        if (stated := self._stated(op)) and not has_callers_metadata(op):
            return [stated]
        try:
            match = self._traced.match(op)
        except UNEXPECTED:
            match = None
        if match is None:
            return []
        stack_of = self._stacks.ending_in
        found = dict.fromkeys(
            self._source(Located(stack_of(frame), frame), scope, phase)
            for frame, scope, phase in match.labels
        )
        return [one._replace(is_inferred=len(found) > 1 or not match.is_backed) for one in found]

    def of_kernel(self, kernel: Instruction) -> list[Source]:
        """Return who has the work of a kernel that cannot be given to the ops inside it."""
        return self.own(kernel.main_op) or self.borrowed(kernel)

    def borrowed(self, instruction: Instruction) -> list[Source]:
        """Return the sources of the op that an instruction with none was most likely made for."""
        lender = self._lender(instruction)
        found = self.own(lender) if lender else []
        if call := self._stated(instruction):  # It is known to lie inside that call.
            inside = [one for one in found if one.stack[: len(call.stack)] == call.stack]
            if all(one.stack == call.stack for one in inside):
                is_heavy = instruction.main_op.opcode in HEAVY_OPCODES
                return [call._replace(is_inferred=call.is_inferred or is_heavy)]
            found = inside
        return [source._replace(is_inferred=True) for source in found]

    def shares(self, instruction: Instruction) -> Efforts:
        """Return each source's share of a kernel, largest first.

        They add up to less than 1 if the data decide who has the rest, or if nothing is known.
        """
        if instruction not in self._shares:
            efforts: ByRegions = defaultdict(lambda: defaultdict(float))
            try:
                for op, regions, times in leaves(instruction):
                    part = efforts[regions]
                    for source, work in self.efforts(op).items():
                        part[source] += work * times
                self._shares[instruction] = shares_of(efforts)
            except UNEXPECTED:
                self._shares[instruction] = {}
        return self._shares[instruction]

    def efforts(self, op: Instruction) -> Efforts:
        """Return each source's effort in one run of an op that holds no control flow."""
        efforts: Efforts = {}
        for _, sources, work in self.pieces(op):
            for source in sources:
                efforts[source] = efforts.get(source, 0) + work / len(sources)
        return efforts

    def pieces(self, op: Instruction) -> list[Piece]:
        """Like `efforts`, for each op that it fuses, last first."""
        if (pieces := self._pieces.get(op)) is None:
            pieces = self._pieces[op] = self._find_pieces(op)
        return pieces

    def _find_pieces(self, op: Instruction) -> list[Piece]:
        steps, written = self._costs.steps(op)
        inside = op.opcode == "fusion"
        heirs, rest = self._heirs(op) if inside else {}, self.own(op)
        efforts: dict[Instruction, float] = {}
        for step in steps:
            if inside and step.op.opcode == "fusion" and step.elements:
                for inner, sources, work in self.pieces(step.op):
                    efforts[inner], heirs[inner] = work, sources
            else:
                efforts[step.op] = efforts.get(step.op, 0) + effort.of_step(step)
        # Some result would be written without any one of the lines, so all of them pay for it.
        scale = 1 + effort.of_bytes(written) / (sum(efforts.values()) or 1)
        if not rest and not all(map(heirs.get, efforts)):
            rest = self.borrowed(op)
        return [Piece(one, heirs.get(one) or rest, work * scale) for one, work in efforts.items()]

    def _heirs(self, fusion: Instruction) -> dict[Instruction, list[Source]]:
        """Give each op of a fusion its own sources, or else those of an op there that uses it."""
        heirs: dict[Instruction, list[Source]] = {}
        for op in fusion.inner:
            if op.opcode in ("constant", "parameter"):
                continue
            if not (sources := self.own(op)):
                sources = next(filter(None, map(heirs.get, op.users)), [])
                if op.opcode in HEAVY_OPCODES:
                    sources = sources or self.own(fusion)
                    sources = [source._replace(is_inferred=True) for source in sources]
            heirs[op] = sources
        return heirs

    def _lender(self, instruction: Instruction) -> Instruction | None:
        """Return the nearest part, consumer, producer or enclosing op that has a source."""
        if part := self._known_part(instruction):
            return part
        if not self._has_sources(instruction.computation):  # So there is nothing to search.
            caller = instruction.computation.caller
            return caller and self._lender(caller)
        consumer = self._nearest(instruction, _MAX_NEIGHBOURS, before=False)
        if consumer and self._is_rewritten(consumer):
            return consumer
        reach = _REWRITE_REACH if consumer else _MAX_NEIGHBOURS
        producer = self._nearest(instruction, reach, before=True)
        if producer and (not consumer or self._is_rewritten(producer)):
            return producer
        if consumer or not (caller := instruction.computation.caller):
            return consumer
        return self._lender(caller)

    def _known_part(self, op: Instruction) -> Instruction | None:
        if op not in self._known_parts:
            self._known_parts[op] = next(filter(self.own, op.parts), None)
        return self._known_parts[op]

    def _has_sources(self, computation: Computation) -> bool:
        if computation not in self._with_sources:
            self._with_sources[computation] = any(map(self._known_part, computation.instructions))
        return self._with_sources[computation]

    def _is_rewritten(self, op: Instruction) -> bool:
        """XLA puts ops of its own on both sides of these, as to change the layout and back."""
        is_recovered = not self._stated(op) or has_callers_metadata(op)
        return is_recovered or op.opcode == "convolution"

    def _nearest(self, instruction: Instruction, reach: int, *, before: bool) -> Instruction | None:
        todo, seen = deque([instruction]), {instruction}
        while todo and len(seen) < reach:
            reached = todo.popleft()
            for neighbour in islice(reached.operands if before else reached.users, _MAX_NEIGHBOURS):
                if neighbour not in seen:
                    seen.add(neighbour)
                    todo.append(neighbour)
                    readers = () if before else _readers(neighbour, reached)
                    if found := next(filter(self.own, readers), None):
                        return found
                    if found := self._known_part(neighbour):
                        return found
        return None


def _readers(fusion: Instruction, operand: Instruction) -> Iterator[Instruction]:
    """Yield the ops of a fusion that depend on one of its operands, the nearest first."""
    if fusion.opcode == "fusion":
        todo, seen = deque(fusion.parameters_for(operand)), set[Instruction]()
        while todo and len(seen) < _MAX_NEIGHBOURS:
            for user in todo.popleft().users:
                if user not in seen:
                    seen.add(user)
                    todo.append(user)
                    yield user


def leaves(kernel: Instruction) -> Iterator[tuple[Instruction, tuple[Region, ...], float]]:
    """Yield the ops of a kernel that hold no control flow, in order.

    Each has the regions around it, and how often it runs if each of those runs once.
    """
    todo: list[tuple[Instruction, tuple[Region, ...], float]] = [(kernel, (), 1)]
    seen = set[Instruction]()
    while todo:
        op, regions, times = item = todo.pop()
        if op.opcode not in CONTROL:
            yield item
        elif op not in seen:
            seen.add(op)
            if op.opcode == "while":
                if math.isnan(trips := trips_of(op)):
                    regions, trips = (*regions, Region(op.name, PASSES)), 1
                times *= trips
            for called in reversed(op.called):
                branch = Region(f"{op.name}/{called.id}", BRANCH_RUNS)
                inside = (*regions, branch) if op.opcode == "conditional" else regions
                working = (one for one in called.instructions[::-1] if one.opcode not in NO_WORK)
                todo += [(one, inside, times) for one in working]
