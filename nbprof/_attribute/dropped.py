"""The sums that stand for the events which came after the limit of the logs."""

import copy
from dataclasses import dataclass, field

import numpy as np

from nbprof._attribute.host_time import Measured, SiteTotals, split
from nbprof._attribute.rows import Rows
from nbprof._attribute.step_totals import StepSums
from nbprof._model.table import Column


@dataclass(frozen=True)
class Dropped:
    count: int = 0
    sites: SiteTotals = field(default_factory=SiteTotals)
    steps: tuple[StepSums, ...] = ()

    def plus(self, rows: Rows, dispatch_limits_ns: Column, step_ends: Column) -> "Dropped":
        parts = split(rows, dispatch_limits_ns, Measured())
        (sites := copy.deepcopy(self.sites)).add(rows, parts)
        earlier, sums = self.steps, StepSums.of(rows, parts, step_ends)
        if earlier and earlier[-1].extent == sums.extent:  # A long step, or no steps.
            earlier, sums = earlier[:-1], sums.plus(earlier[-1])
        return Dropped(self.count + int(np.count_nonzero(rows.is_event)), sites, (*earlier, sums))
