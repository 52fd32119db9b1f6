"""Powers that call the C library's `pow` for each element, where a few vector ops would do."""

import math
from collections import defaultdict
from collections.abc import Iterator

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.slow_ops.speed import Speed, Verdict, slow_op
from nbprof._analysis.findings.compiled.structure.axes import constant, unbroadcast
from nbprof._analysis.findings.wording import code, listed
from nbprof._program.jaxpr.graph import Op, Value

_REWRITTEN = (-1, 0, 0.5, 1, 2, 3)  # XLA does not call `pow` for these.
_MAX_EXPONENT = 64
_MIN_ELEMENTS = 256  # Fewer gain nothing from vector ops.
_EFFICIENCY = 0.7
_SAVING = 0.9  # A few products take a twentieth of the time, and a root a little more.


def diagnose(program: Program, speed: Speed) -> Iterator[Diagnosis]:
    by_line = defaultdict[object, list[Op]](list)
    for op in program.ops("pow"):
        if op.result.dtype.startswith(("float", "bfloat")) and op.result.size >= _MIN_ELEMENTS:
            by_line[op.stack, _has_a_short_form(_exponent(op))].append(op)
    for ops in by_line.values():
        # The powers of a line share their kernel's time, also those that XLA has rewritten.
        slow = [op for op in ops if not _is_rewritten(op)]
        if slow and (verdict := speed.of_bytes(ops, _EFFICIENCY, _bytes_through_pow)):
            yield _diagnosis(program, slow, verdict)


def _bytes_through_pow(op: Op) -> float:
    return 0 if _is_rewritten(op) else 2 * op.result.bytes


def _diagnosis(program: Program, ops: list[Op], verdict: Verdict) -> Diagnosis:
    op, exponent, saving = ops[0], _exponent(ops[0]), math.nan
    x, y = source.operand(program, op, 0, "x"), source.operand(program, op, 1, "y")
    as_exp = f"For a positive base, `jnp.exp({_factor(y)} * jnp.log({x}))` is faster, and rounds "
    as_exp += "worse."
    if _has_a_short_form(exponent):
        forms = listed(code(_short_form(program, one)) for one in ops)
        what = f"the float exponent {exponent}"
        fix = (
            f"Write the exponent as a Python integer: {forms}. That compiles to a few "
            "multiplications. Only rounding changes."
        )
        saving = math.nan if program.library(op) else _SAVING
    elif exponent is not None or constant(op.operands[0]) is not None:
        what, fix = "an exponent that is no integer", as_exp
    else:
        what = "an exponent that is a float, traced or an array"
        fix = (
            "If the exponent is a whole number, make it a Python `int` that is known when tracing "
            "(`static_argnums`), which compiles to a few multiplications. For a polynomial, use "
            f"Horner's rule (`jnp.polyval`). {as_exp}"
        )
    cause = (
        f"With {what}, XLA's CPU code calls the general `pow` for each element of "
        f"`{op.result}`, one at a time.{verdict.evidence}"
    )
    title = "A float power is slow on the CPU"
    return slow_op(program, op, verdict.time, title, cause, fix, saving)


def _exponent(op: Op) -> float | None:
    """Return the number that the user wrote, of which a derivative takes one less."""
    return constant(_lowered_from(op) or op.operands[1])


def _lowered_from(op: Op) -> Value | None:
    maker = unbroadcast(op.operands[1]).maker
    is_lowered = maker and maker.primitive == "sub" and constant(maker.operands[1]) == 1
    return maker.operands[0] if maker and is_lowered and maker.steps == op.steps else None


def _is_rewritten(op: Op) -> bool:
    exponent = _exponent(op)
    return exponent is not None and exponent - (1 if _lowered_from(op) else 0) in _REWRITTEN


def _has_a_short_form(exponent: float | None) -> bool:
    return exponent is not None and abs(exponent) <= _MAX_EXPONENT and (2 * exponent).is_integer()


def _short_form(program: Program, op: Op) -> str:
    x, exponent = source.operand(program, op, 0, "x"), _exponent(op) or 0.0
    if exponent.is_integer():
        return f"{_factor(x)} ** {exponent:.0f}"
    root = "jnp.sqrt" if exponent > 0 else "jax.lax.rsqrt"
    return f"{root}({x})" + ("" if abs(exponent) == 0.5 else f" ** {2 * abs(exponent):.0f}")


def _factor(text: str) -> str:
    return f"({text})" if " " in text or text.startswith("-") else text
