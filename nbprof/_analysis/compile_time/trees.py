"""What a build's tracing time and its ops come from, as trees of functions and lines."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nbprof._analysis.compile_time.builds import Build
from nbprof._analysis.lines import ESTIMATED_SHARE
from nbprof._analysis.wrappers import true_callers
from nbprof._model import Trace
from nbprof._model.table import in_rows

MAX_DEPTH = 120  # Frames in the middle of a deeper stack are left out, for Python's stack.
MIN_REPEATS = 4  # The gradient of an op can have the same op three times.
LARGE_SHARE = 0.08  # Of a build, for a part to be named in a summary.


class Part(NamedTuple):
    """A function, or one of the lines of a function of the user's."""

    frame: int  # For a function, its largest line.
    is_line: bool  # All of it that is shown is on that line.
    is_function: bool
    amount: float  # Nanoseconds or ops, with all beneath it.
    copies: int  # How often a jitted function was written out. 0 for any other.
    repeats: int  # About how often all of it was written, as by a loop. 0 if only a few times.
    estimated: bool
    children: list["Part"]  # The largest first. Small ones are left out.


class _Entry(NamedTuple):
    path: tuple[int, ...]  # From the traced function inwards.
    amount: float
    inferred: float = 0
    copies: int = 0
    repeats: int = 0


def tracing_tree(trace: Trace, build: Build, share: float) -> list[Part]:
    """Return the parts that took at least `share` of the tracing."""
    entries = _entries(trace, build, _of_tracing)
    return _Tree(trace, share * build.stages_ns["trace"], is_time=True).called(entries)


def size_tree(trace: Trace, build: Build, share: float) -> list[Part]:
    """Return the parts that wrote at least `share` of the ops."""
    entries = _entries(trace, build, _of_size)
    return _Tree(trace, share * build.operations, is_time=False).called(entries)


class Large(NamedTuple):
    part: Part
    caller: int  # The user's innermost line at it or above it, or -1.
    copies: int  # Of the innermost jitted function at it or above it that was repeated, or 0.


def largest(trace: Trace, parts: list[Part]) -> list[Large]:
    """Return the innermost parts that still explain most of what lies above them.

    A library's function that was written many times is not opened, since that is its cause.
    """
    found, todo = [], [Large(part, -1, 0) for part in parts]
    while todo:
        part, caller, copies = todo.pop()
        caller = caller if trace.library(part.frame) else part.frame
        copies = part.copies if part.copies > 1 else copies
        is_repeated = trace.library(part.frame) and max(part.copies, part.repeats) > 1
        if not is_repeated and sum(child.amount for child in part.children) >= part.amount / 2:
            todo += (Large(child, caller, copies) for child in part.children)
        else:
            found.append(Large(part, caller, copies))
    return sorted(found, key=lambda one: -one.part.amount)


def _entries(
    trace: Trace, build: Build, read: Callable[[Trace, Build], Iterator[_Entry]]
) -> list[_Entry]:
    known = trace.derived(_known_entries)
    if (read, build.row) not in known:
        known[read, build.row] = _without_wrappers(trace, list(read(trace, build)))
    return known[read, build.row]


def _known_entries(trace: Trace) -> dict[object, list[_Entry]]:
    """The notes, the text and the page each make their own trees of them."""
    return {}


def _of_tracing(trace: Trace, build: Build) -> Iterator[_Entry]:
    table = trace.tracing_times
    rows = np.flatnonzero(table.build == build.row)
    columns = table.stack[rows], table.ns[rows], table.inferred_ns[rows]
    for caller, stack, ns, inferred_ns in in_rows(trace.sites.stack[table.site[rows]], *columns):
        yield _Entry(_beneath(trace, caller, stack), ns, inferred_ns)


def _of_size(trace: Trace, build: Build) -> Iterator[_Entry]:
    table = trace.written_ops
    rows = np.flatnonzero(table.build == build.row)
    columns = table.stack, table.operations, table.copies, table.repeats
    for stack, operations, copies, repeats in in_rows(*(values[rows] for values in columns)):
        yield _Entry(_beneath(trace, build.stack, stack), operations, 0, copies, repeats)


