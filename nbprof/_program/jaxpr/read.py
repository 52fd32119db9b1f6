"""Reads the jaxpr that travels inside a compiled program.

It is JSON. `ops` has a row for each traced op, in their order: its body, its operands, its results,
and its rows in `parameters` and `trails`. `values` has each value's row in `types`. A trail lists
the `steps` that an op adds to the stack of the op around it.
"""

import json
from collections import defaultdict
from typing import Any

from nbprof._program.graph import UNREADABLE, Graph
from nbprof._program.jaxpr.graph import Body, Jaxpr, Op, Step, Value

_CALLS = ("jit", "closed_call", "call", "remat", "checkpoint", "custom_jvp_call", "custom_vjp_call")
_NEVER_RUN = ("matvec", "vecmat", "transpose_solve")  # A linear solve keeps them for its gradient.


def jaxpr_of(graph: Graph) -> Jaxpr | None:
    """Return None for a program of an older file or another tool's, and for a damaged one."""
    try:
        return _Reader(graph).read() if graph.proto.jaxpr else None
    except (*UNREADABLE, AttributeError):
        return None


class _Reader:
    def __init__(self, graph: Graph) -> None:
        self._tables = tables = json.loads(graph.proto.jaxpr)
        self._traced = [op for op in graph.proto.traced if op.op_name]
        types = [(dtype, size, tuple(shape)) for dtype, size, shape in tables["types"]]
        self._values = [Value(*types[row]) for row in tables["values"]]
        for number, literal in tables["literals"]:
            self._values[number].literal = literal
        self._parameters = list(map(json.loads, tables["parameters"]))
        steps = [Step._make([*place, tuple(entered)]) for *place, entered in tables["steps"]]
        self._trails = [tuple(steps[row] for row in trail) for trail in tables["trails"]]
        self._ops_in, self._bodies_of = defaultdict(list), defaultdict(list)
        for number, (body, *_) in enumerate(tables["ops"]):
            self._ops_in[body].append(number)
        for number, body in enumerate(tables["bodies"]):
            if body["role"] not in _NEVER_RUN:
                self._bodies_of[body["owner"]].append(number)
        self._ops: list[Op] = []
        self._calls: list[Op] = []

    def read(self) -> Jaxpr:
        [entry] = self._bodies_of[-1]
        return Jaxpr(self._body(entry, None), self._ops, self._calls)

    def _body(self, number: int, owner: Op | None) -> Body:
        row = self._tables["bodies"][number]
        body = Body(owner, row["role"], row["function"], row["names"])
        body.parameters = self._values_at(row["parameters"])
        for value in body.parameters:
            value.body = body
        self._add_ops(number, body, owner and owner.call, owner.steps if owner else ())
        body.results = self._values_at(row["results"])
        for value in body.results:
            value.returned_by = body
        return body

    def _add_ops(self, number: int, body: Body, call: Op | None, outer: tuple[Step, ...]) -> None:
        for at in self._ops_in.pop(number, ()):
            _, operands, results, parameters, trail = self._tables["ops"][at]
            name, steps = self._traced[at].op_name, outer + self._trails[trail]
            op = Op(
                *(name.rpartition("/")[2], name, self._parameters[parameters], steps),
                *(self._traced[at].frame, body, call),
                *(self._values_at(operands), self._values_at(results)),
            )
            inner = self._bodies_of.pop(at, [])
            if op.primitive.rstrip("2") in _CALLS and len(inner) == 1:
                self._write_out(op, self._tables["bodies"][inner[0]], inner[0], results)
                continue
            self._ops.append(op)
            body.ops.append(op)
            for value in dict.fromkeys(op.operands):
                value.users.append(op)
            for value in op.results:
                value.maker = op
            op.bodies = [self._body(one, op) for one in inner]

    def _write_out(self, call: Op, row: dict[str, Any], number: int, results: list[int]) -> None:
        self._calls.append(call)
        for at, value in zip(row["parameters"][::-1], call.operands[::-1], strict=False):
            self._values[at] = value
        first = len(self._ops)
        self._add_ops(number, call.body, call, call.steps)
        call.inlined, call.results = self._ops[first:], self._values_at(row["results"])
        for at, value in zip(results, call.results, strict=True):
            self._values[at] = value

    def _values_at(self, numbers: list[int]) -> list[Value]:
        return [self._values[number] for number in numbers]
