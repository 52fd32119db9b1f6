"""The ops of a program as JAX traced them, which tell where an op with no metadata came from.

XLA drops the metadata of many products, convolutions and reductions that it rewrites. Such an op is
matched to a traced op of its kind by its sizes, and by the ops that come before and after it.
"""

from collections import defaultdict, deque
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from nbprof._program import proto
from nbprof._program.graph import Graph, Instruction
from nbprof._program.names import names_a_call, phase_of, scope_of
from nbprof._program.signatures import signature
from nbprof._program.stacks import Stacks

_PRODUCTS = ("dot_general", "conv_general", "ragged_dot")
_REDUCTIONS = ("reduce_", "argm", "cum", "select_and_")
# The opcodes that hold much work, with how the names of the primitives that can become them begin.
_MADE_FROM = {
    "dot": _PRODUCTS,
    "convolution": _PRODUCTS,
    "reduce": (*_REDUCTIONS, "dot_general"),
    "reduce-window": (*_REDUCTIONS, "dot_general"),
    "scatter": ("scatter", "select_and_scatter"),
    "gather": ("gather",),
    "sort": ("sort", "top_k", "approx_top_k"),
    "fft": ("fft",),
    "custom-call": (*_PRODUCTS, "sort", "top_k"),
}
HEAVY_OPCODES = frozenset(_MADE_FROM)
_HEAVY = tuple({start for starts in _MADE_FROM.values() for start in starts})
_MAX_NEIGHBOURS = 48
_MAX_EQUALS = 8

Position = tuple[str, str, int, int, str]
"""File, function, line, column and `Caller.callee`.

XLA takes expressions that begin together for one.
"""


class Written(NamedTuple):
    """What JAX 0.7 writes for an op into the program: see `whole_stacks/`."""

    path: tuple[Position, ...]
    route: str  # The calls, loops and branches in its name, such as `while/body/jit(f)/`.
    elements: int  # Of its first result.


class TracedOp(NamedTuple):
    path: tuple[Position, ...]  # From the compiled function inwards.
    op_name: str  # Empty for an argument of the program.
    inputs: tuple[int, ...]  # The ops that give its operands, or -1.
    sizes: tuple[int, ...]  # Of a heavy op: the elements of its result, then of its operands.
    written: Written | None = None


class Traced(NamedTuple):
    ops: list[TracedOp]
    jaxpr: bytes  # Their values and parameters: see `jaxpr/read.py`.


class Label(NamedTuple):
    """All that a profile tells ops apart by."""

    frame: int  # For an argument of the program, -1 less its number.
    scope: str = ""
    phase: str = ""


class Match(NamedTuple):
    labels: list[Label]  # Several fit equally well, if there are several.
    is_backed: bool  # By its neighbours, and by its sizes or a part of it that has metadata.


_Links = Sequence[Sequence[int]] | Mapping[int, Sequence[int]]


class _Table(NamedTuple):
    """The traced ops, by their numbers. Their messages are slow to read again and again."""

    labels: list[Label]
    heavy: dict[int, tuple[str, tuple[int, ...]]]  # The primitive, and the signature of its sizes.
    inputs: list[tuple[int, ...]]
    users: defaultdict[int, list[int]]


def is_heavy(primitive: str) -> bool:
    return primitive.startswith(_HEAVY)


def can_become(primitive: str, opcode: str) -> bool:
    """Tell whether a heavy opcode is one that XLA makes from this primitive."""
    return primitive.startswith(_MADE_FROM.get(opcode, ()))


def has_callers_metadata(op: Instruction) -> bool:
    """When XLA inlines a call, it gives the call's metadata to each op that has lost its own."""
    is_call = op.opcode in ("call", "conditional", "while")
    return not is_call and names_a_call(op.op_name)


def with_traced_ops(data: bytes, traced: Traced) -> bytes:
    """Return a module that holds its traced ops too. Their stacks go into its table of frames."""
    module = proto.parse(data)
    ops, module.jaxpr = traced
    index = module.index
    files, functions = (
        {name: at for at, name in enumerate(names, 1)} for names in (index.files, index.functions)
    )
    locations = {
        (place.file, place.function, place.line, place.column): at
        for at, place in enumerate(index.locations, 1)
    }
    frames: dict[tuple[Position, ...], int] = {(): 0}

    def number(name: str, numbers: dict[str, int], names: Any) -> int:
        if name not in numbers:
            names.append(name)
            numbers[name] = len(names)
        return numbers[name]

    def location(position: Position) -> int:
        filename, name, line, column, callee = position
        file = number(filename, files, index.files)
        function = number(name, functions, index.functions)
        if (key := (file, function, line, column)) not in locations:
            index.locations.add(file=file, function=function, line=line, column=column)
            locations[key] = len(index.locations)
        if callee:
            index.locations[locations[key] - 1].callee = callee
        return locations[key]

    def frame_of(path: tuple[Position, ...]) -> int:
        known = len(path)
        while (frame := frames.get(path[:known])) is None:
            known -= 1
        for depth in range(known, len(path)):
            index.frames.add(location=location(path[depth]), parent=frame)
            frame = frames[path[: depth + 1]] = len(index.frames)
        return frame

    for path, op_name, inputs, sizes, written in ops:
        given = [one for one in inputs if one >= 0]
        op = module.traced.add(frame=frame_of(path), op_name=op_name, inputs=given, sizes=sizes)
        if written:
            op.whole_frame = frame_of(written.path)
            op.route, op.elements = written.route, written.elements
    return bytes(module.SerializeToString())


