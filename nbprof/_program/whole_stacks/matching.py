"""Narrows down which traced op each op of a program from JAX 0.7 came from."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cache

from nbprof._program.graph import NO_WORK, Computation, Graph, Instruction
from nbprof._program.names import names_a_call, phase_of, scope_of
from nbprof._program.opcodes import CONTROL
from nbprof._program.signatures import signature
from nbprof._program.whole_stacks import neighbours
from nbprof._program.whole_stacks.labels import MAX_NEIGHBOURS, Label, Labelled, Labels

_MAX_EQUALS = 16  # A neighbour that may be any of more says too little.
_NEAR = 4  # Steps. XLA removes some of the ops between two traced ones.
_MARGIN = 3  # Steps too, by which an op of another line has to be farther.
_WITH_BODIES = ("scan", "while", "cond")
_IN_BODY = re.compile(r"(?<![^/])(?:while|cond)/")
_ROUTE = re.compile(r"jit\([^()]*\)|while/(?:body|cond)|branch_\d+_fun")
# JAX puts these before an op that needs them, under that op's name.
_PREPARING = ("bitcast", "broadcast", "convert", "copy", "reshape", "transpose")
# These are lowered once for all their calls, so they have the stack of any one.
RANDOM = re.compile(r"threefry_(split|fold_in|seed)")
_CUMULATIVE = "cum"


class Matching:
    def __init__(self, graph: Graph, traced: Labelled) -> None:
        self.labels: dict[Instruction, Labels] = {}  # Those that fit an op best.
        self.by_name_alone: set[Instruction] = set()
        self.doubtful: set[Instruction] = set()  # Their neighbours do not agree.
        self._traced, self._is_one_place = traced, cache(_is_one_place)
        self._added_parameters = len(graph.entry.parameters) - traced.arguments
        self._parts: set[Instruction] = set()  # Of what one traced op was expanded to.
        ops = [op for op in graph.instructions.values() if op.frame and _names_itself(op)]
        self._named = {op.op_name.rpartition("/")[2] for op in ops}
        self._nearness, self._inside = cache(self._find_nearness), cache(self._find_inside)
        by_name, by_size = cache(self._by_name), cache(_by_size)
        for op in ops:
            labels, has_name = by_name(op.frame, op.op_name)
            if not has_name:
                self._parts.add(op)
                if RANDOM.search(op.op_name) and not self._is_one_place(labels):
                    self.by_name_alone.add(op)
            elif not traced.written_at(op.frame):
                self.by_name_alone.add(op)
            if has_name and len(labels) > 1 and op.opcode not in CONTROL:
                labels = by_size(labels, signature([x.shape.elements for x in (op, *op.operands)]))
            self.labels[op] = labels
        for computation in reversed(graph.computations.values()):  # Callers come first.
            if not computation.fusion:
                self._settle(computation)

    def _by_name(self, frame: int, op_name: str) -> tuple[Labels, bool]:
        """Return the traced ops that fit, and whether the op is named after them."""
        primitive, scope, phase = op_name.rpartition("/")[2], scope_of(op_name), phase_of(op_name)
        of_primitive, found = self._traced.of_primitive, self._traced.written_at(frame)
        route = "".join(f"{step}/" for step in _ROUTE.findall(op_name)[1:])
        if random := RANDOM.search(op_name):
            own = op_name[: random.end()] + ")/"  # The rest names the function of the first call.
            alike = _alike(of_primitive[f"random_{random[1]}"], scope_of(own), phase, route)
            inside = "".join(f"{step}/" for step in _ROUTE.findall(own)[1:-1])
            return frozenset(x for x in alike if x.route == inside) or alike, False
        names = ("while", "scan") if primitive == "while" else (primitive,)
        named = frozenset(
            label
            for label in found or [one for name in names for one in of_primitive[name]]
            if label.primitive in names and (label.scope, label.phase) == (scope, phase)
        )
        if named or not found:
            return frozenset(x for x in named if x.route == route) or named, True
        # It is a part of an op that has left its name nowhere.
        unnamed = {label for label in found if label.primitive not in self._named}
        for name in {x.primitive for x in unnamed if x.primitive.startswith(_CUMULATIVE)}:
            unnamed |= of_primitive[name]
        if not op_name.startswith("jit(") and (
            bare := {x for x in unnamed if x.primitive != "jit"}
        ):
            return frozenset(bare), False  # Such a name tells no route, scope or phase.
        return _alike(unnamed or found, scope, phase, route), False

    def _settle(self, computation: Computation) -> None:
        ops = [op for op in _unfused(computation) if op in self.labels]
        caller = computation.caller
        while caller and not self.labels.get(caller):
            caller = caller.computation.caller
        if caller:
            self._keep_inside(caller, ops)
        fitting = {op: self.labels[op] for op in ops if op.opcode != "fusion"}
        unsure = [op for op, labels in fitting.items() if len(labels) > 1]
        for op in unsure:  # Its consumers have had no turn yet.
            self._choose(op, fitting[op], [True])
        for op in (*reversed(unsure), *unsure):
            self._choose(op, fitting[op], [True, False])
        for op in ops:
            if op.opcode == "fusion":  # It has the metadata of one of its ops.
                same = (x for x in op.inner if (x.frame, x.op_name) == (op.frame, op.op_name))
                if (inner := next(same, op)) in self.labels:
                    self.labels[op] = self.labels[inner]
                    self.doubtful |= {op} if inner in self.doubtful else set()

    def _keep_inside(self, caller: Instruction, ops: list[Instruction]) -> None:
        outer, is_control = self.labels[caller], caller.opcode in CONTROL
        # A loop that JAX made for one op, as for random bits, has no lines of its own.
        is_expanded = is_control and not any(x.primitive in _WITH_BODIES for x in outer)
        for op in ops:
            if not is_expanded and (inside := self._inside(self.labels[op], outer)):
                self.labels[op] = inside
            elif is_expanded or (is_control and _IN_BODY.search(op.op_name)):
                self.labels[op] = outer  # The counter of a `scan`, for one.
                self._parts.add(op)
                if caller not in self.by_name_alone:
                    self.by_name_alone.discard(op)

    def _find_inside(self, labels: Labels, outer: Labels) -> Labels:
        chain_of = self._traced.chain_of
        starts = {chain_of(x.frame) for x in outer}
        return frozenset(x for x in labels if any(chain_of(x.frame)[: len(s)] == s for s in starts))

    def _choose(self, op: Instruction, labels: Labels, sides: list[bool]) -> None:
        """Keep those of `labels` that are nearest to the labels of the op's neighbours."""
        ballots = []
        for before in sides:
            for other, known in self._around(op, before):
                is_prepared = (other if before else op).opcode in _PREPARING
                # Twice the same op in a row is more often two calls than one.
                own_steps = 0 if is_prepared and other.op_name == op.op_name else 1.5
                if len(known) <= _MAX_EQUALS:
                    ballots.append(self._nearness(labels, known, before, own_steps))
        votes = defaultdict[Label, float](float)
        for ballot in ballots:
            for label, vote in ballot.items():
                votes[label] += vote
        most = max(votes.values(), default=0)
        self.labels[op] = frozenset(x for x, vote in votes.items() if vote == most) or labels
        is_backed = most >= len(ballots) * (2 * MAX_NEIGHBOURS - _NEAR)
        is_clear = len({x.frame for x, vote in votes.items() if vote > most - _MARGIN}) == 1
        if (is_backed and is_clear) or self._is_one_place(labels):
            self.doubtful.discard(op)
        else:
            self.doubtful.add(op)

    def _find_nearness(
        self, labels: Labels, neighbour: Labels, is_before: bool, own_steps: float
    ) -> dict[Label, float]:
        """Return how near each of `labels` is to an op that is one of `neighbour`."""
        found: dict[Label, float] = {}
        for start in neighbour:
            for label, steps in self._traced.reached(start, is_before).items():
                if label in labels:
                    vote = 2 * MAX_NEIGHBOURS - (steps or own_steps)
                    found[label] = max(found.get(label, 0), vote)
        return found

    def _around(self, start: Instruction, before: bool) -> Iterator[tuple[Instruction, Labels]]:
        """Yield the nearest ops that have labels, on one side of `start`."""
        step = neighbours.producers if before else neighbours.consumers
        todo, seen = deque(step(start)[:MAX_NEIGHBOURS]), set[Instruction]()
        while todo and len(seen) < MAX_NEIGHBOURS:
            if (op := todo.popleft()) in seen or _is_constant(op):
                continue
            seen.add(op)
            # The parts of two calls in a row would all follow the first.
            is_alike = op in self._parts and start in self._parts
            if op.opcode == "parameter" and op.computation.caller is None:
                yield op, frozenset([Label(self._added_parameters - 1 - op.parameter_number)])
            elif (labels := self.labels.get(op)) and not is_alike:
                yield op, labels
            else:
                todo += step(op)[:MAX_NEIGHBOURS]


