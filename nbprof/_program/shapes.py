"""The shapes of a program's values, and their sizes."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest
from typing import Any

from nbprof._protos import message_class

_ShapeProto = message_class(
    "Shape",
    {
        "Shape": {
            "type": (2, "int64"),
            "dimensions": (3, "int64*"),
            "parts": (4, "bytes*"),
            "layout": (5, "Layout"),
        },
        "Layout": {
            "minor_to_major": (1, "int64*"),
            "tiles": (6, "Tile*"),
            "element_bits": (7, "int64"),
            "space": (8, "int64"),
        },
        "Tile": {"dimensions": (1, "int64*")},
    },
)
# By XLA's numbers, with the bytes of an element. A narrower one is packed if its layout says so.
_TYPES: dict[int, tuple[str, float]] = {
    1: ("bool", 1), 2: ("i8", 1), 3: ("i16", 2), 4: ("i32", 4), 5: ("i64", 8),
    6: ("u8", 1), 7: ("u16", 2), 8: ("u32", 4), 9: ("u64", 8),
    10: ("f16", 2), 11: ("f32", 4), 12: ("f64", 8), 16: ("bf16", 2),
    15: ("c64", 8), 18: ("c128", 16),
    30: ("i1", 1), 26: ("i2", 1), 21: ("i4", 1), 31: ("u1", 1), 27: ("u2", 1), 22: ("u4", 1),
    32: ("f4", 1), 35: ("f6", 1), 36: ("f6", 1),
    **dict.fromkeys((19, 20, 23, 24, 25, 28, 29, 33), ("f8", 1)),
    **dict.fromkeys((13, 17), ("", 0)),  # An empty tuple, and a token.
}  # fmt: skip
_UNKNOWN_TYPE = "", math.nan


@dataclass(frozen=True, slots=True)
class Shape:
    """An array, or a tuple of `parts`. That has the `dtype` and `elements` of its first array."""

    dtype: str
    dimensions: tuple[int, ...]
    layout: tuple[int, ...]  # The axes, from the one that changes fastest.
    parts: tuple["Shape", ...]
    elements: int
    bytes: float  # Of all its arrays. NaN for a type that is not known.
    stored_bytes: float = 0  # Of an array in a device's main memory, where a TPU pads it to tiles.
    _text: str = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.parts:
            shown = [*map(str, self.parts[:3])] + ["..."] * (len(self.parts) > 3)
            text = f"({', '.join(shown)})"
        else:
            text = f"{self.dtype}[{','.join(map(str, self.dimensions))}]"
        object.__setattr__(self, "_text", text)

    @property
    def first_array(self) -> "Shape":
        return self.parts[0].first_array if self.parts else self

    def __hash__(self) -> int:
        return hash(self._text)

    def __str__(self) -> str:
        return self._text


@lru_cache(maxsize=8192)
def shape_of(data: bytes) -> Shape:
    proto = _ShapeProto.FromString(data)
    if parts := tuple(map(shape_of, proto.parts)):
        size = sum(part.bytes for part in parts)
        return Shape(parts[0].dtype, (), (), parts, parts[0].elements, size)
    dtype, element_bytes = _TYPES.get(proto.type, _UNKNOWN_TYPE)
    element_bytes = proto.layout.element_bits / 8 or element_bytes
    dimensions, layout = tuple(proto.dimensions), tuple(proto.layout.minor_to_major)
    elements = math.prod(dimensions)
    stored = 0 if proto.layout.space else _padded(dimensions, layout, proto.layout.tiles)
    sizes = float(elements * element_bytes), float(stored * element_bytes)
    return Shape(dtype, dimensions, layout, (), elements, *sizes)


def _padded(dimensions: tuple[int, ...], layout: tuple[int, ...], tiles: Any) -> int:
    """Count an array's elements, with its fastest axes rounded up to whole tiles."""
    if not tiles:
        return math.prod(dimensions)
    sizes = (dimensions[axis] for axis in layout)
    axes = zip_longest(sizes, tiles[0].dimensions[::-1], fillvalue=1)
    return math.prod(-(-size // max(tile, 1)) * max(tile, 1) for size, tile in axes)
