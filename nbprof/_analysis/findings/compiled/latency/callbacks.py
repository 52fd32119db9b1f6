"""A callback into Python in each pass of a loop, for each item of a `vmap`, or in each call."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.latency.pace import Pace
from nbprof._analysis.findings.compiled.program import Program, Time
from nbprof._analysis.findings.ledger import MIN_REPEATS
from nbprof._analysis.findings.waits import wait_at
from nbprof._analysis.threads.callbacks import KINDS
from nbprof._model import Kind
from nbprof._program.jaxpr.graph import LOOPS, Op
from nbprof._units import duration

KIND = "callback"
CALLBACKS = {
    "debug_print": "jax.debug.print",
    "debug_callback": "jax.debug.callback",
    "io_callback": "io_callback",
    "pure_callback": "jax.pure_callback",
}

_MANY_RUNS = 100
_KEPT = 0.01  # The fix calls back in one pass of a hundred.
_LEAST_UNPROFILED = 0.5  # The quicker callbacks may also be those of another line.
_RARELY = 0.2  # Of the passes. A callback that runs in fewer has been thinned out already.
_CHUNK_PASSES = 10
_FEW_ELEMENTS = 1024  # On more, the callback's own work may be most of its time.
# The share of its time in the user's function, from which that work is the cost and not the call.
_MOSTLY_WORK, _MOSTLY_REPORTING = 0.5, 0.85

_EVERY = "`jax.lax.cond(i % 100 == 0, report, lambda: None)`"


def diagnose(program: Program) -> Iterator[Diagnosis]:
    # Under `vmap`, a debugging callback is written out once for each item.
    by_call = defaultdict[object, list[Op]](list)
    for op in program.ops(*CALLBACKS):
        if not _is_check(op):
            by_call[op.primitive, op.steps, op.body].append(op)
    for ops in by_call.values():
        time = program.time(ops)
        runs = _runs(program, ops, time)
        if not runs < MIN_REPEATS:
            yield _diagnosis(program, ops, time, runs)


def check_advice(pace: Pace) -> tuple[str, str]:
    """Return the end of a cause and the start of a fix, for a loop with Equinox's checks."""
    checks = (op for op in pace.loop.inside() if op.primitive in CALLBACKS and _is_check(op))
    if pace.is_one_kernel or not (any(checks) and pace.is_tiny and pace.program.platform == "cpu"):
        return "", ""
    move = "Set" if pace.program.library(pace.loop) else "Move `error_if` out of the loop, or set"
    return (
        " Each pass runs an `eqx.error_if`. Its callback keeps XLA from making the loop one "
        "kernel, even if it is never called.",
        f"{move} `EQX_ON_ERROR=nan`, so that an error gives NaN in place of a callback. ",
    )


def _is_check(op: Op) -> bool:
    """Equinox calls back only to raise an error."""
    return any(step.function == "branched_error_if_impl" for step in op.steps)


def _runs(program: Program, ops: list[Op], time: Time) -> float:
    """Return how often they ran in all calls together, or NaN."""
    if not math.isnan(each := program.runs(ops[0])):
        return each * len(ops) * (program.count if program.count > 0 else 1)
    sites = program.trace.sites
    rows = {
        part.site
        for part in time.parts
        if program.trace.strings[sites.operation[part.site]] in CALLBACKS
    }
    counts = (sites.count[at] if sites.count[at] >= 0 else sites.likely_count[at] for at in rows)
    return float(sum(counts)) or math.nan


def _diagnosis(program: Program, ops: list[Op], time: Time, runs: float) -> Diagnosis:
    op, library = ops[0], program.library(ops[0])
    items, loop = _items_and_loop(ops)
    is_needed = any(value.users or value.returned_by for value in op.results)
    is_rare = loop is not None and _is_thinned_out(program, op, loop, runs / items)
    if items > 1:
        where = f"for each of the {items:,} items of a `vmap`"
    elif loop:
        where = f"in {'some passes' if is_rare else 'every pass'} of a compiled loop"
    else:
        where = "in every call"
    cause = f"Each `{CALLBACKS[op.primitive]}` stops the program, hands its arrays to the host and "
    cause += "waits for Python"
    if runs > 0 and time.device_ns > 0:
        cause += f": {runs:,.0f} callbacks of {duration(time.device_ns / runs)} each"
    cause += "."
    if library:
        cause += f" The callback is {library}'s."
    if items > 1 and loop:
        cause += " It does so in every pass of a loop."

    own = _share_of_own_work(program, op)
    is_small = sum(value.size for value in op.operands) <= _FEW_ELEMENTS
    if not (runs >= _MANY_RUNS and is_small) or is_rare:
        saving = math.nan
    elif is_needed:
        can_batch = items > 1 and op.primitive == "pure_callback" and own < _MOSTLY_WORK
        saving = 1 - 1 / items if can_batch else math.nan
    else:
        saving = 1 - _KEPT if own < _MOSTLY_REPORTING else math.nan
    if is_needed:
        fix = _fix_for_results(op, items, loop)
    else:
        fix = _fix_for_effects(items, loop, library, is_rare=is_rare)
    return Diagnosis(
        KIND,
        program.location(op),
        time,
        f"A callback into Python runs {where}",
        cause,
        fix,
        saving * _unprofiled_share(program, op),
        (program.line_that_calls(op, "vmap"), program.location(loop) if loop else None),
    )


