"""Walks a program's schedule, and finds when each buffer is first written and last needed."""

from collections.abc import Iterator
from typing import TypeAlias

from nbprof._program.graph import Computation, Graph, Instruction
from nbprof._program.memory import sharing
from nbprof._program.shapes import Shape

Index = tuple[int, ...]  # Leads through tuples to an array.

# These pass on their first operand.
_RENAMES = frozenset(("add-dependency", "bitcast", "domain", "opt-barrier"))
# The part of an asynchronous op's result that is its operands, and the part that it makes.
_ASYNC_PARTS = {
    "all-gather": (0, 1),
    "async": (0, 1),
    "collective-permute": (0, 1),
    "copy": (1, 0),
}


class Buffer:
    """An array in memory. It is alive from position `first` of the schedule to `last`, both in."""

    __slots__ = (
        *("alternative", "bytes", "first", "index", "is_result", "last", "op", "readers", "shape"),
        *("successor", "updates"),
    )

    def __init__(self, op: Instruction, index: Index, shape: Shape, position: int) -> None:
        self.op, self.index, self.shape, self.bytes = op, index, shape, shape.stored_bytes
        self.first = self.last = position
        self.is_result = False
        self.readers: list[Instruction] = []
        self.updates: list[tuple[Instruction, Index]] = []  # The ops that change it in place.
        self.successor: Buffer | None = None  # What a loop carries in its place after one pass.
        self.alternative: Buffer | None = None  # What the branch before returns in its place.

    def __repr__(self) -> str:
        return f"<{self.shape} of {self.op.name}, {self.first} to {self.last}>"

    @property
    def is_argument(self) -> bool:
        return self.op.opcode == "parameter"


# The buffers behind a value, nested as its tuples are. A constant or a token has none.
Value: TypeAlias = "Buffer | tuple[Value, ...] | None"


def leaves(value: Value) -> Iterator[Buffer]:
    if isinstance(value, Buffer):
        yield value
    elif value is not None:
        for part in value:
            yield from leaves(part)


def part_of(value: Value, index: Index) -> Value:
    for number in index:
        value = value[number] if isinstance(value, tuple) else None
    return value


def _replaced(before: Value, after: Value) -> Iterator[tuple[Buffer, Buffer]]:
    """Pair the different buffers that two values have in one place."""
    if isinstance(before, tuple) and isinstance(after, tuple):
        for old, new in zip(before, after, strict=True):
            yield from _replaced(old, new)
    elif isinstance(before, Buffer) and isinstance(after, Buffer) and before is not after:
        yield before, after


class Lifetimes:
    """The body of a loop is in the schedule once, and the branches follow each other."""

    def __init__(self, graph: Graph) -> None:
        self.schedule: list[Instruction] = []  # The ops that do something.
        self.buffers: list[Buffer] = []  # By their first positions.
        self.values: dict[Instruction, Value] = {}
        self.constant_bytes = 0.0  # These are part of the executable.
        self._graph = graph
        self._entered: set[Computation] = set()
        # A branch's result, that of the next branch, and how many readers that had inside it.
        self._alternatives: list[tuple[Buffer, Buffer, int]] = []
        arguments = sorted(graph.entry.parameters, key=lambda op: op.parameter_number)
        self.arguments = [self._new(op, op.shape, (), {}) for op in arguments]
        self.results = self._walk(graph.entry, self.arguments)
        for earlier, later, inside in reversed(self._alternatives):
            earlier.readers += later.readers[inside:]
        self.schedule = self.schedule or [graph.entry.root]
        end = len(self.schedule) - 1
        for buffer in leaves(self.results):
            buffer.is_result, buffer.last = True, end
        for buffer in self.buffers:
            buffer.first, buffer.last = min(buffer.first, end), min(buffer.last, end)

    def _walk(self, computation: Computation, arguments: list[Value]) -> Value:
        if computation in self._entered:  # XLA gives each caller a copy of its own.
            raise ValueError(f"{computation.name} is called twice.")
        self._entered.add(computation)
        values = self.values
        for op in self._graph.schedule(computation):
            opcode = op.opcode
            if opcode == "parameter":
                values[op] = arguments[op.parameter_number]
            elif opcode == "get-tuple-element":
                values[op] = part_of(values[op.operands[0]], (op.tuple_index,))
            elif opcode in _RENAMES:
                values[op] = values[op.operands[0]]
            elif opcode == "constant":
                values[op] = None
                self.constant_bytes += op.shape.bytes
            elif opcode == "tuple":
                values[op] = tuple([values[operand] for operand in op.operands])
            else:
                values[op] = self._run(op, [values[operand] for operand in op.operands])
        return values[computation.root]

    def _run(self, op: Instruction, operands: list[Value]) -> Value:
        if op.opcode == "while":
            return self._loop(op, operands[0])
        if op.opcode == "call":
            return self._walk(op.called[0], operands)
        if op.opcode == "conditional":
            return self._branches(op, operands)
        kind, _, stage = op.opcode.rpartition("-")
        if stage in ("done", "update") and operands:
            self._step(op, operands)
            is_pair = kind in _ASYNC_PARTS and stage == "done"
            return part_of(operands[0], _ASYNC_PARTS[kind][1:]) if is_pair else operands[0]
        given: dict[Index, Value] = {}
        for alias in sharing.updates_in_place(op):
            given[alias.result_path] = old = part_of(operands[alias.operand], alias.operand_path)
            for buffer in leaves(old):
                buffer.updates.append((op, alias.result_path))
        if stage == "start" and kind in _ASYNC_PARTS:
            given[_ASYNC_PARTS[kind][:1]] = tuple(operands)
        value = self._new(op, op.shape, (), given)
        self._step(op, operands)
        return value

    def _loop(self, op: Instruction, carried: Value) -> Value:
        body, test = op.called
        self._keep(self._walk(test, [carried]))
        after = self._walk(body, [carried])
        self._keep(after)
        for old, new in _replaced(carried, after):
            old.successor = new
        return after

    def _branches(self, op: Instruction, operands: list[Value]) -> Value:
        self._step(op, operands[:1])
        result = None
        for branch, operand in zip(op.called, operands[1:], strict=True):
            earlier, result = result, self._walk(branch, [operand])
            self._keep(result)
            for old, new in _replaced(earlier, result):
                new.alternative = None if old.is_argument else old
                self._alternatives.append((old, new, len(new.readers)))
        return result

    def _step(self, op: Instruction, operands: list[Value]) -> None:
        position = len(self.schedule)
        self.schedule.append(op)
        for operand in operands:
            for buffer in (operand,) if isinstance(operand, Buffer) else leaves(operand):
                buffer.last = position
                buffer.readers.append(op)

    def _keep(self, value: Value) -> None:
        for buffer in leaves(value):
            buffer.last = max(buffer.last, len(self.schedule) - 1)

    def _new(self, op: Instruction, shape: Shape, index: Index, given: dict[Index, Value]) -> Value:
        if given.get(index) is not None:
            return given[index]
        if shape.parts:
            parts = enumerate(shape.parts)
            return tuple([self._new(op, part, (*index, at), given) for at, part in parts])
        if shape.bytes == 0:
            return None
        self.buffers.append(buffer := Buffer(op, index, shape, len(self.schedule)))
        return buffer
