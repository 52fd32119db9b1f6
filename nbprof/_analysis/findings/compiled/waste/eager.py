"""An op outside `jit`. It is a program of its own, so only its line shows what is around it."""

import ast
from collections.abc import Iterator

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.waste.matrices import KRONECKER_FIX
from nbprof._analysis.findings.compiled.waste.survey import Survey
from nbprof._analysis.findings.compiled.waste.unused import diagonal_fix
from nbprof._analysis.syntax import nodes
from nbprof._program.jaxpr import work
from nbprof._program.jaxpr.graph import Op
from nbprof._units import amount, size

FUSE = (
    "Put it and the reduction after it under one `jax.jit`, so that XLA can fuse them. For squared "
    "distances, one matmul does it all: `(x**2).sum(-1)[:, None] - 2 * x @ y.T + (y**2).sum(-1)`."
)
# For the function that built an operand: what that is, and the fix.
_BUILT = {
    "diag": (
        "a diagonal matrix",
        "Keep the diagonal as a vector `d`, and multiply elementwise: `d[:, None] * x` from the "
        "left, and `x * d` from the right.",
    ),
    "one_hot": (
        "a one-hot matrix",
        "To look up rows, index: `x[indices]` or `jnp.take`. To add up the rows of each group, "
        "use `jax.ops.segment_sum(x, indices, num_segments)`.",
    ),
    "kron": ("a Kronecker product", KRONECKER_FIX),
}


def diagnose(survey: Survey) -> Iterator[Diagnosis]:
    program, trace = survey.program, survey.program.trace
    frame = (
        program.saved.line((), program.calls.site) if program.is_eager and program.jaxpr.ops else -1
    )
    if frame < 0 or trace.library(frame):
        return
    line, text = trace.frames.line[frame], trace.files.source[trace.frames.file[frame]]
    here = [x for x in nodes(trace.strings[text]) if isinstance(x, ast.expr) and x.lineno == line]
    if len(products := program.ops("dot_general")) == 1:
        yield from _product(survey, products[0], here)
    elif not products and any(map(_pairs_up, here)):
        yield from _on_pairs(survey)


def _pairs_up(node: ast.expr) -> bool:
    """Recognise `x[:, None] - y[None]`, where each side gets an axis in another place."""
    if not isinstance(node, ast.BinOp):
        return False
    sides = (node.left, node.right)
    keys = {ast.unparse(x.slice) for x in sides if isinstance(x, ast.Subscript)}
    return sum("None" in key or "newaxis" in key for key in keys) == 2


def _on_pairs(survey: Survey) -> Iterator[Diagnosis]:
    """Each op of the line gives the same fix, so that their times add up to one finding."""
    ops = survey.program.jaxpr.ops
    values = (value for op in ops for value in (*op.operands, *op.results))
    large = max(values, key=lambda value: value.size)
    cause = (
        f"The line pairs every row with every other, in {large} ({size(large.bytes)}). Outside "
        "`jit`, each op writes or reads all of that in memory."
    )
    texts = "A broadcast makes an intermediate far larger than its inputs", cause, FUSE
    yield survey.advise(survey.heaviest(ops), ops, *texts)


def _product(survey: Survey, op: Op, here: list[ast.expr]) -> Iterator[Diagnosis]:
    cost = f"The product takes {amount(work.flops(op), 'FLOP')}"
    is_square = len(op.result.shape) == 2 and len(set(op.result.shape)) == 1
    for node in here:
        # A line may hold several products, and nothing tells which this is. So none is priced.
        name, given = _called(node), getattr(node, "args", [])
        sides = _sides(given[0]) if given else []
        if name in ("trace", "diag", "diagonal") and sides and is_square:
            part = "trace" if name == "trace" else "diagonal"
            title = f"A full matrix product is computed, and only the {part} of it is used"
            cause = f"{cost}, and all of {op.result} but its diagonal is thrown away."
            fix = diagonal_fix(*map(source.text, sides, "ab"))
            yield survey.advise(op, [op], title, cause, fix)
            return
        for side, value in zip(_sides(node), op.operands, strict=False):
            built = _called(side.value if isinstance(side, ast.Attribute) else side)
            if built in _BUILT and len(value.shape) > 1:
                what, fix = _BUILT[built]
                cause = f"{cost}, since {value} is multiplied as if it had no structure."
                title = f"A dense matrix product is taken with {what}"
                yield survey.advise(op, [op], title, cause, fix)
                return


def _called(node: ast.AST) -> str:
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""


def _sides(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        return [node.left, node.right]
    if isinstance(node, ast.Call) and _called(node) in ("dot", "matmul") and len(node.args) == 2:
        return node.args
    return []
