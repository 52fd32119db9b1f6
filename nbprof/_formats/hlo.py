"""Reads XLA's HloModuleProto: where each instruction of a program came from, and what it costs."""

import math
import re
from collections import deque
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from nbprof._formats.hlo_cost import UNKNOWN, Costs
from nbprof._formats.hlo_graph import Graph, shape_text, size_in_bytes
from nbprof._formats.hlo_loops import Loops

# A fusion carries the line of its last op. One of these inside it is where the time goes.
_HEAVY = ("convolution", "dot", "sort", "scatter", "gather", "reduce-window", "reduce")
_UPDATES = {"dynamic-update-slice": 1, "scatter": -1}  # Which operand holds the new values.
_LITTLE = 0.25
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
    joins: bool = False  # It holds the products or convolutions of several lines or scopes.


NO_ORIGIN = Origin((), "", "", "", "", False)


def _operation(instruction: Any) -> str:
    """A call of a library, such as LAPACK, is named after the primitive that made it."""
    primitive = instruction.metadata.op_name.partition(";")[0].rpartition("/")[2]
    return str(
        primitive if instruction.opcode == "custom-call" and primitive else instruction.opcode
    )


def _has_source(instruction: Any) -> bool:
    return bool(instruction.metadata.stack_frame_id or instruction.metadata.source_file)


class Module:
    def __init__(self, data: bytes) -> None:
        self._graph = Graph(data)
        self._costs = Costs(self._graph)
        self.loops = Loops(self._graph)
        self.id: int = self._graph.proto.id
        self._stacks: dict[int, SourceStack] = {0: ()}

    def has(self, names: set[str]) -> bool:
        return names <= self._graph.instructions.keys()

    def origin(self, name: str) -> Origin:
        computation, instruction = self._graph.instructions[name]
        main = self._main_op(instruction)
        described = next(filter(_has_source, self._relatives(computation, instruction)), main)
        op_name = described.metadata.op_name.partition(";")[0]
        inputs = self._graph.operands(computation, instruction)[:3]
        takes = ", ".join(shape_text(operand.shape) for operand in inputs)
        transposes = self._transposes(instruction)
        products = self._fused_products(instruction)
        scopes = list(dict.fromkeys(scope for scope, _ in products))
        return Origin(
            stack=self._stack(described.metadata),
            scope=_spanning(scopes) if len(scopes) > 1 else scope_of(op_name),
            phase=phase_of(op_name),
            operation="depthwise-convolution" if self._is_depthwise(main) else _operation(main),
            shape=f"{takes} -> {shape_text(instruction.shape)}".strip(),
            borrowed=not any(map(_has_source, self._parts(instruction))),
            copied="" if transposes else self._copied_argument(computation, instruction),
            transposes=transposes,
            joins=len(set(products)) > 1,
        )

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
        parts = reversed(self._parts(self._graph.instructions[name][1])[1:])
        found = (scope_of(op.metadata.op_name.partition(";")[0]) for op in parts)
        return list(dict.fromkeys(filter(None, found)))

    def _fused_products(self, instruction: Any) -> list[tuple[str, SourceStack]]:
        """Return the scope and the stack of each product and convolution of a fusion, in order."""
        inner = self._inner(instruction)[::-1] if instruction.opcode == "fusion" else []
        return [
            (scope_of(op.metadata.op_name.partition(";")[0]), self._stack(op.metadata))
            for op in inner
            if op.opcode in ("dot", "convolution") and _has_source(op)
        ]

    def _is_depthwise(self, op: Any) -> bool:
        if op.opcode != "convolution" or op.groups < 2:
            return False
        kernel = self._graph.operands(*self._graph.instructions[op.name])[1]
        return bool(kernel.shape.dimensions[op.convolution.kernel_input] == 1)

    def _transposes(self, instruction: Any) -> bool:
        for op in [instruction, *self._inner(instruction)]:
            if op.opcode == "transpose":  # One that moves nothing has become a bitcast.
                return True
            if op.opcode == "copy":
                source = self._graph.operands(*self._graph.instructions[op.name])[0]
                if source.shape.layout != op.shape.layout:
                    return True
        return False

    def _copied_argument(self, computation: Any, instruction: Any) -> str:
        if computation.id in self._graph.callers or self._main_op(instruction).opcode != "copy":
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
        update = self._main_op(instruction)
        if update.opcode not in _UPDATES:
            update = next((op for op in self._inner(instruction) if op.opcode in _UPDATES), None)
        if update is None:
            return False
        inside = computation if update is instruction else self._graph.instructions[update.name][0]
        piece = self._graph.operands(inside, update)[_UPDATES[update.opcode]]
        return bool(math.prod(piece.shape.dimensions) <= size * _LITTLE)

    def _inner(self, instruction: Any) -> list[Any]:
        if instruction.opcode not in ("fusion", "call"):
            return []
        called = self._graph.called(instruction)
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
        for neighbours in (self._graph.users, self._graph.operands):
            todo, seen = deque([instruction]), {instruction.id}
            while todo and len(seen) < _MAX_NEIGHBOURS:
                for neighbour in neighbours(computation, todo.popleft()):
                    if neighbour.id not in seen:
                        seen.add(neighbour.id)
                        todo.append(neighbour)
                        yield from self._parts(neighbour)
        if computation.id in self._graph.callers:
            yield from self._relatives(*self._graph.callers[computation.id])

    def _stack(self, metadata: Any) -> SourceStack:
        if metadata.source_file and not metadata.stack_frame_id:  # As older XLAs write it.
            return ((metadata.source_file, metadata.source_line, ""),)
        index, at = self._graph.proto.index, metadata.stack_frame_id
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


def _spanning(scopes: list[str]) -> str:
    """Name several scopes as one: `net/a`, `net/b` and `net/c` give `net/a+…+c`."""
    paths = [scope.split("/") for scope in scopes]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))))
    names = list(dict.fromkeys(path[shared] for path in paths if path[shared:] and path[shared]))
    if len(names) < 2:  # The others lie directly in the shared scope.
        return "/".join(paths[0][:shared])
    names[1:-1] = ["…"] * (len(names) > 2)
    return "/".join([*paths[0][:shared], "+".join(names)])


def phase_of(op_name: str) -> str:
    if "rematted_computation" in op_name:
        return "recomputed"
    if "transpose(" in _CALL.sub("", op_name):
        return "backward"
    return "forward" if op_name else ""
