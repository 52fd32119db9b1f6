"""A comparison as plain text."""

from nbprof._views.diff.rows import Table
from nbprof._views.diff.summary import Outcome, Summary
from nbprof._views.text import printable, table, wrap


def render(summary: Summary) -> str:
    headline = [f"nbprof diff: {printable(summary.title)}"]
    headline += (wrap(text, "  ") for text in (*summary.times, ", ".join(summary.counts)))
    headline += (wrap(text, "  ") for text in summary.programs)
    times = (time for each in summary.tables for row in each.rows for time in row.texts)
    legend = "≈ is within the noise." + (" ~ is estimated." if "~" in "".join(times) else "")
    blocks = [
        "\n".join(filter(None, headline)),
        "\n".join(map(_outcome, summary.findings)),
        *map(_table, summary.tables),
        "\n".join(
            ([legend] if summary.times and summary.tables else [])
            + [wrap(f"Note: {note}", "  ") for note in summary.notes]
        ),
    ]
    return "\n\n".join(filter(None, blocks))


def _outcome(outcome: Outcome) -> str:
    indent, remark = " " * 7, f" ({outcome.remark})" * bool(outcome.remark)
    title = wrap(f"{outcome.word + ':':7}{outcome.title}{remark}", indent)
    return f"{title}\n{wrap(f'{indent}{outcome.place}  {outcome.code}', indent)}"


def _table(shown: Table) -> str:
    numbers = ["before", "after", shown.change, *shown.details]
    cells = [[*numbers, shown.name, ""]]
    for row in shown.rows:
        is_short = len(row.remark) < 10
        code = f"{row.code}  ({row.remark})" if row.remark and is_short else row.code
        cells.append([*row.texts, row.change, *row.details, row.name, code])
        if not is_short:
            cells.append([*[""] * (len(numbers) + 1), f"({row.remark})"])
    return table(cells, len(numbers))
