"""Calls one variant in this process, and waits for its work."""

import contextlib
import functools
import os
import traceback
from collections.abc import Callable, Iterator
from time import perf_counter_ns
from typing import Any, NamedTuple, Protocol

from nbprof import _api
from nbprof._analysis.comparison.agreement import Leaves
from nbprof._capture import process
from nbprof._compare.results import leaves_of
from nbprof._frames import Classifier, walk_traceback
from nbprof._interrupts import ignoring, is_interrupt
from nbprof._jax import arrays, context, hooks, threads
from nbprof._jax.calls import Call, Topic
from nbprof._jax.donations import Donations
from nbprof._jax.names import MissingName, is_imported, jax
from nbprof._model import Trace
from nbprof._model.location import UNKNOWN_LOCATION
from nbprof._record import earlier_work

_DELETED = ("has been deleted", "donation requested for invalid buffer", "deleted or donated")


class VariantError(Exception):
    """Its text follows the variant's name in a sentence."""


class FirstCall(NamedTuple):
    ns: float
    has_compiled: bool
    result: Leaves
    donated_bytes: int
    wait_ns: float  # What it costs to wait for devices that have nothing to do.


class Sample(NamedTuple):
    ns: float  # For one call.
    compiled: str  # The last function that was compiled meanwhile, if any.


class Variant(Protocol):
    """Each method raises a `VariantError` if the user's code fails."""

    def first_call(self) -> FirstCall: ...

    def sample(self, calls: int) -> Sample: ...

    def profile(self) -> tuple[Trace, Leaves]: ...


class Runner:
    def __init__(
        self,
        function: Callable[[], object],
        reset: Callable[[], object] = lambda: None,
        read_result: Callable[[Any], Leaves] = leaves_of,
    ) -> None:
        """`reset` runs after each call, and is not timed."""
        self._function, self._reset, self._read_result = function, reset, read_result
        self._donations = Donations()
        self._compiled = ""

    def first_call(self) -> FirstCall:
        earlier_work.wait()
        _wait_for_devices()  # The first wait compiles.
        thread = threads.local.thread
        try:
            with explained(), self._noting_compiles(), self._donations.watching():
                begin_ns = perf_counter_ns() - thread.hook_ns
                result = _finished(self.run_body())
                _wait_for_devices()
                ns = perf_counter_ns() - thread.hook_ns - begin_ns
            leaves = self._read_result(result)
        finally:
            self._reset()
            self._donations.drop_needless_copies()
            self._donations.restore()
        wait_ns = min(_timed(_wait_for_devices) for _ in range(5))
        return FirstCall(ns, bool(self._compiled), leaves, self._donations.nbytes, wait_ns)

    def sample(self, calls: int) -> Sample:
        with explained(), self._noting_compiles(), _silenced():
            ns = self._timed_calls(calls)
        return Sample(max(ns, 1) / calls, self._compiled)

    def profile(self) -> tuple[Trace, Leaves]:
        last = process.last
        try:
            with explained(), _silenced(), _api.profile(memory=True) as profile:
                result = self.run_body()
            return profile._trace, self._read_result(result)
        finally:
            process.last = last
            self._prepare_next_call()

    def run_body(self) -> object:
        """Stacks are cut at this method, by name."""
        return self._function()

    def _timed_calls(self, calls: int) -> int:
        return sum([self._timed_call(is_last=not left) for left in reversed(range(calls))])

    def _timed_call(self, *, is_last: bool) -> int:
        try:
            begin_ns = perf_counter_ns()
            _finished(self.run_body())
            if is_last:
                _wait_for_devices()
            return perf_counter_ns() - begin_ns
        finally:
            self._prepare_next_call()

    def _prepare_next_call(self) -> None:
        self._reset()
        self._donations.restore()

    def _noting_compiles(self) -> contextlib.AbstractContextManager[None]:
        """This listener costs nothing until something compiles."""
        self._compiled = ""
        return hooks.listening(Topic.PHASE, self._on_phase)

    def _on_phase(self, call: Call) -> None:
        if call.detail == "compile":
            self._compiled = call.name or "a function"


def _finished(result: object) -> object:
    if is_imported():
        leaves: list[Any] = []
        with ignoring(TypeError, ValueError):  # As for a dict whose keys cannot be sorted.
            leaves = jax.tree_util.tree_leaves(result)
        jax.block_until_ready(leaves)
    return result


def _wait_for_devices() -> None:
    """Wait also for the work whose results were stored somewhere, or dropped."""
    with ignoring(MissingName):
        devices = [one for client in context.started_backends() for one in client.local_devices()]
        for marker in list(map(arrays.marker, devices)):
            arrays.wait_for(marker)


def _timed(function: Callable[[], object]) -> int:
    begin_ns = perf_counter_ns()
    function()
    return perf_counter_ns() - begin_ns


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """What a variant prints would be repeated thousands of times."""
    with contextlib.redirect_stdout(_nowhere()), contextlib.redirect_stderr(_nowhere()):
        yield


@functools.cache
def _nowhere() -> Any:
    # It stays open, since a logging handler that is made meanwhile keeps it.
    return open(os.open(os.devnull, os.O_WRONLY), "w", encoding="utf-8", closefd=False)


@contextlib.contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, Exception) and is_interrupt(error):
            raise
        raise VariantError(_explanation(error)) from None


def _explanation(error: BaseException) -> str:
    place = Classifier().locate(walk_traceback(error))
    where = "" if place == UNKNOWN_LOCATION else f" at {place}"
    message = traceback.format_exception_only(error)[0].strip().partition("\n")[0].rstrip(".")
    if any(words in message.lower() for words in _DELETED):
        return (
            f"used an array that had been donated or deleted{where} ({message}). "
            "Make that array again, or let the variant donate a copy, such as `x.copy()`."
        )
    return f"raised an error{where}: {message}."
