"""The observer that writes to the kernel's `trace_marker`, in the lines of Android's atrace."""

import errno
import math
import os
import re
import stat
import threading
import time
from collections import deque
from typing import Any

from nbprof._errors import Error, FileError
from nbprof._interrupts import atomic_entry, ignoring
from nbprof._jax import arrays
from nbprof._model import Kind
from nbprof._observe import observers
from nbprof._observe.observers import Observer, Section
from nbprof._options import absolute_path

MARKERS = ("/sys/kernel/tracing/trace_marker", "/sys/kernel/debug/tracing/trace_marker")
MAX_NAME_BYTES = 900  # Some kernels cut a line at 1,024 bytes.
MAX_UNREAD = 10_000
READER_WAIT_S = 2.0

_LINE_BREAKS = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")
_TRACING_IS_OFF = (errno.EBADF, errno.EINVAL)  # What a marker answers until a recording starts.
_OR_A_FILE = "To write to a file or a FIFO instead, give its path."


def atrace(path: str | os.PathLike[str] | None = None) -> Observer:
    """Write spans, ops, compiles and counters into the system's trace, beside the scheduler.

    They go to tracefs's `trace_marker`, or are appended to the file or FIFO at `path`.
    Returns a handle like that of `subscribe`; for a path that is being written, the same one.
    """
    target = os.path.realpath(_find_marker() if path is None else absolute_path(path))
    for observer in observers.present[:]:
        if isinstance(observer, Atrace) and observer.writes_to(target):
            return observer
    return Atrace(target).listen()


def start_from_environment(value: str) -> None:
    """Follow NBPROF_ATRACE. A setting that cannot be met must not stop the program."""
    if value.lower() not in ("0", "false", "no", "off"):
        try:
            atrace(None if value.lower() in ("1", "true", "yes", "on") else value)
        except Error as error:
            observers.warn(f"NBPROF_ATRACE is set, but nothing is written. {error}")


class _File:
    """It closes when the last thread lets go of it, so that none writes to a reused number."""

    def __init__(self, number: int) -> None:
        self.number, self._close = number, os.close

    def __del__(self) -> None:
        self._close(self.number)


