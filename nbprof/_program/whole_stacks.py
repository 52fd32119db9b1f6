"""Gives the ops of a program from JAX 0.7 the frames of the traced ops that they came from.

That JAX writes an op with the last ten frames of the stack that first traced it. A jitted function,
such as `jnp.where`, is traced once for all its calls, so that stack may be of another line or of
another program. Each traced op holds it too, beside its true one. Where several hold the same, the
ops before and after tell which is meant.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from nbprof._program.graph import Computation, Graph, Instruction
from nbprof._program.names import phase_of, scope_of
from nbprof._program.opcodes import CONTROL

Chain = tuple[int, ...]
"""Of the module's locations, outermost first."""

_MAX_NEIGHBOURS = 48
_WITH_BODIES = ("scan", "while", "cond")
# JAX puts these before an op that needs them, under that op's name.
_PREPARING = ("bitcast", "broadcast", "convert", "copy", "reshape", "transpose")
# These are lowered once for all their calls, so they have the stack of any one.
_RANDOM = re.compile(r"threefry_(split|fold_in|seed)")
_CUMULATIVE = "cum"


class _Label(NamedTuple):
    frame: int  # For an argument of the program, -1 less its number.
    primitive: str = ""
    scope: str = ""
    phase: str = ""


_Labels = frozenset[_Label]


def _label(frame: int, op_name: str) -> _Label:
    return _Label(frame, op_name.rpartition("/")[2], scope_of(op_name), phase_of(op_name))


def give_traced_frames(graph: Graph, chain_of: Callable[[int], Chain]) -> set[Instruction]:
    """Change the frames of the ops in `graph`, and return the ops for which that was a guess."""
    if not any(op.whole_frame and op.frame for op in graph.proto.traced):
        return set()
    matching = _Matching(graph, chain_of)
    if not matching.fits:  # It came from the persistent cache, and its source has moved.
        return set()
    for computation in reversed(graph.computations.values()):
        if not computation.fusion:
            matching.settle(computation)
    guessed = set()
    for op, labels in matching.labels.items():
        frames = {label.frame for label in labels}
        if not frames:
            op.frame, op.is_located = 0, False
        elif frame := min(frames - {0}, default=0):
            op.frame = frame
            if len(frames) > 1 or op in matching.by_name_alone:
                guessed.add(op)
    return guessed


class _Matching:
    def __init__(self, graph: Graph, chain_of: Callable[[int], Chain]) -> None:
        self._chain_of, self._traced = chain_of, _Traced(graph, chain_of)
        self._added_parameters = len(graph.entry.parameters) - self._traced.arguments
        self.labels: dict[Instruction, _Labels] = {}  # Those that an op may still have.
        self.by_name_alone: set[Instruction] = set()
        self._parts: set[Instruction] = set()  # Of what one traced op was expanded to.
        candidates = cache(self._candidates)
        for op in graph.instructions.values():
            if op.frame:
                self.labels[op], has_stack, has_name = candidates(op.frame, op.op_name)
                if not has_stack:
                    self.by_name_alone.add(op)
                if not has_name:
                    self._parts.add(op)
        self.fits = len(self.by_name_alone) < len(self.labels)

    def _candidates(self, frame: int, op_name: str) -> tuple[_Labels, bool, bool]:
        """Return the traced ops that fit, and whether they have that stack and that name."""
        own, traced = _label(0, op_name), self._traced
        if random := _RANDOM.search(op_name):
            return _alike(traced.of_primitive[f"random_{random[1]}"], own), True, False
        found = traced.written_at(frame)
        if named := frozenset(x for x in found if x[1:] == own[1:]):
            return named, True, True
        if not found:
            named = frozenset(x for x in traced.of_primitive[own.primitive] if x[1:] == own[1:])
            return named, False, True
        shared = {x.primitive for x in found if x.primitive.startswith(_CUMULATIVE)}
        return _alike(found.union(*map(traced.of_primitive.__getitem__, shared)), own), True, False

    def settle(self, computation: Computation) -> None:
        """Narrow down the ops of a computation, once that has been done for its caller."""
        ops = [op for op in _unfused(computation) if op in self.labels]
        if caller := self._caller(computation):
            self._keep_inside(caller, ops)
        plain = [op for op in ops if op.opcode != "fusion"]
        for order in (plain, plain[::-1], plain):
            for op in order:
                if _is_open(self.labels[op]):
                    self._narrow(op)
        for op in ops:
            if op.opcode == "fusion":  # It has the metadata of one of its ops.
                same = (x for x in op.inner if (x.frame, x.op_name) == (op.frame, op.op_name))
                self.labels[op] = self.labels[next(same, op)]

    def _caller(self, computation: Computation) -> Instruction | None:
        caller = computation.caller
        while caller and not self.labels.get(caller):
            caller = caller.computation.caller
        return caller

    def _keep_inside(self, caller: Instruction, ops: list[Instruction]) -> None:
        outer = self.labels[caller]
        if caller.opcode in CONTROL and not any(x.primitive in _WITH_BODIES for x in outer):
            # A loop that JAX made for one op, as for random bits, has no lines of its own.
            self.labels.update(dict.fromkeys(ops, outer))
            self._parts.update(ops)
            if caller not in self.by_name_alone:
                self.by_name_alone.difference_update(ops)
            return
        starts = {self._chain_of(x.frame) for x in outer}

        @cache
        def inside(labels: _Labels) -> _Labels:
            chains = ((x, self._chain_of(x.frame)) for x in labels)
            return frozenset(x for x, own in chains if any(own[: len(s)] == s for s in starts))

        for op in ops:
            self.labels[op] = inside(self.labels[op]) or self.labels[op]

    def _narrow(self, op: Instruction) -> None:
        labels, votes = self.labels[op], defaultdict[int, float](float)
        for before in (True, False):
            for other, known in self._around(op, before):
                is_prepared = (other if before else op).opcode in _PREPARING
                # Twice the same op in a row is more often two calls than one.
                own_steps = 0 if is_prepared or op in self._parts else 1.5
                for frame, vote in self._traced.nearness(labels, known, before, own_steps).items():
                    votes[frame] += vote
        if votes:
            most = max(votes.values())
            self.labels[op] = frozenset(x for x in labels if votes[x.frame] == most)

    def _around(self, start: Instruction, before: bool) -> Iterator[tuple[Instruction, _Labels]]:
        """Yield the nearest ops that have labels, on one side of `start`."""
        step = Instruction.producers if before else Instruction.consumers
        todo, seen = deque(step(start)[:_MAX_NEIGHBOURS]), set[Instruction]()
        while todo and len(seen) < _MAX_NEIGHBOURS:
            if (op := todo.popleft()) in seen or op.opcode == "constant":
                continue
            seen.add(op)
            # The parts of two calls in a row would all follow the first.
            is_alike = op in self._parts and start in self._parts and op.frame == start.frame
            if op.opcode == "parameter" and op.computation.caller is None:
                yield op, frozenset([_Label(self._added_parameters - 1 - op.parameter_number)])
            elif (labels := self.labels.get(op)) and not is_alike and not _is_filled(op):
                yield op, labels
            else:
                todo += step(op)[:_MAX_NEIGHBOURS]


