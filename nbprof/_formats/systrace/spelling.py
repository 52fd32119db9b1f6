"""Stand-ins for the characters that a line of systrace cannot hold."""

import re

from nbprof._formats.line_text import on_one_line, with_controls

SIGNATURE = "# Written by nbprof."
_ENDS_THE_PAGE = re.compile(r"<(?=/script|!--)", re.IGNORECASE)
_BRACKET, _BAR = "\N{FULLWIDTH LESS-THAN SIGN}", "\N{FULLWIDTH VERTICAL LINE}"


def written(name: str, *, is_last_field: bool = True) -> str:
    name = _ENDS_THE_PAGE.sub(_BRACKET, on_one_line(name))
    return name if is_last_field else name.replace("|", _BAR)


def original(name: str) -> str:
    return re.sub(f"(?i){_BRACKET}(?=/script|!--)", "<", with_controls(name)).replace(_BAR, "|")
