"""The user's code as one tree of lines and loops, with the sites that ran beneath each."""

from collections.abc import Hashable, Iterator
from functools import cached_property

import numpy as np

from nbprof._analysis.findings.loops import Loop, loops_by_line
from nbprof._model import Kind, Location, Trace
from nbprof._model.location import UNKNOWN_LOCATION
from nbprof._model.table import Column

MAX_DEPTH = 100  # What lies deeper in a recursion is joined to this level, for Python's stack.


class Region:
    """A loop, or a line together with what it calls."""

    def __init__(self, parent: "Region | None", location: Location, *, is_loop: bool) -> None:
        self.parent, self.location, self.is_loop = parent, location, is_loop
        self.children: dict[Hashable, Region] = {}
        self.own_rows: list[int] = []

    @cached_property
    def own(self) -> Column:
        """The sites of this very line."""
        return np.array(self.own_rows, np.int64)

    @cached_property
    def sites(self) -> Column:
        """The sites of this line and of all beneath it."""
        return np.concatenate([self.own, *(child.sites for child in self.children.values())])

    @cached_property
    def lineage(self) -> tuple["Region", ...]:
        """The regions around this one, outermost first, and then itself."""
        return (*self.parent.lineage, self) if self.parent else ()

    @property
    def loop(self) -> "Region | None":
        """The innermost loop around this region."""
        return next((region for region in reversed(self.lineage) if region.is_loop), None)

    @property
    def outer_loop(self) -> "Region | None":
        return next((region for region in self.lineage if region.is_loop), None)

    @property
    def caller(self) -> "Region | None":
        return next((region for region in self.lineage[-2::-1] if not region.is_loop), None)

    def walk(self) -> Iterator["Region"]:
        todo = [self]
        while todo:
            yield (region := todo.pop())
            todo += region.children.values()


class Regions:
    """A kernel is in the region of the call that launched it."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._loops: dict[int, dict[int, tuple[Loop, ...]]] = {}
        self._of_path: dict[tuple[int, ...], Region] = {}
        self._outside = self._loops_around_profile()
        self.root = Region(None, UNKNOWN_LOCATION, is_loop=False)
        sites = trace.sites
        stacks = np.where(sites.launcher >= 0, sites.stack[sites.launcher], sites.stack).tolist()
        self.of_site = [self.of_stack(stack) for stack in stacks]
        for row, region in enumerate(self.of_site):
            region.own_rows.append(row)

    def of_stack(self, stack: int) -> Region:
        path = self._trace.user_path(stack)[:MAX_DEPTH]
        known = len(path)
        while known and path[:known] not in self._of_path:
            known -= 1
        region = self._of_path.get(path[:known], self.root)
        for depth in range(known, len(path)):
            region = self._of_path[path[: depth + 1]] = self._enter(region, path[: depth + 1])
        return region

    def _loops_around_profile(self) -> set[tuple[tuple[int, ...], Loop]]:
        """Return the loops, with their callers, that hold the whole profile in one pass."""
        trace, outside = self._trace, set[tuple[tuple[int, ...], Loop]]()
        stacks = trace.sites.stack[(trace.sites.kind == Kind.PYTHON) & (trace.sites.stack >= 0)]
        paths = [trace.user_path(stack) for stack in stacks.tolist()]
        for depth, frames in enumerate(map(set, zip(*paths, strict=False))):
            files = {int(trace.frames.file[frame]) for frame in frames}
            lines = {int(trace.frames.line[frame]) for frame in frames}
            for loop in self._loops_of(min(files)).get(min(lines), ()) if len(files) == 1 else ():
                if loop.first < min(lines) and max(lines) <= loop.last:
                    outside.add((paths[0][:depth], loop))
            if len(frames) > 1:
                break
        return outside

    def _enter(self, caller: Region, path: tuple[int, ...]) -> Region:
        trace, frame = self._trace, path[-1]
        file, location = int(trace.frames.file[frame]), trace.location(frame)
        loops, region = self._loops_of(file).get(location.line, ()), caller
        loops = tuple(loop for loop in loops if (path[:-1], loop) not in self._outside)
        if location.function.endswith(">") and location.function != "<module>":
            # A lambda or a comprehension is part of the statement that holds it.
            if (location.file, location.line) == (caller.location.file, caller.location.line):
                return caller
            entered = {(r.location.file, r.location.line) for r in caller.lineage if r.is_loop}
            loops = tuple(loop for loop in loops if (location.file, loop.first) not in entered)
        for loop in loops[: max(MAX_DEPTH - len(caller.lineage), 0)]:
            if (file, loop) not in region.children:
                source = trace.strings[trace.files.source[file]].split("\n", loop.first)
                code = source[loop.first - 1].strip()
                header = Location(location.file, loop.first, location.function, code)
                region.children[file, loop] = Region(region, header, is_loop=True)
            region = region.children[file, loop]
        if (file, location.line) not in region.children:
            region.children[file, location.line] = Region(region, location, is_loop=False)
        return region.children[file, location.line]

    def _loops_of(self, file: int) -> dict[int, tuple[Loop, ...]]:
        if file not in self._loops:
            self._loops[file] = loops_by_line(self._trace.strings[self._trace.files.source[file]])
        return self._loops[file]