def _names_itself(op: Instruction) -> bool:
    """XLA gives the metadata of a call or a loop to other ops too."""
    if op.opcode in CONTROL:
        return True
    is_passing = op.opcode in NO_WORK - {"bitcast"} or op.opcode == "opt-barrier"
    return not is_passing and not names_a_call(op.op_name)


def _is_constant(op: Instruction) -> bool:
    """XLA keeps one array of a constant for all the ops that ask for it."""
    return (op.operands[0] if op.opcode == "broadcast" else op).opcode == "constant"


def _alike(labels: Iterable[Label], scope: str, phase: str, route: str) -> Labels:
    """Return those that an op with this name may be a part of, as far as there are any."""
    found = frozenset(labels)
    found = frozenset(x for x in found if route.startswith(x.route)) or found
    found = frozenset(x for x in found if x.phase == phase) or found
    return frozenset(x for x in found if x.scope == scope) or found


def _is_one_place(labels: Labels) -> bool:
    return len({label.frame for label in labels}) == 1


def _by_size(labels: Labels, sizes: tuple[int, ...]) -> Labels:
    found = frozenset(x for x in labels if x.elements == sizes[0]) or labels
    return frozenset(x for x in found if x.sizes == sizes) or found


def _unfused(computation: Computation) -> Iterator[Instruction]:
    """Yield its ops in order, each fusion after the ops inside it."""
    for op in computation.instructions:
        if op.opcode == "fusion":
            yield from _unfused(op.called[0])
        yield op
