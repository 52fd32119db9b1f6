"""Spans, marks and host callbacks. Their time belongs to what is inside or around them."""

from collections.abc import Iterator, Mapping
from time import perf_counter_ns

from nbprof._attribute.recording import Recording
from nbprof._attribute.rows import Chunk, Role
from nbprof._jax.calls import Call, Handler, Topic
from nbprof._jax.threads import local
from nbprof._record.collector import Collector
from nbprof._record.log import ROW, ThreadLog, decode_rows
from nbprof._record.session import Session


class Spans(Collector):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._open: dict[int, tuple[int, int, int]] = {}  # Site, thread and begin.
        self._is_stopped = False

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.SPAN: self._on_span, Topic.MARK: self._on_mark, Topic.CALLBACK: self._on_span}

    def read(self, recording: Recording, *, in_background: bool) -> None:
        """Add the spans that are open, up to now."""
        end_ns = int(recording.active[-1, 1]) if len(recording.active) else 0
        rows = [
            ROW.pack(site, thread, Role.TIMELESS, begin_ns, end_ns, end_ns - begin_ns, -1)
            for site, thread, begin_ns in list(self._open.values())
            if begin_ns < end_ns
        ]
        if rows:
            recording.events.append(Chunk.of(decode_rows(b"".join(rows))))

    def stop(self) -> None:
        self._is_stopped = True

    def _on_span(self, call: Call) -> Iterator[None]:
        session = self._session
        log = session.logs.of(call.thread)
        site = session.site_of(call, log)
        if is_scope := call.route.topic is Topic.SPAN and call.args[1]:
            _set_spans(log, (*log.spans, call.name))
        self._open[id(call)] = site.id, log.index, (begin_ns := perf_counter_ns())
        try:
            yield
        finally:
            if is_scope and call.name in log.spans:
                # Not simply the last one: the spans of concurrent tasks end in any order.
                at = len(log.spans) - 1 - log.spans[::-1].index(call.name)
                _set_spans(log, log.spans[:at] + log.spans[at + 1 :])
            if not self._is_stopped:
                del self._open[id(call)]
        if not self._is_stopped:
            here = session.logs.of(local.thread)
            here.write_timeless(site, log.index, begin_ns, call.end_ns)
            session.logs.seal(here)

    def _on_mark(self, call: Call) -> None:
        log, now_ns = self._session.logs.of(call.thread), perf_counter_ns()
        log.write_timeless(self._session.site_of(call, log), log.index, now_ns, now_ns)
        self._session.logs.seal(log)


def _set_spans(log: ThreadLog, spans: tuple[str, ...]) -> None:
    log.spans, log.shortcuts.context = spans, None  # The known calls are those of another scope.
