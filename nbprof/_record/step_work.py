"""Chooses, as each step ends, the array that will tell when its work is done."""

from time import perf_counter_ns
from typing import Any

from nbprof._attribute.rows import Role
from nbprof._interrupts import ignoring
from nbprof._jax import arrays
from nbprof._jax.calls import Call
from nbprof._model import Kind
from nbprof._record.launches import Launch, Launches, first_device
from nbprof._record.session import Session
from nbprof._record.step_ends import StepEnd

# Following a step's work takes up to 40 µs, and a marker 30 more. These keep that to a few percent.
_FOLLOW_GAP_NS, _MARKER_GAP_NS = 1_000_000, 2_000_000
_BURST = 64  # A host that runs ahead ends a whole queue of steps at once.
_MAX_ALIAS_BYTES = 500_000  # So that a burst holds 32 MB at most.
_MAX_STEPS_OF_ONE_END = 1000
_HELD_BACK_NS = 200_000  # A marker that takes longer has found the queue full.


class _Rate:
    """Allows something once in each gap of time on average, and a burst of it at once."""

    def __init__(self, gap_ns: int) -> None:
        self._gap_ns, self._due_ns = gap_ns, 0

    def allows(self, now_ns: int) -> bool:
        if self._due_ns > now_ns:
            return False
        self._due_ns = max(self._due_ns, now_ns - _BURST * self._gap_ns) + self._gap_ns
        return True


class StepWork:
    def __init__(self, session: Session, launches: Launches) -> None:
        self._session, self._launches = session, launches
        self._follows, self._markers = _Rate(_FOLLOW_GAP_NS), _Rate(_MARKER_GAP_NS)
        self._followed: tuple[Launch, int] | None = None  # The last, with its number of repeats.
        # A function that donates may still return a result, such as the loss, that no call takes.
        self._probe: Any = None
        self._result_lasts: bool | None = None
        self._has_callbacks, self._known_sites = False, 0

    def follow(self, call: Call, row: int, end_ns: int) -> None:
        """Have the work of the step that has just ended followed until it finishes."""
        launches, ends = self._launches, self._launches.step_ends
        if (last := launches.last_op()) is None:
            return
        if self._followed == (last, len(last.repeats)):  # This step has launched nothing.
            ends.look()
            if end := ends.pending[-1] if ends.pending else None:
                ends.add(row, end_ns, end if len(end.steps) < _MAX_STEPS_OF_ONE_END else None)
        elif self._follows.allows(end_ns):
            launches.ask()
            if launches.last_op() is None:
                return
            if (result := self._lasting_result(call, last)) is not None:
                self._followed = last, len(last.repeats)
            ends.add(row, end_ns, None if result is None else StepEnd(last, result))
        else:
            ends.add(row, end_ns, None)

    def stop(self) -> None:
        self._launches.step_ends.pending.clear()
        self._followed = self._probe = None

    def _lasting_result(self, call: Call, last: Launch) -> Any:
        """Return an array that is ready once `last` has finished, and that no call will take."""
        result = last.alias
        if last.is_marked and result is not None:
            return result
        if self._probe is not None:
            self._result_lasts, self._probe = arrays.is_ready(self._probe) is not None, None
        output = last.output()
        if output is not None and arrays.size_in_bytes(output) <= _MAX_ALIAS_BYTES:
            result = arrays.alias_of(output) if result is None else result
            if last.site.may_donate and self._result_lasts is None:
                self._probe = result
        is_safe = self._result_lasts or not last.site.may_donate
        if result is not None and is_safe and not self._launches.step_ends.has_lost_one:
            return result
        marker = self._marker(call, last)
        return result if marker is None else marker

    def _marker(self, call: Call, last: Launch) -> Any:
        """Queue a program that does nothing. It takes a place in the queue, and may wait for it."""
        session, marker = self._session, None
        new = session.sites.all[self._known_sites :]
        self._known_sites += len(new)
        self._has_callbacks |= any(site.kind is Kind.CALLBACK for site in new)
        # A callback may be waiting for this thread, which a fuller queue would stop too soon.
        if self._has_callbacks or not self._markers.allows(begin_ns := perf_counter_ns()):
            return None
        with ignoring(Exception):
            marker = arrays.marker(first_device(last))
        if (end_ns := perf_counter_ns()) - begin_ns > _HELD_BACK_NS:
            self._launches.ask(waited=True)
            site = session.sites.get(Kind.OTHER, "full queue", last.site.stack, last.site.scope)
            log = session.logs.of(call.thread)
            event = log.new_event(site, call.outer, begin_ns)
            log.write(site, Role.WAIT, begin_ns, end_ns, log.end(event, end_ns))
        return marker