def _beneath(trace: Trace, caller: int, stack: int) -> tuple[int, ...]:
    outer, path = trace.path(caller), trace.path(stack)
    inner = path[len(outer) :] if path[: len(outer)] == outer else path
    return inner[: MAX_DEPTH // 2] + inner[MAX_DEPTH // 2 :][-MAX_DEPTH // 2 :]


def _without_wrappers(trace: Trace, entries: list[_Entry]) -> list[_Entry]:
    nodes: dict[tuple[int, int], int] = {}  # By parent and frame.
    heaviest: dict[int, int] = {}  # By node, the end of the largest entry at it or beneath it.
    entries, ends = sorted(entries, key=lambda entry: -entry.amount), []
    for entry in entries:
        chain = [-1]
        for frame in entry.path:
            chain.append(nodes.setdefault((chain[-1], frame), len(nodes)))
        ends.append(chain[-1])
        for node in chain:
            heaviest.setdefault(node, chain[-1])
    parents, frames = [parent for parent, _ in nodes], [frame for _, frame in nodes]
    chains: dict[int, tuple[int, ...]] = {-1: ()}
    for node, caller in enumerate(true_callers(trace, parents, frames)):
        chains[node] = (*chains[caller], node)

    def path(node: int) -> tuple[int, ...]:
        return tuple(frames[one] for one in chains[node])

    kept = []
    for entry, end in zip(entries, ends, strict=True):
        kept.append(entry._replace(path=path(end), copies=0))
        if entry.copies and end >= 0:
            # If what was jitted is a wrapper, its copies are those of the function inside.
            inner = next(node for node in chains[heaviest[end]] if node >= end)
            kept.append(_Entry(path(inner), 0, copies=entry.copies))
    return kept


class _Tree:
    def __init__(self, trace: Trace, smallest: float, *, is_time: bool) -> None:
        self._trace, self._smallest, self._is_time = trace, smallest, is_time
        self._functions = trace.derived(_functions_of_frames)

    def called(self, entries: Iterable[_Entry]) -> list[Part]:
        """Return the functions that the entries' paths begin with."""
        by_function: defaultdict[tuple[int, int], list[_Entry]] = defaultdict(list)
        for entry in entries:
            if entry.path:
                by_function[self._functions[entry.path[0]]].append(entry)
        return _ranked(map(self._function, self._large(by_function.values())))

    def _function(self, entries: list[_Entry]) -> Part:
        by_line: defaultdict[int, list[_Entry]] = defaultdict(list)
        for entry in entries:
            by_line[entry.path[0]].append(entry)
        frame = max(by_line, key=lambda line: _amount(by_line[line]))
        copies = sum(entry.copies for entry in entries if len(entry.path) == 1)
        part = self._part(frame, entries)._replace(is_line=False, is_function=True, copies=copies)
        if self._trace.library(frame):
            children = self._inside(entries)
            only_calls = len(children) == 1 and part.amount - children[0].amount < self._smallest
            if only_calls and copies <= 1:
                return children[0]
            return part._replace(children=children, estimated=self._is_time)
        if part.amount - _amount(by_line[frame]) < self._smallest:
            return part._replace(is_line=True, children=self._inside(by_line[frame]))
        lines = (
            self._part(own[0].path[0], own)._replace(children=self._inside(own))
            for own in self._large(by_line.values())
        )
        return part._replace(children=_ranked(lines))

    def _inside(self, entries: list[_Entry]) -> list[Part]:
        return self.called(_Entry(entry.path[1:], *entry[1:]) for entry in entries)

    def _large(self, groups: Iterable[list[_Entry]]) -> list[list[_Entry]]:
        return [group for group in groups if _amount(group) >= self._smallest > 0]

    @staticmethod
    def _part(frame: int, entries: list[_Entry]) -> Part:
        amount = _amount(entries)
        estimated = sum(entry.inferred for entry in entries) > ESTIMATED_SHARE * amount
        repeats = min((entry.repeats for entry in entries if entry.repeats), default=0)
        repeats = repeats if repeats >= MIN_REPEATS else 0
        return Part(frame, True, False, amount, 0, repeats, estimated, [])


def _functions_of_frames(trace: Trace) -> list[tuple[int, int]]:
    return list(zip(trace.frames.file.tolist(), trace.frames.function.tolist(), strict=True))


def _amount(entries: list[_Entry]) -> float:
    return sum(entry.amount for entry in entries)


def _ranked(parts: Iterable[Part]) -> list[Part]:
    return sorted(parts, key=lambda part: -part.amount)
