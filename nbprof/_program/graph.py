"""A compiled program as a graph of instructions. Only this reads their protobuf messages."""

import re
import sys
from functools import cached_property
from typing import Any, NamedTuple

from google.protobuf.message import DecodeError

from nbprof._program import proto
from nbprof._program.opcodes import ARITHMETIC, CONTROL, FREE, MOVES
from nbprof._program.shapes import Shape, shape_of

# These only name values that other ops have made.
NO_WORK = frozenset(("bitcast", "constant", "get-tuple-element", "parameter", "tuple"))
# What a damaged module can raise, or an op that XLA writes in a new way.
UNEXPECTED = (LookupError, ValueError, TypeError, ArithmeticError, RecursionError)
UNREADABLE = (DecodeError, *UNEXPECTED)

# A fusion carries the line of its last op. One of these inside it is where the time goes.
_HEAVY = ("convolution", "dot", "sort", "scatter", "gather", "reduce-window", "reduce")
_WRAPPERS = ("async-start", "call", "fusion")
_CALL_NOTHING = ARITHMETIC | FREE | MOVES
_CALL_SOMETHING = CONTROL | {"fusion"}
# XLA names collectives that it has combined `shared/(first:second)`.
_COMBINED = re.compile(r"(.*?/|)\(([^:]*):.*\)")
_LOCAL_ID = 0xFFFF_FFFF


class WindowAxis(NamedTuple):
    size: int
    stride: int
    low: int  # The padding at each end.
    high: int
    dilation: int
    base_dilation: int
    reversed: int


class ConvolutionAxes(NamedTuple):
    kernel_input: int
    output_batch: int
    output_feature: int
    input_spatial: list[int]
    output_spatial: list[int]


class Alias(NamedTuple):
    """A result that is written into the buffer of an operand. Paths lead through tuples."""

    result_path: tuple[int, ...]
    operand: int
    operand_path: tuple[int, ...]


