"""`device_put`, and arrays that are moved to fit a call. `calls.py` finds NumPy arguments."""

from collections.abc import Iterator, Mapping
from typing import Any

from nbprof._attribute.rows import Role
from nbprof._jax import arguments, events
from nbprof._jax.calls import NO_RESULT, Call, Handler, Topic
from nbprof._jax.names import private
from nbprof._record.collector import Collector
from nbprof._record.launches import Launches
from nbprof._record.log import Event, ThreadLog
from nbprof._record.sends import Sends
from nbprof._record.session import Session


class Transfers(Collector):
    def __init__(self, session: Session, sends: Sends, launches: Launches | None) -> None:
        self._session, self._sends, self._launches = session, sends, launches

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.PUT: self._on_put, Topic.RESHARD: self._on_reshard}

    def _on_put(self, call: Call) -> Iterator[None]:
        log, event = self._begin(call)
        yield
        self._end(log, event, call, call.detail, arguments.last_array(call.result))
        if call.result is not NO_RESULT:
            self._sends.add_arguments(event.site, call.detail, None)
            if type(call.result) is list:
                goals = [getattr(result, "sharding", None) for result in call.result]
                self._sends.add_moves(event.site, events.moves_among(call.args, goals), None)

    def _on_reshard(self, call: Call) -> Iterator[None]:
        log, event = self._begin(call)
        yield
        moved, last = [array for array, *_ in call.detail], None
        if call.result is not NO_RESULT:
            last = call.result[[id(array) for array in call.args[0]].index(id(moved[-1]))]
            self._sends.add_moves(event.site, call.detail, call.outer)
        self._end(log, event, call, moved, last)

    def _begin(self, call: Call) -> tuple[ThreadLog, Event]:
        log = self._session.logs.of(call.thread)
        if self._launches and self._launches.pending:
            self._launches.ask()
        return log, log.begin(call, self._session.site_of(call, log))

    def _end(self, log: ThreadLog, event: Event, call: Call, moved: list[Any], last: Any) -> None:
        times = event.begin_ns, call.end_ns, log.end(event, call.end_ns)
        if call.result is NO_RESULT:
            log.write(event.site, Role.DISPATCH, *times)
            return
        log.write(event.site, Role.PUT, *times, sum(map(_size_in_bytes, moved)))
        if self._launches and type(last) is private.Array:
            self._launches.follow(event.site, event.begin_ns, last, may_have_waited=False)
        self._session.tick(log, call.end_ns)


def _size_in_bytes(value: Any) -> int:
    return 8 if isinstance(value, int | float) else int(getattr(value, "nbytes", 0))
