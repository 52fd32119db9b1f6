"""Writes files so that a reader sees the old one or the whole new one, never a part."""

import contextlib
import functools
import os
import secrets
import stat
from collections.abc import Iterator
from typing import BinaryIO

from nbprof._errors import FileError
from nbprof._interrupts import is_interrupt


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
            with open(scratch, "xb", opener=functools.partial(_create_like, path)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(scratch, os.path.realpath(path))
        finally:
            with contextlib.suppress(OSError):
                os.unlink(scratch)


def _create_like(model: str, path: str, flags: int) -> int:
    """Create a file that only those can read who can read `model`, which it is to replace."""
    if not os.path.exists(model):
        return os.open(path, flags, 0o666)
    known = os.stat(model)
    descriptor = os.open(path, flags, 0o600)
    mode = stat.S_IMODE(known.st_mode)
    if os.stat(path).st_gid != known.st_gid:
        try:
            os.chown(path, -1, known.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG  # Or another group would get these rights.
    with contextlib.suppress(OSError):  # Only root may, and some file systems have no modes.
        os.chmod(path, mode)
        if os.stat(path).st_uid != known.st_uid:
            os.chown(path, known.st_uid, -1)
    return descriptor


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
        if is_interrupt(error):
            raise
        reason = error.strerror or error
        raise FileError(f"Cannot write {path}: {reason}. Choose another place.") from error
