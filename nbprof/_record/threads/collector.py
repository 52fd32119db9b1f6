"""The collector of other threads' lines."""

import sys
from collections.abc import Mapping

from nbprof._attribute.recording import Recording
from nbprof._jax.calls import Handler, Topic
from nbprof._record.collector import Collector
from nbprof._record.lines.events import LineEvents
from nbprof._record.lines.paths import Paths
from nbprof._record.session import Session
from nbprof._record.threads import line_rows, wait_rows
from nbprof._record.threads.line_events import ThreadEvents
from nbprof._record.threads.sampler import ThreadSampler

_WORTH_A_NOTE = 0.05  # Of the wall time.


class ThreadClock(ThreadEvents, Collector):
    """The `LineClock` of the profiled thread lends it the line events and its sampler's visits."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, Paths(session.classifier))
        self._session = session

    def use(self, events: LineEvents) -> None:
        self.events = events
        self._sampler = ThreadSampler(self._session, self._paths, self)

    def visit(self, is_prompt: bool) -> None:
        try:
            self._sampler.visit(is_prompt)
        except Exception as error:  # The line sampler has to go on.
            self._session.notes.add_fault(error)

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.CALLBACK: self.on_callback}

    def start(self) -> None:
        self._sampler.visit()

    def stop(self) -> None:
        self._sampler.stop()

    def reset(self) -> None:
        self._sampler.reset()

    def read(self, recording: Recording, *, in_background: bool) -> None:
        self._sampler.catch_up()
        totals, is_evented = self._sampler.totals.copy(), self.events.silences_each_line
        spent = line_rows.spent(totals, self._paths, is_evented=is_evented)
        waits = list(wait_rows.rows(totals, spent, self._paths))
        in_jax = line_rows.in_jax(self._session, recording, self.names)
        awaited = {row["thread"] for row in waits}
        lines = line_rows.rows(totals, spent, in_jax, self._paths, awaited, recording.wall_ns)
        recording.add_rows("thread_lines", lines)
        recording.add_rows("thread_waits", waits)
        sampled_ns = sum(row["inferred_ns"] for row in lines)
        if not is_evented and sampled_ns > _WORTH_A_NOTE * recording.wall_ns:
            why = "on Python 3.11" if sys.version_info < (3, 12) else "without line events"
            recording.notes.append(
                f"Other threads are only sampled {why}. Python that holds the GIL for just a few "
                "milliseconds is on the `def` line of the thread's outermost function."
            )
