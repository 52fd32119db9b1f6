"""Starts and stops the check of a capture, without importing JAX before the profiled code does."""

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from nbprof._analysis.findings import nan
from nbprof._capture import sources
from nbprof._capture.patches import Patches
from nbprof._events import Hub
from nbprof._frames import Classifier
from nbprof._model import TraceBuilder

if TYPE_CHECKING:
    from nbprof._capture.nans.checker import Checker
    from nbprof._capture.recorder import Recorder


class Check:
    """Does nothing unless the recorder's options ask for a check."""

    def __init__(self, recorder: "Recorder", hub: Hub, classifier: Classifier) -> None:
        self._recorder, self._hub, self._classifier = recorder, hub, classifier
        self._patches = Patches()
        self._checker: Checker | None = None

    def start(self) -> None:
        if self._recorder.options.check:
            sources.when_jax_is_imported(self._attach, self._patches, self._give_up)

    def stop(self) -> None:
        self._patches.undo()

    def reset(self) -> None:
        if self._checker:
            self._checker.reset()

    @property
    def is_panic_due(self) -> bool:
        """Whether a bad result has yet to raise, since only the end shows that it is a result."""
        return self._recorder.options.panic and not (self._checker and self._checker.has_raised)

    def conclude(self) -> Callable[[TraceBuilder], None]:
        """Return what adds the check's findings so far to a Trace."""
        add_origins = self._checker and self._checker.conclude()

        def add(builder: TraceBuilder) -> None:
            if check := self._recorder.options.check:
                builder.check = check
                builder.notes.insert(0, nan.NOTE)
            if add_origins:
                add_origins(builder)

        return add

    def _attach(self) -> None:
        module = importlib.import_module("nbprof._capture.nans.checker")
        checker = module.Checker(self._recorder, self._hub, self._classifier)
        checker.attach(self._patches)
        self._checker = checker

    def _give_up(self, error: Exception) -> None:
        self._patches.undo()
        reason = importlib.import_module("nbprof._capture.hooks").explain(error)
        self._hub.lack(f"Nothing was checked for NaN or infinity: {reason}.")
