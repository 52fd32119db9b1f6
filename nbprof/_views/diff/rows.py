"""The tables that a comparison shows, of times and of memory alike."""

from typing import NamedTuple


class Row(NamedTuple):
    before: float  # Nanoseconds or bytes.
    after: float
    texts: list[str]  # The same as text, with ~ for an estimate.
    change: str  # In words, such as "3.1× faster".
    direction: int  # -1 for less, 1 for more, and 0 within the noise.
    details: list[str]
    name: str
    code: str = ""
    remark: str = ""


class Table(NamedTuple):
    name: str  # What a row is.
    rows: list[Row]
    details: list[str]  # The headings.
    meaning: str  # Of before and after.
    change: str = "change"  # The heading.
