"""Keeps the wrappers in place for as long as someone listens, and no longer.

Listeners come and go in any order and on any thread, even inside a hook. There is no lock: each
change is followed by a pass that makes the wrappers match the listeners, and that starts over if
they have changed meanwhile.
"""

import contextlib
import os
from collections.abc import Iterator

from nbprof._interrupts import ignoring, is_interrupt
from nbprof._jax import names, patches, threads
from nbprof._jax.calls import Call, Handler, Listener, Topic
from nbprof._jax.dropped_interrupts import DroppedInterrupts
from nbprof._jax.importing import ImportWatcher
from nbprof._jax.targets import ROUTES, TARGETS, Target


class _Listeners:
    present: tuple[Listener, ...] = ()


_listeners = _Listeners()
_collector_patches = DroppedInterrupts(), patches.CollectorGuard()  # The last is the outermost.


def listen(listener: Listener) -> None:
    """If this raises, `stop_listening` still has to be called."""
    if listener not in _listeners.present:
        _listeners.present += (listener,)  # Atomic.
    _update()


def stop_listening(listener: Listener) -> None:
    """The last one to leave puts JAX back as it was. Leaving again does nothing."""
    while listener in (before := _listeners.present):
        rest = tuple(other for other in before if other is not listener)
        if _listeners.present is before:  # Atomic.
            _listeners.present = rest
    _update()


@contextlib.contextmanager
def listening(topic: Topic, handler: Handler) -> Iterator[None]:
    """Hear of one topic within a block. Faults of the handler and gaps in JAX are ignored."""
    listener = Listener({topic: [handler]}, lambda _: None, lambda *_: None)
    try:
        listen(listener)
        yield
    finally:
        stop_listening(listener)


def offer_shortcuts(call: Call, shortcuts: threads.Shortcuts) -> bool:
    """Have the thread of `call` take `shortcuts`, unless another listener needs every call."""
    match call.route.handlers:
        case (_,):
            call.thread.shortcuts = shortcuts  # Atomic with the test.
            return True
    return False


def _update() -> None:
    listeners = None
    while listeners is not _listeners.present:
        listeners = _listeners.present
        _connect(listeners)
        waits_for_jax = bool(listeners) and not names.is_imported()
        wanted = [(patch, bool(listeners)) for patch in _collector_patches]
        for patch, is_wanted in [*wanted, (_import_watcher, waits_for_jax)]:
            if is_wanted:
                patch.apply()
            else:
                patch.remove()
        if names.is_imported():
            topics = {topic for listener in listeners for topic in listener.handlers}
            for target in TARGETS:
                if listeners and target.topic in (None, *topics):
                    _apply(target, listeners)
                else:
                    with ignoring(names.MissingName):
                        target.patch.remove()
    if names.is_imported():
        for listener in listeners or ():
            _tell_of_jax(listener)


def _connect(listeners: tuple[Listener, ...]) -> None:
    in_order = sorted(listeners, key=lambda listener: listener.is_timing)
    handlers = {
        topic: tuple((one, handler) for one in in_order for handler in one.handlers.get(topic, ()))
        for topic in Topic
    }
    for route in ROUTES:
        route.handlers = handlers[route.topic]
    for thread in threads.living():
        thread.shortcuts = threads.NO_SHORTCUTS


def _apply(target: Target, listeners: tuple[Listener, ...]) -> None:
    if target.before and not names.is_before(*target.before):
        return
    try:
        for name in target.needs:
            names.find(*name.split("."))
        target.patch.apply()
    except Exception as error:
        if is_interrupt(error):
            raise
        with ignoring(Exception):
            target.patch.remove()
        if names.is_before(*target.since):
            return
        for listener in listeners:
            if target.topic is None or target.topic in listener.handlers:
                listener.on_gap(target.topic, f"{target.loss}: {names.explain(error)}.")


def _tell_of_jax(listener: Listener) -> None:
    if not listener.has_jax:
        listener.has_jax = True  # Atomic with the test.
        try:
            threads.guarded(listener.on_jax)
        except Exception as error:
            listener.fail(error)


_import_watcher = ImportWatcher(_update)


def _leave_child_alone() -> None:
    """A forked child, such as a data loader's worker, is not profiled."""
    if _listeners.present:
        _listeners.present = ()
        _update()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_child_alone)
