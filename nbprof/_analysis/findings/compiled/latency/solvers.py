"""The loops of solvers and samplers, whose passes the problem and a few arguments decide."""

import ast
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.latency.callbacks import check_advice
from nbprof._analysis.findings.compiled.latency.pace import KIND, Pace
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.syntax import nodes
from nbprof._model import Location
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import LOOPS, Op
from nbprof._units import duration, size

_DIFFRAX, _ODEINT, _NUTS = "diffeqsolve", "odeint_wrapper", "build_tree"
_EXPLICIT = ("Tsit5", "Dopri5", "Dopri8", "Bosh3", "Heun", "Midpoint", "Ralston", "Euler")

_MANY_STEPS = 200  # Of a solve. A smooth problem needs fewer.
_DEEP_TREE = 63  # Leapfrog steps for a sample. A well-scaled posterior needs 7 to 31.
_SLOW_BACKWARD = 10  # Times the forward solve. With a checkpoint for each step, it is about half.
_LONG_BUFFER = 1024

_IMPLICIT = "an implicit solver, such as `diffrax.Kvaerno5()`"
_LOOSER = "loosen `rtol` and `atol`"


def is_in_solver(program: Program, op: Op) -> bool:
    return bool(_solver_of(program, op))


def diagnose(program: Program) -> Iterator[Diagnosis]:
    by_call = defaultdict[tuple[str, Location], list[Op]](list)
    for loop in program.ops(*LOOPS):
        solver = _solver_of(program, loop)
        if solver and not (loop.loop and _solver_of(program, loop.loop) == solver):
            by_call[solver, program.location(loop)].append(loop)
    for (solver, _), loops in by_call.items():
        forward = [loop for loop in loops if loop.phase == "forward"] or loops
        main = max(forward, key=lambda loop: sum(1 for _ in loop.inside()))
        rule = {_DIFFRAX: _diffrax, _ODEINT: _odeint, _NUTS: _nuts}[solver]
        yield from rule(Pace(program, main, loops))


def _solver_of(program: Program, op: Op) -> str:
    """Return the innermost solver around an op. One that is called eagerly names the program."""
    if _ODEINT in op.functions or program.saved.name.endswith(_ODEINT):
        return _ODEINT
    names = (step.function for step in reversed(op.steps))
    return next((name for name in names if name in (_DIFFRAX, _NUTS)), "")


def _written_by(ops: Iterable[Op], *functions: str) -> list[Op]:
    return [op for op in ops if any(step.function.startswith(functions) for step in op.steps)]


def _about(pace: Pace, title: str, cause: str, fix: str, *lines: Location | None) -> Diagnosis:
    location, related = pace.program.location(pace.loop), (*lines, *pace.busiest_lines())
    return Diagnosis(
        KIND, location, pace.time, title, cause.strip(), fix, related=related, is_general=True
    )


def _steps(pace: Pace, steps: float, hint: str = "") -> tuple[str, str]:
    """Return the end of a title, and the evidence."""
    if steps > 0:
        each_ns = pace.entry_ns / steps
        takes = f"A step takes {duration(each_ns)}." if each_ns > 0 else ""
        evidence = pace.evidence("step") if steps == pace.passes else takes
        return f"takes {steps:,.0f} steps for each solve", evidence
    takes = f"A solve takes {duration(pace.entry_ns)}. " if pace.entry_ns > 0 else ""
    evidence = pace.evidence("step") if math.isnan(pace.passes) else ""
    return "is bound by its number of steps", f"{takes}The steps were not counted{hint}. {evidence}"


def _odeint(pace: Pace) -> Iterator[Diagnosis]:
    """Its outer loop goes over the times that were asked for, and the next one over the steps."""
    stepping = next((op for op in pace.loop.inside() if op.primitive == "while"), None)
    steps = pace.passes * pace.program.passes(stepping) if stepping else math.nan
    if not steps < _MANY_STEPS:
        takes, evidence = _steps(pace, steps)
        yield _about(
            pace,
            f"The adaptive solver of `odeint` {takes}",
            "It is explicit (Dormand-Prince), so a stiff problem forces very many tiny steps on "
            f"it, and so does a tight tolerance. {evidence}",
            f"If the problem is stiff, use {_IMPLICIT} in `diffrax.diffeqsolve`. Else {_LOOSER}, "
            "whose default is only 1.4e-8. Either changes the results within the tolerance.",
        )


