"""Runs a traced program again op by op, and labels each bad element with its birth."""

import functools
from collections.abc import Callable
from time import perf_counter
from typing import Any

from nbprof._jax import jaxprs
from nbprof._nans import primitives, shards
from nbprof._nans.births import Births, Place, Value
from nbprof._nans.blame import Op
from nbprof._nans.callbacks import Answers
from nbprof._nans.loops import Loops
from nbprof._nans.primitives import Unreplayable
from nbprof._nans.shards import Meeting, Run
from nbprof._nans.values import INF, NAN, flawed, operand

MAX_SECONDS = 60
_CALLS = frozenset(
    """checkpoint closed_call core_call custom_jvp_call custom_vjp_call custom_vmap_call
    eval_jaxpr jit remat remat2""".split()  # noqa: SIM905
)


class Replay:
    def __init__(self, births: Births) -> None:
        self._births = births
        self._deadline = perf_counter() + MAX_SECONDS
        self._answers = Answers([])
        self._needed = functools.cache(primitives.needed)
        self._loops = Loops(births, self._closed, self._check_time)
        self._control: dict[str, Callable[[Any, list[Value], Place], Run]] = {
            "cond": self._cond,
            "scan": self._loops.scan,
            "while": self._loops.while_,
        }

    def run(self, jaxpr: Any, inputs: list[Value], place: Place, answers: Answers) -> list[Value]:
        """Return the outputs of a closed `jaxpr`. `inputs` begin with its constants."""
        self._answers = answers
        self._loops.forget()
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
        unused_constants = set(jaxpr.constvars)

        def read(atom: Any, place: Place) -> Value:
            if jaxprs.is_literal(atom):
                source = "constant" if atom.aval.shape else "literal"
                return self._births.label(operand(atom.val, atom.aval), source, place)
            if atom in unused_constants:  # It has no line of its own, and gets its first use.
                unused_constants.remove(atom)
                for birth in map(self._births.__getitem__, values[atom].distinct()):
                    if birth.source == "constant":
                        birth.place = place
            return values[atom]

        for equation, last_used in self._needed(jaxpr):
            self._check_time()
            stack, backward = jaxprs.source_of(equation.source_info)
            place = outer.inside(jaxprs.traced_frames(stack), backward)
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

    def _check_time(self) -> None:
        if perf_counter() > self._deadline:
            raise Unreplayable(f"running it again op by op took more than {MAX_SECONDS} s")
