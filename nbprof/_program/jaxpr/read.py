"""Reads the jaxpr that travels inside a compiled program.

It is JSON. `ops` has a row for each traced op, in their order: its body, its operands, its results,
and its rows in `parameters` and `trails`. `values` has each value's row in `types`. A trail lists
the `steps` that an op adds to the stack of the op around it.

A file may come from anyone, so reading checks what the rules rely on to end: sizes are numbers of
a sane size, and each value is made once, before its first use.
"""

import json
import math
from collections import defaultdict
from typing import Any, NamedTuple, TypeVar

from nbprof._program.graph import UNREADABLE, Graph
from nbprof._program.jaxpr.flow import passed_in
from nbprof._program.jaxpr.graph import Body, Jaxpr, Op, Step, Value
from nbprof._program.stacks import SourceStack

_CALLS = ("jit", "closed_call", "call", "remat", "checkpoint", "custom_jvp_call", "custom_vjp_call")
_NEVER_RUN = ("matvec", "vecmat", "transpose_solve")  # A linear solve keeps them for its gradient.

_MAX_NUMBER, _MAX_AXES = 2**63, 64
_MAX_DEPTH, _MAX_STEPS = 100, 4000  # Of bodies and calls inside each other, and of a stack.
_STEP_TYPES = [str, int, str, int, int, int]

Item = TypeVar("Item")


class _Place(NamedTuple):
    number: int
    steps: tuple[Step, ...]
    stack: SourceStack


def jaxpr_of(graph: Graph) -> Jaxpr | None:
    """Return None for a program of an older file or another tool's, and for a damaged one."""
    try:
        return _Reader(graph).read() if graph.proto.jaxpr else None
    except (*UNREADABLE, AttributeError, StopIteration):
        return None


class _Reader:
    def __init__(self, graph: Graph) -> None:
        self._tables = tables = json.loads(graph.proto.jaxpr)
        self._traced = [op for op in graph.proto.traced if op.op_name]
        types = [_type(*row) for row in tables["types"]]
        self._values = [Value(*types[row]) for row in tables["values"]]
        for number, literal in tables["literals"]:
            self._values[number].literal = float(literal)
        self._parameters = list(map(_parameters, tables["parameters"]))
        steps = [_step(*row) for row in tables["steps"]]
        self._trails = [tuple(steps[row] for row in trail) for trail in tables["trails"]]
        self._ops_in, self._bodies_of = defaultdict(list), defaultdict(list)
        for number, (body, *_) in enumerate(tables["ops"]):
            self._ops_in[body].append(number)
        for number, body in enumerate(tables["bodies"]):
            if body["role"] not in _NEVER_RUN:
                self._bodies_of[body["owner"]].append(number)
        self._ops: list[Op] = []
        self._calls: list[Op] = []
        self._met: set[Value] = set()
        self._places: dict[tuple[int, int], _Place] = {}

    def read(self) -> Jaxpr:
        [entry] = self._bodies_of[-1]
        body = self._body(entry, None, _Place(0, (), ()), 0)
        return Jaxpr(body, self._ops, self._calls)

    def _body(self, number: int, owner: Op | None, place: _Place, depth: int) -> Body:
        row = self._tables["bodies"][number]
        role, function, *names = _all_of(str, [row["role"], row["function"], *row["names"]])
        body = Body(owner, role, function, names, self._new(row["parameters"]))
        for value in body.parameters:
            value.body = body
        self._add_ops(number, body, owner and owner.call, place, depth)
        body.results = self._given(row["results"])
        for value in body.results:
            value.returned_by = body
        return body

    def _add_ops(self, number: int, body: Body, call: Op | None, outer: _Place, depth: int) -> None:
        _require(depth <= _MAX_DEPTH)
        for at in self._ops_in.pop(number, ()):
            _, operands, results, parameters, trail = self._tables["ops"][at]
            traced, place = self._traced[at], self._place(outer, trail)
            name = traced.op_name
            what = name.rpartition("/")[2], name, self._parameters[parameters]
            where: tuple[tuple[Step, ...], SourceStack, int] = (
                place.steps,
                place.stack,
                traced.frame,
            )
            op = Op(*what, *where, body, call, self._given(operands), [], len(self._ops))
            inner = self._bodies_of.pop(at, ())
            if len(inner) == 1 and op.primitive.rstrip("2") in _CALLS:
                self._write_out(op, inner[0], results, place, depth + 1)
                continue
            self._ops.append(op)
            body.ops.append(op)
            for value in dict.fromkeys(op.operands):
                value.users.append(op)
            for one in inner:
                op.bodies.append(self._body(one, op, place, depth + 1))
            op.results = self._new(results)
            for value in op.results:
                value.maker = op
            for given, parameter in passed_in(op):
                parameter.outer = given
                op.passed_to.setdefault(given, []).append(parameter)

    def _write_out(
        self, call: Op, body: int, results: list[int], place: _Place, depth: int
    ) -> None:
        self._calls.append(call)
        row = self._tables["bodies"][body]
        for at, value in zip(row["parameters"][::-1], call.operands[::-1], strict=False):
            self._values[at] = value
        first = len(self._ops)
        self._add_ops(body, call.body, call, place, depth)
        call.inlined, call.results = self._ops[first:], self._given(row["results"])
        for at, value in zip(results, call.results, strict=True):
            self._values[at] = value

    def _place(self, outer: _Place, trail: int) -> _Place:
        if (place := self._places.get(key := (outer.number, trail))) is None:
            own = self._trails[trail]
            _require(len(outer.steps) + len(own) <= _MAX_STEPS)
            stack = outer.stack + tuple([step[:3] for step in own])
            place = self._places[key] = _Place(len(self._places) + 1, outer.steps + own, stack)
        return place

    def _given(self, numbers: list[int]) -> list[Value]:
        values = [self._values[number] for number in numbers]
        self._met.update(values)
        return values

    def _new(self, numbers: list[int]) -> list[Value]:
        known = len(self._met)
        values = self._given(numbers)
        _require(len(self._met) == known + len(values))
        return values


def _type(dtype: str, itemsize: int, shape: list[int]) -> tuple[str, int, tuple[int, ...]]:
    _require(isinstance(dtype, str) and len(shape) <= _MAX_AXES)
    _require(all(map(_is_count, (itemsize, *shape))) and math.prod(shape) < _MAX_NUMBER)
    return dtype, itemsize, tuple(shape)


def _parameters(text: str) -> dict[str, Any]:
    found: dict[str, Any] = json.loads(text)
    _require(_is_count(found.get("length", 0)))
    return found


def _step(*row: Any) -> Step:
    *place, entered = row
    _require(list(map(type, place)) == _STEP_TYPES)
    return Step._make([*place, tuple(_all_of(str, entered))])


def _all_of(kind: type[Item], items: list[Any]) -> list[Item]:
    _require(all(isinstance(item, kind) for item in items))
    return items


def _is_count(number: object) -> bool:
    return isinstance(number, int) and 0 <= number < _MAX_NUMBER


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("The jaxpr is damaged.")
