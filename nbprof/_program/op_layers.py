"""The layer of each op of a compiled program."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, reduce

from nbprof._program.checkpoints import Checkpoints
from nbprof._program.graph import Graph
from nbprof._program.layers import (
    Caller,
    Descent,
    LayerNames,
    Layers,
    class_of,
    in_common,
    layers_in,
)
from nbprof._program.names import phase_of, scope_of
from nbprof._program.stacks import Located, SourceStack, Stacks


class OpLayers:
    def __init__(self, graph: Graph, stacks: Stacks) -> None:
        self._graph, self._stacks, self._index = graph, stacks, graph.proto.index
        self._has_classes = any(map(class_of, self._index.functions))
        self._names = LayerNames(self._everything)
        self._descents = {0: Descent()}
        self._of_frames: dict[int, Layers] = {}
        self._of_stacks: dict[SourceStack, Layers] = {}
        self._known: dict[tuple[str, Layers], str] = {}

    def of(self, place: Located, scope: str) -> str:
        """Return the layer of an op that was written at `place`, in the named scopes `scope`."""
        if not self._has_classes:
            return scope
        if (key := (scope, self._layers(place))) not in self._known:
            self._known[key] = self._names.of(*key)
        return self._known[key]

    @cached_property
    def repeats(self) -> dict[str, int]:
        """How many times over each layer was traced, as in a Python loop over a list of layers.

        Those calls have one stack, so they are one layer here. It lacks the layers that have no
        ops of their own, and all without the traced ops.
        """
        counts = defaultdict[tuple[str, Layers], dict[int, list[int]]](dict)
        traced = self._graph.proto.traced if self._stacks.are_traced else ()
        for (frame, op_name), count in Counter((op.frame, op.op_name) for op in traced).items():
            if frame and phase_of(op_name) == "forward":
                layer = self.of(Located((), frame), scope_of(op_name))
                layers, call = self._entry(frame)
                counts[layer, layers].setdefault(call, []).append(count)
        found: dict[str, int] = {}
        # Where a named scope holds several objects, the one with most ops has the last word.
        for (layer, _), by_call in sorted(
            counts.items(), key=lambda x: sum(map(len, x[1].values()))
        ):
            # Not all of its ops have that count: the first layer needs no gradient of its input.
            found[layer] = sum(min(statistics.multimode(own)) for own in by_call.values())
        for layer, count in list(found.items()):
            while layer := layer.rpartition("/")[0]:
                if layer in found:
                    found[layer] = min(found[layer], count)
        return found

    def _entry(self, frame: int) -> tuple[Layers, int]:
        """Return the layers around a frame, and the frame that called the innermost, or 0."""
        if not (self._has_classes and (layers := self._descent(frame).layers)):
            return (), 0
        frames, call = self._index.frames, 0
        for _ in range(len(frames)):
            parent = frames[frame - 1].parent
            call = parent if self._descent(frame).layers == layers else call
            if not (frame := parent):
                break
        return layers, call

    def _layers(self, place: Located) -> Layers:
        if place.frame:
            return self._of_frame(place.frame)
        if place.stack not in self._of_stacks:
            inside = (Caller(file, function) for file, _, function in self._inside(place.stack))
            self._of_stacks[place.stack] = layers_in(inside)
        return self._of_stacks[place.stack]

    def _inside(self, stack: SourceStack) -> SourceStack:
        """Without the traced ops, a stack may begin with whoever first called the program."""
        name = self._graph.name.removeprefix("jit_").strip("_")
        functions = [function.rpartition(".")[2].strip("<>_") for *_, function in stack]
        if name in functions:
            return stack[-1 - functions[::-1].index(name) :]
        return () if "module" in functions else stack

    def _of_frame(self, frame: int) -> Layers:
        if frame not in self._of_frames:
            found = [
                reduce(Descent.into, (self._callers[at - 1] for at in rest), self._descent(call))
                for call, rest in self._checkpoints.around(frame)
            ]
            self._of_frames[frame] = in_common([x.layers for x in found or [self._descent(frame)]])
        return self._of_frames[frame]

    @cached_property
    def _checkpoints(self) -> Checkpoints:
        return Checkpoints(self._graph)

    def _descent(self, frame: int) -> Descent:
        frames, unknown = self._index.frames, list[int]()
        while frame not in self._descents and len(unknown) <= len(frames):
            unknown.append(frame)
            frame = frames[frame - 1].parent
        descent = self._descents.get(frame, Descent())
        for frame in reversed(unknown):
            caller = self._callers[frames[frame - 1].location - 1]
            descent = self._descents[frame] = descent.into(caller)
        return descent

    @cached_property
    def _callers(self) -> list[Caller]:
        files, functions = list(self._index.files), list(self._index.functions)
        return [
            Caller(files[place.file - 1], functions[place.function - 1], place.callee)
            for place in self._index.locations
        ]

    def _everything(self) -> Iterator[tuple[str, Layers]]:
        if self._stacks.are_traced:
            for frame, op_name in {(op.frame, op.op_name) for op in self._graph.proto.traced}:
                yield scope_of(op_name), self._of_frame(frame)
            return
        # The ops in the function of a reduction have only the end of their name.
        for op in self._graph.instructions.values():
            if op.full_op_name.startswith("jit("):
                yield scope_of(op.op_name), self._layers(self._stacks.of(op))
