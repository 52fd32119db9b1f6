"""Figures as a reader sees them: rounded, and perhaps marked."""

import math
import re
from typing import NamedTuple

_UNITS = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9, "GB": 1e9, "MB": 1e6, "kB": 1e3, "B": 1}
_FIGURE = re.compile(r"([~≥<]?)(\d[\d,]*)(?:\.(\d+))? ?(%|[mµn]?s|[GMk]?B)?")
DURATION = r"[~≥]?\d[\d,]*(?:\.\d+)? [mµn]?s\b"


class Figure(NamedTuple):
    """It stands for any value from `least` to `most`. Times are seconds, and 100% is 1."""

    mark: str
    least: float
    most: float

    @classmethod
    def of(cls, text):
        if text in ("", "0", "unknown"):
            return cls(text, *[math.nan if text == "unknown" else 0] * 2)
        match = _FIGURE.fullmatch(text)
        assert match, f"{text!r} is no figure"
        mark, whole, fraction, unit = match.groups("")
        value, size = float(f"{whole.replace(',', '')}.{fraction}"), _UNITS.get(unit, 1)
        size = 0.01 if unit == "%" else size
        slack = 0.501 * 10 ** -len(fraction) * size + (2e-9 if unit.endswith("s") else 0)
        return cls(mark, 0 if mark == "<" else value * size - slack, value * size + slack)

    @property
    def is_unknown(self):
        return self.mark == "unknown"

    def shows(self, value):
        if self.is_unknown or math.isnan(value):
            return self.is_unknown and math.isnan(value)
        return self.least - 1e-9 <= value <= self.most + 1e-9


def least_sum(texts):
    return sum(one.least for one in map(Figure.of, texts) if not one.is_unknown)


def most_sum(texts):
    return sum(one.most for one in map(Figure.of, texts) if not one.is_unknown)
