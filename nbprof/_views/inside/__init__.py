"""The report's parts on what lies inside programs, compiles and other threads.

Each gives a panel for the text and the static layer, and a document for its view in the browser.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from nbprof._interrupts import is_interrupt
from nbprof._model import Trace
from nbprof._views.inside import buffers, compiles, inspection, instructions, layers, loops, threads
from nbprof._views.inside.page import Page
from nbprof._views.panels import Panel

T = TypeVar("T")

_PARTS = {
    "inspection": (inspection.panel, inspection.document),
    "instructions": (instructions.panel, instructions.document),
    "loops": (loops.panel, loops.document),
    "layers": (layers.panel, layers.document),
    "buffers": (buffers.panel, buffers.document),
    "compiles": (compiles.panel, compiles.document),
    "threads": (threads.panel, threads.document),
}


def panels(trace: Trace, notes: list[str]) -> list[Panel]:
    # Memory is the first thing that is asked of a program that never ran.
    names = sorted(_PARTS, key=lambda name: not (trace.is_inspection and name == "buffers"))
    made = (_or_note(partial(_PARTS[name][0], trace), name, notes) for name in names)
    return [panel for panel in made if panel]


def headline(trace: Trace, notes: list[str]) -> tuple[str, list[str]]:
    """Return the title and the counts of an inspection."""
    made = _or_note(partial(inspection.headline, trace, notes), "totals", notes)
    return made or ("Compiled and not run", [])


def line_shares(trace: Trace) -> dict[int, float]:
    """Return what ranks the lines of an inspection, in place of their times."""
    return _or_note(partial(inspection.line_shares, trace), "inspection", []) or {}


def documents(trace: Trace, page: Page, notes: list[str]) -> dict[str, object]:
    return {
        name: _or_note(partial(document, trace, page), name, notes)
        for name, (_, document) in _PARTS.items()
    }


def _or_note(make: Callable[[], T], name: str, notes: list[str]) -> T | None:
    """A program that nbprof cannot read costs one part, and never the report."""
    try:
        return make()
    except Exception as error:
        if is_interrupt(error):
            raise
        what = "The lines" if name == "inspection" else f"The {name}"
        if (note := f"{what} are left out: nbprof failed with {error!r}.") not in notes:
            notes.append(note)
        return None
