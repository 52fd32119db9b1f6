"""Host syncs: waiting for an array, and reading it."""

from collections.abc import Iterator, Mapping
from time import perf_counter_ns

from nbprof._attribute.rows import Role
from nbprof._jax import arrays
from nbprof._jax.calls import NO_RESULT, Call, Handler, Topic
from nbprof._record.collector import Collector
from nbprof._record.launches import Launches
from nbprof._record.session import Session


class Syncs(Collector):
    def __init__(self, session: Session, launches: Launches | None) -> None:
        self._session, self._launches = session, launches

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.SYNC: self._on_sync}

    def _on_sync(self, call: Call) -> Iterator[None]:
        session, launches, target = self._session, self._launches, call.args[0]
        log, reads = session.logs.of(call.thread), call.name != "block_until_ready"
        site = session.site_of(call, log)
        given = target if type(target) is list else [target]
        unfinished = [one for one in given if arrays.is_ready(one) is False] if launches else []
        event, waited_ns = log.begin(call, site), 0
        try:
            if launches and unfinished:
                launches.wait_in_order(unfinished)
                if reads:
                    # Waiting first tells the wait from the copy. The read raises any error.
                    arrays.wait_for(target)
                call.thread.exempt_ns += perf_counter_ns() - event.begin_ns
                if reads:
                    launches.ask(waited=True)
                    waited_ns = perf_counter_ns() - event.begin_ns
            yield
        finally:  # An interrupt can end the wait above.
            begin_ns, end_ns = event.begin_ns, call.end_ns or perf_counter_ns()
            own_ns = log.end(event, end_ns)
            waited_ns = min(waited_ns or own_ns, own_ns) if unfinished else 0
            if launches and launches.pending:
                launches.ask(waited=bool(unfinished))
            if waited_ns:
                log.write(site, Role.WAIT, begin_ns, begin_ns + waited_ns, waited_ns)
            role, nbytes = Role.READ, -1
            if call.result is NO_RESULT:
                # After a refused export NumPy asks again another way, which is the event.
                role = Role.DISPATCH if call.route.label == "asarray" else role
            elif reads:
                nbytes = (
                    target.dtype.itemsize if call.name == "item" else arrays.size_in_bytes(target)
                )
            log.write(site, role, begin_ns, end_ns, own_ns - waited_ns, nbytes)
            session.tick(log, end_ns)
