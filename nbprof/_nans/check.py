"""The collector of `check=`. It imports the rest of this package only once JAX is imported."""

import functools
import importlib
from collections.abc import Iterator, Mapping
from typing import Any

from nbprof._analysis.findings import nan
from nbprof._attribute.recording import Recording
from nbprof._interrupts import is_interrupt
from nbprof._jax.calls import Call, Handler, Topic
from nbprof._jax.names import explain
from nbprof._options import Options
from nbprof._record.collector import Collector
from nbprof._record.launches import Launches
from nbprof._record.session import Session

# The method of `Hooks` for each topic.
_HANDLERS = {
    Topic.CALL: "on_call",
    Topic.COMPILED_CALL: "on_call",
    Topic.EXECUTE: "on_execute",
    Topic.LOWER_SHARDED: "on_lower",
    Topic.BACKWARD_PASS: "on_backward_pass",
    Topic.CALLBACK: "on_callback",
    Topic.SHOW: "on_read",
    Topic.SYNC: "on_item",
}


class Check(Collector):
    def __init__(self, options: Options, session: Session, launches: Launches) -> None:
        self._options, self._session, self._launches = options, session, launches
        self._checker: Any = None
        session.notes.add(nan.NOTE)

    @property
    def is_panic_due(self) -> bool:
        """Whether a bad result has yet to raise, since only the end shows that it is a result."""
        return self._options.panic and not (self._checker and self._checker.has_raised)

    def handlers(self) -> Mapping[Topic, Handler]:
        return {topic: functools.partial(self._hear, name) for topic, name in _HANDLERS.items()}

    def on_jax(self) -> None:
        try:
            module = importlib.import_module("nbprof._nans.checker")
            self._checker = module.Checker(self._options, self._session, self._launches)
        except Exception as error:
            if is_interrupt(error):
                raise
            reason = explain(error)
            self._session.notes.add_gap(f"Nothing was checked for NaN or infinity: {reason}.")

    def reset(self) -> None:
        if self._checker:
            self._checker.reset()

    def read(self, recording: Recording, *, in_background: bool) -> None:
        recording.check = self._options.check or ""
        if in_background:
            recording.notes.append("Where bad values were born is only found at the end.")
        elif self._checker:
            self._checker.conclude(recording)

    def _hear(self, name: str, call: Call) -> Iterator[None] | None:
        step: Iterator[None] | None = self._checker and getattr(self._checker.hooks, name)(call)
        return step
