"""How far a long load has got."""

import os

from nbprof._views.status_line import StatusLine

PATIENCE_S = 1.0
_MAX_NAME_CHARACTERS = 40


class LoadProgress(StatusLine):
    """Call it with a file and the share of it that has been read."""

    def __init__(self) -> None:
        super().__init__(PATIENCE_S)

    def __call__(self, path: str, share: float, *, is_slow: bool = False) -> None:
        """With `is_slow`, the next call is known to be far off."""
        name = os.path.basename(path)[-_MAX_NAME_CHARACTERS:]
        state = f"{share:.0%} read" if share < 0.995 else "adding up the events"
        self.show(f"Loading {name}: {state}", at_once=is_slow or (share == 1 and bool(self._shown)))
