"""The stacks inside a traced function. They are deep and many, and have few distinct frames."""

from collections.abc import Mapping
from itertools import starmap, takewhile
from operator import is_
from types import CodeType

from nbprof._frames import Classifier, RawFrames
from nbprof._model import Frame, Path

_MAX_FRAMES = 50_000


class InnerPaths:
    """Any thread may use it."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        # By id, since hashing a code object is slow. It is kept, so that the id stays its own.
        self._frames: dict[tuple[int, int], tuple[Frame | None, CodeType]] = {}

    def of(self, frames: RawFrames) -> Path:
        """Return the frames that are worth showing, a library's outer ones too."""
        return tuple(filter(None, starmap(self._frame, reversed(frames))))

    def _frame(self, code: CodeType, offset: int) -> Frame | None:
        if (known := self._frames.get(key := (id(code), offset))) is None:
            if len(self._frames) >= _MAX_FRAMES:
                self._frames.clear()
            is_executed = (code.co_filename, code.co_name) == ("<string>", "<module>")
            path = () if is_executed else self._classifier.path(((code, offset),))
            known = self._frames[key] = path[0] if path else None, code
        return known[0]


def inside(frames: RawFrames, outer: RawFrames) -> RawFrames:
    """Return `frames` without the outer ones that it has in common with `outer`."""
    same = map(is_, (code for code, _ in reversed(frames)), (code for code, _ in reversed(outer)))
    return frames[: len(frames) - len(list(takewhile(bool, same)))]


def to_users_line(path: Path) -> Path:
    """Return `path` as far as it runs through the user's code."""
    depth = len(path)
    while depth and path[depth - 1].library:
        depth -= 1
    return path[:depth]


class _Node(dict[Frame, "_Node"]):
    weight = 0.0

    def __missing__(self, frame: Frame) -> "_Node":
        return self.setdefault(frame, _Node())


def shortened(weights: Mapping[Path, float], smallest: float) -> list[Path]:
    """Cut each path after the first frame, beneath the user's, that has less than `smallest`."""
    root, chains = _Node(), []
    for path, weight in weights.items():
        node, chain = root, []
        for frame in path:
            chain.append(node := node[frame])
            node.weight += weight
        chains.append(chain)
    cut = []
    for path, chain in zip(weights, chains, strict=True):
        depth = len(to_users_line(path))
        while depth < len(path) and chain[depth].weight >= smallest:
            depth += 1
        cut.append(path[: depth + 1])
    return cut
