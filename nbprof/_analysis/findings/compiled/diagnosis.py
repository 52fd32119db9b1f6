"""What a rule says about some ops of a program."""

import math
from typing import NamedTuple

from nbprof._analysis.findings.compiled.program import Time
from nbprof._model import Location


class Diagnosis(NamedTuple):
    """A rule gives one for each place that it recognises, however little time that took."""

    kind: str
    location: Location
    time: Time  # Of the ops that the fix would remove or replace.
    title: str  # With no full stop, since the time follows it.
    cause: str
    fix: str
    # The share of `time` that the fix saves. With NaN no saving is promised: the time is only at
    # stake, and the finding is a `hot-kernel`.
    saving: float = math.nan
    related: tuple[Location | None, ...] = ()
    # It describes a whole loop, so it only gets the time that no more exact diagnosis names.
    is_general: bool = False
