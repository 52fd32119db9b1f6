"""The ops of a kernel, each with its part of the kernel's work and an estimate of its time."""

import math
from collections import defaultdict
from typing import NamedTuple

from nbprof._program.costs import Costs, works_elsewhere
from nbprof._program.graph import UNEXPECTED, Instruction
from nbprof._program.module import Module
from nbprof._program.names import phase_of, scope_of
from nbprof._program.opcodes import CONTROL, FREE
from nbprof._program.shares import ROUNDING, Source
from nbprof._program.sources import Piece, leaves


class OpShare(NamedTuple):
    """An op that may have come from several sources has one of these for each, in equal parts."""

    op: Instruction
    source: Source
    share: float  # Of the kernel's time. NaN if the data decide it.
    flops: float  # In one run of the kernel, as are the bytes.
    bytes: float  # Those that it reads from memory or writes there, and not those passed on inside.


def breakdown(module: Module, kernel: Instruction) -> list[OpShare]:
    """Return the ops that do a kernel's work, in order. Their known shares add up to 1.

    A loop or a branch whose ops run as kernels of their own is a single op.
    """
    try:
        if kernel.is_one_kernel:
            return _of_loop(module, kernel)
        if kernel.opcode not in CONTROL:
            pieces = _working(module, kernel)
            if (total := sum(piece.effort for piece in pieces)) > 0:
                return _of_leaf(module, kernel, 1 / total, 1)
        return _whole(module, kernel, 1, *module.costs.of_kernel(kernel)[:2])
    except UNEXPECTED:
        return [OpShare(kernel.main_op, _unplaced(kernel), 1, math.nan, math.nan)]


def _whole(
    module: Module, kernel: Instruction, share: float, flops: float, size: float
) -> list[OpShare]:
    main = kernel.main_op
    sources = module.sources.of_kernel(kernel) or [_unplaced(main)]
    count = len(sources)
    return [OpShare(main, one, share / count, flops / count, size / count) for one in sources]


def _unplaced(op: Instruction) -> Source:
    return Source((), scope_of(op.op_name), phase_of(op.op_name))


def _working(module: Module, leaf: Instruction) -> list[Piece]:
    return [one for one in reversed(module.sources.pieces(leaf)) if one.op.opcode not in FREE]


def _of_leaf(module: Module, leaf: Instruction, times: float, runs: float) -> list[OpShare]:
    """Return ops with their efforts in so many `times` for shares, and their work in `runs`."""
    flops, sizes = _work(module.costs, leaf)
    found = []
    for op, sources, effort in _working(module, leaf):
        own_flops, own_size, count = flops.get(op, 0), sizes.get(op, 0), len(sources) or 1
        # Nothing, done an unknown number of times, is still nothing.
        own_flops, own_size = own_flops and own_flops * runs, own_size and own_size * runs
        for source in sources or [_unplaced(op)]:
            found.append(
                OpShare(op, source, effort * times / count, own_flops / count, own_size / count)
            )
    return found


def _work(
    costs: Costs, leaf: Instruction
) -> tuple[dict[Instruction, float], dict[Instruction, float]]:
    """Return the FLOPs and the bytes of each op."""
    if works_elsewhere(leaf):
        return {leaf: math.nan}, {leaf: math.nan}
    steps, written = costs.steps(leaf)
    flops: dict[Instruction, float] = {}
    sizes: dict[Instruction, float] = {}
    for op, elements, cost in steps:
        if not elements:
            sizes[op] = sizes.get(op, 0) + cost.bytes
        elif op.opcode == "fusion" and op is not leaf:
            flops |= _work(costs, op)[0]
        else:
            flops[op] = cost.flops
    root = leaf.called[0].root if leaf.opcode == "fusion" else leaf
    results = root.operands if root.opcode == "tuple" else [root]
    whole = sum(result.shape.bytes for result in results)
    for result in results:
        writer = result
        while writer not in flops and writer.operands:
            writer = writer.called[0].root if writer.opcode == "fusion" else writer.operands[0]
        part = result.shape.bytes / whole if len(results) > 1 and whole else 1 / len(results)
        sizes[writer] = sizes.get(writer, 0) + written * part
    return flops, sizes


def _of_loop(module: Module, kernel: Instruction) -> list[OpShare]:
    """Share out what each source surely has. The loop itself keeps what the data decide."""
    ops = [
        one
        for leaf, regions, times in leaves(kernel)
        for one in _of_leaf(module, leaf, times, math.nan if regions else times)
    ]
    sure = module.sources.shares(kernel)
    efforts, line_efforts = defaultdict[Source, float](float), defaultdict[object, float](float)
    for one in ops:
        efforts[one.source] += one.share
        line_efforts[one.source.stack[-1:]] += one.share
    # A line can have a sure share although none of its calls has.
    by_line = defaultdict[object, float](float)
    for source, share in sure.items():
        if source not in efforts:
            by_line[source.stack[-1:]] += share
    is_divided = sum(sure.values()) > 1 - ROUNDING
    found, rest = [], 1.0
    for op, source, effort, flops, size in ops:
        line = source.stack[-1:]
        share = effort and effort * (
            sure.get(source, 0) / efforts[source] + by_line.get(line, 0) / line_efforts[line]
        )
        rest -= share
        found.append(OpShare(op, source, share if share or is_divided else math.nan, flops, size))
    return _whole(module, kernel, rest if rest > ROUNDING else 0, 0, 0) + found
