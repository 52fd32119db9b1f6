"""Keeps each device's measured peaks, for this process and on disk."""

import functools
import hashlib
import json
import os
import platform
import sys
from pathlib import Path
from typing import Any, NamedTuple

from nbprof import _units
from nbprof._attribute.recording import Recording
from nbprof._formats import atomic
from nbprof._interrupts import ignoring
from nbprof._jax import context
from nbprof._model.datasheets import datasheet
from nbprof._options import cache_path
from nbprof._record.collector import Collector

_METHODS = {"gpu": 2}  # By platform. It rises when a new way to measure makes old figures wrong.
_MAX_FILE_BYTES = 10_000
_unsaved: dict[Path, "Calibration"] = {}  # What the cache could not take.


class Calibration(NamedTuple):
    """The most that a device was measured to do."""

    device: str
    flops_per_s: dict[str, float]  # By type, such as "f32".
    bytes_per_s: float
    was_busy: bool = False  # Other processes took so much of the CPU that the peaks are too low.

    def __repr__(self) -> str:
        rates = (f"{_units.rate(v, 'FLOP')} in {name}" for name, v in self.flops_per_s.items())
        text = f"{self.device}: {', '.join(rates)}; bandwidth {_units.rate(self.bytes_per_s, 'B')}"
        doubt = "The machine was busy. When it is idle, run nbprof.calibrate(force=True)."
        return f"{text}\n{doubt}" if self.was_busy else text


def recall(device: Any) -> Calibration | None:
    """Return what was measured on this kind of device. A damaged file counts as none."""
    path = _path(device)
    if path in _unsaved:
        return _unsaved[path]
    with ignoring(OSError, ValueError, LookupError, TypeError, RecursionError):
        if not path.is_file() or path.stat().st_size > _MAX_FILE_BYTES:
            return None
        saved = json.loads(path.read_bytes())
        figures = saved["flops_per_s"], saved["bytes_per_s"], bool(saved.get("was_busy"))
        found = Calibration(device.device_kind, *figures)
        rates = [found.flops_per_s["f32"], *found.flops_per_s.values(), found.bytes_per_s]
        return found if all(type(x) in (int, float) and 1 < x < 1e30 for x in rates) else None
    return None


def remember(device: Any, calibration: Calibration) -> None:
    """Keep `calibration` for this process, and then on disk, which may raise an OSError."""
    path = _path(device)
    _unsaved[path] = calibration
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic.replacing(os.fspath(path)) as file:
        file.write(json.dumps(calibration._asdict() | _identity(device), indent=1).encode())
    del _unsaved[path]


class Peaks(Collector):
    """Records the peaks of the backends that are up, where they are known."""

    def read(self, recording: Recording, *, in_background: bool) -> None:
        rows = [
            row
            for client in context.started_backends()
            for device in client.local_devices()[:1]
            for row in rows_of(device.platform, device.device_kind, recall(device))
        ]
        recording.add_rows("peaks", rows)


def rows_of(platform: str, kind: str, measured: Calibration | None = None) -> list[dict[str, Any]]:
    """Return a device's rows of the table `peaks`. Published ones fill in for the unmeasured."""
    sheet = datasheet(kind)
    if not (best := measured or sheet):
        return []
    rates = (sheet.flops_per_s if sheet else {}) | best.flops_per_s
    return [
        {"platform": platform, "bytes_per_s": best.bytes_per_s}
        | {"precision": precision, "flops_per_s": rate}
        | {"published": not measured or precision not in measured.flops_per_s}
        for precision, rate in rates.items()
    ]


def _path(device: Any) -> Path:
    digest = hashlib.sha256(json.dumps(_identity(device)).encode()).hexdigest()[:16]
    return cache_path("peaks", f"{device.platform}-{digest}.json")


def _identity(device: Any) -> dict[str, object]:
    """Return what the peaks depend on. Machines that share a home folder may differ in it."""
    identity = {
        "method": _METHODS.get(device.platform, 1),
        "kind": device.device_kind,
        "jax": sys.modules["jax"].__version__,
    }
    if device.platform == "cpu":
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        identity |= {"processor": _processor(), "cores": cores}
    return identity


@functools.cache
def _processor() -> str:
    with ignoring(OSError), open("/proc/cpuinfo", errors="replace") as lines:
        for line in lines:
            if line.startswith(("model name", "CPU part")):
                return line.partition(":")[2].strip()
    return platform.machine()
