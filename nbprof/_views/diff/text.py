"""A comparison as plain text."""

from nbprof._views.diff.summary import Outcome, Row, Summary
from nbprof._views.text import table, wrap


def render(summary: Summary) -> str:
    headline = [f"nbprof diff: {summary.title}", summary.times, ", ".join(summary.counts)]
    times = (time for rows in summary.tables.values() for row in rows for time in row.times)
    legend = "≈ is within the noise." + (" ~ is estimated." if "~" in "".join(times) else "")
    blocks = [
        "\n".join(filter(None, headline)),
        "\n".join(map(_outcome, summary.findings)),
        *(_table(name, rows) for name, rows in summary.tables.items()),
        "\n".join(
            [legend] * bool(summary.tables)
            + [wrap(f"Note: {note}", "  ") for note in summary.notes]
        ),
    ]
    return "\n\n".join(filter(None, blocks))


def _outcome(outcome: Outcome) -> str:
    indent, remark = " " * 7, f" ({outcome.remark})" * bool(outcome.remark)
    title = wrap(f"{outcome.word + ':':7}{outcome.title}{remark}", indent)
    return f"{title}\n{wrap(f'{indent}{outcome.place}  {outcome.code}', indent)}"


def _table(name: str, rows: list[Row]) -> str:
    cells = [["before", "after", "change", "calls" * (name != "cause"), name, ""]]
    for row in rows:
        is_short = len(row.remark) < 10
        code = f"{row.code}  ({row.remark})" if row.remark and is_short else row.code
        cells.append([*row.times, row.change, row.counts, row.name, code])
        if not is_short:
            cells.append([*[""] * 5, f"({row.remark})"])
    return table(cells, numbers=4)
