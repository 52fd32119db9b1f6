"""A product outside `jit`. It is a program of its own, so only its line shows what is around it."""

import ast
from collections.abc import Iterator

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.waste.survey import Survey
from nbprof._analysis.findings.compiled.waste.unused import diagonal_fix
from nbprof._analysis.syntax import nodes
from nbprof._program.jaxpr import work
from nbprof._units import amount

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
    "kron": (
        "a Kronecker product",
        "Reshape the vector to a matrix, and multiply by each factor: `jnp.kron(a, b) @ x` is "
        "`(a @ x.reshape(a.shape[1], -1) @ b.T).ravel()`.",
    ),
}


def diagnose(survey: Survey) -> Iterator[Diagnosis]:
    program, trace = survey.program, survey.program.trace
    products = program.ops("dot_general")
    if not program.is_eager or len(products) != 1:
        return
    [op], frame = products, program.saved.line((), program.calls.site)
    if frame < 0 or trace.library(frame):
        return
    line, text = trace.frames.line[frame], trace.files.source[trace.frames.file[frame]]
    here = [x for x in nodes(trace.strings[text]) if isinstance(x, ast.expr) and x.lineno == line]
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
            yield survey.diagnosis(op, [op], (title, cause, fix))
            return
        for side, value in zip(_sides(node), op.operands, strict=False):
            built = _called(side.value if isinstance(side, ast.Attribute) else side)
            if built in _BUILT and len(value.shape) > 1:
                what, fix = _BUILT[built]
                cause = f"{cost}, since {value} is multiplied as if it had no structure."
                title = f"A dense matrix product is taken with {what}"
                yield survey.diagnosis(op, [op], (title, cause, fix))
                return


def _called(node: ast.AST) -> str:
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""


def _sides(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        return [node.left, node.right]
    if isinstance(node, ast.Call) and _called(node) in ("dot", "matmul") and len(node.args) == 2:
        return node.args
    return []
