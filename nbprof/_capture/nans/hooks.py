"""The hooks of a check. They lie around those of the hub, and are there only while it runs."""

import os
import threading
from collections.abc import Callable
from typing import Any, Protocol

import jax
import numpy as np

from nbprof._capture import jax_internals, sources
from nbprof._capture.nans import jaxprs, programs
from nbprof._capture.nans.callbacks import Answer
from nbprof._capture.nans.lineage import Call, Source
from nbprof._capture.nans.watch import Running, Watch
from nbprof._capture.patches import Patches
from nbprof._events import Hub, Subscriber

Function = Callable[..., Any]

_DIRECTORY = os.path.dirname(__file__)
_READERS = ("__float__", "__complex__", "__format__", "__repr__", "__str__", "item", "tolist")


class Listener(Protocol):
    """Hears of bad values, in the profiled code's own stack. What it raises reaches that code."""

    def is_on(self) -> bool: ...

    def on_bad_call(self, call: Call) -> None: ...

    def on_bad_read(self, source: Source) -> None: ...

    def on_backward_pass(self) -> None:
        """The backward pass of an eager `grad` has ended."""


class _Local(threading.local):
    running: Running | None = None
    backward_passes = 0


class Hooks(Subscriber):
    def __init__(self, hub: Hub, watch: Watch, listener: Listener) -> None:
        self._hub, self._watch, self._listener = hub, watch, listener
        self._local = _Local()
        self._open: list[Running] = []  # Of all threads: a callback runs on one of XLA's.
        self._context = jax_internals.find("core", "trace_ctx")
        self._evaluation = jax_internals.find("core", "EvalTrace")

    def attach(self, patches: Patches) -> None:
        find = jax_internals.find
        patches.on_undo(lambda: sources.disconnect(self))
        self._hub.subscribe(self)
        patches.wrap(jax.stages.Compiled, "__call__", self.around_calls)
        patches.wrap(find("ExecuteReplicated"), "__call__", self._wrap_execute)
        patches.wrap(find("pxla"), "lower_sharding_computation", self._wrap_lower)
        patches.wrap(find("ad"), "backward_pass3", self._wrap_backward_pass)
        for name in ("pure_callback_impl", "io_callback_impl"):
            patches.wrap(find("callback"), name, self._wrap_callback)
        for name in _READERS:
            patches.wrap(find("Array"), name, self._wrap_reader)

    def around_calls(self, original: Function) -> Function:
        hub, watch, local = self._hub, self._watch, self._local

        def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
            running = None
            try:
                if self._launches():
                    stack = hub.whole(hub.read_stack())
                    running = local.running = watch.before(function, args, kwargs)
                    self._open.append(running)
            except Exception as error:
                hub.fail(error)
            try:
                try:
                    out = original(function, *args, **kwargs)
                    if running is None:
                        return out
                    bad = None
                    try:
                        bad = watch.after(function, (args, kwargs), out, running, stack)
                    except Exception as error:
                        hub.fail(error)
                finally:
                    if running is not None:
                        local.running = None
                        self._open.remove(running)
                if bad:
                    self._listener.on_bad_call(bad)
                return out
            except BaseException as error:
                _hide_frames(error)
                raise

        return call

    def _launches(self) -> bool:
        """Tell whether a call that begins now runs a program for the profiled code."""
        return (
            self._local.running is None
            and type(self._context.trace) is self._evaluation
            and self._listener.is_on()
            and not self._hub.local.thread.callbacks
            and not jax.config.jax_disable_jit  # Then the ops inside it are calls of their own.
        )

    def _wrap_execute(self, original: Function) -> Function:
        def execute(program: Any, /, *args: Any) -> Any:
            with self._hub.guard():
                if (running := self._local.running) is not None:
                    running.refs = jaxprs.ref_buffers(program, args)
                    self._watch.save(running, running.refs)
            try:
                return original(program, *args)
            except BaseException as error:
                _hide_frames(error)
                raise

        return execute

    def _wrap_lower(self, original: Function) -> Function:
        watch = self._watch

        def lower(jaxpr: Any, /, *args: Any, **kwargs: Any) -> Any:
            with self._hub.guard(), watch.lock:
                if self._local.running is None:
                    watch.programs.keep(jaxpr)
                if watch.lineage.arrays:
                    watch.lineage.pass_on(programs.constants(jaxpr), "", True, False)
            try:
                return original(jaxpr, *args, **kwargs)
            except BaseException as error:
                _hide_frames(error)
                raise

        return lower

    def _wrap_backward_pass(self, original: Function) -> Function:
        local = self._local

        def backward_pass(*args: Any, **kwargs: Any) -> Any:
            local.backward_passes += 1
            try:
                try:
                    out = original(*args, **kwargs)
                finally:
                    local.backward_passes -= 1
                if not local.backward_passes and self._launches():
                    self._listener.on_backward_pass()
                return out
            except BaseException as error:
                _hide_frames(error)
                raise

        return backward_pass

    def _wrap_callback(self, original: Function) -> Function:
        def run_callback(*args: Any, **kwargs: Any) -> Any:
            results = original(*args, **kwargs)
            thread = self._hub.local.thread
            thread.callbacks += 1
            with self._hub.guard():
                copies = list(map(np.array, args)), list(map(np.array, results))
                for running in list(self._open):
                    running.answers.append(Answer(kwargs["callback"], *copies))
            thread.callbacks -= 1
            return results

        return run_callback

    def _wrap_reader(self, original: Function) -> Function:
        watch = self._watch

        def read(array: Any, /, *args: Any, **kwargs: Any) -> Any:
            try:
                if id(array) in watch.lineage.arrays and self._launches():
                    with watch.lock:
                        source = watch.lineage.read(array)
                    if source:
                        self._listener.on_bad_read(source)
                return original(array, *args, **kwargs)
            except BaseException as error:
                _hide_frames(error)
                raise

        return read


def _hide_frames(error: BaseException) -> None:
    """Drop the hook from a traceback, and for a panic the frames that raised it."""
    rest = error.__traceback__
    while rest and rest.tb_frame.f_code.co_filename.startswith(_DIRECTORY):
        rest = rest.tb_next
    error.__traceback__ = rest
