"""Keeps Python's garbage collector from slowing the analysis of large programs."""

import functools
import gc
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def uncollected(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Put off collections while `function` runs on the main thread.

    A graph is many objects that all stay alive. Making them starts full collections, which free
    nothing, and each of which goes through every object of the user's too. On another thread this
    does nothing, since the user's code is running beside it.
    """

    @functools.wraps(function)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if not gc.isenabled() or threading.get_ident() != threading.main_thread().ident:
            return function(*args, **kwargs)
        try:
            gc.disable()
            return function(*args, **kwargs)
        finally:
            gc.enable()  # Atomic: no signal handler runs before a first call of a C function.

    return run
