"""A `cond` or a `switch` under `vmap` becomes a select, and runs all its branches.

JAX tests the index once for each branch, and hands that branch its operands through a select. The
branch's ops follow, and a last select on the index picks the results.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.advisor import place_of
from nbprof._analysis.findings.compiled.batching.stragglers import entered
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Body, Op, Value
from nbprof._program.jaxpr.writes import is_spread
from nbprof._units import size

_MIN_BATCH = 16
_MIN_SHARED_ELEMENTS = 1024
# One product with a shared matrix takes a tenth or less of many with a copy and a vector each.
_SAVING_OF_SHARING = 0.9


class _Choice(NamedTuple):
    test: Op  # It has the line of the `cond`.
    batch: int
    branches: int  # 0 if only a gradient is kept, which does not tell.
    ops: list[Op]
    gradients: list[Op]


def diagnose(program: Program) -> Iterator[Diagnosis]:
    tests = defaultdict[tuple[Body, Value, object], list[Op]](list)
    for op in program.ops("eq"):
        if _construct(op) and op.phase == "forward" and op.operands[1].literal is not None:
            tests[op.body, op.operands[0], place_of(op)].append(op)
    if not tests:
        return
    position = {op: at for body in {body for body, *_ in tests} for at, op in enumerate(body.ops)}
    backward = defaultdict[object, list[Op]](list)
    for op in program.jaxpr.ops:
        if op.phase != "forward":
            backward[place_of(op)].append(op)
    for (body, index, place), own in tests.items():
        spread = [op for op in index.users if op.body is body and place_of(op) == place]
        picks = [user for op in spread if is_spread(op) for user in op.result.users]
        start = position[own[0]]
        end = max(position[op] for op in (*spread, *picks) if op.phase == "forward")
        while start and place_of(body.ops[start - 1]) == place:  # These batch the operands.
            start -= 1
        ops = body.ops[start : end + 1]
        gradients = [
            op for one in dict.fromkeys(map(place_of, ops)) for op in backward.get(one, ())
        ]
        selects = (op for op in (*spread, *picks) if op.primitive == "select_n")
        count = max((len(op.operands) - 1 for op in selects), default=0)
        if index.size > 1:
            choice = _Choice(own[0], index.size, count, ops, gradients)
            yield from _copied_operands(program, choice)
            yield from _all_branches(program, choice)


def _construct(op: Op) -> str:
    """Return "cond" or "switch" for an op that JAX wrote in place of one."""
    return next((name for name in entered(op)[:1] if name in ("cond", "switch")), "")


def _all_branches(program: Program, choice: _Choice) -> Iterator[Diagnosis]:
    test, batch, count, ops, gradients = choice
    inside = [op for op in ops if place_of(op) != place_of(test) and not is_spread(op)]
    if not inside:
        return
    name, library = _construct(test), program.library(test)
    branches = "both branches" if name == "cond" else f"all {count or 'its'} branches"
    costliest = max(inside, key=lambda op: (program.time([op]).ns, work.effort(op)))
    yield Diagnosis(
        kind="batching",
        location=program.location(test),
        time=program.time([*ops, *gradients]),
        title=f"Under `vmap`, a `{name}`{f' of {library}' if library else ''} runs {branches} for "
        f"each of {batch:,} elements",
        cause=f"Its {'predicate' if name == 'cond' else 'index'} is batched, so it has become a "
        "select: every branch is computed for every element, and one result is kept. The "
        f"costliest op in them is on line {program.location(costliest).line}. How many elements "
        "need that one, nbprof cannot see.",
        fix="If few need the costly branch, use `jax.lax.map(f, xs)` in place of `vmap`, which "
        "keeps a real branch, or group the elements by branch and run each on its own group. If "
        "the choice is the same for all, pass it unbatched (`in_axes=None`), or put the "
        f"`{name}` outside the `vmap`.",
        related=(program.line_that_calls(test, "vmap"), program.location(costliest)),
    )


def _copied_operands(program: Program, choice: _Choice) -> Iterator[Diagnosis]:
    """JAX gives each element its own copy of what the branches share, such as weights."""
    test, batch, _, ops, gradients = choice
    products = [
        (op, shared)
        for op in ops
        if op.primitive == "dot_general"
        for value in op.operands
        if (shared := _shared(value, batch, test))
    ]
    if not products or batch < _MIN_BATCH:
        return
    product, shared = max(products, key=lambda found: found[1].size)
    least, places = min(one.size for _, one in products), {place_of(op) for op, _ in products}
    copying = [
        op
        for op in (*ops, *gradients)
        if (place_of(op) == place_of(test) or place_of(op) in places)
        and any(value.size >= least * batch for value in (*op.operands, *op.results))
    ]
    sizes, name = work.product_sizes(product), _construct(test)
    is_sure = min(sizes.rows, sizes.columns) == 1 and not program.library(test)
    chosen = "jnp.where(pred, f(x), g(x))"
    if name == "switch":
        chosen = "jax.lax.select_n(index, *[f(x) for f in branches])"
    yield Diagnosis(
        kind="batching",
        location=program.location(test),
        time=program.time(copying),
        title=f"Under `vmap`, a `{name}` copies `{source.name_of(program, shared, 'weights')}` for "
        f"each of {batch:,} elements, and runs every branch",
        cause=f"With a batched choice it has become a select, and all that its branches use is "
        f"batched too. So the shared {shared} is broadcast to {size(shared.bytes * batch)}, "
        f"and one matrix product becomes {batch:,} small ones.",
        fix=f"All branches run anyway, so select their results yourself: `{chosen}`. A NaN in a "
        "branch that is not taken can then reach a gradient. If few elements need the costly "
        "branch, `jax.lax.map` in place of `vmap`, or grouping them by branch, skips it.",
        saving=_SAVING_OF_SHARING if is_sure else math.nan,
        related=(program.line_that_calls(test, "vmap"), program.location(product)),
    )


def _shared(value: Value, batch: int, test: Op) -> Value | None:
    """Return the unbatched array of which `value` holds one copy for each element."""
    guard = flow.source(value).maker
    if guard is None or guard.primitive != "select_n" or place_of(guard) != place_of(test):
        return None
    shared = flow.source(guard.operands[-1], is_spread)
    is_copied = shared.size >= _MIN_SHARED_ELEMENTS and shared.size * batch == value.size
    return shared if is_copied else None
