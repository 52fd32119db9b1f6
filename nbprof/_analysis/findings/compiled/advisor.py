"""What the rules of one kind share while they look at a program."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from weakref import WeakKeyDictionary

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program, Time
from nbprof._analysis.findings.compiled.source import whose
from nbprof._analysis.findings.compiled.structure.patterns import Patterns
from nbprof._model import Location
from nbprof._program.jaxpr import work
from nbprof._program.jaxpr.graph import LOOPS, Op

Place = tuple[object, ...]

JACOBIANS = ("hessian", "jacfwd", "jacobian", "jacrev")

_MAX_FIX_CHARACTERS = 400
_MAX_NAME_CHARACTERS = 24  # A fix may hold a name several times.
_LATER_PHASES = {"forward": ("recomputed", "backward"), "recomputed": ("backward",)}

_patterns: WeakKeyDictionary[Program, Patterns] = WeakKeyDictionary()


class Advisor:
    """A rule leaves alone the ops that an earlier one has explained."""

    def __init__(self, program: Program, kind: str) -> None:
        self.program, self._kind = program, kind
        self.is_on_cpu = program.platform in ("cpu", "")
        self.explained: set[Op] = set()

    @property
    def patterns(self) -> Patterns:
        """They are found once for all kinds."""
        if self.program not in _patterns:
            _patterns[self.program] = Patterns(self.program.jaxpr.ops)
        return _patterns[self.program]

    def ops(self, *primitives: str) -> Iterator[Op]:
        """Yield the ops that are not explained yet, without those of a backward pass."""
        for op in self.program.ops(*primitives):
            if op not in self.explained and op.phase != "backward" and op.result.size:
                yield op

    def advise(
        self,
        op: Op,
        ops: Iterable[Op],
        title: str,
        cause: str,
        fix: str,
        saving: float = math.nan,
        related: Iterable[Op | None] = (),
        *,
        location: Location | None = None,
        time: Time | None = None,
        is_general: bool = False,
    ) -> Diagnosis:
        """Return a diagnosis, by default at the line of `op` and for the time of `ops`."""
        program, ops = self.program, list(ops)
        self.explained.update(ops)
        if len(fix) > _MAX_FIX_CHARACTERS:
            fix = fix[: fix.rfind(". ", 0, _MAX_FIX_CHARACTERS) + 1] or fix
        lines = [program.location(one) for one in related if one]
        callers = [line_at(program, op, depth) for depth in range(len(op.steps) - 1, 0, -1)]
        return Diagnosis(
            kind=self._kind,
            location=location or program.location(op),
            time=program.time(ops) if time is None else time,
            title=title,
            cause=cause if location else cause + whose(program, op),
            fix=fix,
            saving=saving if self._may_promise(op, saving) else math.nan,
            related=(*lines, *callers),
            is_general=is_general,
        )

    def _may_promise(self, op: Op, saving: float) -> bool:
        """The user may have no way to change a library's code."""
        return not self.program.library(op)

    def argument(self, op: Op, at: int, default: str) -> str:
        """Return the user's words for an argument of the call that wrote `op`, if they are few."""
        name = source.operand(self.program, op, at, default)
        return name if len(name) <= _MAX_NAME_CHARACTERS else default

    def heaviest(self, ops: Iterable[Op]) -> Op:
        return max(ops, key=lambda op: (self.program.time([op]).ns, work.effort(op)))

    def share(self, part: Iterable[Op], whole: Iterable[Op], default: float) -> float:
        """Return the share of `part` in the time of `whole`, or `default` if that has none."""
        total = self.program.time(whole).ns
        return self.program.time(part).ns / total if total else default

    def written_with(self, op: Op, phase: str = "") -> list[Op]:
        """Return the ops of the same expression, such as a `solve`, by default in its phase."""
        return self._by_place[place_of(op), phase or op.phase]

    def with_gradient(self, ops: Iterable[Op]) -> list[Op]:
        """Return `ops`, and their share of what their expressions wrote for the backward pass.

        An expression may have run several times, as in each layer. Its backward ops are then in the
        opposite order.
        """
        found = dict.fromkeys(ops)
        for op in [op for op in found if op.steps and op in self._runs]:
            at, runs = self._runs[op]
            for phase in _LATER_PHASES.get(op.phase, ()):
                later = self._by_place[place_of(op), phase]
                first = runs - 1 - at if phase == "backward" else at
                start, end = len(later) * first // runs, math.ceil(len(later) * (first + 1) / runs)
                found.update((one, None) for one in later[start:end] if one.primitive not in LOOPS)
        return list(found)

    @cached_property
    def _by_place(self) -> dict[tuple[Place, str], list[Op]]:
        found = defaultdict[tuple[Place, str], list[Op]](list)
        for op in self.program.jaxpr.ops:
            found[place_of(op), op.phase].append(op)
        return found

    @cached_property
    def _runs(self) -> dict[Op, tuple[int, int]]:
        """For each op, its index among the like ones that its expression wrote, and their count."""
        alike = defaultdict[object, list[Op]](list)
        for op in self.program.jaxpr.ops:
            alike[place_of(op), op.phase, op.primitive].append(op)
        return {op: (at, len(ops)) for ops in alike.values() for at, op in enumerate(ops)}


def place_of(op: Op) -> Place:
    """Return what the ops have in common that one expression wrote, under the same callers."""
    return tuple(step[:6] for step in op.steps)


def line_at(program: Program, op: Op, depth: int) -> Location:
    """Return the user's innermost line among the first `depth` frames of an op's stack."""
    return program.trace.location(program.saved.line(op.stack[:depth], program.calls.site))
