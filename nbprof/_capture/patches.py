"""Changes to other people's objects, and their undoing."""

from collections.abc import Callable
from typing import Any

from nbprof._capture.jax_internals import MissingName

_ABSENT = object()


class Patches:
    def __init__(self) -> None:
        self._undo: list[Callable[[], object]] = []

    def on_undo(self, action: Callable[[], object]) -> None:
        self._undo.append(action)

    def wrap(self, owner: Any, name: str, make: Callable[[Any], Any]) -> None:
        """Replace `owner.name` with `make(owner.name)`."""
        if not hasattr(owner, name):
            raise MissingName(f"{getattr(owner, '__name__', owner)}.{name}")
        before = vars(owner).get(name, _ABSENT)
        replacement = make(getattr(owner, name))

        def restore() -> None:
            if vars(owner).get(name) is not replacement:
                return  # The profiled code has put its own there, which is not ours to remove.
            if before is _ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, before)

        self.on_undo(restore)
        setattr(owner, name, replacement)

    def undo(self) -> None:
        """Undo everything, latest first, even if a step fails or is interrupted."""
        while self._undo:
            try:
                self._undo.pop()()
            except BaseException:
                self.undo()
                raise


def hide_frame(error: BaseException) -> None:
    """Drop the handling frame from a traceback. A bare `raise` does not put it back."""
    if error.__traceback__ is not None:
        error.__traceback__ = error.__traceback__.tb_next
