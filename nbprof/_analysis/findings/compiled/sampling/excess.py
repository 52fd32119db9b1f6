"""Samplers that draw far more numbers than the program keeps."""

import math

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.sampling.calls import (
    KIND,
    OTHER_NUMBERS,
    Draw,
    is_invariant,
    line_of_loop,
)
from nbprof._analysis.findings.compiled.source import line_calls, whose
from nbprof._analysis.findings.wording import times
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._program.jaxpr.writes import is_spread

_MIN_CLASSES = 16
_MIN_EXCESS = 8
# In units of the time for one Gumbel number: a class of the CDF, and a step of the search.
_PER_CLASS, _PER_STEP = 0.7, 0.3
_TOP_K = 0.05  # Of a shuffle's time, to draw once and keep the largest few.
_FOR_EVERY_CLASS = "Categorical sampling draws a random number for every class"
_SEARCH = "`jnp.searchsorted(cdf, u * cdf[-1])` with `cdf = jnp.cumsum(p)` and uniform `u`"
_PARTS = ("slice", "dynamic_slice", "gather")
_ELEMENTWISE = frozenset(("add", "sub", "mul", "div", "neg", "exp", "log", "abs", "lt", "gt"))


def diagnosis(program: Program, draw: Draw) -> Diagnosis | None:
    if draw.having("sort") and draw.name in ("choice", "permutation", "shuffle"):
        return _shuffle(program, draw)
    if draw.name == "gumbel" and line_calls(program, draw.op, "categorical"):
        return _eager_categorical(program, draw)
    return _gumbel_max(program, draw) or _partly_used(program, draw)


def _gumbel_max(program: Program, draw: Draw) -> Diagnosis | None:
    """`categorical`, or the same by hand, adds noise to each logit and takes the largest."""
    if draw.name == "categorical":
        sums = [op.operands[0].maker for op in draw.having("argmax")]
    else:
        sums = [op for op, _ in flow.uses(draw.ops[-1].result)] if draw.name == "gumbel" else []
    add = next((op for op in sums if op and op.primitive == "add"), None)
    best = add and next((op for op in add.result.users if op.primitive == "argmax"), None)
    if add is None or best is None or not best.result.size:
        return None
    samples, classes = best.result.size, add.result.size // best.result.size
    if classes < _MIN_CLASSES or draw.numbers < add.result.size:
        return None
    terms = (flow.source(x, is_spread) for x in add.operands)
    logits = min(terms, key=lambda x: bool(x.maker and "gumbel" in x.maker.functions))
    passes = program.passes(add.loop) if add.loop and is_invariant(logits, add.loop) else 1
    sharing = add.result.size / max(logits.size, 1) * (passes if passes > 1 else 1)
    cause = (
        f"It draws a Gumbel number for each of {classes:,} classes in each of {samples:,} samples, "
        f"{draw.numbers:,} in all, and keeps only the `argmax`.{whose(program, best)}"
    )
    name = source.operand(program, best, 1, "logits") if draw.name == "categorical" else "logits"
    if sharing >= _MIN_EXCESS:
        fix = _by_inverse_cdf(name) + (" Do that once, before the loop." if passes > 1 else "")
        saving = 1 - _PER_CLASS / sharing - (1 + _PER_STEP * math.log2(classes)) / classes
    else:
        fix = (
            f"Invert the CDF of each row, `p = jax.nn.softmax({name})`, with one number for each "
            f"sample: {_SEARCH}, under `vmap`. Or sample among the `jax.lax.top_k` only."
        )
        saving = math.nan
    return Diagnosis(
        *(KIND, program.location(best), program.time([*draw.ops, add, best])),
        *(_FOR_EVERY_CLASS, cause, f"{fix} {OTHER_NUMBERS}"),
        math.nan if program.library(best) else saving,
        (program.line_that_calls(best, "vmap"), line_of_loop(program, add)),
    )


def _eager_categorical(program: Program, draw: Draw) -> Diagnosis:
    """Its logits are in another program, so how many samples share them is not known."""
    return Diagnosis(
        *(KIND, program.location(draw.op), program.time(draw.ops), _FOR_EVERY_CLASS),
        f"It draws a Gumbel number for each class of each sample, {draw.numbers:,} in all, and "
        "keeps only the `argmax`.",
        f"{_by_inverse_cdf('logits')} {OTHER_NUMBERS}",
    )


