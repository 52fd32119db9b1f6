"""What is known of one call that compiled."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median_low
from types import CodeType
from typing import NamedTuple

from nbprof._frames import Classifier, RawFrames
from nbprof._model import Frame, Path
from nbprof._model.compiles import Change
from nbprof._record.sites import Site


class Repeated(NamedTuple):
    """A stack that wrote the same op into a program several times."""

    frames: RawFrames
    repeats: int
    operations: int
    asked: bool  # The user asked for it, with the `unroll` of a scan.


@dataclass
class Compile:
    """See `Compiles` in the model."""

    site: Site
    begin_ns: int
    duration_ns: int
    function: int = -1
    definition: CodeType | None = None
    target: Callable[[], object] | None = None  # A weak reference to the jitted function.
    calls: int = -1
    change: Change = field(default_factory=Change)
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

    def unrolled(self, classifier: Classifier) -> dict[Path, Repeated]:
        """Return what was repeated, summed by the user's call stack."""
        by_path: defaultdict[Path, list[Repeated]] = defaultdict(list)
        for entry in self.repeated:
            path = classifier.path(entry.frames)
            # One frame of a library is kept, to tell that it wrote the ops.
            while len(path) > 2 and path[-2].library and not path[0].library:
                path = path[:-1]
            by_path[path].append(entry)
        return {
            path: max(entries, key=lambda entry: entry.operations)._replace(
                # Some ops come twice in a pass, and some skip the first one.
                repeats=median_low(entry.repeats for entry in entries),
                operations=sum(entry.operations for entry in entries),
            )
            for path, entries in by_path.items()
        }
