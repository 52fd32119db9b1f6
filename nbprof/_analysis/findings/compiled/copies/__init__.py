"""Arrays that a loop copies in each pass. The compiled loop shows that, and the jaxpr says why."""

import math
from collections import defaultdict
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.copies import rewrites, updates
from nbprof._analysis.findings.compiled.copies.moves import MIN_BYTES, Move, moves_of, time_of
from nbprof._analysis.findings.compiled.copies.reason import Reason, name_of
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._program.jaxpr.flow import Carry, parts_of
from nbprof._program.jaxpr.graph import LOOPS, Op, Value
from nbprof._program.jaxpr.writes import Histories
from nbprof._units import size

# Where the moves are only an estimated part of one kernel, a smaller share is not believed.
_MIN_SHARE = 0.3
_IN_LIBRARY = "Make it smaller, as with a cache for fewer positions. Or, in the library's code: "


def diagnose(program: Program) -> Iterator[Diagnosis]:
    histories, unexplained = Histories(), _Unexplained(program)
    suspicions = [
        (loop, reason)
        for loop in program.ops(*LOOPS)
        if unexplained.within(loop)
        for reason in _reasons(program, histories, loop)
    ]
    groups = defaultdict[object, list[tuple[Op | None, Reason, list[Move]]]](list)
    # A sure reason has the first pick. A gradient's two loops, or keys and values, are one finding.
    for loop, reason in sorted(suspicions, key=lambda found: not found[1].is_sure):
        if moves := unexplained.take(reason, loop):
            groups[loop.stack, reason.cause[:40]].append((loop, reason, moves))
    for result in program.jaxpr.entry.results:
        found = result.bytes >= MIN_BYTES and rewrites.restacked(program, histories, result)
        if found and (moves := unexplained.take(found, None)):
            found = found._replace(fix=f"{found.fix} Also donate the cache.", is_sure=False)
            groups[None].append((None, found, moves))
    for group in groups.values():
        yield from _diagnosis(program, group)


def _reasons(program: Program, histories: Histories, loop: Op) -> Iterator[Reason]:
    carries = [carry for carry in parts_of(loop).carries if carry.old.bytes >= MIN_BYTES]
    roots = {carry.old: histories.of(carry.new).root for carry in carries}
    handed = {old: root for old, root in roots.items() if root is not old and root in roots}
    for carry in carries:
        history = histories.of(carry.new)
        if carry.old in handed:
            yield _swapped(program, loop, carry, _turns(handed, carry.old))
        elif reason := (
            rewrites.restacked(program, histories, carry.new)
            or rewrites.shifted(program, carry, history)
            or rewrites.masked(program, carry)
            or rewrites.reset(program, histories, carry)
        ):
            yield reason
        elif history.root is carry.old and history.is_partial:
            yield updates.explain(program, loop, history)
        if carry.new.maker and carry.new.maker.primitive not in LOOPS:
            yield _reordered(program, carry, carry.new.maker)
    if loop.primitive == "scan":
        yield from rewrites.scanned(program, histories, loop)


def _turns(handed: dict[Value, Value], old: Value) -> int:
    """Count the carries among which an array is handed on. So many passes bring it back."""
    first, chain = {root: one for one, root in handed.items()}, {old}
    for links in (handed, first):
        value = old
        while (value := links.get(value, old)) not in chain:
            chain.add(value)
    return len(chain)


def _swapped(program: Program, loop: Op, carry: Carry, turns: int) -> Reason:
    remedy = f"Do {turns} steps in each pass"
    if loop.primitive == "scan":
        remedy = f"Give the loop `unroll={turns}`"
    made = (value.maker for value in parts_of(loop).body.results if value.size == carry.old.size)
    return Reason(
        *((carry.old,), next(filter(None, made), loop), name_of(program, carry.old)),
        cause="Carries swap places, as in `return current, new`. Each carry has a buffer of "
        "its own, so XLA copies the one into the other.",
        fix=f"{remedy}, so that the buffers take turns with no copy.",
        is_sure=loop.params.get("unroll") == 1 and "jvp" not in loop.transformations,
    )


