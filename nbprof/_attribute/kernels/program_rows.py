"""Writes the programs that ran into a Trace, with the calls and the kernels of each."""

import math
from collections import Counter, defaultdict
from functools import partial
from typing import Any

from nbprof._attribute.kernels.join import Joined
from nbprof._attribute.kernels.programs import shown_frames
from nbprof._attribute.kernels.runs import KernelKey
from nbprof._attribute.recording import Site
from nbprof._frames import Classifier
from nbprof._model import TraceBuilder
from nbprof._model.programs import KernelOps, Launches
from nbprof._program.saved import ProgramWriter


class ProgramRows:
    def __init__(self, joined: Joined, builder: TraceBuilder, classifier: Classifier) -> None:
        self._joined, self._builder = joined, builder
        self._writer = ProgramWriter(builder, partial(shown_frames, classifier))
        self._rows = {
            module: self._writer.add(one.name, module, one.text, **one.memory._asdict())
            for module, one in joined.programs.items()
        }
        self._row_of = {key: self._rows[module] for key, module in joined.modules.items()}
        self._launched: defaultdict[int, set[int]] = defaultdict(set)  # By site id.
        for module, one in joined.programs.items():
            for site in one.sites:
                self._launched[site].add(self._rows[module])
        self._launches: list[dict[str, Any]] = []
        self._kernels: list[dict[str, Any]] = []

    def add(self, site: Site, launcher: int, launches: int, kernels: dict[KernelKey, int]) -> None:
        """`launcher` is the row of `site`, and `kernels` has those of its kernels."""
        seen = Counter((run.program, run.program_id) for run, _ in self._joined.runs[site.id])
        call = {"site": launcher, "is_graph": site.is_graph}
        self._launches += [
            call | {"program": self._row_of[key], "runs": launches * count / seen.total()}
            for key, count in seen.items()
            if key in self._row_of
        ]
        self._kernels += [
            self._builder.row(site=row, program=self._row_of[key[:2]], instruction=name)
            for key, row in kernels.items()
            if (name := self._joined.descriptions[key].instruction)
        ]

    def add_unseen(self, site: Site, launcher: int, launches: int) -> None:
        """Add the programs of `site` that no window saw at work."""
        if not (launched := self._launched.get(site.id)):
            return
        seen = {(run.program, run.program_id) for run, _ in self._joined.runs.get(site.id, ())}
        unseen = launched - {self._row_of.get(key) for key in seen}
        runs = launches if len(unseen) + len(seen) == 1 else math.nan
        call = {"site": launcher, "is_graph": site.is_graph, "runs": runs}
        self._launches += [call | {"program": row} for row in sorted(unseen)]

    def finish(self) -> None:
        self._writer.finish()
        self._builder.set_table(Launches.from_rows(self._launches))
        self._builder.set_table(KernelOps.from_rows(self._kernels))
