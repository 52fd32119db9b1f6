"""Reductions whose CPU kernels do not vectorise."""

import math
from collections.abc import Callable, Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.slow_ops.speed import Speed, slow_op
from nbprof._analysis.findings.compiled.source import line_calls
from nbprof._program.jaxpr.graph import Op

_SHORT_AXIS, _LONG_AXIS = 4, 64
_MIN_ROWS = 1000
_EFFICIENCY = 0.5
_AROUND_A_SUM = ("mul", "square", "integer_pow", "abs", "sqrt")


def diagnose(program: Program, speed: Speed) -> Iterator[Diagnosis]:
    """The usual way to write these is the slow one, so none promises a saving."""
    rules = {
        _pooling_gradient: ("select_and_scatter_add",),
        _over_a_short_axis: ("reduce_sum",),
        _index_of_extreme: ("argmax", "argmin"),
    }
    for rule, primitives in rules.items():
        for op in program.ops(*primitives):
            if "categorical" in op.functions or line_calls(program, op, "categorical"):
                continue  # Its advice is that for the sampler.
            words = rule(op)
            if words and (verdict := speed.of_bytes(_fused(op), _EFFICIENCY, _bytes_of(op))):
                title, cause, fix = words
                cause += verdict.evidence
                yield slow_op(program, op, verdict.time, title, cause, fix)


def _fused(op: Op) -> list[Op]:
    """A sum's kernel also squares or multiplies its terms, and is as slow at that."""
    if op.primitive != "reduce_sum":
        return [op]
    around = op.operands[0].maker, *op.result.users
    return [op, *(x for x in around if x and x.stack == op.stack and x.primitive in _AROUND_A_SUM)]


def _bytes_of(reduction: Op) -> Callable[[Op], float]:
    size = sum(value.bytes for value in (*reduction.operands, reduction.result))
    return lambda op: size if op is reduction else 0


def _pooling_gradient(op: Op) -> tuple[str, str, str]:
    window = op.params["window_dimensions"]
    if window == op.params["window_strides"] and not any(map(any, op.params["padding"])):
        fix = (
            "The windows do not overlap, so pool with a `reshape` and a `max`: "
            "`x.reshape(n, h // k, k, w // k, k, c).max((2, 4))`."
        )
    else:
        fix = (
            "Pool with `jnp.maximum` over strided slices of the input, padded with `-jnp.inf`: one "
            "such as `p[:, i:i + h:stride, j:j + w:stride]` for each place in the window."
        )
    sides = "×".join(str(side) for side in window if side > 1)
    return (
        "The gradient of max pooling is slow on the CPU",
        f"The gradient of `reduce_window` is a `select-and-scatter`, which searches each {sides} "
        f"window of `{op.result}` again, one element at a time.",
        f"{fix} Equal maxima then share the gradient, where now the first gets all of it.",
    )


def _over_a_short_axis(op: Op) -> tuple[str, str, str] | None:
    array = op.operands[0]
    is_last = op.params["axes"] == [len(array.shape) - 1]
    if not (is_last and 1 < array.shape[-1] <= _SHORT_AXIS and op.result.size >= _MIN_ROWS):
        return None
    if op.phase == "backward":  # The user wrote a broadcast there.
        return None
    return (
        "A sum over a short last axis is slow on the CPU",
        f"It reduces `{array}` over {array.shape[-1]} elements at a time, too few to fill a vector "
        "register.",
        "Write the sum out, as in `x[..., 0] + x[..., 1] + x[..., 2]`, or keep the short axis "
        "first, with an array for each component. Only rounding changes.",
    )


def _index_of_extreme(op: Op) -> tuple[str, str, str] | None:
    array, extreme = op.operands[0], op.primitive.removeprefix("arg")
    length = math.prod(array.shape[axis] for axis in op.params["axes"])
    if length < _LONG_AXIS:
        return None
    return (
        f"`{op.primitive}` is slow on the CPU",
        f"It goes through `{array}` one element at a time, while `{extreme}` uses vector ops.",
        f"Find the value first, and then its place: `jnp.where(x == x.{extreme}(-1, "
        "keepdims=True), jnp.arange(n), n).min(-1)`. A row with a NaN then gives `n`.",
    )
