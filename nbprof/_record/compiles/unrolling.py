"""Counts the ops of a traced program by the call stack that wrote them.

Each pass of a Python loop writes its ops again from the very same stack.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from nbprof._frames import RawFrames
from nbprof._jax import functions
from nbprof._jax.repetition import TREE_MAPS
from nbprof._jax.stacks import raw_frames
from nbprof._jax.traced import traceback_of_first_call
from nbprof._record.compiles.record import Repeated

MIN_REPEATS = 4  # Fewer are not worth the time and the memory that their stacks take.


@dataclass(eq=False)
class Body:
    """The ops of a jaxpr, by JAX's tracebacks. One that is called twice has one `Body`."""

    source: str
    size: int = 0  # With each call written out.
    own: Counter[tuple[Any, Any]] = field(default_factory=Counter)  # And by primitive.
    calls: "Counter[tuple[Any, Body]]" = field(default_factory=Counter)
    is_jitted: bool = False
    is_jaxs_own: bool = False
    foreign: Any = None  # A traceback that its ops have from another program.


def count_operations(jaxpr: Any) -> tuple[Body, list[Repeated], int]:
    """Return the ops of `jaxpr`, the stacks that repeat theirs, and a hash of their kinds."""
    counter = _Counter()
    body = counter.visit(jaxpr, counting=True)
    repeated = [
        Repeated(frames, repeats, counter.operations[key], key in counter.asked)
        for key, repeats in counter.repeats.items()
        if repeats >= MIN_REPEATS and not maps_over_tree(frames := raw_frames(key[0]))
    ]
    return body, repeated, counter.digest


def maps_over_tree(frames: RawFrames) -> bool:
    """The leaves of a pytree differ, so a map over them is no loop that could be rolled up."""
    return any(code.co_name in TREE_MAPS for code, _ in frames)


def _copies(parameters: dict[str, Any]) -> int:
    """Return how many times a `scan` has its body written out."""
    unroll, length = parameters.get("unroll"), parameters.get("length")
    if not isinstance(unroll, int) or not isinstance(length, int):
        return 1
    return max(min(unroll or length, length), 1)


class _Counter:
    def __init__(self) -> None:
        self.repeats: Counter[tuple[Any, Any]] = Counter()
        self.operations: Counter[tuple[Any, Any]] = Counter()
        self.asked: set[tuple[Any, Any]] = set()
        self.digest = 0
        self._bodies: dict[int, Body] = {}

    def visit(self, jaxpr: Any, *, counting: bool) -> Body:
        body = self._bodies[id(jaxpr)] = Body(functions.jaxpr_source(jaxpr))
        for equation in jaxpr.eqns:
            own, below = 1, 0
            stack, copies = equation.source_info.traceback, _copies(equation.params)
            self.digest = hash((self.digest, equation.primitive))
            body.own[stack, equation.primitive] += copies
            for inner in functions.jaxprs_among(equation.params):
                if (called := self._bodies.get(id(inner))) is not None:
                    own += called.size
                else:
                    called = self._enter(inner, equation.primitive.name, counting=counting)
                    if counting and not called.is_jaxs_own:
                        below += called.size
                    else:
                        own += called.size
                body.calls[stack, called] += copies
            own = (own + below) * copies - below
            body.size += own + below
            if counting and stack is not None:
                self.repeats[stack, equation.primitive] += copies
                if copies > 1:
                    self.asked.add((stack, equation.primitive))
                self.operations[stack, equation.primitive] += own
        return body

    def _enter(self, jaxpr: Any, primitive: str, *, counting: bool) -> Body:
        is_jaxs_own = functions.is_jaxs_own(jaxpr)
        body = self.visit(jaxpr, counting=counting and not is_jaxs_own)
        body.is_jitted, body.is_jaxs_own = primitive == "jit", is_jaxs_own
        if body.is_jitted and not is_jaxs_own:
            body.foreign = traceback_of_first_call(jaxpr)
        return body
