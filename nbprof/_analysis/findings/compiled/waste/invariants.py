"""Work in a loop that gives the same result in each pass, and that XLA has not hoisted."""

import math
from collections import defaultdict
from collections.abc import Iterator

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Part, Time
from nbprof._analysis.findings.compiled.structure.axes import REDUCTIONS
from nbprof._analysis.findings.compiled.structure.matrices import FACTORISATIONS
from nbprof._analysis.findings.compiled.waste.survey import Survey, is_costly
from nbprof._analysis.findings.wording import code
from nbprof._program.graph import Instruction
from nbprof._program.jaxpr.graph import LOOPS, Op

_WHOLE = 0.9  # Of a kernel. With less, XLA has fused the work with some that does change.

_SOLVES = {
    "lu": "Factorise once before the loop, with `factors = jax.scipy.linalg.lu_factor(a)`, and "
    "call `jax.scipy.linalg.lu_solve(factors, b)` in each pass.",
    "cholesky": "Factorise once before the loop, with `factors = jax.scipy.linalg.cho_factor(a)`, "
    "and call `jax.scipy.linalg.cho_solve(factors, b)` in each pass.",
}


def diagnose(survey: Survey) -> Iterator[Diagnosis]:
    # `jax.checkpoint` repeats work on purpose.
    invariant = {op: loop for op, loop in survey.invariant.items() if op.phase != "recomputed"}
    if not any(is_costly(op) or _reduces_or_draws(op) for op in invariant):
        return  # Sharing out the time of all kernels is slow.
    by_loop = defaultdict[Op, set[Part]](set)
    for kernel, parts in _kernels(survey):
        depth = _loops_around(kernel)
        # A kernel that XLA has hoisted lies in fewer loops than its ops were written in.
        ours = {x: invariant[x.op] for x in parts if x.op in invariant and _depth(x.op) <= depth}
        is_timed = any(part.device_ns for part in parts)
        weights = {part: part.device_ns if is_timed else bool(part.op) for part in parts}
        if sum(weights[part] for part in ours) >= _WHOLE * sum(weights.values()):
            for part, loop in ours.items():
                by_loop[loop].add(part)
    for loop, found in by_loop.items():
        yield from _repeated(survey, loop, Time(frozenset(found)))


def _reduces_or_draws(op: Op) -> bool:
    return op.primitive in REDUCTIONS or op.primitive.startswith("random")


def _kernels(survey: Survey) -> Iterator[tuple[Instruction, list[Part]]]:
    program, by_site = survey.program, defaultdict[int, list[Part]](list)
    for part in program.whole.parts:
        by_site[part.site].append(part)
    for name in program.saved.kernels:
        kernel = program.module.graph.instructions.get(name)
        # The time of a call is shared among its ops by estimate, wherever in it they lie.
        if kernel and kernel.opcode not in ("while", "conditional", "call"):
            yield kernel, [part for site in program.calls.sites(kernel) for part in by_site[site]]


def _loops_around(kernel: Instruction) -> int:
    count, caller = 0, kernel.computation.caller
    while caller is not None:
        count, caller = count + (caller.opcode == "while"), caller.computation.caller
    return count


def _depth(op: Op) -> int:
    return sum(one.primitive in LOOPS for one in op.enclosing)


def _repeated(survey: Survey, loop: Op, time: Time) -> Iterator[Diagnosis]:
    program, used = survey.program, {part.op for part in time.parts}
    ops = [op for op in loop.inside() if op in used]
    # XLA makes a mask or a constant again where it is needed, and would do so after the fix too.
    worked = [*filter(_reduces_or_draws, ops)]
    if (passes := program.passes(loop)) < 2 or not (costly := [*filter(is_costly, ops)] or worked):
        return
    lead = survey.heaviest(costly)
    around = lead.enclosing[: lead.enclosing.index(loop)]
    branch = next((op for op in around if op.primitive == "cond"), None)
    what = "factorisation" if lead.primitive in FACTORISATIONS else "result"
    count = "each pass" if math.isnan(passes) else f"each of {passes:,.0f} passes"
    node = None if program.library(lead) else source.expression(program, lead)
    cause = (
        f"{code(source.text(node, lead.primitive))}, on {', '.join(map(str, lead.operands[:2]))}, "
        f"is loop-invariant: it depends on nothing that changes, yet it is recomputed "
        f"in {count}"
    )
    cause += (
        " that take this branch. XLA hoists nothing out of a `cond`."
        if branch
        else (". XLA has not hoisted it.")
    )
    if "solve" in lead.functions and lead.primitive in _SOLVES:
        fix = _SOLVES[lead.primitive]
    else:
        fix = "Hoist it out of the loop: compute it once before, and let the body use the result."
    # A branch may be taken once only. Its kernels' count tells.
    runs = passes
    if branch and program.count and not program.trace.is_inspection:
        counts = (program.trace.sites.count[x.site] for x in time.parts if x.op is lead)
        entries = program.count * program.runs(loop)
        runs = min(map(float, counts), default=math.nan) / (entries or math.nan)
        if runs < 2:
            return
    texts = f"The same {what} is computed again in each pass of a loop", cause, fix
    saving = 1 - 1 / runs
    yield survey.advise(lead, ops, *texts, saving, [loop, branch], time=time)
