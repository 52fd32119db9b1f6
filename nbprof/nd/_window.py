"""Views, as NumPy has them: an offset and strides into the memory of a base array."""

import functools
import math
from typing import Any, NamedTuple

from nbprof.nd._checks import Shape


@functools.lru_cache(maxsize=1024)
def dense_strides(shape: Shape, order: str) -> Shape:
    if order == "F":
        return tuple(math.prod(shape[:axis]) for axis in range(len(shape)))
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def unravel(offset: Any, shape: Shape, order: str) -> Shape:
    """Return the position of the element that lies at `offset` in memory."""
    strides = dense_strides(shape, order)
    return tuple([offset // stride % size for stride, size in zip(strides, shape, strict=True)])


def has_order(shape: Shape) -> bool:
    """Tell whether the two orders lay out an array of this shape differently."""
    return len(shape) - shape.count(1) > 1 and 0 not in shape


@functools.lru_cache(maxsize=1024)
def _order_of(shape: Shape, strides: Shape) -> str:
    steps = [abs(step) for size, step in zip(shape, strides, strict=True) if size > 1]
    return "F" if has_order(shape) and steps == sorted(steps) else "C"


class Window(NamedTuple):
    """The offset and the strides count elements."""

    offset: int
    shape: Shape
    strides: Shape

    @classmethod
    def whole(cls, shape: Shape, order: str) -> "Window":
        return cls(0, shape, dense_strides(shape, order))

    @property
    def order(self) -> str:
        return _order_of(self.shape, self.strides)

    def select(self, items: tuple[Any, ...]) -> "Window":
        """Apply a basic index that has been checked, and that names every axis."""
        offset, shape, strides = self.offset, [], []
        axes = zip(self.shape, self.strides, strict=True)
        for item in items:
            size, stride = (1, 0) if item is None else next(axes)
            if isinstance(item, int):
                offset += item * stride
            else:
                chosen = range(size)[item or slice(None)]
                offset += chosen.start * stride
                shape.append(len(chosen))
                strides.append(chosen.step * stride)
        return Window(offset, tuple(shape), tuple(strides))

    def permute(self, axes: Shape) -> "Window":
        shape, strides = (tuple(old[axis] for axis in axes) for old in (self.shape, self.strides))
        return Window(self.offset, shape, strides)

    def reshape(self, shape: Shape, order: str) -> "Window | None":
        """Return the same elements in `shape`, or None if no strides can describe them."""
        if 0 in shape:
            return Window.whole(shape, order)
        fastest_first = slice(None, None, -1 if order == "C" else 1)
        runs = _runs(self.shape[fastest_first], self.strides[fastest_first])
        strides, left, stride = [], 1, 1
        for size in shape[fastest_first]:
            if left == 1 and size > 1:
                left, stride = runs.pop(0)
            if left % size:
                return None
            strides.append(stride)
            left, stride = left // size, stride * size
        return Window(self.offset, shape, tuple(strides[fastest_first]))


def _runs(shape: Shape, strides: Shape) -> list[tuple[int, int]]:
    """Join the axes that continue one another, the fastest first. Return lengths and strides."""
    runs: list[tuple[int, int]] = []
    for size, stride in zip(shape, strides, strict=True):
        if size > 1 and runs and stride == runs[-1][0] * runs[-1][1]:
            runs[-1] = runs[-1][0] * size, runs[-1][1]
        elif size > 1:
            runs.append((size, stride))
    return runs
