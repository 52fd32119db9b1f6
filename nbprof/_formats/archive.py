"""The container of nbprof's own files: a zip with a JSON manifest that names its format."""

import contextlib
import json
import traceback
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NamedTuple

from nbprof._errors import Error

MANIFEST = "manifest.json"
SIGNATURE = b"PK\x03\x04"

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError),
    *(AttributeError, RuntimeError, OSError, OverflowError),
)


@contextlib.contextmanager
def writing(file: BinaryIO, compression: int = zipfile.ZIP_STORED) -> Iterator[zipfile.ZipFile]:
    """Unlike ZipFile's own block, this lets an interrupt pass that leaves a member half open."""
    archive = zipfile.ZipFile(file, "w", compression, compresslevel=1)
    try:
        yield archive
    except BaseException as error:
        traceback.clear_frames(error.__traceback__)  # That frees the member, which closes it.
        archive.fp = None  # The file is thrown away, so nothing more is written to it.
        raise
    archive.close()


class Format(NamedTuple):
    name: str
    version: int
    error: Callable[[str], Error]
    described: str  # Completes "is not".
    way_out: str  # For a file of another kind.

    @contextlib.contextmanager
    def opened(
        self, file: BinaryIO, name: str, passing: tuple[type[Exception], ...] = ()
    ) -> Iterator[zipfile.ZipFile]:
        """Open the archive. An error while it is read means damage, unless it is `passing`."""
        if (start := file.read(len(SIGNATURE))) != SIGNATURE:
            what = f"is not {self.described}" if start else "is empty"
            raise self.error(f"{name} {what}. {self.way_out}")
        try:
            with zipfile.ZipFile(file) as archive:
                yield archive
        except _DAMAGE as error:
            if isinstance(error, (Error, *passing)):
                raise
            detail = error.args[0] if isinstance(error, KeyError) else error
            raise self.error(
                f"{name} is damaged or incomplete ({detail}). Copy it or save it again."
            ) from error

    def manifest(self, archive: zipfile.ZipFile, name: str) -> dict[str, Any]:
        manifest = json.loads(archive.read(MANIFEST)) if MANIFEST in archive.namelist() else None
        if not isinstance(manifest, dict) or manifest.get("format") != self.name:
            raise self.error(
                f"{name} is a zip archive, but not {self.described}. If it holds one, unpack it "
                f"first. {self.way_out}"
            )
        if manifest["version"] > self.version:
            raise self.error(
                f"{name} has format version {manifest['version']}, which is newer than this "
                f"nbprof reads ({self.version}). Upgrade nbprof."
            )
        return manifest
