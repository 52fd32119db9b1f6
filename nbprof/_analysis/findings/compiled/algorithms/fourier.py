"""A Fourier transform that is done as a product with its matrix."""

import math
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure import elements, matrices
from nbprof._analysis.findings.compiled.structure.axes import is_layout, varying_axes
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value

# What other methods cost on a CPU, in multiply-adds of a direct convolution with one channel.
# That is several times as quick for each tap with a long filter of one dimension.
_MIN_TRANSFORM = 64


def by_matrix(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.ops("exp", "cos", "sin"):
        lengths = [length for length in op.result.shape if length > 1]
        if len(lengths) != 2 or min(lengths) < _MIN_TRANSFORM or not _is_phase(op.operands[0]):
            continue
        uses = [use for use, _ in flow.uses(op.result, _keeps_matrix)]
        products = [use for use in uses if use and use.primitive in ("dot_general", "reduce_sum")]
        if not products or len(products) < len(uses) or (op.primitive == "exp" and _is_real(op)):
            continue
        made_by = flow.before([op.result])
        numbers = {value.literal for one in made_by for value in one.operands}
        # With many vectors, a matrix product is about as quick as the FFT.
        vectors = sum(one.result.size for one in products) / lengths[0]
        is_dft = op.primitive == "exp" and lengths[0] == lengths[1] and lengths[0] in numbers
        yield advisor.advise(
            op,
            made_by + products,
            title=f"A Fourier transform is done as a product with a dense {op.result} matrix",
            cause=(
                f"Each call computes all {op.result.size:,} elements of the DFT matrix and "
                "multiplies by them. An FFT takes n log n steps in place of n²."
            ),
            fix=(
                "Use `jnp.fft.fft(x)`, or `rfft` or `ifft`; for a cosine transform, "
                "`jax.scipy.fft.dct`. That needs the frequencies to be the multiples of 2π/n, and "
                "`n=` pads for a finer grid."
            ),
            saving=0.9 if is_dft and (vectors <= 64 or lengths[0] >= 512) else math.nan,
            related=products,
        )


def _is_real(op: Op) -> bool:
    return "complex" not in op.result.dtype


def _keeps_matrix(op: Op) -> bool:
    return op.primitive in ("mul", "real", "imag", "complex") or bool(matrices.scaled_operand(op))


def _is_phase(value: Value) -> bool:
    """Tell a product of two ranges of indices, with any scalars and offsets."""
    if not elements.is_from_indices(value):
        return False
    ops = [op for op in flow.before([value]) if op.result.size > 1]
    allowed = ("iota", "mul", "div", "add", "sub", "neg", "real", "imag", "complex", "dot_general")
    is_outer = (
        op.primitive in ("mul", "dot_general")
        and all(len(varying_axes(x)) == 1 for x in op.operands)
        and len(varying_axes(op.result)) == 2
        for op in ops
    )
    is_plain = (op.primitive in allowed or is_layout(op) for op in ops)
    return all(is_plain) and any(is_outer)
