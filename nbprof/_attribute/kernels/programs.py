"""Finds the compiled module of each program that ran, and the source of each kernel."""

from collections import defaultdict
from collections.abc import Iterable

from nbprof._attribute.recording import Program, Site
from nbprof._formats import hlo
from nbprof._frames import Classifier
from nbprof._model import Frame, Path

# JAX's own ops whose programs hold code that the user wrote.
_HIGHER_ORDER = ("scan", "while", "cond", "remat", "checkpoint", "custom_", "shard_map", "closed_")


class Programs:
    def __init__(self, programs: Iterable[Program]) -> None:
        self._by_name: defaultdict[str, list[Program]] = defaultdict(list)
        self._parsed: dict[int, hlo.Module] = {}
        self.matched_by_names = False
        for program in programs:
            self._by_name[program.name].append(program)

    def find(
        self, name: str, program_id: int, kernels: set[str], platform: str
    ) -> tuple[hlo.Module, str] | None:
        """Return a program's module and its text, or None if it is gone."""
        # Only on the CPU is each kernel named after an instruction.
        fewest = len(kernels) if platform == "cpu" else 0
        ranked = []
        for candidate in self._by_name[name]:
            if id(candidate) not in self._parsed:
                self._parsed[id(candidate)] = hlo.Module(candidate.module)
            module = self._parsed[id(candidate)]
            if (held := sum(module.has({kernel}) for kernel in kernels)) >= fewest:
                if module.id == program_id:
                    return module, candidate.text
                ranked.append((held, module, candidate))
        if not any(held for held, *_ in ranked):
            return None
        _, module, candidate = max(ranked, key=lambda row: row[0])
        # A program from the persistent cache reports the id that it had when it was compiled.
        # A TPU always reports a fingerprint.
        self.matched_by_names |= platform != "tpu"
        return module, candidate.text


def holds_users_code(name: str, *, eager: bool) -> bool:
    return not eager or name.startswith(_HIGHER_ORDER)


def frames_inside(
    source: hlo.SourceStack, site: Site, caller: Path, classifier: Classifier, *, has_callers: bool
) -> Path:
    """Return the frames of a kernel's stack that are inside the compiled function.

    With `has_callers`, the outer frames are those of the call that first traced it.
    """
    if not holds_users_code(site.name, eager=site.eager):
        return ()
    frames = _after_top_level(_shown(source, classifier))
    for outer in _after_top_level(caller) if has_callers or site.eager else ():
        if frames and (frames[0].filename, frames[0].function) == (outer.filename, outer.function):
            frames = frames[1:]
    names = [frame.function.rpartition(".")[2] for frame in frames]
    return frames[names.index(site.name) :] if site.name in names else frames


def frames_that_built(source: hlo.SourceStack, caller: Path, classifier: Classifier) -> Path:
    """Return the frames that built a node of a graph, less those that it shares with `caller`."""
    frames = _shown(source, classifier)
    frames = frames[max(len(frames) - len(_after_top_level(frames)) - 1, 0) :]
    frames = frames[next((at for at, frame in enumerate(frames) if not frame.library), 0) :]
    while frames and frames[0] in caller:
        frames = frames[1:]
    return frames


def _shown(source: hlo.SourceStack, classifier: Classifier) -> Path:
    return tuple(
        Frame(filename, line, function, library)
        for filename, line, function in source
        if (library := classifier.library(filename, function)) is not None
    )


def _after_top_level(path: Path) -> Path:
    tops = [depth for depth, frame in enumerate(path) if frame.function == "<module>"]
    return path[tops[-1] + 1 :] if tops else path
