"""The `.nbprof` file: a zip of a JSON manifest and NumPy columns. Nothing is pickled."""

import dataclasses
import json
import zipfile
from typing import Any, BinaryIO, get_origin

import numpy as np

from nbprof._analysis.merging.merge import merge
from nbprof._errors import TraceFormatError
from nbprof._formats import limits
from nbprof._formats.archive import MANIFEST, Format, writing
from nbprof._model import Kind, Trace
from nbprof._model.table import Column
from nbprof._model.trace import TABLES

FORMAT_VERSION = 1

_FORMAT = Format(
    "nbprof",
    FORMAT_VERSION,
    TraceFormatError,
    "a .nbprof file",
    "Open what Profile.save wrote.",
)
_FIELDS = [field for field in dataclasses.fields(Trace) if field.name not in (*TABLES, "parts")]


def write(trace: Trace, file: BinaryIO) -> None:
    with writing(file, zipfile.ZIP_DEFLATED) as archive:
        manifest: dict[str, Any] = {"format": _FORMAT.name, "version": FORMAT_VERSION}
        if trace.parts:  # They are merged again when they are read.
            parts = [
                _write_tables(archive, part.trace, f"parts/{at}/")
                for at, part in enumerate(trace.parts)
            ]
            manifest |= {"parts": parts, "notes": trace.notes}
        else:
            manifest |= _write_tables(archive, trace, "")
        archive.writestr(MANIFEST, json.dumps(manifest))


def _write_tables(archive: zipfile.ZipFile, trace: Trace, prefix: str) -> dict[str, Any]:
    """Return what the manifest has to say of `trace`."""
    for table in TABLES:
        for name, values in getattr(trace, table).columns().items():
            with archive.open(f"{prefix}{table}/{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, values, version=(1, 0), allow_pickle=False)
    tables = {table: list(getattr(trace, table).columns()) for table in TABLES}
    return {field.name: getattr(trace, field.name) for field in _FIELDS} | {"tables": tables}


def read(file: BinaryIO, name: str) -> Trace:
    with _FORMAT.opened(file, name) as archive:
        return _read_archive(archive, name)


def _read_archive(archive: zipfile.ZipFile, name: str) -> Trace:
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > limits.MAX_UNPACKED_BYTES:
        raise TraceFormatError(
            f"{name} unpacks to {unpacked >> 30} GiB, past the limit of "
            f"{limits.MAX_UNPACKED_BYTES >> 30} GiB. Record less, as with steps=(begin, end)."
        )
    manifest = _FORMAT.manifest(archive, name)
    if "parts" not in manifest:
        return _read_trace(archive, manifest, "")
    parts = [_read_trace(archive, own, f"parts/{at}/") for at, own in enumerate(manifest["parts"])]
    return dataclasses.replace(merge(parts), notes=[str(note) for note in manifest["notes"]])


def _read_trace(archive: zipfile.ZipFile, manifest: dict[str, Any], prefix: str) -> Trace:
    # What the file does not declare was added after it was written, and so was not recorded.
    declared = manifest["tables"]
    if not isinstance(declared, dict):
        raise ValueError("its manifest has no valid tables")
    trace = Trace(
        **{field.name: _read_field(manifest, field) for field in _FIELDS},
        **{table: _read_table(archive, prefix, table, declared.get(table, [])) for table in TABLES},
    )
    _check_references(trace)
    return trace


def _read_field(manifest: dict[str, Any], field: dataclasses.Field[Any]) -> Any:
    value = manifest.get(field.name, field.default)
    items = value if isinstance(value, list) else []
    expected: Any = get_origin(field.type) or field.type
    if not isinstance(value, expected) or not all(isinstance(item, str) for item in items):
        raise ValueError(f"its manifest has no valid {field.name}")
    return value


def _read_table(archive: zipfile.ZipFile, prefix: str, table: str, declared: list[str]) -> Any:
    columns = {
        field.name: _read_column(
            archive, f"{prefix}{table}/{field.name}.npy", field.metadata["dtype"]
        )
        for field in dataclasses.fields(TABLES[table])
        if field.name in declared
    }
    lengths = {len(values) for values in columns.values()}
    if len(lengths) > 1:
        raise ValueError(f"the columns of {table} differ in length")
    return TABLES[table].of(max(lengths, default=0), **columns)


def _read_column(archive: zipfile.ZipFile, name: str, expected: Any) -> Column:
    # Not `np.load`, which allocates whatever size the header claims.
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if dtype.newbyteorder("=") != expected:
            raise ValueError(f"{name} holds {dtype}")
        values = np.frombuffer(member.read(), dtype)
    if values.shape != shape:
        raise ValueError(f"{name} is cut short")
    return values.astype(expected, copy=False)


def _check_references(trace: Trace) -> None:
    sizes = {table: len(getattr(trace, table)) for table in TABLES}
    sizes |= {"strings": len(trace.strings), "kinds": len(Kind)}
    for table, cls in TABLES.items():
        for field in dataclasses.fields(cls):
            values, target = getattr(getattr(trace, table), field.name), field.metadata["refers"]
            lowest = min(field.metadata["missing"], 0)
            if (
                target
                and len(values)
                and not lowest <= values.min() <= values.max() < sizes[target]
            ):
                raise ValueError(f"{table}.{field.name} points outside {target}")
    if np.any(trace.stacks.parent >= np.arange(len(trace.stacks))):
        raise ValueError("its call stacks form a loop")
