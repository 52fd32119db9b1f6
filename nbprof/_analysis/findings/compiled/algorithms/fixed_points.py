"""A gradient that goes back through every iteration of a solver."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._program.jaxpr import flow

_MIN_ITERATIONS = 50


def differentiated(advisor: Advisor) -> Iterator[Diagnosis]:
    """Only the user knows whether a loop converges, or takes steps in time."""
    backward = {op.stack: op for op in advisor.program.ops("scan") if op.phase == "backward"}
    for loop in advisor.ops("scan"):
        length = loop.params["length"]
        if loop.stack not in backward or length < _MIN_ITERATIONS or advisor.program.library(loop):
            continue
        parts = flow.parts_of(loop)
        kept = [outer for outer, _ in parts.outputs]
        is_for_gradient = all(op.phase == "backward" for value in kept for op in value.users)
        if not parts.inputs and is_for_gradient and not any(value.returned_by for value in kept):
            yield advisor.advise(
                loop,
                [loop, backward[loop.stack]],
                title=f"A gradient goes back through all {length:,} iterations of a loop",
                cause=(
                    "Only the loop's last state is used, but reverse mode stores the values of "
                    "every iteration, and then runs them all backwards."
                ),
                fix=(
                    "If the loop converges to a fixed point, differentiate implicitly, with "
                    "`jax.lax.custom_root` or a `jax.custom_vjp` that solves one linear system at "
                    "the solution. If it takes steps in time, `jax.checkpoint` on its body stores "
                    "less."
                ),
                is_general=True,
            )
