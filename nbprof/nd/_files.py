"""Saved arrays: a zip of a JSON manifest and the raw bytes of each. Nothing is pickled."""

import json
import math
import os
import zipfile
from collections.abc import Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from nbprof._errors import ArrayFormatError, DTypeError, FileError
from nbprof._formats import atomic
from nbprof._formats.archive import MANIFEST, Format, writing
from nbprof._options import absolute_path, existing_file
from nbprof.nd._array import NDArray
from nbprof.nd._checks import ENABLE_X64, DType, Shape, device_dtype
from nbprof.nd._creation import array, order_given
from nbprof.nd._devices import check_device

FORMAT_VERSION = 1
MAX_MANIFEST_BYTES = 256 << 20

_FORMAT = Format(
    "nbprof.nd",
    FORMAT_VERSION,
    ArrayFormatError,
    "a file of arrays",
    "nd.load opens what nd.save wrote; for a file of NumPy's, use np.load and nd.array.",
)
_CHUNK_BYTES = 16 << 20


class _Entry(NamedTuple):
    key: str | None
    dtype: DType
    shape: Shape
    order: str

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


def save(path: str | os.PathLike[str], arrays: Any) -> None:
    """Write a list of arrays, or a dict of them with string keys, to exactly `path`.

    Each keeps its dtype and its order. A save that fails leaves an earlier file as it was.
    """
    is_dict = isinstance(arrays, Mapping)
    if not is_dict and not isinstance(arrays, list | tuple):
        raise DTypeError(
            f"save takes a list or a dict of arrays, not a {type(arrays).__name__}. "
            "For one array, use nd.save(path, [x])."
        )
    items = list(arrays.items() if is_dict else enumerate(arrays))
    entries = [_describe(key, value, is_dict) for key, value in items]
    manifest = {
        "format": _FORMAT.name,
        "version": FORMAT_VERSION,
        "container": "dict" if is_dict else "list",
        "arrays": [entry._asdict() | {"dtype": entry.dtype.name} for entry in entries],
    }
    with atomic.replacing(absolute_path(path)) as file, writing(file) as archive:
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest))
        for number, (entry, (_, value)) in enumerate(zip(entries, items, strict=True)):
            host = np.asarray(value, entry.dtype.newbyteorder("<"))
            with archive.open(f"{number}.bin", "w", force_zip64=True) as member:
                member.write(host.ravel("F" if entry.order == "F" else "C").view(np.uint8).data)


def _describe(key: Any, value: Any, is_dict: bool) -> _Entry:
    if is_dict and not isinstance(key, str):
        raise DTypeError(f"The keys of a saved dict are strings, unlike {key!r}.")
    if not isinstance(value, NDArray | jax.Array | np.ndarray | np.generic):
        raise DTypeError(
            f"Item {key!r} is a {type(value).__name__}, not an array. Convert it with nd.array."
        )
    if not isinstance(value.dtype, np.dtype):
        raise DTypeError(f"Item {key!r} holds random keys. Save its jax.random.key_data instead.")
    device_dtype(value.dtype)
    return _Entry(key if is_dict else None, value.dtype, value.shape, order_given(value))


def load(path: str | os.PathLike[str], *, device: Any = None) -> Any:
    """Return the list or the dict that `save` wrote, as NDArrays on `device`."""
    name, device = existing_file(path), check_device(device)
    try:
        file = open(name, "rb")  # noqa: SIM115
    except OSError as error:
        raise FileError(f"Cannot read {name}: {error.strerror}.") from error
    with file, _FORMAT.opened(file, name, (jax.errors.JaxRuntimeError,)) as archive:
        return _read_archive(archive, name, device)


def _read_archive(archive: zipfile.ZipFile, name: str, device: Any) -> Any:
    if MANIFEST in archive.namelist() and archive.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES:
        raise ValueError(f"its manifest is past the limit of {MAX_MANIFEST_BYTES >> 20} MiB")
    manifest = _FORMAT.manifest(archive, name)
    entries = [_read_entry(fields) for fields in manifest["arrays"]]
    keys = [entry.key for entry in entries if isinstance(entry.key, str)]
    if len(set(keys)) != {"dict": len(entries), "list": 0}[manifest["container"]]:
        raise ValueError("its keys do not match its arrays")
    _check_loadable(entries, archive, name)
    arrays = [
        array(_read_values(archive, f"{number}.bin", entry), order=entry.order, device=device)
        for number, entry in enumerate(entries)
    ]
    return dict(zip(keys, arrays, strict=True)) if manifest["container"] == "dict" else arrays


def _read_entry(fields: dict[str, Any]) -> _Entry:
    dtype, shape = fields["dtype"], tuple(fields["shape"])
    scalar_type = getattr(jnp, dtype, None)
    if not isinstance(getattr(scalar_type, "dtype", None), np.dtype):
        raise ValueError(f"it names the dtype {dtype!r}, which this JAX does not know")
    if fields["order"] not in ("C", "F") or not all(type(n) is int and n >= 0 for n in shape):
        raise ValueError("an array has no valid shape and order")
    return _Entry(fields["key"], np.dtype(scalar_type), shape, fields["order"])


def _check_loadable(entries: list[_Entry], archive: zipfile.ZipFile, name: str) -> None:
    for number, entry in enumerate(entries):
        if archive.getinfo(f"{number}.bin").file_size != entry.nbytes:
            raise ValueError(f"array {number} has the wrong number of bytes")
        if device_dtype(entry.dtype) != entry.dtype:
            raise DTypeError(
                f"{name} holds {entry.dtype}, which JAX has turned off. Call {ENABLE_X64} first."
            )
    largest = max((entry.nbytes for entry in entries), default=0)
    if hasattr(os, "sysconf") and largest > os.sysconf("SC_PAGE_SIZE") * os.sysconf(
        "SC_PHYS_PAGES"
    ):
        raise ArrayFormatError(
            f"{name} holds an array of {largest >> 30} GiB, which is more than this machine's "
            "memory. Load it on a larger one."
        )


def _read_values(archive: zipfile.ZipFile, member: str, entry: _Entry) -> np.ndarray[Any, Any]:
    data = np.empty(entry.nbytes, np.uint8)
    with archive.open(member) as source:
        for start in range(0, entry.nbytes, _CHUNK_BYTES):
            chunk = data[start : start + _CHUNK_BYTES]
            chunk[:] = np.frombuffer(source.read(len(chunk)), np.uint8).reshape(chunk.shape)
    values = data.view(entry.dtype.newbyteorder("<"))
    return values.reshape(entry.shape, order="F" if entry.order == "F" else "C")
