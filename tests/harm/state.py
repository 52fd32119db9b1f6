"""Everything that a profile has to leave as it found it."""

import gc
import importlib
import signal
import sys

from nbprof._jax import names, threads
from nbprof._record import ticker


def state_of_process():
    find, thread = names.find, threads.local.thread
    skipped = {"backends", "source_context"} | (
        set() if names.is_before(0, 8) else {"PmapFunction"}
    )
    owners = [find(name) for name in names.NAMES if name not in skipped]
    monitoring = importlib.import_module("jax._src.monitoring")
    tools = [sys.monitoring.get_tool(n) for n in range(6)] if sys.version_info >= (3, 12) else []
    return {
        "attributes": [dict(getattr(owner, "__dict__", {})) for owner in owners],
        "handlers": dict(find("shard_arg_handlers")),
        "flags": find("PjitFunction").__flags__ & ~(1 << 19),  # Python flips this bit as it caches.
        "exclusions": list(find("source_info", "_exclude_paths")),
        "listeners": monitoring.get_scalar_listeners() + monitoring.get_event_time_span_listeners(),
        "tracer": find("profiler", "TraceMe").is_enabled(),
        "line events": (sys.gettrace(), sys.getprofile(), tools),
        "importers": list(sys.meta_path),
        "collector": (list(gc.callbacks), gc.isenabled(), gc.get_threshold(), sys.unraisablehook),
        "settings": (sys.getswitchinterval(), signal.getsignal(signal.SIGINT)),
        "threads": [one.name for one in ticker.running.values()],
        "guard": (thread.busy, thread.is_in_event, thread.callbacks),
    }


def differences(before):
    return [name for name, value in state_of_process().items() if value != before[name]]
