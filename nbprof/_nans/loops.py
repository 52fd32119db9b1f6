"""Replays loops. Stretches of a long one run compiled, and op by op only if they show news."""

import functools
from collections.abc import Callable, Hashable
from typing import Any

import jax.numpy as jnp
import numpy as np

from nbprof._jax import jaxprs
from nbprof._nans import primitives
from nbprof._nans.births import Births, Place, Value
from nbprof._nans.blame import Compute, Op
from nbprof._nans.shards import Run
from nbprof._nans.values import count_bad, flaws_of

FUSED = "it does not appear when the ops run one by one, which rounds differently than fused ops"
_SHORT = 8  # Passes. A longer loop is worth compiling its body.
_STRETCH = 250  # Passes of a scan that run at once.


class Loops:
    def __init__(
        self,
        births: Births,
        run: Callable[[Any, list[Value], Place], Run],
        check_time: Callable[[], None],
    ) -> None:
        self._births, self._run, self._check_time = births, run, check_time
        self._compiled: dict[Any, Compute | None] = {}
        # The labels that some passes gave their outputs, by what went in and what came out.
        self._known: dict[Hashable, list[Value]] = {}

    def forget(self) -> None:
        self._known.clear()

    def scan(self, equation: Any, inputs: list[Value], place: Place) -> Run:
        parameters = equation.params
        constants, carry, xs = jaxprs.split_scan_operands(parameters, inputs)
        length, order = parameters["length"], -1 if parameters["reverse"] else 1
        parts = []
        for begin in range(0, length, _STRETCH)[::order]:
            end = min(begin + _STRETCH, length)
            operands = [*constants, *carry, *(x[begin:end] for x in xs)]
            passes = functools.partial(self._passes, parameters, range(begin, end), operands, place)
            if end - begin == _STRETCH < length:
                outputs = yield from self._shortcut(equation, operands, place, passes)
            else:
                outputs = yield from passes()
            carry = outputs[: len(carry)]
            parts.append(outputs[len(carry) :])
        if not parts:
            empty = [out.aval for out in equation.outvars[len(carry) :]]
            return [*carry, *(Value(np.zeros(aval.shape, aval.dtype)) for aval in empty)]
        return [*carry, *(_join("concatenate", ys) for ys in zip(*parts[::order], strict=True))]

    def while_(self, equation: Any, inputs: list[Value], place: Place) -> Run:
        parameters, count = equation.params, 0
        test, body = parameters["cond_jaxpr"], parameters["body_jaxpr"]
        middle = parameters["cond_nconsts"]
        end = middle + parameters["body_nconsts"]
        carry = inputs[end:]
        while True:
            inside, is_long = _at(place, count), count >= _SHORT
            (going,) = yield from self._pass(test, inputs[:middle] + carry, inside, is_long)
            if not going.data.any():
                return carry
            after = yield from self._pass(body, inputs[middle:end] + carry, inside, is_long)
            carry = after if going.data.all() else self._keep(going.data, after, carry, inside)
            count += 1

    def _passes(self, parameters: Any, indices: range, inputs: list[Value], place: Place) -> Run:
        constants, carry, xs = jaxprs.split_scan_operands(parameters, inputs)
        order, is_long, rows = -1 if parameters["reverse"] else 1, parameters["length"] > _SHORT, []
        for at in indices[::order]:
            operands = [*constants, *carry, *(x[at - indices.start] for x in xs)]
            outputs = yield from self._pass(parameters["jaxpr"], operands, _at(place, at), is_long)
            carry = outputs[: len(carry)]
            rows.append(outputs[len(carry) :])
        return [*carry, *(_join("stack", ys) for ys in zip(*rows[::order], strict=True))]

    def _keep(self, going: Any, new: list[Value], old: list[Value], place: Place) -> list[Value]:
        """Under vmap, the members of a batch that have finished keep their values."""

        def choose(operands: list[Any]) -> list[Any]:
            mask = going.reshape(going.shape + (1,) * (operands[0].ndim - going.ndim))
            return [_module_of(operands[0]).where(mask, *operands)]

        pairs = zip(new, old, strict=True)
        return [Op(self._births, place, "while", list(pair), choose).run()[0] for pair in pairs]

    def _pass(self, body: Any, inputs: list[Value], place: Place, is_long: bool) -> Run:
        op_by_op = functools.partial(self._run, body, inputs, place)
        return self._shortcut(body, inputs, place, op_by_op) if is_long else op_by_op()

    def _shortcut(
        self, code: Any, inputs: list[Value], place: Place, in_detail: Callable[[], Run]
    ) -> Run:
        """Run `code`, a body or a stretch of a scan, at once. If that shows news, run it again."""
        self._check_time()
        if place.in_mesh or (outputs := self._run_compiled(code, inputs)) is None:
            return (yield from in_detail())
        if not any(flaws := tuple(map(flaws_of, outputs))):
            return list(map(Value, outputs))
        causes = tuple(frozenset(map(self._cause, value.distinct())) for value in inputs)
        # Filling a buffer of NaN takes some away. When that stops, a real one has been written.
        gained = sum(map(count_bad, outputs)) - sum(count_bad(value.data) for value in inputs)
        trend = gained if -_STRETCH <= gained < 0 else np.sign(gained)
        if (key := (code, place.frames, flaws, causes, trend)) not in self._known:
            self._known[key] = yield from in_detail()
        return [
            self._births.transfer(data, like, place, FUSED)
            for data, like in zip(outputs, self._known[key], strict=True)
        ]

    def _cause(self, label: int) -> Hashable:
        birth = self._births[label]
        return birth.flaw, birth.source, birth.place.frames

    def _run_compiled(self, code: Any, inputs: list[Value]) -> list[Any] | None:
        if code not in self._compiled:
            self._compiled[code] = _compile(code)
        try:
            run = self._compiled[code]
            return run([value.data for value in inputs]) if run else None
        except Exception:  # Such as a body that needs its mesh. Op by op, it does not.
            self._compiled[code] = None
            return None


def _compile(code: Any) -> Compute | None:
    is_scan = hasattr(code, "primitive")
    if primitives.has_side_effects([code] if is_scan else code.eqns):
        return None
    if is_scan:
        stretch = code.replace(params=code.params | {"length": _STRETCH, "unroll": 1})
        return functools.partial(primitives.compute, stretch)
    return primitives.compiled(code)


def _at(place: Place, index: int) -> Place:
    return place._replace(iterations=(*place.iterations, index))


def _module_of(data: Any) -> Any:
    return np if isinstance(data, np.ndarray) else jnp


def _join(how: str, parts: tuple[Value, ...]) -> Value:
    is_bad = any(part.labels is not None for part in parts)
    labels = getattr(np, how)([part.all_labels() for part in parts]) if is_bad else None
    return Value(getattr(_module_of(parts[0].data), how)([part.data for part in parts]), labels)
