"""The loops of a compiled program, nested as they run, and who wrote each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from nbprof._program.costs import trips_of
from nbprof._program.graph import NO_WORK, Computation, Instruction
from nbprof._program.module import Module
from nbprof._program.names import phase_of
from nbprof._program.stacks import SourceStack

_JITTED = re.compile(r"\bp?jit\(([^()]*)\)")
_THREEFRY_PASSES = 5


@dataclass(eq=False)
class Loop:
    op: Instruction  # Its `while`.
    outer: "Loop | None"
    kernel: Instruction | None  # The single kernel that it is a part of, if XLA made one.
    inner: list["Loop"] = field(default_factory=list)
    # The ops of its body and its test, those in branches and calls too. Inner loops have their own.
    work: list[Instruction] = field(default_factory=list)
    control: list[Instruction] = field(default_factory=list)  # Those branches and calls.

    @property
    def body(self) -> Computation:
        return self.op.called[0]

    @property
    def trips(self) -> float:
        """The passes each time that it runs. NaN if the data decide."""
        return trips_of(self.op)

    @property
    def phase(self) -> str:
        return phase_of(self.op.op_name)

    def own_kernels(self) -> list[Instruction]:
        """Return all that a tracer may see of it, apart from its inner loops."""
        return [self.kernel] if self.kernel else [self.op, *self.work, *self.control]

    def has_in_branch(self, op: Instruction) -> bool:
        """Tell whether one of its ops or inner loops may be skipped in a pass."""
        while (caller := op.computation.caller) is not None and caller.opcode == "call":
            op = caller
        return caller is not self.op


def loops_of(module: Module) -> list[Loop]:
    """Return all loops, each before those inside it."""
    graph, found = module.graph, list[Loop]()
    if not any(op.opcode == "while" for op in graph.instructions.values()):
        return found
    todo: list[tuple[Computation, Loop | None, Instruction | None]] = [(graph.entry, None, None)]
    while todo:
        computation, outer, kernel = todo.pop()
        for op in computation.instructions:
            if op.opcode == "while":
                found.append(loop := Loop(op, outer, kernel))
                todo += [(called, loop, kernel) for called in op.called if called.caller is op]
                if outer:
                    outer.inner.append(loop)
            elif op.opcode in ("call", "conditional"):
                inside = kernel or (op if op.is_one_kernel else None)
                todo += [(called, outer, inside) for called in op.called if called.caller is op]
                if outer and not op.is_one_kernel:
                    outer.control.append(op)
            elif outer and op.opcode not in NO_WORK:
                outer.work.append(op)
    return found


def made_for(module: Module, loop: Loop) -> str:
    """Return the op or the function of JAX that a loop carries out, such as `scatter`.

    It is empty for a loop that the user or a library wrote.
    """
    op_name = loop.op.op_name
    if (primitive := op_name.rpartition("/")[2]) not in ("while", ""):
        return primitive
    stack = module.stacks.of(loop.op).stack
    # JAX's own frames are in no stack, so all ops of its loops have the stack of its caller.
    # On several devices JAX 0.7 keeps only an op's own line, and no function's name.
    is_bare = len(stack) == 1 and not stack[0][2]
    has_body = any(
        len(inside) > len(stack) or (is_bare and inside not in ((), stack))
        for inside in _stacks_in(module, loop)
    )
    # Without the traced ops, random bits also have the stack of their first call in any program.
    is_threefry = loop.trips == _THREEFRY_PASSES and _carries_only_bits(loop)
    if is_threefry and not (has_body and module.stacks.are_traced):
        return "random bits"
    if has_body:
        return ""
    if not op_name:
        return "an op"
    functions = {function.rpartition(".")[2] for *_, function in stack}
    jitted = _JITTED.findall(op_name)[1:]
    while jitted and not functions.isdisjoint(jitted):
        del jitted[0]
    return str(jitted[0]).lstrip("_") if jitted else ""


def is_made_by_xla(loop: Loop) -> bool:
    """Tell a loop that `made_for` names, and that was still one op when JAX handed it over."""
    return loop.op.op_name.rpartition("/")[2] != "while"


def _stacks_in(module: Module, loop: Loop) -> Iterator[SourceStack]:
    for op in loop.work:
        yield from (module.stacks.of(part).stack for part in op.parts[1:] if part.is_located)
    yield from (module.stacks.of(inner.op).stack for inner in loop.inner)


def _carries_only_bits(loop: Loop) -> bool:
    types = [part.dtype for part in loop.op.shape.parts if part.dtype != "i32" or part.dimensions]
    return len(types) > 2 and set(types) <= {"u32", "i64"}
