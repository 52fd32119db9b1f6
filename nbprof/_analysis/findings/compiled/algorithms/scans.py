"""A running sum in the form that suits another device."""

from collections import defaultdict
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op

_MIN_PASSES, _MIN_PARALLEL_LENGTH = 32, 1024


def scans(advisor: Advisor) -> Iterator[Diagnosis]:
    """XLA's running sum does more work in fewer steps than a loop, which does not pay on a CPU."""
    return _parallel(advisor) if advisor.is_on_cpu else _sequential(advisor)


def _parallel(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.ops("cumsum", "cumprod", "cummax", "cummin", "cumlogsumexp"):
        # One inside `unique` or the like is not the user's to change.
        is_users = all("cum" in name or "method" in name for name in op.functions)
        if is_users and op.result.shape[op.params["axis"]] >= _MIN_PARALLEL_LENGTH:
            yield _parallel_on_cpu(advisor, op, [op], op.primitive)
    trees = defaultdict[object, list[Op]](list)
    for op in advisor.program.jaxpr.ops:
        entering = (n for n, step in enumerate(op.steps) if "associative_scan" in step.entered)
        if (depth := next(entering, None)) is not None:
            trees[op.stack[: depth + 1]].append(op)
    for ops in trees.values():
        yield _parallel_on_cpu(advisor, ops[0], ops, "associative_scan")


def _sequential(advisor: Advisor) -> Iterator[Diagnosis]:
    for loop in advisor.ops("scan"):
        if loop.params["length"] >= _MIN_PASSES and _only_accumulates(loop):
            yield advisor.advise(
                loop,
                [loop],
                title=f"A running sum takes {loop.params['length']:,} passes of a `scan`",
                cause="Each pass only adds a slice to the carry, and waits for the one before it.",
                fix="Use `jnp.cumsum(xs, axis=0)` or `jax.lax.associative_scan`.",
            )


def _parallel_on_cpu(advisor: Advisor, op: Op, ops: list[Op], name: str) -> Diagnosis:
    return advisor.advise(
        op,
        ops,
        title=f"A parallel prefix scan (`{name}`) runs on a CPU",
        cause=(
            "It goes over the data several times so that its steps can run side by side. A CPU has "
            "few cores to run them on, and a sequential loop goes over the data once."
        ),
        fix=(
            "Try a `jax.lax.scan` along that axis, with the running value as its carry: "
            "`jax.lax.scan(lambda c, x: (c + x, c + x), zeros, xs)[1]` for a sum. Time both."
        ),
    )


def _only_accumulates(loop: Op) -> bool:
    parts = flow.parts_of(loop)
    slices = {inner for _, inner in parts.inputs}
    steps = [(carry, carry.new.maker) for carry in parts.carries]
    return bool(steps) and all(
        op is not None and op.primitive == "add" and {*op.operands} - slices == {carry.old}
        for carry, op in steps
    )
