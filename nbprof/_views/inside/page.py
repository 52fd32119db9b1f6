"""What a part of the report needs of the document that it goes into."""

from collections.abc import Callable
from typing import NamedTuple

from nbprof._model.table import Column


class Page(NamedTuple):
    is_full: bool  # It is a file or an answer to the browser, and is not saved in a notebook.
    rows: int  # About the most that one view may hold. It is halved until a notebook's copy fits.
    place: Callable[[int], int]  # From a frame to its index in `places`. -1 stays -1.
    text: Callable[[str], int]  # From a text, which is clipped, to its index in `strings`.
    left_out: list[str]  # Any phrase here makes the browser ask the kernel for the full document.
    sites: Column  # For each site of `split_kernels`, its index in the document's.
