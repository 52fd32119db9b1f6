"""Tools for code that Ctrl-C, a signal handler or another thread can interrupt at any moment.

CPython runs signal handlers, and lets other threads run, at three kinds of place only: on entry
to a Python function, after a call of a C function, and at the end of a pass of a loop. Statements
with none of these between them happen as one step. nbprof relies on that in place of locks, and
marks each such place with the word "atomic". A pass ends after the test of a `while`, so its body
has to test again. An assignment that frees an array lets other threads run, too.

Since Python 3.12, an interrupt at the end of a pass can skip every `try` around the loop
(https://github.com/python/cpython/issues/130279). So a loop that needs a cleanup stands in a
function of its own, which `tests/harm/test_back_jumps.py` checks.
"""

import ctypes
import gc
import opcode
import operator
import os
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat, starmap
from types import TracebackType
from typing import Any, TypeVar

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])

_AFTER_YIELD_FROM = 2  # https://docs.python.org/3/library/dis.html#opcode-RESUME
_MAX_ATTEMPTS = 20
_OWN_DIRECTORY = os.path.dirname(__file__) + os.sep


def atomic_entry(function: Function) -> Function:
    """Keep signal handlers from running before the first statement of `function`.

    Otherwise not even a `try` on its first line catches an interrupt that was already pending
    (https://bugs.python.org/issue29988). The interpreter checks for signals in the RESUME
    instruction that starts a function, unless its argument says that it follows a `yield from`.
    """
    instructions = bytearray(function.__code__.co_code)
    instructions[2 * instructions[::2].index(opcode.opmap["RESUME"]) + 1] = _AFTER_YIELD_FROM
    function.__code__ = function.__code__.replace(co_code=bytes(instructions))
    return function


def results_of(function: Callable[..., Value], *args: Any) -> Iterator[Value]:
    """Return an endless iterator over `function(*args)`. It runs no Python code of its own."""
    return starmap(function, repeat(args))


def atomic_property(values: Iterator[Any]) -> Any:
    """Return a property that gives the next of `values`. Unlike a call, reading it is atomic."""
    return property(partial(next, values))


def without_collector(values: Iterator[Value]) -> Iterator[Value]:
    """Take each of `values` with the garbage collector off, in one atomic step.

    On Python 3.11, making a frame or a list can start a collection, and so run any finalizer. In
    `sys._current_frames` that deadlocks (https://github.com/python/cpython/issues/106883).
    jaxlib's `Traceback::Get` fills one buffer for each thread, so a finalizer that reaches it
    again corrupts the heap (https://github.com/jax-ml/jax/blob/main/jaxlib/traceback.cc).
    `weakref.getweakrefs` counts the references, makes a list, and crashes if one has gone since.
    """
    was_enabled: list[bool] = []
    restore = {True: gc.enable, False: gc.disable}
    steps = zip(
        map(was_enabled.append, results_of(gc.isenabled)),
        results_of(gc.disable),
        values,
        map(operator.call, map(restore.__getitem__, results_of(was_enabled.pop))),
        strict=False,
    )
    return map(operator.itemgetter(2), steps)


class _Postponed:
    """Raises its error when its truth is tested, which a pending call can do."""

    error: BaseException | None = None

    @atomic_entry  # See `_Request`.
    def __bool__(self) -> bool:
        error, self.error = self.error, None
        if error is None:
            return False
        try:
            raise error
        finally:
            del error  # Or this frame and the traceback would keep each other alive.


_postponed = _Postponed()
_add_pending_call = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.py_object)(
    ("Py_AddPendingCall", ctypes.pythonapi)
)
_get_thread_state = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_Get", ctypes.pythonapi))
_enter_tracing, _leave_tracing = (
    ctypes.PYFUNCTYPE(None, ctypes.c_void_p)((name, ctypes.pythonapi))
    for name in ("PyThreadState_EnterTracing", "PyThreadState_LeaveTracing")
)
_test_truth = ctypes.cast(ctypes.pythonapi.PyObject_IsTrue, ctypes.c_void_p)


