"""Goes on into a library, where one line of the user's holds most of the time."""

from collections import defaultdict
from typing import NamedTuple

from nbprof._analysis.kernel_lines import split_kernels
from nbprof._analysis.lines import Line, line_frames
from nbprof._model import Location, Trace

DOMINANT_SHARE = 0.4  # Of the wall time.
SMALLEST_SHARE = 0.04  # Of the line.
MAX_FUNCTIONS = 10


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
        self.children: defaultdict[tuple[int, int], _Node] = defaultdict(_Node)


def unfold(trace: Trace, line: Line) -> list[Function]:
    """Return the tree of library functions beneath `line`, or nothing if it needs none.

    A function that only passes its time on to another of its library is left out.
    """
    if line.cost_ns < DOMINANT_SHARE * trace.wall_ns:
        return []
    root = _tree(split_kernels(trace).trace, line)
    if sum(child.total_ns for child in root.children.values()) < line.cost_ns / 2:
        return []
    smallest_ns = SMALLEST_SHARE * line.cost_ns
    while len(functions := _flatten(trace, root, smallest_ns, 0)) > MAX_FUNCTIONS:
        if smallest_ns > line.cost_ns / 3:
            return functions[:1] + functions[1 - MAX_FUNCTIONS :]  # One long chain: its two ends.
        smallest_ns *= 1.25
    return functions


def _tree(trace: Trace, line: Line) -> _Node:
    root, same_line, frames = _Node(), line_frames(trace), trace.frames
    for stack, cost_ns in zip(
        trace.sites.stack.tolist(), trace.sites.cost_ns.tolist(), strict=True
    ):
        charged = trace.line_of(stack)
        if charged < 0 or same_line[charged] != line.frame:
            continue
        path, node = trace.path(stack), root
        for frame in path[len(path) - path[::-1].index(charged) :]:
            node = node.children[int(frames.file[frame]), int(frames.function[frame])]
            node.total_ns += cost_ns
            node.by_frame[frame] += cost_ns
    return root


def _flatten(trace: Trace, parent: _Node, smallest_ns: float, depth: int) -> list[Function]:
    functions = []
    for node in _large_children(parent, smallest_ns):
        while len(large := _large_children(node, smallest_ns)) == 1:
            same_library = _library(trace, node) == _library(trace, large[0])
            if node.total_ns - large[0].total_ns > smallest_ns or not same_library:
                break
            node = large[0]
        below = _flatten(trace, node, smallest_ns, depth + 1)
        own_ns = node.total_ns - sum(f.total_ns for f in below if f.depth == depth + 1)
        frame = max(node.by_frame, key=node.by_frame.__getitem__)
        place = trace.library(frame), trace.location(frame)
        functions += [Function(depth, *place, node.total_ns, own_ns), *below]
    return functions


def _library(trace: Trace, node: _Node) -> str:
    return trace.library(next(iter(node.by_frame)))


def _large_children(node: _Node, smallest_ns: float) -> list[_Node]:
    large = [child for child in node.children.values() if child.total_ns >= smallest_ns]
    return sorted(large, key=lambda child: -child.total_ns)
