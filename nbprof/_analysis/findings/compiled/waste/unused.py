"""A costly result of which only a small part is used, such as the diagonal of a product."""

import math
from collections import defaultdict
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import place_of
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure.axes import REDUCTIONS, extent, links
from nbprof._analysis.findings.compiled.waste.needs import SMALL_SHARE, Need, needs_of, picked_by
from nbprof._analysis.findings.compiled.waste.survey import FLOPS_PER_READ, Survey, is_costly
from nbprof._analysis.findings.wording import code
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op
from nbprof._units import amount, percent


def diagnose(survey: Survey) -> Iterator[Diagnosis]:
    needs, regions = needs_of(survey), defaultdict[Op, dict[Op, Need]](dict)
    for value, need in needs.items():
        op = value.maker
        # What XLA hoists out of a loop runs once, and the passes may use all of it between them.
        if op and op not in survey.invariant and need.share(value) <= SMALL_SHARE:
            regions[need.picker][op] = need
    for picker, region in regions.items():
        if picker not in survey.explained:
            yield from _partly_used(survey, picker, region)
    yield from _stacked_outputs(survey)


def diagonal_fix(left: str, right: str) -> str:
    summed = code(f'jnp.einsum("ij,ji->i", {left}, {right})')
    return (
        f"Compute only the diagonal: {summed}, which is the elementwise product with the "
        "transpose, summed over each row. For the trace, sum that. Only rounding changes."
    )


def _partly_used(survey: Survey, picker: Op, region: dict[Op, Need]) -> Iterator[Diagnosis]:
    heavy = [op for op in region if _is_wasted(survey, op, picker)]
    if not heavy:
        return
    lead = survey.heaviest([op for op in heavy if op.primitive in work.PRODUCTS] or heavy)
    need, is_product = region[lead], lead.primitive == "dot_general"
    # An op that the analysis cannot see into may need all of its result for any part of it.
    ops = [op for op in region if op in heavy or not is_costly(op)]
    weights = {op: survey.program.time([op]).ns for op in ops}
    if not any(weights.values()):
        weights = {op: work.effort(op) for op in ops}
    left = sum(weight * _left(op, region[op]) for op, weight in weights.items())
    saving = 1 - left / (sum(weights.values()) or math.nan)

    what = "matrix product" if is_product else "matrix" if need.form == "diagonal" else "array"
    share = percent(need.share(lead.result), 1)
    part = {"diagonal": "the diagonal", "slice": "a slice", "gather": "a selection"}[need.form]
    if "trace" in picker.functions:
        part = "the trace"
    title = f"A full {what} is computed, and only {part} of it is used"
    cost = f" for {amount(work.flops(lead), 'FLOP')}" if lead.primitive in work.PRODUCTS else ""
    cause = (
        f"All of {lead.result} is computed{cost}, but {part} is {share} of its elements. "
        "The rest is thrown away, and XLA does not skip that work."
    )
    texts = title, cause, _fix(survey, lead, need)
    ops = survey.with_gradient([*ops, picker])
    yield survey.advise(lead, ops, *texts, saving, [picker])


def _is_wasted(survey: Survey, op: Op, picker: Op) -> bool:
    if op.primitive not in work.PRODUCTS and op.primitive not in REDUCTIONS:
        return False
    is_inside_one_call = place_of(op) == place_of(picker)
    # XLA merges equal ops, so another that is used in full may be the same kernel.
    twins = (one for one in op.operands[0].users[:50] if one is not op)
    has_twin = any((x.primitive, x.operands) == (op.primitive, op.operands) for x in twins)
    whole = op.result if op.primitive in work.PRODUCTS else op.operands[0]
    is_whole = survey.is_computed_whole(op.result) and survey.is_computed_whole(whole)
    return is_whole and not (is_inside_one_call or has_twin or op in survey.explained)


def _left(op: Op, need: Need) -> float:
    """Return the share of an op's time that the needed part would take."""
    share = need.share(op.result)
    if op.primitive != "dot_general":
        return share if op.primitive not in work.PRODUCTS else 1
    reads = 0.0
    for at, value in enumerate(op.operands[:2]):
        axes = [old[0] for old, new in links(op, at) if new[0] in need.axes]
        reads += value.size * (need.places / extent(value, axes) if axes else 1)
    return min(max(share, FLOPS_PER_READ * reads / max(work.flops(op), 1)), 1)


def _fix(survey: Survey, lead: Op, need: Need) -> str:
    if lead.primitive == "conv_general_dilated":
        return (
            "Convolve only what is used: slice the input first, with a margin for the filter, or "
            "pass `window_strides` in place of a strided slice."
        )
    if lead.primitive != "dot_general":
        if need.form == "diagonal":
            return (
                "Compute only the diagonal, by pairing each row with its own partner: "
                "`jax.vmap(f)(x, y)` in place of `f` on all pairs. The result is the same."
            )
        return "Index the inputs first, and compute only the part that is used."
    left, right = survey.sides(lead)
    if need.form == "diagonal":
        return diagonal_fix(left, right)
    touched = [[old[0] for old, new in links(lead, at) if new[0] in need.axes] for at in range(2)]
    if need.form == "gather" and all(touched):
        return (
            "Gather first, and multiply only the pairs that are used: "
            f"{code(f'({left}[rows] * {right}.T[columns]).sum(-1)')}. Where the index picks one of "
            "several weight matrices, as experts do, sort the rows by it and use "
            "`jax.lax.ragged_dot`."
        )
    at = 0 if touched[0] else 1
    axis = touched[at][0] if touched[at] else 0
    index = f"[{':, ' * axis}{'-1' if _takes_last(need) else 'index'}]"
    sliced = f"{left}{index} @ {right}" if at == 0 else f"{left} @ {right}{index}"
    position = ", such as the last position's logits" if _takes_last(need) else ""
    return (
        f"Slice before the product, and not after it: {code(sliced)}. That computes only the part "
        f"that is used{position}, with the same result."
    )


def _takes_last(need: Need) -> bool:
    starts = need.picker.params.get("start_indices", ())
    return any(0 < at == n - 1 for at, n in zip(starts, need.picked.shape, strict=False))


def _stacked_outputs(survey: Survey) -> Iterator[Diagnosis]:
    """A `scan` may compute an output in each pass, of which only the last is taken."""
    for loop in survey.program.ops("scan"):
        for stacked, made in flow.parts_of(loop).outputs:
            if len(stacked.users) != 1 or stacked.returned_by or made.users or not made.maker:
                continue
            need = picked_by(survey, picker := stacked.users[0], 0)
            if not need or need.picked is not stacked or need.axes != {0}:
                continue
            ops = flow.only_for([made.maker])
            costly = [op for op in ops if is_costly(op) and op not in survey.invariant]
            is_carried = made.maker.body.results.count(made) > 1 or made.maker.results[1:]
            if costly and not is_carried and (share := need.share(stacked)) <= SMALL_SHARE:
                passes = stacked.shape[0]
                texts = (
                    f"An output is computed in each of {passes:,} passes, and most go unused",
                    f"The loop stacks {stacked}, and only a slice of that is used. The work for "
                    "the other passes is thrown away.",
                    "Compute the output after the loop, from the final carry or from the states "
                    "that you keep, and not in each pass.",
                )
                lead, ops = survey.heaviest(costly), survey.with_gradient(ops)
                yield survey.advise(lead, ops, *texts, 1 - share, [picker, loop])
