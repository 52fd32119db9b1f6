"""The report's part on compiles."""

from nbprof._model import Trace
from nbprof._views.inside.page import Page
from nbprof._views.panels import Panel


def panel(trace: Trace) -> Panel | None:
    return None


def document(trace: Trace, page: Page) -> object:
    return None
