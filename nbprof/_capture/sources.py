"""Keeps the hooks in place for as long as someone subscribes, and no longer."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from typing import Any

from nbprof._capture import garbage
from nbprof._capture.patches import Patches
from nbprof._events import Hub, Subscriber

hub: Hub | None = None
_patches = Patches()


def open_hub() -> Hub:
    """Return the hub of this process, attaching the hooks if this makes it."""
    global hub
    if hub is None:
        opened = hub = Hub()

        def attach() -> None:
            importlib.import_module("nbprof._capture.hooks").attach(opened, _patches)

        garbage.attach(opened, _patches)
        when_jax_is_imported(attach, _patches, opened.fail)
    return hub


def disconnect(subscriber: Subscriber) -> None:
    """Unsubscribe. The last one to leave puts JAX back as it was."""
    if hub is not None and subscriber in hub.subscribers:
        hub.unsubscribe(subscriber)
    close_if_unused()


def close_if_unused() -> None:
    global hub
    if hub is not None and not hub.subscribers:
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
    global hub
    hub = None
    _patches.undo()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_child_alone)
