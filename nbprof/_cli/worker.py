"""A process that runs one script again and again, for `nbprof compare`.

Each script has its own, so that two versions of a package, or of JAX's settings, do not meet.
"""

import contextlib
import functools
import io
import multiprocessing
import os
import re
import signal
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, Self, cast

import numpy as np

from nbprof._analysis.comparison.agreement import Leaves
from nbprof._cli.script import Script
from nbprof._compare.results import leaves_of
from nbprof._compare.runner import FirstCall, Runner, Sample, VariantError, explained
from nbprof._errors import OptionError
from nbprof._model import Trace

_DECIMAL = re.compile(r"-?\d+\.\d*(?:[eE][-+]?\d+)?")
_PATIENCE_S = 5


class Worker:
    """A variant whose calls are made in another process."""

    def __init__(self, target: str, arguments: list[str]) -> None:
        path, _, function = target.rpartition(":")
        if os.path.exists(target) or not (path and function.isidentifier()):
            path, function = target, ""
        if not os.path.exists(path):
            raise OptionError(f"There is no file {path}. Give a script, or SCRIPT:FUNCTION.")
        if function and not os.path.isfile(path):
            raise OptionError(f"{path} is not a file. Give the script that defines {function}.")
        context = multiprocessing.get_context("spawn")
        self._connection, self._their_end = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(self._their_end, path, function, arguments)
        )

    def __enter__(self) -> Self:
        self._process.start()
        self._their_end.close()
        self._is_busy = False
        return self

    def __exit__(self, *error: object) -> None:
        self._connection.close()
        self._process.join(0 if self._is_busy else _PATIENCE_S)
        self._process.kill()
        self._process.join()

    def first_call(self) -> FirstCall:
        return cast(FirstCall, self._ask("first_call"))

    def sample(self, calls: int) -> Sample:
        return cast(Sample, self._ask("sample", calls))

    def profile(self) -> tuple[Trace, Leaves]:
        return cast(tuple[Trace, Leaves], self._ask("profile"))

    def _ask(self, *request: object) -> object:
        self._is_busy = True
        try:
            self._connection.send(request)
            answer = self._connection.recv()
        except (EOFError, OSError):
            self._process.join(_PATIENCE_S)
            raise VariantError(
                f"ended its process, with status {self._process.exitcode}."
            ) from None
        self._is_busy = False
        if isinstance(answer, VariantError):
            raise answer
        return answer


def _serve(connection: Connection, path: str, function: str, arguments: list[str]) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # The parent hears it too, and ends this one.
    multiprocessing.set_start_method(None, force=True)  # As the script would find it.
    # Else the first process would take most of a GPU's memory from the others.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    os.dup2(2, 1)  # Stdout is for the report.
    sys.stdout = sys.stderr
    get_runner = functools.cache(functools.partial(_make_runner, path, function, arguments))
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            method, *parameters = connection.recv()
            try:
                answer = getattr(get_runner(), method)(*parameters)
            except VariantError as error:
                answer = error
            connection.send(answer)


def _make_runner(path: str, function: str, arguments: list[str]) -> Runner:
    script = Script(path, arguments, is_module=False)
    script.enter_folder()
    with explained():
        script.load(keeps_result=True)
        if not function:
            run = functools.partial(_run_whole, script)
            return Runner(run, functools.partial(os.chdir, os.getcwd()), _leaves_of_run)
        found = script.run_as_import().get(function)
    if not callable(found):
        raise VariantError(f"names no function that {path} defines. Check the name.")
    return Runner(cast(Callable[[], object], found))


class _Tee(io.TextIOWrapper):
    """Keeps what is written, and passes it on."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO(), encoding="utf-8", errors="replace")
        self._target, self.parts = sys.stdout, list[str]()

    def write(self, text: str) -> int:
        self.parts.append(text)
        return self._target.write(text)

    def fileno(self) -> int:
        return self._target.fileno()


def _run_whole(script: Script) -> tuple[object, str]:
    value = None
    with contextlib.redirect_stdout(_Tee()) as printed:
        try:
            value = script.run_body()
        except SystemExit as exit:
            if exit.code:
                raise
    return value, "".join(printed.parts)


def _leaves_of_run(run: Any) -> Leaves:
    """A script's result is its last expression, or else what it prints."""
    value, printed = run
    if value is not None:
        return leaves_of(value)
    leaves: Leaves = {}
    for number, line in enumerate(printed.splitlines(), 1):
        leaves[f"printed line {number}"] = _DECIMAL.sub("#", line)
        for at, found in enumerate(_DECIMAL.findall(line), 1):
            value = float(found)
            fits = abs(value) <= np.finfo(np.float32).max.item()
            leaves[f"printed line {number}, number {at}"] = np.array(value, "f4" if fits else "f8")
    return leaves