class _Traced:
    """The traced ops, with those that a profile does not tell apart as one."""

    def __init__(self, graph: Graph, chain_of: Callable[[int], Chain]) -> None:
        self._chain_of, self.arguments = chain_of, 0
        self.of_primitive = defaultdict[str, set[_Label]](set)
        self._links = {side: defaultdict[_Label, dict[_Label, None]](dict) for side in (0, 1)}
        written, labels, label_of = (
            defaultdict[int, set[_Label]](set),
            list[_Label](),
            cache(_label),
        )
        for at, op in enumerate(graph.proto.traced):
            labels.append(
                label := label_of(op.frame, op.op_name) if op.op_name else _Label(-1 - at)
            )
            self.arguments += not op.op_name
            written[op.whole_frame].add(label)
            self.of_primitive[label.primitive].add(label)
            for other in op.inputs:
                self._links[True][labels[other]][label] = None
                self._links[False][label][labels[other]] = None
        self._by_end = defaultdict[Chain, list[tuple[Chain, set[_Label]]]](list)
        for frame in written.keys() - {0}:
            self._by_end[chain_of(frame)[-1:]].append((chain_of(frame), written[frame]))
        self._files = {at: one.file for at, one in enumerate(graph.proto.index.locations, 1)}
        self._written_files = {self._files[at] for frame in written for at in chain_of(frame)}
        self.written_at, self.nearness = cache(self._written_at), cache(self._nearness)
        self._reached = cache(self._reach)

    def _written_at(self, frame: int) -> _Labels:
        # The traced ops lack nbprof's own frames, which a program may have among its ten.
        chain = tuple(at for at in self._chain_of(frame) if self._files[at] in self._written_files)
        ending = self._by_end.get(chain[-1:], ())
        return frozenset(x for whole, own in ending if whole[-len(chain) :] == chain for x in own)

    def _nearness(
        self, labels: _Labels, neighbour: _Labels, is_before: bool, own_steps: float
    ) -> dict[int, float]:
        """Return how near the frames of `labels` are to an op that is one of `neighbour`."""
        found: dict[int, float] = {}
        for start in neighbour:
            for label, steps in self._reached(start, is_before).items():
                if label in labels:
                    vote = 2 * _MAX_NEIGHBOURS - (steps or own_steps)
                    found[label.frame] = max(found.get(label.frame, 0), vote)
        return found

    def _reach(self, start: _Label, forwards: bool) -> dict[_Label, int]:
        todo, distances = [start], {start: 0}
        for label in todo:
            for other in self._links[forwards].get(label, ()):
                if len(distances) == _MAX_NEIGHBOURS:
                    return distances
                if other not in distances:
                    distances[other] = distances[label] + 1
                    todo.append(other)
        return distances


def _alike(labels: Iterable[_Label], own: _Label) -> _Labels:
    """Return those with the scope and the phase of `own`, or else with its phase, or else all."""
    found = frozenset(labels)
    found = frozenset(x for x in found if x.phase == own.phase) or found
    return frozenset(x for x in found if x.scope == own.scope) or found


def _is_open(labels: _Labels) -> bool:
    first = next(iter(labels), None)
    return first is not None and any(x.frame != first.frame for x in labels)


def _is_filled(op: Instruction) -> bool:
    """XLA keeps one array of a constant for all the calls that ask for it."""
    return op.opcode == "broadcast" and op.operands[0].opcode == "constant"


def _unfused(computation: Computation) -> Iterator[Instruction]:
    """Yield its ops in order, each fusion after the ops inside it."""
    for op in computation.instructions:
        if op.opcode == "fusion":
            yield from _unfused(op.called[0])
        yield op
