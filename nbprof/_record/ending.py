"""The error or the interrupt that cut the profiled code short."""

import sys

from nbprof._attribute.recording import Recording
from nbprof._frames import Classifier, RawFrames, walk_traceback
from nbprof._record.collector import Collector


class Ending(Collector):
    """It keeps no exception, since that would keep the user's frames and arrays alive."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._latest: tuple[str, RawFrames] = "", ()
        self._earlier = {id(error) for error in (sys.exception(), _uncaught())}

    @property
    def error_name(self) -> str:
        """The type of the exception, or "" if there was none."""
        return self._latest[0]

    def note(self, error: BaseException | None) -> None:
        """Hear what the profiled code, or one of its cells, has ended with."""
        if error is None or isinstance(error, GeneratorExit):
            return
        if isinstance(error, SystemExit) and (error.code is None or _is_zero(error.code)):
            return
        self._latest = type(error).__name__, walk_traceback(error)

    def note_handled(self) -> None:
        """Look for an error that is on its way, as when a `finally` stops the capture."""
        if id(error := sys.exception()) not in self._earlier:
            self.note(error)

    def note_uncaught(self) -> None:
        """Look for an error that is ending the process."""
        if id(error := _uncaught()) not in self._earlier:
            self.note(error)

    def reset(self) -> None:
        self._latest = "", ()

    def read(self, recording: Recording, *, in_background: bool) -> None:
        name, frames = self._latest
        if name:
            place = self._classifier.locate(frames)
            where = f" at {place}" if place.line else ""
            recording.notes.append(
                f"The run did not finish: {name} cut it short{where}. The figures cover only "
                "the part that ran."
            )


def _is_zero(status: object) -> bool:
    return isinstance(status, int) and not status


def _uncaught() -> BaseException | None:
    return getattr(sys, "last_value", None)
