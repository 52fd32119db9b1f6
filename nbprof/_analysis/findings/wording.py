"""Pieces that the texts of findings share."""

from collections.abc import Iterable

from nbprof._analysis.findings.regions import Region
from nbprof._model import Location

MAX_RELATED = 3  # `Finding.related` promises no more.


def code(text: str) -> str:
    return "`" + text.replace("`", "'") + "`"


def listed(items: Iterable[str], most: int = 3) -> str:
    """Return the first few distinct `items`."""
    distinct = list(dict.fromkeys(items))
    return ", ".join(distinct[:most] + ["and so on"] * (len(distinct) > most))


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def related(location: Location, *others: Location | Region | None) -> tuple[Location, ...]:
    """Return the first few of `others` that are lines of their own."""
    lines = {(location.file, location.line): location}
    for other in others:
        place = other.location if isinstance(other, Region) else other
        if place is not None and place.line:
            lines.setdefault((place.file, place.line), place)
    return tuple(lines.values())[1 : 1 + MAX_RELATED]


def in_cell(location: Location) -> bool:
    """Tell a notebook's line from a script's, for which advice about cells is of no use."""
    return location.file.startswith("In[")
