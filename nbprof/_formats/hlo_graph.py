"""XLA's HloModuleProto as a graph of instructions, and the sizes of their shapes."""

import math
from collections import defaultdict
from functools import cached_property
from typing import Any

from nbprof._formats.protos import message_class

_HloModule = message_class(
    "Module",
    {
        "Module": {
            "name": (1, "string"),
            "computations": (3, "Computation*"),
            "id": (5, "int64"),
            "index": (17, "Index"),
            "traced": (10_000, "TracedOp*"),  # nbprof's own: see `hlo_traced.py`.
        },
        "Computation": {
            "instructions": (2, "Instruction*"),
            "id": (5, "int64"),
            "root_id": (6, "int64"),
        },
        "Instruction": {
            "name": (1, "string"),
            "opcode": (2, "string"),
            "shape": (3, "Shape"),
            "metadata": (7, "Metadata"),
            "parameter_number": (9, "int64"),
            "window": (15, "Window"),
            "convolution": (16, "ConvolutionAxes"),
            "target": (28, "string"),
            "dot": (30, "DotAxes"),
            "fft_type": (31, "int64"),
            "fft_length": (32, "int64*"),
            "id": (35, "int64"),
            "operand_ids": (36, "int64*"),
            "called_ids": (38, "int64*"),
            "config": (43, "bytes"),
            "groups": (50, "int64"),
            "attributes": (68, "bytes"),
        },
        "Shape": {
            "type": (2, "int64"),
            "dimensions": (3, "int64*"),
            "parts": (4, "Shape*"),
            "layout": (5, "Layout"),
        },
        "Layout": {"minor_to_major": (1, "int64*")},
        "Window": {"axes": (1, "WindowAxis*")},
        "WindowAxis": {
            "size": (1, "int64"),
            "stride": (2, "int64"),
            "low": (3, "int64"),
            "high": (4, "int64"),
            "dilation": (5, "int64"),
            "base_dilation": (6, "int64"),
            "reversed": (7, "int64"),
        },
        "ConvolutionAxes": {
            "kernel_input": (3, "int64"),
            "output_batch": (9, "int64"),
            "output_feature": (10, "int64"),
            "input_spatial": (11, "int64*"),
            "output_spatial": (12, "int64*"),
        },
        "DotAxes": {"contracting": (1, "int64*")},
        "Metadata": {
            "op_name": (2, "string"),
            "source_file": (3, "string"),
            "source_line": (4, "int64"),
            "stack_frame_id": (15, "int64"),
        },
        "Index": {
            "files": (1, "string*"),
            "functions": (2, "string*"),
            "locations": (3, "FileLocation*"),
            "frames": (4, "StackFrame*"),
        },
        "FileLocation": {
            "file": (1, "int64"),
            "function": (2, "int64"),
            "line": (3, "int64"),
            "column": (4, "int64"),
        },
        "StackFrame": {"location": (1, "int64"), "parent": (2, "int64")},
        "TracedOp": {
            "frame": (1, "int64"),
            "op_name": (2, "string"),
            "inputs": (3, "int64*"),
            "sizes": (4, "int64*"),
        },
    },
)
# By XLA's numbers, with the bytes of an element.
_TYPES: dict[int, tuple[str, float]] = {
    1: ("bool", 1), 2: ("i8", 1), 3: ("i16", 2), 4: ("i32", 4), 5: ("i64", 8),
    6: ("u8", 1), 7: ("u16", 2), 8: ("u32", 4), 9: ("u64", 8),
    10: ("f16", 2), 11: ("f32", 4), 12: ("f64", 8), 16: ("bf16", 2),
    15: ("c64", 8), 18: ("c128", 16), 21: ("i4", 0.5), 22: ("u4", 0.5),
    **dict.fromkeys((19, 20, 23, 24, 25, 28, 29, 33), ("f8", 1)),
    **dict.fromkeys((13, 17), ("", 0)),  # An empty tuple, and a token.
}  # fmt: skip
_UNKNOWN_TYPE = "", math.nan
# A fusion carries the line of its last op. One of these inside it is where the time goes.
_HEAVY = ("convolution", "dot", "sort", "scatter", "gather", "reduce-window", "reduce")
LOCAL_ID = 0xFFFF_FFFF


def reduced(data: bytes) -> bytes:
    """Return a module without the fields that nbprof never reads, its constants above all."""
    module = _HloModule.FromString(data)
    module.DiscardUnknownFields()
    return bytes(module.SerializeToString())


def source_files(data: bytes) -> list[str]:
    return list(_HloModule.FromString(data).index.files)


def module_id(data: bytes) -> int:
    return int(_HloModule.FromString(data).id)


