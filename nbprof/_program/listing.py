"""The HLO of a program or of one kernel: XLA's own text, or else one printed from the graph."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from nbprof._program.graph import Computation, Graph, Instruction
from nbprof._program.shapes import Shape

# These are long, and the report says the same in plainer ways.
_NOISE = re.compile(r', metadata=\{(?:"(?:[^"\\]++|\\.)*+"|[^"}]++)*+\}|/\*index=\d+\*/')
_TYPES = {"bool": "pred", "i4": "s4", "i8": "s8", "i16": "s16", "i32": "s32", "i64": "s64"}
_CALLS = {"fusion": ("calls",), "async-start": ("calls",), "while": ("body", "condition")}
_FROM_GRAPH = "// Printed from a trace file. Constants and some attributes are left out."


class Listing:
    def __init__(self, graph: Callable[[], Graph], text: str) -> None:
        self._graph, self._text = graph, text
        self._lines: dict[Computation, dict[str, str]] = {}

    def whole(self) -> str:
        if self._text:
            return self._text
        graph = self._graph()
        blocks = ["\n".join(_printed(one, graph)) for one in graph.computations.values()]
        return "\n\n".join([f"{_FROM_GRAPH}\nHloModule {graph.name}", *blocks]) + "\n"

    def of_kernel(self, kernel: Instruction) -> Iterator[str]:
        """Yield the kernel's own line, and then those of all that runs as a part of it."""
        if kernel.computation not in self._lines:
            lines = self._block(kernel.computation)[1:-1]
            self._lines[kernel.computation] = {_name_in(line): line for line in lines}
        own = self._lines[kernel.computation].get(kernel.name) or _line(kernel)
        yield _NOISE.sub("", own.strip())
        holds_kernels = kernel.opcode in ("call", "conditional", "while")
        todo = [] if holds_kernels and not kernel.is_one_kernel else list(kernel.called)
        seen = set(todo)
        for computation in todo:
            yield ""
            for line in self._block(computation):
                yield _NOISE.sub("", line)
            inner = [one for op in computation.instructions for one in op.called]
            todo += [one for one in dict.fromkeys(inner) if one not in seen]
            seen.update(inner)

    def _block(self, computation: Computation) -> list[str]:
        text = self._blocks.get(computation.name)
        return text.strip("\n").split("\n") if text else _printed(computation, self._graph())

    @cached_property
    def _blocks(self) -> dict[str, str]:
        return {_name_in(block[:500]): block for block in self._text.split("\n\n")}


def _name_in(line: str) -> str:
    line = line.lstrip().removeprefix("ROOT ").removeprefix("ENTRY ")
    return line.partition(" ")[0].removeprefix("%")


def _printed(computation: Computation, graph: Graph) -> list[str]:
    header = f"{'ENTRY ' if computation is graph.entry else ''}%{computation.name} {{"
    lines = (
        f"  {'ROOT ' if op is computation.root else ''}{_line(op)}"
        for op in computation.instructions
    )
    return [header, *lines, "}"]


def _line(op: Instruction) -> str:
    operands = ", ".join(f"%{one.name}" for one in op.operands)
    operands = {"parameter": str(op.parameter_number), "constant": "..."}.get(op.opcode, operands)
    parts = [f"%{op.name} = {_shape(op.shape)} {op.opcode}({operands})"]
    if op.opcode == "get-tuple-element":
        parts.append(f"index={op.tuple_index}")
    if op.axes:
        parts.append(f"dimensions={_numbers(op.axes)}")
    if op.contracting:
        parts.append(f"lhs_contracting_dims={_numbers(op.contracting)}")
    if op.direction:
        parts.append(f"direction={op.direction}")
    if op.target:
        parts.append(f'custom_call_target="{op.target}"')
    names = [f"%{one.name}" for one in op.called]
    if op.opcode == "conditional":
        parts.append(f"branch_computations={{{', '.join(names)}}}")
    else:
        keys = _CALLS.get(op.opcode) or ("to_apply",) * len(names)
        parts += [f"{key}={name}" for key, name in zip(keys, names, strict=False)]
    if op.full_op_name:
        name = op.full_op_name.replace("\\", "\\\\").replace('"', '\\"')
        parts.append(f'metadata={{op_name="{name}"}}')
    return ", ".join(parts)


def _shape(shape: Shape) -> str:
    if shape.parts:
        return f"({', '.join(map(_shape, shape.parts))})"
    if not shape.dtype and not shape.bytes:
        return "()"
    layout = _numbers(shape.layout) if shape.layout else ""
    sizes = ",".join(map(str, shape.dimensions))
    return f"{_TYPES.get(shape.dtype, shape.dtype)}[{sizes}]{layout}"


def _numbers(values: tuple[int, ...] | list[int]) -> str:
    return f"{{{','.join(map(str, values))}}}"
