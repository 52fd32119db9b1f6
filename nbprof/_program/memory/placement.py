"""Where each buffer lies: in the memory of an argument or a result, or among the temporaries.

Results are allocated when a program starts. Until one is written, XLA puts temporaries there.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from nbprof._program.graph import Graph
from nbprof._program.memory import sharing
from nbprof._program.memory.assignment import Slot
from nbprof._program.memory.lifetimes import Buffer, Lifetimes, leaves, part_of

_MAX_TENANTS = 3000  # Placing each takes time in proportion to the others.


@dataclass
class Placement:
    """No two buffers that share memory are alive at one position."""

    # For each argument and result, the buffers that use its memory, in order. It is among them.
    arrays: list[list[Buffer]] = field(default_factory=list)
    temporaries: list[Buffer] = field(default_factory=list)


def as_assigned(
    lifetimes: Lifetimes, slots: dict[tuple[str, tuple[int, ...]], Slot]
) -> Placement | None:
    """Follow XLA's record, and correct the buffers by it. Return None if it lacks any of them."""
    found = [
        slots.get((buffer.op.name, buffer.index)) or slots.get(_inside(buffer))
        for buffer in lifetimes.buffers
    ]
    if None in found:
        return None
    placement, together = Placement(), defaultdict[tuple[int, int, bool], list[Buffer]](list)
    for buffer, slot in zip(lifetimes.buffers, found, strict=True):
        if slot and slot.bytes:
            buffer.bytes = slot.bytes
            together[slot.allocation, slot.offset, slot.is_array].append(buffer)
    for (_, offset, is_array), buffers in together.items():
        _one_after_another(buffers)
        if is_array and not offset:
            placement.arrays.append(buffers)
        else:
            placement.temporaries += buffers
    return placement


def _inside(buffer: Buffer) -> tuple[str, tuple[int, ...]]:
    """XLA records the result of an asynchronous call under the op that makes it inside."""
    op, index = buffer.op, buffer.index
    if op.opcode == "async-start" and index[:1] == (1,):
        op, index = op.called[0].root, index[1:]
        while op.opcode == "bitcast" or (op.opcode == "tuple" and index):
            op, index = (op.operands[index[0]], index[1:]) if index else (op.operands[0], index)
    return op.name, index


def estimated(lifetimes: Lifetimes, graph: Graph) -> Placement:
    """Share memory by the rules that XLA follows, and correct the buffers for that."""
    _overwrite_operands(lifetimes)
    buffers = [buffer for buffer in lifetimes.buffers if buffer.bytes]
    arrays = {one: [one] for one in buffers if one.is_argument or one.is_result}
    for alias in graph.donations:
        argument = part_of(lifetimes.arguments[alias.operand], alias.operand_path)
        result = part_of(lifetimes.results, alias.result_path)
        if not (isinstance(argument, Buffer) and isinstance(result, Buffer)):
            continue
        if argument in arrays and not result.is_argument:
            arrays[argument] += arrays.pop(result, [])
            _one_after_another(arrays[argument])
    others = [one for one in buffers if not (one.is_argument or one.is_result)]
    tenants = _fill(list(arrays.values()), others)
    for sharers in arrays.values():
        sharers.sort(key=lambda buffer: (not buffer.is_argument, buffer.first))
    return Placement(list(arrays.values()), [one for one in others if one not in tenants])


def _one_after_another(buffers: list[Buffer]) -> None:
    """An op may write over what it reads. That counts as gone once the op begins."""
    for earlier, later in pairwise(buffers):
        earlier.last = min(earlier.last, later.first - 1)


def _overwrite_operands(lifetimes: Lifetimes) -> None:
    values = lifetimes.values
    for position, op in enumerate(lifetimes.schedule):
        made = [one for one in leaves(values.get(op)) if one.op is op and not one.is_argument]
        for number, operand in enumerate(op.operands):
            old = values[operand]
            if not made or not isinstance(old, Buffer) or old.last != position or old.is_result:
                continue
            alike = (one for one in made if one.bytes == old.bytes)
            if (new := next(alike, None)) and sharing.may_overwrite(op, number):
                made.remove(new)
                old.last -= 1


def _fill(arrays: list[list[Buffer]], temporaries: list[Buffer]) -> set[Buffer]:
    """Put temporaries, largest first, into the smallest results that are free meanwhile."""
    rooms = [one for one in arrays if not one[-1].is_argument and not math.isnan(one[-1].bytes)]
    rooms = sorted(rooms, key=lambda one: one[-1].bytes)[-_MAX_TENANTS:]
    if not rooms:
        return set()
    sizes = np.array([room[-1].bytes for room in rooms])
    free_after = np.array([room[0].last if len(room) > 1 else -1 for room in rooms])
    free_before = np.array([room[-1].first for room in rooms])
    fitting = [one for one in temporaries if one.bytes <= sizes[-1]]
    fitting = sorted(fitting, key=lambda one: -one.bytes)[:_MAX_TENANTS]
    tenants, (firsts, lasts, homes) = set[Buffer](), np.zeros((3, len(fitting)), np.int64)
    for buffer in fitting:
        count = len(tenants)
        is_free = (sizes >= buffer.bytes) & (free_after < buffer.first)
        is_free &= free_before > buffer.last
        overlaps = (firsts[:count] <= buffer.last) & (lasts[:count] >= buffer.first)
        is_free[homes[:count][overlaps]] = False
        if is_free[home := int(is_free.argmax())]:
            firsts[count], lasts[count], homes[count] = buffer.first, buffer.last, home
            rooms[home].append(buffer)
            tenants.add(buffer)
    return tenants
