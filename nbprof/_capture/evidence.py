"""What the hooks learn about compiles and host arrays."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median_low
from types import CodeType
from typing import NamedTuple

from nbprof._events import Site
from nbprof._frames import Classifier, RawFrames
from nbprof._model import Frame, Path


class Repeated(NamedTuple):
    frames: RawFrames
    repeats: int
    operations: int


@dataclass
class Compile:
    """A call that compiled. See `Compiles` in the model."""

    site: Site
    thread: int
    begin_ns: int
    duration_ns: int
    function: int = -1
    definition: CodeType | None = None
    target: Callable[[], object] | None = None  # A weak reference to the jitted function.
    calls: int = -1
    change: str = ""
    argument: str = ""
    before: str = ""
    after: str = ""
    earlier: bool = False
    mapped: bool = False
    operations: int = 0
    repeated: list[Repeated] = field(default_factory=list)

    def definition_path(self, classifier: Classifier) -> Path:
        if (code := self.definition) is None:
            return ()
        library = classifier.library(code.co_filename, code.co_qualname)
        frame = Frame(code.co_filename, code.co_firstlineno, code.co_qualname, library or "")
        return () if library is None else (frame,)

    def unrolled(self, classifier: Classifier) -> list[tuple[Path, int, int]]:
        """Return the stacks that wrote the most repeated ops, with their repeats and ops."""
        by_path: defaultdict[Path, list[Repeated]] = defaultdict(list)
        for entry in self.repeated:
            path = classifier.path(entry.frames)
            while len(path) > 1 and path[-1].library and not path[0].library:
                path = path[:-1]
            by_path[path].append(entry)
        rows = [
            # Some ops come twice in a pass, and some skip the first one.
            (path, median_low(e.repeats for e in entries), sum(e.operations for e in entries))
            for path, entries in by_path.items()
        ]
        return sorted(rows, key=lambda row: -row[2])


class Sent(NamedTuple):
    """One argument of a site that came from the host. See `Sends` in the model."""

    site: Site
    argument: str
    type: str
    origin: str
