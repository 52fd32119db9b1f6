"""What the check does before and after JAX's calls."""

import threading
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from nbprof._jax import calls, context, functions, jaxprs, stacks
from nbprof._jax.calls import NO_RESULT
from nbprof._nans import programs
from nbprof._nans.callbacks import Answer
from nbprof._nans.lineage import Call, Source
from nbprof._nans.watch import Running, Watch


class Listener(Protocol):
    """Hears of bad values, in the profiled code's own stack. A panic reaches that code."""

    def is_on(self) -> bool: ...

    def on_bad_call(self, call: Call) -> None: ...

    def on_bad_read(self, source: Source) -> None: ...

    def on_backward_pass(self) -> None:
        """The backward pass of an eager `grad` has ended."""


class _Local(threading.local):
    running: Running | None = None
    backward_passes = 0


class Hooks:
    def __init__(self, watch: Watch, listener: Listener) -> None:
        jaxprs.require_names()
        self._watch, self._listener = watch, listener
        self._local = _Local()
        self._open: dict[Running, None] = {}  # Of all threads: a callback runs on one of XLA's.

    def on_call(self, call: calls.Call) -> Iterator[None]:
        if not self._launches(call):
            return
        function, arguments = call.args[0], (call.args[1:], call.kwargs)
        stack, bad = call.stack or stacks.whole(stacks.read()), None
        running = self._watch.before(function, *arguments)
        try:
            self._local.running, self._open[running] = running, None
            yield
            if call.result is not NO_RESULT:
                bad = self._watch.after(function, arguments, call.result, running, stack)
        finally:
            self._local.running = None
            del self._open[running]
        if bad:
            self._listener.on_bad_call(bad)

    def on_execute(self, call: calls.Call) -> None:
        if (running := self._local.running) is not None:
            running.refs = jaxprs.ref_buffers(call.args[0], call.args[1:])
            self._watch.save(running, running.refs)

    def on_lower(self, call: calls.Call) -> None:
        watch, jaxpr = self._watch, call.args[0]
        if self._local.running is None:
            watch.programs.keep(jaxpr)
        if watch.lineage.arrays:
            watch.lineage.pass_on(programs.constants(jaxpr), "", True, False)

    def on_backward_pass(self, call: calls.Call) -> Iterator[None]:
        local = self._local
        local.backward_passes += 1
        try:
            yield
        finally:
            local.backward_passes -= 1
        if call.result is not NO_RESULT and not local.backward_passes and self._launches(call):
            self._listener.on_backward_pass()

    def on_callback(self, call: calls.Call) -> Iterator[None]:
        yield
        if call.result is not NO_RESULT and call.name != "debug.callback":
            copies = list(map(np.array, call.args)), list(map(np.array, call.result))
            for running in list(self._open):
                running.answers.append(Answer(call.kwargs["callback"], *copies))

    def on_read(self, call: calls.Call) -> None:
        lineage, array = self._watch.lineage, call.args[0]
        if id(array) in lineage.arrays and self._launches(call) and (source := lineage.read(array)):
            self._listener.on_bad_read(source)

    def on_item(self, call: calls.Call) -> None:
        if call.name == "item":
            self.on_read(call)

    def _launches(self, call: calls.Call) -> bool:
        """Tell whether a call that begins now runs a program for the profiled code."""
        return (
            self._local.running is None
            and context.is_evaluating()
            and self._listener.is_on()
            and not call.thread.callbacks
            and not functions.runs_as_python(call.args[0])  # Then its ops are calls of their own.
        )
