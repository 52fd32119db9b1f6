"""Host callbacks, so that their reads and transfers are not taken for the caller's."""

from collections.abc import Callable
from time import perf_counter_ns
from typing import Any

from nbprof._capture import jax_internals, observers
from nbprof._capture.patches import Patches
from nbprof._events import Hub, Role
from nbprof._model import Kind


def attach(hub: Hub, patches: Patches) -> None:
    callback, debugging = jax_internals.find("callback"), jax_internals.find("debugging")
    for owner, attribute, name in [
        (callback, "pure_callback_impl", "pure_callback"),
        (callback, "io_callback_impl", "io_callback"),
        (debugging, "debug_callback_impl", "debug.callback"),
        (jax_internals.find("debugging", "debug_callback_p"), "impl", "debug.callback"),
    ]:
        patches.wrap(owner, attribute, lambda run, name=name: _wrap(hub, run, name))  # type: ignore[misc]


def _wrap(hub: Hub, original: Callable[..., Any], name: str) -> Callable[..., Any]:
    def run_callback(*args: Any, **kwargs: Any) -> Any:
        thread = hub.local.thread
        section = observers.begin(Kind.CALLBACK, name)
        thread.callbacks += 1
        begin_ns = perf_counter_ns()
        try:
            return original(*args, **kwargs)
        finally:
            thread.callbacks -= 1
            try:
                end_ns = perf_counter_ns()
                site = hub.site_here(thread, Kind.CALLBACK, name)
                hub.on_event(thread, site, Role.TIMELESS, begin_ns, end_ns, end_ns - begin_ns)
            except Exception as error:
                hub.fail(error)
            finally:
                if section:
                    section.end()

    return run_callback
