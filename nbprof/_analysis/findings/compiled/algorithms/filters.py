"""A wide filter that is applied directly."""

import math
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure import matrices
from nbprof._analysis.findings.compiled.structure.axes import varying_axes
from nbprof._program.jaxpr import work
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._units import amount

# What other methods cost on a CPU, in multiply-adds of a direct convolution with one channel.
# That is several times as quick for each tap with a long filter of one dimension.
_FFT_COSTS = {1: 7.0, 2: 1.6}  # For each element of a transform, and each halving.
_RUNNING_SUM_COST = 12  # For each element and axis.
_MIN_TAPS = 64
_MAX_COST_SHARE = 0.5
# With more channels, a direct convolution runs nearly as quickly as a matrix product.
_MAX_PRICED_CHANNELS, _CHANNELS_SPEEDUP = 4, 8

RUNNING_SUM = (
    "Take differences of a running sum: `c = jnp.cumsum(x)`, and then `c[w:] - c[:-w]` for a "
    "window of `w`, along each axis. In float32, subtract the mean of a long signal first."
)


def convolutions(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.ops("conv_general_dilated"):
        kernel, axes = op.operands[1], op.params["dimension_numbers"]["rhs_spec"]
        widths = [kernel.shape[axis] for axis in axes[2:] if kernel.shape[axis] > 1]
        if math.prod(widths) >= _MIN_TAPS and (found := _wide_filter(advisor, op, widths)):
            yield found


def _wide_filter(advisor: Advisor, op: Op, widths: list[int]) -> Diagnosis | None:
    kernel, axes = op.operands[1], op.params["dimension_numbers"]["rhs_spec"]
    taps, direct = math.prod(widths), work.flops(op) / 2
    channels = kernel.size // taps // op.params["feature_group_count"]
    share = _cost_by_fft(op, len(widths)) / max(direct, 1)
    if channels > _MAX_PRICED_CHANNELS:
        direct, share = direct / _CHANNELS_SPEEDUP, share * _CHANNELS_SPEEDUP
    is_box = varying_axes(kernel).isdisjoint(axes[2:])
    box_share = _RUNNING_SUM_COST * len(widths) * op.operands[0].size / max(direct, 1)
    if is_box and box_share <= _MAX_COST_SHARE:
        fix = f"All its taps are equal. {RUNNING_SUM} `jax.scipy.signal.fftconvolve` also works."
        share = box_share
    elif (
        len(widths) > 1 and _is_separable(kernel) and 2 * sum(widths) < direct / op.operands[0].size
    ):
        fix = (
            "The filter is separable: convolve with a 1-D filter along each axis in turn, or use "
            "`jax.scipy.signal.fftconvolve`. Only the rounding changes."
        )
        share = min(share, 2 * sum(widths) / taps)
    elif share <= 1:
        fix = _by_fft(advisor, op, len(widths))
    else:
        return None
    is_sure = advisor.is_on_cpu and channels <= _MAX_PRICED_CHANNELS and "int" not in kernel.dtype
    return advisor.advise(
        op,
        advisor.with_gradient([op]),
        title=f"A wide filter of {' × '.join(f'{n:,}' for n in widths)} taps is applied directly",
        cause=(
            f"A direct convolution multiplies every tap for every element of {op.result}: "
            f"{amount(work.flops(op), 'FLOP')}. JAX does not choose another method by itself."
        ),
        fix=fix,
        saving=1 - share if is_sure and share <= _MAX_COST_SHARE else math.nan,
    )


def _cost_by_fft(op: Op, rank: int) -> float:
    """An FFT pads by the filter, and computes every output whatever the strides."""
    (signal, kernel), numbers = op.operands, op.params["dimension_numbers"]
    of_signal, of_kernel = numbers["lhs_spec"], numbers["rhs_spec"]
    axes = zip(of_signal[2:], of_kernel[2:], op.params["rhs_dilation"], strict=True)
    padded = math.prod(signal.shape[a] + (kernel.shape[b] - 1) * gap for a, b, gap in axes)
    batch, inputs = (signal.shape[axis] for axis in of_signal[:2])
    outputs, per_group = (kernel.shape[axis] for axis in of_kernel[:2])
    transforms = batch * (inputs + outputs) + outputs * per_group
    each = _FFT_COSTS[min(rank, 2)] * math.log2(max(padded, 2))
    return float(padded * (transforms * each + 4 * batch * outputs * per_group))


def _by_fft(advisor: Advisor, op: Op, rank: int) -> str:
    if op.functions & {"convolve", "convolve2d"}:
        given = f"{advisor.argument(op, 0, 'x')}, {advisor.argument(op, 1, 'kernel')}"
        fix = f"Use `jax.scipy.signal.fftconvolve({given}, mode=...)`, with the same mode."
    else:
        fix = (
            "Use `jax.scipy.signal.fftconvolve` with the filter reversed, or multiply the "
            "`jnp.fft.rfftn` of both, padded to the sum of their lengths."
        )
    separable = (
        " If the filter is separable, as a Gaussian is, one 1-D pass for each axis also does."
    )
    box = " For a moving average, differences of `jnp.cumsum` are cheaper still."
    other = box if rank == 1 else separable
    return f"{fix} Rounding errors become relative to the largest value.{other}"


def _is_separable(kernel: Value) -> bool:
    """Tell an outer product, or the exponential of an outer sum."""
    op, joins = matrices.unscaled(kernel).maker, {"mul"}
    if op is not None and op.primitive == "exp":
        op, joins = matrices.unscaled(op.operands[0]).maker, {"add", "sub"}
    if op is not None and op.primitive == "dot_general":
        return "mul" in joins and work.product_sizes(op).inner == 1
    if op is None or op.primitive not in joins:
        return False
    return all(len(varying_axes(operand)) <= 1 for operand in op.operands)
