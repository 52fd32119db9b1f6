"""What there is to hear."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from nbprof._events.sites import Role, Site, ThreadState

if TYPE_CHECKING:
    from nbprof._events.hub import Hub


class Subscriber:
    """Hears events, on the thread that caused them. Times are from `perf_counter_ns`."""

    def join(self, hub: "Hub") -> None:
        """It is about to hear `hub`. One that outlasts a capture hears several in turn."""

    def leave(self) -> None:
        """The hub that it has outlasted is closing: undo what lies on top of its hooks."""

    def around_calls(self, call: Callable[..., Any]) -> Callable[..., Any]:
        """Return what runs in place of `call(function, *args, **kwargs)`, JAX's every call.

        It runs outside the call's event, under tracing too, and has to catch its own faults.
        """
        return call

    def on_new_program(self, thread: ThreadState, site: Site, executable: Any) -> None:
        """A launch is about to be made from a fresh site, or of a new `executable`."""

    def on_launch(
        self, thread: ThreadState, site: Site, begin_ns: int, own_ns: int, call: Any, output: Any
    ) -> None:
        """A plain call has returned, with `output` among its arrays.

        `call` holds the function and its positional arguments.
        """

    def on_event(
        self,
        thread: ThreadState,
        site: Site,
        role: Role,
        begin_ns: int,
        end_ns: int,
        own_ns: int,
        nbytes: int = -1,
        output: Any = None,
    ) -> None:
        """Anything else has ended."""

    def on_counter(self, thread: ThreadState, site: Site, value: float) -> None:
        """A counter has a new value."""

    def on_compile(self, record: Any) -> None:
        """A call has compiled, and `record` tells why. Its events have been emitted."""

    def on_send(self, record: Any, nbytes: int, again: bool) -> None:
        """The host array that `record` describes was sent, perhaps unchanged once more."""

    def on_element(self, site: Site) -> None:
        """A single element of an array was read or written. Its events have been emitted."""

    def on_overhead(self, thread: ThreadState, begin_ns: int) -> None:
        """The time since `begin_ns` was nbprof's own."""

    def on_step(self) -> None:
        """A step has ended."""

    def on_thread_end(self, thread: ThreadState) -> None:
        """A thread that caused events is ending. It can cause no more, nor use `hub.local`."""

    def on_gap(self, note: str) -> None:
        """Some events will be missing, for the reason in `note`."""
