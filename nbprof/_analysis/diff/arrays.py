"""The arrays that each line of two profiles held at their peak."""

from typing import NamedTuple

from nbprof._analysis.diff.changes import Changes, LineId
from nbprof._analysis.memory import memory_lines
from nbprof._model import Location


class Held(NamedTuple):
    place: Location
    sizes: tuple[int, int]  # Before and after.


def held_by_line(changes: Changes) -> list[Held]:
    """The largest difference comes first."""
    found: dict[LineId, Held] = {}
    for side, trace in enumerate(changes.traces):
        for line in memory_lines(trace):
            if line.frame >= 0:
                key = changes.line_id(side, line.frame)
                before = found[key].sizes[0] if key in found else 0
                sizes = (before, line.peak_bytes) if side else (line.peak_bytes, 0)
                found[key] = Held(line.location, sizes)
    return sorted(found.values(), key=lambda one: -abs(one.sizes[1] - one.sizes[0]))
