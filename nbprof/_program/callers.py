"""Tells the frames inside a compiled function from those of whoever first called it."""

from nbprof._model import Path

# JAX's own ops whose programs hold code that the user wrote.
_HIGHER_ORDER = ("scan", "while", "cond", "remat", "checkpoint", "custom_", "shard_map", "closed_")


def holds_users_code(name: str, *, eager: bool) -> bool:
    return not eager or name.startswith(_HIGHER_ORDER)


def frames_inside(frames: Path, caller: Path, name: str, *, eager: bool, has_callers: bool) -> Path:
    """Return the `frames` of an op's stack that are inside the compiled function `name`.

    With `has_callers`, the outer frames are those of the call that first traced it.
    """
    if not holds_users_code(name, eager=eager):
        return ()
    frames = _after_top_level(frames)
    for outer in _after_top_level(caller) if has_callers or eager else ():
        if frames and (frames[0].filename, frames[0].function) == (outer.filename, outer.function):
            frames = frames[1:]
    names = [frame.function.rpartition(".")[2] for frame in frames]
    return frames[names.index(name) :] if name in names else frames


def frames_that_built(frames: Path, caller: Path) -> Path:
    """Return the `frames` that built a node of a graph, less those that `caller` has too."""
    frames = frames[max(len(frames) - len(_after_top_level(frames)) - 1, 0) :]
    frames = frames[next((at for at, frame in enumerate(frames) if not frame.library), 0) :]
    while frames and frames[0] in caller:
        frames = frames[1:]
    return frames


def _after_top_level(path: Path) -> Path:
    tops = [depth for depth, frame in enumerate(path) if frame.function == "<module>"]
    return path[tops[-1] + 1 :] if tops else path
