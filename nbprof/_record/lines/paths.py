"""Numbers the user's call stacks, so that the clock's totals have small keys."""

import itertools

from nbprof._frames import Classifier, RawFrames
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

    def __getitem__(self, number: int) -> Path:
        return self._paths[number]

    def number(self, frames: RawFrames) -> int:
        """Return the number of a stack, as far as it runs through the user's code."""
        path = self._classifier.path(frames)
        while path and path[-1].library:
            path = path[:-1]
        if path not in self._numbers and len(self._numbers) >= MAX_PATHS:
            path = path[-1:] if len(self._numbers) < 2 * MAX_PATHS else ()
        if (number := self._numbers.get(path)) is None:
            self._paths[number := next(self._next)] = path
            number = self._numbers.setdefault(path, number)
        return number
