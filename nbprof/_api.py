"""Starting, steering and stopping the one capture of this process."""

import contextlib
import os
from collections.abc import Iterable
from typing import Any

from nbprof._capture import Capture, check_target, process
from nbprof._errors import StateError
from nbprof._options import check_options, target_path
from nbprof._profile import Profile

# With `annotations` loaded now, no profile is charged for the first use of `span`.
from nbprof._record import annotations  # noqa: F401
from nbprof._record.peaks import Calibration
from nbprof._record.session import Unrecorded

_PAUSED = "paused"


def profile(
    *,
    mode: str | Iterable[str] = "all",
    kernels: str = "auto",
    shapes: bool = False,
    memory: bool = False,
    check: str | None = None,
    panic: bool = False,
    split: bool = False,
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
        split: Compile again, so that a loop that XLA made one kernel is measured line by line.
            Times are distorted. Afterwards your functions run as they did before.
        steps: Record only from step `begin` up to, but without, step `end`. See `step`.
        include: Packages whose lines count as your own.
        save: A file to write when the block ends. It is checked before the block runs.
            A name that ends in a slash is a folder, which gets a file for each process.
    """
    return Capture(
        check_options(
            mode=mode, kernels=kernels, shapes=shapes, steps=steps, include=include, save=save,
            memory=memory, check=check, panic=panic, split=split, **unknown,
        )
    )  # fmt: skip


def checked_targets(paths: list[str]) -> list[str]:
    """Resolve the places to save to, and refuse now any that would be refused after the run."""
    targets = list(map(target_path, paths))
    for target in targets:
        check_target(target)
    return targets


def start(**options: Any) -> Profile:
    """Start a capture that runs until `stop`, across cells. It takes the options of `profile`.

    Reading the returned Profile before then gives a snapshot.
    """
    return profile(**options).start(across_cells=True)


def stop() -> Profile:
    """End the running capture, once the work that it launched has finished."""
    if (run := process.running) is None:
        raise StateError("No profile is running. Begin one with nbprof.start().")
    return run.stop()


def last() -> Profile:
    """Return the profile that ended most recently."""
    if (profile := process.last) is None:
        raise StateError("No profile has ended yet. Run a cell under %%opprof first.")
    return profile


def pause() -> None:
    """Leave what follows out of the running capture, until `resume`."""
    if run := process.running:
        run.session.hold(_PAUSED)


def resume() -> None:
    """Undo `pause`."""
    if run := process.running:
        run.session.release(_PAUSED)


def reset() -> None:
    """Forget what the running capture has recorded, and count steps from 0 again."""
    if run := process.running:
        run.session.reset()


def calibrate(device: Any = None, *, force: bool = False) -> Calibration:
    """Measure a device's peak compute and bandwidth, and return them. Later profiles carry them.

    It takes a few seconds, on a machine that should be idle, and then comes from a cache.

    Args:
        device: A JAX device, or a platform such as "cpu". The default is JAX's.
        force: Measure again, although the peaks are cached.
    """
    with Unrecorded(run.session) if (run := process.running) else contextlib.nullcontext():
        from nbprof._record import calibration

        return calibration.calibrate(device, force)
