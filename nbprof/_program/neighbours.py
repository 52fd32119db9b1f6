"""What gives a kernel its inputs, and what uses its results."""

from typing import NamedTuple

from nbprof._program.graph import Instruction
from nbprof._program.shapes import Shape

_PASSES_ON = ("bitcast", "get-tuple-element", "tuple")


class Neighbour(NamedTuple):
    op: Instruction | None  # A kernel, which may be the loop or the branch around this one.
    value: Shape
    label: str = ""  # What it is to this kernel, where that is not just another kernel.


def inputs(kernel: Instruction) -> list[Neighbour]:
    found: dict[object, Neighbour] = {}
    todo, seen = [(op, op.shape) for op in reversed(kernel.operands)], set[Instruction]()
    while todo:
        op, value = todo.pop()
        if op in seen:
            continue
        seen.add(op)
        if op.opcode == "tuple":
            todo += [(part, part.shape) for part in reversed(op.operands)]
        elif op.opcode == "get-tuple-element" and op.operands[0].opcode == "parameter":
            found[op] = _given(op.operands[0], value)
        elif op.opcode in _PASSES_ON:
            todo.append((op.operands[0], value))
        elif op.opcode == "parameter":
            found[op] = _given(op, value)
        elif op.opcode != "constant":
            found[op] = Neighbour(op, value)
        elif op.shape.elements > 1:
            found[op] = Neighbour(None, value, "constant")
    return list(found.values())


def _given(parameter: Instruction, value: Shape) -> Neighbour:
    if (caller := parameter.computation.caller) is None:
        return Neighbour(None, value, f"argument {parameter.argument_name}")
    return Neighbour(caller, value, "the loop's state" if caller.opcode == "while" else "")


def consumers(kernel: Instruction) -> list[Neighbour]:
    found: dict[Instruction | None, Neighbour] = {}
    todo, seen = [(kernel, kernel.shape)], {kernel}
    for op, value in todo:
        if op is op.computation.root:
            end = _end(op, value)
            found.setdefault(end.op, end)
        for user in op.users:
            if user.opcode not in _PASSES_ON:
                found.setdefault(user, Neighbour(user, value))
            elif user not in seen:
                seen.add(user)
                todo.append((user, user.shape if user.opcode == "get-tuple-element" else value))
    return list(found.values())


def _end(root: Instruction, value: Shape) -> Neighbour:
    if (caller := root.computation.caller) is None:
        return Neighbour(None, value, "the program's result")
    if caller.opcode != "while":
        return Neighbour(caller, value)
    is_body = root.computation is caller.called[0]
    return Neighbour(caller, value, "the loop's next pass" if is_body else "the loop's test")
