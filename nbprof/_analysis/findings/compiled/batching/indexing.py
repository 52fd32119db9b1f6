"""Under `vmap`, a slice at a batched index is a gather, and an update is a scatter."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op
from nbprof._program.jaxpr.writes import SMALL_PART, is_spread, update_of
from nbprof._units import size

_MIN_REPEATS = 4
_MIN_SLICE_ELEMENTS = 64


def diagnose(program: Program) -> Iterator[Diagnosis]:
    """What the rewrite costs depends on the indices, so no saving is promised."""
    for op in program.ops("gather", "scatter", "scatter-add"):
        if "vmap" in op.transformations and op.phase == "forward" and not program.library(op):
            rule = _repeated_slices if op.primitive == "gather" else _copy_for_each
            yield from rule(program, op)


def _repeated_slices(program: Program, gather: Op) -> Iterator[Diagnosis]:
    array, result = gather.operands[0], gather.result
    count = max(gather.operands[1].size // max(gather.operands[1].shape[-1], 1), 1)
    if result.size < max(_MIN_REPEATS * array.size, _MIN_SLICE_ELEMENTS * count):
        return
    users = [op for op, _ in flow.uses(result) if op]
    sides = gather.params["slice_sizes"]
    if any(1 < side < whole for side, whole in zip(sides, array.shape, strict=True)):
        fix = (
            "Work on the whole array in place of its overlapping windows: `jnp.cumsum` for moving "
            "sums, `jnp.convolve` for weighted ones, `jax.lax.reduce_window` for extremes."
        )
    elif sum(side > 1 for side in sides) > 1 and any(op.primitive == "dot_general" for op in users):
        fix = (
            "Sort the elements by their index, and multiply each group by its one matrix, as "
            "`jax.lax.ragged_dot` does. With few matrices, multiply by all and select the result. "
            "`jax.lax.map` in place of `vmap` also avoids the large array."
        )
    else:
        return
    yield Diagnosis(
        kind="batching",
        location=program.location(gather),
        time=program.time([gather, *users]),
        title=f"Under `vmap`, a slice of {array} has become a gather of {size(result.bytes)}",
        cause=f"Its index is batched, so each of {count:,} elements gets a copy of its slice. "
        f"Together they are {result}, {result.size / max(array.size, 1):,.0f} times the array.",
        fix=fix,
        related=(program.line_that_calls(gather, "vmap"), *map(program.location, users)),
    )


def _copy_for_each(program: Program, scatter: Op) -> Iterator[Diagnosis]:
    batched = scatter.operands[0]
    spread = batched.maker
    if spread is None or spread.primitive != "broadcast_in_dim" or spread.stack != scatter.stack:
        return
    array, update = spread.operands[0], update_of(scatter)
    if array.size < _MIN_SLICE_ELEMENTS or update.size > SMALL_PART * batched.size:
        return
    if (count := batched.size // array.size) < _MIN_REPEATS:
        return
    users = [op for op, _ in flow.uses(scatter.result, is_spread) if op]
    sums = [op for op in users if op.primitive.startswith("reduce_")]
    yield Diagnosis(
        kind="batching",
        location=program.location(scatter),
        time=program.time([spread, scatter, *sums]),
        title=f"Under `vmap`, an update copies {array} for each of {count:,} elements",
        cause="Each element updates an array of its own, so the shared one is broadcast to "
        f"{batched}, {size(batched.bytes)}, for a scatter that writes {size(update.bytes)}.",
        fix="If the updates are meant for one array, or are summed afterwards, do them in one "
        "scatter with no `vmap`: `array.at[indices].add(values)`, or `.set(values)`.",
        related=(program.line_that_calls(scatter, "vmap"), *map(program.location, sums)),
    )