class TracedOps:
    def __init__(self, graph: Graph, stacks: Stacks) -> None:
        self._graph, self._stacks, self._ops = graph, stacks, graph.proto.traced
        self._near: dict[str, dict[tuple[Label, bool], dict[Label, int]]] = {}
        self._sized: dict[str, dict[tuple[int, ...], set[Label]]] = {}
        self._sized_inside: dict[tuple[str, tuple[int, ...], int], set[Label]] = {}

    def match(self, op: Instruction) -> Match | None:
        """Return where an op with no metadata of its own came from, or None if nothing tells."""
        if op.opcode not in _MADE_FROM or not self._ops:
            return None
        if op.opcode not in self._near:
            self._index(op.opcode)
        sizes = signature([one.shape.elements for one in (op, *op.operands)])
        caller = self._stacks.of(op).frame
        fitting = self._fitting(op.opcode, sizes, caller)
        sides = (True, False)
        around = {(x, before) for before in sides for x in self._around(op, before)}
        votes: dict[Label, int] = {}
        for neighbour in around:
            for label, count in self._near[op.opcode].get(neighbour, {}).items():
                votes[label] = votes.get(label, 0) + count
        if caller:
            votes = {x: count for x, count in votes.items() if self._stacks.is_in(x.frame, caller)}
        scores = {one: count for one, count in votes.items() if one in fitting} or votes
        if not scores and len(fitting) <= _MAX_EQUALS:
            scores = dict.fromkeys(fitting, 0)
        most = max(scores.values(), default=0)
        best = sorted(label for label, score in scores.items() if score == most)
        if not 0 < len(best) <= _MAX_EQUALS:
            return None
        is_split = any(label == best[0] for label, _ in around)
        return Match(best, most > 0 and (best[0] in fitting or is_split))

    def _fitting(self, opcode: str, sizes: tuple[int, ...], caller: int) -> set[Label]:
        """Return the ops of these sizes, inside the call at the frame `caller` unless that is 0."""
        if (key := (opcode, sizes, caller)) not in self._sized_inside:
            sized = self._sized[opcode].get(sizes, set())
            inside = {one for one in sized if not caller or self._stacks.is_in(one.frame, caller)}
            self._sized_inside[key] = inside
        return self._sized_inside[key]

    def _index(self, opcode: str) -> None:
        """Note the sizes of the ops that can become `opcode`, and how near the others are."""
        near: defaultdict[tuple[Label, bool], dict[Label, int]] = defaultdict(dict)
        sized, (labels, heavy, inputs, users) = defaultdict(set), self._table
        for at, (primitive, sizes) in heavy.items():
            if can_become(primitive, opcode):
                sized[sizes].add(label := labels[at])
                for links, before in ((inputs, True), (users, False)):
                    for other, steps in _reach(at, links, heavy).items():
                        votes = near[labels[other], before]
                        votes[label] = max(votes.get(label, 0), 2 * _MAX_NEIGHBOURS - steps)
        self._near[opcode], self._sized[opcode] = near, sized

    @cached_property
    def _table(self) -> _Table:
        table, known = _Table([], {}, [], defaultdict(list)), dict[tuple[int, str], Label]()
        for at, op in enumerate(self._ops):
            name = op.op_name
            if not name:
                label = Label(-1 - at)
            elif (key := (op.frame, name)) in known:
                label = known[key]
            else:
                label = known[key] = Label(op.frame, scope_of(name), phase_of(name))
            table.labels.append(label)
            table.inputs.append(inputs := tuple(op.inputs[:]))
            for other in inputs:
                table.users[other].append(at)
            if sizes := op.sizes:
                table.heavy[at] = name.rpartition("/")[2], signature(sizes[:])
        return table

    @cached_property
    def _added_parameters(self) -> int:
        """Tokens and constants come before the arguments."""
        return len(self._graph.entry.parameters) - sum(not op.op_name for op in self._ops)

    def _around(self, start: Instruction, before: bool) -> Iterator[Label]:
        """Yield the labels of the nearest ops that have any, on one side of `start`."""
        step = Instruction.producers if before else Instruction.consumers
        todo, seen = deque(step(start)), set[Instruction]()
        while todo and len(seen) < _MAX_NEIGHBOURS:
            if (op := todo.popleft()) in seen:
                continue
            seen.add(op)
            if op.opcode == "parameter" and op.computation.caller is None:
                if op.parameter_number >= self._added_parameters:
                    yield Label(self._added_parameters - 1 - op.parameter_number)
            elif (frame := self._stacks.of(op).frame) and not (
                op.opcode == "constant" or has_callers_metadata(op)
            ):
                yield Label(frame, scope_of(op.op_name), phase_of(op.op_name))
            elif op.opcode not in ("dot", "convolution"):
                todo += step(op)[:_MAX_NEIGHBOURS]


def _reach(start: int, links: _Links, heavy: Container[int]) -> dict[int, int]:
    """Return the ops up to the next heavy ones, each with its distance."""
    todo, distances = [start], {start: 0}
    for at in todo:
        if at == start or at not in heavy:
            for other in links[at]:
                if len(distances) == _MAX_NEIGHBOURS:
                    return distances
                if other not in distances:
                    distances[other] = distances[at] + 1
                    todo.append(other)
    return distances
