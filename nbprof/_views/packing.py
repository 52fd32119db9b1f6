"""Packs a document of JSON values and NumPy columns for the browser. See frontend/unpack.js.

The zlib stream holds the length of the JSON in four bytes, the JSON, and then the columns.
"""

import json
import zlib
from typing import Any

import numpy as np

from nbprof._model.table import Column

_LARGE_BYTES = 2_000_000


def pack(document: object) -> bytes:
    planes: list[bytes] = []

    def describe(values: Column) -> dict[str, Any]:
        at = sum(map(len, planes))
        if values.dtype.kind == "f":
            planes.append(values.astype("<f8").view(np.uint8).reshape(-1, 8).T.tobytes())
            return {"$": "float", "at": at, "length": len(values)}
        coding, base, numbers = _smallest_coding(values.astype(np.int64, copy=False))
        width = (int(numbers.max(initial=0)).bit_length() + 7) // 8
        # Bytes of the same weight compress far better together than side by side.
        planes.append(numbers.astype("<u8").view(np.uint8).reshape(-1, 8).T[:width].tobytes())
        return {"$": coding, "at": at, "length": len(values), "width": width, "base": base}

    header = json.dumps(document, default=describe, separators=(",", ":"), allow_nan=False).encode()
    data = b"".join([len(header).to_bytes(4, "little"), header, *planes])
    return zlib.compress(data, 1 if len(data) > _LARGE_BYTES else 6)


def _smallest_coding(values: Column) -> tuple[str, int, Column]:
    """Return the values less their least, or as steps with the sign in the lowest bit."""
    base = int(values.min()) if len(values) else 0
    plain, steps = values - base, np.diff(values, prepend=base)
    steps = (steps << 1) ^ (steps >> 63)
    stride = len(values) // 1000 + 1
    plain_bits, step_bits = (np.log2(each[::stride] + 1.0).sum() for each in (plain, steps))
    return ("steps", base, steps) if step_bits < 0.8 * plain_bits else ("plain", base, plain)
