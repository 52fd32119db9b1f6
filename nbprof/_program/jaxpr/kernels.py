"""Which written ops a kernel carries out, and how much of its work is each one's."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from nbprof._program.graph import Instruction
from nbprof._program.jaxpr.graph import LOOPS, Jaxpr, Op
from nbprof._program.module import Module
from nbprof._program.opcodes import CONTROL
from nbprof._program.shares import Source
from nbprof._program.sources import leaves
from nbprof._program.stacks import SourceStack
from nbprof._program.traced import can_become, signature


class WrittenOps:
    def __init__(self, module: Module, jaxpr: Jaxpr, weight: Callable[[Op], float]) -> None:
        """Ops that nothing else tells apart get their shares by `weight`."""
        self._module, self._jaxpr, self._weight = module, jaxpr, weight
        self._known: dict[tuple[object, ...], dict[Op, float]] = {}

    def shares(self, kernel: Instruction) -> dict[Op | None, float]:
        """They add up to 1. None has the work that no op is known to have asked for."""
        pieces = list(self._pieces(kernel))
        by_source = defaultdict[Source, float](float)
        for _, source, effort in pieces:
            by_source[source] += effort
        total = sum(by_source.values()) or 1
        of_lines = self._module.shares_of(kernel.name)
        shares = defaultdict[Op | None, float](float)
        for piece, source, effort in pieces:
            # A line has the same share here as in the report's tables.
            of_line = of_lines.get(source, 0) if of_lines else by_source[source] / total
            for op, share in self._written(piece, source).items():
                shares[op] += share * of_line * effort / (by_source[source] or 1)
        if kernel.is_one_kernel:  # What the data decide is the loop's, and none of its ops'.
            rest, heirs = max(1 - sum(shares.values()), 0), self._module.sources.of_kernel(kernel)
            for source in heirs:
                for op, share in self._written(kernel, source).items():
                    shares[op] += share * rest / len(heirs)
        shares[None] = max(1 - sum(shares.values()), 0)
        return shares

    def _pieces(self, kernel: Instruction) -> Iterator[tuple[Instruction, Source, float]]:
        sources = self._module.sources
        if kernel.opcode != "fusion" and not kernel.is_one_kernel:
            found = sources.of_kernel(kernel) or [Source((), "", "")]
            yield from ((kernel, source, 1) for source in found)
            return
        for op, _, times in leaves(kernel):
            for piece in sources.pieces(op):
                for source in (found := piece.sources or [Source((), "", "")]):
                    yield piece.op, source, piece.effort * times / len(found)

    def _written(self, piece: Instruction, source: Source) -> dict[Op, float]:
        sizes = signature([one.shape.elements for one in (piece, *piece.operands)])
        primitive, frame = piece.op_name.rpartition("/")[2], self._module.stacks.of(piece).frame
        key = source.stack, source.phase, piece.opcode, primitive, frame, sizes
        if key not in self._known:
            is_control = piece.opcode in CONTROL
            ops = self._by_stack.get(source.stack) or self._by_stack.get((), [])
            tests: list[Callable[[Op], bool]] = [
                lambda op: op.phase == source.phase,
                lambda op: is_control and op.primitive in (*LOOPS, "cond"),
                lambda op: op.primitive == primitive,
                lambda op: can_become(op.primitive, piece.opcode),
                lambda op: op.frame == frame,
                lambda op: _sizes(op) == sizes,
                lambda op: _sizes(op)[0] == sizes[0],
            ]
            for test in tests:
                ops = list(filter(test, ops)) or ops if ops[1:] else ops
            weights = {op: self._weight(op) for op in ops}
            total = sum(weights.values()) or 1
            self._known[key] = {op: weight / total for op, weight in weights.items()}
        return self._known[key]

    @cached_property
    def _by_stack(self) -> dict[SourceStack, list[Op]]:
        """The ops of one of JAX's own programs have an empty stack."""
        found = defaultdict[SourceStack, list[Op]](list)
        for op in self._jaxpr.ops:
            found[op.stack].append(op)
        return found


def _sizes(op: Op) -> tuple[int, ...]:
    return signature([value.size for value in (*op.results[:1], *op.operands)] or [0])
