"""Finds the compiled module of each program that ran, and the source of each kernel."""

from collections import defaultdict
from collections.abc import Iterable

from nbprof._attribute.recording import Program
from nbprof._frames import Classifier
from nbprof._model import Frame, Path
from nbprof._program.module import Module
from nbprof._program.stacks import SourceStack


class Programs:
    def __init__(self, programs: Iterable[Program]) -> None:
        self._by_name: defaultdict[str, list[Program]] = defaultdict(list)
        self._parsed: dict[int, Module] = {}
        self.matched_by_names = False
        for program in programs:
            self._by_name[program.name].append(program)

    def module(self, program: Program) -> Module:
        if id(program) not in self._parsed:
            self._parsed[id(program)] = Module(program.module)
        return self._parsed[id(program)]

    def find(self, name: str, program_id: int, kernels: set[str], platform: str) -> Program | None:
        """Return the program that some kernels are of, or None if it is gone."""
        # Only on the CPU is each kernel named after an instruction.
        fewest = len(kernels) if platform == "cpu" else 0
        ranked = []
        for candidate in self._by_name[name]:
            module = self.module(candidate)
            if (held := sum(module.has({kernel}) for kernel in kernels)) >= fewest:
                if module.id == program_id:
                    return candidate
                ranked.append((held, candidate))
        if not any(held for held, _ in ranked):
            return None
        _, candidate = max(ranked, key=lambda row: row[0])
        # A program from the persistent cache reports the id that it had when it was compiled.
        # A TPU always reports a fingerprint.
        self.matched_by_names |= platform != "tpu"
        return candidate


def shown_frames(classifier: Classifier, source: SourceStack) -> Path:
    return tuple(
        Frame(filename, line, function, library)
        for filename, line, function in source
        if (library := classifier.library(filename, function)) is not None
    )
