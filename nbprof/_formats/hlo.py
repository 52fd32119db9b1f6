"""Reads XLA's HloModuleProto: where each instruction of a compiled program came from."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from nbprof._formats.protos import message_class

_HloModule = message_class(
    "Module",
    {
        "Module": {"computations": (3, "Computation*"), "id": (5, "int64"), "index": (17, "Index")},
        "Computation": {"instructions": (2, "Instruction*"), "id": (5, "int64")},
        "Instruction": {
            "name": (1, "string"),
            "opcode": (2, "string"),
            "shape": (3, "Shape"),
            "metadata": (7, "Metadata"),
            "id": (35, "int64"),
            "operand_ids": (36, "int64*"),
            "called_ids": (38, "int64*"),
        },
        "Shape": {
            "type": (2, "int64"),
            "dimensions": (3, "int64*"),
            "parts": (4, "Shape*"),
            "layout": (5, "Layout"),
        },
        "Layout": {"minor_to_major": (1, "int64*")},
        "Metadata": {"op_name": (2, "string"), "stack_frame_id": (15, "int64")},
        "Index": {
            "files": (1, "string*"),
            "functions": (2, "string*"),
            "locations": (3, "FileLocation*"),
            "frames": (4, "StackFrame*"),
        },
        "FileLocation": {"file": (1, "int64"), "function": (2, "int64"), "line": (3, "int64")},
        "StackFrame": {"location": (1, "int64"), "parent": (2, "int64")},
    },
)
_TYPES = {
    1: "bool",
    2: "i8",
    3: "i16",
    4: "i32",
    5: "i64",
    6: "u8",
    7: "u16",
    8: "u32",
    9: "u64",
    10: "f16",
    11: "f32",
    12: "f64",
    15: "c64",
    16: "bf16",
    18: "c128",
}
# A fusion carries the line of its last op. One of these inside it is where the time goes.
_HEAVY = ("convolution", "dot", "sort", "scatter", "gather", "reduce-window", "reduce")
_UPDATES = {"dynamic-update-slice": 1, "scatter": -1}  # Which operand holds the new values.
_LITTLE = 0.25
_LOCAL_ID = 0xFFFF_FFFF
_MAX_NEIGHBOURS = 200

_CALL = re.compile(r"\bp?jit\([^()]*\)")
_TRANSFORMATION = re.compile(r"\b(?:jvp|transpose|vmap|pmap|remat)\(((?:[^()]|\([^()]*\))*)\)")
_CONTROL_FLOW = re.compile(
    r"(?<![^/])(?:while(?:/body|/cond)?|cond/branch_\d+_fun|closed_call|checkpoint|shard_map"
    r"|rematted_computation|custom_[jv]\w+_call\w*|[^/]*->[^/]*)(?![^/])"
)

SourceStack = tuple[tuple[str, int, str], ...]
"""File, line and function, outermost first."""


class Origin(NamedTuple):
    stack: SourceStack
    scope: str
    phase: str
    operation: str  # The opcode, or for a fusion that of its heaviest op.
    shape: str
    borrowed: bool  # The compiler added the instruction, so this is a neighbour's origin.
    copied: str = ""  # The argument that it copies, although little or none of it changes.
    transposes: bool = False  # It moves elements into another order.


NO_ORIGIN = Origin((), "", "", "", "", False)


def _operation(instruction: Any) -> str:
    """A call of a library, such as LAPACK, is named after the primitive that made it."""
    primitive = instruction.metadata.op_name.partition(";")[0].rpartition("/")[2]
    return str(
        primitive if instruction.opcode == "custom-call" and primitive else instruction.opcode
    )


class Module:
    def __init__(self, data: bytes) -> None:
        self._proto = _HloModule.FromString(data)
        self.id: int = self._proto.id
        self._stacks: dict[int, SourceStack] = {0: ()}
        self._graphs: dict[int, tuple[dict[int, Any], dict[int, list[Any]]]] = {}

    def has(self, names: set[str]) -> bool:
        return names <= self._instructions.keys()

    def origin(self, name: str) -> Origin:
        computation, instruction = self._instructions[name]
        main = self._main_op(instruction)
        described = next(
            (op for op in self._relatives(computation, instruction) if op.metadata.stack_frame_id),
            main,
        )
        op_name = described.metadata.op_name.partition(";")[0]
        operands = self._graph(computation)[0]
        inputs = [operands.get(key & _LOCAL_ID) for key in instruction.operand_ids[:3]]
        takes = ", ".join(_shape(operand.shape) for operand in inputs if operand is not None)
        transposes = self._transposes(instruction)
        return Origin(
            stack=self._stack(described.metadata.stack_frame_id),
            scope=scope_of(op_name),
            phase=phase_of(op_name),
            operation=_operation(main),
            shape=f"{takes} -> {_shape(instruction.shape)}".strip(),
            borrowed=not any(op.metadata.stack_frame_id for op in self._parts(instruction)),
            copied="" if transposes else self._copied_argument(computation, instruction),
            transposes=transposes,
        )

    def scopes(self, name: str) -> list[str]:
        """Return the scopes of all the ops that an instruction fuses, in order."""
        parts = reversed(self._parts(self._instructions[name][1])[1:])
        found = (scope_of(op.metadata.op_name.partition(";")[0]) for op in parts)
        return list(dict.fromkeys(filter(None, found)))

    def _transposes(self, instruction: Any) -> bool:
        for op in [instruction, *self._inner(instruction)]:
            if op.opcode == "transpose":  # One that moves nothing has become a bitcast.
                return True
            if op.opcode == "copy":
                by_id = self._graph(self._instructions[op.name][0])[0]
                if by_id[op.operand_ids[0] & _LOCAL_ID].shape.layout != op.shape.layout:
                    return True
        return False

    def _copied_argument(self, computation: Any, instruction: Any) -> str:
        if computation.id in self._callers or self._main_op(instruction).opcode != "copy":
            return ""
        by_id, users = self._graph(computation)
        source = by_id[instruction.operand_ids[0] & _LOCAL_ID]
        size = math.prod(instruction.shape.dimensions)
        # Besides the op that it was made for, others may read from the copy.
        readers = users.get(instruction.id & _LOCAL_ID, [])
        little = [self._changes_little(computation, user, size) for user in readers]
        if source.opcode != "parameter" or (little and not any(little)):
            return ""
        return str(source.metadata.op_name or source.name).replace("\\'", "'")

    def _changes_little(self, computation: Any, instruction: Any, size: int) -> bool:
        """Tell whether an instruction passes on a buffer of `size` elements nearly as it is."""
        if instruction.opcode in ("tuple", "bitcast"):
            return True
        update = self._main_op(instruction)
        if update.opcode not in _UPDATES:
            update = next((op for op in self._inner(instruction) if op.opcode in _UPDATES), None)
        if update is None:
            return False
        inside = computation if update is instruction else self._instructions[update.name][0]
        piece = self._graph(inside)[0][update.operand_ids[_UPDATES[update.opcode]] & _LOCAL_ID]
        return bool(math.prod(piece.shape.dimensions) <= size * _LITTLE)

    @cached_property
    def _instructions(self) -> dict[str, tuple[Any, Any]]:
        return {op.name: (c, op) for c in self._proto.computations for op in c.instructions}

    @cached_property
    def _computations(self) -> dict[int, Any]:
        return {computation.id: computation for computation in self._proto.computations}

    @cached_property
    def _callers(self) -> dict[int, tuple[Any, Any]]:
        return {key: pair for pair in self._instructions.values() for key in pair[1].called_ids}

    def _graph(self, computation: Any) -> tuple[dict[int, Any], dict[int, list[Any]]]:
        """Return the instructions of a computation by id, and the users of each."""
        if computation.id not in self._graphs:
            users = defaultdict(list)
            for op in computation.instructions:
                for key in op.operand_ids:
                    users[key & _LOCAL_ID].append(op)
            by_id = {op.id & _LOCAL_ID: op for op in computation.instructions}
            self._graphs[computation.id] = by_id, users
        return self._graphs[computation.id]

    def _inner(self, instruction: Any) -> list[Any]:
        if instruction.opcode not in ("fusion", "call"):
            return []
        called = [self._computations[key] for key in instruction.called_ids]
        return [op for computation in called for op in computation.instructions][::-1]

    def _main_op(self, instruction: Any) -> Any:
        inner = self._inner(instruction)
        for opcode in ("while", *_HEAVY, "dynamic-update-slice"):
            for op in inner:
                if op.opcode == opcode:
                    return op
        # A fusion of a single op is that op.
        working = [op for op in inner if op.opcode not in ("parameter", "constant")]
        return working[0] if len(working) == 1 else instruction

    def _parts(self, instruction: Any) -> list[Any]:
        return [self._main_op(instruction), instruction, *self._inner(instruction)]

    def _relatives(self, computation: Any, instruction: Any) -> Iterator[Any]:
        """Yield an instruction's parts, then its consumers, its producers and what encloses it."""
        yield from self._parts(instruction)
        by_id, users = self._graph(computation)
        for towards_users in (True, False):
            todo, seen = deque([instruction]), {instruction.id}
            while todo and len(seen) < _MAX_NEIGHBOURS:
                op = todo.popleft()
                if towards_users:
                    neighbours = users.get(op.id & _LOCAL_ID, [])
                else:
                    neighbours = [by_id[key & _LOCAL_ID] for key in op.operand_ids]
                for neighbour in neighbours:
                    if neighbour.id not in seen:
                        seen.add(neighbour.id)
                        todo.append(neighbour)
                        yield from self._parts(neighbour)
        if computation.id in self._callers:
            yield from self._relatives(*self._callers[computation.id])

    def _stack(self, frame_id: int) -> SourceStack:
        index, at = self._proto.index, frame_id
        chain: list[int] = []
        while at not in self._stacks and len(chain) <= len(index.frames):
            chain.append(at)
            at = index.frames[at - 1].parent
        stack = self._stacks.get(at, ())
        for at in reversed(chain):
            place = index.locations[index.frames[at - 1].location - 1]
            frame = index.files[place.file - 1], place.line, index.functions[place.function - 1]
            stack = self._stacks[at] = (*stack, frame)
        return stack


def scope_of(op_name: str) -> str:
    """Return the named scopes of an op: `jit(f)/transpose(jvp(MLP))/head/mul` gives `MLP/head`."""
    path, changed = _CALL.sub("", op_name), 1
    while changed:
        path, changed = _TRANSFORMATION.subn(r"\1", path)
    scopes = _CONTROL_FLOW.sub("", path.rpartition("/")[0])
    return "/".join(filter(None, scopes.split("/")))


def phase_of(op_name: str) -> str:
    if "rematted_computation" in op_name:
        return "recomputed"
    if "transpose(" in _CALL.sub("", op_name):
        return "backward"
    return "forward" if op_name else ""


def _shape(shape: Any) -> str:
    if shape.parts:
        shown = [_shape(part) for part in shape.parts[:3]] + ["..."] * (len(shape.parts) > 3)
        return f"({', '.join(shown)})"
    return f"{_TYPES.get(shape.type, '')}[{','.join(map(str, shape.dimensions))}]"
