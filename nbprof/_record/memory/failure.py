"""Errors that say that memory ran out."""

import sys
import weakref
from collections.abc import Iterator, Mapping
from typing import Any

from nbprof._attribute.recording import Recording
from nbprof._frames import Classifier, RawFrames, walk, walk_traceback
from nbprof._interrupts import ignoring
from nbprof._jax import failures
from nbprof._jax.calls import Call, Handler, Topic
from nbprof._model import Path
from nbprof._record.collector import Collector
from nbprof._record.sites import Site, Sites

_SIGNS = ("RESOURCE_EXHAUSTED", "Out of memory")
_MAX_CHARACTERS = 300
_MAX_CAUSES = 8
_MAX_VALUES = 20


class Exhaustion(Collector):
    def __init__(self, sites: Sites, classifier: Classifier) -> None:
        self._sites, self._classifier = sites, classifier
        self._results: list[tuple[Site, weakref.ref[Any]]] = []
        self._is_unread = False
        self._latest: tuple[str, Path] | None = None
        # The message of the latest compile that ran out of memory, and its largest values.
        self._failed_compile: tuple[str, list[dict[str, Any]]] = "", []

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.PHASE: self._on_phase}

    @property
    def message(self) -> str:
        """That of the latest error, or "" if memory has not run out."""
        return self._latest[0] if self._latest else ""

    def note(self, error: BaseException | None) -> None:
        """Hear of an error that has ended the profiled code or a cell. No frame is kept."""
        for _ in range(_MAX_CAUSES):
            if error is None:
                break
            if message := _message(error):
                self._latest = message, self._classifier.path(_frames(error))
                break
            error = error.__cause__ or error.__context__

    def watch(self, site: Site, result: Any) -> None:
        """A program that fails after its call has returned raises only when its result is read."""
        self._results.append((site, weakref.ref(result)))

    def reset(self) -> None:
        self._latest, self._results, self._is_unread = None, [], False

    def stop(self) -> None:
        results, self._results = self._results, []
        for site, ref in results:
            if self._latest is None and (result := ref()) is not None:
                error = failures.error_of(result)
                if error and (message := _message(error)):
                    self._latest, self._is_unread = (message, self._sites.path(site)), True

    def read(self, recording: Recording, *, in_background: bool) -> None:
        if (latest := self._latest) is not None:
            recording.add_rows("exhaustions", [{"message": latest[0], "stack": latest[1]}])
            if (failed := self._failed_compile)[0] == latest[0]:
                recording.add_rows("traced_values", failed[1])
            if self._is_unread:
                recording.notes.append(
                    "A program ran out of memory. JAX raises the error when its result is read."
                )
            if not recording.has_memory:
                recording.notes.append(
                    "Memory ran out. To see which lines hold the arrays outside programs, profile "
                    "with memory=True or --memory."
                )

    def _on_phase(self, call: Call) -> Iterator[None]:
        """A compile that fails leaves no program, so only what was traced can tell its sizes."""
        earlier = id(sys.exception())
        yield
        error = sys.exception()
        if call.detail != "compile" or error is None or id(error) == earlier:
            return
        if message := _message(error):
            with ignoring(Exception):  # Another JAX may keep its jaxprs in another way.
                rows = [
                    {"function": call.name, "stack": self._classifier.path(value.frames)}
                    | {"op": value.op, "type": value.type, "bytes": value.bytes}
                    for value in failures.largest_values_being_compiled(_MAX_VALUES)
                ]
                self._failed_compile = message, rows


def _message(error: BaseException) -> str:
    """Return the first line of an error that says that memory ran out, or "" for any other."""
    text = " ".join(part for part in error.args if isinstance(part, str))
    if not (isinstance(error, MemoryError) or any(sign in text for sign in _SIGNS)):
        return ""
    return (text or str(error) or type(error).__name__).strip().partition("\n")[0][:_MAX_CHARACTERS]


def _frames(error: BaseException) -> RawFrames:
    entry = error.__traceback__
    callers = walk(entry.tb_frame.f_back) if entry else ()
    return walk_traceback(error) + callers
