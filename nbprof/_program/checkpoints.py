"""Finds the callers that the forward ops of a checkpoint have lost.

Under differentiation JAX writes these ops out in place of the call. Their stacks then begin at the
checkpointed function. Its other ops, those of the backward pass, keep the whole stack.
"""

from collections import defaultdict

from nbprof._program.graph import Graph

_PRIMITIVES = ("checkpoint", "remat", "remat2")

Locations = tuple[int, ...]


class Checkpoints:
    def __init__(self, graph: Graph) -> None:
        self._frames, self._locations = graph.proto.index.frames, graph.proto.index.locations
        ops = (op for op in graph.proto.traced if op.op_name.endswith(_PRIMITIVES))
        calls = {op.frame for op in ops if op.op_name.rpartition("/")[2] in _PRIMITIVES} - {0}
        links = enumerate(self._frames if calls else (), 1)
        self._callees = {(link.parent, link.location): frame for frame, link in links}
        # By a frame that may be left of the callers, and the function that then follows it.
        self._calls: defaultdict[tuple[int, int, int], set[int]] = defaultdict(set)
        for call, location in self._callees:
            for caller in self._callers(call)[1:] if call in calls else ():
                self._calls[caller, *self._function(location)].add(call)
        # Wrappers can have the same function on both sides of a checkpoint.
        self._whole = {frame for call in calls for frame in self._callers(call)}

    def around(self, frame: int) -> list[tuple[int, Locations]]:
        """Return each call that a frame may lie in though it lacks it, with the way from there."""
        rest: Locations = ()
        for inner in self._callers(frame)[:-1] if self._calls else ():
            if inner in self._whole:
                break
            link = self._frames[inner - 1]
            rest = (link.location, *rest)
            if calls := self._calls.get((link.parent, *self._function(link.location))):
                fits = {call: self._fitting(call, rest) for call in calls}
                return [(call, rest) for call in sorted(calls) if fits[call] == max(fits.values())]
        return []

    def _function(self, location: int) -> tuple[int, int]:
        place = self._locations[location - 1]
        return place.file, place.function

    def _callers(self, frame: int) -> list[int]:
        """Return a frame, those that lead to it, and 0."""
        found = [frame]
        while found[-1] and len(found) <= len(self._frames):
            found.append(self._frames[found[-1] - 1].parent)
        return found

    def _fitting(self, frame: int, rest: Locations) -> int:
        """Count the locations that some op has after `frame`."""
        for count, location in enumerate(rest):
            if not (frame := self._callees.get((frame, location), 0)):
                return count
        return len(rest)
