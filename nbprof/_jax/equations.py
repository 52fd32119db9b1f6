"""Writes a jaxpr down as plain data, in the format that `_program/jaxpr/read.py` describes."""

import enum
import json
import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from nbprof._jax.jaxprs import is_literal, split_scan_operands

_MAX_ITEMS = 64  # Of a parameter that is a sequence.
_OF_CALLS = ("name", "donated_invars")  # The other parameters of a `jit` are long and of no use.


class Scope(NamedTuple):
    """A body whose equations are being added."""

    number: int
    values: dict[Any, int]


class _Numbered(dict[Any, int]):
    def number(self, item: Hashable) -> int:
        return self.setdefault(item, len(self))


class Equations:
    def __init__(self) -> None:
        self._types, self._parameters = _Numbered(), _Numbered()
        self._steps, self._trails = _Numbered(), _Numbered()
        self._type_of: dict[int, int] = {}  # By the id of an abstract value, which the jaxpr holds.
        self._parameters_of: dict[Hashable, int] = {}  # Likewise.
        self._values: list[int] = []
        self._literals: dict[int, float] = {}
        self._ops: list[tuple[Any, ...]] = []
        self._bodies: list[dict[str, Any]] = []

    def trail(self, steps: Sequence[Hashable]) -> int:
        """Return the number for the frames that an op adds to those of the op around it."""
        return self._trails.number(tuple(map(self._steps.number, steps)))

    def open(self, jaxpr: Any, owner: int, role: str) -> Scope:
        """Begin a body of the op `owner`, or with -1 the program itself."""
        scope, info = Scope(len(self._bodies), {}), getattr(jaxpr, "debug_info", None)
        self._new(scope, jaxpr.constvars)
        self._bodies.append(
            {
                "owner": owner,
                "role": role,
                "function": str(getattr(info, "func_src_info", "")),
                "names": [str(name or "") for name in getattr(info, "arg_names", None) or ()],
                "parameters": self._new(scope, jaxpr.invars),
            }
        )
        return scope

    def close(self, scope: Scope, jaxpr: Any) -> None:
        self._bodies[scope.number]["results"] = self._given(scope, jaxpr.outvars)

    def add(self, scope: Scope, equation: Any, trail: int) -> int:
        key = (equation.primitive, *equation.params, *map(id, equation.params.values()))
        if (parameters := self._parameters_of.get(key)) is None:
            parameters = self._parameters.number(json.dumps(_parameters(equation)))
            self._parameters_of[key] = parameters
        operands, results = self._given(scope, equation.invars), self._new(scope, equation.outvars)
        self._ops.append((scope.number, operands, results, parameters, trail))
        return len(self._ops) - 1

    def data(self) -> bytes:
        tables = {
            "types": list(self._types),
            "values": self._values,
            "literals": list(self._literals.items()),
            "parameters": list(self._parameters),
            "steps": list(self._steps),
            "trails": list(self._trails),
            "ops": self._ops,
            "bodies": self._bodies,
        }
        return json.dumps(tables, separators=(",", ":")).encode()

    def _new(self, scope: Scope, variables: Sequence[Any]) -> list[int]:
        numbers = [self._value(variable.aval) for variable in variables]
        scope.values.update(zip(variables, numbers, strict=True))
        return numbers

    def _given(self, scope: Scope, atoms: Sequence[Any]) -> list[int]:
        return [self._literal(x) if is_literal(x) else scope.values[x] for x in atoms]

    def _literal(self, literal: Any) -> int:
        number = self._value(literal.aval)
        value = getattr(literal.val, "val", literal.val)  # JAX 0.7 wraps an array once more.
        is_number = isinstance(value, int | float | np.generic | np.ndarray)
        if is_number and literal.aval.shape == () and not np.iscomplexobj(value):
            self._literals[number] = float(value)
        return number

    def _value(self, aval: Any) -> int:
        if (number := self._type_of.get(id(aval))) is None:
            dtype, shape = getattr(aval, "dtype", ""), tuple(map(int, getattr(aval, "shape", ())))
            described = str(dtype), getattr(dtype, "itemsize", 0), shape
            number = self._type_of[id(aval)] = self._types.number(described)
        self._values.append(number)
        return len(self._values) - 1


def role_of(jaxpr: Any, parameters: dict[str, Any]) -> str:
    """Return the name of the parameter that holds `jaxpr`, or that of its field there."""
    for name, parameter in parameters.items():
        items = parameter if isinstance(parameter, tuple) else (parameter,)
        for at, item in enumerate(items):
            if item is jaxpr:
                return str(getattr(parameter, "_fields", [name] * len(items))[at])
    return ""


def _parameters(equation: Any) -> dict[str, Any]:
    name, given = equation.primitive.name, equation.params
    if name == "jit":
        given = {key: given.get(key) for key in _OF_CALLS}
    found = {key: plain for key, value in given.items() if (plain := _plain(value)) is not None}
    if name == "scan":  # The versions of JAX say this in different ways.
        constants, carry, _ = split_scan_operands(given, list(equation.invars))
        found |= {"num_consts": len(constants), "num_carry": len(carry)}
    return found


def _plain(value: Any) -> Any:
    """Return what JSON can hold of a parameter, or None."""
    if isinstance(value, enum.Enum):
        return value.name
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, np.integer):
        return int(value)
    if isinstance(value, np.dtype):
        return str(value)
    if isinstance(value, tuple | list) and len(value) <= _MAX_ITEMS:
        items, fields = list(map(_plain, value)), getattr(value, "_fields", None)
        return dict(zip(fields, items, strict=True)) if fields else items
    return None
