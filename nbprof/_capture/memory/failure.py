"""Errors that say that memory ran out."""

from typing import NamedTuple

from nbprof._frames import RawFrames, walk

_SIGNS = ("RESOURCE_EXHAUSTED", "Out of memory")
_MAX_CHARACTERS = 300
_MAX_CAUSES = 8


class Failure(NamedTuple):
    message: str
    frames: RawFrames


def out_of_memory(error: BaseException | None) -> Failure | None:
    """Describe `error`, or one that led to it, if it is of this kind. No frame is kept."""
    for _ in range(_MAX_CAUSES):
        if error is None:
            break
        text = " ".join(part for part in error.args if isinstance(part, str))
        if isinstance(error, MemoryError) or any(sign in text for sign in _SIGNS):
            message = (text or str(error) or type(error).__name__).strip().partition("\n")[0]
            return Failure(message[:_MAX_CHARACTERS], _frames(error))
        error = error.__cause__ or error.__context__
    return None


def _frames(error: BaseException) -> RawFrames:
    frames, entry = [], error.__traceback__
    callers = walk(entry.tb_frame.f_back) if entry else ()
    while entry is not None:
        frames.append((entry.tb_frame.f_code, entry.tb_lasti))
        entry = entry.tb_next
    return (*reversed(frames), *callers)
