"""Gathers the time that the hooks have taken on the profiled thread, by site."""

import statistics
from collections import deque
from time import perf_counter_ns

import numpy as np

from nbprof._attribute.recording import Recording
from nbprof._jax import stacks
from nbprof._jax.threads import NO_SITE_HOOK_NS
from nbprof._record.collector import Collector
from nbprof._record.log import ThreadLog
from nbprof._record.session import Session

MAX_LOOKUPS = 200
GAP_NS = 10_000_000  # Ticks come far more often while the tracer runs.


class HookTime(Collector):
    """The hook of a tiny op is too short to time itself. Most of it is looking up the stack."""

    def __init__(self, session: Session) -> None:
        self._sites, self._log = session.sites, session.logs.profiled
        self._lookups_ns: deque[int] = deque(maxlen=MAX_LOOKUPS)
        self._log.times_hooks, self._due_ns = True, 0

    def switch(self, is_recording: bool) -> None:
        self._log.thread.site_hook_ns = NO_SITE_HOOK_NS

    def reset(self) -> None:
        for site in self._sites.all[:]:
            site.hook_ns = [0, 0]

    def tick(self, log: ThreadLog) -> None:
        if log is self._log and log.ended_ns >= self._due_ns:
            begin_ns = perf_counter_ns()
            hash(stacks.read())
            self._lookups_ns.append(perf_counter_ns() - begin_ns)
            self._due_ns = begin_ns + GAP_NS

    def read(self, recording: Recording, *, in_background: bool) -> None:
        rows = [(number, *site.hook_ns) for number, site in enumerate(self._sites.all[:])]
        recording.hooks = np.maximum(np.array(rows, np.int64).reshape(-1, 3), 0)
        recording.lookup_ns = statistics.median(list(self._lookups_ns) or [0])
