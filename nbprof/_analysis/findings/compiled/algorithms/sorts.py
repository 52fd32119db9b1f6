"""A whole sort, where a selection would do."""

import math
from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure import elements
from nbprof._analysis.findings.compiled.structure.axes import ELEMENTWISE, axis_after, is_layout
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value

_MIN_LENGTH = 16
_MAX_SHARE = 1 / 4  # Of the elements. With more, `top_k` takes nearly as long as the sort.
_MAX_FOLLOWED = 100
_MAX_INDICES = 4096
_QUANTILES = {"median", "nanmedian", "quantile", "nanquantile", "percentile", "nanpercentile"}
_SEARCHES = {"searchsorted", "searchsorted_via_sort", "searchsorted_via_compare_all"}


def sorts(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.ops("sort"):
        is_of_others = op.functions & {"shuffle", *_SEARCHES}
        if _length(op) < _MIN_LENGTH or is_of_others:
            continue
        if found := _for_a_few(advisor, op) or _for_ranks(advisor, op) or _by_name(advisor, op):
            yield found


def _length(sort: Op) -> int:
    return sort.result.shape[int(sort.params["dimension"])]


def _ranks_used(sort: Op) -> set[int] | None:
    """Return the ranks that are used, or None if all may be. A run has its ends and its middle."""
    length, ranks = _length(sort), set[int]()
    todo = [(value, sort.params["dimension"], False) for value in sort.results]
    seen = set(todo)
    while todo:
        value, axis, is_reversed = todo.pop()
        if value.returned_by or len(seen) > _MAX_FOLLOWED:
            return None
        for op in value.users:
            if op.phase == "backward":
                continue
            if (taken := _taken(op, value, axis)) is not None:
                ranks.update(length - 1 - at if is_reversed else at for at in taken)
            elif (after := _axis_after(op, value, axis)) is not None:
                turns = op.primitive == "rev" and axis in op.params["dimensions"]
                if (ahead := (op.result, after, is_reversed != turns)) not in seen:
                    seen.add(ahead)
                    todo.append(ahead)
            else:
                return None
    return ranks


def _taken(op: Op, value: Value, axis: int) -> list[int] | None:
    """Return the positions along an axis that an op takes, if they are known."""
    params = op.params
    if value is not op.operands[0]:
        return None
    if op.primitive == "slice" and op.result.shape[axis] < value.shape[axis]:
        start, end = params["start_indices"][axis], params["limit_indices"][axis] - 1
        return [start, (start + end) // 2, end]
    if op.primitive == "dynamic_slice" and op.result.shape[axis] < value.shape[axis]:
        starts = elements.elements(op.operands[1 + axis], [])
    elif op.primitive == "gather" and axis in params["dimension_numbers"]["start_index_map"]:
        indices, indexed = op.operands[1], params["dimension_numbers"]["start_index_map"]
        if not 0 < indices.size <= _MAX_INDICES:
            return None
        starts = elements.elements(
            indices, np.unravel_index(np.arange(indices.size), indices.shape)
        )
        starts = starts[indexed.index(axis) :: len(indexed)]
    else:
        return None
    if not np.isfinite(starts).all():
        return None
    width = params["slice_sizes"][axis]
    first = starts.clip(0, value.shape[axis] - width).astype(int)
    return [start + offset for start in first.tolist() for offset in (0, width // 2, width - 1)]


def _axis_after(op: Op, value: Value, axis: int) -> int | None:
    """Return the axis of an op's result that is still in sorted order, if there is one."""
    if is_layout(op):
        return axis_after(op, axis)
    if op.primitive == "gather" and value is op.operands[1]:
        offsets = op.params["dimension_numbers"]["offset_dims"]
        indexed = [at for at in range(len(op.result.shape)) if at not in offsets]
        return indexed[axis] if axis < len(indexed) else None
    if op.primitive in ELEMENTWISE or op.primitive in ("slice", "concatenate"):
        return axis if op.result.shape[axis] == value.shape[axis] else None
    return None


def _for_a_few(advisor: Advisor, op: Op) -> Diagnosis | None:
    length, keys = _length(op), op.operands[0]
    if op.params["num_keys"] > 1 or not (ranks := _ranks_used(op)):
        return None
    low = max((rank + 1 for rank in ranks if rank < length / 2), default=0)
    high = max((length - rank for rank in ranks if rank >= length / 2), default=0)
    if low + high > length * _MAX_SHARE:
        return None
    is_quantile, count = bool(op.functions & _QUANTILES), max(low, high)
    name = advisor.argument(op, 0, "x")
    negated = name[1:] if name[1:].isidentifier() and name[0] == "-" else f"-{name}"
    negated = negated if " " not in name else f"-({name})"
    if count == 1 and not is_quantile:
        function = ("arg" if "argsort" in op.functions else "") + ("max" if high else "min")
        fix, saving = f"Use `jnp.{function}({name}, axis={op.params['dimension']})`.", 0.95
    else:
        fix = f"Use `values, indices = jax.lax.top_k({name if high else negated}, {count})`"
        fix += ", which gives the largest first." if high else ", whose values are negated."
        if low and high:
            fix += f" For the smallest, do the same with `{negated}`."
        if is_quantile:
            fix += " Interpolate between the last two."
        if op.params["dimension"] != len(keys.shape) - 1:
            fix += " It works on the last axis, so move yours there."
        saving = sum(0.02 + 1.3 * (k / length) ** 0.75 for k in (low, high) if k)
        saving = 1 - saving if advisor.is_on_cpu and keys.dtype == "float32" else math.nan
        if advisor.is_on_cpu and keys.dtype != "float32":
            fix += " On a CPU it is quick only for float32, so convert if that is exact enough."
    ends = " and ".join(f"{k:,} {end}" for k, end in ((low, "smallest"), (high, "largest")) if k)
    return advisor.advise(
        op,
        [op],
        title=f"A full sort of {keys} is done for only a few values",
        cause=f"It sorts all {length:,} elements along the axis, and only the {ends} are needed.",
        fix=f"{fix} Ties and NaNs may come in another order.",
        saving=saving,
    )


def _for_ranks(advisor: Advisor, op: Op) -> Diagnosis | None:
    order = flow.source(op.operands[0])
    first = order.maker
    if first is None or first.primitive != "sort" or order is not first.results[-1]:
        return None
    if not all("argsort" in one.functions for one in (first, op)):
        return None
    uses = {use and use.primitive for use, _ in flow.uses(op.results[-1])}
    is_threshold = uses <= {"lt", "le", "gt", "ge"}
    few = " If the ranks only pick the first few, `jax.lax.top_k` replaces both sorts."
    return advisor.advise(
        op,
        [op],
        title=f"A second sort of {op.result} only inverts a permutation",
        cause="An `argsort` of an `argsort` gives the ranks, which a scatter does in linear time.",
        fix=(
            "With `order` from the first sort, use "
            "`jnp.zeros_like(order).at[order].set(jnp.arange(len(order)))`, under `vmap` for "
            f"rows.{few if is_threshold else ''}"
        ),
        saving=0.9 if advisor.is_on_cpu else math.nan,
        related=[first],
    )


def _by_name(advisor: Advisor, op: Op) -> Diagnosis | None:
    if op.functions & _QUANTILES:
        purpose, cause = "for a median or a quantile", "JAX has no selection in linear time."
        fix = (
            "For a quantile near either end, use `jax.lax.top_k`. Otherwise take all quantiles in "
            "one call, or estimate them from a sample or a histogram. Outside `jit` on a CPU, "
            "`np.median`, `np.quantile` and `np.partition` select without sorting."
        )
    elif any(name.startswith("unique") for name in op.functions):
        purpose, cause = "for `unique`", "That is how it finds equal values."
        fix = (
            "For integers below a small `n`, count them with `jnp.bincount(x, length=n)`: the "
            "values that occur are those whose count is not zero."
        )
    elif advisor.program.is_eager:
        purpose, cause = "by an eager call", "How much of the result is used is not known."
        fix = (
            "If you use only the largest or smallest few, use `jax.lax.top_k(x, k)`, and "
            "`jnp.argmax` or `jnp.max` for one. For a whole sort on a CPU, try `np.sort` or "
            "`np.argsort`."
        )
    else:
        return None
    return advisor.advise(
        op,
        [op],
        title=f"A full sort of {op.operands[0]} is done {purpose}",
        cause=f"It sorts all {_length(op):,} elements along the axis. {cause}",
        fix=fix,
    )
