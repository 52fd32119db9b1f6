"""The report's small tables, such as those on memory and on steps.

Python words them, and each layer lays them out.
"""

from nbprof._model import Trace
from nbprof._views.panels.memory import memory_panel
from nbprof._views.panels.panel import Panel
from nbprof._views.panels.steps import steps_panel

__all__ = ["Panel", "panels"]


def panels(trace: Trace) -> list[Panel]:
    return [panel for panel in (memory_panel(trace), steps_panel(trace)) if panel]
