"""Where each kernel of a compiled program lies among its loops and branches."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from nbprof._program import flops
from nbprof._program.graph import NO_WORK, Computation, Graph, Instruction


class Place(NamedTuple):
    # The innermost loop or branch whose count depends on the data. It is empty if there is none.
    region: str
    repeats: float  # In one pass of that region, or else in one run of the program.
    loops: tuple[str, ...]  # Those around it, outermost first.
    is_optional: bool = False  # It lies in a branch.
    holds_kernels: bool = False
    calls_back: bool = False  # It runs Python on the host.
    is_skipped: bool = False  # XLA does not test a loop whose count it knows.


class Loops:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @cached_property
    def places(self) -> dict[str, Place]:
        """The place of each instruction that runs as a kernel, by its name."""
        graph = self._graph
        return dict(self._walk(graph.entry, Place("", 1, ()))) if graph.computations else {}

    def _walk(self, computation: Computation, place: Place) -> Iterator[tuple[str, Place]]:
        for op in computation.instructions:
            if op.opcode not in NO_WORK:
                inside = self._inside(op, place)
                calls_back = op.opcode == "custom-call" and "callback" in op.target
                yield op.name, place._replace(holds_kernels=bool(inside), calls_back=calls_back)
                for called, its_place in inside:
                    yield from self._walk(called, its_place)

    def _inside(self, op: Instruction, place: Place) -> list[tuple[Computation, Place]]:
        called = op.called
        if op.opcode == "conditional":
            return [(one, Place(f"{op.name}/{one.id}", 1, place.loops, True)) for one in called]
        if op.opcode == "call" and not op.is_one_kernel:
            return [(called[0], place)]
        if op.opcode != "while":
            return []
        known, loops = flops.setting(op, "known_trip_count"), (*place.loops, op.name)
        if known is None:
            return [(one, Place(op.name, 1, loops, place.is_optional)) for one in called]
        repeats = place.repeats * float(known.get("n", 0))
        (body, test), place = called, place._replace(repeats=repeats, loops=loops)
        return [(body, place), (test, place._replace(is_skipped=True))]
