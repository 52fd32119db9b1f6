"""The values that were given to `counter`."""

import math
import struct
from collections import deque
from collections.abc import Mapping
from time import perf_counter_ns
from typing import Any

import numpy as np

from nbprof._attribute.recording import Recording
from nbprof._interrupts import Claim
from nbprof._jax import arrays, stacks
from nbprof._jax.calls import Call, Handler, Topic
from nbprof._model import Kind
from nbprof._model.series import outline
from nbprof._record.collector import Collector
from nbprof._record.session import Session

MAX_SAMPLES = 1_000_000

_SAMPLE = struct.Struct("<iiqd")
_SAMPLES = np.dtype([("site", "<i4"), ("thread", "<i4"), ("time_ns", "<i8"), ("value", "<f8")])

_Place = tuple[int, int, int]
"""A sample's site, thread and time."""


class Counters(Collector):
    def __init__(self, session: Session) -> None:
        self._session, self._thinning = session, Claim()
        self.reset()

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.COUNTER: self._on_counter}

    def reset(self) -> None:
        self._samples = bytearray()
        self._unread: deque[tuple[_Place, Any]] = deque()  # Values that are still on a device.
        self._thinned = 0

    def read(self, recording: Recording, *, in_background: bool) -> None:
        data = self._samples[:]
        if not in_background:
            for place, scalar in list(self._unread):
                value = arrays.value_if_ready(scalar)
                data += _SAMPLE.pack(*place, math.nan if value is None else value)
        samples = np.frombuffer(data, _SAMPLES)
        samples = samples[np.argsort(samples["time_ns"], kind="stable")]
        sites = self._session.sites
        ids = samples["site"].tolist()
        paths = {key: sites.path(sites.all[key]) for key in set(ids)}
        recording.tables["counters"] = {
            "name": [sites.all[key].name for key in ids],
            "stack": [paths[key] for key in ids],
            "track": samples["thread"],
            "time_ns": samples["time_ns"] - recording.origin_ns,
            "value": samples["value"],
        }
        if self._thinned:
            recording.notes.append(
                f"counters() lacks {self._thinned:,} values. Their peaks and dips were kept."
            )

    def stop(self) -> None:
        self._store_ready()

    def _on_counter(self, call: Call) -> None:
        if not self._session.active.counts():
            return
        name, value = call.args
        site = self._session.sites.get(Kind.OTHER, name, stacks.whole(stacks.read()))
        place = site.id, self._session.logs.of(call.thread).index, perf_counter_ns()
        if type(value) is float:
            self._store(place, value)
        else:
            self._unread.append((place, arrays.for_later_reading(value)))
        self._store_ready()

    def _store_ready(self) -> None:
        while first := self._unread[0] if self._unread else None:
            if (value := arrays.value_if_ready(first[1])) is None:
                break
            if self._unread and self._unread[0] is first:  # Atomic with the next.
                del self._unread[0]
                self._store(first[0], value)

    def _store(self, place: _Place, value: float) -> None:
        self._samples.extend(_SAMPLE.pack(*place, value))
        if len(self._samples) > MAX_SAMPLES * _SAMPLE.size:
            self._thinning.run(self._thin)

    def _thin(self) -> None:
        """Keep each counter's extremes in each stretch of time. A rare one stays whole."""
        buffer = self._samples
        samples = np.frombuffer(buffer[:], _SAMPLES)
        order = np.lexsort((samples["time_ns"], samples["site"]))
        series = np.split(samples[order], np.flatnonzero(np.diff(samples["site"][order])) + 1)
        share = max(MAX_SAMPLES // 2 // len(series), 3)
        kept = np.concatenate([own[outline(own["time_ns"], own["value"], share)] for own in series])
        buffer[: samples.nbytes] = kept.tobytes()
        self._thinned += len(samples) - len(kept)
