"""The compiles of a trace, as rows that are easy to reason about."""

from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings.ledger import COMPILE, Claim, Ledger
from nbprof._analysis.findings.regions import Region
from nbprof._model import Location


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
    ns: int
    calls: int
    operations: int
    change: str
    argument: str
    before: str
    after: str
    earlier: bool


def compiles(ledger: Ledger) -> list[Compiled]:
    trace, text = ledger.trace, ledger.text
    columns = {name: values.tolist() for name, values in trace.compiles.columns().items()}
    rows = []
    for row, values in enumerate(zip(*columns.values(), strict=True)):
        cell = dict(zip(columns, values, strict=True))
        frame = trace.line_of(cell["definition"])
        author = trace.library(frame) if frame >= 0 else ""
        rows.append(
            Compiled(
                row=row,
                name=text(cell["name"]),
                region=ledger.regions.of_stack(cell["stack"]),
                definition=trace.location(frame) if frame >= 0 and not author else None,
                author=author,
                ns=cell["duration_ns"],
                change=text(cell["change"]),
                argument=text(cell["argument"]),
                before=text(cell["before"]),
                after=text(cell["after"]),
                **{name: cell[name] for name in _COPIED},
            )
        )
    return rows


_COPIED = ("function", "stack", "eager", "mapped", "discarded", "calls", "operations", "earlier")


def claim(rows: list[Compiled], limit_ns: float) -> Claim:
    """Return a claim on the compile time of the lines that made `rows`."""
    regions = dict.fromkeys(row.region for row in rows)
    return Claim(np.unique(np.concatenate([r.sites for r in regions])), (COMPILE,), limit_ns)
