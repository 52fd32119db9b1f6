"""The life of the one capture of a process, from its start to its finished Profile.

Any thread may steer it, and so may a signal handler. An interrupt at any point leaves JAX as it
was and the profile whole.
"""

import atexit
import contextlib
import dataclasses
import functools
import os
import warnings
import weakref
from collections.abc import Callable
from types import TracebackType
from typing import Any, NamedTuple

from nbprof._analysis.findings import nan
from nbprof._attribute.attribute import attribute
from nbprof._attribute.recording import Recording
from nbprof._errors import BadValueError, Error, StateError
from nbprof._formats import files, folder
from nbprof._frames import drop_own_frames_without_line, running_shell
from nbprof._interrupts import atomic_entry, ignoring, is_interrupt, postpone, run_all
from nbprof._jax.threads import guarded
from nbprof._model import Trace, TraceBuilder
from nbprof._nans.check import Check
from nbprof._options import Options
from nbprof._profile import Profile
from nbprof._record import collectors
from nbprof._record.cluster.checkpoints import Checkpoints
from nbprof._record.ending import Ending
from nbprof._record.session import Unrecorded
from nbprof._record.split import Split

_BETWEEN_CELLS = "between cells"


class Progress(NamedTuple):
    calls: int
    compiles: int


class _Process:
    running: "Run | None" = None
    last: Profile | None = None


process = _Process()


