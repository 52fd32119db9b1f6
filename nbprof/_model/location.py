"""Places in source code."""

import os
from dataclasses import dataclass
from typing import NamedTuple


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
