"""Work in a type or at a precision that is slow here. Results change, so none is priced."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.slow_ops.speed import Speed, slow_op
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op, Value

_MIN_SIDE = 16  # A thinner product is bound by memory, where a narrow type helps.
_MIN_PROMOTED = 1024  # Elements.
_WIDE, _NARROW = ("float64", "complex128"), ("float32", "complex64", "bfloat16", "float16")
_EXPLICIT = frozenset(("astype", "asarray", "array"))
# Integer products are slow at rates that would be fair for the floats of a small processor.
_OF_INTEGERS, _OF_HALVES = 1.0, 0.2


def diagnose(program: Program, speed: Speed) -> Iterator[Diagnosis]:
    promoted: set[Op] = set()
    yield from _promotions(program, promoted)
    for op in program.ops(*work.PRODUCTS):
        if op.primitive == "dot_general" and min(work.product_sizes(op)[1:]) < _MIN_SIDE:
            continue
        if op.result.dtype in _WIDE:
            yield from () if op in promoted else [_in_double(program, op)]
        elif not speed.on_cpu:
            yield from _at_highest_precision(program, op)
        elif op.primitive == "dot_general":
            yield from _without_a_kernel(program, speed, op)


def _operands(op: Op) -> str:
    return f"`{op.operands[0]}` by `{op.operands[1]}`"


def _without_a_kernel(program: Program, speed: Speed, op: Op) -> Iterator[Diagnosis]:
    dtype, in_float = op.operands[0].dtype, "`a.astype(jnp.float32) @ b.astype(jnp.float32)`"
    if dtype.startswith(("int", "uint", "bool")) and "float" not in op.result.dtype:
        if dtype == "int8" and op.result.dtype == "int32":
            return
        efficiency, title = _OF_INTEGERS, f"An integer matrix product in {dtype} is slow on the CPU"
        fix = f"Multiply as floats, {in_float}, and convert back. That is exact while the sums "
        fix += "stay under 2**24."
        if dtype == "int8":
            fix += " Or pass `preferred_element_type=jnp.int32`, which has a fast kernel."
    elif "float" in dtype and op.operands[0].itemsize <= 2:
        efficiency, title = _OF_HALVES, f"A matrix product in {dtype} is slow on this CPU"
        fix = f"On a CPU, keep the arrays in float32, or convert them first: {in_float}."
    else:
        return
    if verdict := speed.of_flops([op], efficiency):
        cause = f"It multiplies {_operands(op)}. XLA's best CPU kernels are for float32."
        cause += verdict.evidence
        yield slow_op(program, op, verdict.time, title, cause, fix)


def _in_double(program: Program, op: Op) -> Diagnosis:
    return slow_op(
        program,
        op,
        program.time([op]),
        "A product runs in double precision",
        f"It multiplies {_operands(op)}. With `jax_enable_x64`, NumPy's arrays and JAX's new ones "
        f"are float64, which is twice the bytes of float32.",
        "If single precision is enough here, convert the inputs with `.astype(jnp.float32)`, or "
        "leave `jax_enable_x64` off. About 7 digits remain of 16.",
    )


def _at_highest_precision(program: Program, op: Op) -> Iterator[Diagnosis]:
    precision = op.params.get("precision")
    if op.result.dtype == "float32" and isinstance(precision, list) and "HIGHEST" in precision:
        yield slow_op(
            program,
            op,
            program.time([op]),
            "A product runs at the highest precision",
            f"It multiplies {_operands(op)} in full float32. The default lets an accelerator use "
            f"its matrix units on shorter numbers.",
            'If about three digits in each factor are enough, drop `precision="highest"`, or the '
            "setting of `jax_default_matmul_precision`.",
        )


def _promotions(program: Program, seen: set[Op]) -> Iterator[Diagnosis]:
    """Find where a narrow array meets a float64 one. `seen` gets all that follows in float64."""
    for op in program.ops("convert_element_type", "dot_general"):
        narrow = next((value for value in op.operands if value.dtype in _NARROW), None)
        if op in seen or narrow is None or op.result.dtype not in _WIDE:
            continue
        if narrow.size < _MIN_PROMOTED or not _EXPLICIT.isdisjoint(op.functions):
            continue
        meeting = op if op.primitive == "dot_general" else next(iter(op.result.users), op)
        others = (x for x in meeting.operands if x.dtype in _WIDE and x is not op.result)
        if (wide := next(others, None)) is None or meeting.stack != op.stack:
            continue
        ops = _in_double_from(op, seen)
        costliest = max(ops, key=lambda one: (program.time([one]).ns, work.effort(one)))
        origin = flow.source(wide)
        name = source.name_of(program, origin, "")
        named = f"`{name}`, which is `{wide}`" if name else f"`{wide}`"
        cast = f"`{name}`" if name else "the float64 operand"
        yield slow_op(
            program,
            costliest,
            program.time(ops),
            "A float64 operand promotes this work to double precision",
            f"On line {program.location(op).line}, `{narrow}` meets {named}, so it and all that "
            "follows from it are float64. With `jax_enable_x64`, NumPy's scalars and arrays are "
            f"float64, and so are those of `jnp.zeros` or `jnp.linspace`.",
            f"If that is not meant, make {cast} {narrow.dtype}, with `dtype=` or "
            f"`.astype(jnp.{narrow.dtype})`. A Python `float` does not promote. "
            '`jax.numpy_dtype_promotion("strict")` finds other such places.',
            related=tuple(program.location(one) for one in (op, origin.maker) if one),
        )


def _in_double_from(first: Op, seen: set[Op]) -> list[Op]:
    ops = [first]
    seen.add(first)
    for op in ops:
        for value in filter(_is_wide, op.results):
            new = [user for user in value.users if user not in seen]
            seen.update(inner for user in new for inner in (user, *user.inside()))
            ops += new
    return ops


def _is_wide(value: Value) -> bool:
    return value.dtype in _WIDE
