"""Starting, steering and stopping the one capture of this process."""

import contextlib
import os
import threading
import warnings
from collections.abc import Iterable
from types import TracebackType
from typing import Any

from nbprof._analysis.findings import nan

# With `annotations` loaded now, no profile is charged for the first use of `span`.
from nbprof._capture import annotations, sources  # noqa: F401
from nbprof._capture.assemble import assemble
from nbprof._capture.cluster.checkpoints import Checkpoints
from nbprof._capture.peaks import Calibration
from nbprof._capture.progress import Progress, progress
from nbprof._capture.recorder import Recorder
from nbprof._errors import BadValueError, Error, StateError
from nbprof._formats import files, folder
from nbprof._frames import running_shell
from nbprof._model import Trace, TraceBuilder
from nbprof._options import Options, check_options
from nbprof._profile import Profile

_PAUSED = "paused"
_BETWEEN_CELLS = "between cells"

_lock = threading.RLock()
_running: "Capture | None" = None
_last: Profile | None = None


class Capture:
    """One capture and its Profile, as a context manager."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._recorder: Recorder | None = None
        self._profile: Profile | None = None
        self._listeners = contextlib.ExitStack()
        self._checkpoints = Checkpoints(options.save, self._snapshot)
        if options.save:
            is_folder = folder.is_meant(options.save) or os.path.isdir(options.save)
            (folder if is_folder else files).check_target(options.save)

    def __enter__(self) -> Profile:
        global _running
        with _lock:
            check_none_runs()
            _running = self
            self._profile = Profile(self._snapshot, self._held)
            try:
                self._recorder = Recorder(self._options)
                self._recorder.member.on_join = self._checkpoints.start
                self._recorder.start()
            except BaseException as error:
                self._abort()
                if not isinstance(error, Exception):
                    raise
                _running, self._profile = self, Profile(_failed("start", error))
            return self._profile

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if _running is not self:
            return  # The block called stop().
        if self._recorder is not None:
            self._recorder.note_error(error)
        try:
            self.finish(interrupted=isinstance(error, KeyboardInterrupt))
        except Error as failure:
            if error is None:
                raise
            warnings.warn(str(failure), stacklevel=2)  # The user's own error comes first.

    def finish(self, *, interrupted: bool = False) -> Profile:
        with contextlib.closing(self._checkpoints):
            return self._finish(interrupted)

    def _finish(self, interrupted: bool) -> Profile:
        global _running, _last
        with _lock:
            recorder, profile = self._recorder, self._profile
            assert profile is not None
            _running, _last = None, profile
            if recorder is not None:
                try:
                    try:
                        recorder.stop(wait=not interrupted)
                    finally:
                        self._checkpoints.stop()  # Not sooner: the wait above may never end.
                        self._recorder = None
                        self._listeners.close()
                        profile._settle(assemble(recorder.recording()))
                except Exception as error:
                    profile._settle(_failed("finish", error))
        if self._options.save:
            try:
                profile.save(self._options.save)
            except Error as error:
                raise type(error)(f"{error} The profile is in nbprof.last().") from error
        if recorder and recorder.check.is_panic_due and (found := nan.findings(profile._trace)):
            raise BadValueError(nan.message(found[0]))
        return profile

    def progress(self) -> Progress | None:
        """Return the counts so far, or None if nothing runs. Any thread may ask."""
        return None if (recorder := self._recorder) is None else progress(recorder)

    def skip_time_between_cells(self) -> None:
        """The time in which the user thinks and types is not the code's."""
        recorder, shell = self._recorder, running_shell()
        if recorder is None or not shell:
            return
        depth = 1  # Magics such as %%capture run cells inside cells.

        def before_cell(info: Any) -> None:
            nonlocal depth
            depth += 1
            recorder.release(_BETWEEN_CELLS)

        def after_cell(result: Any) -> None:
            nonlocal depth
            if not (depth := max(depth - 1, 0)):
                recorder.note_error(getattr(result, "error_in_exec", None))
                recorder.drain()
                recorder.hold(_BETWEEN_CELLS)

        for event, listener in [("pre_run_cell", before_cell), ("post_run_cell", after_cell)]:
            shell.events.register(event, listener)
            self._listeners.callback(shell.events.unregister, event, listener)

    def _snapshot(self) -> Trace:
        recorder = self._recorder
        if recorder is None:
            with _lock:  # Another thread may be putting the profile together just now.
                if self._profile is not None and isinstance(whole := self._profile._source, Trace):
                    return whole
            return _only_a_note("The profile was interrupted before it could be put together.")
        with recorder.held():
            return assemble(recorder.recording())

    def _held(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext() if (recorder := self._recorder) is None else recorder.held()

    def _abort(self) -> None:
        global _running
        self._checkpoints.close()
        recorder, self._recorder, _running = self._recorder, None, None
        if recorder is not None:
            with contextlib.suppress(Exception):
                recorder.stop(wait=False)
        sources.close_if_unused()


def _only_a_note(note: str) -> Trace:
    builder = TraceBuilder()
    builder.notes.append(note)
    return builder.build(0)


def _failed(verb: str, error: Exception) -> Trace:
    return _only_a_note(f"Nothing was recorded, because nbprof failed to {verb}: {error!r}.")


def check_none_runs() -> None:
    if _running is not None:
        raise StateError(
            "A profile is already running, and profiles cannot be nested. End it with "
            "nbprof.stop(), or name a part of it with nbprof.span()."
        )


def profile(
    *,
    mode: str | Iterable[str] = "all",
    kernels: str = "auto",
    shapes: bool = False,
    memory: bool = False,
    check: str | None = None,
    panic: bool = False,
    steps: tuple[int, int] | None = None,
    include: str | Iterable[str] = (),
    save: str | os.PathLike[str] | None = None,
    **unknown: Any,
) -> Capture:
    """Profile a block: `with nbprof.profile() as p:` gives a `Profile`.

    Args:
        mode: Which events to keep: "all", or some of "imperative" (eager ops), "symbolic"
            (compiled functions) and "api" (compiles, syncs and transfers). Times are the same.
        kernels: "auto" traces kernels on a budget, "all" traces every one, "off" none.
        shapes: Record the shapes of each call's arguments.
        memory: Follow every array, to tell which lines hold the devices' memory.
        check: "nan", "inf" or "any" finds the op and line where such a value was born, if it
            reaches a result. Times are distorted.
        panic: Raise a `FloatingPointError` there. Without `check`, it means `check="nan"`.
        steps: Record only from step `begin` up to, but without, step `end`. See `step`.
        include: Packages whose lines count as your own.
        save: A file to write when the block ends. It is checked before the block runs.
            A name that ends in a slash is a folder, which gets a file for each process.
    """
    return Capture(
        check_options(
            mode=mode, kernels=kernels, shapes=shapes, steps=steps, include=include, save=save,
            memory=memory, check=check, panic=panic, **unknown,
        )
    )  # fmt: skip


def start(**options: Any) -> Profile:
    """Start a capture that runs until `stop`, across cells. It takes the options of `profile`.

    Reading the returned Profile before then gives a snapshot.
    """
    capture = profile(**options)
    started = capture.__enter__()
    capture.skip_time_between_cells()
    return started


def stop() -> Profile:
    """End the running capture, once the work that it launched has finished."""
    if (capture := _running) is None:
        raise StateError("No profile is running. Begin one with nbprof.start().")
    return capture.finish()


def last() -> Profile:
    """Return the profile that ended most recently."""
    if _last is None:
        raise StateError("No profile has ended yet. Run a cell under %%opprof first.")
    return _last


def _recorder() -> Recorder | None:
    return None if (capture := _running) is None else capture._recorder


def pause() -> None:
    """Leave what follows out of the running capture, until `resume`."""
    if recorder := _recorder():
        recorder.hold(_PAUSED)


def resume() -> None:
    """Undo `pause`."""
    if recorder := _recorder():
        recorder.release(_PAUSED)


def reset() -> None:
    """Forget what the running capture has recorded, and count steps from 0 again."""
    if recorder := _recorder():
        recorder.reset()


def calibrate(device: Any = None, *, force: bool = False) -> Calibration:
    """Measure a device's peak compute and bandwidth, and return them. Later profiles carry them.

    It takes a few seconds, on a machine that should be idle, and then comes from a cache.

    Args:
        device: A JAX device, or a platform such as "cpu". The default is JAX's.
        force: Measure again, although the peaks are cached.
    """
    with recorder.held() if (recorder := _recorder()) else contextlib.nullcontext():
        from nbprof._capture import calibration

        return calibration.calibrate(device, force)


def _forget_in_child() -> None:
    global _lock, _running
    if recorder := _recorder():
        recorder.abandon()
    _lock, _running = threading.RLock(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_in_child)
