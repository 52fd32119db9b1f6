"""Which ops write their results over their operands."""

from nbprof._program.graph import Alias, Instruction
from nbprof._program.opcodes import ARITHMETIC

_UPDATES_ITS_FIRST = ("dynamic-update-slice", "scatter")
_UPDATES_ALL = ("all-reduce-start", "sort")
_ELEMENTWISE = ARITHMETIC | {"bitcast", "convert", "copy", "tuple"}


def updates_in_place(op: Instruction) -> list[Alias]:
    """Return the results that must be in the buffers of operands."""
    if op.opcode == "fusion":
        return op.aliases or _of_fusion(op)
    if op.opcode in _UPDATES_ITS_FIRST or op.opcode in _UPDATES_ALL:
        found = [Alias((at,), at, ()) for at in range(len(op.shape.parts))] or [Alias((), 0, ())]
        if op.opcode == "sort":  # On a GPU it copies what is still needed, as a part of its work.
            return [one for one in found if _is_disposable(op.operands[one.operand])]
        return found
    return op.aliases if op.opcode == "custom-call" else []


def _is_disposable(op: Instruction) -> bool:
    while op.opcode == "bitcast" and len(op.users) == 1:
        op = op.operands[0]
    return len(op.users) == 1 and op.opcode != "parameter"


def _of_fusion(fusion: Instruction) -> list[Alias]:
    root, found = fusion.called[0].root, []
    is_tuple = root.opcode == "tuple"
    for at, result in enumerate(root.operands if is_tuple else [root]):
        result = _before(result, ("bitcast",))
        if result.opcode in _UPDATES_ITS_FIRST:
            for alias in updates_in_place(result):
                source = _before(result.operands[alias.operand], ("bitcast", *_UPDATES_ITS_FIRST))
                if source.opcode == "parameter":
                    path = (at, *alias.result_path) if is_tuple else alias.result_path
                    found.append(Alias(path, source.parameter_number, ()))
    return found


def _before(op: Instruction, opcodes: tuple[str, ...]) -> Instruction:
    while op.opcode in opcodes:
        op = op.operands[0]
    return op


def may_overwrite(op: Instruction, number: int) -> bool:
    """Tell whether `op` reads each element of an operand only to write the same one of a result."""
    if op.opcode != "fusion":
        return op.opcode in _ELEMENTWISE and op.opcode != "copy"
    todo = op.parameters_for(op.operands[number])
    seen = set(todo)
    while todo:
        for user in todo.pop().users:
            if user.opcode not in _ELEMENTWISE:
                return False
            if user not in seen:
                seen.add(user)
                todo.append(user)
    return True
