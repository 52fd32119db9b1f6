"""Writes files so that a reader sees the old one or the whole new one, never a part."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from typing import BinaryIO

from nbprof._errors import FileError


def check_writable(path: str) -> None:
    """Raise now the error that writing to `path` would raise later."""
    with _explained(path):
        scratch = _scratch_for(path)
        open(scratch, "xb").close()
        os.unlink(scratch)


@contextlib.contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    with _explained(path):
        scratch = _scratch_for(path)
        try:
            with open(scratch, "xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(scratch, os.path.realpath(path))
        finally:
            with contextlib.suppress(OSError):
                os.unlink(scratch)


def _scratch_for(path: str) -> str:
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if not os.path.isdir(folder):
        raise FileError(f"Cannot write {path}: there is no folder {folder}. Create it first.")
    if os.path.exists(target) and not os.path.isfile(target):
        what = "a folder" if os.path.isdir(target) else "not a regular file"
        raise FileError(f"Cannot write {path}: it is {what}. Give the name of a file.")
    with contextlib.suppress(FileNotFoundError):
        os.lstat(target)  # Fails for a name that is too long.
    return os.path.join(folder, f".nbprof-{secrets.token_hex(6)}.tmp")


@contextlib.contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except FileError:
        raise
    except OSError as error:
        reason = error.strerror or error
        raise FileError(f"Cannot write {path}: {reason}. Choose another place.") from error