class Run:
    """One session, and the Profile that comes of it."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._checkpoints = Checkpoints(options.save, lambda: self._trace(in_background=True))
        self.session, self._launches, self._exhaustion = collectors.for_profile(
            options, lambda: self._checkpoints.start(self.session.logs.profiled)
        )
        self._ending = self.session.add(Ending(self.session.classifier), first=True)
        self._split = self.session.add(Split(self.session), first=True) if options.split else None
        self._check = Check(options, self.session, self._launches) if options.check else None
        if self._check:
            self.session.add(self._check, first=True)
        self.profile = Profile(self._trace, lambda: Unrecorded(self.session))
        self._failure = ""
        self._is_finishing = self._has_stopped = False
        self._stopping_steps: list[Callable[[], object]] = [
            *self.session.stopping_steps(),
            self._checkpoints.stop,  # Not sooner: the wait for the device may never end.
            functools.partial(atexit.unregister, self._finish_at_exit),
            self._step_down,
        ]

    def start(self) -> None:
        """If this raises, `abort` has to follow."""
        if process.running is not None:
            check_none_runs()
        process.running = self  # Atomic with the test.
        atexit.register(self._finish_at_exit)
        try:
            self.session.start()
        except Exception as error:
            if is_interrupt(error):
                raise
            self._failure = f"Nothing was recorded, because nbprof failed to start: {error!r}."
            run_all(self.session.stopping_steps(), self.session.notes.add_fault)

    @atomic_entry
    def abort(self) -> None:
        self._is_finishing = True
        try:
            run_all(self._stopping_steps, self.session.notes.add_fault)
        finally:
            self._checkpoints.close()

    @atomic_entry
    def finish(self, error: BaseException | None = None) -> Profile:
        """Stop, once the launched work has finished. `error` has ended the profiled code."""
        if self._is_finishing:
            return self.profile
        self._is_finishing, process.last = True, self.profile
        try:
            try:
                self._end_of_code(error)
            finally:
                run_all(self._stopping_steps, self.session.notes.add_fault)
        finally:
            # This can take long, so a second interrupt ends it. The profile is then put together
            # when it is first read.
            run_all([self._conclude], _raise, attempts=1)
        if self._check and self._check.is_panic_due and (found := nan.findings(self._whole())):
            raise BadValueError(nan.message(found[0]))
        return self.profile

    def stop(self) -> Profile:
        """Finish at the code's own request, which may come from a handler of its error."""
        self._ending.note_handled()
        return self.finish()

    def progress(self) -> Progress:
        """Return the counts so far. Any thread may ask."""
        logs = self.session.logs.all[:]
        calls = sum(log.calls + len(log.shortcuts.records) // 3 for log in logs)
        return Progress(calls, sum(log.compiles for log in logs))

    def skip_time_between_cells(self) -> None:
        """The time in which the user thinks and types is not the code's."""
        if not (shell := running_shell()):
            return
        depth = 1  # Magics such as %%capture run cells inside cells.

        def before_cell(info: Any) -> None:
            nonlocal depth
            depth += 1
            self.session.release(_BETWEEN_CELLS)

        def after_cell(result: Any) -> None:
            nonlocal depth
            if not (depth := max(depth - 1, 0)):
                try:
                    self._end_of_code(getattr(result, "error_in_exec", None))
                finally:
                    self.session.hold(_BETWEEN_CELLS)

        def unregister(event: str, listener: Callable[[Any], None]) -> None:
            with ignoring(ValueError):
                shell.events.unregister(event, listener)

        for event, listener in [("pre_run_cell", before_cell), ("post_run_cell", after_cell)]:
            self._stopping_steps.append(functools.partial(unregister, event, listener))
            shell.events.register(event, listener)

    def recording(self, *, in_background: bool = False) -> Recording:
        with Unrecorded(self.session):
            recording = self.session.read(in_background=in_background)
        recording.modes = tuple(sorted(self._options.mode))
        recording.kernels_option = self._options.kernels
        if self._options.kernels == "off":
            recording.notes.append(
                "Kernels were off, so device times are unknown, and waiting inside a call is "
                "told from dispatch by the call's length."
            )
        return recording

    def _end_of_code(self, error: BaseException | None) -> None:
        try:
            if error is not None:
                drop_own_frames_without_line(error)
            self._ending.note(error)
            self._exhaustion.note(error)
            if self.session.active.is_recording and not isinstance(error, KeyboardInterrupt):
                guarded(self._launches.drain)
        except BaseException as fault:
            if isinstance(fault, Exception) and not is_interrupt(fault):
                self.session.notes.add_fault(fault)
                return
            if not self._ending.error_name:  # The launched work has not finished.
                self._ending.note(fault)
            raise

    def _step_down(self) -> None:
        self._has_stopped = True
        if process.running is self:
            process.running = None

    def _trace(self, *, in_background: bool = False) -> Trace:
        is_final = self._has_stopped and not in_background
        try:
            with Unrecorded(self.session):
                if self._failure:
                    trace = _only_a_note(self._failure)
                else:
                    trace = guarded(attribute, self.recording(in_background=in_background))
        except Exception as error:
            if is_interrupt(error) or in_background:
                raise
            note = f"Nothing was recorded, because nbprof failed to finish: {error!r}."
            trace = _only_a_note(note)
        trace = dataclasses.replace(
            trace,
            kernels_option=self._options.kernels,
            ended_by=self._ending.error_name,
            is_split=self._split is not None and self._split.has_split,
        )
        if is_final:
            self.profile._settle(trace)
        return trace

    def _whole(self) -> Trace:
        return self.profile._trace

    def _conclude(self) -> None:
        with contextlib.closing(self._checkpoints):
            self._whole()
            if self._options.save:
                try:
                    self.profile.save(self._options.save)
                except Error as error:
                    raise type(error)(f"{error} The profile is in nbprof.last().") from error

    def _finish_at_exit(self) -> None:
        """Take the hooks off before Python takes its modules apart, and save if that was asked."""
        if not self._options.save:
            self.abort()
            return
        try:
            self._ending.note_uncaught()
            self.finish()
        except Error as failure:
            warnings.warn(str(failure.__cause__ or failure), stacklevel=1)


class _BoundExit:
    """Gives each `with` statement an `__exit__` of its own, whose loss can be noticed.

    Python itself can skip `__exit__` when an interrupt strikes at the end of a loop
    (https://github.com/python/cpython/issues/130279). The statement then just drops it.
    """

    def __get__(self, capture: "Capture | None", owner: type["Capture"]) -> Callable[..., None]:
        if capture is None:
            return owner._exit
        bound = functools.partial(owner._exit, capture)
        capture._next_exit = weakref.ref(bound)
        return bound


class Capture:
    """What `profile` returns. Entering it starts a capture and gives its Profile."""

    __exit__ = _BoundExit()

    def __init__(self, options: Options) -> None:
        self._options = options
        self._run: Run | None = None
        self._next_exit: Callable[[], object] = lambda: None
        self._exit_watch: object = None
        if options.save:
            check_target(options.save)

    def __enter__(self) -> Profile:
        check_none_runs()
        if (bound_exit := self._next_exit()) is not None:
            self._exit_watch = weakref.ref(bound_exit, self._on_skipped_exit)
        del bound_exit  # A traceback could keep this frame.
        return self.start(across_cells=False)

    def start(self, *, across_cells: bool) -> Profile:
        check_none_runs()
        run = self._run = Run(self._options)
        try:
            run.start()
            if across_cells:
                run.skip_time_between_cells()
            return run.profile
        except BaseException:
            run.abort()
            raise

    @atomic_entry
    def _on_skipped_exit(self, reference: object) -> None:
        try:
            self._exit(KeyboardInterrupt, KeyboardInterrupt(), None)
        except BaseException as error:
            postpone(error)

    @atomic_entry
    def _exit(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        run, self._run, self._exit_watch = self._run, None, None
        if run is None or process.running is not run:
            return  # The block called stop(), or this is a forked child.
        try:
            run.finish(error)
        except Error as failure:
            if error is None:
                raise
            warnings.warn(str(failure), stacklevel=2)  # The user's own error comes first.

    def discard(self) -> None:
        """End the capture, and save nothing."""
        run, self._run, self._exit_watch = self._run, None, None
        if run is not None:
            run.abort()

    def progress(self) -> Progress | None:
        """Return the counts so far, or None if nothing runs. Any thread may ask."""
        return None if (run := self._run) is None else run.progress()


def check_target(path: str) -> None:
    is_folder = folder.is_meant(path) or os.path.isdir(path)
    (folder if is_folder else files).check_target(path)


def check_none_runs() -> None:
    if process.running is not None:
        raise StateError(
            "A profile is already running, and profiles cannot be nested. End it with "
            "nbprof.stop(), or name a part of it with nbprof.span()."
        )


def _only_a_note(note: str) -> Trace:
    builder = TraceBuilder()
    builder.notes.append(note)
    builder.has_gaps = True
    return builder.build(0)


def _raise(error: Exception) -> None:
    raise error


def _forget_in_child() -> None:
    if (run := process.running) is not None:
        process.running = None
        atexit.unregister(run._finish_at_exit)
        run.session.abandon()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_in_child)
