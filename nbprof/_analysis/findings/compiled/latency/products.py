"""A small product in each pass that needs no earlier pass, as that of an RNN with its input."""

from collections import defaultdict
from collections.abc import Iterator

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.latency.carries import Dependence
from nbprof._analysis.findings.compiled.latency.pace import KIND
from nbprof._analysis.findings.compiled.program import Program
from nbprof._program.jaxpr import work
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._units import size

_MIN_PASSES = 32
_FEW_ROWS = 32  # With more, a product already makes good use of each read of its matrix.
_MIN_MATRIX = 256  # Elements.


def diagnose(program: Program) -> Iterator[Diagnosis]:
    # The ops of the gradient have the place of the product that they come from, and go with it.
    by_place = defaultdict[object, list[Op]](list)
    for op in program.ops("dot_general", "add_any", "transpose"):
        if op.loop:
            by_place[_place(op)].append(op)
    for loop in dict.fromkeys(op.loop for op in program.ops("dot_general")):
        if loop and loop.params.get("length", 0) >= _MIN_PASSES and loop.phase == "forward":
            for op, at in _free_products(loop):
                yield _diagnosis(program, loop, op, at, by_place[_place(op)])


def _place(op: Op) -> object:
    return tuple(step._replace(entered=()) for step in op.steps) or op


def _free_products(loop: Op) -> Iterator[tuple[Op, int]]:
    """Yield each product of a pass's input with a fixed matrix, and which operand the input is."""
    dependence = Dependence(loop)
    if dependence.folds is not None:
        return  # The whole loop can go.
    parts = dependence.parts
    varying: set[Value] = {inner for _, inner in parts.inputs}
    varying.update(carry.old for carry in dependence.counters)
    for op in parts.body.ops:
        changes = [value in varying for value in op.operands]
        if not any(changes) or any(value in dependence.forms for value in op.operands):
            continue
        varying.update(op.results)
        if op.primitive == "dot_general" and not all(changes):
            at, sizes = changes.index(True), work.product_sizes(op)
            rows = sizes.columns if at else sizes.rows
            if rows <= _FEW_ROWS and op.operands[1 - at].size >= _MIN_MATRIX:
                yield op, at


def _diagnosis(program: Program, loop: Op, op: Op, at: int, alike: list[Op]) -> Diagnosis:
    passes, matrix = loop.params["length"], op.operands[1 - at]
    if library := program.library(op):
        fix = f"The product is {library}'s. Apply that layer to the whole sequence before the loop"
        fix += ", and give the loop a cell that takes its results."
    else:
        product = source.text(source.expression(program, op), "x @ W")
        fix = f"Hoist it out of the loop: compute `{product}` for all passes at once, before it, "
        fix += "as one product of the stacked inputs, and scan over the result."
    return Diagnosis(
        KIND,
        program.location(op),
        program.time(alike),
        f"Each of {passes:,} passes does a small product that does not depend on the carry",
        f"It multiplies that pass's input, {op.operands[at]}, with the same {matrix}, so the loop "
        f"reads this matrix {passes:,} times. One large matrix product would do it for all passes.",
        f"{fix} That result takes {size(passes * op.result.bytes)}.",
        related=(program.location(loop),),
    )
