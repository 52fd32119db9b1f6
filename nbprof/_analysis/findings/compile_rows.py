"""The compiles of a trace, as rows that are easy to reason about."""

from typing import NamedTuple

import numpy as np

from nbprof._analysis.compiles import change_at, wall_ns
from nbprof._analysis.findings.ledger import COMPILE, Claim, Ledger
from nbprof._analysis.findings.regions import Region
from nbprof._model import Location
from nbprof._model.compiles import Change

_COPIED = ("function", "stack", "eager", "mapped", "discarded", "calls", "operations", "earlier")


class Compiled(NamedTuple):
    """See `Compiles` in the model."""

    row: int
    name: str
    function: int
    stack: int
    region: Region
    definition: Location | None  # If it is the user's.
    author: str  # The library that defines the function, if one does.
    eager: bool
    mapped: bool
    discarded: bool
    ns: float  # Its share of the wall time.
    calls: int
    operations: int
    change: Change
    earlier: bool


def compiles(ledger: Ledger) -> list[Compiled]:
    trace, table, rows = ledger.trace, ledger.trace.compiles, []
    for row, ns in enumerate(wall_ns(trace).tolist()):
        frame = trace.line_of(int(table.definition[row]))
        author = trace.library(frame) if frame >= 0 else ""
        rows.append(
            Compiled(
                row=row,
                name=ledger.text(table.name[row]),
                region=ledger.regions.of_stack(int(table.stack[row])),
                definition=trace.location(frame) if frame >= 0 and not author else None,
                author=author,
                ns=ns,
                change=change_at(trace, row),
                **{name: getattr(table, name)[row].item() for name in _COPIED},
            )
        )
    return rows


def claim(rows: list[Compiled], limit_ns: float) -> Claim:
    """Return a claim on the compile time of the lines that made `rows`."""
    regions = dict.fromkeys(row.region for row in rows)
    return Claim(np.unique(np.concatenate([r.sites for r in regions])), (COMPILE,), limit_ns)