class _MainThread:
    added_call = atomic_property(results_of(_add_pending_call, _test_truth, _postponed))
    suspended_tracing = atomic_property(map(_enter_tracing, results_of(_get_thread_state)))
    resumed_tracing = atomic_property(map(_leave_tracing, results_of(_get_thread_state)))


_main_thread = _MainThread()


@atomic_entry
def postpone(error: BaseException) -> None:
    """Raise an interrupt again at the next place where Python would run a signal handler.

    This is for callbacks whose caller would drop the error, or skip a cleanup because of it.
    The callback has to return without a further call, or the error is raised right there.
    """
    if threading.get_ident() != threading.main_thread().ident:
        raise error
    _postponed.error = error
    _ = _main_thread.added_call


class _Request:
    """Runs its action, untraced, when its truth is tested.

    Python 3.11 does not enter a traced function while a pending call waits, and runs none inside
    another. So it would spin forever at the first function that the action calls.
    """

    action: Callable[[], None] | None = None

    @atomic_entry
    def __bool__(self) -> bool:
        action, self.action = self.action, None
        if action is not None:
            _ = _main_thread.suspended_tracing  # Atomic with the `try`.
            try:
                action()
            finally:
                _ = _main_thread.resumed_tracing
        return False


_request = _Request()  # Python's queue of pending calls keeps no reference to it.


def call_on_main_thread(action: Callable[[], None]) -> None:
    """Have the main thread call `action` at the next place where it would run a signal handler.

    It replaces an action that still waits, since the queue is short and `postpone` needs it too.
    """
    is_queued, _request.action = _request.action is not None, action
    if not is_queued and _add_pending_call(_test_truth, _request) < 0:
        _request.action = None


def is_interrupt(error: BaseException) -> bool:
    """Tell an error that came from outside, and must reach the user, from a fault of nbprof's.

    A signal handler can raise anything, such as a TimeoutError. It is known by its argument,
    which is the frame that it interrupted.
    """
    if not isinstance(error, Exception):
        return True
    entry = error.__traceback__
    while entry is not None:
        frame, entry = entry.tb_frame, entry.tb_next
        if frame.f_back is not None and not frame.f_code.co_filename.startswith(_OWN_DIRECTORY):
            for value in frame.f_locals.values():
                arguments = value if type(value) is tuple else (value,)
                if any(argument is frame.f_back for argument in arguments):
                    return True
    return False


class ignoring:
    """Like `contextlib.suppress`, but what a signal handler raises passes through."""

    def __init__(self, *kinds: type[Exception]) -> None:
        self._kinds = kinds

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> bool:
        return isinstance(error, self._kinds) and not is_interrupt(error)


@atomic_entry
def run_all(
    steps: list[Callable[[], object]],
    on_fault: Callable[[Exception], None],
    attempts: int = _MAX_ATTEMPTS,
) -> None:
    """Run and remove each of `steps`, even if some fail or are interrupted.

    A step that is interrupted runs again, so it must be safe to repeat. The interrupt is raised
    once all are done.
    """
    try:
        _run_each(steps, on_fault)
    except BaseException:
        if attempts:
            run_all(steps, on_fault, attempts - 1)
        raise


def _run_each(steps: list[Callable[[], object]], on_fault: Callable[[Exception], None]) -> None:
    while steps:
        try:
            steps[0]()
        except Exception as error:
            if is_interrupt(error):
                raise
            on_fault(error)
        del steps[:1]


class Claim:
    """Lets one caller at a time work on something, where a lock could leak or deadlock.

    A caller that finds it taken does without. An interrupt cannot leave it taken.
    """

    def __init__(self) -> None:
        self._holder: int | None = None

    def run(self, work: Callable[[], object], *, patience_s: float = 0) -> bool:
        """Do `work` and return True, unless another caller is still at it after `patience_s`."""
        thread, until_s = threading.get_ident(), time.monotonic() + patience_s
        while self._holder is not None:
            if self._holder == thread or time.monotonic() >= until_s:
                return False
            time.sleep(0.0002)
        self._holder = thread  # Atomic with the test above.
        try:
            work()
        finally:
            self._holder = None
        return True
