"""Writes a Recording as compressed JSON and arrays, and reads it back."""

import dataclasses
import json
import lzma
import sysconfig
from pathlib import Path

import numpy as np

from nbprof._attribute import dropped, host_time, packed, recording, rows, step_totals
from nbprof._formats.xplane.space import XSpace
from nbprof._frames import Roots
from nbprof._model import Frame, Kind
from nbprof._model.programs import MemoryFigures
from nbprof._program import proto

ROOT = Path(__file__).parents[2]

_TYPES = {
    kind.__name__: kind
    for kind in (
        *(recording.Recording, recording.Site, recording.Window, recording.Program),
        *(recording.LineTime, recording.Workspace, rows.Chunk, packed.Packed, dropped.Dropped),
        *(host_time.SiteTotals, step_totals.StepSums, Roots, Frame, MemoryFigures),
    )
}
# A saved recording names no folder of the machine that made it.
_FOLDERS = {
    sysconfig.get_path("purelib"): "/python/site-packages",
    sysconfig.get_path("scripts"): "/python/bin",
    sysconfig.get_path("stdlib"): "/python/lib",
    str(ROOT): "/project",
}


def save(made, path):
    blobs = []
    header = json.dumps(_encode(_portable(made), blobs), separators=(",", ":")).encode()
    sizes = json.dumps(list(map(len, blobs))).encode()
    path.write_bytes(lzma.compress(b"\n".join([header, sizes, b"".join(blobs)])))


def load(path):
    header, sizes, data = lzma.decompress(path.read_bytes()).split(b"\n", 2)
    ends = np.cumsum([0, *json.loads(sizes)]).tolist()
    return _decode(json.loads(header), [data[a:b] for a, b in zip(ends, ends[1:], strict=False)])  # noqa: RUF007


def _portable(made):
    """Keep only what attribution reads, and of the sources only the tests' own."""
    return dataclasses.replace(
        made,
        sources={name: text for name, text in made.sources.items() if name.startswith(str(ROOT))},
        tables={name: table for name, table in made.tables.items() if name != "processes"},
        programs=[one._replace(module=_module(one.module), text="") for one in made.programs],
        windows=[one._replace(xspace=_host_plane(one.xspace)) for one in made.windows],
    )


def _module(data):
    module = proto.parse(data)
    module.index.files[:] = list(map(_moved, module.index.files))
    if module.jaxpr:
        module.jaxpr = _moved(module.jaxpr.decode()).encode()
    for computation in module.computations:
        for instruction in computation.instructions:
            instruction.metadata.source_file = _moved(instruction.metadata.source_file)
    return module.SerializeToString()


def _host_plane(data):
    space = XSpace()
    space.planes.extend(p for p in XSpace.FromString(data).planes if p.name == b"/host:CPU")
    space.DiscardUnknownFields()
    return space.SerializeToString()


def _moved(text):
    for folder, neutral in _FOLDERS.items():
        text = text.replace(folder, neutral)
    return text


def _encode(value, blobs):
    if isinstance(value, bytes):
        blobs.append(value)
        return {"bytes": len(blobs) - 1}
    if isinstance(value, np.ndarray):
        data = _encode(np.ascontiguousarray(value).tobytes(), blobs)
        return {"array": [data, value.dtype.str, value.shape]}
    if isinstance(value, Kind):
        return {"kind": value.value}
    if type(value).__name__ in _TYPES:
        fields = value._asdict() if isinstance(value, tuple) else vars(value)
        return {type(value).__name__: {name: _encode(v, blobs) for name, v in fields.items()}}
    if isinstance(value, dict):
        return {"dict": _encode(list(map(list, value.items())), blobs)}
    if isinstance(value, tuple | list):
        parts = [_encode(part, blobs) for part in value]
        return parts if isinstance(value, list) else {"tuple": parts}
    if isinstance(value, np.generic):
        return value.item()
    assert isinstance(value, str | int | float), f"A recording holds a live object: {value!r}"
    return _moved(value) if isinstance(value, str) else value


def _decode(value, blobs):
    if isinstance(value, list):
        return [_decode(part, blobs) for part in value]
    if not isinstance(value, dict):
        return value
    [(tag, content)] = value.items()
    if tag in _TYPES:
        return _TYPES[tag](**{name: _decode(part, blobs) for name, part in content.items()})
    content = _decode(content, blobs)
    if tag == "array":
        return np.frombuffer(content[0], content[1]).reshape(content[2])
    return {"bytes": blobs.__getitem__, "kind": Kind, "dict": dict, "tuple": tuple}[tag](content)