class Graph:
    def __init__(self, data: bytes) -> None:
        self.proto = _HloModule.FromString(data)
        self._by_id: dict[int, dict[int, Any]] = {}
        self._users: dict[int, dict[int, list[Any]]] = {}
        self._parts: dict[str, list[Any]] = {}

    @cached_property
    def instructions(self) -> dict[str, tuple[Any, Any]]:
        """Each instruction by name, after the computation that holds it."""
        return {op.name: (c, op) for c in self.proto.computations for op in c.instructions}

    @cached_property
    def computations(self) -> dict[int, Any]:
        return {computation.id: computation for computation in self.proto.computations}

    @cached_property
    def callers(self) -> dict[int, tuple[Any, Any]]:
        return {key: pair for pair in self.instructions.values() for key in pair[1].called_ids}

    @cached_property
    def entry(self) -> Any:
        return [one for one in self.proto.computations if one.id not in self.callers][-1]

    def by_id(self, computation: Any) -> dict[int, Any]:
        if computation.id not in self._by_id:
            self._by_id[computation.id] = {op.id & LOCAL_ID: op for op in computation.instructions}
        return self._by_id[computation.id]

    def operands(self, computation: Any, instruction: Any) -> list[Any]:
        by_id = self.by_id(computation)
        return [by_id[key & LOCAL_ID] for key in instruction.operand_ids]

    def users(self, computation: Any, instruction: Any) -> list[Any]:
        if computation.id not in self._users:
            users = self._users[computation.id] = defaultdict(list)
            for op in computation.instructions:
                for key in op.operand_ids:
                    users[key & LOCAL_ID].append(op)
        return self._users[computation.id].get(instruction.id & LOCAL_ID, [])

    def called(self, instruction: Any) -> list[Any]:
        return [self.computations[key] for key in instruction.called_ids]

    def root(self, computation: Any) -> Any:
        return self.by_id(computation)[computation.root_id & LOCAL_ID]

    def parts(self, instruction: Any) -> list[Any]:
        """Return an instruction's main op, itself, and what it fuses or calls, last first."""
        if instruction.opcode not in ("fusion", "call"):
            return [instruction, instruction]
        if instruction.name not in self._parts:
            inner = [op for one in self.called(instruction) for op in one.instructions][::-1]
            self._parts[instruction.name] = [_main_of(inner) or instruction, instruction, *inner]
        return self._parts[instruction.name]

    def main_op(self, instruction: Any) -> Any:
        return self.parts(instruction)[0]

    def inner(self, instruction: Any) -> list[Any]:
        return self.parts(instruction)[2:]

    def parameters_for(self, fusion: Any, operand: Any) -> list[tuple[Any, Any]]:
        """Return the parameters by which a fusion gets `operand`, each after its computation."""
        keys = [key & LOCAL_ID for key in fusion.operand_ids]
        return [
            (fused, op)
            for fused in self.called(fusion)
            for op in fused.instructions
            if op.opcode == "parameter" and keys[op.parameter_number] == operand.id & LOCAL_ID
        ]

    def consumers(self, computation: Any, op: Any) -> list[tuple[Any, Any]]:
        """Return the ops that use `op`, as if nothing were fused, each after its computation."""
        found = []
        for user in self.users(computation, op):
            is_fusion = user.opcode == "fusion"
            found += self.parameters_for(user, op) if is_fusion else [(computation, user)]
        if (outer := self._fusion_of(computation)) and self.root(computation).id == op.id:
            found += self.consumers(*outer)
        return found

    def producers(self, computation: Any, op: Any) -> list[tuple[Any, Any]]:
        """Like `consumers`, for the ops that `op` uses."""
        operands = self.operands(computation, op)
        if op.opcode == "parameter" and (outer := self._fusion_of(computation)):
            computation, operands = outer[0], [self.operands(*outer)[op.parameter_number]]
        fused = [self.called(one)[0] for one in operands if one.opcode == "fusion"]
        plain = [(computation, one) for one in operands if one.opcode != "fusion"]
        return plain + [(one, self.root(one)) for one in fused]

    def _fusion_of(self, computation: Any) -> tuple[Any, Any] | None:
        caller = self.callers.get(computation.id)
        return caller if caller and caller[1].opcode == "fusion" else None


def _main_of(inner: list[Any]) -> Any:
    last_of = {op.opcode: op for op in reversed(inner)}
    for opcode in ("while", *_HEAVY, "dynamic-update-slice"):
        if opcode in last_of:
            return last_of[opcode]
    # A fusion of a single op is that op.
    working = [op for op in inner if op.opcode not in ("parameter", "constant")]
    return working[0] if len(working) == 1 else None


def first_array(shape: Any) -> Any:
    while shape.parts:
        shape = shape.parts[0]
    return shape


def elements(shape: Any) -> int:
    """Count the elements of an array, or of the first one in a tuple."""
    return int(math.prod(first_array(shape).dimensions))


def type_name(shape: Any) -> str:
    return _TYPES.get(first_array(shape).type, _UNKNOWN_TYPE)[0]


def size_in_bytes(shape: Any) -> float:
    if shape.parts:
        return sum(map(size_in_bytes, shape.parts))
    return float(math.prod(shape.dimensions) * _TYPES.get(shape.type, _UNKNOWN_TYPE)[1])


def shape_text(shape: Any) -> str:
    if shape.parts:
        shown = [shape_text(part) for part in shape.parts[:3]] + ["..."] * (len(shape.parts) > 3)
        return f"({', '.join(shown)})"
    return f"{type_name(shape)}[{','.join(map(str, shape.dimensions))}]"
