"""How far a running capture has got, read from its log without a word to the profiled thread."""

from typing import NamedTuple

from nbprof._capture.recorder import Recorder
from nbprof._events import Role


class Progress(NamedTuple):
    calls: int
    compiles: int


def progress(recorder: Recorder) -> Progress:
    counts = recorder._log.counts()
    return Progress(int(counts[Role.LAUNCH] + counts[Role.QUEUED]), int(counts[Role.COMPILED]))
