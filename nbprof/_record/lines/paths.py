"""Numbers the user's call stacks, so that the clock's totals have small keys."""

import itertools
from time import perf_counter_ns

from nbprof._frames import OWN_DIRECTORY, Classifier, RawFrames
from nbprof._jax import stacks
from nbprof._model import Path

NOWHERE = 0
MAX_PATHS = 50_000  # After these, a new one keeps only its innermost line.


class Paths:
    """Any thread may add to it."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._numbers: dict[Path, int] = {(): NOWHERE}
        self._paths: dict[int, Path] = {NOWHERE: ()}
        self._next = itertools.count(NOWHERE + 1)
        self._of_stack: tuple[dict[stacks.Stack, int], ...] = ({}, {})  # If returning, or not.
        self._first_lines: dict[tuple[str, str], int] = {}  # By file and function.

    def __getitem__(self, number: int) -> Path:
        return self._paths[number]

    def here(self, returning: bool = False) -> tuple[int, int]:
        """Return the number of the caller's stack, and the nanoseconds that a new one has taken."""
        known = self._of_stack[returning]
        if (path := known.get(stack := stacks.read())) is not None:
            return path, 0
        begin_ns, whole = perf_counter_ns(), stacks.whole(stack)
        frames = stacks.raw_frames(whole)
        while frames and frames[0][0].co_filename.startswith(OWN_DIRECTORY):
            frames = frames[1:]
        path = self.number(frames[returning:])
        if len(known) >= MAX_PATHS:
            known.clear()
        if whole is stack:
            known[stack] = path
        return path, perf_counter_ns() - begin_ns

    def without_outer(self, number: int, count: int) -> int:
        return self.number_of(self._paths[number][count:])

    def function_of(self, number: int) -> int:
        """Return the number of the first line of the outermost function of a stack."""
        for frame in self._paths[number][:1]:
            if not frame.library and (
                line := self._first_lines.get((frame.filename, frame.function))
            ):
                return self.number_of((frame._replace(line=line),))
        return number

    def number(self, frames: RawFrames) -> int:
        """Return the number of a stack, as far as it runs through the user's code."""
        path = self._classifier.path(frames)
        while path and path[-1].library:
            path = path[:-1]
        if path not in self._numbers and len(self._numbers) < MAX_PATHS:
            for code, _ in reversed(frames):
                self._first_lines.setdefault(
                    (code.co_filename, code.co_qualname), code.co_firstlineno
                )
        return self.number_of(path)

    def number_of(self, path: Path) -> int:
        if path not in self._numbers and len(self._numbers) >= MAX_PATHS:
            path = path[-1:] if len(self._numbers) < 2 * MAX_PATHS else ()
        if (number := self._numbers.get(path)) is None:
            self._paths[number := next(self._next)] = path
            number = self._numbers.setdefault(path, number)
        return number
