"""Notices when the profiled code imports JAX, which nbprof must not do before it."""

import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from typing import Any

from nbprof._interrupts import ignoring
from nbprof._jax.patches import Patch


class ImportWatcher(Patch):
    """A finder that lets the others find JAX, and calls `action` once it has been executed."""

    def __init__(self, action: Callable[[], None]) -> None:
        self._action = action
        self._is_searching = False

    def apply(self) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def remove(self) -> None:
        with ignoring(ValueError):
            sys.meta_path.remove(self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "jax" or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        if spec is not None and spec.loader is not None:
            loader: Any = spec.loader
            execute, was_overridden = loader.exec_module, "exec_module" in vars(loader)

            def execute_then_act(module: Any) -> None:
                if was_overridden:
                    loader.exec_module = execute
                else:
                    del loader.exec_module
                execute(module)
                self._action()

            loader.exec_module = execute_then_act
        return spec
