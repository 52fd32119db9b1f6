"""A reduction over an equality mask, where a gather or a scatter would touch each element once."""

import math
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Time
from nbprof._analysis.findings.compiled.structure.axes import extent, varying_axes
from nbprof._analysis.findings.compiled.waste.matrices import labels_of
from nbprof._analysis.findings.compiled.waste.survey import Survey
from nbprof._analysis.findings.wording import code

_MIN_CLASSES = 32
_READS_PER_SCATTER = 8  # A scatter takes about as long for an element as a mask takes for these.
_SEGMENTS = {"reduce_sum": "sum", "reduce_max": "max", "reduce_min": "min"}


def diagnose(survey: Survey) -> Iterator[Diagnosis]:
    for op in survey.program.ops(*_SEGMENTS):
        masked = op.operands[0]
        pattern = survey.patterns.of(masked)
        if not pattern or pattern.form != "one-hot" or op.phase == "backward":
            continue
        classes, labels = extent(masked, pattern.axes), labels_of(survey, pattern)
        reduced = frozenset(op.params["axes"])
        if classes < _MIN_CLASSES or op in survey.explained:
            continue
        cause = (
            f"Each index is compared with all {classes:,} classes, which makes a one-hot mask over "
            f"{masked}. Only 1 in {classes:,} of those elements counts."
        )
        if pattern.axes <= reduced:
            # Beside the softmax that it mostly follows, this is a small part.
            title, saving = "A one-hot mask is multiplied and summed to pick one entry", math.nan
            fix = (
                f"Gather it: {code(f'jnp.take_along_axis(x, {labels}[..., None], -1)')}. For a "
                "cross-entropy, `optax.softmax_cross_entropy_with_integer_labels` does that."
            )
        elif reduced & varying_axes(pattern.origin.result) or pattern.origin.primitive != "eq":
            title = f"All elements are scanned once for each of {classes:,} groups, through a mask"
            saving = 1 - _READS_PER_SCATTER / classes if survey.is_on_cpu else math.nan
            segments = f"jax.ops.segment_{_SEGMENTS[op.primitive]}"
            fix = (
                f"Use {code(f'{segments}(values, {labels}, num_segments={classes})')}, or "
                f"{code(f'jnp.bincount({labels}, length={classes})')} for counts. They are "
                "scatters, and take one pass over the data."
            )
        else:
            continue
        ops = survey.with_gradient([op, *pattern.built()])
        time = survey.program.time(ops)
        if pattern.axes <= reduced:
            # The mask is fused with what it picks from, and the whole kernel would change.
            sites = {part.site for part in time.parts}
            time = Time(frozenset(x for x in survey.program.whole.parts if x.site in sites))
        yield survey.advise(op, ops, title, cause, fix, saving, [pattern.origin], time=time)
