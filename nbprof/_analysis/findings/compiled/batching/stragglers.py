"""A `while_loop` under `vmap` runs until its slowest element is done."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._program.jaxpr.graph import Op

_FIX = (
    "Return each element's number of iterations. If a few need far more than the rest, use "
    "`jax.lax.map(f, xs)` in place of `vmap`, so that each stops on its own. Or sort them by "
    "difficulty and batch similar groups, with `batch_size=`; or cap the iterations, and run the "
    "unfinished ones again."
)
_FIX_FOR_CHAINS = (
    "Vectorised chains all wait for the longest trajectory of each step. Try "
    '`chain_method="sequential"`, or `"parallel"` with a device for each chain; in code of your '
    "own, `jax.lax.map` in place of `vmap`. A lower `max_tree_depth` also bounds the wait."
)


def diagnose(program: Program) -> Iterator[Diagnosis]:
    """How many passes each element needed is not recorded, so no saving is promised."""
    for loop in program.ops("while"):
        batch = batch_of(loop)
        if batch < 2 or _is_sampler(loop) or any(batch_of(one) > 1 for one in loop.enclosing):
            continue
        library, passes = program.library(loop), program.passes(loop)
        name = "`fori_loop`" if "fori_loop" in entered(loop) else "`while_loop`"
        count = f"all {passes:,.0f} passes" if passes > 0 else "every pass"
        time = program.time([loop])
        costliest = max(time.parts, key=lambda part: part.ns, default=None)
        yield Diagnosis(
            kind="batching",
            location=program.line_that_calls(loop, "vmap") or program.location(loop),
            time=time,
            title=f"Under `vmap`, a {name}{f' of {library}' if library else ''} runs until the "
            f"slowest of {batch:,} elements is done",
            cause=f"Each element has its own end, but the whole batch is computed in {count}, and "
            "the work for those that have finished is thrown away. That costs little if all need "
            "about as many iterations, which nbprof cannot see.",
            fix=_FIX_FOR_CHAINS if library == "numpyro" else _FIX,
            related=(
                program.location(loop),
                program.location(costliest.op) if costliest and costliest.op else None,
            ),
        )


def batch_of(loop: Op) -> int:
    """Count the elements that each have their own end. Equinox joins their tests itself."""
    for body in loop.bodies:
        if body.role == "cond_jaxpr":
            joined = (op.operands[0] for op in body.ops if op.primitive == "unvmap_any")
            return max(value.size for value in (*body.results, *joined))
    return 1


def entered(op: Op) -> tuple[str, ...]:
    """Return JAX's functions through which the innermost line wrote an op."""
    return op.steps[-1].entered if op.steps else ()


def _is_sampler(loop: Op) -> bool:
    """JAX's rejection samplers have loops of their own, which the caller cannot change."""
    is_written = entered(loop)[:1] in (("while_loop",), ("fori_loop",))
    is_random = any(op.primitive.startswith("random_") for op in loop.inside())
    return is_random and not is_written and all(op.stack == loop.stack for op in loop.inside())
