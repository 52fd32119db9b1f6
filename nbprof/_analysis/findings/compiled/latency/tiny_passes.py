"""A loop of very many tiny passes. What its passes need from each other decides the fix."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from nbprof._analysis.findings.compiled import rates
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.latency import carries, solvers
from nbprof._analysis.findings.compiled.latency.callbacks import CALLBACKS, check_advice
from nbprof._analysis.findings.compiled.latency.carries import Dependence
from nbprof._analysis.findings.compiled.latency.pace import KIND, Pace, paces
from nbprof._analysis.findings.compiled.program import Program, Time
from nbprof._program.jaxpr import work
from nbprof._program.jaxpr.graph import LOOPS, Op

MANY_PASSES = 100

_MIN_PRICED_PASSES = 1000
_ONE_ELEMENT = 2  # An index into a matrix has two numbers.
_FEW_ELEMENTS = 64  # A pass on more may be a chunk that keeps the memory down.
_MAX_MATRIX_STATE = 16  # In parallel, a recurrence multiplies its matrices with each other.
_MIN_SAVING = 0.5
_SLOWEST_OP_NS = 100  # Inside one kernel, no processor needs longer for an op on tiny data.
_FLOPS_PER_ELEMENT = 8
_EFFECTS = (*CALLBACKS, "get", "swap", "addupdate")
_SLICING = ("dynamic_slice", "dynamic_update_slice", "gather", "scatter")

_WHOLE_ARRAY_FIXES = {
    carries.WRITE: (
        "write them in one step, as in `out = f(x)`, or `out.at[index].set(values)` if no index "
        "repeats"
    ),
    carries.SCATTER: (
        "scatter them in one step, with `out.at[index].add(values)`, `jax.ops.segment_sum` or "
        "`jnp.bincount`"
    ),
}


class _Advice(NamedTuple):
    title: str  # Completes "A loop of 1,000 passes".
    cause: str
    fix: str
    saving: float = math.nan


def diagnose(program: Program) -> Iterator[Diagnosis]:
    solving = [op for op in program.ops(*LOOPS) if solvers.is_in_solver(program, op)]
    of_solvers = {one for op in solving for one in (op, *op.enclosing)}
    loops = (op for op in program.ops(*LOOPS) if op not in of_solvers)
    written = [one for one in paces(program, loops) if one.run and one.run.kind != "jax"]
    by_depth = sorted(written, key=lambda pace: len(pace.loop.enclosing))
    found: dict[Pace, _Advice] = {}
    replaced: set[Op] = set()
    for pace in by_depth:
        if not (replaced.isdisjoint(pace.loop.enclosing) and _has_many_passes(pace)):
            continue
        if not pace.is_tiny:
            continue
        dependence = Dependence(pace.loop)
        if advice := _independent(pace, dependence):
            replaced.update(pace.loops)
        elif pace.passes < MANY_PASSES:
            continue
        found[pace] = advice or _recurrence(pace, dependence) or _sequential(pace)
    named = Time()
    for pace, (title, cause, fix, saving) in reversed(found.items()):  # Inner loops go first.
        passes = f"{pace.passes:,.0f}" if pace.passes > 0 else "many"
        yield Diagnosis(
            KIND,
            program.location(pace.loop),
            pace.time - named,
            f"A loop of {passes} passes {title}",
            f"{cause} {pace.evidence()}",
            fix,
            saving,
            tuple(pace.busiest_lines()),
            is_general=True,
        )
        named |= pace.time


def _has_many_passes(pace: Pace) -> bool:
    if not math.isnan(pace.passes):
        return pace.passes * _inner_passes(pace.loop) >= MANY_PASSES
    return not pace.entry_ns < MANY_PASSES * len(pace.instructions) * _SLOWEST_OP_NS


def _inner_passes(loop: Op) -> float:
    inner = (op for body in loop.bodies for op in body.ops if op.primitive == "scan")
    return max((op.params["length"] * _inner_passes(op) for op in inner), default=1)


def _independent(pace: Pace, dependence: Dependence) -> _Advice | None:
    """Recognise a loop that does by elements or by rows what ops on whole arrays do."""
    inside = list(pace.loop.inside())
    if (folds := dependence.folds) is None or any(op.primitive in _EFFECTS for op in inside):
        return None
    if pace.program.library(pace.loop) or not (dependence.parts.inputs or _is_indexed(dependence)):
        return None
    elements = max(map(_elements, inside), default=1)
    steps = [_WHOLE_ARRAY_FIXES.get(one, f"reduce them with `jnp.{one}`") for one in folds[:2]]
    fix = "Vectorize it: compute the values of all passes on whole arrays, or with `jax.vmap`"
    fix += "".join(f", and {step}" for step in steps) + "."
    if {carries.SUM, carries.PRODUCT, carries.SCATTER}.intersection(folds):
        fix += " Rounding may change."
    unit = "element" if elements <= _ONE_ELEMENT else "row"
    # XLA vectorizes a row inside one kernel, and a batch of library calls is still a loop.
    is_few = elements <= (_ONE_ELEMENT if pace.is_one_kernel else _FEW_ELEMENTS)
    has_control = any(op.primitive in (*LOOPS, "cond") for op in inside)
    is_opaque = any(op.opcode in ("custom-call", "sort") for op in pace.instructions)
    is_sure = folds and is_few and not (has_control or is_opaque or (pace.run and pace.run.inner))
    return _Advice(
        f"goes {unit} by {unit} through an array",
        "No pass needs the result of another, yet the loop runs them one at a time, in sequence.",
        fix,
        _saving(pace, dependence, inside) if is_sure else math.nan,
    )


def _is_indexed(dependence: Dependence) -> bool:
    """Tell whether a pass uses its number. If not, it repeats what the first one did."""
    return any(len(one.old.users) > 1 or len(one.new.users) > 0 for one in dependence.counters)


def _elements(op: Op) -> float:
    if op.primitive.startswith(_SLICING):
        return work.flops(op)
    return 0 if op.bodies else max((value.size for value in op.results), default=0)


def _saving(pace: Pace, dependence: Dependence, inside: list[Op]) -> float:
    """Set the loop's time against that of one sweep over its arrays."""
    program, loop, parts = pace.program, pace.loop, dependence.parts
    if not (pace.entry_ns > 0 and pace.passes >= _MIN_PRICED_PASSES):
        return math.nan
    given = [outer for outer, _ in (*parts.constants, *parts.inputs)]
    moved = sum(value.bytes for value in (*given, *loop.results))
    arithmetic = (op for op in inside if op.results and not op.result.dtype.startswith("int"))
    flops = _FLOPS_PER_ELEMENT * pace.passes * sum(map(work.effort, arithmetic))
    memory, compute = (of(program.trace, program.platform) for of in (rates.memory, rates.compute))
    sweep_ns = max(memory.ns(moved), compute.ns(flops)) * len(pace.loops)
    saving = 1 - sweep_ns / pace.entry_ns
    return saving if saving >= _MIN_SAVING else math.nan


