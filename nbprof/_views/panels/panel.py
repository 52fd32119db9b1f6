"""What a panel is made of. Its texts mark code with `backticks`."""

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


class Panel(NamedTuple):
    title: str
    headline: str
    chart: list[Bar]
    is_on_timeline: bool  # Where there is a timeline, the chart would only repeat it.
    meanings: dict[str, str]  # By heading: one for each number of a row, and one for its text.
    rows: list[Row]
    remarks: list[str]
