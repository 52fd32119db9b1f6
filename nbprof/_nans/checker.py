"""The check of one capture. Importing this module imports JAX."""

import functools
import operator
from collections.abc import Hashable

from nbprof._analysis.findings import nan
from nbprof._attribute.recording import Recording, by_column
from nbprof._attribute.tables import add_table
from nbprof._errors import BadValueError
from nbprof._frames import read_source
from nbprof._model import TraceBuilder
from nbprof._nans import origins, panic
from nbprof._nans.hooks import Hooks
from nbprof._nans.lineage import Call, Result, Source
from nbprof._nans.values import FLAWS, NAN
from nbprof._nans.watch import Watch
from nbprof._options import Options
from nbprof._record.launches import Launches
from nbprof._record.session import Session, Unrecorded


class Checker:
    """It runs under the re-entry guard, so no listener hears its replays."""

    def __init__(self, options: Options, session: Session, launches: Launches) -> None:
        assert options.check
        self._session, self._classifier = session, session.classifier
        self._check, self._panics = options.check, options.panic
        self._flaws = FLAWS[self._check]
        self._watch = Watch(session, launches.drain)
        self._on_purpose: set[Hashable] = set()  # Calls whose infinities are all masks.
        self._raised: list[origins.Origin] = []
        self._judged = 0  # The final results that a panic has looked at.
        self.hooks = Hooks(self._watch, self)

    def reset(self) -> None:
        self._watch.lineage.clear()
        self._raised, self._judged = [], 0

    def is_on(self) -> bool:
        return self._session.active.is_recording

    def on_bad_call(self, call: Call) -> None:
        flaws = functools.reduce(operator.or_, call.flaws)
        if not self._panics or not flaws & self._flaws:
            return
        sort = call.name, call.place.frames, id(call.jaxpr), call.flaws, call.roots
        if sort in self._on_purpose:
            return
        if panic.may_be_dropped(call, flaws, self._classifier):
            self._raise_for_discarded(call)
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
            results = self._watch.lineage.results()
            self._raise(self._find([each for each in results if each.source.call.place.backward]))

    def conclude(self, recording: Recording) -> None:
        """Find the origins of the bad results so far, and add them to a recording."""
        results = self._watch.lineage.results()
        found = self._raised or self._find(results)
        recording.add_rows("origins", origins.table_rows(found, self._classifier))
        unasked = {result.source.flaws & ~self._flaws for result in results} - {0}
        if unasked and not found:
            other = "NaN" if NAN in unasked else "an infinity"
            recording.notes.append(
                f'A result holds {other}, which check="{self._check}" does not look for. '
                'check="any" finds where it came from.'
            )

    @property
    def has_raised(self) -> bool:
        return bool(self._raised)

    def _raise_for_discarded(self, call: Call) -> None:
        """A value that was let pass, and then freed with nothing done about it, is a result."""
        if self._raised or call.in_forward_pass or call.place.backward or not panic.is_top_level():
            return
        results = self._watch.lineage.final_results()
        if len(results) != self._judged:
            self._judged = len(results)
            self._raise([each for each in self._find(results) if not each.birth.is_mask])

    def _find(self, results: list[Result]) -> list[origins.Origin]:
        if not any(result.source.flaws & self._flaws for result in results):
            return []
        try:
            with Unrecorded(self._session):
                return origins.find(results, self._flaws)
        except Exception as error:
            self._session.notes.add_fault(error)
            return []

    def _raise(self, found: list[origins.Origin]) -> None:
        if found:
            self._raised = self._raised or found
            builder = TraceBuilder(read_source)
            builder.check = self._check
            add_table(builder, "origins", by_column(origins.table_rows(found, self._classifier)))
            raise BadValueError(nan.message(nan.findings(builder.build(0))[0]))
