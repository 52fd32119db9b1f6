"""What a session could not see."""

from nbprof._interrupts import is_interrupt
from nbprof._jax.names import MissingName, explain

_MAX_FAULTS = 20


class Notes:
    def __init__(self) -> None:
        self.texts: dict[str, None] = {}  # In order, each once.
        self.gaps: dict[str, None] = {}  # Those that tell of missing events.

    def add(self, text: str) -> None:
        self.texts[text] = None

    def add_gap(self, text: str) -> None:
        """Note that something which findings rely on was not recorded."""
        self.texts[text] = self.gaps[text] = None

    def add_fault(self, error: Exception) -> None:
        """Keep a fault of nbprof's own from the profiled code. An interrupt is raised again."""
        if is_interrupt(error):
            raise error
        if isinstance(error, MissingName):
            self.add_gap(f"Some events are missing: {explain(error)}.")
        elif len(self.gaps) < _MAX_FAULTS:
            self.add_gap(f"Some events are missing because nbprof itself failed: {error!r}.")
