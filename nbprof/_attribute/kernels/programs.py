"""Finds the compiled module of each program that ran, and the source of each kernel."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from nbprof._attribute.kernels.runs import Call, Run, Seen
from nbprof._attribute.recording import Program, Recording
from nbprof._frames import Classifier
from nbprof._model import Frame, Path
from nbprof._program.module import Module
from nbprof._program.module_hash import module_hash
from nbprof._program.stacks import SourceStack

Found = dict[tuple[str, int], Program | None]
"""By the name and the id in the trace."""


class Clues(NamedTuple):
    """What tells the program that an accelerator ran under one id."""

    ops: set[str]  # Those that the trace names.
    sites: set[int]  # Those that were seen to launch nothing else of its name.
    first_runs: list[Program]  # Those that the calls of its runs had just compiled.


class Programs:
    def __init__(self, programs: Iterable[Program]) -> None:
        self._by_name: defaultdict[str, list[Program]] = defaultdict(list)
        self._parsed: dict[int, Module] = {}
        self.matched_by_names = False
        self.in_doubt: set[str] = set()
        for program in programs:
            self._by_name[program.name].append(program)

    def module(self, program: Program) -> Module:
        if id(program) not in self._parsed:
            self._parsed[id(program)] = Module(program.module)
        return self._parsed[id(program)]

    def of_runs(self, recording: Recording, seen: Seen, pairs: list[tuple[Run, Call]]) -> Found:
        clues = {(run.program, run.program_id): Clues(set(), set(), []) for run, _ in pairs}
        on_cpu = set()
        for (name, program_id, op), kernel in seen.samples.items():
            if (name, program_id) in clues and not kernel.in_graph:
                clues[name, program_id].ops.add(op)
            if kernel.lane.platform == "cpu":
                on_cpu.add((name, program_id))
        if clues.keys() - on_cpu:
            _add_clues_of_calls(clues, recording, pairs)
        return {
            key: self._find(*key, one.ops) if key in on_cpu else self._find_elsewhere(*key, one)
            for key, one in clues.items()
        }

    def _find(self, name: str, program_id: int, kernels: set[str]) -> Program | None:
        """Return the program that some kernels of the CPU are of, or None if it is gone."""
        fitting = [one for one in self._by_name[name] if self.module(one).has(kernels)]
        for candidate in fitting:
            if self.module(candidate).id == program_id:
                return candidate
        # A program from the persistent cache reports the id that it had when it was compiled.
        self.matched_by_names |= bool(fitting)
        return next(iter(fitting), None)

    def _find_elsewhere(self, name: str, program_id: int, clues: Clues) -> Program | None:
        """Return the program of some runs on an accelerator, unless it is gone or in doubt."""
        named = self._by_name[name]
        held = [sum(self.module(one).has({op}) for op in clues.ops) for one in named]
        if clues.ops and not any(held):
            return None
        fitting = [one for one, count in zip(named, held, strict=True) if count == max(held)]
        for candidates in (
            [one for one in fitting if any(one is first for first in clues.first_runs)],
            [one for one in fitting if program_id in one.ids],
            [one for one in fitting if clues.sites.intersection(one.sites)],
            [one for one in fitting if not one.ids],
        ):
            if len(candidates) == 1 or len({module_hash(one.module) for one in candidates}) == 1:
                return candidates[0]
        if fitting:
            self.in_doubt.add(name)
        return None


def _add_clues_of_calls(
    clues: dict[tuple[str, int], Clues], recording: Recording, pairs: list[tuple[Run, Call]]
) -> None:
    ran, by_begin = defaultdict(set), {}
    for run, call in pairs:
        ran[call.site.id, run.program].add(run.program_id)
        by_begin[call.begin_ns] = clues[run.program, run.program_id]
    for (site, name), ids in ran.items():
        if len(ids) == 1:
            clues[name, ids.pop()].sites.add(site)
    firsts = [(*first, one) for one in recording.programs for first in one.first_runs]
    calls: dict[int, tuple[int, int]] = {}  # The end and the begin of the call of each first run.
    for rows in recording.rows() if firsts else ():
        rows = rows.take(np.flatnonzero(rows.is_launch))
        for at, (site, time_ns, _) in enumerate(firsts):
            if len(later := np.flatnonzero((rows.site == site) & (rows.end >= time_ns))):
                row = later[rows.end[later].argmin()]
                call_ns = int(rows.end[row]), int(rows.begin[row])
                calls[at] = min(calls.get(at, call_ns), call_ns)
    for at, (_, begin_ns) in calls.items():
        if begin_ns in by_begin:
            by_begin[begin_ns].first_runs.append(firsts[at][2])


def shown_frames(classifier: Classifier, source: SourceStack) -> Path:
    return tuple(
        Frame(filename, line, function, library)
        for filename, line, function in source
        if (library := classifier.library(filename, function)) is not None
    )
