"""Places in source code."""

import ast
import contextlib
import os
import re
from dataclasses import dataclass
from typing import NamedTuple

_MAGIC = re.compile(
    r"(.*?)get_ipython\(\)\.(run_cell_magic|run_line_magic|system|getoutput)(\(.*\))\s*"
)
_SIGNS = {"run_cell_magic": "%%", "run_line_magic": "%", "system": "!", "getoutput": "!"}


@dataclass(frozen=True)
class Location:
    """A line of source. A notebook cell's `file` is its prompt, such as `In[3]`."""

    file: str
    line: int
    function: str
    code: str

    def __str__(self) -> str:
        return f"{os.path.basename(self.file)}:{self.line}" if self.line else self.file


UNKNOWN_LOCATION = Location("<unknown>", 0, "", "")


class Frame(NamedTuple):
    """One level of a call stack. `library` names the package; it is empty for the user's code."""

    filename: str
    line: int
    function: str
    library: str


Path = tuple[Frame, ...]
"""A call stack, outermost frame first."""

OWN_PATH = (Frame("<nbprof>", 0, "profiling", "nbprof"),)
"""Where nbprof's own cost is shown, so that it is on none of the user's lines."""


def as_typed(line: str) -> str:
    """Return a line of a cell with its magic, which IPython has rewritten as a call."""
    if "get_ipython()" in line and (call := _MAGIC.fullmatch(line)):
        with contextlib.suppress(ValueError, SyntaxError, TypeError):
            given = ast.literal_eval(call[3])
            words = [given] if isinstance(given, str) else given[:2]
            return f"{call[1]}{_SIGNS[call[2]]}{' '.join(words)}".rstrip()
    return line
