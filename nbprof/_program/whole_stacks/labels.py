"""The traced ops of a program from JAX 0.7, by the stacks that were written for them."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from nbprof._program.graph import Graph
from nbprof._program.names import common_start, phase_of, scope_of
from nbprof._program.signatures import signature

Chain = tuple[int, ...]
"""Of the module's locations, outermost first."""

MAX_NEIGHBOURS = 48


class Label(NamedTuple):
    """All that tells traced ops apart."""

    frame: int  # For an argument of the program, -1 less its number.
    primitive: str = ""
    scope: str = ""
    phase: str = ""
    route: str = ""
    elements: int = 0  # Of its first result.
    sizes: tuple[int, ...] = ()  # The signature of a heavy op.


Labels = frozenset[Label]


class Labelled:
    def __init__(self, graph: Graph, chain_of: Callable[[int], Chain]) -> None:
        self.chain_of, self.arguments, self._frames = chain_of, 0, graph.proto.index.frames
        self.of_primitive = defaultdict[str, set[Label]](set)
        self._users = defaultdict[Label, dict[Label, None]](dict)
        self._inputs = defaultdict[Label, dict[Label, None]](dict)
        written, labels = defaultdict[int, set[Label]](set), list[Label]()
        for at, op in enumerate(graph.proto.traced):
            if name := op.op_name:
                what = name.rpartition("/")[2], scope_of(name), phase_of(name)
                sizes = signature(op.sizes[:]) if op.sizes else ()
                label = Label(op.frame, *what, op.route, op.elements, sizes)
            else:
                label, self.arguments = Label(-1 - at), self.arguments + 1
            labels.append(label)
            written[op.whole_frame].add(label)
            self.of_primitive[label.primitive].add(label)
            for other in op.inputs:
                self._users[labels[other]][label] = self._inputs[label][labels[other]] = None
        self._by_end = defaultdict[Chain, list[tuple[Chain, set[Label]]]](list)
        for frame in written.keys() - {0}:
            self._by_end[chain_of(frame)[-1:]].append((chain_of(frame), written[frame]))
        self._files = {at: one.file for at, one in enumerate(graph.proto.index.locations, 1)}
        self._written_files = {self._files[at] for frame in written for at in chain_of(frame)}
        files, places = graph.proto.index.files, graph.proto.index.locations
        self._by_line = defaultdict[tuple[str, int], set[Label]](set)
        for frame in written.keys() - {0}:
            place = places[chain_of(frame)[-1] - 1]
            self._by_line[files[place.file - 1], place.line] |= written[frame]
        self._lines: list[tuple[str, int]] = []
        self.frame_for = cache(self._frame_for)
        self.written_at, self.reached = cache(self._written_at), cache(self._reached)
        self.common_caller = cache(self._common_caller)

    def _frame_for(self, file: str, line: int) -> int:
        """Return a negative number that stands for any stack that ends at this line."""
        self._lines.append((file, line))
        return -len(self._lines)

    def _written_at(self, frame: int) -> Labels:
        """Return the ops that may be meant by a frame of the compiled program."""
        if frame < 0:
            return frozenset(self._by_line.get(self._lines[-1 - frame], ()))
        # The traced ops lack nbprof's own frames, which a program may have among its ten.
        chain = tuple(at for at in self.chain_of(frame) if self._files[at] in self._written_files)
        ending = self._by_end.get(chain[-1:], ())
        return frozenset(x for whole, own in ending if whole[-len(chain) :] == chain for x in own)

    def _reached(self, start: Label, forwards: bool) -> dict[Label, int]:
        """Return the nearest ops on one side of `start`, each with its distance."""
        todo, distances = [start], {start: 0}
        for label in todo:
            for other in (self._users if forwards else self._inputs).get(label, ()):
                if len(distances) == MAX_NEIGHBOURS:
                    return distances
                if other not in distances:
                    distances[other] = distances[label] + 1
                    todo.append(other)
        return distances

    def _common_caller(self, labels: Labels) -> int:
        """Return the innermost frame that all of `labels` lie in, or 0."""
        frame = next((label.frame for label in labels), 0)
        shared = len(common_start(self.chain_of(label.frame) for label in labels))
        for _ in self.chain_of(frame)[shared:]:
            frame = self._frames[frame - 1].parent
        return frame
