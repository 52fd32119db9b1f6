"""Outside `jit` each op is a program, and what would be a temporary is a whole array."""

import re

from nbprof._analysis.buffers.peaks import Peak, peaks
from nbprof._analysis.findings.program_memory import checkpoints
from nbprof._analysis.findings.program_memory.footprint import Remedy
from nbprof._analysis.findings.program_memory.mapped import MAPS
from nbprof._analysis.findings.program_memory.pieces import piece_size
from nbprof._analysis.findings.wording import code
from nbprof._model import Location, Trace
from nbprof._program.jaxpr import flow
from nbprof._units import size

_GROWTH = 16  # Times its arguments, and times all that the profile leaves behind.
_MIN_ARGUMENT_BYTES = 100  # With less, it makes an array from nothing, as `jnp.zeros` does.

# What JAX transforms outside `jit` leaves no mark in a program, so the callers' source has to tell.
_MAP = re.compile(rf"\b({'|'.join(MAPS)})\(")
_GRADIENT = re.compile(r"(?:\b|_)(?:grad|vjp)\(")


def remedy(trace: Trace, peak: Peak) -> Remedy | None:
    """Recognise a result that is far larger than the arguments, and only a step on the way."""
    figures, site = peak.figures, next((x.site for x in peak.program.launches), -1)
    if figures.result_bytes < _GROWTH * figures.argument_bytes or peak.plan is None:
        return None
    stack = int(trace.sites.stack[site] if site >= 0 else trace.exhaustions.stack[0])
    frames = (frame for frame in reversed(trace.path(stack)) if not trace.library(frame))
    callers = list(map(trace.location, frames))
    left = trace.holders.live_bytes[trace.holders.stack >= 0].sum()
    if not callers or not (len(trace.exhaustions) or figures.result_bytes >= _GROWTH * left):
        return None
    results = [one for one in peak.plan.lifetimes.buffers if one.is_result]
    largest = max(results, key=lambda one: one.bytes)
    shape, nbytes = code(str(largest.shape)), figures.result_bytes
    is_eager = site < 0 or trace.sites.eager[site]
    if _has_loop(peak):
        gradient = next((one for one in callers if _GRADIENT.search(one.code)), None)
        return _residuals(trace, peak, callers[0], gradient) if gradient else None
    mapping = next((one for one in callers if _MAP.search(one.code)), None)
    if not is_eager or figures.argument_bytes < _MIN_ARGUMENT_BYTES:
        return None
    if any(_needs_whole(trace, other, nbytes) for other in peaks(trace)):
        return None
    rows = next((length for length in largest.shape.dimensions if length > 1), 1)
    chunk = piece_size(rows, nbytes)
    why = "Outside `jit`, no op is fused with the next, so each makes its whole result."
    if mapping:
        why = f"Under `vmap`, each op handles the whole batch of {rows:,} items at once."
    return Remedy(
        location=callers[0],
        title=f"An intermediate of {shape} takes {size(nbytes)}.",
        cause=f"This line broadcasts or multiplies {size(figures.argument_bytes)} into it. {why}",
        action=(
            f"{'In place of the `vmap`, go' if mapping else 'Go'} over the rows in chunks, and "
            f"reduce each: `jax.lax.map(f, xs, batch_size={chunk})`."
        ),
        remarks="Under `jax.jit`, XLA may also fuse the array away.",
        saved_bytes=nbytes * (1 - chunk / rows),
        related=(mapping, *callers),
    )


def _needs_whole(trace: Trace, peak: Peak, nbytes: int) -> bool:
    """Tell whether a program may take the array, and is more than an op that can go by rows."""
    if peak.figures.argument_bytes < nbytes:
        return False
    is_jitted = any(not trace.sites.eager[x.site] for x in peak.program.launches if x.site >= 0)
    ops = peak.program.module.graph.instructions.values()
    return is_jitted or any(op.opcode in ("custom-call", "while", "fft") for op in ops)


def _has_loop(peak: Peak) -> bool:
    jaxpr = peak.program.module.jaxpr
    return bool(jaxpr and any(op.primitive == "scan" for op in jaxpr.ops))


def _residuals(trace: Trace, peak: Peak, call: Location, gradient: Location) -> Remedy | None:
    """The forward pass of a gradient outside `jit` returns what it keeps for the backward pass."""
    assert peak.program.module.jaxpr is not None
    loops = [op for op in peak.program.module.jaxpr.ops if op.primitive == "scan"]
    loop = max(loops, key=lambda op: sum(value.bytes for value in op.results))
    parts, passes = flow.parts_of(loop), loop.params["length"]
    if not parts.outputs:
        return None
    _, largest = max(parts.outputs, key=lambda pair: pair[0].bytes)
    kept, carried = sum(x.bytes for x, _ in parts.outputs), sum(x.old.bytes for x in parts.carries)
    given = sum(outer.bytes for outer, _ in parts.inputs)
    line = trace.location(peak.program.line(largest.maker.stack)) if largest.maker else call
    return Remedy(
        location=line,
        title=f"A loop keeps {size(kept)} for the backward pass.",
        cause=(
            f"The `scan` saves the intermediates of its body for the gradient in each of its "
            f"{passes:,} passes, such as {code(repr(largest))} here."
        ),
        action="Wrap the body of the scan in `jax.checkpoint`.",
        remarks=checkpoints.COST,
        saved_bytes=kept - passes * carried - given,
        related=(trace.location(peak.program.line(loop.stack)), gradient),
    )
