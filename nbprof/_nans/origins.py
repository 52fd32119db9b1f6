"""Follows bad results back to their births, and writes those into a Trace."""

import contextlib
import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from nbprof._frames import Classifier, RawFrames
from nbprof._jax import context, functions, jaxprs
from nbprof._nans import bytecode
from nbprof._nans.births import Birth, Births, Value, number
from nbprof._nans.callbacks import Answers
from nbprof._nans.lineage import Call, Result
from nbprof._nans.loops import FUSED
from nbprof._nans.primitives import Unreplayable
from nbprof._nans.replay import Replay
from nbprof._nans.values import INF, NAN, flawed, flaws_of, operand

MAX_ORIGINS = 20
MAX_RESULTS = 2000


@dataclass
class Origin:
    birth: Birth
    result: Call  # The first call whose result it reached.
    calls: set[int]  # All of those.


def find(results: list[Result], flaws: int) -> list[Origin]:
    """Return where the `flaws` of `results` were born."""
    tracer, origins = _Tracer(), dict[Hashable, Origin]()
    for result in [result for result in results if result.source.flaws & flaws][:MAX_RESULTS]:
        call = result.source.call
        for birth in tracer.births_of(result, flaws):
            root = birth.parent if birth.parent and not birth.parent.is_mask else birth
            key = root.source, root.flaw, root.place.frames, root.source == "input" and root.detail
            if key in origins or len(origins) < MAX_ORIGINS:
                origins.setdefault(key, Origin(birth, call, set())).calls |= result.calls
    return list(origins.values())


class _Tracer:
    def __init__(self) -> None:
        self._births = Births()
        self._replay = Replay(self._births)
        self._outputs: dict[Call, dict[int, Value]] = {}

    def births_of(self, result: Result, flaws: int) -> list[Birth]:
        call, at = result.source
        for ancestor in self._unexplained_ancestors(call):
            self._births.call = ancestor
            with _alone(ancestor.x64):
                self._outputs[ancestor] = self._explain(ancestor)
        labels = result.bad.among(self._outputs[call][at].labels)
        births = map(self._births.__getitem__, Value(None, labels).distinct())
        return [birth for birth in births if birth.flaw & flaws & call.flaws[at]]

    def _unexplained_ancestors(self, call: Call) -> list[Call]:
        found, pending = set(), [call]
        while pending:
            if (call := pending.pop()) not in found and call not in self._outputs:
                found.add(call)
                pending += [source.call for source in call.parents.values()]
        return sorted(found, key=lambda call: call.order)

    def _explain(self, call: Call) -> dict[int, Value]:
        """Return the bad outputs of `call`, with labels."""
        inputs: list[Value] = []
        outputs: list[Value] = []
        reason = call.obstacle
        try:
            inputs = list(self._inputs(call))
            if call.jaxpr is not None:
                outputs = self._replay.run(call.jaxpr, inputs, call.place, Answers(call.answers))
        except Unreplayable as obstacle:
            reason = str(obstacle)
        except Exception as error:
            reason = f"nbprof failed to run it again: {error!r:.200}"
        explained = {}
        for at, flaws in enumerate(call.flaws):
            if flaws and outputs and not flaws & ~flaws_of(outputs[at].data):
                explained[at] = outputs[at]
            elif flaws:
                # All that is known is what went in.
                like = outputs[at] if outputs else self._earliest(inputs)
                data = np.array([np.nan] * bool(flaws & NAN) + [np.inf] * bool(flaws & INF))
                explained[at] = self._births.transfer(data, like, call.place, reason or FUSED)
        return explained

    def _earliest(self, inputs: list[Value]) -> Value:
        labels = self._births.of(inputs, NAN)[:1] + self._births.of(inputs, INF)[:1]
        labels = [label for label in labels if not self._births[label].is_mask]
        return Value(None, np.array(labels, np.int32))

    def _inputs(self, call: Call) -> Iterator[Value]:
        jaxpr = call.jaxpr
        avals = [x.aval for x in (*jaxpr.constvars, *jaxpr.invars)] if jaxpr else []
        for at, given in enumerate(call.inputs):
            data = operand(given, avals[at]) if avals else given
            if parent := call.parents.get(at):
                like = self._outputs[parent.call][parent.output]
                value = self._births.transfer(data, like, parent.call.place, FUSED)
            else:
                value = self._arrival(call, at, given, data)
            value.zeroed_at = call.zeroed_at.get(at, ())
            yield value

    def _arrival(self, call: Call, at: int, given: Any, data: Any) -> Value:
        name = call.names[at]
        if not (flaws := flaws_of(data)):
            return Value(data)
        if flaws == INF and np.isfinite(large := np.asarray(given)[flawed(data, INF)]).all():
            # A float64 was too large for the type that JAX gave it.
            cast = {"operation": "convert_element_type", "operands": (number(large[0]),)}
            return self._births.label(data, "op", call.place, **cast)
        fills = any(code.co_name == "full" for code, _ in call.place.frames) or "where" in call.name
        is_filler = call.is_eager and (flaws == INF or fills)
        if not data.ndim and is_filler:
            return self._births.label(data, "literal", call.place)
        return self._births.label(data, "input" if name else "constant", call.place, detail=name)


