"""Tells from a thread's stack where it is, and whether it works there or waits for another."""

import dis
import itertools
import os
import re
import sysconfig
import threading
from collections.abc import Callable
from enum import IntEnum
from types import CodeType
from typing import NamedTuple

from nbprof._frames import Classifier, RawFrames
from nbprof._record.lines.paths import NOWHERE, Paths
from nbprof._record.system import LOCK_CHANNEL, waits_for_process

END = "end"  # What `Thread.join` waits for.
RESULT = "set_result"

_MAX_REMEMBERED = 20_000
_MAX_PROBES = 8
_STDLIB = os.path.join(sysconfig.get_path("stdlib"), "")
_BLOCKING = {"wait", "join", "_wait_for_tstate_lock", "select", "_worker"}
_BLOCKING |= {"__enter__", "_acquire_restore"}  # A condition waits for its lock in these.
_OF_THREADS = re.compile(r"(threading|selectors|concurrent.futures.thread)\.py")
_OF_PROCESSES = re.compile(r"subprocess\.py|multiprocessing.(?!pool|dummy|util|process)")
_OF_KERNEL = re.compile(r"[\\/](ipykernel|IPython|debugpy)[\\/]")
_PUTS = ("put", "put_nowait")
# The names of the calls that end each kind of wait. The last two are for waits written in C.
_ENDED_BY = {
    "Queue.get": _PUTS,
    "Queue.put": ("get", "get_nowait"),
    "Queue.join": ("task_done",),
    **dict.fromkeys(["Future.result", "wait", "as_completed"], (RESULT,)),
    **dict.fromkeys(["ApplyResult.wait", "IMapIterator.next"], (RESULT,)),
    "Event.wait": ("set",),
    "Semaphore.acquire": ("release",),
    "Condition.wait": ("notify", "notify_all"),
    "Thread.join": (END,),
    "get": _PUTS,
    "acquire": ("release",),
}
# The threads of Python's own pools that set results, through other functions.
_RELAYS = ("_ExecutorManagerThread.run", "Pool._handle_results")
_CALLS = frozenset(itertools.chain(*_ENDED_BY.values())) - {END}

_Instruction = tuple[str, str, int, int]


class State(IntEnum):
    WORKING = 0  # It runs, sleeps or does I/O.
    IDLE = 1  # It is blocked until another thread does something.
    ON_PROCESS = 2


class Position(NamedTuple):
    path: int = NOWHERE  # Through the user's code, or through a library's where there is none.
    is_users: bool = False
    state: State = State.WORKING
    awaits: frozenset[str] = frozenset()  # Calls that would end its wait.
    offers: frozenset[str] = frozenset()  # Those of such calls that its own functions name.
    is_on_condition: bool = False  # It waits in `threading.Condition`.
    is_kernels: bool = False  # One of Jupyter's own threads.


class Positions:
    """Not thread-safe."""

    def __init__(
        self, classifier: Classifier, paths: Paths, watch: Callable[[CodeType], object]
    ) -> None:
        self._classifier, self._paths, self._watch = classifier, paths, watch
        # By id, since hashing a code object reads all of it. The frames keep the ids in use.
        self._known: dict[tuple[tuple[int, int], ...], tuple[Position, RawFrames]] = {}
        # A wait in C leaves no frame, so Linux is asked about each instruction that may be one.
        self._in_c: dict[_Instruction, tuple[State, frozenset[str]]] = {}
        self._probes: dict[_Instruction, int] = {}

    def of(self, frames: RawFrames) -> Position:
        if not frames:
            return Position()
        key = tuple([(id(code), offset) for code, offset in frames])
        if key not in self._known:
            if len(self._known) >= _MAX_REMEMBERED:
                self._known.clear()
            self._known[key] = self._read(frames), frames
        position = self._known[key][0]
        if position.state is State.WORKING and (in_c := self._in_c.get(_innermost(frames))):
            return position._replace(state=in_c[0], awaits=in_c[1])
        return position

    def is_unsure(self, frames: RawFrames) -> bool:
        """Tell whether `learn` could change what `of` says about a thread that seems to work."""
        has_room = len(self._probes) < _MAX_REMEMBERED
        return bool(frames) and has_room and self._probes.get(_innermost(frames), 0) < _MAX_PROBES

    def learn(self, frames: RawFrames, channel: bytes) -> None:
        """Take the function of Linux in which a thread with this stack sleeps, if it does."""
        at = _innermost(frames)
        self._probes[at] = _MAX_PROBES if channel else self._probes.get(at, 0) + 1
        if waits_for_process(channel):
            self._in_c[at] = State.ON_PROCESS, frozenset()
        elif LOCK_CHANNEL in channel and (awaits := _awaited_on_line(*frames[0])):
            # Any other call may be waiting for a library's own threads, which is its work.
            self._in_c[at] = State.IDLE, awaits

    def _read(self, frames: RawFrames) -> Position:
        codes = [code for code, _ in frames]
        users = [code for code in codes if self._classifier.is_user(code)]
        for code in users:
            self._watch(code)  # A function that is running already has no event for its start.
        users_path = self._paths.number(frames)
        path = users_path or self._paths.number_of(self._classifier.path(frames))
        inner = list(itertools.takewhile(_is_stdlib, codes))
        modules = [code.co_filename.removeprefix(_STDLIB) for code in inner]
        state = State.WORKING
        if any(map(_OF_PROCESSES.match, modules)):
            state = State.ON_PROCESS
        elif inner and inner[0].co_name in _BLOCKING and _OF_THREADS.match(modules[0]):
            state = State.IDLE
        waits = [code.co_qualname for code in inner if code.co_qualname in _ENDED_BY]
        base = [code.co_filename for code in codes if not _is_stdlib(code)][-3:]
        return Position(
            path=path,
            is_users=bool(users_path),
            state=state,
            awaits=frozenset(_ENDED_BY[waits[-1]] if waits else ()),
            offers=frozenset().union(*map(_offers, codes)),
            is_on_condition=waits[:1] == ["Condition.wait"],
            is_kernels=not users and any(map(_OF_KERNEL.search, base)),
        )


def _innermost(frames: RawFrames) -> _Instruction:
    code, offset = frames[0]
    return code.co_filename, code.co_qualname, code.co_firstlineno, offset


def _is_stdlib(code: CodeType) -> bool:
    return code.co_filename.startswith(_STDLIB) and "-packages" not in code.co_filename


def _offers(code: CodeType) -> frozenset[str]:
    if code.co_qualname in _RELAYS:
        return frozenset({RESULT})
    if code.co_filename == threading.__file__:  # It lies at the base of every thread.
        return frozenset()
    return _CALLS.intersection(code.co_names + code.co_varnames)


def _awaited_on_line(code: CodeType, offset: int) -> frozenset[str]:
    """Return what would end a wait for a queue or a lock on the line of an instruction."""
    instructions = [(one, one.positions and one.positions.lineno) for one in dis.Bytecode(code)]
    line = next((line for one, line in reversed(instructions) if one.offset <= offset), None)
    names = {
        "acquire" if one.opname in ("BEFORE_WITH", "LOAD_SPECIAL") else one.argrepr.split(" ")[at]
        for one, its_line in instructions
        for at in (0, -1)  # Python puts "NULL + " before a name or after it.
        if its_line == line
    }
    return frozenset(call for name in names & {"get", "acquire"} for call in _ENDED_BY[name])
