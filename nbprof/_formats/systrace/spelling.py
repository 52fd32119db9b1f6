"""Stand-ins for the characters and the numbers that a line of systrace cannot hold."""

import math
import re

import numpy as np

from nbprof._formats.line_text import on_one_line, with_controls
from nbprof._model.table import Column

SIGNATURE = "# Written by nbprof."
_ENDS_THE_PAGE = re.compile(r"<(?=/script|!--)", re.IGNORECASE)
_SCALED = re.compile(r"(.*) \(×1e(-?\d{1,3})\)", re.DOTALL)
_DIGITS = 9
_BRACKET, _BAR = "\N{FULLWIDTH LESS-THAN SIGN}", "\N{FULLWIDTH VERTICAL LINE}"


def written(name: str, *, is_last_field: bool = True) -> str:
    name = _ENDS_THE_PAGE.sub(_BRACKET, on_one_line(name))
    return name if is_last_field else name.replace("|", _BAR)


def original(name: str) -> str:
    return re.sub(f"(?i){_BRACKET}(?=/script|!--)", "<", with_controls(name)).replace(_BAR, "|")


def scaled(name: str, values: Column) -> tuple[str, Column]:
    """Return whole numbers for `values`, and a name that gives their unit if that is not 1."""
    largest = float(np.abs(values).max())
    if largest < 2**63 and (values == np.rint(values)).all():
        return name, values.astype(np.int64)
    exponent = max(math.floor(math.log10(largest)) + 1 - _DIGITS, -300)
    whole = np.rint(values / 10.0**exponent).astype(np.int64)
    while whole.any() and not (whole % 10).any():
        whole, exponent = whole // 10, exponent + 1
    return f"{name} (×1e{exponent})", whole


def unscaled(name: str, value: float) -> tuple[str, float]:
    found = _SCALED.fullmatch(name)
    return (
        (found[1], float(f"{value:f}e{found[2]}"))
        if found and math.isfinite(value)
        else (name, value)
    )
