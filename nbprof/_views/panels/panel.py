"""A small table with a headline, and perhaps a chart. Its texts mark code with `backticks`."""

from typing import NamedTuple

from nbprof._model import Location

MAX_BARS = 100


class Bar(NamedTuple):
    height: float  # From 0 to 1.
    tone: str
    label: str
    start_ns: int
    end_ns: int


class Row(NamedTuple):
    numbers: list[str]
    text: str
    place: Location | None
    share: float | None = None  # From 0 to 1, for a bar after the numbers.


class Panel(NamedTuple):
    title: str
    headline: str
    chart: list[Bar]
    is_on_timeline: bool  # Where there is a timeline, the chart would only repeat it.
    meanings: dict[str, str]  # By heading: one for each number of a row, and one for its text.
    rows: list[Row]
    remarks: list[str]
    is_literal: bool = False  # The texts of its rows are names from a file, with no markup.

    @property
    def has_places(self) -> bool:
        return any(row.place for row in self.rows)

    @property
    def has_shares(self) -> bool:
        return any(row.share is not None for row in self.rows)