def _diffrax(pace: Pace) -> Iterator[Diagnosis]:
    program, inside = pace.program, list(pace.loop.inside())
    yield from _buffers(pace)
    if gradient := _gradient(pace):
        yield gradient
    if pace.passes < _MANY_STEPS and pace.loop.primitive == "while":
        return
    steps = pace.passes if pace.loop.primitive == "while" else math.nan
    takes, evidence = _steps(pace, steps, ': the solution has them in `stats["num_steps"]`')
    name, line = _call_in_source(program, pace.loop, *_EXPLICIT)
    brownian = program.time(_written_by(inside, "VirtualBrownianTree."))
    is_searching = brownian.device_ns > program.time([pace.loop]).device_ns / 2
    if is_searching:
        solver, cause = "solver", "Most of a step is a search of the `VirtualBrownianTree`."
        fix = (
            "Raise the tree's `tol` to about half the step. With fixed steps and no gradient, use "
            "`diffrax.UnsafeBrownianPath` and `adjoint=diffrax.ForwardMode()`. The noise changes."
        )
    elif not _written_by(inside, "PIDController."):
        solver = "solver"
        cause = "It keeps a constant step size, however smooth the solution is."
        fix = (
            "Let it adapt the steps, with `stepsize_controller=diffrax.PIDController(rtol=1e-4, "
            "atol=1e-6)` and a solver such as `diffrax.Tsit5()`, or raise `dt0`. If larger steps "
            f"blow up, the problem is stiff: use {_IMPLICIT}. The error changes."
        )
    elif _written_by(inside, "root_find"):
        solver, line = "implicit solver", None
        cause = "Each step also solves a nonlinear system, with the vector field's Jacobian."
        fix = (
            f"For fewer steps, {_LOOSER}, which changes the error. If the problem is not stiff, "
            "an explicit solver such as `diffrax.Tsit5()` has far cheaper steps."
        )
    else:
        solver = f"adaptive solver{f' `{name}`' if name else ''}"
        cause = (
            "It is explicit, so a stiff problem forces very many tiny steps on it, and so does a "
            "tight tolerance."
        )
        fix = (
            f"If it takes thousands of steps or rejects many, the problem is likely stiff: use "
            f"{_IMPLICIT}. Else {_LOOSER} of the `PIDController`. Either changes the results "
            "within the tolerance."
        )
    _, controller = _call_in_source(program, pace.loop, "PIDController")
    of_check, for_check = check_advice(pace)
    cause, fix = f"{cause} {evidence}".strip() + of_check, f"{fix} {for_check}".strip()
    found = _about(pace, f"Diffrax's {solver} {takes}", cause, fix, line, controller)
    yield found._replace(is_general=not is_searching)


def _gradient(pace: Pace) -> Diagnosis | None:
    """Recognise an adjoint that repeats the steps many times."""
    program, backward = pace.program, [op for op in pace.loops if op.phase != "forward"]
    if _written_by([pace.loop], "DirectAdjoint."):
        title = "Diffrax's `DirectAdjoint` runs the steps in nested loops of a fixed length"
        cause = (
            "Their depth grows with `max_steps`, and a gradient repeats the steps at each level."
        )
        fix = (
            "Use the default `adjoint=diffrax.RecursiveCheckpointAdjoint()` for `jax.grad`, or "
            "`diffrax.ForwardMode()` for `jax.jacfwd`. If you need both, lower `max_steps`."
        )
        found = _about(
            pace, title, cause, fix, _call_in_source(program, pace.loop, "DirectAdjoint")[1]
        )
        return found._replace(is_general=False)
    if not (backward and _written_by([pace.loop], "RecursiveCheckpointAdjoint.")):
        return None
    back = Pace(program, backward[0], backward)
    forward_ns = (pace.time - back.time).device_ns
    if not back.time.device_ns > _SLOW_BACKWARD * forward_ns > 0:
        return None
    found = _about(
        pace,
        f"The backward pass of Diffrax's solve takes {back.time.device_ns / forward_ns:.0f} times "
        "as long as the solve",
        "Its adjoint keeps only some steps as checkpoints, and recomputes the others from them. "
        "The fewer checkpoints there are for the steps, the more often each is recomputed.",
        "Keep more: `adjoint=diffrax.RecursiveCheckpointAdjoint(checkpoints=n)`, with `n` up to "
        'the solution\'s `stats["num_steps"]`, which takes memory for `n` states. For a few '
        "parameters, use `jax.jacfwd` with `adjoint=diffrax.ForwardMode()`. If the steps are "
        f"many because the problem is stiff, use {_IMPLICIT}.",
        _call_in_source(program, pace.loop, "RecursiveCheckpointAdjoint")[1],
    )
    return found._replace(time=back.time, is_general=False)


