"""What the rules of this family know about a program, worked out once."""

import ast
from functools import cached_property

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.structure.matrices import FACTORISATIONS
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import LOOPS, Op, Value

# A large product does about this many FLOPs in the time that another op takes to fetch an element.
FLOPS_PER_READ = 48

_SURE_SAVING = 0.5  # A smaller estimate could be lost in the roughness of that figure.
_EFFECTS = ("callback", "debug_", "get", "swap", "addupdate", "new_ref", "rng_uniform", "infeed")
_COSTLY = {*FACTORISATIONS, *work.PRODUCTS, *LOOPS, "fft", "sort", "triangular_solve"}


class Survey(Advisor):
    def __init__(self, program: Program) -> None:
        super().__init__(program, "wasted-work")

    def _may_promise(self, op: Op, saving: float) -> bool:
        """Also inside a library, since what is wasted follows from how the user calls it."""
        return saving >= _SURE_SAVING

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
        for op in self.program.jaxpr.ops:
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

    @cached_property
    def _compiled_sizes(self) -> set[int]:
        return {op.shape.elements for op in self.program.module.graph.instructions.values()}


def is_costly(op: Op) -> bool:
    return any(one.primitive in _COSTLY for one in (op, *op.inside()))


def _has_effect(op: Op) -> bool:
    return op.primitive.startswith(_EFFECTS) or op.primitive.endswith("callback")
