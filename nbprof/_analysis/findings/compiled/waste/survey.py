"""What the rules of this family know about a program, worked out once."""

import ast
import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program, Time
from nbprof._analysis.findings.compiled.waste.axes import Axes, long_axes, varying_axes
from nbprof._analysis.findings.compiled.waste.patterns import Patterns
from nbprof._analysis.findings.wording import code
from nbprof._model import Location
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import LOOPS, Op, Value
from nbprof._program.opcodes import words

FACTORISATIONS = words("cholesky eig eigh geqrf lu qr schur svd")
COSTLY = FACTORISATIONS | words("fft sort triangular_solve") | {*work.PRODUCTS, *LOOPS}
JACOBIANS = words("hessian jacfwd jacobian jacrev")

# A large product does about this many FLOPs in the time that another op takes to fetch an element.
FLOPS_PER_READ = 48
SURE_SAVING = 0.5  # A smaller estimate could be lost in the roughness of that figure.

_EFFECTS = ("callback", "debug_", "get", "swap", "addupdate", "new_ref", "rng_uniform", "infeed")
_MAX_VISITED = 2000
_MAX_TWINS = 64


class Survey:
    def __init__(self, program: Program) -> None:
        self.program, self.ops = program, program.jaxpr.ops
        self.explained: set[Op] = set()
        self._varying = varying_axes(self.ops)
        self.patterns = Patterns(self.ops, self.varying)

    def varying(self, value: Value) -> Axes:
        return self._varying.get(value, long_axes(value))

    def diagnosis(
        self,
        lead: Op,
        ops: Iterable[Op],
        texts: tuple[str, str, str],
        saving: float = math.nan,
        related: Iterable[Op | Location | None] = (),
        location: Location | None = None,
        time: Time | None = None,
    ) -> Diagnosis:
        """`texts` are the title, the cause and the fix. The line is that of `lead`."""
        program, (title, cause, fix), ops = self.program, texts, list(ops)
        self.explained.update(ops)
        if location is None and (library := program.library(lead)):
            cause += f" The op is inside {code(library)}: change what it is given, or replace it."
        lines = [program.location(one) if isinstance(one, Op) else one for one in related]
        return Diagnosis(
            "wasted-work",
            location or program.location(lead),
            program.time(ops) if time is None else time,
            *(title, cause, fix),
            saving if saving >= SURE_SAVING else math.nan,
            (*lines, *self._callers(lead)),
        )

    def heaviest(self, ops: Iterable[Op]) -> Op:
        return max(ops, key=lambda op: (self.program.time([op]).ns, work.effort(op)))

    def with_gradient(self, ops: Iterable[Op]) -> list[Op]:
        """Add the ops of the backward pass that the same expressions gave rise to."""
        found = dict.fromkeys(ops)
        for place in {place_of(op) for op in found} - {()}:
            twins = [op for op in self._by_place[place] if op.phase != "forward"]
            if len(twins) <= _MAX_TWINS:
                found.update(dict.fromkeys(op for op in twins if op.primitive not in LOOPS))
        return list(found)

    def written_with(self, op: Op) -> list[Op]:
        """Return the ops of the same call of one of JAX's functions."""
        return self._by_place[place_of(op)]

    def is_computed_whole(self, value: Value) -> bool:
        """Tell whether XLA kept an array of this size, even if only inside a fusion."""
        return value.size in self._compiled_sizes

    def sides(self, product: Op, default: tuple[str, str] = ("a", "b")) -> tuple[str, str]:
        """Return the user's words for the operands of a matrix product."""
        node = None if self.program.library(product) else source.expression(self.program, product)
        nodes: list[ast.expr] = []
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
            nodes = [node.left, node.right]
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("matmul", "dot")):
            nodes = node.args
        texts = [source.text(one, "") for one in nodes]
        if len(nodes) != 2 or not all(texts) or product.phase == "backward":
            return default
        left, right = (
            f"({text})" if isinstance(one, ast.BinOp | ast.UnaryOp) else text
            for one, text in zip(nodes, texts, strict=True)
        )
        return left, right

    def name(self, value: Value, default: str) -> str:
        """Return the user's variable for an array, whatever views of it were taken since."""
        name = source.name_of(self.program, flow.source(value), default)
        return name if name.isidentifier() else default

    @cached_property
    def invariant(self) -> dict[Op, Op]:
        """For each op that gives the same result in all passes of a loop, the outermost such."""
        found: dict[Op, Op] = {}
        levels: dict[Value, int] = {}  # How many of the loops around it a value changes with.
        for op in self.ops:
            loops = [one for one in reversed(op.enclosing) if one.primitive in LOOPS]
            level = max((levels.get(value, 0) for value in op.operands), default=0)
            if loops and any(map(_has_effect, (op, *op.inside()))):
                level = len(loops)
            if level < len(loops):
                found[op] = loops[level]
            levels.update(dict.fromkeys(op.results, level))
            for body in op.bodies:
                for value in body.parameters:
                    outer = flow.outside(value)
                    changing = len(loops) + 1 if op.primitive in LOOPS else level
                    levels[value] = changing if outer is None else levels.get(outer, 0)
            for carry in flow.parts_of(op).carries if op.primitive in LOOPS else ():
                if carry.new is carry.old:
                    levels[carry.old] = levels.get(carry.start, 0)
        return found

    @cached_property
    def library_sizes(self) -> set[int]:
        """The sizes of the arrays inside the kernels that XLA hands to YNNPACK, on a CPU."""
        kernels = self.program.module.graph.instructions.values()
        return {op.shape.elements for x in kernels if x.name.startswith("ynn") for op in x.inner}

    def _callers(self, op: Op) -> list[Location]:
        return [line_at(self.program, op, depth) for depth in range(len(op.steps) - 1, 0, -1)]

    @cached_property
    def _by_place(self) -> dict[tuple[object, ...], list[Op]]:
        found = defaultdict[tuple[object, ...], list[Op]](list)
        for op in self.ops:
            found[place_of(op)].append(op)
        return found

    @cached_property
    def _compiled_sizes(self) -> set[int]:
        return {op.shape.elements for op in self.program.module.graph.instructions.values()}


def place_of(op: Op) -> tuple[object, ...]:
    """Return what the ops have in common that one expression wrote, in one call of its function."""
    return tuple(step[:6] for step in op.steps)


def line_at(program: Program, op: Op, depth: int) -> Location:
    """Return the user's innermost line among the first `depth` frames of an op's stack."""
    return program.trace.location(program.saved.line(op.stack[:depth], program.calls.site))


def only_for(given: dict[Op, Value]) -> list[Op]:
    """Return the ops that would not be needed if each of these ops did without one operand."""
    found: dict[Op, None] = {}

    def is_dropped(value: Value, user: Op) -> bool:
        return user in found or (given.get(user) is value and user.operands.count(value) == 1)

    todo = list(given.values())
    while todo and len(found) < _MAX_VISITED:
        if (op := todo.pop().maker) is None or op in found:
            continue
        is_kept = any(made.returned_by for made in op.results)
        if not is_kept and all(is_dropped(x, user) for x in op.results for user in x.users):
            found[op] = None
            todo += op.operands
    return list(found)


def is_costly(op: Op) -> bool:
    return any(one.primitive in COSTLY for one in (op, *op.inside()))


def _has_effect(op: Op) -> bool:
    return op.primitive.startswith(_EFFECTS) or op.primitive.endswith("callback")