class Instruction:
    """One op. What few ops have is read from its message on demand."""

    __slots__ = (
        *("_message", "_parts", "called", "computation", "frame", "full_op_name", "name"),
        *("is_located", "opcode", "operands", "shape", "users"),
    )

    def __init__(self, message: Any, computation: "Computation") -> None:
        metadata = message.metadata
        self._message, self.computation = message, computation
        self.name: str = message.name
        self.opcode: str = sys.intern(message.opcode)
        self.shape: Shape = shape_of(message.shape)
        self.full_op_name: str = metadata.op_name  # XLA joins several with semicolons.
        self.frame: int = metadata.stack_frame_id
        self.is_located = bool(self.frame or metadata.source_file)
        self.operands: list[Instruction] = []
        self.users: list[Instruction] = []
        self.called: tuple[Computation, ...] = ()  # Of a loop, its body and then its test.
        self._parts: list[Instruction] | None = None

    def __repr__(self) -> str:
        return f"<{self.name} = {self.shape} {self.opcode}>"

    @property
    def op_name(self) -> str:
        """JAX's name for it, such as `jit(f)/jvp(head)/mul`."""
        name = self.full_op_name.partition(";")[0]
        combined = name.endswith(")") and _COMBINED.fullmatch(name)
        return combined[1] + combined[2] if combined else name

    @property
    def source(self) -> tuple[str, int]:
        """The file and the line, as older XLAs write them in place of a frame."""
        metadata = self._message.metadata
        return metadata.source_file, metadata.source_line

    @property
    def parameter_number(self) -> int:
        return int(self._message.parameter_number)

    @property
    def argument_name(self) -> str:
        """Of a parameter of the program, such as `params['w']`."""
        return (self.full_op_name or self.name).replace("\\'", "'")

    @property
    def tuple_index(self) -> int:
        return int(self._message.tuple_index)

    @property
    def axes(self) -> list[int]:
        """Those that it reduces, sorts, permutes or broadcasts to."""
        return list(self._message.axes)

    @property
    def target(self) -> str:
        """What a custom call calls."""
        return str(self._message.target)

    @property
    def config(self) -> bytes:
        return bytes(self._message.config)

    @property
    def aliases(self) -> list[Alias]:
        return list(map(_alias, self._message.aliases))

    @property
    def window(self) -> list[WindowAxis]:
        fields = WindowAxis._fields
        return [WindowAxis(*(getattr(x, f) for f in fields)) for x in self._message.window.axes]

    @property
    def convolution(self) -> ConvolutionAxes:
        axes = self._message.convolution
        spatial = list(axes.input_spatial), list(axes.output_spatial)
        return ConvolutionAxes(axes.kernel_input, axes.output_batch, axes.output_feature, *spatial)

    @property
    def groups(self) -> int:
        return int(self._message.groups)

    @property
    def is_depthwise(self) -> bool:
        if self.opcode != "convolution" or self.groups < 2:
            return False
        return self.operands[1].shape.dimensions[self.convolution.kernel_input] == 1

    @property
    def direction(self) -> str:
        """Of a comparison, such as GT."""
        return str(self._message.direction)

    @property
    def contracting(self) -> list[int]:
        """The axes of a product's first operand that it sums over."""
        return list(self._message.dot.contracting)

    @property
    def precision(self) -> tuple[list[int], int]:
        """XLA's numbers for the precision of each factor of a product, and for its algorithm."""
        return list(self._message.precision.operands), self._message.precision.algorithm

    @property
    def fft(self) -> tuple[int, list[int]]:
        """XLA's number for the kind of transform, and its lengths."""
        return self._message.fft_type, list(self._message.fft_length)

    @property
    def is_one_kernel(self) -> bool:
        """Whether this is a call, mostly of a loop, that XLA compiled into a single kernel."""
        return self.opcode == "call" and b"xla_cpu_small_call" in self._message.attributes

    @property
    def parts(self) -> list["Instruction"]:
        """Its main op, itself, and what it fuses or calls, last first."""
        if self.opcode not in ("fusion", "call"):
            return [self, self]
        if self._parts is None:
            inner = [op for one in self.called for op in one.instructions][::-1]
            self._parts = [_main_of(inner) or self, self, *inner]
        return self._parts

    @property
    def main_op(self) -> "Instruction":
        return self.parts[0]

    @property
    def inner(self) -> list["Instruction"]:
        return self.parts[2:]

    def flattened(self) -> list["Instruction"]:
        """Return the ops that it runs, in order: itself, or all that it fuses or calls.

        Loops and branches come before the ops inside them. Fusions and calls are left out.
        """
        return _flattened([self])

    def parameters_for(self, operand: "Instruction") -> list["Instruction"]:
        """Return the parameters by which a fusion gets `operand`."""
        return [op for fused in self.called for op in fused._parameters_for.get(operand, ())]

    def consumers(self) -> list["Instruction"]:
        """Return the ops that use its result, as if nothing were fused."""
        found = []
        for user in self.users:
            found += user.parameters_for(self) if user.opcode == "fusion" else [user]
        if (fusion := self.computation.fusion) and self.computation.root is self:
            found += fusion.consumers()
        return found

    def producers(self) -> list["Instruction"]:
        """Like `consumers`, for the ops that it uses."""
        operands = self.operands
        if self.opcode == "parameter" and (fusion := self.computation.fusion):
            operands = [fusion.operands[self.parameter_number]]
        plain = [one for one in operands if one.opcode != "fusion"]
        return plain + [one.called[0].root for one in operands if one.opcode == "fusion"]


