"""Which written ops a kernel carries out, and how much of its work is each one's."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property

from nbprof._program.graph import Instruction
from nbprof._program.jaxpr.graph import LOOPS, Jaxpr, Op
from nbprof._program.module import Module
from nbprof._program.opcodes import CONTROL
from nbprof._program.shares import Source
from nbprof._program.signatures import signature
from nbprof._program.sources import leaves
from nbprof._program.stacks import SourceStack
from nbprof._program.traced import can_become

_MAX_SPREAD = 8  # Where both are more, kernels and the ops that they may be are paired off.


class Alike:
    """Ops that a kernel may stand for. An unrolled loop has thousands, and as many kernels."""

    def __init__(self, ops: list[Op]) -> None:
        self.ops = ops
        self._split: dict[object, dict[Hashable, Alike]] = {}

    def narrowed(self, wanted: Hashable, feature: Callable[..., Hashable], *given: str) -> "Alike":
        """Return those whose `feature` is as `wanted`, or all if none is."""
        if len(self.ops) < 2:
            return self
        if (key := (feature, given)) not in self._split:
            groups = defaultdict[Hashable, list[Op]](list)
            for op in self.ops:
                groups[feature(op, *given)].append(op)
            is_split = len(groups) > 1
            self._split[key] = {value: Alike(ops) for value, ops in groups.items() if is_split}
        return self._split[key].get(wanted, self)

    def divide(
        self, amounts: Sequence[float], weight: Callable[[Op], float]
    ) -> Iterator[tuple[int, Op, float]]:
        """Yield each op's share of each amount, such that it gets its `weight` of their sum."""
        weights = [weight(op) for op in self.ops] if self.ops[1:] else [1] * len(self.ops)
        total, whole = sum(weights) or 1, sum(amounts)
        if min(len(amounts), len(weights)) <= _MAX_SPREAD:
            for op, own in zip(self.ops, weights, strict=True):
                yield from ((at, op, own / total) for at in range(len(amounts)))
            return
        # Both are laid end to end, and share where they overlap.
        turn, last, due = 0, len(weights) - 1, whole * weights[0] / total
        for at, amount in enumerate(amounts):
            left = amount
            while left > due and turn < last:
                yield at, self.ops[turn], due / amount
                left, turn = left - due, turn + 1
                due = whole * weights[turn] / total
            yield at, self.ops[turn], left / amount if amount else 1
            due = max(due - left, 0)


class WrittenOps:
    def __init__(self, module: Module, jaxpr: Jaxpr) -> None:
        self._module, self._jaxpr = module, jaxpr
        self._known: dict[tuple[object, ...], Alike | None] = {}
        self._shares: dict[Instruction, dict[Alike | None, float]] = {}

    def stacks(self, kernel: Instruction) -> list[SourceStack]:
        """Return the stacks of the ops that have a share in a kernel. This is quick to tell."""
        sources = [*self._module.shares_of(kernel.name)]
        if not sources or kernel.is_one_kernel:
            sources += [source for _, source, _ in self._pieces(kernel)]
            sources += self._module.sources.of_kernel(kernel)
        return list(dict.fromkeys(x.stack if x.stack in self._by_stack else () for x in sources))

    def shares(self, kernel: Instruction) -> dict[Alike | None, float]:
        """They add up to 1. None has the work that no op is known to have asked for."""
        if kernel not in self._shares:
            self._shares[kernel] = self._find_shares(kernel)
        return self._shares[kernel]

    def _find_shares(self, kernel: Instruction) -> dict[Alike | None, float]:
        pieces = list(self._pieces(kernel))
        by_source = defaultdict[Source, float](float)
        for _, source, effort in pieces:
            by_source[source] += effort
        total = sum(by_source.values()) or 1
        of_lines = self._module.shares_of(kernel.name)
        shares = defaultdict[Alike | None, float](float)
        for piece, source, effort in pieces:
            # A line has the same share here as in the report's tables.
            of_line = of_lines.get(source, 0) if of_lines else by_source[source] / total
            if ops := self._written(piece, source):
                shares[ops] += of_line * effort / (by_source[source] or 1)
        if kernel.is_one_kernel:  # What the data decide is the loop's, and none of its ops'.
            rest, heirs = max(1 - sum(shares.values()), 0), self._module.sources.of_kernel(kernel)
            for source in heirs:
                if ops := self._written(kernel, source):
                    shares[ops] += rest / len(heirs)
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

    def _written(self, piece: Instruction, source: Source) -> Alike | None:
        sizes = signature([one.shape.elements for one in (piece, *piece.operands)])
        primitive, frame = piece.op_name.rpartition("/")[2], self._module.stacks.of(piece).frame
        key = source.stack, source.phase, piece.opcode, primitive, frame, sizes
        if key not in self._known:
            if ops := self._by_stack.get(source.stack) or self._by_stack.get(()):
                ops = ops.narrowed(source.phase, getattr, "phase")
                if piece.opcode in CONTROL:
                    ops = ops.narrowed(True, _is_control)
                ops = ops.narrowed(primitive, getattr, "primitive")
                ops = ops.narrowed(True, _can_become, piece.opcode)
                ops = ops.narrowed(frame, getattr, "frame")
                ops = ops.narrowed(sizes, _sizes).narrowed(sizes[0], _result_size)
            self._known[key] = ops
        return self._known[key]

    @cached_property
    def _by_stack(self) -> dict[SourceStack, Alike]:
        """The ops of one of JAX's own programs have an empty stack."""
        found = defaultdict[SourceStack, list[Op]](list)
        for op in self._jaxpr.ops:
            found[op.stack].append(op)
        return {stack: Alike(ops) for stack, ops in found.items()}


def _is_control(op: Op) -> bool:
    return op.primitive in (*LOOPS, "cond")


def _can_become(op: Op, opcode: str) -> bool:
    return can_become(op.primitive, opcode)


def _result_size(op: Op) -> int:
    return _sizes(op)[0]


def _sizes(op: Op) -> tuple[int, ...]:
    return signature([value.size for value in (*op.results[:1], *op.operands)] or [0])
