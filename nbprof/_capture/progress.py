"""How far a running capture has got, read from its log without a word to the profiled thread."""

from typing import NamedTuple

import numpy as np

from nbprof._capture.recorder import Recorder
from nbprof._events import Role


class Progress(NamedTuple):
    calls: int
    compiles: int
    is_complete: bool  # False once the log is full.


def progress(recorder: Recorder) -> Progress:
    log, calls, compiles = recorder._log, 0, 0
    for rows in log.reader()():
        if rows.tiny:
            calls += len(rows.site)
        else:
            calls += int(np.count_nonzero(rows.is_launch))
            compiles += int(np.count_nonzero(rows.role == Role.COMPILED))
    return Progress(calls, compiles, not log.dropped)
