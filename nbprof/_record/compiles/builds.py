"""Joins the phases of tracing, lowering and compiling that lead to one program."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from nbprof._model import Path
from nbprof._record.compiles.record import Compile
from nbprof._record.compiles.sizes import Written
from nbprof._record.sites import Site

MAX_WAITING = 64  # Traced functions that may still be lowered.


@dataclass(eq=False)
class Build:
    """See `Builds` in the model."""

    site: Site
    name: str
    begin_ns: int
    end_ns: int = 0
    reached: str = "trace"
    count: int = 1
    eager: bool = False
    failed: bool = False
    ns: Counter[str] = field(default_factory=Counter)  # By stage.
    source: str = ""  # What was traced, unless JAX had that cached.
    is_body: bool = False  # Of eager control flow or the like, and so only a part of a program.
    # By site, path inside the function, and whether the user's line was sampled.
    tracing: dict[tuple[Site, Path, bool], float] = field(default_factory=dict)
    cache: str = ""
    first_ns: int = -1
    operations: int = -1
    written: Written | None = None
    compile: Compile | None = None

    def add_tracing(self, times: Iterable[tuple[tuple[Site, Path, bool], float]]) -> None:
        for key, ns in times:
            self.tracing[key] = self.tracing.get(key, 0) + ns

    def absorb(self, other: "Build") -> None:
        self.begin_ns = min(self.begin_ns, other.begin_ns)
        self.end_ns = max(self.end_ns, other.end_ns)
        self.ns.update(other.ns.copy())
        self.add_tracing(other.tracing.copy().items())


class ThreadBuilds:
    """The builds of one thread. Only that thread changes them, and any may read them."""

    def __init__(self) -> None:
        self._programs: list[Build] = []
        self._waiting: list[Build] = []
        self._folded: dict[tuple[Site, bool], Build] = {}

    def add_traced(self, build: Build) -> Build:
        self._waiting.append(build)
        if len(self._waiting) > MAX_WAITING:
            _fold(self._waiting.pop(0), self._folded)
        return build

    def add_program(self, build: Build, *, is_listed: bool) -> None:
        """`build` has got beyond tracing."""
        self._waiting = [other for other in self._waiting if other is not build]
        if is_listed:
            self._programs.append(build)

    def join_tracing(self, build: Build, source: str, bodies: set[str], path: Path) -> None:
        """Give a program the tracing that was done for it before its own call.

        That is of the function itself, as ahead of time, or of its `bodies`, by the same line.
        """
        kept = []
        for old in reversed(self._waiting):
            if old.is_body:
                is_part = old.source in bodies and old.site.path == path
            else:
                is_same = old.source == source if old.source else old.name == build.name
                is_part = is_same and not build.source
            if is_part and not old.failed:
                build.absorb(old)
                build.source = build.source or old.source
            else:
                kept.append(old)
        self._waiting = kept[::-1]

    def read(self) -> list[Build]:
        programs, waiting, earlier = (
            self._programs[:],
            self._waiting[:],
            {**self._folded},
        )  # Atomic.
        folded: dict[tuple[Site, bool], Build] = {}
        for build in [*earlier.values(), *waiting]:
            _fold(build, folded)
        return [*programs, *folded.values()]


def _fold(build: Build, folded: dict[tuple[Site, bool], Build]) -> None:
    if (key := (build.site, build.failed)) not in folded:
        folded[key] = replace(build, count=0, ns=Counter(), tracing={})
    folded[key].absorb(build)
    folded[key].count += build.count
