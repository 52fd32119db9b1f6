"""What the rules of this package share while they look at one program."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._model import Location
from nbprof._program.jaxpr.graph import Op

_MAX_FIX_CHARACTERS = 400
_MAX_NAME_CHARACTERS = 24  # A fix may hold a name several times.


class Advisor:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.is_on_cpu = program.platform in ("cpu", "")
        self._explained: set[Op] = set()

    def ops(self, *primitives: str) -> Iterator[Op]:
        """Yield the ops that are not explained yet, without those of a backward pass."""
        for op in self.program.ops(*primitives):
            if not self.is_explained(op) and op.phase != "backward" and op.result.size:
                yield op

    def is_explained(self, op: Op) -> bool:
        return op in self._explained

    def with_derivatives(self, ops: Iterable[Op]) -> list[Op]:
        """Return `ops`, and their share of the backward ops that their expressions wrote.

        An expression that ran several times, as in each layer, has them in the opposite order.
        """
        found = dict.fromkeys(ops)
        for op in list(found):
            forward, backward = self._by_expression[_expression(op), op.primitive]
            if op in forward:
                at, count = forward[op], len(backward) / len(forward)
                end = len(backward) - math.floor(at * count)
                found.update(dict.fromkeys(backward[max(end - math.ceil(count), 0) : end]))
        return list(found)

    def backward_products(self, op: Op) -> list[Op]:
        """Return the products in the backward pass of the expression that wrote `op`."""
        return self._by_expression[_expression(op), "dot_general"][1]

    def call_around(self, op: Op, *functions: str) -> list[Op]:
        """Return the ops of the outermost of these jitted `functions` that holds `op`."""
        named = (x for x in op.calls if x.params.get("name", "").lstrip("_") in functions)
        return next((call.inlined for call in named), [op])

    def argument(self, op: Op, at: int, default: str) -> str:
        """Return the user's words for an argument of the call that wrote `op`, if they are few."""
        name = source.operand(self.program, op, at, default)
        return name if len(name) <= _MAX_NAME_CHARACTERS else default

    def advise(
        self,
        op: Op,
        ops: Iterable[Op],
        *,
        title: str,
        cause: str,
        fix: str,
        saving: float = math.nan,
        related: Iterable[Op] = (),
        location: Location | None = None,
        is_general: bool = False,
    ) -> Diagnosis:
        """Return a diagnosis at the line of `op`, for the time of `ops`."""
        program, ops = self.program, list(ops)
        self._explained.update(ops)
        if library := program.library(op):
            # The user may have no way to change it, so nothing is promised.
            saving = math.nan
            cause += (
                f" This is {library}'s code: use an option of its own, or write the step yourself."
            )
        if len(fix) > _MAX_FIX_CHARACTERS:
            fix = fix[: fix.rindex(". ", 0, _MAX_FIX_CHARACTERS) + 1]
        lines = tuple(map(program.location, related))
        location = location or program.location(op)
        time = program.time(ops)
        return Diagnosis("algorithm", location, time, title, cause, fix, saving, lines, is_general)

    def share(self, part: Iterable[Op], whole: Iterable[Op], default: float) -> float:
        """Return the share of `part` in the time of `whole`, or `default` if that has none."""
        total = self.program.time(whole).ns
        return self.program.time(part).ns / total if total else default

    @cached_property
    def _by_expression(self) -> dict[object, tuple[dict[Op, int], list[Op]]]:
        found = defaultdict[object, tuple[dict[Op, int], list[Op]]](lambda: ({}, []))
        for op in self.program.jaxpr.ops:
            forward, backward = found[_expression(op), op.primitive]
            if op.phase == "backward":
                backward.append(op)
            else:
                forward[op] = len(forward)
        return found


def _expression(op: Op) -> object:
    """Return a key that ops share if one expression wrote them."""
    return tuple(step[:-1] for step in op.steps)
