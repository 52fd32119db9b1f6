"""Time by line, for any thread."""

from nbprof._model import Trace


def of_thread(trace: Trace, thread: str | None) -> Trace:
    return trace