@contextlib.contextmanager
def _alone(x64: bool) -> Iterator[None]:
    """Undo the settings of the profiled code that would get in the way of a replay."""
    with (
        jaxprs.enable_x64(x64),
        jaxprs.without_mesh(),
        jax.debug_nans(False),
        jax.debug_infs(False),
        jax.disable_jit(False),
        jax.no_tracing(False),
        jax.log_compiles(False),
        jax.transfer_guard("allow"),
        context.allowing_key_reuse(),
        np.errstate(all="ignore"),
    ):
        yield


def table_rows(origins: list[Origin], classifier: Classifier) -> list[dict[str, Any]]:
    """Return the rows of the table `Origins`."""
    rows: list[dict[str, Any]] = []

    def add(birth: Birth, results: int = 0, result: RawFrames = ()) -> int:
        parent = add(birth.parent) if birth.parent else -1
        place = birth.place
        rows.append(
            {
                "source": birth.source,
                "value": birth.value,
                "stack": classifier.path(place.frames),
                "operation": birth.operation,
                "function": _called(place.frames, classifier),
                "backward": place.backward,
                "operands": " ".join(birth.operands),
                "detail": birth.detail,
                "dtype": birth.dtype,
                "index": ", ".join(map(str, birth.index)),
                "count": birth.count,
                "size": math.prod(birth.shape),
                "shape": ",".join(map(str, birth.shape)),
                "iterations": " ".join(map(str, place.iterations)),
                "call": birth.call.name,
                "eager": birth.call.is_eager,
                "call_number": birth.call.number,
                "call_stack": classifier.path(birth.call.place.frames),
                "parent": parent,
                "discarded": birth.discarded,
                "discarded_at": classifier.path(birth.discarded_at),
                "results": results,
                "result": classifier.path(result),
            }
        )
        return len(rows) - 1

    for origin in origins:
        add(origin.birth, len(origin.calls), origin.result.place.frames)
    return rows


def _called(frames: RawFrames, classifier: Classifier) -> str:
    """Name what the innermost line that is shown has called: an operator, or a function."""
    ran = ""
    for code, offset in frames:
        if classifier.library(code.co_filename, code.co_qualname) is not None:
            written = bytecode.callee(code, offset)
            # JAX's own name holds under an alias too, and in a `map`.
            return ran if ran and (written.isidentifier() or not written) else written
        if functions.is_array_api(code.co_filename) and code.co_qualname.isidentifier():
            ran = ran if code.co_name.startswith("_") else code.co_name
    return ran
