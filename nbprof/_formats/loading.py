"""Loads a file, or the traces in a folder, whatever their format."""

import contextlib
import dataclasses
import glob
import io
import os
from collections.abc import Iterator
from typing import Protocol

from nbprof._analysis.merging.merge import merge
from nbprof._errors import FileError, MissingFileError, TraceFormatError
from nbprof._formats import archive, detect, folder, limits, native, xplane
from nbprof._formats.unpacking import Content
from nbprof._model import Trace
from nbprof._model.builder import readable
from nbprof._units import counted

_MAX_PROTOBUF_BYTES = 2 << 30
_SLOW_PROTOBUF_BYTES = 8 << 20  # These take more than a second, in one piece.
_MAX_DEPTH = 4


class Progress(Protocol):
    def __call__(self, path: str, share: float, *, is_slow: bool = False) -> None: ...


def load(path: str, progress: Progress) -> Trace:
    trace = (_load_folder if os.path.isdir(path) else _load_file)(path, progress)
    if trace.origin and not trace.read_from:
        return dataclasses.replace(trace, read_from=readable(os.path.basename(path)))
    return trace


def _load_file(path: str, progress: Progress) -> Trace:
    with _opened(path, progress) as (file, content):
        if content.head.startswith(archive.SIGNATURE):
            whole = io.BytesIO(b"".join(content)) if content.is_packed else file
            whole.seek(0)
            return native.read(whole, path)
        if xplane.looks_like(content.head):
            return _read_xplanes([(path, _whole(content))], content.notes, progress)
        if not (builder := detect.read_text(content)):
            raise detect.why_unknown(content.head)
        builder.notes[:0] = content.notes
        return builder.finish()


@contextlib.contextmanager
def _opened(path: str, progress: Progress) -> Iterator[tuple[io.BufferedReader, Content]]:
    if os.path.exists(path) and not os.path.isfile(path):
        raise FileError(f"{path} is not a file. Copy the trace into one, and load that.")
    try:
        with open(path, "rb") as file:
            yield file, Content(file, lambda share: progress(path, share))
    except limits.Refusal as refusal:
        raise TraceFormatError(f"{path} {refusal}") from None
    except FileError:
        raise
    except OSError as error:
        kind = MissingFileError if isinstance(error, FileNotFoundError) else FileError
        raise kind(f"Cannot read {path}: {error.strerror}. Check the name.") from error


def _whole(content: Content) -> bytes:
    whole = io.BytesIO()
    for piece in content:
        whole.write(piece)
        if max(whole.tell(), content.size) >= _MAX_PROTOBUF_BYTES:
            raise limits.too_much("is a very large XLA profile", "2 GiB, which is protobuf's")
    return whole.getvalue()


def _read_xplanes(files: list[tuple[str, bytes]], notes: list[str], progress: Progress) -> Trace:
    progress(files[-1][0], 1, is_slow=sum(len(data) for _, data in files) > _SLOW_PROTOBUF_BYTES)
    trace = xplane.read(files)
    trace.notes[:0] = notes
    return trace


def _load_folder(path: str, progress: Progress) -> Trace:
    if folder.find(path):
        return folder.load(path)
    paths, notes = xplane.find(path)
    if paths:
        files = []
        for each in paths:
            with _opened(each, progress) as (_, content):
                files.append((each, _whole(content)))
                notes += content.notes
        try:
            return _read_xplanes(files, notes, progress)
        except limits.Refusal as refusal:
            raise TraceFormatError(f"{path} {refusal}") from None
    paths, older = _newest_json(path)
    if not paths:
        raise FileError(
            f"The folder {path} holds no .nbprof, .xplane.pb or .trace.json file. Give the name of "
            "a trace file, or the folder that the profiler wrote to."
        )
    note = f"Left out {counted(older, 'earlier trace')} in the folder: load one by its name."
    return merge([load(each, progress) for each in paths], [note] * bool(older))


def _newest_json(path: str) -> tuple[list[str], int]:
    """Return each worker's last trace, and how many others there are.

    PyTorch writes WORKER.TIME.pt.trace.json, and JAX writes DATE/HOST.trace.json.gz.
    """
    found = [
        name
        for depth in range(_MAX_DEPTH + 1)
        for suffix in ("*.trace.json", "*.trace.json.gz")
        for name in glob.glob(os.path.join(glob.escape(path), *"*" * depth, suffix))
        if os.path.isfile(name)
    ]
    found.sort(key=lambda name: (os.path.getmtime(name), name))
    newest = {
        os.path.basename(name).rpartition(".trace.json")[0].removesuffix(".pt").rstrip("0123456789")
        if ".pt." in name
        else os.path.basename(name).removesuffix(".gz"): name
        for name in found
        if os.path.dirname(name) == os.path.dirname(found[-1])
    }
    return sorted(newest.values()), len(found) - len(newest)
