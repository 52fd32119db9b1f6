"""The call stack of each op of a compiled program, without the frames of other calls.

JAX lowers an op such as `random.split` once for all its calls. What the op expands to has the stack
of its own call, and after it, once or several times, the stack of the first call. That one may
have been in another program.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from nbprof._program.graph import Graph, Instruction
from nbprof._program.whole_stacks import give_traced_frames

SourceStack = tuple[tuple[str, int, str], ...]
"""File, line and function, outermost first."""

_Chain = tuple[int, ...]  # Of the module's locations, outermost first.


class _HashedStack(tuple[tuple[str, int, str], ...]):
    """Stacks are deep, and are keys of many dicts. Python would hash all their frames each time."""

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return tuple, (tuple(self),)  # Another process hashes strings in another way.


class Located(NamedTuple):
    stack: SourceStack
    frame: int = 0  # That of the traced op which it came from, or 0.
    is_inferred: bool = False


class Stacks:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._index = graph, graph.proto.index
        self._chains: dict[int, _Chain] = {0: ()}
        self._located: dict[int, Located] = {}
        self._stacks: dict[_Chain, SourceStack] = {}
        self._guessed = give_traced_frames(graph, self._chain)

    def of(self, op: Instruction) -> Located:
        if not (frame := op.frame) and op.is_located:
            return Located(((*op.source, ""),))
        if frame not in self._located:
            chain = self._chain(frame)
            locate = self._by_traced_ops if self.are_traced else self._by_repeats
            self._located[frame] = locate(chain)
        found = self._located[frame]
        return found._replace(is_inferred=True) if op in self._guessed else found

    def is_guessed(self, op: Instruction) -> bool:
        """Tell whether `op` is less sure of its frame than others that have the same."""
        return op in self._guessed

    @cached_property
    def are_traced(self) -> bool:
        """Whether the traced ops give the stacks, which then begin at the compiled function.

        They don't fit a program that came from the persistent cache, if its source has moved.
        """
        frames = (op.frame for op in self._graph.instructions.values())
        return bool(self._callees) and any(self._follow(self._chain(one)) for one in frames)

    def lines(self) -> set[tuple[str, int, str]]:
        """Return every frame that the stack of an op may have."""
        if self.are_traced:  # The others are those of whoever first called the program.
            return {self._lines[location] for _, location in self._callees}
        if self._lines:
            return set(self._lines.values())
        return {(*op.source, "") for op in self._graph.instructions.values() if op.source[0]}

    def ending_in(self, frame: int) -> SourceStack:
        return self._stack(self._chain(frame))

    def is_in(self, frame: int, caller: int) -> bool:
        outer = self._chain(caller)
        return self._chain(frame)[: len(outer)] == outer

    def _stack(self, chain: _Chain) -> SourceStack:
        if (stack := self._stacks.get(chain)) is None:
            stack = self._stacks[chain] = _HashedStack(map(self._lines.__getitem__, chain))
        return stack

    @cached_property
    def _lines(self) -> dict[int, tuple[str, int, str]]:
        files, functions = list(self._index.files), list(self._index.functions)
        return {
            at: (files[place.file - 1], place.line, functions[place.function - 1])
            for at, place in enumerate(self._index.locations, 1)
        }

    def _chain(self, frame: int) -> _Chain:
        frames, unknown = self._index.frames, list[int]()
        while frame not in self._chains and len(unknown) <= len(frames):
            unknown.append(frame)
            frame = frames[frame - 1].parent
        chain = self._chains.get(frame, ())
        for frame in reversed(unknown):
            chain = self._chains[frame] = (*chain, frames[frame - 1].location)
        return chain

    @cached_property
    def _traced_frames(self) -> set[int]:
        return {op.frame for op in self._graph.proto.traced if op.op_name}

    @cached_property
    def _callees(self) -> dict[tuple[int, int], int]:
        """The true stacks as a tree: the frame that each frame leads to at each location."""
        callees: dict[tuple[int, int], int] = {}
        for frame in self._traced_frames:
            while frame:
                link = self._index.frames[frame - 1]
                if (link.parent, link.location) in callees:
                    break
                callees[link.parent, link.location], frame = frame, link.parent
        return callees

    def _follow(self, chain: _Chain) -> int:
        """Return the traced frame that a chain leads to, passing over what is no part of it."""
        frame = 0
        for location in chain:
            frame = self._callees.get((frame, location), frame)
        return frame

    def _by_traced_ops(self, chain: _Chain) -> Located:
        frame = self._follow(chain)
        return Located(self.ending_in(frame), frame, frame not in self._traced_frames)

    def _by_repeats(self, chain: _Chain) -> Located:
        """Without the traced ops, go by how often a stretch of frames is repeated.

        The first call has its own stack once more than the others have it.
        """
        kept: list[int] = []
        is_inferred = bool(self._callees)  # The traced ops show that the source has moved.
        for start, stretch, _ in _runs(chain, self._repeated):
            longest = self._longest_runs.get(stretch, {})
            if longest and longest.get(chain[:start], math.inf) < max(longest.values()):
                is_inferred = True
            else:
                kept += stretch
        return Located(self._stack(tuple(kept)), 0, is_inferred)

    @cached_property
    def _used_chains(self) -> set[_Chain]:
        """The stacks of the ops, except those in the function of a reduction, which are cut off."""
        ops = self._graph.instructions.values()
        frames = {op.frame for op in ops if op.full_op_name.startswith("jit(")}
        return set(map(self._chain, frames))

    @cached_property
    def _repeated(self) -> dict[int, list[_Chain]]:
        """The stretches that some stack has twice in a row, by their first location."""
        found: dict[int, set[_Chain]] = {}
        for chain in self._used_chains:
            latest: dict[int, int] = {}
            done = 0  # What begins inside a run is only that run out of step.
            for at, location in enumerate(chain):
                start, latest[location] = latest.get(location, -1), at
                if start >= done and (stretch := chain[start:at]) == chain[at : 2 * at - start]:
                    found.setdefault(location, set()).add(stretch)
                    done = start + len(stretch) * _count(chain, start, stretch)
        return {first: sorted(all_, key=len, reverse=True) for first, all_ in found.items()}

    @cached_property
    def _longest_runs(self) -> dict[_Chain, dict[_Chain, int]]:
        """For each repeated stretch, its longest run after each beginning of a stack."""
        longest: dict[_Chain, dict[_Chain, int]] = {
            stretch: {} for stretches in self._repeated.values() for stretch in stretches
        }
        for chain in self._used_chains if longest else ():
            for start, stretch, count in _runs(chain, self._repeated):
                if (runs := longest.get(stretch)) is not None:
                    runs[chain[:start]] = max(runs.get(chain[:start], 0), count)
        return longest


def _runs(chain: _Chain, repeated: dict[int, list[_Chain]]) -> Iterator[tuple[int, _Chain, int]]:
    """Cut a chain into runs of stretches and single frames. Yield the start and count of each."""
    start = 0
    while start < len(chain):
        fitting = (s for s in repeated.get(chain[start], ()) if chain[start : start + len(s)] == s)
        stretch = next(fitting, chain[start : start + 1])
        count = _count(chain, start, stretch)
        yield start, stretch, count
        start += count * len(stretch)


def _count(chain: _Chain, start: int, stretch: _Chain) -> int:
    end = start
    while chain[end : end + len(stretch)] == stretch:
        end += len(stretch)
    return (end - start) // len(stretch)