def _recurrence(pace: Pace, dependence: Dependence) -> _Advice | None:
    form, state = dependence.recurrence, [carry.old for carry in dependence.state]
    is_wide = form == carries.MATRIX and sum(value.size for value in state) > _MAX_MATRIX_STATE
    if form == carries.OTHER or is_wide or pace.loop.phase != "forward":
        return None
    if pace.program.library(pace.loop) or any(x.primitive in _EFFECTS for x in pace.loop.inside()):
        return None
    times = "@" if form == carries.MATRIX else "*"
    combined = "(q[0] * p[0], q[0] * p[1] + q[1])" if form == carries.LINEAR else ""
    call = f"jax.lax.associative_scan(lambda p, q: {combined}, (a, b))[1]"
    fix = f"Run it in parallel with `{call if combined else 'jax.lax.associative_scan'}`"
    fix += ", on the `a` and `b` of all passes. Rounding changes. "
    if pace.is_one_kernel:
        fix += "That is more arithmetic, and on few cores it can be slower than this one kernel. "
        fix += "Time both, or batch several sequences with `jax.vmap`."
    else:
        fix += "That is more arithmetic, so also time the loop with `unroll=8`."
    return _Advice(
        "runs a linear recurrence in sequence",
        f"Each pass computes `a {times} carry + b` on {', '.join(map(str, state[:3]))}, where `a` "
        "and `b` do not depend on the carry.",
        fix,
    )


def _sequential(pace: Pace) -> _Advice:
    loop, library = pace.loop, pace.program.library(pace.loop)
    cause = "Each pass has too little to do to fill the device, and they run one after the other."
    if math.isnan(pace.passes):
        cause += " The data decide how many there are, and they could not be counted."
    if library:
        cause += f" The loop is {library}'s."
    fixes = ["Give each pass more to do: use larger batches, or `jax.vmap` independent problems."]
    if loop.primitive == "while" and "fori_loop" not in loop.functions:
        fixes.append("Or take fewer passes, by a looser tolerance or a faster-converging method.")
    elif not (pace.is_one_kernel or library) and loop.params.get("unroll") == 1:
        fixes.append("`unroll=8` on the loop lets XLA fuse the kernels of several passes.")
    else:
        fixes.append("Or take fewer passes. What needs no earlier pass can go on whole arrays.")
    of_check, for_check = check_advice(pace)
    return _Advice("is bound by latency", cause + of_check, for_check + " ".join(fixes))
