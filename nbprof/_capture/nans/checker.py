"""The check of one capture. Importing this module imports JAX."""

import contextlib
import functools
import operator
import threading
from collections.abc import Callable, Hashable, Iterator
from typing import TYPE_CHECKING

from nbprof._analysis.findings import nan
from nbprof._capture import sources
from nbprof._capture.nans import origins, panic
from nbprof._capture.nans.hooks import Hooks
from nbprof._capture.nans.lineage import Call, Result, Source
from nbprof._capture.nans.values import FLAWS, NAN
from nbprof._capture.nans.watch import Watch
from nbprof._capture.patches import Patches
from nbprof._errors import BadValueError
from nbprof._events import Hub
from nbprof._frames import Classifier, read_source
from nbprof._model import TraceBuilder

if TYPE_CHECKING:
    from nbprof._capture.recorder import Recorder


class Checker:
    def __init__(self, recorder: "Recorder", hub: Hub, classifier: Classifier) -> None:
        assert recorder.options.check
        self._recorder, self._hub, self._classifier = recorder, hub, classifier
        self._check, self._panics = recorder.options.check, recorder.options.panic
        self._flaws = FLAWS[self._check]
        self._watch = Watch(hub, recorder.drain)
        self._replaying: set[int] = set()  # Threads.
        self._on_purpose: set[Hashable] = set()  # Calls whose infinities are all masks.
        self._raised: list[origins.Origin] = []

    def attach(self, patches: Patches) -> None:
        Hooks(self._hub, self._watch, self).attach(patches)

    def reset(self) -> None:
        with self._watch.lock:
            self._watch.lineage.clear()
            self._raised = []

    def is_on(self) -> bool:
        return self._recorder.is_recording and threading.get_ident() not in self._replaying

    def on_bad_call(self, call: Call) -> None:
        flaws = functools.reduce(operator.or_, call.flaws)
        if not self._panics or not flaws & self._flaws:
            return
        sort = call.name, call.place.frames, id(call.jaxpr), call.flaws, call.roots
        if sort in self._on_purpose or panic.may_be_dropped(call, flaws, self._classifier):
            return
        found = self._find([Result(Source(call, at), {0}) for at in range(len(call.flaws))])
        if flaws & self._flaws & NAN or not all(each.birth.is_mask for each in found):
            self._raise(found)
        self._on_purpose.add(sort)

    def on_bad_read(self, source: Source) -> None:
        if self._panics and not self._raised and panic.is_top_level():
            self._raise(self._find([Result(source, {0})]))

    def on_backward_pass(self) -> None:
        if self._panics and not self._raised and panic.is_top_level():
            with self._watch.lock:
                results = self._watch.lineage.results()
            self._raise(self._find([each for each in results if each.source.call.place.backward]))

    def conclude(self) -> Callable[[TraceBuilder], None]:
        """Find the origins of the bad results so far, and return what adds them to a Trace."""
        with self._watch.lock:
            results = self._watch.lineage.results()
        found = self._raised or self._find(results)
        unasked = {result.source.flaws & ~self._flaws for result in results} - {0}

        def add(builder: TraceBuilder) -> None:
            origins.add_rows(found, self._classifier, builder)
            if unasked and not found:
                other = "NaN" if NAN in unasked else "an infinity"
                builder.notes.append(
                    f'A result holds {other}, which check="{self._check}" does not look for. '
                    'check="any" finds where it came from.'
                )

        return add

    @property
    def has_raised(self) -> bool:
        return bool(self._raised)

    def _find(self, results: list[Result]) -> list[origins.Origin]:
        if not any(result.source.flaws & self._flaws for result in results):
            return []
        with self._unrecorded(), self._hub.guard():
            return origins.find(results, self._flaws)
        return []

    @contextlib.contextmanager
    def _unrecorded(self) -> Iterator[None]:
        self._replaying.add(threading.get_ident())
        try:
            with self._recorder.held(), sources.unheard():
                yield
        finally:
            self._replaying.discard(threading.get_ident())

    def _raise(self, found: list[origins.Origin]) -> None:
        if found:
            self._raised = self._raised or found
            builder = TraceBuilder(read_source)
            builder.check = self._check
            origins.add_rows(found, self._classifier, builder)
            raise BadValueError(nan.message(nan.findings(builder.build(0))[0]))
