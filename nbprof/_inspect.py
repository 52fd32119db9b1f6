"""The profile of a function that is compiled and never run."""

import contextlib
import importlib
import reprlib
import threading
from collections.abc import Callable
from typing import Any

from nbprof._attribute.inspection import inspection
from nbprof._attribute.recording import Recording
from nbprof._capture import process
from nbprof._errors import OptionError
from nbprof._formats.xplane.kernel import Lane
from nbprof._frames import read_source, walk_here
from nbprof._interrupts import run_all
from nbprof._jax import staging
from nbprof._jax.gpu_compiler import Outcome
from nbprof._jax.threads import guarded
from nbprof._model.gpus import Target
from nbprof._profile import Profile
from nbprof._record import collectors, gpu_target, sources
from nbprof._record.kernels import programs
from nbprof._record.session import Session, Unrecorded

_OPTIONS_LOST = (
    "The function's own `jit` cannot take these ShapeDtypeStructs, so it was compiled inside "
    "another one. Arguments that it donates count as kept."
)
_ARGUMENTS_IGNORED = (
    "The program was traced for its arguments already, so those given to inspect are ignored."
)
_one_target_at_a_time = threading.RLock()


def inspect(fn: Any, *, target: str | None = None) -> Callable[..., Profile]:
    """Profile a function without running it: `nbprof.inspect(step)(params, batch)`.

    The call compiles `fn` and returns a `Profile` of its memory, FLOPs, kernels, loops and layers.
    Times are NaN. Any array may be given as a `jax.ShapeDtypeStruct`, with a sharding too, so the
    program need not fit on this machine.

    Args:
        fn: A jitted function, which keeps its static and donated arguments and its shardings.
            Or a plain one, whose arguments are static unless they are arrays. Or what `lower` or
            `compile` has returned, which then takes no arguments.
        target: A GPU to compile for, in place of this machine's devices: "t4", "l4", "a100-40gb",
            "a100-80gb", "h100", "h200" or "b200", or several, as in "8 x h100". That needs Linux
            and `jax[cuda]`, but no GPU. The profile then says whether the program fits, and gives
            a lower bound on its time.
    """
    importlib.import_module("jax")
    chosen = None if target is None else gpu_target.parse(target)
    if not callable(fn) and not staging.is_stage(fn):
        raise OptionError(
            f"inspect takes a function, not {reprlib.repr(fn)}. "
            "Give the arguments to what it returns: nbprof.inspect(step)(params, batch)."
        )

    def inspected(*args: Any, **kwargs: Any) -> Profile:
        with (
            Unrecorded(run.session) if (run := process.running) else contextlib.nullcontext(),
            _one_target_at_a_time if chosen else contextlib.nullcontext(),
        ):
            return _profile_of(fn, args, kwargs, chosen)

    return inspected


def _profile_of(
    fn: Any, args: tuple[Any, ...], kwargs: dict[str, Any], target: Target | None
) -> Profile:
    session, _ = collectors.for_counting(memory=False)
    session.looks_into_compiles = True
    stopping_steps = session.stopping_steps()
    try:
        session.start()
        built = target and gpu_target.compile_for(target, fn, args, kwargs)
        staged = built.staged if built else staging.compiled_for(fn, args, kwargs)
    finally:
        run_all(stopping_steps, session.notes.add_fault)
    notes = [] if staged.keeps_options else [_OPTIONS_LOST]
    if staging.is_stage(fn) and (args or kwargs):
        notes.append(_ARGUMENTS_IGNORED)
    return guarded(_read, session, staged, built, notes)


def _read(
    session: Session, staged: staging.Staged, built: Outcome | None, notes: list[str]
) -> Profile:
    recording = session.read()
    recording.notes += notes
    caller = session.classifier.path(walk_here())
    if built:
        names = gpu_target.add_outcome(recording, built, session.classifier, caller)
    else:
        names = _add_executable(recording, staged.stage.runtime_executable())
    for filename in sources.filenames(recording) | {frame.filename for frame in caller}:
        recording.sources[filename] = read_source(filename)
    devices = [Lane(name, name, at) for at, name in enumerate(names)]
    name = staged.name or (built.name if built else recording.programs[0].name.removeprefix("jit_"))
    return Profile(inspection(recording, name, caller, devices))


def _add_executable(recording: Recording, executable: Any) -> list[str]:
    """Return the names of its devices."""
    if (program := programs.copy_program(executable)) is None:
        raise OptionError(
            "This backend does not show its compiled programs, so none can be inspected."
        )
    recording.programs = [program]
    return [f"{device.platform}:{device.id}" for device in executable.local_devices()]
