"""Lets the rules of one check fail one by one."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from nbprof._interrupts import is_interrupt

Given = TypeVar("Given")
Item = TypeVar("Item")


class Setbacks:
    def __init__(self) -> None:
        self._first: Exception | None = None

    def attempt(self, rule: Callable[[Given], Iterable[Item]], given: Given) -> list[Item]:
        """Return what a rule yields before it ends or fails."""
        found: list[Item] = []
        try:
            found += rule(given)
        except Exception as error:
            if is_interrupt(error):
                raise
            self._first = self._first or error
        return found

    def raise_first(self) -> None:
        """Call this after the last finding, so that the report tells of the failure."""
        if self._first:
            raise self._first
