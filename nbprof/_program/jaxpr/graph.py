"""The values, ops and bodies of a jaxpr.

A call, such as a `jit` inside the program, is written out: its ops lie in the body of its caller,
and take the caller's values. Only loops, branches and a few primitives have bodies.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from nbprof._program.names import phase_of
from nbprof._program.stacks import SourceStack

LOOPS = ("scan", "while")

_SHORT_TYPES = {"float": "f", "bfloat": "bf", "int": "i", "uint": "u", "complex": "c"}
_TRANSFORMATION = re.compile(r"\b(jvp|transpose|vmap)\(")


class Step(NamedTuple):
    """One frame of the stack that wrote an op. JAX's own frames have none."""

    file: str
    line: int
    function: str
    column: int  # With the next two, the span of the expression that it was evaluating.
    end_line: int
    end_column: int
    # JAX's functions between this frame and the next, such as ("jacfwd", "vmap", "jvp").
    entered: tuple[str, ...]


@dataclass(eq=False, slots=True)
class Value:
    dtype: str  # Such as float32.
    itemsize: int
    shape: tuple[int, ...]
    literal: float | None = None  # Of a single number that is written into the program.
    maker: "Op | None" = None
    body: "Body | None" = None  # Of which it is a parameter. A constant has neither.
    outer: "Value | None" = None  # What a parameter stands for, if it is the same in each run.
    users: list["Op"] = field(default_factory=list)
    returned_by: "Body | None" = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def bytes(self) -> int:
        return self.size * self.itemsize

    def __repr__(self) -> str:
        dtype = re.sub(r"^[a-z]+(?=\d)", lambda m: _SHORT_TYPES.get(m[0], m[0]), self.dtype)
        return f"{dtype}[{','.join(map(str, self.shape))}]"


@dataclass(eq=False, repr=False)
class Op:
    primitive: str
    name: str  # With its scopes and transformations, such as `transpose(jvp(head))/mul`.
    params: dict[str, Any]  # Those that are plain data. Sequences are lists.
    steps: tuple[Step, ...]  # From the compiled function inwards.
    stack: SourceStack  # Their files, lines and functions.
    frame: int  # In the compiled program's table of frames.
    body: "Body"
    call: "Op | None"  # The innermost call that it was written out of.
    operands: list[Value]
    results: list[Value]
    number: int  # Ops that were written later have higher ones.
    bodies: list["Body"] = field(default_factory=list)
    # Of a loop or a branch, the parameters of its bodies that an operand is passed to unchanged.
    passed_to: dict[Value, list[Value]] = field(default_factory=dict)
    parts: "LoopParts | None" = None  # Of a loop, once `flow.parts_of` has sorted them.
    inlined: list["Op"] = field(default_factory=list)  # Of a call, all the ops that stand for it.

    def __repr__(self) -> str:
        return f"<{self.results} = {self.primitive} {self.operands}>"

    @property
    def result(self) -> Value:
        return self.results[0]

    @property
    def phase(self) -> str:
        """Which of "forward", "backward" and "recomputed" it is part of."""
        return phase_of(self.name)

    @property
    def transformations(self) -> list[str]:
        """Those of "jvp", "transpose" and "vmap" that it lies under, outermost first."""
        return _TRANSFORMATION.findall(self.name)

    @property
    def calls(self) -> list["Op"]:
        """The calls around it, outermost first."""
        return [*self.call.calls, self.call] if self.call else []

    @cached_property
    def functions(self) -> frozenset[str]:
        """The names of JAX's functions and of the jitted ones around it, such as `inv`."""
        jitted = (call.params.get("name", "").lstrip("_") for call in self.calls)
        return frozenset([*jitted, *(name for step in self.steps for name in step.entered)]) - {""}

    @property
    def enclosing(self) -> list["Op"]:
        """The ops in whose bodies it lies, innermost first."""
        owner = self.body.owner
        return [owner, *owner.enclosing] if owner else []

    @property
    def loop(self) -> "Op | None":
        return next((op for op in self.enclosing if op.primitive in LOOPS), None)

    def inside(self) -> Iterator["Op"]:
        """Yield the ops of its bodies at any depth. For a call, those that stand for it."""
        yield from self.inlined
        for body in self.bodies:
            yield from body.walk()


@dataclass(eq=False, repr=False)
class Body:
    owner: Op | None  # None for the program itself.
    role: str  # The parameter that holds it, such as "body_jaxpr".
    function: str  # What was traced, as `name at file:line`.
    names: list[str]  # Of the function's own arguments, where JAX has kept them.
    parameters: list[Value] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    ops: list[Op] = field(default_factory=list)  # Each after those that make its operands.

    def walk(self) -> Iterator[Op]:
        """Yield each op, and after it those in its bodies."""
        for op in self.ops:
            yield op
            for body in op.bodies:
                yield from body.walk()


class Carry(NamedTuple):
    start: Value  # What the loop is given.
    old: Value  # In its body, before a pass.
    new: Value  # And after it.
    end: Value  # What the loop returns.


class LoopParts(NamedTuple):
    """Each pair holds the value outside the body, and then the one inside."""

    body: Body
    constants: list[tuple[Value, Value]]
    carries: list[Carry]
    inputs: list[tuple[Value, Value]]  # What a `scan` takes a slice of in each pass.
    outputs: list[tuple[Value, Value]]  # And what it stacks.


class Jaxpr(NamedTuple):
    entry: Body
    ops: list[Op]  # All of them, in order.
    calls: list[Op]  # They are in no body, and no value has one as its maker or user.
