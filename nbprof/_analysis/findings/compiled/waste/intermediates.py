"""The general rule: a broadcast makes an array far larger than what goes in and what comes out."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure.axes import (
    ELEMENTWISE,
    extent,
    unbroadcast,
    varying_axes,
)
from nbprof._analysis.findings.compiled.structure.patterns import is_range
from nbprof._analysis.findings.compiled.waste.eager import FUSE
from nbprof._analysis.findings.compiled.waste.survey import Survey
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._units import size

_GROWTH, _SHRINKAGE = 32, 8
_MAX_OPS = 400
_CHUNKS = "`jax.lax.map(f, x, batch_size=...)` keeps it small, but does the same arithmetic."


def diagnose(survey: Survey) -> Iterator[Diagnosis]:
    outer = [op for op in survey.program.jaxpr.ops if _is_outer(survey, op)]
    seen, broadcasts = set(survey.explained), {op.result for op in outer}
    for op in outer:
        if op not in seen:
            ops, ends = _region(survey, op, broadcasts)
            is_new = seen.isdisjoint(ops)
            seen.update(ops)
            if is_new and (ends or survey.program.is_eager):
                yield _diagnosis(survey, op, ops, ends)


def _unrepeated(survey: Survey, value: Value) -> Value:
    pattern = survey.patterns.of(value)
    is_repeated = pattern and pattern.form == "repeated"
    return unbroadcast(pattern.origin.operands[0] if pattern and is_repeated else value)


def _distinct(survey: Survey, value: Value) -> int:
    return min(extent(value, varying_axes(value)), _unrepeated(survey, value).size)


def _is_outer(survey: Survey, op: Op) -> bool:
    if op.primitive not in ELEMENTWISE or len(op.operands) != 2:
        return False
    if not all(value.shape for value in op.operands) or op.phase != "forward":
        return False
    limit = op.result.size / _GROWTH
    if not all(1 < _distinct(survey, value) <= limit for value in op.operands):
        return False
    # Masks of positions, random bits and Jacobians have rules of their own.
    is_data = not all(map(is_range, op.operands)) and "std_basis" not in op.functions
    largest = max(_distinct(survey, value) for value in op.operands)
    return is_data and _distinct(survey, op.result) >= _GROWTH * largest


def _region(survey: Survey, first: Op, broadcasts: set[Value]) -> tuple[list[Op], list[Op]]:
    """Return the ops on the large array, and those that make it small: none, if it stays large."""
    small = first.result.size / _SHRINKAGE
    ops, ends, seen = [first], [], {first}
    is_kept = False
    for op in ops:
        large = [value for value in op.results if value.size > small]
        if not large:
            ends.append(op)
        for value in large:
            is_kept |= value.returned_by is not None
            fresh = [user for user in value.users if user not in seen]
            seen.update(fresh)
            ops += fresh
        if len(ops) > _MAX_OPS:
            return ops, []
    given = (value for op in ops for value in op.operands if value.maker not in seen)
    inputs = [flow.source(value) for value in given if _distinct(survey, value) > small]
    has_large_input = not broadcasts.issuperset(inputs)
    ops += [value.maker for value in inputs if value.maker and not has_large_input]
    # A network that begins with a broadcast is not explained by it.
    layers = sum(op.primitive in work.PRODUCTS and op.phase == "forward" for op in ops)
    is_network = layers > 2 or any(op.bodies and op.primitive in ("scan", "while") for op in ops)
    return ops, [] if is_kept or has_large_input or is_network else ends


def _diagnosis(survey: Survey, first: Op, ops: list[Op], ends: list[Op]) -> Diagnosis:
    program, large = survey.program, first.result
    left, right = (_unrepeated(survey, value) for value in first.operands)
    cause = f"Pairing all of {left} with all of {right} makes {large}, "
    cause += f"{size(large.bytes)} if it is stored"
    cause += f", and only {ends[0].result} comes out of it." if ends else "."
    ops = survey.with_gradient(ops)
    ns = program.time(ops).device_ns
    if ns and (elements := large.size * program.runs(first) * program.count) > 0:
        cause += f" It takes {ns / elements:.2g} ns for each element."
    texts = "A broadcast makes an intermediate far larger than its inputs", cause, _fix(first, ops)
    if program.is_eager:
        texts = texts[0], f"{cause} Outside `jit`, all of it is written to memory.", FUSE
    lead = survey.heaviest([op for op in ends if op.phase == "forward"] or [first])
    return survey.advise(first, ops, *texts, related=[lead, survey.heaviest(ops)], is_general=True)


def _fix(first: Op, ops: list[Op]) -> str:
    if first.primitive == "eq":
        return (
            "To match values, sort one side and use `jnp.searchsorted`, or `jnp.isin(x, y, "
            'method="binary_search")`. To count or add up by group, use `jnp.bincount` or '
            "`jax.ops.segment_sum`. None of them compares all pairs."
        )
    if first.primitive in ("lt", "le", "gt", "ge"):
        return (
            "To count how many lie below each value, as for ranks, bins or a distribution "
            "function, sort one side and use `jnp.searchsorted`, with `jnp.cumsum` for weights. "
            "That does not compare all pairs."
        )
    products = [op for op in ops if op.primitive == "dot_general" and op.phase == "forward"]
    products = [op for op in products if op.result.size * _SHRINKAGE > first.result.size]
    if products and first.primitive in ("add", "sub"):
        return (
            "Multiply before the broadcast, since `(x[:, None] - y) @ w` is `(x @ w)[:, None] - "
            "y @ w`. For a Mahalanobis distance, whiten both sides with the Cholesky factor, and "
            "expand the square into one matmul."
        )
    if first.primitive == "mul":
        return (
            "If the products are only summed, write one `jnp.einsum`, which contracts them as a "
            f"matmul. If not, {_CHUNKS}"
        )
    return (
        "A sum of squares expands into a matmul, `x @ y.T`. If far pairs count for "
        f"nothing, keep a list of neighbours. Otherwise {_CHUNKS}"
    )
