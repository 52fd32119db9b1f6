"""One compiled program: where each of its instructions came from, and what it costs."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from nbprof._program.costs import UNKNOWN, Costs
from nbprof._program.describe import Descriptions, opcode_of
from nbprof._program.graph import UNEXPECTED, Graph, Instruction
from nbprof._program.jaxpr.graph import Jaxpr
from nbprof._program.jaxpr.read import jaxpr_of
from nbprof._program.names import phase_of, scope_of, spanning
from nbprof._program.places import Loops
from nbprof._program.shares import ROUNDING, Efforts, Source
from nbprof._program.sources import Sources
from nbprof._program.stacks import SourceStack, Stacks

_UPDATES = {"dynamic-update-slice": 1, "scatter": -1}  # Which operand holds the new values.
_LITTLE = 0.25


class Share(NamedTuple):
    stack: SourceStack
    share: float
    is_inferred: bool


class Origin(NamedTuple):
    stack: SourceStack
    scope: str
    phase: str
    operation: str  # The opcode, or for a fusion that of its heaviest op.
    shape: str
    borrowed: bool  # The program names no line for the instruction, so this one is inferred.
    copied: str = ""  # The argument that it copies, although little or none of it changes.
    transposes: bool = False  # It moves elements into another order.
    shares: tuple[Share, ...] = ()  # Empty if `stack` is known to have done all of its work.
    undivided: float = 0  # The share of a one-kernel loop that no line of its body surely has.
    has_callers: bool = True  # Its stacks may begin with those who first called the program.


NO_ORIGIN = Origin((), "", "", "", "", False)


def _by_stack(shares: Efforts, listed: Source) -> tuple[Share, ...]:
    summed: defaultdict[tuple[SourceStack, bool], float] = defaultdict(float)
    for source, share in shares.items():
        summed[source.stack, source.is_inferred] += share
    if summed.keys() <= {(listed.stack, False)}:
        return ()
    return tuple(Share(stack, share, is_inferred) for (stack, is_inferred), share in summed.items())


class Module:
    def __init__(self, data: bytes) -> None:
        self.data, self.graph = data, Graph(data)
        self.costs = Costs(self.graph)
        self.descriptions = Descriptions(self.graph)
        self.loops = Loops(self.graph)
        self.id: int = self.graph.proto.id
        self.stacks = Stacks(self.graph)
        self.sources = Sources(self.graph, self.costs, self.stacks)
        self._divided: dict[Instruction, tuple[Efforts, float]] = {}

    @cached_property
    def jaxpr(self) -> Jaxpr | None:
        return jaxpr_of(self.graph)

    def has(self, names: set[str]) -> bool:
        return names <= self.graph.instructions.keys()

    def origin(self, name: str) -> Origin:
        instruction = self.graph.instructions[name]
        main = instruction.main_op
        own = self.sources.own(main)
        shares, rest = self._divide(instruction)
        op_name = main.op_name
        source = next(iter(shares), Source((), scope_of(op_name), phase_of(op_name)))
        if own and main is not instruction:  # It is listed where its `operation` was written.
            source = own[0]
        inputs = instruction.operands[:3]
        takes = ", ".join(str(operand.shape) for operand in inputs)
        transposes = _transposes(instruction)
        scopes = list(dict.fromkeys(self._scopes_of_products(instruction)))
        return Origin(
            stack=source.stack,
            scope=spanning(scopes) if len(scopes) > 1 else source.scope,
            phase=source.phase,
            operation="depthwise-convolution" if main.is_depthwise else opcode_of(main),
            shape=f"{takes} -> {instruction.shape}".strip(),
            borrowed=source.is_inferred,
            copied="" if transposes else _copied_argument(instruction),
            transposes=transposes,
            shares=_by_stack(shares, source),
            undivided=rest if instruction.is_one_kernel else 0,
            has_callers=not self.stacks.are_traced,
        )

    def shares_of(self, name: str) -> Efforts:
        """Return each source's share of a kernel. They add up to 1, unless it has no source."""
        return self._divide(self.graph.instructions[name])[0]

    def _divide(self, kernel: Instruction) -> tuple[Efforts, float]:
        """Return the shares, and how much of them does not follow from the work."""
        if kernel not in self._divided:
            shares = self._shares(kernel, kernel.main_op)
            if (rest := max(1 - sum(shares.values()), 0)) > ROUNDING:
                heirs = self.sources.of_kernel(kernel)
                shares = shares | {one: shares.get(one, 0) + rest / len(heirs) for one in heirs}
            self._divided[kernel] = shares, rest
        return self._divided[kernel]

    def _shares(self, instruction: Instruction, main: Instruction) -> Efforts:
        """Return each source's share of a kernel by its work, where there is a choice."""
        if instruction.opcode == "fusion":
            if len(own := self.sources.own(main)) == 1:
                others = filter(None, map(self.sources.own, instruction.parts))
                if all(other == own for other in others):
                    return {own[0]: 1}
        elif not instruction.is_one_kernel:
            return {}
        return self.sources.shares(instruction)

    def work(self, name: str, calls: float, runs: float = math.nan) -> dict[str, Any]:
        """Return the columns of Sites that say how much an instruction did in all its `calls`.

        Where those are NaN, they follow from its loops and the `runs` of the program.
        Both counts are summed over the devices.
        """
        try:
            op = self.graph.instructions[name]
            if math.isnan(calls):
                calls = runs * self.costs.repeats(op)
            cost = self.costs.of_kernel(op).times(calls)
        except UNEXPECTED:
            cost = UNKNOWN
        return {"flops": cost.flops, "moved_bytes": cost.bytes, "precision": cost.precision}

    def parts(self, name: str, is_wanted: Callable[[str], object]) -> list[tuple[str, str, int]]:
        """Return the opcode, op name and operand bytes of an instruction.

        Those of the ops that it wraps follow, if their opcodes are wanted.
        """
        ops = [start := self.graph.instructions[name]]
        while start.opcode in ("async-done", "async-update"):
            start = start.operands[0]
        if start.opcode in ("fusion", "async-start"):
            ops += [op for one in start.called for op in one.instructions if is_wanted(op.opcode)]
        sizes = (sum(operand.shape.bytes for operand in op.operands) for op in ops)
        return [
            (op.opcode, op.full_op_name, 0 if math.isnan(size) else round(size))
            for op, size in zip(ops, sizes, strict=True)
        ]

    def scopes(self, name: str) -> list[str]:
        """Return the scopes of all the ops that an instruction fuses, in order."""
        parts = reversed(self.graph.instructions[name].parts[1:])
        found = (scope_of(op.op_name) for op in parts)
        return list(dict.fromkeys(filter(None, found)))

    def _scopes_of_products(self, instruction: Instruction) -> list[str]:
        """Return the scope of each product and convolution of a fusion, in order."""
        inner = instruction.inner[::-1] if instruction.opcode == "fusion" else []
        return [
            source.scope
            for op in inner
            if op.opcode in ("dot", "convolution")
            for source in self.sources.own(op)[:1]
        ]


def _transposes(instruction: Instruction) -> bool:
    # A transpose that moves nothing has become a bitcast.
    moves = [op for op in instruction.parts if op.opcode in ("copy", "transpose")]
    return any(
        op.opcode == "transpose" or op.operands[0].shape.layout != op.shape.layout for op in moves
    )


def _copied_argument(instruction: Instruction) -> str:
    if instruction.computation.caller or instruction.main_op.opcode != "copy":
        return ""
    source, size = instruction.operands[0], math.prod(instruction.shape.dimensions)
    # Besides the op that it was made for, others may read from the copy.
    little = [_changes_little(user, size) for user in instruction.users]
    if source.opcode != "parameter" or (little and not any(little)):
        return ""
    return source.argument_name


def _changes_little(instruction: Instruction, size: int) -> bool:
    """Tell whether an instruction passes on a buffer of `size` elements nearly as it is."""
    if instruction.opcode in ("tuple", "bitcast"):
        return True
    ops = (instruction.main_op, *instruction.inner)
    if (update := next((op for op in ops if op.opcode in _UPDATES), None)) is None:
        return False
    return math.prod(update.operands[_UPDATES[update.opcode]].shape.dimensions) <= size * _LITTLE
