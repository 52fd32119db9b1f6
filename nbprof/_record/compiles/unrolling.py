"""Counts the ops of a traced program by the call stack that wrote them.

Each pass of a Python loop writes its ops again from the very same stack.
"""

from collections import Counter
from typing import Any

from nbprof._frames import RawFrames
from nbprof._jax import functions
from nbprof._jax.repetition import TREE_MAPS
from nbprof._jax.stacks import raw_frames
from nbprof._record.compiles.record import Repeated

MIN_REPEATS = 4  # Fewer are not worth the time and the memory that their stacks take.


def count_operations(jaxpr: Any) -> tuple[int, list[Repeated], int]:
    """Return how many ops `jaxpr` has, the stacks that repeat theirs, and a hash of their kinds."""
    counter = _Counter()
    total = counter.visit(jaxpr, counting=True)
    repeated = [
        Repeated(frames, repeats, counter.operations[key], key in counter.asked)
        for key, repeats in counter.repeats.items()
        if repeats >= MIN_REPEATS and not maps_over_tree(frames := raw_frames(key[0]))
    ]
    return total, repeated, counter.digest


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
        self._sizes: dict[int, int] = {}

    def visit(self, jaxpr: Any, *, counting: bool) -> int:
        total = 0
        for equation in jaxpr.eqns:
            own, below = 1, 0
            self.digest = hash((self.digest, equation.primitive))
            for inner in functions.jaxprs_among(equation.params):
                if id(inner) in self._sizes:
                    own += self._sizes[id(inner)]
                elif counting and not functions.is_jaxs_own(inner):
                    below += self.visit(inner, counting=True)
                else:
                    own += self.visit(inner, counting=False)
            copies = _copies(equation.params)
            own = (own + below) * copies - below
            total += own + below
            if counting and (stack := equation.source_info.traceback) is not None:
                self.repeats[stack, equation.primitive] += copies
                if copies > 1:
                    self.asked.add((stack, equation.primitive))
                self.operations[stack, equation.primitive] += own
        self._sizes[id(jaxpr)] = total
        return total
