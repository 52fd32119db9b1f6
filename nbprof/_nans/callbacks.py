"""What host callbacks returned, so that a replay does not have to call them again."""

import collections
import itertools
from typing import Any, NamedTuple

import numpy as np

from nbprof._nans.primitives import Unreplayable

_LOOK_AHEAD = 16  # XLA may reorder the calls of one function.


class Answer(NamedTuple):
    callback: Any
    arguments: list[Any]
    results: list[Any]


class Answers:
    def __init__(self, answers: list[Answer]) -> None:
        self._left = collections.deque(answers)
        self._taken: collections.deque[Answer] = collections.deque(maxlen=_LOOK_AHEAD)

    def take(self, callback: Any, arguments: list[Any]) -> list[Any]:
        """Return the results of the next call with these arguments, or else with their shapes."""
        own = (at for at, answer in enumerate(self._left) if _fits(answer, callback, arguments))
        fitting = list(itertools.islice(own, _LOOK_AHEAD))
        at = next((at for at in fitting if _is_close(self._left[at], arguments)), None)
        if at is None:
            for answer in self._taken:  # XLA may have made one call of two that are alike.
                if _fits(answer, callback, arguments) and _is_close(answer, arguments):
                    return answer.results
            if not fitting:
                raise Unreplayable("it would have to call a host callback again")
            at = fitting[0]
        self._taken.append(self._left[at])
        del self._left[at]
        return self._taken[-1].results


def _fits(answer: Answer, callback: Any, arguments: list[Any]) -> bool:
    shapes = [list(map(np.shape, each)) for each in (answer.arguments, arguments)]
    return bool(answer.callback == callback and shapes[0] == shapes[1])


def _is_close(answer: Answer, arguments: list[Any]) -> bool:
    return all(
        np.allclose(then.astype(complex), now.astype(complex), rtol=1e-3, equal_nan=True)
        for then, now in zip(answer.arguments, arguments, strict=True)
        if isinstance(now, np.ndarray)
    )
