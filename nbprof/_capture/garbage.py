"""Long garbage collections, which would otherwise pass for a slow call or a wait."""

import gc
from time import perf_counter_ns
from typing import Any

from nbprof._capture.patches import Patches
from nbprof._events import Hub, Role
from nbprof._frames import walk_here
from nbprof._model import Kind

NAME = "garbage collection"
SHORTEST_NS = 2_000_000


def attach(hub: Hub, patches: Patches) -> None:
    begin_ns = 0

    def on_collection(phase: str, details: Any) -> None:
        nonlocal begin_ns
        now_ns = perf_counter_ns()
        if phase == "start":
            begin_ns = now_ns
        elif begin_ns and now_ns - begin_ns >= SHORTEST_NS:
            with hub.guard():
                thread = hub.local.thread
                site = hub.site(Kind.OTHER, NAME, walk_here())
                thread.inside_ns += now_ns - begin_ns
                hub.on_event(thread, site, Role.COLLECT, begin_ns, now_ns, now_ns - begin_ns)

    def detach() -> None:
        if on_collection in gc.callbacks:
            gc.callbacks.remove(on_collection)

    patches.on_undo(detach)
    gc.callbacks.append(on_collection)
