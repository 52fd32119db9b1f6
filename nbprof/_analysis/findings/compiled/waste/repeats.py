"""An operand that is repeated in memory, for a product that could read it once."""

import math
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import place_of
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure.axes import (
    extent,
    free_axes,
    summed_axes,
    unbroadcast,
    varying_axes,
)
from nbprof._analysis.findings.compiled.structure.patterns import Pattern
from nbprof._analysis.findings.compiled.waste.survey import Survey
from nbprof._analysis.findings.wording import code
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op
from nbprof._units import percent, size

_SAVING = 0.95
_MIN_REPEATS = 8
_MIN_JOINED_SHARE = 0.25


def diagnose(survey: Survey) -> Iterator[Diagnosis]:
    for op in survey.program.ops("dot_general"):
        for at, value in enumerate(op.operands[:2]):
            if op in survey.explained or op.phase == "backward":
                break
            pattern = survey.patterns.of(value)
            if pattern and pattern.form == "repeated" and place_of(pattern.origin) != place_of(op):
                yield from _repeated(survey, op, at, pattern)
            elif value.maker and value.maker.primitive == "concatenate":
                yield from _joined(survey, op, at, value.maker)


def _repeated(survey: Survey, op: Op, at: int, pattern: Pattern) -> Iterator[Diagnosis]:
    copy, origin, program = op.operands[at], pattern.origin, survey.program
    if not (built := pattern.built()):
        return
    given = flow.source(origin.operands[0])
    repeats = copy.size // max(given.size, 1)
    cause = f"{given} is copied {repeats:,} times into {copy} ({size(copy.bytes)})."
    if pattern.axes <= {*free_axes(op, at)}:
        ops, saving = survey.with_gradient([*built, op]), 1 - 1 / repeats
        cause += " The product then computes the same rows once for each copy."
        fix = f"Multiply {code(survey.name(given, 'x'))} first, and repeat or broadcast the result."
    else:
        # A product that dwarfs the copy may be no faster in its grouped form.
        is_bound_by_copy = program.time(built).ns >= program.time([op]).ns
        ops, saving = built, _SAVING if is_bound_by_copy else math.nan
        cause += " The product could read the one array again, without the copies."
        fix = (
            "Do not repeat it: leave that axis out of it in a `jnp.einsum`, which broadcasts. For "
            "grouped-query attention, reshape the queries to (kv_heads, group), as in "
            '`"bqhgd,bkhd->bhgqk"`, or give `jax.nn.dot_product_attention` the keys and values as '
            "they are."
        )
    texts = "An operand is repeated in memory before a matrix product", cause, fix
    yield survey.advise(origin, ops, *texts, saving, [op])


def _joined(survey: Survey, op: Op, at: int, join: Op) -> Iterator[Diagnosis]:
    """Recognise a dense layer on features that were broadcast to be concatenated."""
    if summed_axes(op, at) != {join.params["dimension"]} or op.params["dimension_numbers"][1][0]:
        return
    distinct = {value: extent(value, varying_axes(value)) for value in join.operands}
    pieces = [x for x, count in distinct.items() if count > 1 and count * _MIN_REPEATS <= x.size]
    share = sum(x.size - distinct[x] for x in pieces) / max(join.result.size, 1)
    if share < _MIN_JOINED_SHARE:
        return
    texts = (
        "Broadcast features are concatenated and multiplied, so the same rows are computed again",
        f"{percent(share, 1)} of {join.result} repeats smaller arrays, such as "
        f"{unbroadcast(pieces[0])}, and the product works through each copy.",
        "Split the weights, and multiply each part before it is broadcast: "
        "`(x @ w[:n])[:, None] + y @ w[n:]`. Only rounding changes.",
    )
    spread = [value.maker for value in pieces if value.maker]
    ops = survey.with_gradient([op, join, *spread])
    # The result is still written in full, and a short product is mostly that.
    saving = share * (1 - op.result.size / (op.result.size + 4 * join.result.size))
    yield survey.advise(op, ops, *texts, saving, [join])
