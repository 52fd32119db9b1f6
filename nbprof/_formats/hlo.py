"""Reads XLA's HloModuleProto: where each instruction of a program came from, and what it costs."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

from nbprof._formats.hlo_cost import UNKNOWN, Costs
from nbprof._formats.hlo_graph import Graph, shape_text, size_in_bytes
from nbprof._formats.hlo_loops import Loops
from nbprof._formats.hlo_names import phase_of as phase_of
from nbprof._formats.hlo_names import scope_of as scope_of
from nbprof._formats.hlo_names import spanning
from nbprof._formats.hlo_shares import Efforts, Source
from nbprof._formats.hlo_sources import Sources, is_one_kernel
from nbprof._formats.hlo_stacks import SourceStack as SourceStack
from nbprof._formats.hlo_stacks import Stacks

_UPDATES = {"dynamic-update-slice": 1, "scatter": -1}  # Which operand holds the new values.
_LITTLE = 0.25
_ROUNDING = 1e-6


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


def _operation(instruction: Any) -> str:
    """A call of a library, such as LAPACK, is named after the primitive that made it."""
    primitive = instruction.metadata.op_name.partition(";")[0].rpartition("/")[2]
    return str(
        primitive if instruction.opcode == "custom-call" and primitive else instruction.opcode
    )


def _by_stack(shares: Efforts, listed: Source) -> tuple[Share, ...]:
    summed: defaultdict[tuple[SourceStack, bool], float] = defaultdict(float)
    for source, share in shares.items():
        summed[source.stack, source.is_inferred] += share
    if summed.keys() <= {(listed.stack, False)}:
        return ()
    return tuple(Share(stack, share, is_inferred) for (stack, is_inferred), share in summed.items())


class Module:
    def __init__(self, data: bytes) -> None:
        self._graph = Graph(data)
        self._costs = Costs(self._graph)
        self.loops = Loops(self._graph)
        self.id: int = self._graph.proto.id
        self._stacks = Stacks(self._graph)
        self._sources = Sources(self._graph, self._costs, self._stacks)

    def has(self, names: set[str]) -> bool:
        return names <= self._graph.instructions.keys()

    def origin(self, name: str) -> Origin:
        computation, instruction = self._graph.instructions[name]
        main = self._graph.main_op(instruction)
        own = self._sources.own(main)
        by_work = self._shares(computation, instruction, main)
        shares, rest = dict(by_work), max(1 - sum(by_work.values()), 0)
        if rest > _ROUNDING:
            heirs = own or self._sources.borrowed(computation, instruction)
            shares |= {one: shares.get(one, 0) + rest / len(heirs) for one in heirs}
        op_name = main.metadata.op_name.partition(";")[0]
        source = next(iter(shares), Source((), scope_of(op_name), phase_of(op_name)))
        if own and main.name != name:  # It is listed where its `operation` was written.
            source = own[0]
        inputs = self._graph.operands(computation, instruction)[:3]
        takes = ", ".join(shape_text(operand.shape) for operand in inputs)
        transposes = self._transposes(instruction)
        scopes = list(dict.fromkeys(self._scopes_of_products(instruction)))
        return Origin(
            stack=source.stack,
            scope=spanning(scopes) if len(scopes) > 1 else source.scope,
            phase=source.phase,
            operation="depthwise-convolution" if self._is_depthwise(main) else _operation(main),
            shape=f"{takes} -> {shape_text(instruction.shape)}".strip(),
            borrowed=source.is_inferred,
            copied="" if transposes else self._copied_argument(computation, instruction),
            transposes=transposes,
            shares=_by_stack(shares, source),
            undivided=rest if is_one_kernel(instruction) else 0,
            has_callers=not self._stacks.are_traced,
        )

    def _shares(self, computation: Any, instruction: Any, main: Any) -> Efforts:
        """Return each source's share of a kernel by its work, where there is a choice."""
        if instruction.opcode == "fusion":
            known = {one for op in self._graph.parts(instruction) for one in self._sources.own(op)}
            if len(known) == 1 and self._sources.own(main):
                return dict.fromkeys(known, 1)
        elif not is_one_kernel(instruction):
            return {}
        return self._sources.shares(computation, instruction)

    def work(self, name: str, calls: float, runs: float = math.nan) -> dict[str, Any]:
        """Return the columns of Sites that say how much an instruction did in all its `calls`.

        Where those are NaN, they follow from its loops and the `runs` of the program.
        Both counts are summed over the devices.
        """
        try:
            if math.isnan(calls):
                calls = runs * self._costs.repeats(name)
            cost = self._costs.of_kernel(name).times(calls)
        except (LookupError, ValueError, TypeError, ArithmeticError, RecursionError):
            cost = UNKNOWN  # Another XLA may write an op in another way.
        return {"flops": cost.flops, "moved_bytes": cost.bytes, "precision": cost.precision}

    def parts(self, name: str) -> list[tuple[str, str, int]]:
        """Return the opcode, op name and operand bytes of an instruction, then of what it wraps."""
        graph = self._graph
        pairs = [graph.instructions[name]]
        computation, start = pairs[0]
        while start.opcode in ("async-done", "async-update"):
            start = graph.operands(computation, start)[0]
        if start.opcode in ("fusion", "async-start"):
            pairs += [(inner, op) for inner in graph.called(start) for op in inner.instructions]
        sizes = (sum(size_in_bytes(x.shape) for x in graph.operands(*pair)) for pair in pairs)
        return [
            (op.opcode, op.metadata.op_name, 0 if math.isnan(size) else round(size))
            for (_, op), size in zip(pairs, sizes, strict=True)
        ]

    def scopes(self, name: str) -> list[str]:
        """Return the scopes of all the ops that an instruction fuses, in order."""
        parts = reversed(self._graph.parts(self._graph.instructions[name][1])[1:])
        found = (scope_of(op.metadata.op_name.partition(";")[0]) for op in parts)
        return list(dict.fromkeys(filter(None, found)))

    def _scopes_of_products(self, instruction: Any) -> list[str]:
        """Return the scope of each product and convolution of a fusion, in order."""
        inner = self._graph.inner(instruction)[::-1] if instruction.opcode == "fusion" else []
        return [
            source.scope
            for op in inner
            if op.opcode in ("dot", "convolution")
            for source in self._sources.own(op)[:1]
        ]

    def _is_depthwise(self, op: Any) -> bool:
        if op.opcode != "convolution" or op.groups < 2:
            return False
        kernel = self._graph.operands(*self._graph.instructions[op.name])[1]
        return bool(kernel.shape.dimensions[op.convolution.kernel_input] == 1)

    def _transposes(self, instruction: Any) -> bool:
        for op in [instruction, *self._graph.inner(instruction)]:
            if op.opcode == "transpose":  # One that moves nothing has become a bitcast.
                return True
            if op.opcode == "copy":
                source = self._graph.operands(*self._graph.instructions[op.name])[0]
                if source.shape.layout != op.shape.layout:
                    return True
        return False

    def _copied_argument(self, computation: Any, instruction: Any) -> str:
        if (
            computation.id in self._graph.callers
            or self._graph.main_op(instruction).opcode != "copy"
        ):
            return ""
        source = self._graph.operands(computation, instruction)[0]
        size = math.prod(instruction.shape.dimensions)
        # Besides the op that it was made for, others may read from the copy.
        readers = self._graph.users(computation, instruction)
        little = [self._changes_little(computation, user, size) for user in readers]
        if source.opcode != "parameter" or (little and not any(little)):
            return ""
        return str(source.metadata.op_name or source.name).replace("\\'", "'")

    def _changes_little(self, computation: Any, instruction: Any, size: int) -> bool:
        """Tell whether an instruction passes on a buffer of `size` elements nearly as it is."""
        if instruction.opcode in ("tuple", "bitcast"):
            return True
        update = self._graph.main_op(instruction)
        if update.opcode not in _UPDATES:
            update = next(
                (op for op in self._graph.inner(instruction) if op.opcode in _UPDATES), None
            )
        if update is None:
            return False
        inside = (
            computation
            if update.name == instruction.name
            else self._graph.instructions[update.name][0]
        )
        piece = self._graph.operands(inside, update)[_UPDATES[update.opcode]]
        return bool(math.prod(piece.shape.dimensions) <= size * _LITTLE)
