"""Runs a script or a module in this process, as the `python` command would."""

import ast
import builtins
import os
import pkgutil
import runpy
import sys
import threading
from importlib.machinery import SourceFileLoader
from traceback import walk_tb
from types import CodeType, ModuleType
from typing import Any

from nbprof._errors import OptionError
from nbprof._frames import OWN_DIRECTORY

# The `python` command calls these private names of the standard library itself.
_runpy: Any = runpy
_threading: Any = threading

_RESULT = "__nbprof_result__"


class Script:
    def __init__(self, target: str, arguments: list[str], *, is_module: bool) -> None:
        self._argv = ["-m" if is_module else target, *arguments]
        self._module = target if is_module else None
        self._path = os.path.join(os.getcwd(), target)
        self._code: CodeType | None = None
        if is_module:
            folder = os.getcwd()
        elif pkgutil.get_importer(self._path) is not None:  # A folder or a zip file.
            folder, self._module = self._path, "__main__"
        else:
            folder = os.path.dirname(os.path.realpath(self._path))
        self._folder = folder

    def enter_folder(self) -> None:
        """Put the script's folder first on the path, where it may hide any other module."""
        if not sys.flags.safe_path:
            sys.path[0] = self._folder  # In place of the launcher's.
        elif self._module == "__main__":
            sys.path.insert(0, self._folder)

    def load(self, *, keeps_result: bool = False) -> None:
        """Compile a file, so that its faults show before a profile starts.

        With `keeps_result`, a run returns the value of the file's last expression.
        """
        if self._module is None:
            try:
                with open(self._path, "rb") as file:
                    source = file.read()
            except OSError as error:
                raise OptionError(
                    f"Cannot open {self._path}: {error.strerror}. Give a script, or -m MODULE."
                ) from None
            code = _keeping_result(ast.parse(source, self._path)) if keeps_result else source
            self._code = compile(code, self._path, "exec", dont_inherit=True)

    def run_body(self) -> object:
        """Stacks are cut at this method, by name."""
        # A real module, which stays: pickle and multiprocessing look for it, even at exit.
        main = sys.modules["__main__"] = ModuleType("__main__")
        vars(main).update(__builtins__=builtins, __annotations__={})
        sys.argv = list(self._argv)
        if self._code is None:
            _runpy._run_module_as_main(self._module, self._module != "__main__")
        else:
            loader = SourceFileLoader("__main__", self._path)
            vars(main).update(__file__=self._path, __cached__=None, __loader__=loader)
            exec(self._code, vars(main))
        return vars(main).get(_RESULT)

    def run_as_import(self) -> dict[str, Any]:
        """Run a file without its `if __name__ == "__main__"` part, and return its variables."""
        assert self._code is not None
        module = ModuleType(name := os.path.splitext(os.path.basename(self._path))[0])
        module.__file__, sys.argv = self._path, list(self._argv)
        sys.modules.setdefault(name, module)
        exec(self._code, vars(module))
        return vars(module)


def _keeping_result(tree: ast.Module) -> ast.Module:
    if len(tree.body) > (ast.get_docstring(tree) is not None) and isinstance(
        last := tree.body[-1], ast.Expr
    ):
        target = ast.copy_location(ast.Name(_RESULT, ast.Store()), last)
        tree.body[-1] = ast.copy_location(ast.Assign([target], last.value), last)
    return tree


def never_began(error: BaseException) -> bool:
    """Tell whether `error` says that a module was not found, or could not be compiled."""
    if isinstance(error, SyntaxError):
        files = (frame.f_code.co_filename for frame, _ in walk_tb(error.__traceback__))
        return all(file.startswith((OWN_DIRECTORY, "<frozen ", runpy.__file__)) for file in files)
    return isinstance(error, SystemExit) and isinstance(error.__context__, _runpy._Error)


def wait_for_threads() -> None:
    """A script is not over until its threads are. This also ends those of idle executors."""
    if any(not t.daemon and t is not threading.main_thread() for t in threading.enumerate()):
        _threading._shutdown()


def announce(error: BaseException) -> int:
    """Print what Python prints of the error that ends a script, and return the exit status."""
    if isinstance(error, SystemExit):
        if error.code is None or isinstance(error.code, int):
            return error.code or 0
        print(error.code, file=sys.stderr)
        return 1
    traceback = error.__traceback__
    while traceback and traceback.tb_frame.f_code.co_filename.startswith(OWN_DIRECTORY):
        traceback = traceback.tb_next
    details = type(error), error.with_traceback(traceback), traceback
    sys.last_type, sys.last_value, sys.last_traceback = details
    try:
        sys.excepthook(*details)
    except SystemExit as exit:
        return announce(exit)
    except Exception:
        sys.__excepthook__(*details)
    return 1
