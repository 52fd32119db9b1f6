"""The sites as a tree: the frames that led to each, and at the end the event itself."""

from itertools import takewhile
from operator import eq
from typing import NamedTuple

from nbprof._analysis.lines import line_frames
from nbprof._model import Kind, Trace
from nbprof._model.table import in_rows


class Step(NamedTuple):
    """One level of a branch: a frame, or else an event."""

    name: str
    frame: int = -1
    library: str = ""
    kind: int = -1


class CallTree(NamedTuple):
    """A parent comes before its children. -1 is the root."""

    parents: list[int]
    steps: list[Step]
    site_nodes: list[int]


def call_tree(trace: Trace, *, fold: bool = True) -> CallTree:
    """With `fold`, a run of library frames is one step, and a lambda is part of its line."""
    nodes: dict[tuple[int, Step], int] = {}
    frames = [_frame_step(trace, frame, fold) for frame in range(len(trace.frames))]
    node_of, same_line = {-1: -1}, line_frames(trace).tolist()
    sites, parents, frame_of = (
        trace.sites,
        trace.stacks.parent.tolist(),
        trace.stacks.frame.tolist(),
    )

    def folds_into(frame: int, caller: int) -> bool:
        is_lambda = frame != caller and same_line[frame] == same_line[caller]
        return is_lambda or bool(frames[frame].library and frames[caller].library)

    def node(stack: int) -> int:
        unknown = []
        while stack not in node_of:
            unknown.append(stack)
            stack = parents[stack]
        at = node_of[stack]
        for stack in reversed(unknown):
            frame, above = frame_of[stack], parents[stack]
            if not (fold and above >= 0 and folds_into(frame, frame_of[above])):
                at = nodes.setdefault((at, frames[frame]), len(nodes))
            node_of[stack] = at
        return at

    if trace.origin:
        site_nodes = _nested(trace, nodes, frames, fold)
        return CallTree([parent for parent, _ in nodes], [step for _, step in nodes], site_nodes)
    site_nodes = []
    columns = (column.tolist() for column in (sites.stack, sites.kind, sites.name))
    for stack, kind, name in zip(*columns, strict=True):
        at = node(stack)
        if kind != Kind.PYTHON or at < 0:
            event = Step(trace.strings[name] or "Python", kind=kind)
            at = nodes.setdefault((at, event), len(nodes))
        site_nodes.append(at)
    return CallTree([parent for parent, _ in nodes], [step for _, step in nodes], site_nodes)


def _nested(
    trace: Trace, nodes: dict[tuple[int, Step], int], frames: list[Step], fold: bool
) -> list[int]:
    """Put a foreign trace's sites under the events around them, and the frames in between."""
    sites, steps, placed = trace.sites, list[Step](), {-1: -1}
    parents, stacks = sites.parent.tolist(), [*sites.stack.tolist(), -1]

    def below(at: int, step: Step) -> int:
        if fold and step.library and at >= 0 and steps[at].library:
            return at
        if (node := nodes.setdefault((at, step), len(nodes))) == len(steps):
            steps.append(step)
        return node

    for site, (kind, name) in enumerate(in_rows(sites.kind, sites.name)):
        parent, text = parents[site] if parents[site] < site else -1, trace.strings[name]
        at, inner = placed[parent], tuple[int, ...]()
        if stacks[site] != stacks[parent]:
            outer, path = trace.path(stacks[parent]), trace.path(stacks[site])
            inner = path[len(list(takewhile(bool, map(eq, outer, path)))) :]
        for frame in inner:
            at = below(at, frames[frame])
        # The run of a Python function is its frame.
        is_frame = kind == Kind.OTHER and len(inner) == 1 and text.endswith(frames[inner[0]].name)
        placed[site] = at if is_frame else below(at, Step(text, kind=kind))
    return list(placed.values())[1:]


def short_name(function: str) -> str:
    return function.replace(".<locals>", "")


def _frame_step(trace: Trace, frame: int, fold: bool) -> Step:
    library = trace.library(frame)
    name = short_name(trace.strings[trace.frames.function[frame]])
    return Step(name, -1 if fold and library else frame, library)
