"""Which op made the contents of a buffer, and whether they are kept for the backward pass."""

from functools import cached_property
from typing import NamedTuple

from nbprof._program.graph import Instruction
from nbprof._program.memory.lifetimes import Buffer, Index, Lifetimes, leaves
from nbprof._program.module import Module
from nbprof._program.names import phase_of
from nbprof._program.opcodes import FREE, MOVES
from nbprof._program.shares import Source

_MAX_STEPS = 64
# Each passes on the values of one operand.
_PASSES_ON = {
    **dict.fromkeys(("bitcast", "broadcast", "convert", "copy", "reshape", "transpose"), 0),
    "copy-start": 0,
    "dynamic-update-slice": 1,
}
_ONLY_LAY_OUT = ("bitcast", "copy", "copy-start", "reshape")
_COMBINED = ("all-gather", "all-reduce", "reduce-scatter")
_LIGHT = MOVES | FREE
_LATER = ("backward", "recomputed")
_NOWHERE = Source((), "", "")


class Maker(NamedTuple):
    operation: str  # Such as `softmax`, or the name of an argument.
    source: Source


class Makers:
    def __init__(self, module: Module, lifetimes: Lifetimes) -> None:
        self._module, self._lifetimes = module, lifetimes
        self._own = module.sources.own
        self._found: dict[Buffer, tuple[Instruction, bool]] = {}
        self._phases: dict[Instruction, str] = {}

    def of(self, buffer: Buffer) -> Maker:
        if buffer.is_argument:
            path = "".join(f"[{number}]" for number in buffer.index)
            name = buffer.op.full_op_name or self._unnamed(buffer.op.parameter_number)
            return Maker(name.replace("\\'", "'") + path, _NOWHERE)
        op, is_stacked = self._maker(buffer)
        name = self._module.descriptions.name(op)
        is_spare = buffer.index and not (buffer.readers or buffer.is_result)
        if is_spare and op.opcode == "custom-call":
            name = f"scratch space of {name}"
        return Maker(f"{name} of each pass" if is_stacked else name, self._source(buffer))

    def kept_for_backward(self) -> set[Buffer]:
        """Return what the forward pass makes and the backward pass reads."""
        ops = self._module.graph.instructions.values()
        if not any(phase_of(op.op_name) in _LATER for op in ops):
            return set()
        buffers, values = self._lifetimes.buffers, self._lifetimes.values
        needed, kept = set[Buffer](), set[Buffer]()
        for buffer in reversed(buffers):
            for op in reversed(buffer.readers):
                phase = self._phase(op)
                if phase in _LATER or (not phase and not needed.isdisjoint(leaves(values[op]))):
                    needed.add(buffer)
                    break
        for buffer in buffers:
            if buffer not in needed or buffer.is_argument:
                continue
            op = _writer(buffer)[0]
            if _only_moves(op) and self._phase(op) != "forward":
                # A copy in another layout is kept if it takes the place of what was.
                sources = (one for operand in op.operands for one in leaves(values[operand]))
                if any(one in kept and self._is_replaced(one, buffer) for one in sources):
                    kept.add(buffer)
                if not (buffer.updates or buffer.successor):
                    continue
            if self._source(buffer).phase == "forward":
                kept.add(buffer)
        return kept

    def _unnamed(self, number: int) -> str:
        """Later releases of JAX pass large constants before the arguments, and without names."""
        return "closed-over array" if number < self._first_named else f"argument {number}"

    @cached_property
    def _first_named(self) -> int:
        given = self._module.graph.entry.parameters
        return min((op.parameter_number for op in given if op.full_op_name), default=0)

    def _is_replaced(self, original: Buffer, copy: Buffer) -> bool:
        if original.last <= copy.first:
            return True
        return not any(self._phase(op) in _LATER for op in original.readers)

    def _source(self, buffer: Buffer) -> Source:
        maker, (writer, index) = self._maker(buffer)[0], _writer(buffer)
        if maker.opcode.startswith(_COMBINED) and index and len(writer.operands) > 1:
            # XLA has joined the collectives of many lines, and each result follows one operand.
            given = self._lifetimes.values[writer.operands[index[-1] % len(writer.operands)]]
            if isinstance(given, Buffer) and given.first < buffer.first and not given.is_argument:
                return self._source(given)
        own = self._own(maker)
        return (own or self._module.sources.borrowed(_writer(buffer)[0]) or [_NOWHERE])[0]

    def _phase(self, kernel: Instruction) -> str:
        """Return the latest phase that a kernel works for, or "" if it does not say."""
        if (found := self._phases.get(kernel)) is None:
            # XLA shares constants and copies between the passes, so their names say little.
            working = [op for op in kernel.parts if op.opcode not in _LIGHT] or [kernel]
            phases = {phase_of(op.op_name) for op in working} - {""}
            phases = phases or {one.phase for one in self._own(kernel.main_op)}
            found = next((one for one in (*_LATER, "forward") if one in phases), "")
            self._phases[kernel] = found
        return found

    def _maker(self, buffer: Buffer) -> tuple[Instruction, bool]:
        if (found := self._found.get(buffer)) is None:
            found = self._found[buffer] = self._search(buffer)
        return found

    def _search(self, buffer: Buffer) -> tuple[Instruction, bool]:
        """Go back from the op that wrote `buffer` to the one that computed its values.

        Also return whether a loop has stacked them.
        """
        op, index = _writer(buffer)
        first_named, first_working, is_stacked = None, None, False
        for _ in range(_MAX_STEPS):
            if op.opcode == "fusion":
                op = op.called[0].root
            elif op.opcode == "async-start" and index[:1] == (1,):
                op, index = op.called[0].root, index[1:]
            elif op.opcode == "tuple" and index:
                op, index = op.operands[index[0]], index[1:]
            elif op.opcode == "get-tuple-element":
                op, index = op.operands[0], (op.tuple_index, *index)
            elif op.opcode == "parameter" and (fusion := op.computation.fusion):
                op, index = self._behind(fusion.operands[op.parameter_number], index, is_stacked)
            elif op.opcode in _PASSES_ON:
                if op.opcode != "bitcast":
                    first_working = first_working or op
                if op.opcode != "bitcast" and self._own(op):
                    first_named = first_named or op
                    if op.opcode not in _ONLY_LAY_OUT and not self._is_of_loop(op):
                        return op, is_stacked
                    is_stacked |= op.opcode == "dynamic-update-slice"
                op, index = self._behind(op.operands[_PASSES_ON[op.opcode]], (), is_stacked)
            elif op.opcode in FREE:
                break
            else:
                return (op if self._own(op) else first_named or op), is_stacked
        return first_named or first_working or _writer(buffer)[0].main_op, False

    def _behind(self, op: Instruction, index: Index, is_stacked: bool) -> tuple[Instruction, Index]:
        """Return the op that wrote the buffer of `op`, if it has one outside a fusion."""
        if not isinstance(buffer := self._lifetimes.values.get(op), Buffer):
            return op, index
        # In all passes but the first, the body has made what a loop carries.
        return _writer(buffer.successor if is_stacked and buffer.successor else buffer)

    def _is_of_loop(self, op: Instruction) -> bool:
        """Tell whether JAX wrote an op for the loop around it, as `scan` does to stack results."""
        loop = op.computation.caller
        while loop and loop.opcode != "while":
            loop = loop.computation.caller
        stacks = {one.stack for one in self._own(loop)} if loop else ()
        return self._own(op)[0].stack in stacks


def _writer(buffer: Buffer) -> tuple[Instruction, Index]:
    """Return the op that fills a buffer.

    One that a loop carries often starts blank. So is the room that a branch makes for what only
    another branch keeps for the backward pass.
    """
    for _ in range(_MAX_STEPS):
        if buffer.is_argument:
            break
        if not (buffer.updates or buffer.successor):
            if not (buffer.alternative and _is_blank(buffer.op)):
                break
            buffer = buffer.alternative
            continue
        if buffer.op.operands and not _only_moves(buffer.op):
            break
        if buffer.updates:
            return buffer.updates[0]
        buffer = buffer.successor or buffer
    return buffer.op, buffer.index


def _is_blank(kernel: Instruction) -> bool:
    while kernel.opcode == "copy":
        kernel = kernel.operands[0]
    reads_nothing = all(op.opcode == "constant" for op in kernel.operands)
    return reads_nothing and kernel.opcode != "parameter" and _only_moves(kernel)


def _only_moves(kernel: Instruction) -> bool:
    return all(op.opcode in _LIGHT for op in kernel.inner or [kernel])