class Atrace(Observer):
    """An `E` ends the innermost section of the thread that writes it, whatever its name."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path, self._pid = path, os.getpid()
        self._is_marker = os.path.basename(path) == "trace_marker"
        self._file: _File | None = _File(_open(path))
        self._stacks: dict[int, list[Section]] = {}  # By thread.
        self._unread: deque[tuple[str, Any]] = deque(maxlen=MAX_UNREAD)
        self._scaled: set[str] = set()  # The counters that have had a fraction.

    def writes_to(self, path: str) -> bool:
        with ignoring(OSError):
            file = self._file
            return file is not None and os.path.samestat(os.fstat(file.number), os.stat(path))
        return False

    def __repr__(self) -> str:
        return f"<nbprof atrace to {self._path}{', closed' if self.closed else ''}>"

    def _finish(self) -> None:
        self._write_counters(wait=True)
        for thread in list(self._stacks):
            self._settle(thread)
        self._release_if_done()

    def _begin(self, section: Section) -> None:
        if not self.closed:
            if (stack := self._stacks.get(section.thread)) and stack[-1].end_ns:
                self._settle(section.thread)
            self._write_begin(section)

    def _end(self, section: Section) -> None:
        if self._unread:
            self._write_counters(wait=False)
        self._settle(section.thread)
        self._release_if_done()

    def _settle(self, thread: int) -> None:
        """Write the ends that are due on `thread`, or leave them to it if only it can."""
        if self._is_marker and thread != threading.get_ident():
            return
        stack, going_on, line = self._stacks.get(thread, []), [], f"E|{self._pid}\n".encode()
        # The spans of concurrent tasks end in any order. Those in the way end, and begin again.
        while self.closed or any(section.end_ns for section in stack):
            if not stack:  # Atomic from here to the write, so that each end is written once.
                break
            section, file = stack[-1], self._file
            del stack[-1]
            self._write(file, line)
            if not section.end_ns and not self.closed:
                going_on.append(section)
        for section in reversed(going_on):
            self._write_begin(section)
        if not stack:
            self._stacks.pop(thread, None)

    def _write_begin(self, section: Section) -> None:
        name = section.name
        if section.kind in (Kind.COMPILE, Kind.SYNC):
            name = f"{section.kind.name.lower()} {name}"
        line, file = f"B|{self._pid}|{_clean(name)}\n".encode(), self._file
        stack = self._stacks.setdefault(section.thread, [])
        stack += [section]
        self._write(file, line)

    def _count(self, name: str, value: Any) -> None:
        if not self.closed:
            self._unread.append(
                (name, value if type(value) is float else arrays.for_later_reading(value))
            )
            self._write_counters(wait=False)

    def _write_counters(self, *, wait: bool) -> None:
        """Write the counters in order, as far as the JAX scalars among them have been computed."""
        while first := self._unread[0] if self._unread else None:
            name, value = first
            if type(value) is not float:
                if wait:
                    arrays.wait_for(value)
                if (value := arrays.value_if_ready(value)) is None:
                    return
            if self._unread and self._unread[0] is first:  # Atomic with the next.
                del self._unread[0]
                if math.isfinite(value):
                    self._write_counter(_clean(name), value)

    def _write_counter(self, name: str, value: float) -> None:
        if self._is_marker:  # Perfetto drops what is not a whole number of 64 bits.
            if name in self._scaled or not value.is_integer():
                self._scaled.add(name)
                name, value = f"{name} (×1e-6)", value * 1e6
            if abs(value) >= 2**63:
                return
            value = float(round(value))
        number = int(value) if value.is_integer() else value
        self._write(self._file, f"C|{self._pid}|{name}|{number}\n".encode())

    @atomic_entry
    def _write(self, file: _File | None, line: bytes) -> None:
        if file is not None:
            try:
                os.write(file.number, line)
            except OSError as error:
                if not (self._is_marker and error.errno in _TRACING_IS_OFF):
                    raise

    def _release_if_done(self) -> None:
        if self.closed and not self._stacks:
            self._abandon()

    def _drop(self, error: Exception) -> None:
        was_open = self._file is not None
        self._abandon()
        self._leave()
        if was_open:
            reason = getattr(error, "strerror", None) or repr(error)
            observers.warn(f"atrace has stopped, because it cannot write {self._path}: {reason}.")

    def _abandon(self) -> None:
        self._file, self.closed = None, True
        self._unread.clear()


def _clean(name: str) -> str:
    """Keep a name from ending its line or its field."""
    if len(name) < MAX_NAME_BYTES // 4 and name.isprintable() and "|" not in name:
        return name or " "
    name = _LINE_BREAKS.sub(" ", name).replace("|", "¦")
    return name.encode(errors="replace")[:MAX_NAME_BYTES].decode(errors="ignore")


def _find_marker() -> str:
    denied = ""
    for path in MARKERS:
        try:
            os.stat(path)
            return path
        except PermissionError:
            denied = denied or path
        except OSError:
            pass
    if denied == MARKERS[0]:
        return denied  # Opening it tells what is needed.
    raise FileError(
        f"There is no {MARKERS[0]}. It needs Linux with tracefs mounted: `sudo mount -t tracefs "
        f"nodev /sys/kernel/tracing`, and in a container that folder from the host. {_OR_A_FILE}"
    )


def _open(path: str) -> int:
    # A plain open of a FIFO would wait for a reader for ever.
    no_wait = getattr(os, "O_NONBLOCK", 0)
    until_s = time.monotonic() + READER_WAIT_S
    while True:
        try:
            file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | no_wait, 0o666)
        except OSError as error:
            unread = error.errno == errno.ENXIO and stat.S_ISFIFO(os.stat(path).st_mode)
            if unread and time.monotonic() < until_s:
                time.sleep(0.01)
                continue
            raise FileError(f"Cannot write {path}: {_explain(path, error, unread)}") from None
        if no_wait:
            os.set_blocking(file, True)  # Dropping a line would upset the balance.
        return file


def _explain(path: str, error: OSError, unread: bool) -> str:
    if unread:
        return "nothing reads this FIFO. Start its reader first."
    folder, name = os.path.split(path)
    if name != "trace_marker":
        return f"{error.strerror}. Give a file or a FIFO that you can write."
    return (
        f"{error.strerror}. It needs tracefs mounted at {folder}, and the right to write there: "
        f"`sudo chmod a+x {folder} && sudo chmod a+w {path}`. {_OR_A_FILE}"
    )