def _reordered(program: Program, carry: Carry, maker: Op) -> Reason:
    return Reason(
        *((carry.old,), maker, name_of(program, carry.old)),
        cause="It is transposed: the carry has one layout, and an op in the loop needs another.",
        fix="Carry it with its axes in the order in which that op reads them, such as (batch, "
        "heads, time, features) for attention's cache, and transpose once outside the loop.",
        is_sure=False,
        is_of_layout=True,
    )


class _Unexplained:
    """The moves of each loop that no reason has taken yet."""

    def __init__(self, program: Program) -> None:
        self._program, self._left = program, dict[object, list[Move]]()

    def within(self, loop: Op | None) -> list[Move]:
        run = self._program.loop_run(loop) if loop else None
        if loop and not run:
            return []
        if run not in self._left:
            ops = run.loop.work if run else self._program.module.graph.entry.instructions
            self._left[run] = moves_of(ops, run)
        return self._left[run]

    def take(self, reason: Reason, loop: Op | None) -> list[Move]:
        """A `scan` that stacks an array anew also makes the loop around it copy that."""
        is_stacked = loop is not None and loop.loop is not None and reason.related == (loop,)
        taken = []
        for one in (loop, loop.loop) if loop and is_stacked else (loop,):
            left = self.within(one)
            taken += (ours := [move for move in left if self._explains(reason, move)])
            left[:] = [move for move in left if move not in ours]
        return taken

    def _explains(self, reason: Reason, move: Move) -> bool:
        if all(move.elements != array.size for array in reason.arrays):
            return False
        if move.copy is None:
            written = {source.stack for source in self._program.module.sources.efforts(move.op)}
            return any(op.stack in written for op in reason.rewrites)
        if reason.is_of_layout:
            return move.copy.transposes and move.copy.carry is not None
        if move.copy.transposes:  # Unless the array is built anew, that would remain.
            return len(reason.arrays) > 1
        if reason.needs_update:
            return move.copy.update is not None
        return bool(reason.rewrites) or move.copy.carry is not None


def _diagnosis(
    program: Program, group: list[tuple[Op | None, Reason, list[Move]]]
) -> Iterator[Diagnosis]:
    loop, reason, _ = max(group, key=lambda found: sum(move.bytes for move in found[2]))
    time, share = time_of(program, [move for *_, moves in group for move in moves])
    if share < _MIN_SHARE:
        return
    array, library = reason.arrays[0], program.library(reason.at)
    subject = f"`{reason.name}`" if reason.name not in ("", "buffer") else "An array"
    subject = f"An array inside {library}" if library else subject
    ours = [move for one, _, moves in group if one is loop for move in moves]
    own = [move for move in ours if loop is None or move.run is program.loop_run(loop)]
    passes = program.passes(loop) if loop else math.nan
    evidence = f"Each {'pass' if loop else 'call'} moves {size(sum(move.bytes for move in own))}"
    if (count := sum(one is loop for one, *_ in group)) > 1:
        evidence += f" for {count} such arrays"
    evidence += f", and the loop makes {passes:,.0f} passes." if passes > 0 else "."
    when = "on each pass of a loop" if loop else "in each call"
    others = [op for _, one, _ in group for op in one.related]
    yield Diagnosis(
        kind="loop-copy",
        location=program.location(reason.at),
        time=time,
        title=f"{subject} ({array}, {size(array.bytes)}) is copied {when}",
        cause=f"{reason.cause} {evidence}",
        fix=_IN_LIBRARY + reason.fix[0].lower() + reason.fix[1:] if library else reason.fix,
        saving=share if all(one.is_sure for _, one, _ in group) and not library else math.nan,
        related=tuple(program.location(op) for op in (*others[:2], loop, *others) if op),
    )
