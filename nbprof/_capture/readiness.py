"""Asking arrays whether they are ready, safely and without being recorded."""

import threading
from typing import Any

# jaxlib's `is_ready` crashes on an array that `delete` has emptied, so the two take turns.
deletion_lock = threading.RLock()


def is_ready(array: Any) -> bool | None:
    """Return None for an array that was deleted or donated."""
    with deletion_lock:
        try:
            return None if array.is_deleted() else bool(array.is_ready())
        except RuntimeError:
            return None


def wait_quietly(array: Any) -> None:
    """Block on `array` without passing through the sync hook."""
    block = type(array).block_until_ready
    getattr(block, "__wrapped__", block)(array)
