"""Keeps the hooks in place for as long as someone subscribes, and no longer."""

import contextlib
import importlib
import importlib.util
import os
import sys
import threading
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from typing import Any

from nbprof._capture import garbage
from nbprof._capture.patches import Patches
from nbprof._events import Hub, Subscriber


class _Hearing(threading.local):
    is_off = False


hearing = _Hearing()
hub: Hub | None = None
_patches = Patches()
_standing: list[Subscriber] = []  # Those that listen with or without a capture.
_lock = threading.RLock()


def open_hub() -> Hub:
    """Return the hub of the capture that is starting.

    A hub remembers what it has seen, so each capture gets a new one, whoever was listening.
    """
    with _lock:
        return hub if hub is not None and hub.has_capture else _replace_hub(has_capture=True)


def disconnect(subscriber: Subscriber) -> None:
    """Unsubscribe. The last one to leave puts JAX back as it was."""
    with _lock:
        if hub is not None and subscriber in hub.subscribers:
            hub.unsubscribe(subscriber)
        close_if_unused()


def close_if_unused() -> None:
    """End the capture's hub, once the capture has no subscriber left on it."""
    with _lock:
        if hub is not None and hub.has_capture and all(s in _standing for s in hub.subscribers):
            if _standing:
                _replace_hub(has_capture=False)
            else:
                _close_hub()


def add_standing(subscriber: Subscriber) -> None:
    """Subscribe to the present hub and to each later one, until `remove_standing`."""
    with _lock:
        current = hub or _replace_hub(has_capture=False)
        _standing.append(subscriber)
        _connect(subscriber, current)


def remove_standing(subscriber: Subscriber) -> None:
    with _lock:
        if subscriber in _standing:
            _standing.remove(subscriber)
            if hub is not None:
                hub.unsubscribe(subscriber)
                if not hub.has_capture and not _standing:
                    _close_hub()


@contextlib.contextmanager
def unheard() -> Iterator[None]:
    """Keep what this thread does, which is nbprof's own work, from observers and `expect`."""
    before, hearing.is_off = hearing.is_off, True
    try:
        yield
    finally:
        hearing.is_off = before


def _connect(subscriber: Subscriber, to: Hub) -> None:
    to.subscribe(subscriber)
    for note in to.gaps:
        subscriber.on_gap(note)


def _replace_hub(*, has_capture: bool) -> Hub:
    global hub
    for subscriber in reversed(_standing):
        subscriber.leave()
    # The old hub keeps its subscribers, for the calls that other threads are still in.
    _patches.undo()
    opened = hub = Hub()
    opened.has_capture = has_capture

    def attach() -> None:
        importlib.import_module("nbprof._capture.hooks").attach(opened, _patches)

    garbage.attach(opened, _patches)
    when_jax_is_imported(attach, _patches, opened.fail)
    for subscriber in _standing:
        _connect(subscriber, opened)
    return opened


def _close_hub() -> None:
    global hub
    hub = None
    _patches.undo()


def when_jax_is_imported(
    action: Callable[[], None], patches: Patches, on_error: Callable[[Exception], None]
) -> None:
    """Run `action` now if JAX is imported, and else as soon as the profiled code imports it.

    JAX reads settings such as JAX_ENABLE_X64 on import, and that code may still set them.
    """

    def guarded() -> None:
        try:
            action()
        except Exception as error:
            on_error(error)

    if "jax" in sys.modules:
        guarded()
        return
    finder = _JaxImportWatcher(guarded)
    patches.on_undo(finder.remove)
    sys.meta_path.insert(0, finder)


class _JaxImportWatcher:
    def __init__(self, action: Callable[[], None]) -> None:
        self._action = action
        self._searching = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "jax" or self._searching:
            return None
        self._searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec is not None and spec.loader is not None:
            loader: Any = spec.loader
            execute, overridden = loader.exec_module, "exec_module" in vars(loader)

            def execute_then_act(module: Any) -> None:
                if overridden:
                    loader.exec_module = execute
                else:
                    del loader.exec_module
                execute(module)
                if self in sys.meta_path:
                    self.remove()
                    self._action()

            loader.exec_module = execute_then_act
        return spec

    def remove(self) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)


def _leave_child_alone() -> None:
    """A forked child, such as a data loader's worker, is not profiled."""
    global _lock
    _lock = threading.RLock()
    _standing.clear()
    _close_hub()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_child_alone)
