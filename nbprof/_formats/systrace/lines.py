"""Parses the lines of ftrace."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator

from nbprof._formats import limits
from nbprof._formats.systrace.spelling import SIGNATURE, unscaled
from nbprof._formats.unpacking import whole_lines

# Kernels and options differ in whether a line has the process and the flags.
LINE = re.compile(
    r"^[ \t]*+(.{0,80}?)-(\d{1,9})[ \t]++(?:\( *+(?:(\d{1,9})|-+)\) ++)?\[(\d{1,5})\] *+"
    r"(?:[\w.]{4,6} ++)?(\d{1,10})[.,](\d{1,9})\d*+: ++([^\s:]{1,80}+):?[ \t]*+([^\r\n]*+)",
    re.MULTILINE,
)
_OTHER_LINE = re.compile(
    r"^(?!#|\s*$|TRACE:|capturing trace|cpus=|version =|CPU \d+ is empty)", re.M
)
_COUNTS = re.compile(r"entries-in-buffer/entries-written: (\d{1,15})/(\d{1,15})")
_LOST = re.compile(r"^CPU: ?\d+ \[(?:LOST )?(\d{1,15}) EVENTS", re.MULTILINE)
# The kernel's words, and then those of `trace-cmd report`.
_SWITCH = re.compile(r"==> (?:next_comm=(.{0,80}?) next_pid=(\d{1,9})|(.{0,80}):(\d{1,9}) \[)")
_PREVIOUS = re.compile(r"prev_comm=(.{0,80}?) prev_pid=(\d{1,9})")
_STATE = re.compile(r"(?:(\S{1,80}) )?state=(\d{1,19}) (?:cpu|gpu)_id=(\d{1,9})")
# Chrome adds a category after the value.
_COUNTER = re.compile(r"(.*)\|([-+]?\d++\.?+\d*+(?:[eE][-+]?\d++)?+)\s*+(?:\|[^|]*+)?")
_STATES = {
    "cpu_frequency": "cpu {1} frequency (kHz)",
    "cpu_idle": "cpu {1} idle state",
    "gpu_frequency": "gpu {1} frequency (kHz)",
    "clock_set_rate": "{0} frequency (Hz)",
}
_NOT_IDLE = 2**32 - 1
_MARKERS = frozenset(("tracing_mark_write", "0", "print"))
_UNKNOWN_TASK = "<...>"
BEGIN, END, INSTANT = range(3)


class Lines:
    """Each array holds rows of numbers, one row after another."""

    def __init__(self, text: Iterator[str]) -> None:
        self.names = {"": 0}
        self.threads: dict[int, str] = {}
        self.processes: dict[int, int] = {}  # By thread.
        self.sections = array("q")  # Thread, time, role and name.
        self.tasks = array("q")  # Process, time, role, name, and what its begin and end share.
        self.switches = array("q")  # CPU, time, and the thread that runs from then on.
        self.samples = array("q")  # Thread or -1, time and name.
        self.values = array("d")
        self.unread: Counter[str] = Counter()
        self.count = self.malformed = self.lost = self.last_ns = 0
        self.is_own = self.is_cut = False
        self._cookies: dict[tuple[str, ...], int] = {}
        for piece in whole_lines(text):
            self._read(piece)

    def _read(self, text: str) -> None:
        found = LINE.findall(text)
        self.is_cut = bool(text.rpartition("\n")[2].strip())
        self.count += len(found)
        limits.check_events(self.count)
        if len(found) < text.count("\n") + self.is_cut:
            self._read_remarks(text, len(found))
        threads, last_ns = self.threads, self.last_ns
        for task, tid, process, cpu, seconds, fraction, event, rest in found:
            thread, time_ns = int(tid), int(seconds + fraction.ljust(9, "0"))
            if time_ns > limits.LATEST_NS:
                self.malformed += 1
                continue
            if time_ns > last_ns:
                last_ns = time_ns
            if task != _UNKNOWN_TASK:
                threads[thread] = task
            if process:
                self.processes[thread] = int(process)
            if event in _MARKERS:
                self._marker(thread, time_ns, rest.removeprefix("tracing_mark_write: "))
            elif event == "sched_switch":
                self._switch(int(cpu), time_ns, rest)
            elif event in _STATES and (state := _STATE.match(rest)):
                value = -1 if int(state[2]) == _NOT_IDLE and event == "cpu_idle" else int(state[2])
                self._sample(-1, time_ns, _STATES[event].format(state[1], state[3]), value)
            else:
                self.unread[event] += 1
        self.last_ns = last_ns

    def _read_remarks(self, text: str, events: int) -> None:
        self.is_own |= SIGNATURE in text
        self.lost += sum(
            max(int(written) - int(held), 0) for held, written in _COUNTS.findall(text)
        )
        self.lost += sum(map(int, lost := _LOST.findall(text)))
        self.malformed += max(len(_OTHER_LINE.findall(text)) - events - len(lost), 0)

    def _marker(self, thread: int, time_ns: int, text: str) -> None:
        phase, _, rest = (text if self.is_own else text.rstrip()).partition("|")
        if phase == "E":
            self.sections.extend((thread, time_ns, END, 0))
            return
        pid, _, rest = rest.partition("|")
        if not (pid.isdecimal() and len(pid) < 10):
            if not text.startswith("trace_event_clock_sync"):
                self.sections.extend((thread, time_ns, INSTANT, self._name(text)))
            return
        process = self.processes.setdefault(thread, int(pid))
        if phase in ("B", "I"):
            role = BEGIN if phase == "B" else INSTANT
            self.sections.extend((thread, time_ns, role, self._name(rest)))
        elif phase == "C":
            self._counter(thread, time_ns, rest)
        elif phase in ("S", "F", "G", "H"):
            name, _, cookie = rest.rpartition("|")
            owner = name
            if phase in ("G", "H"):  # These name a track, and an end need name nothing else.
                owner, _, name = name.partition("|")
            shared = self._cookies.setdefault((pid, owner, cookie.strip()), len(self._cookies))
            role = BEGIN if phase in ("S", "G") else END
            self.tasks.extend((process, time_ns, role, self._name(name), shared))
        elif phase == "N":
            self.tasks.extend((process, time_ns, INSTANT, self._name(rest.partition("|")[2]), -1))
        else:
            self.malformed += 1

    def _counter(self, thread: int, time_ns: int, text: str) -> None:
        if found := _COUNTER.fullmatch(text):
            self._sample(thread, time_ns, found[1], float(found[2]))
        else:
            self.malformed += 1

    def _switch(self, cpu: int, time_ns: int, text: str) -> None:
        if not (found := _SWITCH.search(text)):
            self.malformed += 1
            return
        thread = int(found[2] or found[4])
        self.threads[thread] = found[1] or found[3] or ""
        if previous := _PREVIOUS.match(text):
            self.threads[int(previous[2])] = previous[1]
        self.switches.extend((cpu, time_ns, thread))

    def _sample(self, thread: int, time_ns: int, name: str, value: float) -> None:
        if self.is_own:
            name, value = unscaled(name, value)
        self.samples.extend((thread, time_ns, self._name(name)))
        self.values.append(value)

    def _name(self, name: str) -> int:
        return self.names.setdefault(name, len(self.names))