def _items_and_loop(ops: list[Op]) -> tuple[int, Op | None]:
    """Return how many items `vmap` calls back for one by one, and the loop around that."""
    op = ops[0]
    items = len(ops) if "vmap" in op.transformations else 1
    for loop in (one for one in op.enclosing if one.primitive in LOOPS):
        is_made_by_vmap = any(name.endswith("_batching_rule") for name in loop.functions)
        if not (is_made_by_vmap and loop.stack == op.stack):
            return items, loop
        items *= max(loop.params.get("length", 1), 1)
    return items, None


def _is_thinned_out(program: Program, op: Op, loop: Op, runs: float) -> bool:
    """Tell a callback that a test skips in most passes, or that follows a chunk of them."""
    if any(one.primitive == "cond" for one in op.enclosing[: op.enclosing.index(loop)]):
        passes = run.passes.value if (run := program.loop_run(loop)) else math.nan
        return not runs > _RARELY * passes
    beside = (one for one in op.body.ops if one.primitive == "scan" and one.stack != op.stack)
    return any(one.params["length"] >= _CHUNK_PASSES for one in beside)


def _unprofiled_share(program: Program, op: Op) -> float:
    """The tracer and the line events slow many callbacks down, so quicker ones set the price."""
    sites, strings, name = program.trace.sites, program.trace.strings, KINDS[op.primitive]
    timed = np.flatnonzero(sites.kind == Kind.CALLBACK).tolist()
    steady_ns = sum(program.ledger.steady_ns(at) for at in timed if strings[sites.name[at]] == name)
    operations = [x for x in np.unique(sites.operation).tolist() if KINDS.get(strings[x]) == name]
    kernel_ns = float(np.nansum(sites.device_ns[np.isin(sites.operation, operations)]))
    return min(max(steady_ns / kernel_ns, _LEAST_UNPROFILED), 1) if steady_ns and kernel_ns else 1


def _share_of_own_work(program: Program, op: Op) -> float:
    wait = wait_at(program.trace, program.location(op))
    return wait.ns / wait.line_ns if wait and op.primitive != "debug_print" else 0


def _fix_for_results(op: Op, items: int, loop: Op | None) -> str:
    in_jax = "Write the function with `jax.numpy` or `jax.scipy`, so that it is compiled too"
    if items > 1 and op.primitive == "pure_callback":
        return (
            'Call back once for the whole batch: pass `vmap_method="broadcast_all"` or '
            '`"expand_dims"`. The function then gets arrays with a leading batch axis, and has '
            "to be vectorized over it. Or write it with `jax.numpy` or `jax.scipy`."
        )
    if items > 1:
        return f"Call back once with the whole batch, outside the `vmap`. Or: {in_jax.lower()}."
    if loop:
        return (
            f"{in_jax}. If its arguments do not depend on the carry, call it once for all passes, "
            "before the loop, and scan over its results."
        )
    return f"{in_jax}, or call it less often, on larger batches."


def _fix_for_effects(items: int, loop: Op | None, library: str, *, is_rare: bool) -> str:
    if library:
        return f"Turn off {library}'s progress bar or logging, or have it report less often."
    if items > 1:
        return (
            "Return the values from the mapped function, and print or log them once, outside the "
            "`vmap`, or remove the callback. A `jax.lax.cond` on a mapped value does not help: "
            "under `vmap` both of its branches run."
        )
    if is_rare:
        return "Report still more rarely, or return the values and use them after the call."
    if loop is None:
        return (
            "Remove it, or return the values and print or log them after the call, only every "
            "so many steps."
        )
    kept = "from the `scan`" if "fori_loop" not in loop.functions else "from a `jax.lax.scan`"
    if loop.primitive == "while":
        kept = "in the carry"
    return (
        f"Call back less often, as with {_EVERY}, which reports only every 100th pass. Or remove "
        f"it: return the values {kept}, and use them after the call."
    )
