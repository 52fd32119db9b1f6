"""Runs a traced program again op by op, and labels each bad element with its birth."""

import functools
from collections.abc import Callable, Hashable
from time import perf_counter
from typing import Any

import jax.numpy as jnp
import numpy as np

from nbprof._capture.nans import jaxprs, primitives, shards
from nbprof._capture.nans.births import Births, Place, Value
from nbprof._capture.nans.blame import Op
from nbprof._capture.nans.callbacks import Answers
from nbprof._capture.nans.primitives import Unreplayable
from nbprof._capture.nans.shards import Meeting, Run
from nbprof._capture.nans.values import INF, NAN, flawed, flaws_of, operand
from nbprof._events import raw_frames

MAX_SECONDS = 60
_CALLS = frozenset(
    """checkpoint closed_call core_call custom_jvp_call custom_vjp_call custom_vmap_call
    eval_jaxpr jit remat remat2""".split()  # noqa: SIM905
)
_SHORT_LOOP = 8  # Passes. A longer loop is worth compiling its body.


class Replay:
    def __init__(self, births: Births) -> None:
        self._births = births
        self._deadline = perf_counter() + MAX_SECONDS
        self._answers = Answers([])
        self._needed = functools.cache(primitives.needed)
        self._compiled: dict[Any, Any] = {}
        # The labels that a loop's body gave its outputs, by what went in and came out.
        self._passes: dict[Hashable, list[Value]] = {}
        self._control: dict[str, Callable[[Any, list[Value], Place], Run]] = {
            "cond": self._cond,
            "scan": self._scan,
            "while": self._while,
        }

    def run(self, jaxpr: Any, inputs: list[Value], place: Place, answers: Answers) -> list[Value]:
        """Return the outputs of a closed `jaxpr`. `inputs` begin with its constants."""
        self._answers = answers
        self._passes.clear()
        try:
            next(self._jaxpr(jaxpr.jaxpr, inputs, place))
        except StopIteration as end:
            return list(end.value)
        raise Unreplayable("it has a collective outside a shard_map")

    def _closed(self, jaxpr: Any, inputs: list[Value], place: Place) -> Run:
        constants = [
            self._births.label(operand(value, variable.aval), "constant", place)
            for variable, value in zip(jaxpr.constvars, getattr(jaxpr, "consts", ()), strict=True)
        ]
        return self._jaxpr(getattr(jaxpr, "jaxpr", jaxpr), constants + inputs, place)

    def _jaxpr(self, jaxpr: Any, inputs: list[Value], outer: Place) -> Run:
        values = dict(zip([*jaxpr.constvars, *jaxpr.invars], inputs, strict=True))

        def read(atom: Any, place: Place) -> Value:
            if jaxprs.is_literal(atom):
                source = "constant" if atom.aval.shape else "literal"
                return self._births.label(operand(atom.val, atom.aval), source, place)
            value = values[atom]
            for birth in map(self._births.__getitem__, value.distinct() if outer_is_new else ()):
                # A constant has no line of its own, so it gets that of its first use.
                if birth.source == "constant" and birth.place is outer:
                    birth.place = place
            return value

        outer_is_new = any(value.labels is not None for value in inputs[: len(jaxpr.constvars)])
        for equation, last_used in self._needed(jaxpr):
            self._check_time()
            stack, backward = jaxprs.source_of(equation.source_info)
            place = outer.inside(raw_frames(stack or ()), backward)
            operands = [read(atom, place) for atom in equation.invars]
            outputs = yield from self._equation(equation, operands, place)
            values.update(zip(equation.outvars, outputs, strict=True))
            for variable in last_used:
                del values[variable]
        return [read(atom, outer) for atom in jaxpr.outvars]

    def _equation(self, equation: Any, inputs: list[Value], place: Place) -> Run:
        name, parameters = equation.primitive.name, equation.params
        if name in primitives.IDENTITIES:
            return inputs
        if name in self._control:
            return (yield from self._control[name](equation, inputs, place))
        if name in _CALLS:
            inner = next(parameters[k] for k in ("jaxpr", "call_jaxpr", "call") if k in parameters)
            return (yield from self._closed(inner, inputs, place))
        if name == "shard_map":
            inside = place._replace(in_mesh=True)
            start = functools.partial(self._closed, parameters["jaxpr"], place=inside)
            return shards.run_on_mesh(equation, inputs, self._births, start)
        if shards.is_collective(name):
            return (yield Meeting(equation, inputs, place))
        if name in primitives.CALLBACKS:
            return self._callback(equation, inputs, place)
        if primitives.has_side_effects([equation]):
            raise Unreplayable(f"its `{name}` has side effects, which must not happen twice")
        compute = functools.partial(primitives.compute, equation)
        return Op(self._births, place, name, inputs, compute).run()

    def _callback(self, equation: Any, inputs: list[Value], place: Place) -> list[Value]:
        name, outputs = equation.primitive.name, []
        for data in self._answers.take(equation.params["callback"], [x.data for x in inputs]):
            outputs.append(output := self._births.label(data, "callback", place, operation=name))
            for flaw in (NAN, INF):
                if output.labels is not None and (known := self._births.of(inputs, flaw)):
                    output.labels[flawed(data, flaw)] = known[0]
        return outputs

    def _cond(self, equation: Any, inputs: list[Value], place: Place) -> Run:
        branches = equation.params["branches"]
        chosen = min(max(int(inputs[0].data), 0), len(branches) - 1)
        return self._closed(branches[chosen], inputs[1:], place)

    def _scan(self, equation: Any, inputs: list[Value], place: Place) -> Run:
        parameters = equation.params
        constants, carry, xs = jaxprs.split_scan_operands(parameters, inputs)
        length, body, rows = parameters["length"], parameters["jaxpr"], []
        order = slice(None, None, -1 if parameters["reverse"] else 1)
        for at in range(length)[order]:
            inside = place._replace(iterations=(*place.iterations, ("scan", at)))
            operands = [*constants, *carry, *(x[at] for x in xs)]
            outputs = yield from self._pass(body, operands, inside, length > _SHORT_LOOP)
            carry = outputs[: len(carry)]
            rows.append(outputs[len(carry) :])
        if not rows:
            empty = [out.aval for out in equation.outvars[len(carry) :]]
            return [*carry, *(Value(np.zeros(aval.shape, aval.dtype)) for aval in empty)]
        return [*carry, *map(_stack, zip(*rows[order], strict=True))]

    def _while(self, equation: Any, inputs: list[Value], place: Place) -> Run:
        parameters, count = equation.params, 0
        middle = parameters["cond_nconsts"]
        end = middle + parameters["body_nconsts"]
        carry = inputs[end:]
        while True:
            inside = place._replace(iterations=(*place.iterations, ("loop", count)))
            is_long = count >= _SHORT_LOOP
            test, body = parameters["cond_jaxpr"], parameters["body_jaxpr"]
            (going,) = yield from self._pass(test, inputs[:middle] + carry, inside, is_long)
            if not going.data.any():
                return carry
            after = yield from self._pass(body, inputs[middle:end] + carry, inside, is_long)
            # Under vmap, the members that have finished keep their values.
            carry = after if going.data.all() else self._keep(going.data, after, carry, inside)
            count += 1

    def _keep(self, going: Any, new: list[Value], old: list[Value], place: Place) -> list[Value]:
        def choose(operands: list[Any]) -> list[Any]:
            mask = going.reshape(going.shape + (1,) * (operands[0].ndim - going.ndim))
            where: Any = np.where if isinstance(operands[0], np.ndarray) else jnp.where
            return [where(mask, *operands)]

        pairs = zip(new, old, strict=True)
        return [Op(self._births, place, "while", list(pair), choose).run()[0] for pair in pairs]

    def _pass(self, body: Any, inputs: list[Value], place: Place, is_long: bool) -> Run:
        """Run the body of a loop: as a whole, unless that shows something new."""
        self._check_time()
        outputs = self._run_whole(body, inputs) if is_long and not place.in_mesh else None
        if outputs is None:
            return (yield from self._closed(body, inputs, place))
        flaws = tuple(map(flaws_of, outputs))
        if not any(flaws):
            return list(map(Value, outputs))
        causes = tuple(frozenset(map(self._cause, value.distinct())) for value in inputs)
        key = body, place.frames, flaws, causes
        if key not in self._passes:
            self._passes[key] = yield from self._closed(body, inputs, place)
        return [
            self._births.transfer(data, like, place, FUSED)
            for data, like in zip(outputs, self._passes[key], strict=True)
        ]

    def _cause(self, label: int) -> Hashable:
        birth = self._births[label]
        return birth.flaw, birth.source, birth.place.frames

    def _run_whole(self, body: Any, inputs: list[Value]) -> list[Any] | None:
        if body not in self._compiled:
            is_pure = not primitives.has_side_effects(body.eqns)
            self._compiled[body] = primitives.compiled(body) if is_pure else None
        try:
            run = self._compiled[body]
            return list(run([value.data for value in inputs])) if run else None
        except Exception:  # Such as a body that needs its mesh. Op by op, it does not.
            self._compiled[body] = None
            return None

    def _check_time(self) -> None:
        if perf_counter() > self._deadline:
            raise Unreplayable(f"running it again op by op took more than {MAX_SECONDS} s")


FUSED = "it does not appear when the ops run one by one, which rounds differently than fused ops"


def _stack(rows: tuple[Value, ...]) -> Value:
    stack: Any = np.stack if isinstance(rows[0].data, np.ndarray) else jnp.stack
    is_bad = any(row.labels is not None for row in rows)
    labels = np.stack([row.all_labels() for row in rows]) if is_bad else None
    return Value(stack([row.data for row in rows]), labels)
