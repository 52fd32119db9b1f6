"""Goes on into a library, where one line of the user's holds most of the time."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from nbprof._analysis.kernel_lines import split_kernels
from nbprof._analysis.lines import Line, line_frames, site_frames
from nbprof._analysis.wrappers import true_callers
from nbprof._model import Location, Trace
from nbprof._model.table import Column, in_rows

DOMINANT_SHARE = 0.4  # Of the wall time.
SMALLEST_SHARE = 0.04  # Of the line.
MAX_FUNCTIONS = 10

_Key = tuple[int, int]  # A function's file and name.


class Function(NamedTuple):
    depth: int
    library: str
    location: Location  # Its costliest line.
    total_ns: float
    cost_ns: float  # Less that of the functions shown beneath it.


class _Node:
    def __init__(self) -> None:
        self.total_ns = 0.0
        self.by_frame: defaultdict[int, float] = defaultdict(float)
        self.children: defaultdict[_Key, _Node] = defaultdict(_Node)

    def add(self, other: "_Node") -> None:
        pairs = [(self, other)]
        for node, more in pairs:
            node.total_ns += more.total_ns
            for frame, ns in more.by_frame.items():
                node.by_frame[frame] += ns
            pairs += [(node.children[key], child) for key, child in more.children.items()]


def unfold(trace: Trace, line: Line) -> list[Function]:
    """Return the tree of library functions beneath `line`, or nothing if it needs none.

    Wrappers are left out, and so is a function that only passes its time on to another.
    """
    if line.cost_ns < DOMINANT_SHARE * trace.wall_ns:
        return []
    trace = split_kernels(trace).trace
    own = line_frames(trace)[site_frames(trace)] == line.frame
    return beneath(trace, trace.sites.stack[own], trace.sites.cost_ns[own])


def beneath(trace: Trace, stacks: Column, costs_ns: Column) -> list[Function]:
    """Return the library functions in which these stacks end, if they hold most of the cost."""
    root, whole_ns = _tree(trace, stacks, costs_ns), float(costs_ns.sum())
    if not whole_ns or sum(child.total_ns for child in root.children.values()) < whole_ns / 2:
        return []
    smallest_ns = SMALLEST_SHARE * whole_ns
    while len(functions := _flatten(trace, root, smallest_ns, 0)) > MAX_FUNCTIONS:
        smallest_ns *= 1.1
    return functions


class _Paths:
    """The library frames in which stacks end, less the wrappers."""

    def __init__(self, trace: Trace) -> None:
        frames, parents = trace.frames, trace.stacks.parent.tolist()
        self._frames = trace.stacks.frame.tolist()
        self._callers = true_callers(trace, parents, self._frames)
        self._is_library = (trace.files.library[frames.file] != 0).tolist()
        self.functions = list(zip(frames.file.tolist(), frames.function.tolist(), strict=True))
        self._wrappers: set[_Key] = set()
        for stack, caller in zip(parents, self._callers, strict=True):
            while stack > caller:
                self._wrappers.add(self.functions[self._frames[stack]])
                stack = parents[stack]

    def of(self, stack: int) -> list[int]:
        path: list[int] = []
        while stack >= 0 and self._is_library[frame := self._frames[stack]]:
            # What wrappers do themselves, as a loop does, belongs to the one that was called.
            if len(path) == 1 and {self.functions[x] for x in (frame, *path)} <= self._wrappers:
                path.clear()
            path.append(frame)
            stack = self._callers[stack]
        return path[::-1] if stack >= 0 else []


def _tree(trace: Trace, stacks: Column, costs_ns: Column) -> _Node:
    root, paths = _Node(), trace.derived(_Paths)
    distinct, at = np.unique(stacks, return_inverse=True)
    for stack, cost_ns in in_rows(distinct, np.bincount(at, costs_ns)):
        node = root
        for frame in paths.of(stack):
            node = node.children[paths.functions[frame]]
            node.total_ns += cost_ns
            node.by_frame[frame] += cost_ns
    return root


def _flatten(trace: Trace, parent: _Node, smallest_ns: float, depth: int) -> list[Function]:
    shown = _Node()  # One function may be reached in several ways.
    for key, node in _large_children(parent, smallest_ns):
        while len(large := _large_children(node, smallest_ns)) == 1:
            if node.total_ns - large[0][1].total_ns > smallest_ns:
                break
            key, node = large[0]
        shown.children[key].add(node)
    functions = []
    for _, node in _large_children(shown, smallest_ns):
        below = _flatten(trace, node, smallest_ns, depth + 1)
        own_ns = node.total_ns - sum(f.total_ns for f in below if f.depth == depth + 1)
        frame = max(node.by_frame, key=node.by_frame.__getitem__)
        place = trace.library(frame), trace.location(frame)
        functions += [Function(depth, *place, node.total_ns, own_ns), *below]
    return functions


def _large_children(node: _Node, smallest_ns: float) -> list[tuple[_Key, _Node]]:
    large = [pair for pair in node.children.items() if pair[1].total_ns >= smallest_ns]
    return sorted(large, key=lambda pair: -pair[1].total_ns)


def libraries_of(functions: list[Function]) -> list[str]:
    """Return the libraries that the user's line calls, the costliest first."""
    return list(dict.fromkeys(one.library for one in functions if not one.depth))


def include_call(libraries: list[str]) -> str:
    return f"Profile.lines(include={libraries if libraries[1:] else libraries[0]!r})"
