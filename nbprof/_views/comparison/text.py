"""A comparison of variants as plain text."""

import numpy as np

from nbprof._views.comparison.summary import Row, Summary
from nbprof._views.text import table, wrap

_BINS = 30
_BLOCKS = " ▁▂▃▄▅▆▇█"


def render(summary: Summary) -> str:
    rows = summary.rows
    cells = [[*rows[0].figures, "variant", "", ""]]
    cells += ([*row.figures.values(), row.name, row.verdict, row.interval] for row in rows)
    drawn = [[f"|{_histogram(row)}|", row.name] for row in rows if row.positions]
    if summary.axis:
        start, _, end = summary.axis
        drawn.append([start + end.rjust(_BINS + 2 - len(start)), ""])
    blocks = [
        [wrap(f"nbprof compare: {summary.title}", "  "), summary.method],
        [wrap(failure, "  ") for failure in summary.failures],
        [table(cells, len(rows[0].figures))],
        [table(drawn, 0)],
        [wrap(f"{row.name}: {row.result}", "  ") for row in rows if row.result],
        [wrap(f"Note: {note}", "  ") for note in summary.notes],
    ]
    return "\n\n".join(filter(None, ("\n".join(filter(None, block)) for block in blocks)))


def _histogram(row: Row) -> str:
    counts, _ = np.histogram(row.positions, _BINS, (0, 1))
    return "".join(_BLOCKS[int(at)] for at in np.ceil(counts / counts.max() * (len(_BLOCKS) - 1)))
