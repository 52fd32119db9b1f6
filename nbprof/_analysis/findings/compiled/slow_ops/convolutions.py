"""Convolutions for which XLA has no good CPU kernel."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.slow_ops.speed import Speed, slow_op
from nbprof._model import Location
from nbprof._program.jaxpr.graph import Op

_MAX_TAPS = 81  # More shifted slices are slow to compile, and an FFT is the better fix.
_MAX_TAPS_IN_A_ROW = 32
_MAX_PIECES = 32  # For a Python loop over groups.
# The share of a good product's FLOP/s that each kind of fix reaches.
_SHIFTED, _IN_PIECES, _WHOLE = 0.15, 0.45, 0.7


class _Advice(NamedTuple):
    title: str
    cause: str
    fix: str
    efficiency: float
    is_sure: bool = True
    because: Location | None = None


class _Convolution:
    """One that the user wrote, with those of its gradient."""

    def __init__(self, ops: list[Op]) -> None:
        self.ops, self.op = ops, ops[0]
        params, (self.image, self.kernel) = self.op.params, self.op.operands
        sizes = (self.kernel.shape[axis] for axis in params["dimension_numbers"]["rhs_spec"])
        outputs, self.inputs, *self.window = sizes  # The channels are those of one group.
        self.groups: int = max(params["feature_group_count"], params["batch_group_count"])
        self.outputs, self.taps = outputs // self.groups, math.prod(self.window)
        self.shapes = f"`{self.image}` with a kernel of `{self.kernel}`"


def diagnose(program: Program, speed: Speed) -> Iterator[Diagnosis]:
    # The convolutions of a gradient have the same three arrays in other roles.
    together = defaultdict[object, list[Op]](list)
    for op in program.ops("conv_general_dilated"):
        sizes = sorted(value.size for value in (*op.operands, op.result))
        together[op.stack, *sizes].append(op)
    for one in map(_Convolution, together.values()):
        advice = _advice(program, one)
        if advice and (verdict := speed.of_flops(one.ops, advice.efficiency)):
            cause = advice.cause + verdict.evidence
            saving = verdict.saving if advice.is_sure else math.nan
            yield slow_op(
                program,
                one.op,
                verdict.time,
                advice.title,
                cause,
                advice.fix,
                saving,
                (advice.because,),
            )


def _advice(program: Program, one: _Convolution) -> _Advice | None:
    if one.inputs == 1 and one.outputs <= 2:
        is_short = one.taps <= _MAX_TAPS and max(one.window, default=0) <= _MAX_TAPS_IN_A_ROW
        return _per_channel(program, one) if is_short else None
    if one.groups > 1:
        return _grouped(program, one)
    owner = next(filter(_stays_a_body, one.op.enclosing), None)
    if owner and not all(map(_is_channels_last, one.ops)):
        return _in_a_body(program, one, owner)
    if one.image.dtype.startswith(("int", "uint")):
        return _of_integers(one)
    if len(one.window) == 3 and one.window[0] > 1:
        return _of_volumes(one)
    if math.prod(one.op.params["lhs_dilation"]) > 1 and one.op.phase != "backward":
        return _transposed(one)
    return None


def _stays_a_body(op: Op) -> bool:
    if op.primitive != "scan":
        return op.primitive in ("while", "cond")
    unroll = op.params.get("unroll", 1)
    return bool(0 < unroll < op.params["length"])


def _is_channels_last(op: Op) -> bool:
    """Whether it is NHWC with an HWIO kernel, or the like for another number of axes."""
    axes, rank = op.params["dimension_numbers"], len(op.result.shape)
    image, kernel = [0, rank - 1, *range(1, rank - 1)], [rank - 1, rank - 2, *range(rank - 2)]
    return bool(axes["lhs_spec"] == axes["out_spec"] == image and axes["rhs_spec"] == kernel)


def _per_channel(program: Program, one: _Convolution) -> _Advice:
    if len(one.window) == 1:
        code = "sum(p[:, i:i + n] * w[i] for i in range(k))"
    else:
        code = "sum(p[:, i:i + H, j:j + W] * w[i, j] for i in range(k) for j in range(k))"
    fix = (
        "On a CPU, write it as a sum of shifted slices of the padded input `p` (`jnp.pad`, or "
        "`jnp.roll` if it wraps around), each times one weight"
    )
    window = "×".join(map(str, one.window))
    if one.groups > 1:
        title = "A depthwise convolution is slow on the CPU"
        cause = (
            f"It takes {one.shapes}, in {one.groups:,} groups of one channel "
            "(`feature_group_count`, or a `vmap` over kernels). XLA's CPU kernel for such a "
            "grouped convolution is slow."
        )
        fix += f" per channel: `{code}`. XLA fuses that into one pass. Only rounding changes."
    else:
        title = "A small convolution of a single channel is slow on the CPU"
        cause = (
            f"This is a stencil of {window} taps on `{one.image}`. XLA's CPU convolution is made "
            "for many channels, and has only one here."
        )
        fix += (
            f": `{code.replace(':, ', '')}`. XLA fuses that into one pass. `convolve` also flips "
            "`w`. Only rounding changes."
        )
    is_plain = math.prod([*one.op.params["lhs_dilation"], *one.op.params["window_strides"]]) == 1
    return _Advice(title, cause, fix, _SHIFTED, is_plain, program.line_that_calls(one.op, "vmap"))


def _grouped(program: Program, one: _Convolution) -> _Advice:
    as_product = "take `jax.lax.conv_general_dilated_patches` and multiply with `jnp.einsum`"
    is_few = one.groups <= _MAX_PIECES and not any(map(_stays_a_body, one.op.enclosing))
    slow = "XLA's CPU kernel for that is slow, and far slower for its gradient."
    if "vmap" not in one.op.transformations:
        return _Advice(
            "A grouped convolution is slow on the CPU",
            f"It takes {one.shapes}, in {one.groups:,} groups (`feature_group_count`). {slow}",
            "On a CPU, give each group a plain convolution: `jnp.concatenate([conv(a, b) for a, b "
            "in zip(jnp.split(x, groups, -1), jnp.split(w, groups, -1))], -1)`, with channels "
            f"last. For many groups, {as_product}. Only rounding changes.",
            _IN_PIECES,
            is_few,
        )
    return _Advice(
        "A convolution under `vmap` is a grouped one, which is slow on the CPU",
        f"It takes {one.shapes}, in {one.groups:,} groups. `vmap` makes a group of each kernel "
        f"that it maps over, or of each example's gradient. {slow}",
        "On a CPU, loop over the kernels in place of `vmap`: `jnp.stack([f(x, w) for x, w in "
        "zip(xs, ws)])`. `jax.lax.map` is fast only with channels last and no gradient. For many "
        f"kernels, {as_product}. Only rounding changes.",
        _IN_PIECES,
        is_few and one.op.phase != "backward",
        program.line_that_calls(one.op, "vmap"),
    )


def _in_a_body(program: Program, one: _Convolution, owner: Op) -> _Advice:
    place = "a branch of `cond`" if owner.primitive == "cond" else "a compiled loop"
    space = {1: "W", 2: "HW"}.get(len(one.window), "DHW")
    layout = f'("N{space}C", "{space}IO", "N{space}C")'
    why = (
        f"Inside {place}, XLA's fast CPU kernel takes only channels last (N{space}C, with the "
        f"kernel as {space}IO), and any other layout runs as plain nested loops."
    )
    if any(op.phase == "backward" for op in one.ops):
        way_out = (
            "Take the convolution out of the `cond`, or choose the branch in Python."
            if owner.primitive == "cond"
            else "On a CPU, call a jitted step from a Python loop, or unroll the `scan` or "
            "`fori_loop` fully with `unroll=True`, which compiles for longer."
        )
        return _Advice(
            f"The gradient of a convolution is slow inside {place} on the CPU",
            f"It takes {one.shapes}. {why} The kernel's gradient always has another layout.",
            f"{way_out} Or write it with channels last (N{space}C) as a sum of products of shifted "
            "slices of the padded input, such as `p[:, i:i + H, j:j + W] @ w[i, j]`.",
            _IN_PIECES,
            because=program.location(owner),
        )
    axes = one.op.params["dimension_numbers"]
    layouts = "channels-first convolution" if axes["lhs_spec"][1] == 1 else "convolution's layout"
    return _Advice(
        f"A {layouts} is slow inside {place} on the CPU",
        f"It takes {one.shapes}. {why}",
        f"Use channels last: pass `dimension_numbers={layout}` to `conv_general_dilated`, and "
        "transpose the input and the kernel once, before the loop. If the layer has no such "
        "option, use a Python loop or `unroll=True`. Only rounding changes.",
        _WHOLE,
        because=program.location(owner),
    )


def _of_integers(one: _Convolution) -> _Advice:
    return _Advice(
        "An integer convolution is slow on the CPU",
        f"It takes {one.shapes}. XLA's fast CPU kernels for it are for floats.",
        "Convert both with `.astype(jnp.float32)`, and the result back. That is exact while the "
        "sums stay under 2**24.",
        _WHOLE,
        is_sure=False,
    )


def _of_volumes(one: _Convolution) -> _Advice:
    return _Advice(
        "A 3D convolution is slow on the CPU",
        f"It takes {one.shapes}. XLA's CPU kernel for three axes is slower than that for two.",
        "On a CPU, sum a 2D convolution for each depth of the kernel, with the depth of the padded "
        "input as the batch: `sum(conv2d(p[:, d:d + D].reshape(-1, H, W, C), w[d]) for d in "
        "range(k))`. Only rounding changes.",
        _IN_PIECES,
        is_sure=False,
    )


def _transposed(one: _Convolution) -> _Advice:
    return _Advice(
        "A transposed convolution is slow on the CPU",
        f"It takes {one.shapes}, and spreads the input out with zeros (`lhs_dilation`).",
        "Use the sub-pixel form: a plain convolution with stride² times the channels, and a "
        "`reshape` and `transpose` of those into space (pixel shuffle). If the kernel is as wide "
        "as the stride, that convolution is one `jnp.einsum`. The weights have to be rearranged.",
        _IN_PIECES,
        is_sure=False,
    )
