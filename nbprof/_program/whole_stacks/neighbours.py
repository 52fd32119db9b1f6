"""Steps from an op to the ones before it, past tuples and out of the bodies of loops."""

from nbprof._program.graph import Instruction


def producers(op: Instruction) -> list[Instruction]:
    """Like `Instruction.producers`. A loop's carry comes from what the loop was given."""
    if op.opcode == "get-tuple-element":
        whole = op.operands[0]
        while (given := _passed_on(whole)) is not None:
            whole = given
        return _unfused(whole.operands[op.tuple_index] if whole.opcode == "tuple" else whole)
    given = _passed_on(op)
    return op.producers() if given is None else _unfused(given)


def consumers(op: Instruction) -> list[Instruction]:
    """A tuple's users would lead to the users of its other parts too."""
    return [user for user in op.consumers() if user.opcode != "tuple"]


def _passed_on(op: Instruction) -> Instruction | None:
    if op.opcode == "opt-barrier":
        return op.operands[0]
    caller = op.computation.caller
    if op.opcode != "parameter" or caller is None:
        return None
    if caller.opcode == "conditional":
        return caller.operands[1 + caller.called.index(op.computation)]
    return caller.operands[op.parameter_number] if caller.opcode in ("call", "while") else None


def _unfused(op: Instruction) -> list[Instruction]:
    return [op.called[0].root if op.opcode == "fusion" else op]
