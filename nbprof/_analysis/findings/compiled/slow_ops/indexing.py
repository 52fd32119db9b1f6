"""Scatters and gathers that go element by element, where a mask, a slice or rows would do."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from nbprof._analysis.findings.compiled.advisor import place_of
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.slow_ops.speed import Speed, slow_op
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value

_SCATTERS = ("scatter", "scatter-add", "scatter-sub", "scatter-mul", "scatter-min", "scatter-max")
_MIN_INDICES = 64
_MIN_ROW = 8  # Elements for each index, from which vector ops pay.
_MAX_INDEX_OPS = 80  # An index that takes more to compute has no pattern that a slice could have.
_EFFICIENCY = 0.5
# The user cannot change how these index.
_OF_JAX = frozenset(
    (
        *("nonzero", "unique", "sort", "argsort", "top_k", "permutation", "choice", "interp"),
        *("searchsorted", "lu", "solve", "pad", "quantile", "map_coordinates", "resize"),
        *("histogram", "histogram2d", "histogramdd"),
    )
)


class _Advice(NamedTuple):
    title: str
    cause: str
    fix: str
    index_ops: tuple[Op, ...] = ()  # Which the fix removes too. The first is the cause.


def diagnose(program: Program, speed: Speed) -> Iterator[Diagnosis]:
    """What the indices hold is not known, so none promises a saving."""
    for op in program.ops("gather", *_SCATTERS):
        if _count(op) < _MIN_INDICES or not _OF_JAX.isdisjoint(op.functions):
            continue
        makers = _makers(op.operands[1])
        advice = _by_mask(op, makers) or _regular(op, makers) or _scatter(op)
        if advice is None:
            continue
        verdict = speed.of_bytes([op, *advice.index_ops], _EFFICIENCY, _moved_bytes)
        if verdict:
            cause = advice.cause + verdict.evidence
            lines = (
                *map(program.location, advice.index_ops[:1]),
                program.line_that_calls(op, "vmap"),
            )
            yield slow_op(
                program,
                op,
                verdict.time,
                advice.title,
                cause,
                advice.fix,
                related=lines,
            )


def _count(op: Op) -> int:
    return math.prod(op.operands[1].shape[:-1])


def _moved(op: Op) -> Value:
    return op.result if op.primitive == "gather" else op.operands[2]


def _moved_bytes(op: Op) -> float:
    return 2 * _moved(op).bytes if op.primitive in ("gather", *_SCATTERS) else 0


def _noun(op: Op) -> str:
    return "gather" if op.primitive == "gather" else "scatter"


def _makers(indices: Value) -> list[Op]:
    """Return the nearest ops that compute `indices`, also before the loop that uses them."""
    found: dict[Op, None] = {}
    values = [indices]
    for value in values:
        if (op := flow.source(value).maker) and op not in found and len(found) < _MAX_INDEX_OPS:
            found[op] = None
            values += op.operands
    return list(found)


def _by_mask(op: Op, makers: list[Op]) -> _Advice | None:
    finding = tuple(one for one in makers if "nonzero" in one.functions)
    if not finding:
        return None
    return _Advice(
        f"A mask is turned into indices for a {_noun(op)}",
        f"`nonzero`, or `where` with one argument, finds {_count(op):,} indices with a prefix sum "
        f"and a scatter. `{op.operands[0]}` is then indexed one element at a time.",
        "Keep the mask, and select with it: `jnp.where(mask, new, x)` for an update, or "
        "`jnp.sum(x, where=mask)` for a reduction. That computes all elements, so it pays unless "
        "each is costly and few are chosen.",
        finding,
    )


def _regular(op: Op, makers: list[Op]) -> _Advice | None:
    """Its indices are computed from the user's `arange` and from numbers alone."""
    inputs = (flow.source(value) for one in makers for value in one.operands)
    if len(makers) == _MAX_INDEX_OPS or any(x.maker is None and x.literal is None for x in inputs):
        return None
    if any(one.primitive.startswith("random") or one.bodies[1:] for one in makers):
        return None
    ranges = [x for x in makers if x.primitive == "iota" and place_of(x) != place_of(op)]
    if not ranges or _moved(op).size >= _MIN_ROW * _count(op):
        return None
    if op.primitive == "gather" or op.phase == "backward":
        fix = (
            "Use slices such as `x[1:]` or `x[::2]`, `jnp.roll` for neighbours that wrap around, "
            "or `reshape` and `transpose` for blocks. XLA fuses those with the ops around them."
        )
    else:
        fix = (
            "For segments of equal length, reshape and reduce: `x.reshape(segments, -1).sum(1)`. "
            "For a regular update, use a slice, `jnp.pad`, `jnp.roll`, or `jnp.where` with a mask."
        )
    return _Advice(
        f"A {_noun(op)} follows a regular pattern",
        f"Its {_count(op):,} indices into `{op.operands[0]}` come from `arange` and not from the "
        f"data, yet the {_noun(op)} looks up each one by itself.",
        fix,
        (ranges[0], *makers),
    )


def _scatter(op: Op) -> _Advice | None:
    if op.primitive == "gather":
        return None
    target, updates = op.operands[0], op.operands[2]
    indexed = op.params["dimension_numbers"]["scatter_dims_to_operand_dims"]
    each, last = updates.size // _count(op), max(indexed, default=0)
    of_gather = " It is the gradient of a gather on this line." if op.phase == "backward" else ""
    if each >= _MIN_ROW and math.prod(target.shape[last + 1 :]) == 1:
        return _Advice(
            "A scatter along the last axis is slow on the CPU",
            f"Each of {_count(op):,} indices updates a column of {each:,} elements, which lie far "
            f"apart in `{target}` (strided).{of_gather}",
            "Put the indexed axis first, so that each index updates a contiguous row: keep the "
            "array transposed, as in `x.at[i].add(u)` for `x.at[:, i].add(u)`. Under `vmap`, map "
            "over the last axis with `in_axes=-1, out_axes=-1`.",
        )
    if each >= _MIN_ROW or op.phase == "backward" or op.primitive == "scatter":
        return None
    return _Advice(
        "A scatter combines its elements one at a time",
        f"It makes {_count(op):,} updates of `{target}`, as `segment_sum`, `bincount` and "
        "`.at[].add` do. On a CPU that is a serial loop, with no vector ops.",
        "If the segments are contiguous and of equal length, reshape and reduce: "
        "`x.reshape(segments, -1).sum(1)`. If they are fixed, pad them to a dense table of "
        "indices, and gather and sum. For several arrays with the same indices, stack them along "
        "the last axis and scatter once.",
    )
