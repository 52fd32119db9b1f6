"""A whole Jacobian or Hessian, of which only the diagonal, a slice or a sum is used."""

import math
from collections import defaultdict
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import JACOBIANS, Place, line_at, place_of
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure.axes import (
    ELEMENTWISE,
    REDUCTIONS,
    is_layout,
    summed_axes,
)
from nbprof._analysis.findings.compiled.waste.needs import SMALL_SHARE, Need, picked_by
from nbprof._analysis.findings.compiled.waste.survey import Survey
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._units import percent

_SAVING = 0.9  # One pass of differentiation is left, and it runs at a lower rate than many.
_MIN_ESTIMATED = 8  # A shorter diagonal is best taken from the whole matrix.
_REARRANGING = ("concatenate", "pad", "slice", "split", "stack")


def diagnose(survey: Survey) -> Iterator[Diagnosis]:
    calls = defaultdict[Place, list[Op]](list)
    for op in survey.program.jaxpr.ops:
        if depth := _depth(op):
            calls[place_of(op)[:depth]].append(op)
    for ops in calls.values():
        yield from _partly_used(survey, ops)


def _depth(op: Op) -> int:
    """Return how many frames lead to the outermost call of a Jacobian, or 0 if there is none."""
    entering = (at for at, step in enumerate(op.steps) if {*step.entered} & {*JACOBIANS})
    return next(entering, -1) + 1


def _partly_used(survey: Survey, ops: list[Op]) -> Iterator[Diagnosis]:
    inside = set(ops)
    bases = [op for op in ops if op.primitive == "eq" and "std_basis" in op.functions]
    derived = {op.result for op in bases}
    for op in ops:
        if not derived.isdisjoint(op.operands):
            derived.update(op.results)
    made = [value for op in ops for value in op.results if value in derived]
    leaving = (x for x in made if x.returned_by is ops[-1].body or not inside.issuperset(x.users))
    uses = [use for value in leaving for use in flow.uses(value) if use[0] not in inside]
    if not uses or any(user is None for user, _ in uses):
        return
    users = [(user, value) for user, value in uses if user]
    needs = [_need(survey, user, value) for user, value in users]
    user, jacobian = max(users, key=lambda use: use[1].size)
    need = needs[users.index((user, jacobian))]
    is_second = sum(op.result.size > 1 for op in bases) > 1 or any(
        sum(name in ("jacfwd", "jacrev", "grad") for x in op.steps for name in x.entered) > 1
        for op in ops
    )
    name = "Hessian" if is_second or "hessian" in ops[-1].functions else "Jacobian"
    used = sum(one.share(one.picked) * one.picked.size for one in needs if one)
    share = used / max(sum(value.size for value in {value for _, value in users}), 1)

    if all(one.primitive == "reduce_sum" for one, _ in users) and _sums_a_side(user, bases):
        part, saving = "its sum along an axis", _SAVING
        fix = (
            "Differentiate the sum: `jax.grad(lambda x: f(x).sum())(x)` sums over the outputs, and "
            "`jax.jvp(f, (x,), (jnp.ones_like(x),))[1]` over the inputs. Each takes one pass."
        )
    elif need is None or not all(needs) or share > SMALL_SHARE:
        return
    elif need.form == "diagonal":
        is_separate = not any(_mixes(op, need.places) for op in ops if derived & {*op.results})
        if not is_separate and need.places < _MIN_ESTIMATED:
            return
        part = "its trace" if "trace" in user.functions else "its diagonal"
        saving = _SAVING if is_separate else math.nan
        fix = _diagonal_fix(name, is_separate=is_separate)
    else:
        part = "a row, a column or a slice of it"
        saving = _SAVING * (1 - share) if need.form == "slice" else math.nan
        fix = (
            "Differentiate only what is used. For a row, `jax.grad(lambda x: f(x)[i])(x)` or "
            "`jax.vjp`; for a column, `jax.jvp(f, (x,), (unit_vector,))[1]`. For a block, slice "
            "the output inside `f`, or make only those inputs its argument."
        )
        if name == "Hessian":
            fix += " For a Hessian, `f` is the gradient."

    count = max(op.result.shape[-1] for op in bases)
    rest = f"only {percent(share, 1)} of its elements are used" if need else "is then summed"
    texts = (
        f"A full {name} is computed, and only {part} is used",
        f"The whole {name}, {jacobian}, takes {count:,} passes of differentiation, and {rest}.",
        fix,
    )
    wasted = [op for op in ops if not derived.isdisjoint(op.results)] + [x for x, _ in users]
    lead = survey.heaviest(wasted[: -len(users)])
    line = line_at(survey.program, lead, _depth(lead))
    time = survey.program.time([*wasted, *flow.before(op.operands[0] for op in bases)])
    yield survey.advise(lead, wasted, *texts, saving, [user, lead], location=line, time=time)


def _need(survey: Survey, user: Op, value: Value) -> Need | None:
    # `flow.uses` goes on into the branches of `jnp.diagonal`.
    if (owner := user.body.owner) and "diagonal" in owner.functions:
        user, value = owner, flow.outside(value) or value
    return picked_by(survey, user, user.operands.index(value)) if value in user.operands else None


def _sums_a_side(total: Op, bases: list[Op]) -> bool:
    """A sum over a short axis, or over the batch of a `vmap`, leaves a matrix to compute."""
    left = [length for length in total.result.shape if length > 1]
    return len(left) <= 1 and "vmap" not in bases[0].transformations[:1] and len(bases) == 1


def _mixes(op: Op, length: int) -> bool:
    """Tell whether an op might let positions along an axis of this length affect one another."""
    if op.primitive in ELEMENTWISE or (is_layout(op) and op.primitive != "rev"):
        return False
    given = op.operands[0].shape
    if op.primitive == "dot_general":
        return work.product_sizes(op).inner == length or any(
            given[axis] == length for axis in summed_axes(op, 0)
        )
    if op.primitive in REDUCTIONS or op.primitive in _REARRANGING:
        counts = {value.shape.count(length) for value in (*op.operands, *op.results) if value.shape}
        return len(counts) > 1
    return True


def _diagonal_fix(name: str, *, is_separate: bool) -> str:
    first = "jax.grad(f)" if name == "Hessian" else "f"
    mapped = (
        f"differentiate one at a time: `jax.vmap(jax.grad({first}))(x)` for scalars, or `jax.vmap` "
        f"of `jax.{name.lower()}(f)` for examples"
    )
    if is_separate:
        return f"Each output depends only on its own input, so {mapped}. The result is the same."
    return (
        f"If each output depends only on its own input, {mapped}. If not, the exact diagonal costs "
        f"as much as the matrix. Hutchinson's estimate, `v * jax.jvp({first}, (x,), (v,))[1]` with "
        "random signs `v`, takes one pass, but is noisy."
    )
