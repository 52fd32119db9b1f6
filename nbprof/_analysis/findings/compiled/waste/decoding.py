"""A decoding loop that runs its model on the whole sequence, to add one position in each pass."""

import math
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import line_at
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure.axes import extent, free_axes
from nbprof._analysis.findings.compiled.structure.patterns import is_range
from nbprof._analysis.findings.compiled.waste.needs import picked_by
from nbprof._analysis.findings.compiled.waste.survey import FLOPS_PER_READ, Survey
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import LOOPS, Op, Value
from nbprof._units import amount

_MIN_LENGTH = 16
_MOST_SAVED = 0.85  # Attention still reads the whole cache in each pass.


def diagnose(survey: Survey) -> Iterator[Diagnosis]:
    for loop in survey.program.ops(*LOOPS):
        for carry in flow.parts_of(loop).carries if loop.phase == "forward" else ():
            if (length := _length(carry)) >= _MIN_LENGTH:
                found = list(_recomputed(survey, loop, carry, length))
                yield from found
                if found:
                    break


def _length(carry: flow.Carry) -> int:
    """Return the length of the axis along which each pass writes one position, or 0."""
    write, old = carry.new.maker, carry.old
    if write is None or write.primitive not in ("dynamic_update_slice", "scatter"):
        return 0
    update = write.operands[1 if write.primitive == "dynamic_update_slice" else 2]
    length = old.size // max(update.size, 1)
    return length if write.operands[0] is old and length in old.shape else 0


def _recomputed(survey: Survey, loop: Op, carry: flow.Carry, length: int) -> Iterator[Diagnosis]:
    derived: set[Value] = {carry.old}
    ops = []
    for op in loop.inside():
        if any(value in derived for value in op.operands):
            derived.update(op.results)
            derived.update(_inside(op, derived))
            ops.append(op)
    products = [op for op in ops if _applies_weights(op, derived, length)]
    if not products:
        return
    # With a cache, the sequence is summed over. Here all but one position is dropped.
    later = ops[ops.index(products[0]) :]
    needs = (picked_by(survey, op, 0) for op in later if op.operands[0] in derived)
    picks = (x for x in needs if x and x.places == 1 and extent(x.picked, x.axes) == length)
    if (pick := next(picks, None)) is None:
        return
    whole = [op for op in ops if any(length in value.shape for value in op.results)]
    whole = [op for op in whole if op is not carry.new.maker and not op.bodies]
    runs = {op: _runs_in_a_pass(op, loop) for op in products}
    flops = sum(work.flops(op) * count for op, count in runs.items())
    fixed = ((x, count) for op, count in runs.items() for x in op.operands if x not in derived)
    weights = sum(value.size * count for value, count in fixed)
    # Only a causal model gives the earlier positions the same values in each pass.
    compared = (op for op in survey.program.ops("ge", "gt", "le", "lt") if len(op.result.shape) > 1)
    is_causal = any(
        op.result.shape[-2:] == (length, length) and all(map(is_range, op.operands))
        for op in compared
    )
    saving = min(_MOST_SAVED, 1 - FLOPS_PER_READ * weights / max(flops, 1))
    texts = (
        f"The whole sequence of {length:,} positions is recomputed in each pass, to use one",
        f"Each pass writes one position of {carry.old}, runs the model on all of it again for "
        f"{amount(flops, 'FLOP')}, and keeps one position of {pick.picked}. The work on the prefix "
        "is the same as in the pass before, and the rest is thrown away.",
        "Run the model on the new position only. Carry a KV cache: write its keys and values with "
        "`jax.lax.dynamic_update_slice`, and attend to the cache (`decode=True` in Flax). That "
        "needs a causal model. Short of that, slice the position before the last projection.",
    )
    lead = survey.heaviest(products)
    line = line_at(survey.program, lead, len(loop.steps) + 1)
    related = [lead, pick.picker, loop]
    yield survey.advise(
        lead, whole, *texts, saving if is_causal else math.nan, related, location=line
    )


def _runs_in_a_pass(op: Op, loop: Op) -> int:
    return math.prod(x.params.get("length", 1) for x in op.enclosing[: op.enclosing.index(loop)])


def _inside(op: Op, derived: set[Value]) -> list[Value]:
    """Return the parameters of its bodies that stem from the sequence. Stacked weights do not."""
    if op.primitive not in LOOPS:
        return [
            value
            for body in op.bodies
            for value in body.parameters
            if flow.outside(value) in derived
        ]
    parts = flow.parts_of(op)
    given = [inner for outer, inner in (*parts.constants, *parts.inputs) if outer in derived]
    return given + [carry.old for carry in parts.carries if carry.start in derived]


def _applies_weights(op: Op, derived: set[Value], length: int) -> bool:
    if op.primitive != "dot_general":
        return False
    changing = [at for at in range(2) if op.operands[at] in derived]
    if len(changing) != 1:
        return False
    value, axes = op.operands[changing[0]], free_axes(op, changing[0])
    return extent(value, axes) % length == 0