def _by_inverse_cdf(logits: str) -> str:
    return (
        "Invert the CDF, which takes one number for each sample: `jax.random.choice(key, "
        f"classes, shape, p=jax.nn.softmax({logits}))`, or {_SEARCH}."
    )


def _shuffle(program: Program, draw: Draw) -> Diagnosis | None:
    sorts = draw.having("sort")
    shuffled = sorts[-1].results[-1]
    items = shuffled.shape[sorts[-1].params["dimension"]]
    kept, between = _kept_of(shuffled)
    is_choice = draw.name == "choice" or line_calls(program, draw.op, "choice")
    name = "choice(replace=False)" if is_choice else "permutation"
    cause = (
        f"`{name}` makes a whole permutation: it draws a number for each of {items:,} items "
        f"and sorts by them, {times(len(sorts))}."
    )
    few = (
        "draw one number for each item and keep the largest: `jax.lax.top_k(jax.random.uniform("
        "key, (n,)), k)[1]` gives `k` distinct indices. If repeats do no harm, "
        "`jax.random.randint(key, (k,), 0, n)` is faster still."
    )
    if 0 < kept * _MIN_EXCESS <= 1:
        title = "Sampling without replacement shuffles all items to keep a few"
        cause += f" Only {round(kept * items):,} of them are used."
        fix = f"For a few, {few} For batches, shuffle once per epoch and slice."
        saving = 1 - _TOP_K - 2 * kept
    else:
        title, between, saving = "A random permutation sorts all of its items", [], math.nan
        fix = f"Shuffle less often, such as once per epoch. If only a few are needed, {few}"
    return Diagnosis(
        *(KIND, program.location(draw.op), program.time([*draw.ops, *between]), title),
        *(cause + whose(program, draw.op), f"{fix} {OTHER_NUMBERS}", saving),
        (*map(program.location, between[-1:]), line_of_loop(program, draw.op)),
    )


def _partly_used(program: Program, draw: Draw) -> Diagnosis | None:
    if not draw.numbers or not draw.ops[-1].results:
        return None
    drawn = draw.ops[-1].result
    kept, between = _kept_of(drawn)
    if not 0 < kept * _MIN_EXCESS <= 1 or draw.numbers > 2 * drawn.size:
        return None
    # Indices may repeat or be shared with another array, so only a slice is sure.
    is_sure = all(op.primitive != "gather" for op in between)
    return Diagnosis(
        *(KIND, program.location(draw.op), program.time(draw.ops)),
        "Most of the random numbers that are drawn are thrown away",
        f"`{draw.name}` draws all of `{drawn}`, and only a slice of {round(kept * drawn.size):,} "
        f"is used.{whose(program, draw.op)}",
        "Draw only the shape that is used. For a part that depends on an index `i`, draw it with "
        f"the key `jax.random.fold_in(key, i)`. {OTHER_NUMBERS}",
        1 - kept if is_sure else math.nan,
        (program.location(between[-1]),),
    )


def _kept_of(value: Value) -> tuple[float, list[Op]]:
    """Return the share of an array that is used, and the ops on the way to its slices."""
    kept, between, todo = 0.0, dict[Op, None](), [value]
    for one in todo:
        if one.returned_by or not one.size:
            return 1, []
        for op in (user for user in one.users if user not in between):
            between[op] = None
            if op.primitive in _PARTS and op.operands[0] is one and op.result.size < one.size:
                kept += op.result.size / one.size
            elif _keeps_order(op, one):
                todo.append(op.result)
            else:
                return 1, []
    return kept, list(between)


def _keeps_order(op: Op, value: Value) -> bool:
    """Whether each part of the result needs only the same part of `value`."""
    if op.primitive == "gather":
        return op.operands[0] is not value
    if op.primitive in ("reduce_and", "broadcast_in_dim"):  # Of `take`'s check of its indices.
        return "take" in op.functions or flow.is_view(op)
    is_elementwise = op.primitive in _ELEMENTWISE or op.primitive in ("select_n", "ge", "le", "and")
    return flow.is_view(op) or (is_elementwise and op.result.size == value.size)
