"""The activations of many layers, which a gradient keeps until its backward pass."""

import ast
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.program_memory import checkpoints
from nbprof._analysis.findings.program_memory.footprint import (
    Block,
    Footprint,
    Remedy,
    most_at_once,
    spans_of,
)
from nbprof._analysis.findings.program_memory.pieces import is_checkpointed
from nbprof._analysis.findings.wording import code
from nbprof._analysis.syntax import nodes
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Step
from nbprof._units import size

_MAX_CANDIDATES = 12
_GROUPING_GAIN = 1.3  # Groups of layers are more to write, so they must save this much more.
_NEARLY = 0.9  # Of the best saving. Within that, the user's own outer function is the one to name.

_nodes = lru_cache(maxsize=8)(nodes)

_Key = tuple[str, str]  # A function's file and name.


class _Option(NamedTuple):
    """A checkpoint around each `group` of the `repeats` of a function, or of a part of it."""

    saved_bytes: float
    steps: tuple[Step, ...]  # That lead to the function.
    is_whole: bool  # The function is called again and again, rather than having a loop inside.
    repeats: int
    group: int
    input_bytes: float  # Of all repeats.
    kept: list[Block]


def remedies(footprint: Footprint) -> Iterator[Remedy]:
    program = footprint.program
    kept = [x for x in footprint.blocks if x.is_kept and x.passes == 1 and not x.op.bodies]
    blocks = defaultdict[_Key, list[Block]](list)
    for block in kept:
        steps = block.op.steps
        own = (x for x in steps if checkpoints.can_be_wrapped(program, x))
        for key in dict.fromkeys((step.file, step.function) for step in own):
            blocks[key].append(block)
    heaviest = sorted(blocks, key=lambda key: -sum(block.bytes for block in blocks[key]))
    ops: dict[_Key, list[tuple[Op, int]]] = {key: [] for key in heaviest[:_MAX_CANDIDATES]}
    for op in program.jaxpr.ops if ops else ():
        if op.phase == "forward" and "jvp" in op.transformations:
            depths = {(step.file, step.function): at for at, step in enumerate(op.steps)}
            for key in depths.keys() & ops.keys():
                ops[key].append((op, depths[key]))
    options = [one for key in ops if ops[key] for one in _options(footprint, ops[key], blocks[key])]
    if (best := max((one.saved_bytes for one in options), default=0)) > 0:
        simple = [x for x in options if x.is_whole and x.group == 1]
        most = max((one.saved_bytes for one in simple), default=0)
        options, best = (simple, most) if most * _GROUPING_GAIN >= best else (options, best)
        good = (one for one in options if one.saved_bytes >= _NEARLY * best)
        yield _remedy(footprint, min(good, key=lambda x: (not x.is_whole, len(x.steps))))


def _options(
    footprint: Footprint, ops: list[tuple[Op, int]], kept: list[Block]
) -> Iterator[_Option]:
    first, depth = ops[0]
    program, start = footprint.program, first.steps[depth]
    is_whole = not _is_in_loop(program, start)
    if not is_whole or len(repeats := _repeats(ops, start)) < 2:
        lead = footprint.heaviest(kept).op
        start = next(step for step in lead.steps if step.function == start.function)
        if not (checkpoints.is_users(program, start) and _is_in_loop(program, start)):
            return
        repeats, is_whole = _repeats(ops, start), False
    count = len(repeats) - (not is_whole and first.steps[depth][:6] != start[:6])
    if count < 2:
        return
    kept_bytes, share = most_at_once(kept), kept[0].local_share
    inputs = list(map(_input_bytes, repeats))
    # The cuts of a loop may lie in the middle of its passes, where more is alive.
    input_bytes = share * (sum(inputs) if is_whole else count * min(inputs[1:]))
    best = max(round(math.sqrt(count * input_bytes / kept_bytes)), 1)
    for group in {1, best}:
        left = (input_bytes / group + kept_bytes * group / count) / kept_bytes
        saved = footprint.shrunk(kept, min(left, 1))
        yield _Option(saved, first.steps[: depth + 1], is_whole, count, group, input_bytes, kept)


def _is_in_loop(program: Program, step: Step) -> bool:
    """Tell whether a frame is in a Python loop of its own function. A library's may be."""
    tree = _nodes(program.saved.source_of(step[:3]))
    around = [
        node
        for node in tree
        if isinstance(node, ast.For | ast.While | ast.FunctionDef | ast.Lambda)
        and node.lineno <= step.line <= (node.end_lineno or 0)
    ]
    if not around:
        return not checkpoints.is_users(program, step)
    return isinstance(around[-1], ast.For | ast.While)


def _repeats(ops: list[tuple[Op, int]], start: Step) -> list[list[Op]]:
    """Cut a function's ops wherever it comes back to the expression `start`."""
    repeats: list[list[Op]] = []
    before: tuple[Step, ...] = ()
    for op, depth in ops:
        steps = op.steps[: depth + 1]
        if not repeats or (steps[-1][:6] == start[:6] and _places(steps) != _places(before)):
            repeats.append([])
        repeats[-1].append(op)
        before = steps
    return repeats


def _places(steps: tuple[Step, ...]) -> list[tuple[object, ...]]:
    return [step[:6] for step in steps]


def _input_bytes(ops: list[Op]) -> int:
    """Return what a checkpoint around `ops` would keep, besides the program's own arguments."""
    own = set(ops)
    given = {flow.source(value) for op in ops for value in op.operands}
    return sum(value.bytes for value in given if value.maker and value.maker not in own)


def _remedy(footprint: Footprint, option: _Option) -> Remedy:
    program, kept = footprint.program, option.kept
    lead, kept_bytes = footprint.heaviest(kept), most_at_once(kept)
    function = checkpoints.function_of(option.steps[-1])
    name = function.called("the function")
    if option.is_whole:
        repeats = f"{option.repeats:,} calls of {name}"
        action = f"{checkpoints.wrapping(function, [x.op for x in kept], 'each layer')}."
    else:
        repeats = f"{option.repeats:,} passes of the Python loop in {name}"
        action = "Make the body of the loop a function, and wrap that in `jax.checkpoint`."
    if option.group > 1:
        layers = f"calls of {name}" if option.is_whole else "passes of the loop"
        action = f"Make every {option.group} {layers} one function, wrapped in `jax.checkpoint`."
    calls = (option.steps[:depth] for depth in range(len(option.steps) - 1, 0, -1))
    callers = [checkpoints.line_of(program, steps) for steps in calls]
    return Remedy(
        location=program.location(lead.op),
        title=f"Layers keep {size(kept_bytes)} of activations for the backward pass.",
        cause=(
            f"The gradient saves the intermediates of all {repeats}, such as "
            f"{code(repr(lead.value))} here, and frees none until the backward pass has used it. "
            f"Their inputs alone take {size(option.input_bytes)}."
        ),
        action=action,
        remarks=checkpoints.COST,
        saved_bytes=option.saved_bytes,
        spans=spans_of(kept),
        related=(*callers[:1], *(program.location(block.op) for block in kept), *callers),
        is_last_resort=any(is_checkpointed(block.op) for block in kept),
    )
