"""The base of everything that gathers one kind of data for a session."""

from collections.abc import Mapping

from nbprof._attribute.recording import Recording
from nbprof._jax.calls import Handler, Topic
from nbprof._record.log import ThreadLog


class Collector:
    """Each method may be called on any thread, and is safe to repeat after an interrupt."""

    def handlers(self) -> Mapping[Topic, Handler]:
        """Return what it listens to."""
        return {}

    def start(self) -> None:
        """Called on the profiled thread, once the hooks are in place."""

    def on_jax(self) -> None:
        """JAX has been imported, before the session or by the profiled code."""

    def switch(self, is_recording: bool) -> None:
        """The session is about to resume, or has just paused."""

    def tick(self, log: ThreadLog) -> None:
        """Called every few milliseconds on a thread that uses JAX, between two of its events."""

    def on_thread_end(self, log: ThreadLog) -> None:
        """A thread that has caused events is ending."""

    def reset(self) -> None:
        """Forget what has been recorded. The session is paused meanwhile."""

    def read(self, recording: Recording, *, in_background: bool) -> None:
        """Add what there is so far. On a background thread it must not touch an array."""

    def stop(self) -> None:
        """Called just before the hooks come off."""

    def abandon(self) -> None:
        """Go quiet in a forked child, which has none of the other threads."""