class Computation:
    """A function of the program. Each of its instructions comes after its operands."""

    def __init__(self, message: Any, earlier: dict[int, "Computation"]) -> None:
        """It can call only `earlier` ones, so that not even a damaged module has a cycle."""
        self.id: int = message.id
        self.name: str = message.name
        self.caller: Instruction | None = None
        self.instructions: list[Instruction] = []
        self._by_id: dict[int, Instruction] = {}
        for one in message.instructions[:]:  # A list is far quicker to go through.
            op = Instruction(one, self)
            if op.opcode not in ("constant", "parameter"):
                for key in one.operand_ids[:]:
                    op.operands.append(operand := self._by_id[key & _LOCAL_ID])
                    operand.users.append(op)
            if op.opcode not in _CALL_NOTHING and (keys := one.called_ids):
                op.called = tuple(earlier[key] for key in keys)
                for called in op.called:
                    called.caller = op
            self._by_id[one.id & _LOCAL_ID] = op
            self.instructions.append(op)
        self.root = self._by_id[message.root_id & _LOCAL_ID]

    @cached_property
    def parameters(self) -> list[Instruction]:
        return [op for op in self.instructions if op.opcode == "parameter"]

    @cached_property
    def _parameters_for(self) -> dict[Instruction, list[Instruction]]:
        found: dict[Instruction, list[Instruction]] = {}
        if caller := self.caller:
            for op in self.parameters:
                found.setdefault(caller.operands[op.parameter_number], []).append(op)
        return found

    def flattened(self) -> list[Instruction]:
        return _flattened(self.instructions)

    @property
    def fusion(self) -> Instruction | None:
        """The fusion whose ops these are, if they are those of one."""
        return self.caller if self.caller and self.caller.opcode == "fusion" else None


class Graph:
    def __init__(self, data: bytes) -> None:
        self.proto = proto.parse(data)
        self.name: str = self.proto.name
        self.computations: dict[int, Computation] = {}
        for one in self.proto.computations:
            self.computations[one.id] = Computation(one, self.computations)
        self.instructions = {
            op.name: op for one in self.computations.values() for op in one.instructions
        }

    def check(self) -> None:
        """Raise ValueError if its parts do not fit together, as in a damaged file."""
        index, ops = self.proto.index, self.instructions.values()
        frames = {op.frame for op in ops} | {op.frame for op in self.proto.traced}
        references = [
            (frames | {one.parent for one in index.frames}, range(len(index.frames) + 1)),
            ({one.location for one in index.frames}, range(1, len(index.locations) + 1)),
            ({one.file for one in index.locations}, range(1, len(index.files) + 1)),
            ({one.function for one in index.locations}, range(1, len(index.functions) + 1)),
        ]
        if not all(key in known for keys, known in references for key in keys):
            raise ValueError(f"{self.name} refers to a frame that it does not hold")
        if not all(_is_whole(op) for op in ops if op.opcode in _CALL_SOMETHING):
            raise ValueError(f"{self.name} has an op that does not fit what it calls")

    @cached_property
    def entry(self) -> Computation:
        return [one for one in self.computations.values() if one.caller is None][-1]

    @property
    def donations(self) -> list[Alias]:
        """The results that take the place of the program's arguments."""
        return list(map(_alias, self.proto.aliases.entries))

    def schedule(self, computation: Computation) -> list[Instruction]:
        """Return the instructions of `computation` in the order in which XLA plans to run them."""
        if (keys := self._sequences.get(computation.id)) is None:
            return computation.instructions
        return [computation._by_id[key & _LOCAL_ID] for key in keys]

    @cached_property
    def _sequences(self) -> dict[int, Any]:
        return {one.computation_id: one.sequence.ids for one in self.proto.schedule.sequences}


def _is_whole(op: Instruction) -> bool:
    if op.opcode == "fusion" and op.called:
        return all(0 <= x.parameter_number < len(op.operands) for x in op.called[0].parameters)
    return len(op.called) > (op.opcode == "while")


def _alias(message: Any) -> Alias:
    return Alias(tuple(message.result_path), message.operand, tuple(message.operand_path))


def _flattened(ops: list[Instruction]) -> list[Instruction]:
    found, todo, seen = [], ops[::-1], set[Computation]()
    while todo:
        op = todo.pop()
        if op.opcode not in _WRAPPERS:
            found.append(op)
            if op.opcode not in ("conditional", "while"):
                continue
        for called in reversed(op.called):
            if called not in seen:
                seen.add(called)
                todo += reversed(called.instructions)
    return found


def _main_of(inner: list[Instruction]) -> Instruction | None:
    last_of = {op.opcode: op for op in reversed(inner)}
    for opcode in ("while", *_HEAVY, "dynamic-update-slice"):
        if opcode in last_of:
            return last_of[opcode]
    # A fusion of a single op is that op.
    working = [op for op in inner if op.opcode not in ("parameter", "constant")]
    return working[0] if len(working) == 1 else None
