"""The arrays that a loop copies in each pass, and which of its carries they are."""

from collections.abc import Iterator
from typing import NamedTuple

from nbprof._program.graph import Instruction
from nbprof._program.loop_tree import Loop

_ONLY_COPIES = frozenset(("bitcast", "copy", "parameter", "reshape", "transpose", "tuple"))
_MOVES = ("bitcast", "copy", "copy-done", "copy-start", "reshape", "transpose")
_UPDATES = ("dynamic-update-slice", "scatter")
_MAX_STEPS = 200  # From a copy to the carry that it is of.


class Copy(NamedTuple):
    op: Instruction
    bytes: float  # Each time that it runs.
    transposes: bool  # It also moves the elements into another order.
    carry: int | None  # The place in the loop's state that it is read from, or else written to.
    argument: str  # The argument of the program that this carry begins as.
    update: Instruction | None  # The op that writes a part of that carry in each pass.


def copied_bytes(op: Instruction) -> float:
    """Return the size of what an op copies as a whole. Single numbers are left out."""
    if op.opcode in ("copy", "copy-done"):
        return op.shape.bytes if op.shape.elements > 1 else 0
    if op.opcode != "fusion":
        return 0
    target = _before_bitcasts(op.called[0].root)
    while target.opcode in _UPDATES:  # It cannot write in place what it has to lay out anew.
        target = _before_bitcasts(target.operands[0])
    opcodes = {part.opcode for part in op.inner}
    if opcodes <= _ONLY_COPIES:
        is_copy = not opcodes.isdisjoint(("copy", "transpose"))
    else:
        is_copy = target.opcode == "copy" and _before_bitcasts(op.called[0].root) is not target
    return op.shape.bytes if is_copy and op.shape.elements > 1 else 0


def written_part(op: Instruction) -> Instruction | None:
    """Return the part that an op writes into its first operand, if it is such an update."""
    root = _before_bitcasts(op.called[0].root) if op.opcode == "fusion" else op
    if root.opcode not in _UPDATES:
        return None
    return root.operands[-1 if root.opcode == "scatter" else 1]


def copies_of(loop: Loop) -> list[Copy]:
    """Return the copies in a loop, the largest first. Its inner loops have their own."""
    found = [_describe(loop, op, size) for op in loop.work if (size := copied_bytes(op))]
    return sorted(found, key=lambda copy: -copy.bytes)


def _describe(loop: Loop, op: Instruction, size: float) -> Copy:
    sources = list(_sources(op))
    read = (path[-1] for one, path in sources if one in loop.body.parameters and path)
    if (carry := next(read, None)) is None:
        carry = _written_carry(loop, op)
    argument, update = "", None
    if carry is not None:
        *_, (first, _) = _sources(loop.op.operands[0], (carry,))
        if first.opcode == "parameter" and first.computation.caller is None:
            argument = first.full_op_name.replace("\\'", "'")
        makers = (one for one, _ in _sources(loop.body.root, (carry,), stay_in=loop))
        update = next((one for one in makers if _updates(one)), None)
    return Copy(op, size, _transposes(op), carry, argument, update)


def _sources(
    op: Instruction, path: tuple[int, ...] = (), stay_in: Loop | None = None
) -> Iterator[tuple[Instruction, tuple[int, ...]]]:
    """Follow an array back for as long as it is only passed on, or has a part of it written.

    `path` leads to the array through the tuples of `op`, the outermost last.
    """
    for _ in range(_MAX_STEPS):
        yield op, path
        caller = op.computation.caller
        if op.opcode == "get-tuple-element":
            op, path = op.operands[0], (*path, op.tuple_index)
        elif op.opcode == "tuple" and path:
            op, path = op.operands[path[-1]], path[:-1]
        elif op.opcode in ("call", "fusion") and _passes_on(op):
            op = op.called[0].root
        elif op.opcode in _MOVES or (op.opcode in _UPDATES and not path):
            op = op.operands[0]
        elif op.opcode == "while":
            op = op.called[0].root
        elif op.opcode != "parameter" or caller is None or (stay_in and caller is stay_in.op):
            return
        elif caller.opcode == "conditional":
            op = caller.operands[1 + caller.called.index(op.computation)]
        else:
            op = caller.operands[op.parameter_number]


def _passes_on(op: Instruction) -> bool:
    return op.opcode == "call" or _updates(op) or copied_bytes(op) > 0


def _updates(op: Instruction) -> bool:
    return op.main_op.opcode in _UPDATES or written_part(op) is not None


def _written_carry(loop: Loop, copy: Instruction) -> int | None:
    root, op = loop.body.root, copy
    for _ in range(_MAX_STEPS):
        if root in op.users and root.opcode == "tuple":
            return root.operands.index(op)
        passing = (
            user
            for user in op.users
            if user.shape.elements == op.shape.elements
            and (user.opcode in ("bitcast", "copy") or _updates(user))
        )
        if (user := next(passing, None)) is None:
            break
        op = user
    return None


def _before_bitcasts(op: Instruction) -> Instruction:
    while op.opcode == "bitcast":
        op = op.operands[0]
    return op


def _transposes(op: Instruction) -> bool:
    return any(
        part.opcode == "transpose"
        or (part.opcode == "copy" and part.operands[0].shape.layout != part.shape.layout)
        for part in (op, *op.inner)
    )