def _buffers(pace: Pace) -> Iterator[Diagnosis]:
    """Saving each step takes arrays of `max_steps` rows, which is the limit in the loop's test."""
    program, loop = pace.program, pace.loop
    if loop.primitive != "while":
        return
    tests = (op for body in loop.bodies for op in body.walk() if op.primitive == "lt")
    limits = {flow.source(op.operands[1]).literal or 0 for op in tests}
    rows = {limit + extra for limit in limits if limit >= _LONG_BUFFER for extra in range(3)}
    buffers = [value for value in loop.results if rows.intersection(value.shape[:2])]
    if not buffers or _written_by(loop.inside(), "loop.<locals>.body_fun_aux.<locals>.save_ts"):
        return
    # XLA's own copies of them have no op, so kernels are told by their shapes.
    kernels = map(program.module.graph.instructions.get, program.saved.kernels)
    on_buffers = (op for op in kernels if op and rows.intersection(op.shape.dimensions[:2]))
    costs = program.module.costs
    smallest = min(value.bytes for value in buffers)
    whole = (op for op in on_buffers if costs.of_kernel(op).bytes >= smallest / 2)
    time = program.time_of_kernels(whole)
    largest = max(buffers, key=lambda value: value.bytes)
    yield Diagnosis(
        KIND,
        program.location(loop),
        time,
        "Diffrax fills and copies buffers with a row for each of `max_steps`",
        "With `SaveAt(steps=True)` or `dense=True`, the solution has that many rows, however few "
        f"steps are taken: {largest}, and {size(sum(value.bytes for value in buffers))} in all.",
        "Save only the times that you need, with `saveat=diffrax.SaveAt(ts=ts)`. Or lower "
        '`max_steps` to a little above the solution\'s `stats["num_steps"]`.',
        related=(_call_in_source(program, loop, "SaveAt")[1],),
    )


def _nuts(pace: Pace) -> Iterator[Diagnosis]:
    """Its outer loop doubles the tree, and the next one takes the leapfrog steps."""
    leaping = next((op for op in pace.loop.inside() if op.primitive == "while"), None)
    if leaping is None or not _written_by([leaping], "_iterative_build_subtree"):
        return
    steps = pace.passes * pace.program.passes(leaping)
    if steps < _DEEP_TREE or (math.isnan(steps) and not (pace.is_one_kernel or pace.is_tiny)):
        return
    takes = f"A sample takes {duration(pace.entry_ns)}. " if pace.entry_ns > 0 else ""
    if steps > 0:
        title = f"NUTS builds deep trees, of {steps:,.0f} leapfrog steps for each sample"
    else:
        title = "NUTS spends its time on the leapfrog steps of its trees"
        takes += (
            'The steps were not counted: `extra_fields=("num_steps",)` has them. With fewer than '
            f"{_DEEP_TREE} for each sample, only a cheaper model helps. "
        )
    yield _about(
        pace,
        title,
        f"{takes}Each step is a gradient of the model. A posterior that is badly scaled, "
        "correlated or a funnel forces a small step size, and so hundreds of steps.",
        "Reparameterize: standardize the predictors, and make hierarchical sites non-centered "
        "with `LocScaleReparam(0)`. For correlated parameters use `NUTS(model, dense_mass=True)`. "
        "A lower `max_tree_depth` caps the steps, but the chain mixes worse.",
    )


def _call_in_source(program: Program, op: Op, *names: str) -> tuple[str, Location | None]:
    """Return the one call of any of `names` in the source around a solve, and its line."""
    if (step := program.users_step(op)) is None:
        return "", None
    text = program.saved.source_of(step[:3])
    calls = (node for node in nodes(text) if isinstance(node, ast.Call))
    named = {(getattr(x.func, "attr", getattr(x.func, "id", "")), x.lineno) for x in calls}
    found = [(name, line) for name, line in named if name in names]
    if len(found) != 1:
        return "", None
    [(name, line)] = found
    return name, replace(program.location(op), line=line, code=text.split("\n")[line - 1].strip())
