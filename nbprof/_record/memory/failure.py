"""Errors that say that memory ran out."""

from nbprof._attribute.recording import Recording
from nbprof._frames import Classifier, RawFrames, walk
from nbprof._model import Path
from nbprof._record.collector import Collector

_SIGNS = ("RESOURCE_EXHAUSTED", "Out of memory")
_MAX_CHARACTERS = 300
_MAX_CAUSES = 8


class Exhaustion(Collector):
    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._latest: tuple[str, Path] | None = None

    def note(self, error: BaseException | None) -> None:
        """Hear of an error that has ended the profiled code or a cell. No frame is kept."""
        for _ in range(_MAX_CAUSES):
            if error is None:
                break
            text = " ".join(part for part in error.args if isinstance(part, str))
            if isinstance(error, MemoryError) or any(sign in text for sign in _SIGNS):
                message = (text or str(error) or type(error).__name__).strip().partition("\n")[0]
                self._latest = message[:_MAX_CHARACTERS], self._classifier.path(_frames(error))
                break
            error = error.__cause__ or error.__context__

    def reset(self) -> None:
        self._latest = None

    def read(self, recording: Recording, *, in_background: bool) -> None:
        if (latest := self._latest) is not None:
            recording.add_rows("exhaustions", [{"message": latest[0], "stack": latest[1]}])
            if not recording.has_memory:
                recording.notes.append(
                    "Memory ran out. To see which lines hold it, profile with memory=True or "
                    "--memory."
                )


def _frames(error: BaseException) -> RawFrames:
    frames, entry = [], error.__traceback__
    callers = walk(entry.tb_frame.f_back) if entry else ()
    while entry is not None:
        frames.append((entry.tb_frame.f_code, entry.tb_lasti))
        entry = entry.tb_next
    return (*reversed(frames), *callers)
