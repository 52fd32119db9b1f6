"""Sliding windows, each of which is summed or filtered on its own."""

import math
from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.algorithms.filters import RUNNING_SUM
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure import elements
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value

_MIN_OVERLAP = 32  # The windows that each element lies in.
# A running sum costs as much on a CPU as a window of this width, when that is gathered or pooled.
_GATHERED_WIDTH, _POOLED_WIDTH = 6, 200
_EXTREMES = (
    "Use `jax.lax.reduce_window` along one axis at a time. For a wide window, double its width in "
    "steps: `m = jnp.maximum(m[:-w], m[w:])` for `w` = 1, 2, 4 and so on."
)
_WEIGHTED = (
    "This is a convolution: use `jax.scipy.signal.fftconvolve` with the weights reversed, or "
    "`jnp.correlate` for a short filter. A circulant product is "
    "`jnp.fft.irfft(jnp.fft.rfft(a) * jnp.fft.rfft(x))`. Only the rounding changes."
)


def gathered(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.ops("gather"):
        signal = op.operands[0]
        overlap = op.result.size / max(signal.size, 1)
        if overlap < _MIN_OVERLAP or not _slides(op):
            continue
        uses = [use for use, _ in flow.uses(op.result, _keeps_windows)]
        ends = [use for use in uses if use and use.result.size * _MIN_OVERLAP <= op.result.size]
        kinds = {use.primitive for use in ends}
        if not ends or len(ends) < len(uses):
            continue
        is_plain = all(use in ends for use, _ in flow.uses(op.result))
        if kinds <= {"reduce_max", "reduce_min"}:
            fix, saving = _EXTREMES, math.nan
        elif kinds == {"reduce_sum"} and is_plain:
            fix = RUNNING_SUM
            saving = 1 - _GATHERED_WIDTH / overlap if advisor.is_on_cpu else math.nan
        elif kinds <= {"reduce_sum", "dot_general"}:
            fix, saving = _WEIGHTED, math.nan
        else:
            continue
        yield advisor.advise(
            op,
            advisor.with_gradient([*ends, *_between(op, ends)]),
            title=f"Sliding windows over {signal} are gathered as {op.result}",
            cause=(
                f"The windows overlap, so each element is read and reduced about {overlap:,.0f} "
                "times. The work grows with the width of the window."
            ),
            fix=fix,
            saving=saving,
            related=ends,
        )


def _between(gather: Op, ends: list[Op]) -> list[Op]:
    """Return the ops on arrays as large as the windows, among them those that make the indices."""
    ops = flow.before((x for end in ends for x in end.operands), {gather.operands[0]})
    return [op for op in ops if op.results and op.result.size == gather.result.size]


def _keeps_windows(op: Op) -> bool:
    return op.primitive in ("mul", "select_n") or flow.is_view(op)


def _slides(gather: Op) -> bool:
    """Tell whether the indices run on in small, even steps along two axes."""
    indices = gather.operands[1]
    axes = [axis for axis, length in enumerate(indices.shape[:-1]) if length > 3]
    steps = []
    for axis in axes:
        middle = [np.full(3, length // 3) for length in indices.shape[:-1]]
        middle[axis] = middle[axis] + np.arange(3)
        starts = [
            elements.elements(indices, [*middle, np.full(3, at)]) for at in range(indices.shape[-1])
        ]
        steps.append(np.abs(np.diff(starts)).sum(axis=0).min())
    is_sliced = max(gather.params["slice_sizes"], default=0) > 1 and 0 < len(axes) <= 2
    return (is_sliced or len(axes) > 1) and all(step == 1 for step in steps)


def pooled(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.ops("reduce_window_sum", "reduce_window_max", "reduce_window_min"):
        widths = [width for width in op.params["window_dimensions"] if width > 1]
        overlap = math.prod(widths) * op.result.size / max(op.operands[0].size, 1)
        if overlap < 1.5 * _MIN_OVERLAP or max(op.params["window_dilation"]) > 1:
            continue
        is_sum = op.primitive == "reduce_window_sum"
        shape = " × ".join(f"{width:,}" for width in widths)
        share = _POOLED_WIDTH * len(widths) / overlap
        yield advisor.advise(
            op,
            advisor.with_gradient([op]),
            title=f"A wide sliding window of {shape} is reduced directly",
            cause=(
                f"`reduce_window` goes over each window anew, so it reads each element of "
                f"{op.operands[0]} about {overlap:,.0f} times."
            ),
            fix=RUNNING_SUM if is_sum else _EXTREMES,
            saving=1 - share if is_sum and advisor.is_on_cpu and share <= 0.5 else math.nan,
        )


def in_loops(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.ops("dynamic_slice"):
        signal, loop = op.operands[0], op.loop
        if loop is None or flow.outside(signal) is None or not _is_only_summed(op.result):
            continue
        overlap = advisor.program.passes(loop) * op.result.size / max(signal.size, 1)
        if overlap >= _MIN_OVERLAP:
            yield advisor.advise(
                op,
                flow.only_for(use for use, _ in flow.uses(op.result) if use),
                title=f"Each pass of a loop sums a sliding window of {op.result}",
                cause=f"The windows overlap, so each element is summed about {overlap:,.0f} times.",
                fix=RUNNING_SUM,
                related=[loop],
            )


def _is_only_summed(value: Value) -> bool:
    return {op and op.primitive for op, _ in flow.uses(value)} == {"reduce_sum"}
